/* What every call passes through: the lock, the counters, injected failures and the last error. */
#include "runtime.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

double_machine double_settings = {.device_count = DOUBLE_MAX_DEVICES,
                                  .compute_capability = 8,
                                  .memory_pools = true,
                                  .concurrent_managed_access = true,
                                  .pitch_alignment_bytes = 512,
                                  .max_pitch_bytes = INT32_MAX,
                                  .capacity_bytes = (int64_t)1 << 31};
double_counters runtime_counters;
_Thread_local int runtime_device;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local cudaError_t last_error;
static _Thread_local bool inside_call;

static struct {
  const char *prefix;
  int64_t skip, count;
} failing;

static struct {
  const char *name;
  int64_t calls;
} functions[64];

void runtime_violation(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("CUDA test double: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

void *new_zeroed(size_t size_bytes) {
  void *memory = NULL;
  if (posix_memalign(&memory, 16, size_bytes) != 0) runtime_violation("out of memory");
  return memset(memory, 0, size_bytes);
}

cudaError_t runtime_report(cudaError_t error) {
  if (error != cudaSuccess) last_error = error;
  return error;
}

static bool starts_with(const char *name, const char *prefix) {
  return strncmp(name, prefix, strlen(prefix)) == 0;
}

cudaError_t begin_call(const char *name, bool may_fail) {
  if (inside_call) runtime_violation("%s was called from a host function", name);
  pthread_mutex_lock(&lock);
  inside_call = true;
  runtime_counters.calls++;
  int slot = 0;
  while (functions[slot].name && functions[slot].name != name) slot++;
  functions[slot].name = name;
  functions[slot].calls++;

  if (double_settings.device_count == 0) return runtime_report(cudaErrorInsufficientDriver);
  if (!may_fail || failing.count == 0 || !starts_with(name, failing.prefix) || failing.skip-- > 0)
    return cudaSuccess;
  failing.count--;
  runtime_counters.failures++;
  return runtime_report(strcasestr(name, "alloc") ? cudaErrorMemoryAllocation : cudaErrorUnknown);
}

void end_call(const cudaError_t *injected) {
  (void)injected;
  inside_call = false;
  pthread_mutex_unlock(&lock);
}

void double_fail(const char *prefix, int64_t skip, int64_t count) {
  pthread_mutex_lock(&lock);
  failing.prefix = prefix;
  failing.skip = skip;
  failing.count = count;
  pthread_mutex_unlock(&lock);
}

void double_failures_left(int64_t *skip, int64_t *count) {
  pthread_mutex_lock(&lock);
  *skip = failing.skip;
  *count = failing.count;
  pthread_mutex_unlock(&lock);
}

double_counters double_count(void) {
  pthread_mutex_lock(&lock);
  double_counters now = runtime_counters;
  pthread_mutex_unlock(&lock);
  return now;
}

void double_reset_peaks(void) {
  pthread_mutex_lock(&lock);
  memcpy(runtime_counters.peak_bytes, runtime_counters.live_bytes,
         sizeof runtime_counters.peak_bytes);
  pthread_mutex_unlock(&lock);
}

int64_t double_calls(const char *prefix) {
  int64_t calls = 0;
  pthread_mutex_lock(&lock);
  for (int slot = 0; functions[slot].name; slot++)
    if (starts_with(functions[slot].name, prefix)) calls += functions[slot].calls;
  pthread_mutex_unlock(&lock);
  return calls;
}

cudaError_t cudaPeekAtLastError(void) {
  BEGIN(false);
  return last_error;
}

cudaError_t cudaGetLastError(void) {
  BEGIN(false);
  cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

const char *cudaGetErrorString(cudaError_t error) {
  static _Thread_local char text[40];
  if (error == cudaErrorMemoryAllocation) return "out of memory";
  snprintf(text, sizeof text, "error %d of the test double", (int)error);
  return text;
}
