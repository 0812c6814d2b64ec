/* Names operations in Nsight. With no profiler attached, a range costs a test of a pointer. */
#include "device/device.h"

#if __has_include(<nvtx3/nvToolsExt.h>) && !defined(PIT_DOUBLE)
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

/* NVTX's own first call is not safe from several threads at once. */
static void initialise(void) { nvtxInitialize(NULL); }

void pit_trace_begin(const char *name) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialise);
  nvtxRangePushA(name);
}

void pit_trace_end(void) { nvtxRangePop(); }
#else
void pit_trace_begin(const char *name) { (void)name; }
void pit_trace_end(void) {}
#endif
