/* Views that choose a range of indices. */
#include "array/view.h"

#include <ndpitch/views.h>

/* Keeps `extent` indices of an axis. An empty range moves nothing, so its start may lie anywhere.
 */
static void narrow(pit_array *view, int axis, int64_t start, int64_t extent, int64_t step) {
  if (extent > 0) view->data = pit_offset(view->data, start * view->stride_bytes[axis]);
  if (extent > 1) view->stride_bytes[axis] *= step;
  view->shape.at[axis] = extent;
  view->halo[axis] = 0;
}

static pit_status slice(pit_array *view, int axis, int64_t start, int64_t stop, int64_t step) {
  PIT_TRY(pit_check_axis(view, axis));
  if (step == 0) return pit_fail(PIT_ERROR_ARGUMENT, "axis %d: the step is 0", axis);
  bool forward = step > 0;
  int64_t low = -(int64_t)view->halo[axis] - !forward;
  int64_t high = view->shape.at[axis] + view->halo[axis] - !forward;
  int64_t first = forward ? start : stop, last = forward ? stop : start;
  if (first < low || first > last || last > high)
    return pit_fail(PIT_ERROR_RANGE,
                    "axis %d: expected %" PRId64 " <= %s <= %" PRId64 ", found start %" PRId64
                    " and stop %" PRId64,
                    axis, low, forward ? "start <= stop" : "stop <= start", high, start, stop);
  int64_t extent = first == last ? 0 : pit_abs((last - first - 1) / step) + 1;
  narrow(view, axis, start, extent, step);
  return PIT_OK;
}

pit_status pit_slice(pit_array *out, const pit_array *array, int axis, int64_t start, int64_t stop,
                     int64_t step) {
  PIT_VIEW(out, array, slice(&view, axis, start, stop, step));
}

static pit_status box(pit_array *view, const pit_dims *start, const pit_dims *stop) {
  PIT_TRY(pit_check_rank("start", start, view->shape.rank));
  PIT_TRY(pit_check_rank("stop", stop, view->shape.rank));
  for (int axis = 0; axis < view->shape.rank; axis++)
    PIT_TRY(slice(view, axis, start->at[axis], stop->at[axis], 1));
  return PIT_OK;
}

pit_status pit_box(pit_array *out, const pit_array *array, pit_dims start, pit_dims stop) {
  PIT_VIEW(out, array, box(&view, &start, &stop));
}

static pit_status select_index(pit_array *view, int axis, int64_t index) {
  PIT_TRY(pit_check_axis(view, axis));
  int64_t low = -(int64_t)view->halo[axis], high = view->shape.at[axis] + view->halo[axis];
  if (index < low || index >= high)
    return pit_fail(PIT_ERROR_RANGE,
                    "axis %d: expected an index in [%" PRId64 ", %" PRId64 "), found %" PRId64,
                    axis, low, high, index);
  narrow(view, axis, index, 1, 1);
  pit_drop_axis(view, axis);
  return PIT_OK;
}

pit_status pit_select(pit_array *out, const pit_array *array, int axis, int64_t index) {
  PIT_VIEW(out, array, select_index(&view, axis, index));
}

static pit_status flip(pit_array *view, int axis) {
  PIT_TRY(pit_check_axis(view, axis));
  if (pit_full_extent(view, axis) <= 1) return PIT_OK;
  view->data = pit_offset(view->data, (view->shape.at[axis] - 1) * view->stride_bytes[axis]);
  view->stride_bytes[axis] = -view->stride_bytes[axis];
  return PIT_OK;
}

pit_status pit_flip(pit_array *out, const pit_array *array, int axis) {
  PIT_VIEW(out, array, flip(&view, axis));
}

static pit_status with_halo(pit_array *view) {
  for (int axis = 0; axis < view->shape.rank; axis++)
    narrow(view, axis, -(int64_t)view->halo[axis], pit_full_extent(view, axis), 1);
  return PIT_OK;
}

pit_status pit_with_halo(pit_array *out, const pit_array *array) {
  PIT_VIEW(out, array, with_halo(&view));
}

static pit_status interior(pit_array *view, const pit_dims *halo) {
  PIT_TRY(pit_set_halo(view, halo));
  for (int axis = 0; axis < view->shape.rank; axis++) {
    int64_t width = halo->at[axis];
    if (2 * width > view->shape.at[axis])
      return pit_fail(PIT_ERROR_RANGE,
                      "axis %d: expected a halo of at most half the extent %" PRId64
                      ", found %" PRId64,
                      axis, view->shape.at[axis], width);
    view->data = pit_offset(view->data, width * view->stride_bytes[axis]);
    view->shape.at[axis] -= 2 * width;
  }
  return PIT_OK;
}

pit_status pit_interior(pit_array *out, const pit_array *whole, pit_dims halo) {
  PIT_VIEW(out, whole, interior(&view, &halo));
}
