#include "array/array.h"

#include "array/registry.h"

static pit_status check_rank_limit(int rank) {
  if (rank >= 0 && rank <= PIT_MAX_RANK) return PIT_OK;
  return pit_fail(PIT_ERROR_SHAPE, "expected a rank from 0 to %d, found %d", PIT_MAX_RANK, rank);
}

static pit_status too_large(int axis) {
  return pit_fail(PIT_ERROR_OVERFLOW, "axis %d: the array passes the limit of %" PRId64 " bytes",
                  axis, PIT_MAX_BYTES);
}

/* Empty axes count as 1, so that every stride of an empty array can still be computed. */
static bool grow(int64_t *size_bytes, int64_t extent) {
  return pit_mul(size_bytes, *size_bytes, pit_max(extent, 1)) && *size_bytes <= PIT_MAX_BYTES;
}

pit_status pit_check_shape(const pit_dims *shape, pit_dtype dtype) {
  PIT_TRY(check_rank_limit(shape->rank));
  int64_t size_bytes = PIT_DTYPE_BYTES(dtype);
  for (int axis = 0; axis < shape->rank; axis++) {
    if (shape->at[axis] < 0)
      return pit_fail(PIT_ERROR_SHAPE, "axis %d: expected an extent of 0 or more, found %" PRId64,
                      axis, shape->at[axis]);
    if (!grow(&size_bytes, shape->at[axis])) return too_large(axis);
  }
  return PIT_OK;
}

pit_status pit_check_geometry(const pit_array *array) {
  PIT_TRY(pit_check_dtype(array->dtype));
  PIT_TRY(pit_check_space(array->space));
  PIT_TRY(pit_check_shape(&array->shape, array->dtype));
  int64_t size_bytes = PIT_DTYPE_BYTES(array->dtype), span_bytes = size_bytes;
  for (int axis = 0; axis < array->shape.rank; axis++) {
    if (array->halo[axis] < 0)
      return pit_fail(PIT_ERROR_SHAPE, "axis %d: expected a halo of 0 or more, found %" PRId32,
                      axis, array->halo[axis]);
    int64_t extent = pit_full_extent(array, axis), reach;
    if (!grow(&size_bytes, extent) ||
        !pit_mul(&reach, pit_max(extent - 1, 0), array->stride_bytes[axis]) ||
        reach < -PIT_MAX_BYTES || reach > PIT_MAX_BYTES)
      return too_large(axis);
    span_bytes += pit_abs(reach);
    if (span_bytes > PIT_MAX_BYTES) return too_large(axis);
  }
  return PIT_OK;
}

pit_status pit_check_array(const pit_array *array) {
  if (!array) return pit_fail(PIT_ERROR_ARGUMENT, "expected an array, found NULL");
  if (array->dtype == 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "the descriptor is zeroed: it was freed, or never made");
  PIT_TRY(pit_check_geometry(array));
  int64_t low, high;
  if (!array->data && pit_array_span(array, &low, &high))
    return pit_fail(PIT_ERROR_ARGUMENT, "%s",
                    array->flags & PIT_IN_TABLE
                        ? "only their table knows the order of these levels; use pit_levels_find"
                        : "data is NULL, but the array has elements");
  return pit_registry_check(array->allocation);
}

pit_status pit_check_writable(const pit_array *array) {
  PIT_TRY(pit_check_array(array));
  if (array->flags & PIT_READ_ONLY) return pit_fail(PIT_ERROR_READ_ONLY, "the array is read-only");
  return PIT_OK;
}

pit_status pit_check_axis(const pit_array *array, int axis) {
  if (axis >= 0 && axis < array->shape.rank) return PIT_OK;
  return pit_fail(PIT_ERROR_RANGE, "expected an axis in [0, %d), found %d", array->shape.rank,
                  axis);
}

pit_status pit_check_rank(const char *name, const pit_dims *dims, int rank) {
  if (dims->rank == rank) return PIT_OK;
  return pit_fail(PIT_ERROR_SHAPE, "%s: expected rank %d, found %d", name, rank, dims->rank);
}

pit_status pit_check_permutation(const char *name, const pit_dims *axes, int rank) {
  PIT_TRY(pit_check_rank(name, axes, rank));
  bool seen[PIT_MAX_RANK] = {false};
  for (int place = 0; place < rank; place++) {
    int64_t axis = axes->at[place];
    if (axis < 0 || axis >= rank)
      return pit_fail(PIT_ERROR_RANGE, "%s: expected an axis in [0, %d), found %" PRId64, name,
                      rank, axis);
    if (seen[axis])
      return pit_fail(PIT_ERROR_ARGUMENT, "%s: axis %" PRId64 " is named twice", name, axis);
    seen[axis] = true;
  }
  return PIT_OK;
}

pit_status pit_check_same_shape(const pit_array *expected, const pit_array *found) {
  PIT_TRY(pit_check_rank("shape", &found->shape, expected->shape.rank));
  for (int axis = 0; axis < expected->shape.rank; axis++)
    if (found->shape.at[axis] != expected->shape.at[axis])
      return pit_fail(PIT_ERROR_SHAPE, "axis %d: expected extent %" PRId64 ", found %" PRId64, axis,
                      expected->shape.at[axis], found->shape.at[axis]);
  return PIT_OK;
}

pit_status pit_set_halo(pit_array *array, const pit_dims *halo) {
  PIT_TRY(pit_check_rank("halo", halo, array->shape.rank));
  for (int axis = 0; axis < halo->rank; axis++) {
    if (halo->at[axis] < 0 || halo->at[axis] > INT32_MAX)
      return pit_fail(PIT_ERROR_SHAPE, "axis %d: expected a halo from 0 to %d, found %" PRId64,
                      axis, INT32_MAX, halo->at[axis]);
    array->halo[axis] = (int32_t)halo->at[axis];
  }
  return PIT_OK;
}

int64_t pit_shape_count(const pit_dims *shape) {
  int64_t count = 1;
  for (int axis = 0; axis < shape->rank; axis++) count *= shape->at[axis];
  return count;
}

bool pit_array_span(const pit_array *array, int64_t *low, int64_t *high) {
  *low = 0;
  *high = PIT_DTYPE_BYTES(array->dtype);
  for (int axis = 0; axis < array->shape.rank; axis++) {
    if (pit_full_extent(array, axis) == 0) return false;
    int64_t first = -(int64_t)array->halo[axis] * array->stride_bytes[axis];
    int64_t last = (array->shape.at[axis] - 1 + array->halo[axis]) * array->stride_bytes[axis];
    *low += pit_min(first, last);
    *high += pit_max(first, last);
  }
  return true;
}

pit_status pit_set_c_strides(pit_array *array, int64_t pitch_bytes) {
  int64_t stride = PIT_DTYPE_BYTES(array->dtype);
  for (int axis = array->shape.rank - 1; axis >= 0; axis--) {
    array->stride_bytes[axis] = stride;
    if (axis == array->shape.rank - 1 && pitch_bytes != 0)
      stride = pitch_bytes;
    else if (!grow(&stride, pit_full_extent(array, axis)))
      return too_large(axis);
  }
  return PIT_OK;
}
