/* Runs the library's kernel bodies on the CPU, in an order that changes from launch to launch. */
#include "runtime.h"

#include "array/numbers.h"
#include "kernel.h"

#include <fenv.h>

enum { DEFAULT_SHARED_BYTES = 48 * 1024 };

typedef struct {
  const char *name, *argument_type;
  bool (*body)(const void *arguments, pit_thread at, uint32_t phase);
  size_t argument_bytes;
  size_t allowed_shared_bytes[DOUBLE_MAX_DEVICES]; /* 0 until it is raised */
  int64_t launches;
} kernel_entry;

#define DEFINE_BODY(name, Arguments, body, variant)                                                \
  static bool run_##name(const void *arguments, pit_thread at, uint32_t phase) {                   \
    return body(arguments, at, phase, variant);                                                    \
  }
PIT_KERNELS(DEFINE_BODY)

#define ENTRY(name, Arguments, body, variant)                                                      \
  {#name, #Arguments, run_##name, sizeof(Arguments), {0}, 0},
static kernel_entry kernels[] = {PIT_KERNELS(ENTRY){0}};

const void *pit_kernel_function(pit_kernel kernel) { return &kernels[kernel]; }
const char *double_kernel_name(int kernel) { return kernels[kernel].name; }
int64_t double_kernel_launches(int kernel) { return kernels[kernel].launches; }

static kernel_entry *find_kernel(const void *function) {
  for (kernel_entry *kernel = kernels; kernel->name; kernel++)
    if (kernel == function) return kernel;
  runtime_violation("%p is no kernel", function);
}

void reset_kernels(int device) {
  for (kernel_entry *kernel = kernels; kernel->name; kernel++)
    kernel->allowed_shared_bytes[device] = 0;
}

typedef struct {
  const kernel_entry *kernel;
  uint32_t blocks, threads;
  size_t shared_bytes;
  _Alignas(16) char arguments[];
} launch;

static const char *running_name;
static int running_device;

void pit_double_access(const void *address, int bytes) {
  if ((uintptr_t)address & (uintptr_t)(bytes - 1))
    runtime_violation("kernel %s: %d bytes at %p are misaligned", running_name, bytes, address);
  const allocation *memory = open_memory(address, (size_t)bytes);
  if (!can_reach(running_device, memory))
    runtime_violation("kernel %s on GPU %d touched memory of GPU %d", running_name, running_device,
                      memory->device);
}

/* Adding this modulo `count` visits every number once: forwards, backwards or scattered. */
static uint64_t next_step(uint32_t count) {
  static uint32_t state;
  state = state * 1664525U + 1013904223U;
  uint32_t choice = state >> 8;
  int64_t step = choice % 4 == 0 ? 1 : choice % 4 == 1 ? count - 1 : choice % count;
  while (pit_gcd(step, count) != 1) step++;
  return (uint64_t)step;
}

static void run_block(const launch *job, pit_thread at) {
  memset(at.shared, GARBAGE, job->shared_bytes);
  drop_fetches(at.threads);
  for (uint32_t phase = 0, going_on = at.threads; going_on > 0; phase++) {
    uint64_t step = next_step(at.threads);
    going_on = 0;
    for (uint32_t turn = 1; turn <= at.threads; turn++) {
      running_thread = at.thread = (uint32_t)(turn * step % at.threads);
      going_on += job->kernel->body(job->arguments, at, phase);
    }
    if (going_on != 0 && going_on != at.threads)
      runtime_violation("kernel %s: only some threads reach a barrier", running_name);
  }
}

static void run_launch(void *arguments, int device) {
  const launch *job = arguments;
  running_name = job->kernel->name;
  running_device = device;
  pit_thread at = {
      .blocks = job->blocks, .threads = job->threads, .shared = new_zeroed(job->shared_bytes)};
  uint64_t step = next_step(at.blocks);
  fenv_t mode; /* A GPU knows nothing of the caller's. */
  fegetenv(&mode);
  fesetenv(FE_DFL_ENV);
  for (uint32_t turn = 1; turn <= at.blocks; turn++) {
    at.block = (uint32_t)(turn * step % at.blocks);
    run_block(job, at);
  }
  fesetenv(&mode);
  free(at.shared);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *function,
                                void **arguments) {
  BEGIN_OR_FAIL();
  const dim3 grid = config->gridDim, block = config->blockDim;
  const size_t shared_bytes = config->dynamicSmemBytes;
  kernel_entry *kernel = find_kernel(function);
  queue *order = find_queue(config->stream);
  size_t allowed_bytes = kernel->allowed_shared_bytes[runtime_device];
  if (grid.y != 1 || grid.z != 1 || block.y != 1 || block.z != 1)
    runtime_violation("kernel %s: grids and blocks have one dimension", kernel->name);
  if (shared_bytes > 0 && !strstr("pit_tile_arguments pit_records_arguments pit_weave_arguments "
                                  "pit_wide_arguments pit_reduce_arguments pit_index_check",
                                  kernel->argument_type))
    runtime_violation("kernel %s has shared memory: see that scripts/sanitize.py has it checked, "
                      "and name it here",
                      kernel->name);
  REQUIRE(order->device == runtime_device, cudaErrorInvalidResourceHandle);
  REQUIRE(grid.x >= 1 && grid.x <= INT32_MAX && block.x >= 1 && block.x <= MAX_THREADS,
          cudaErrorInvalidConfiguration);
  REQUIRE(shared_bytes <= (allowed_bytes ? allowed_bytes : DEFAULT_SHARED_BYTES),
          cudaErrorInvalidValue);

  work *item = new_work(run_launch, NULL, sizeof(launch) + kernel->argument_bytes);
  launch *job = (void *)item->arguments;
  *job = (launch){kernel, grid.x, block.x, shared_bytes};
  memcpy(job->arguments, arguments[0], kernel->argument_bytes);
  kernel->launches++;
  runtime_counters.launches++;
  return runtime_enqueue(order, item);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function) {
  BEGIN_OR_FAIL();
  find_kernel(function);
  attributes->ptxVersion = 90;
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute,
                                 int value) {
  BEGIN_OR_FAIL();
  kernel_entry *kernel = find_kernel(function);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  REQUIRE(value >= 0 && value <= MAX_SHARED_BYTES, cudaErrorInvalidValue);
  kernel->allowed_shared_bytes[runtime_device] = (size_t)value;
  return cudaSuccess;
}
