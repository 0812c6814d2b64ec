/* Views that change what an element is. */
#include "array/view.h"

#include <ndpitch/views.h>

static pit_status member(pit_array *view, int64_t offset_bytes, pit_dtype dtype) {
  PIT_TRY(pit_check_dtype(dtype));
  int64_t whole_bytes = PIT_DTYPE_BYTES(view->dtype), part_bytes = PIT_DTYPE_BYTES(dtype);
  if (offset_bytes < 0 || offset_bytes > whole_bytes - part_bytes)
    return pit_fail(PIT_ERROR_RANGE,
                    "expected a member within the element's %" PRId64 " bytes, found %" PRId64
                    " bytes at offset %" PRId64,
                    whole_bytes, part_bytes, offset_bytes);
  view->data = pit_offset(view->data, offset_bytes);
  view->dtype = dtype;
  return PIT_OK;
}

pit_status pit_member(pit_array *out, const pit_array *array, int64_t offset_bytes,
                      pit_dtype dtype) {
  PIT_VIEW(out, array, member(&view, offset_bytes, dtype));
}

static pit_status split_elements(pit_array *view, int64_t parts, int64_t part_bytes) {
  if (view->shape.rank == PIT_MAX_RANK)
    return pit_fail(PIT_ERROR_SHAPE, "a smaller type adds an axis, but the rank is already %d",
                    PIT_MAX_RANK);
  int axis = view->shape.rank++;
  view->shape.at[axis] = parts;
  view->stride_bytes[axis] = part_bytes;
  view->halo[axis] = 0;
  return PIT_OK;
}

static pit_status join_elements(pit_array *view, int64_t parts, int64_t part_bytes) {
  int axis = view->shape.rank - 1;
  if (axis < 0 || view->shape.at[axis] != parts)
    return pit_fail(PIT_ERROR_SHAPE,
                    "expected a last axis of extent %" PRId64 ", found %" PRId64
                    "; pit_reshape can make one",
                    parts, axis < 0 ? 1 : view->shape.at[axis]);
  if (view->stride_bytes[axis] != part_bytes)
    return pit_fail(PIT_ERROR_LAYOUT,
                    "axis %d: expected a stride of %" PRId64 " bytes, found %" PRId64, axis,
                    part_bytes, view->stride_bytes[axis]);
  pit_drop_axis(view, axis);
  return PIT_OK;
}

static pit_status reinterpret(pit_array *view, pit_dtype dtype) {
  PIT_TRY(pit_check_dtype(dtype));
  int64_t old_bytes = PIT_DTYPE_BYTES(view->dtype), new_bytes = PIT_DTYPE_BYTES(dtype);
  view->dtype = dtype;
  if (old_bytes == new_bytes) return PIT_OK;
  if (old_bytes % new_bytes == 0) return split_elements(view, old_bytes / new_bytes, new_bytes);
  if (new_bytes % old_bytes == 0) return join_elements(view, new_bytes / old_bytes, old_bytes);
  return pit_fail(PIT_ERROR_DTYPE,
                  "expected one element size to divide the other, found %" PRId64 " and %" PRId64
                  " bytes",
                  old_bytes, new_bytes);
}

pit_status pit_reinterpret(pit_array *out, const pit_array *array, pit_dtype dtype) {
  PIT_VIEW(out, array, reinterpret(&view, dtype));
}

static pit_status protect(pit_array *view) {
  view->flags |= PIT_READ_ONLY;
  return PIT_OK;
}

pit_status pit_read_only(pit_array *out, const pit_array *array) {
  PIT_VIEW(out, array, protect(&view));
}
