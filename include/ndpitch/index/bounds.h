/** @file
 *  With `-DPIT_BOUNDS_CHECK`, every access through a view checks its indices. */
#ifndef NDPITCH_INDEX_BOUNDS_H
#define NDPITCH_INDEX_BOUNDS_H

#include <ndpitch/index/base.h>

/* Reports a fault in the application's code and stops the kernel or the program. */
#ifdef __CUDA_ARCH__
#define PIT_STOP(...) (printf(__VA_ARGS__), __trap())
#else
#define PIT_STOP(...) ((void)fprintf(stderr, __VA_ARGS__), abort())
#endif

/* The same for a check that stays in fast kernels. Unlike printf, it leaves their code as it is. */
#if defined(__CUDACC_RTC__)
#define PIT_FAIL_ASSERTION(text, file, line) __assertfail(text, file, line, "", 1)
#elif defined(__CUDA_ARCH__)
#define PIT_FAIL_ASSERTION(text, file, line) __assert_fail(text, file, line, "")
#else
#define PIT_FAIL_ASSERTION(text, file, line) PIT_STOP("%s:%d: expected %s\n", file, line, text)
#endif

#ifdef PIT_BOUNDS_CHECK
PIT_INDEX_FUNCTION pit_i64 pit_checked_index(pit_i64 index, int axis, pit_i64 extent, pit_i64 halo,
                                             const char *file, int line) {
  if (index < -halo || index >= extent + halo)
    PIT_STOP("%s:%d: axis %d: index %lld is outside [%lld, %lld)\n", file, line, axis,
             (long long)index, (long long)-halo, (long long)(extent + halo));
  return index;
}
#define PIT_INDEX(view, axis, index)                                                               \
  pit_checked_index(PIT_WIDEN(index), axis, (view).layout.extent[axis], (view).layout.halo[axis],  \
                    __FILE__, __LINE__)
#else
#define PIT_INDEX(view, axis, index) PIT_WIDEN(index)
#endif

#endif
