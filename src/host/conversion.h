/* Converts adjacent elements by a chain of casts, of which at most one rounds. */
#ifndef PIT_HOST_CONVERSION_H
#define PIT_HOST_CONVERSION_H

#include "host/kernels.h"

#ifdef __x86_64__
typedef unsigned
    pit_float_mode; /* Saving <fenv.h>'s x87 state would cost more than a small move. */
#else
#include <fenv.h>
typedef fenv_t pit_float_mode;
#endif

typedef struct {
  pit_cast *casts[3];
  int cast_count;
  int parts; /* 2 from complex to complex, else 1. */
  int64_t dst_part_bytes, src_part_bytes;
} pit_conversion;

/* The dtypes differ, and pit_check_conversion accepts them. */
void pit_plan_conversion(pit_conversion *conversion, const pit_host_kernels *kernels, pit_dtype to,
                         pit_dtype from);

/* Only between the two calls below. */
void pit_run_conversion(const pit_conversion *conversion, char *dst, const char *src,
                        int64_t count);

/* Rounds to nearest, keeps subnormals and traps nothing, until this thread's mode and flags are
 * restored. */
void pit_enter_default_float_mode(pit_float_mode *saved);
void pit_restore_float_mode(const pit_float_mode *saved);

#endif
