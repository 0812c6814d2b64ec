/* Views that rearrange axes. */
#include "array/view.h"

#include <ndpitch/views.h>
#include <string.h>

static pit_status permute(pit_array *view, const pit_dims *axes) {
  PIT_TRY(pit_check_permutation("axes", axes, view->shape.rank));
  pit_array old = *view;
  for (int axis = 0; axis < axes->rank; axis++) {
    view->shape.at[axis] = old.shape.at[axes->at[axis]];
    view->stride_bytes[axis] = old.stride_bytes[axes->at[axis]];
    view->halo[axis] = old.halo[axes->at[axis]];
  }
  return PIT_OK;
}

pit_status pit_permute(pit_array *out, const pit_array *array, pit_dims axes) {
  PIT_VIEW(out, array, permute(&view, &axes));
}

/* Gives the view another shape, with no strides and no halo yet. */
static pit_status set_shape(pit_array *view, const pit_dims *shape) {
  PIT_TRY(pit_check_shape(shape, view->dtype));
  view->shape = *shape;
  memset(view->stride_bytes, 0, sizeof view->stride_bytes);
  memset(view->halo, 0, sizeof view->halo);
  return PIT_OK;
}

/* Works outwards. Each new axis is cut from a stretch of old ones that are evenly spaced. */
static pit_status restride(pit_array *view, const pit_array *old) {
  int64_t stride = PIT_DTYPE_BYTES(view->dtype), stretch = 1;
  int next_old = old->shape.rank - 1;
  for (int axis = view->shape.rank - 1; axis >= 0; axis--) {
    int64_t extent = view->shape.at[axis];
    for (; stretch % extent != 0; next_old--) {
      if (old->shape.at[next_old] == 1) continue;
      if (stretch == 1) stride = old->stride_bytes[next_old];
      if (old->stride_bytes[next_old] != stride * stretch)
        return pit_fail(PIT_ERROR_LAYOUT,
                        "axis %d: merging it needs a stride of %" PRId64 " bytes, found %" PRId64
                        "; copy to a dense array first",
                        next_old, stride * stretch, old->stride_bytes[next_old]);
      stretch *= old->shape.at[next_old];
    }
    view->stride_bytes[axis] = stride;
    stride *= extent;
    stretch /= extent;
  }
  return PIT_OK;
}

static pit_status reshape(pit_array *view, const pit_dims *shape) {
  pit_array old = *view;
  PIT_TRY(set_shape(view, shape));
  int64_t count = pit_shape_count(&old.shape);
  if (pit_shape_count(shape) != count)
    return pit_fail(PIT_ERROR_SHAPE, "expected a shape of %" PRId64 " elements, found %" PRId64,
                    count, pit_shape_count(shape));
  return count == 0 ? pit_set_c_strides(view, 0) : restride(view, &old);
}

pit_status pit_reshape(pit_array *out, const pit_array *array, pit_dims shape) {
  PIT_VIEW(out, array, reshape(&view, &shape));
}

static pit_status broadcast(pit_array *view, const pit_dims *shape) {
  pit_array old = *view;
  PIT_TRY(set_shape(view, shape));
  int added = shape->rank - old.shape.rank;
  if (added < 0)
    return pit_fail(PIT_ERROR_SHAPE, "expected a rank of %d or more, found %d", old.shape.rank,
                    shape->rank);
  for (int axis = 0; axis < old.shape.rank; axis++) {
    if (old.shape.at[axis] == shape->at[added + axis]) {
      view->stride_bytes[added + axis] = old.stride_bytes[axis];
      view->halo[added + axis] = old.halo[axis];
    } else if (old.shape.at[axis] != 1) {
      return pit_fail(PIT_ERROR_SHAPE, "axis %d: expected extent 1 or %" PRId64 ", found %" PRId64,
                      axis, shape->at[added + axis], old.shape.at[axis]);
    }
  }
  return pit_check_geometry(view);
}

pit_status pit_broadcast(pit_array *out, const pit_array *array, pit_dims shape) {
  PIT_VIEW(out, array, broadcast(&view, &shape));
}
