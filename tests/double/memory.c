/* Allocations, and who may touch them. No release waits for work: CUDA does not promise to. */
#include "runtime.h"

#if defined(__has_include) && __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

/* Blocks are aligned to BLOCK_ALIGNMENT. Memory without a pitch starts MALLOC_ALIGNMENT into its
 * block, so that it has the alignment that CUDA promises and no more. */
enum { BLOCK_ALIGNMENT = 4096, MALLOC_ALIGNMENT = 256 };

static allocation *all_allocations, *open_allocations;

static bool holds(const allocation *memory, const void *address) {
  return (uintptr_t)address - (uintptr_t)memory->data < memory->size_bytes;
}

allocation *find_allocation(const void *address) {
  allocation *memory = all_allocations;
  while (memory && !holds(memory, address)) memory = memory->next;
  return memory;
}

/* Peer access does not extend to pools. */
bool can_reach(int device, const allocation *memory) {
  return memory->device == device || memory->kind == DOUBLE_PINNED ||
         memory->kind == DOUBLE_MANAGED ||
         (!memory->pool && peer_is_enabled(device, memory->device));
}

static void hide_from_host(const allocation *memory) {
  if (memory->kind == DOUBLE_DEVICE || memory->kind == DOUBLE_POOLED)
    ASAN_POISON_MEMORY_REGION(memory->data, memory->size_bytes);
}

allocation *open_memory(const void *address, size_t size_bytes) {
  allocation *memory = open_allocations;
  while (memory && !holds(memory, address)) memory = memory->next_open;
  if (!memory) {
    memory = find_allocation(address);
    if (!memory) runtime_violation("the GPU touched %p: pageable, freed or out of bounds", address);
    if (!memory->usable)
      runtime_violation("the GPU touched pooled memory out of its stream's order");
    ASAN_UNPOISON_MEMORY_REGION(memory->data, memory->size_bytes);
    memory->next_open = open_allocations;
    open_allocations = memory;
  }
  if (!holds(memory, (const char *)address + size_bytes - 1))
    runtime_violation("%zu bytes at %p pass the end of their allocation", size_bytes, address);
  return memory;
}

void close_memory(void) {
  for (; open_allocations; open_allocations = open_allocations->next_open)
    hide_from_host(open_allocations);
}

static cudaError_t allocate(allocation **out, allocation wanted, size_t lead_bytes) {
  int64_t *live_bytes = &runtime_counters.live_bytes[wanted.kind];
  int64_t taken_bytes = *live_bytes;
  if (wanted.kind == DOUBLE_DEVICE) /* CUDA takes nothing back from an application's pool. */
    taken_bytes += runtime_counters.live_bytes[DOUBLE_POOLED] + runtime_counters.pool_idle_bytes;
  REQUIRE(taken_bytes <= double_settings.capacity_bytes &&
              wanted.size_bytes <= (size_t)(double_settings.capacity_bytes - taken_bytes),
          cudaErrorMemoryAllocation);
  if (posix_memalign(&wanted.block, BLOCK_ALIGNMENT, lead_bytes + wanted.size_bytes) != 0)
    runtime_violation("out of memory");
  wanted.data = memset((char *)wanted.block + lead_bytes, GARBAGE, wanted.size_bytes);
  ASAN_POISON_MEMORY_REGION(wanted.block, lead_bytes);
  hide_from_host(&wanted);
  wanted.next = all_allocations;
  wanted.usable = wanted.kind != DOUBLE_POOLED;
  *out = all_allocations = memcpy(new_zeroed(sizeof wanted), &wanted, sizeof wanted);

  runtime_counters.allocations++;
  *live_bytes += (int64_t)wanted.size_bytes;
  if (*live_bytes > runtime_counters.peak_bytes[wanted.kind])
    runtime_counters.peak_bytes[wanted.kind] = *live_bytes;
  return cudaSuccess;
}

cudaError_t new_allocation(allocation **out, double_memory kind, int device, size_t size_bytes) {
  return allocate(out, (allocation){.size_bytes = size_bytes, .kind = kind, .device = device},
                  MALLOC_ALIGNMENT);
}

