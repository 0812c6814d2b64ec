/* Halo fills and reductions by their definitions, for memory that the CPU can read. */
#ifndef TESTS_GRIDS_REFERENCE_H
#define TESTS_GRIDS_REFERENCE_H

#include "support/support.h"

void naive_halo_fill(const pit_array *array, const pit_halo_rules *rules);

/* An operation is a pit_reduction, or one of these. */
enum { DOT = PIT_SUM_SQUARES + 1, MAX_DIFFERENCE, OPERATIONS };

static inline bool is_complex(pit_dtype dtype) { return PIT_DTYPE_KIND(dtype) == PIT_KIND_COMPLEX; }
static inline bool is_integer(pit_dtype dtype) {
  return PIT_DTYPE_KIND(dtype) <= PIT_KIND_UNSIGNED;
}

/* The library's call for an operation. */
pit_status run_operation(int operation, const pit_array *dst, const pit_array *a,
                         const pit_array *b);

/* The elements are small whole numbers, so every order of summation gives the same result. */
void naive_reduce(int operation, const pit_array *dst, const pit_array *a, const pit_array *b);

#endif
