/* The checks behind PIT_BIND and the pit_loopN_over family. */
#include "array/bind.h"

#include "array/array.h"

#include <ndpitch/index/tiling.h>
#include <ndpitch/index/vector.h>

#define STRIDED_HINT "; a strided view, such as pit_f32_strided_%dd, takes any layout"

/* Whether an index along `axis` can be anything but 0, so that its stride matters. */
static bool axis_moves(const pit_array *array, int axis) {
  int64_t low, high;
  return pit_full_extent(array, axis) > 1 && pit_array_span(array, &low, &high);
}

static pit_status check_alignment(const pit_array *array, int64_t alignment_bytes) {
  int64_t low, high;
  if (!pit_array_span(array, &low, &high)) return PIT_OK;
  int64_t bits = pit_address(array->data);
  for (int axis = 0; axis < array->shape.rank; axis++)
    if (axis_moves(array, axis)) bits |= array->stride_bytes[axis];
  if (bits % alignment_bytes == 0) return PIT_OK;
  return pit_fail(PIT_ERROR_LAYOUT,
                  "expected elements aligned to %" PRId64 " bytes, found %" PRId64
                  "; copy them to an array from pit_alloc",
                  alignment_bytes, pit_alignment(bits, alignment_bytes));
}

pit_status pit_check_view(void *view, pit_view_type type, const pit_array *array) {
  PIT_REQUIRE(view);
  PIT_TRY(type.is_mutable ? pit_check_writable(array) : pit_check_array(array));
  if (array->shape.rank != type.rank)
    return pit_fail(PIT_ERROR_SHAPE, "expected an array of rank %d, found rank %d", type.rank,
                    array->shape.rank);
  PIT_TRY(pit_check_same_dtype(type.dtype, array->dtype));
  return check_alignment(array, type.alignment_bytes);
}

static pit_status check_rows(const pit_array *array) {
  int rank = array->shape.rank, last = rank - 1;
  if (axis_moves(array, last) && array->stride_bytes[last] != PIT_DTYPE_BYTES(array->dtype))
    return pit_fail(PIT_ERROR_LAYOUT,
                    "axis %d: expected a stride of %" PRId64 " bytes, found %" PRId64 STRIDED_HINT,
                    last, PIT_DTYPE_BYTES(array->dtype), array->stride_bytes[last], rank);
  for (int axis = 0; axis < rank && rank > 1; axis++)
    if (pit_full_extent(array, axis) > INT32_MAX)
      return pit_fail(PIT_ERROR_OVERFLOW,
                      "axis %d: expected an extent below 2^31, found %" PRId64 STRIDED_HINT, axis,
                      pit_full_extent(array, axis), rank);
  return PIT_OK;
}

/* The stride of the last axis but one. If that axis never moves, any pitch that divides the other
 * strides will do. */
static int64_t choose_pitch_bytes(const pit_array *array) {
  int row_axis = array->shape.rank - 2;
  if (row_axis >= 0 && axis_moves(array, row_axis)) return array->stride_bytes[row_axis];
  int64_t pitch_bytes = 0;
  for (int axis = 0; axis < row_axis; axis++)
    if (axis_moves(array, axis))
      pitch_bytes = pit_gcd(pitch_bytes, pit_abs(array->stride_bytes[axis]));
  return pitch_bytes;
}

static pit_status count_rows(const pit_array *array, int64_t pitch_bytes, int32_t *rows) {
  int rank = array->shape.rank;
  int64_t farthest_row = 0;
  for (int axis = 0; axis < rank - 1; axis++) {
    int64_t stride_bytes = axis_moves(array, axis) ? array->stride_bytes[axis] : 0;
    if (pitch_bytes == 0 ? stride_bytes != 0 : stride_bytes % pitch_bytes != 0)
      return pit_fail(PIT_ERROR_LAYOUT,
                      "axis %d: expected a stride that is a multiple of the pitch, %" PRId64
                      " bytes, found %" PRId64 STRIDED_HINT,
                      axis, pitch_bytes, stride_bytes, rank);
    int64_t step = stride_bytes == 0 ? 0 : stride_bytes / pitch_bytes;
    farthest_row += pit_abs(step) * (array->shape.at[axis] + array->halo[axis] - 1);
    if (pit_max(farthest_row, pit_abs(step)) > INT32_MAX)
      return pit_fail(PIT_ERROR_OVERFLOW,
                      "expected fewer than 2^31 rows, found %" PRId64 " or more" STRIDED_HINT,
                      pit_max(farthest_row, pit_abs(step)), rank);
    if (axis < rank - 2) rows[axis] = (int32_t)step;
  }
  return PIT_OK;
}

static pit_status check_pitched_view(void *view, pit_view_type type, const pit_array *array,
                                     int32_t *pitch_bytes, int32_t *rows) {
  PIT_TRY(pit_check_view(view, type, array));
  PIT_TRY(check_rows(array));
  int64_t pitch = choose_pitch_bytes(array);
  if (pit_abs(pitch) > INT32_MAX)
    return pit_fail(PIT_ERROR_OVERFLOW,
                    "expected a pitch below 2^31 bytes, found %" PRId64 STRIDED_HINT, pitch,
                    type.rank);
  *pitch_bytes = (int32_t)pitch;
  return count_rows(array, pitch, rows);
}

pit_status pit_check_pitched_view(void *view, pit_view_type type, const pit_array *array,
                                  int32_t *pitch_bytes, int32_t *rows) {
  return pit_named("PIT_BIND", check_pitched_view(view, type, array, pitch_bytes, rows));
}

pit_status pit_check_strided_view(void *view, pit_view_type type, const pit_array *array) {
  return pit_named("PIT_BIND", pit_check_view(view, type, array));
}

static pit_status refuse_box(int rank, const pit_dims *start, const pit_dims *stop) {
  if (start->rank != rank || stop->rank != rank)
    return pit_fail(PIT_ERROR_SHAPE, "expected rank %d, found rank %d", rank,
                    stop->rank != rank ? stop->rank : start->rank);
  for (int axis = 0; axis < rank; axis++) {
    int64_t first = start->at[axis], end = stop->at[axis];
    if (end < first)
      return pit_fail(PIT_ERROR_RANGE,
                      "axis %d: expected a stop of at least %" PRId64 ", found %" PRId64, axis,
                      first, end);
    if (!pit_is_loop_range(rank, first, end))
      return pit_fail(PIT_ERROR_OVERFLOW,
                      "axis %d: expected indices and an extent below 2^%d, found [%" PRId64
                      ", %" PRId64 ")",
                      axis, rank > 1 ? 31 : 62, first, end);
  }
  return pit_fail(PIT_ERROR_OVERFLOW, "expected fewer than 2^31 rows and blocks; split the loop");
}

pit_status pit_refuse_loop(const char *call, int has_out, int rank, const pit_dims *start,
                           const pit_dims *stop) {
  return pit_named(call, has_out ? refuse_box(rank, start, stop)
                                 : pit_fail(PIT_ERROR_ARGUMENT, "out is NULL"));
}

pit_status pit_vector_shape(const char *call, pit_dims *out, const pit_array *array) {
  PIT_TRY(pit_named(call, pit_check_array(array)));
  *out = array->shape;
  if (out->rank > 0)
    out->at[out->rank - 1] =
        pit_ceil_div(out->at[out->rank - 1], PIT_LANES_OF(PIT_DTYPE_BYTES(array->dtype)));
  return PIT_OK;
}
