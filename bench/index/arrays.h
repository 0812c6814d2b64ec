/* The input and two outputs of a case, all of one layout. */
#ifndef PIT_BENCH_INDEX_ARRAYS_H
#define PIT_BENCH_INDEX_ARRAYS_H

#include <ndpitch/ndpitch.h>

PIT_BEGIN_C

typedef struct {
  pit_array in, expected, found;
  int64_t traffic_bytes;
} case_arrays;

/* `in` and its halo hold positive values that vary from cell to cell. */
case_arrays arrays_create(pit_space space, pit_dims shape, pit_dims halo);
void arrays_destroy(case_arrays *arrays);

/* Sets `found` to NaN, so that a cell that is not written fails the check. */
void arrays_poison(const case_arrays *arrays);

/* Ends the program unless `found` is `expected` to within rounding. */
void arrays_check(const case_arrays *arrays, const char *case_name, const char *contender);

/* A layout, in the units that each hand-written form of indexing wants. */
typedef struct {
  int extent[6], stride[6];
  size_t stride_bytes[6], stride_elements[6];
  size_t diagonal; /* The elements from (0, ..., 0) to (1, ..., 1). */
} geometry;
geometry geometry_of(const pit_array *array);

PIT_END_C

#endif
