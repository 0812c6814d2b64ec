/* Names operations in Nsight. With no profiler attached, a range costs a test of a pointer. */
#include "device/device.h"

#if __has_include(<nvtx3/nvToolsExt.h>) && !defined(PIT_DOUBLE)
#include <nvtx3/nvToolsExt.h>

void pit_trace_begin(const char *name) { nvtxRangePushA(name); }
void pit_trace_end(void) { nvtxRangePop(); }
#else
void pit_trace_begin(const char *name) { (void)name; }
void pit_trace_end(void) {}
#endif
