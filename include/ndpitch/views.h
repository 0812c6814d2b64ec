/** @file
 *  Views: other ways to see an array's memory, made without touching it.
 *
 *  In every call `*out` borrows the memory of `array` and is valid until its owner is freed.
 *  `out` may be `array`, which then keeps its ownership. On failure `*out` is unchanged.
 *  Indices are never wrapped or clamped: negative ones reach into the halo. */
#ifndef NDPITCH_VIEWS_H
#define NDPITCH_VIEWS_H

#include <ndpitch/types.h>

PIT_BEGIN_C

/** The elements from `start` up to, not including, `stop`. The result has no halo. */
PIT_API pit_status pit_box(pit_array *out, const pit_array *array, pit_dims start, pit_dims stop);

/** Indices `start`, `start + step`, ... of one axis, ending before `stop`. To run backwards through
 *  index 0, `stop` is -1. That axis loses its halo. */
PIT_API pit_status pit_slice(pit_array *out, const pit_array *array, int axis, int64_t start,
                             int64_t stop, int64_t step);

/** Fixes one axis at `index` and removes it. */
PIT_API pit_status pit_select(pit_array *out, const pit_array *array, int axis, int64_t index);

/** Axis `i` of the result is axis `axes.at[i]` of `array`, as in `numpy.transpose`. */
PIT_API pit_status pit_permute(pit_array *out, const pit_array *array, pit_dims axes);

/** Reverses one axis, with its halo. */
PIT_API pit_status pit_flip(pit_array *out, const pit_array *array, int axis);

/** The same elements in C order under another shape, without a halo. Refused where that would need
 *  a copy, such as merging padded rows. */
PIT_API pit_status pit_reshape(pit_array *out, const pit_array *array, pit_dims shape);

/** Repeats axes of extent 1 and adds leading ones, as `numpy.broadcast_to` does. */
PIT_API pit_status pit_broadcast(pit_array *out, const pit_array *array, pit_dims shape);

/** The interior and the ghost cells as one array without a halo. */
PIT_API pit_status pit_with_halo(pit_array *out, const pit_array *array);

/** The inverse of `pit_with_halo`, for any array: its outer cells become the halo. */
PIT_API pit_status pit_interior(pit_array *out, const pit_array *whole, pit_dims halo);

/** One member of each element: the `dtype` that lies `offset_bytes` into it. */
PIT_API pit_status pit_member(pit_array *out, const pit_array *array, int64_t offset_bytes,
                              pit_dtype dtype);

/** The same bytes as another type. A smaller type adds a last axis (c64 to 2 f32); a larger one
 *  takes up the last axis, which must hold exactly one of it (4 f32 to `float4`). */
PIT_API pit_status pit_reinterpret(pit_array *out, const pit_array *array, pit_dtype dtype);

/** The same array, with writes refused. */
PIT_API pit_status pit_read_only(pit_array *out, const pit_array *array);

PIT_END_C

#endif
