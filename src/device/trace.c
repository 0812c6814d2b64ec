/* Names operations in Nsight. With no profiler attached, a range costs a test of a pointer. */
#include "device/device.h"

#if __has_include(<nvtx3/nvToolsExt.h>) && !defined(PIT_DOUBLE)
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

#define PIT_HAS_NVTX

/* NVTX's own first call is not safe from several threads at once. */
static void initialise(void) { nvtxInitialize(NULL); }
#endif

void pit_trace_begin(const char *name) {
#ifdef PIT_HAS_NVTX
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialise);
  nvtxRangePushA(name);
#else
  (void)name;
#endif
}

void pit_trace_end(void) {
#ifdef PIT_HAS_NVTX
  nvtxRangePop();
#endif
}
