/* What makes a descriptor valid. Past these checks, arithmetic on its sizes cannot overflow. */
#ifndef PIT_ARRAY_ARRAY_H
#define PIT_ARRAY_ARRAY_H

#include "array/error.h"
#include "array/numbers.h"

/* The most bytes that an array may hold or span: 64 TiB. */
#define PIT_MAX_BYTES ((int64_t)1 << 46)

PIT_PRIVATE_API pit_status pit_check_dtype(pit_dtype dtype);
pit_status pit_check_space(pit_space space);

/* Whether `from` converts to `to`. Both are valid. */
PIT_PRIVATE_API pit_status pit_check_conversion(pit_dtype to, pit_dtype from);

pit_status pit_check_same_dtype(pit_dtype expected, pit_dtype found);

/* Rank, extents and total size. `dtype` is valid. */
PIT_PRIVATE_API pit_status pit_check_shape(const pit_dims *shape, pit_dtype dtype);

/* Everything but `data` and the allocation. */
pit_status pit_check_geometry(const pit_array *array);

/* Everything, and that its memory has not been freed. `array` may be NULL. */
PIT_PRIVATE_API pit_status pit_check_array(const pit_array *array);

/* The same for an array that will be written: not read-only. */
PIT_PRIVATE_API pit_status pit_check_writable(const pit_array *array);

pit_status pit_check_axis(const pit_array *array, int axis);

/* That `dims` has one entry for each of `rank` axes; `name` is its name in the message. */
PIT_PRIVATE_API pit_status pit_check_rank(const char *name, const pit_dims *dims, int rank);

/* That `axes` names each of `rank` axes once. */
PIT_PRIVATE_API pit_status pit_check_permutation(const char *name, const pit_dims *axes, int rank);

/* That the shape of `found` is that of `expected`. */
PIT_PRIVATE_API pit_status pit_check_same_shape(const pit_array *expected, const pit_array *found);

/* Checks and stores halo widths, and changes nothing else. */
pit_status pit_set_halo(pit_array *array, const pit_dims *halo);

/* The number of elements of a valid shape. */
PIT_PRIVATE_API int64_t pit_shape_count(const pit_dims *shape);

/* Whether work on it runs on a GPU, in a stream's order, rather than on the CPU. */
static inline bool pit_gpu_works_on(const pit_array *array) {
  return array->space == PIT_DEVICE || array->space == PIT_MANAGED;
}

/* The extent of an axis with its halo. */
static inline int64_t pit_full_extent(const pit_array *array, int axis) {
  return array->shape.at[axis] + 2 * (int64_t)array->halo[axis];
}

/* The bytes that a valid array touches, halo included, are [*low, *high) from `data`.
 * False when it has no elements. */
bool pit_array_span(const pit_array *array, int64_t *low, int64_t *high);

/* Sets C-order strides, with rows `pitch_bytes` apart; 0 means dense. */
pit_status pit_set_c_strides(pit_array *array, int64_t pitch_bytes);

#endif