void delete_allocation(allocation *memory) {
  allocation **link = &all_allocations;
  while (*link != memory) link = &(*link)->next;
  *link = memory->next;
  if (!memory->in_graph) runtime_counters.live_bytes[memory->kind] -= (int64_t)memory->size_bytes;
  free(memory->block);
  free(memory->handle);
  free(memory);
}

void reset_memory(int device) {
  for (allocation *memory = all_allocations, *next; memory; memory = next) {
    next = memory->next;
    if (memory->device == device) delete_allocation(memory);
  }
}

static cudaError_t allocate_now(void **out, double_memory kind, size_t size_bytes,
                                size_t lead_bytes) {
  allocation wanted = {.size_bytes = size_bytes, .kind = kind, .device = runtime_device};
  allocation *memory = NULL;
  bind_context();
  TRY(check_unsafe_call());
  if (size_bytes > 0) TRY(allocate(&memory, wanted, lead_bytes));
  *out = memory ? memory->data : NULL;
  return cudaSuccess;
}

static cudaError_t allocate_rows(void **out, size_t *pitch, size_t width, size_t rows) {
  size_t alignment = (size_t)double_settings.pitch_alignment_bytes, size_bytes;
  *pitch = (width + alignment - 1) / alignment * alignment;
  REQUIRE(!__builtin_mul_overflow(*pitch, rows, &size_bytes), cudaErrorMemoryAllocation);
  return allocate_now(out, DOUBLE_DEVICE, size_bytes, alignment);
}

cudaError_t cudaMalloc(void **memory, size_t size) {
  BEGIN_OR_FAIL();
  return allocate_now(memory, DOUBLE_DEVICE, size, MALLOC_ALIGNMENT);
}

cudaError_t cudaMallocPitch(void **memory, size_t *pitch, size_t width, size_t height) {
  BEGIN_OR_FAIL();
  return allocate_rows(memory, pitch, width, height);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *memory, struct cudaExtent extent) {
  BEGIN_OR_FAIL();
  memory->xsize = extent.width;
  memory->ysize = extent.height;
  return allocate_rows(&memory->ptr, &memory->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaMallocManaged(void **memory, size_t size, unsigned flags) {
  BEGIN_OR_FAIL();
  REQUIRE(flags == cudaMemAttachGlobal, cudaErrorInvalidValue);
  return allocate_now(memory, DOUBLE_MANAGED, size, MALLOC_ALIGNMENT);
}

cudaError_t cudaHostAlloc(void **memory, size_t size, unsigned flags) {
  BEGIN_OR_FAIL();
  REQUIRE(flags < 2 * cudaHostAllocWriteCombined, cudaErrorInvalidValue);
  return allocate_now(memory, DOUBLE_PINNED, size, MALLOC_ALIGNMENT);
}

static cudaError_t release(void *data, bool pinned) {
  bind_context();
  if (!data) return cudaSuccess;
  TRY(check_unsafe_call());
  allocation *memory = find_allocation(data);
  if (!memory || memory->data != data || pinned != (memory->kind == DOUBLE_PINNED))
    runtime_violation("%p cannot be freed by this call", data);
  if (memory->pool && !memory->usable)
    runtime_violation("pooled memory was freed before its allocation");
  if (memory->pool)
    release_pooled(memory);
  else
    delete_allocation(memory);
  return cudaSuccess;
}

cudaError_t cudaFree(void *memory) {
  BEGIN(true);
  TRY(release(memory, false));
  return injected;
}

cudaError_t cudaFreeHost(void *memory) {
  BEGIN(true);
  TRY(release(memory, true));
  return injected;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                     const void *pointer) {
  BEGIN_OR_FAIL();
  static const enum cudaMemoryType types[DOUBLE_MEMORY_KINDS] = {
      cudaMemoryTypeDevice, cudaMemoryTypeHost, cudaMemoryTypeManaged, cudaMemoryTypeDevice};
  const allocation *memory = find_allocation(pointer);
  *attributes = (struct cudaPointerAttributes){cudaMemoryTypeUnregistered, -2, NULL, NULL};
  if (memory) {
    attributes->type = types[memory->kind];
    attributes->device = memory->device;
    attributes->devicePointer = can_reach(runtime_device, memory) ? (void *)pointer : NULL;
  }
  if (attributes->type != cudaMemoryTypeDevice) attributes->hostPointer = (void *)pointer;
  return cudaSuccess;
}
