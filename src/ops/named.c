/* The run-time half of the headers that ndpitch-gen writes for named axes. */
#include "array/array.h"

#include <ndpitch/index/named.h>
#include <ndpitch/memory.h>
#include <ndpitch/views.h>

static pit_dims memory_order(const pit_named_axes *axes) {
  pit_dims order = {.rank = axes->rank};
  for (int axis = 0; axis < axes->rank; axis++) order.at[axes->axes[axis].place] = axis;
  return order;
}

/* Indices are 32-bit, and count from the lower bound. */
static pit_status check_extent(const pit_named_axis *axis, int64_t extent) {
  if (axis->extent != 0 && extent != axis->extent)
    return pit_fail(PIT_ERROR_SHAPE, "axis %s: expected extent %" PRId64 ", found %" PRId64,
                    axis->name, axis->extent, extent);
  int64_t most = INT32_MAX - pit_max(axis->lower, 0) - 2 * axis->halo;
  if (extent >= 0 && extent <= most) return PIT_OK;
  return pit_fail(extent < 0 ? PIT_ERROR_SHAPE : PIT_ERROR_OVERFLOW,
                  "axis %s: expected an extent from 0 to %" PRId64 ", found %" PRId64, axis->name,
                  most, extent);
}

static pit_status allocate(const pit_named_axes *axes, pit_array *out, pit_space space,
                           pit_dtype dtype, const int64_t *extents) {
  pit_dims shape = {.rank = axes->rank};
  pit_alloc_options options = {.halo.rank = axes->rank, .order = memory_order(axes)};
  for (int axis = 0; axis < axes->rank; axis++) {
    PIT_TRY(check_extent(&axes->axes[axis], extents[axis]));
    shape.at[axis] = extents[axis];
    options.halo.at[axis] = axes->axes[axis].halo;
  }
  return pit_alloc(out, space, dtype, shape, &options);
}

pit_status pit_named_alloc(const char *call, const pit_named_axes *axes, pit_array *out,
                           pit_space space, pit_dtype dtype, const int64_t *extents) {
  return pit_named(call, allocate(axes, out, space, dtype, extents));
}

static pit_status check_shape(const pit_named_axes *axes, const pit_array *array) {
  PIT_TRY(pit_check_array(array));
  PIT_TRY(pit_check_rank("shape", &array->shape, axes->rank));
  for (int axis = 0; axis < axes->rank; axis++)
    PIT_TRY(check_extent(&axes->axes[axis], array->shape.at[axis]));
  return PIT_OK;
}

static pit_status arrange(const pit_named_axes *axes, pit_array *out, const pit_array *array) {
  PIT_TRY(check_shape(axes, array));
  for (int axis = 0; axis < axes->rank; axis++) {
    const pit_named_axis *named = &axes->axes[axis];
    if (array->halo[axis] < named->halo)
      return pit_fail(PIT_ERROR_SHAPE,
                      "axis %s: expected a halo of at least %" PRId64 ", found %" PRId32,
                      named->name, named->halo, array->halo[axis]);
    bool moves = pit_full_extent(array, axis) > 1 && pit_shape_count(&array->shape) > 0;
    if (named->place == axes->rank - 1 && moves &&
        array->stride_bytes[axis] != PIT_DTYPE_BYTES(array->dtype))
      return pit_fail(PIT_ERROR_LAYOUT,
                      "axis %s: expected it along the pitch, found a stride of %" PRId64
                      " bytes; copy the array to one from the generated allocator",
                      named->name, array->stride_bytes[axis]);
  }
  return pit_permute(out, array, memory_order(axes));
}

pit_status pit_named_arrange(const char *call, const pit_named_axes *axes, pit_array *out,
                             const pit_array *array) {
  return pit_named(call, arrange(axes, out, array));
}

pit_status pit_named_box(const char *call, const pit_named_axes *axes, pit_dims *start,
                         pit_dims *stop, const pit_array *array) {
  PIT_TRY(pit_named(call, check_shape(axes, array)));
  *start = *stop = PIT_SCALAR;
  for (int axis = 0; axis < axes->rank; axis++) {
    const pit_named_axis *named = &axes->axes[axis];
    if (named->loop_place < 0) continue;
    start->at[named->loop_place] = named->lower;
    stop->at[named->loop_place] = named->lower + array->shape.at[axis];
    stop->rank = ++start->rank;
  }
  return PIT_OK;
}
