/* Arrays over memory that belongs to someone else. */
#include "array/array.h"
#include "device/device.h"

static pit_status publish(pit_array *out, pit_array *array) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_array(array));
  if (array->space != PIT_HOST) PIT_TRY(pit_device_verify(array));
  *out = *array;
  return PIT_OK;
}

static pit_status begin(pit_array *array, const void *data, pit_space space, pit_dtype dtype,
                        const pit_dims *shape) {
  *array = (pit_array){.data = (void *)data, .shape = *shape, .dtype = dtype, .space = space};
  return pit_check_geometry(array);
}

static pit_status wrap(pit_array *out, const void *data, pit_space space, pit_dtype dtype,
                       const pit_dims *shape, const int64_t *stride_bytes, uint32_t flags) {
  pit_array array;
  PIT_TRY(begin(&array, data, space, dtype, shape));
  array.flags = flags;
  if (!stride_bytes) PIT_TRY(pit_set_c_strides(&array, 0));
  for (int axis = 0; stride_bytes && axis < shape->rank; axis++)
    array.stride_bytes[axis] = stride_bytes[axis];
  return publish(out, &array);
}

pit_status pit_wrap(pit_array *out, void *data, pit_space space, pit_dtype dtype, pit_dims shape,
                    const int64_t *stride_bytes) {
  return pit_named(__func__, wrap(out, data, space, dtype, &shape, stride_bytes, 0));
}

pit_status pit_wrap_const(pit_array *out, const void *data, pit_space space, pit_dtype dtype,
                          pit_dims shape, const int64_t *stride_bytes) {
  return pit_named(__func__, wrap(out, data, space, dtype, &shape, stride_bytes, PIT_READ_ONLY));
}

static pit_status set_pitch(pit_array *array, int64_t pitch_bytes) {
  int rank = array->shape.rank;
  int64_t row_bytes = (rank > 0 ? array->shape.at[rank - 1] : 1) * PIT_DTYPE_BYTES(array->dtype);
  if (pitch_bytes < row_bytes || pitch_bytes > PIT_MAX_BYTES)
    return pit_fail(PIT_ERROR_LAYOUT,
                    "expected a pitch in bytes, of at least a row's %" PRId64 ", found %" PRId64,
                    row_bytes, pitch_bytes);
  return pit_set_c_strides(array, pitch_bytes);
}

static pit_status wrap_pitched(pit_array *out, void *data, pit_space space, pit_dtype dtype,
                               const pit_dims *shape, int64_t pitch_bytes) {
  pit_array array;
  PIT_TRY(begin(&array, data, space, dtype, shape));
  PIT_TRY(set_pitch(&array, pitch_bytes));
  return publish(out, &array);
}

pit_status pit_wrap_pitched(pit_array *out, void *data, pit_space space, pit_dtype dtype,
                            pit_dims shape, int64_t pitch_bytes) {
  return pit_named(__func__, wrap_pitched(out, data, space, dtype, &shape, pitch_bytes));
}

static pit_status from_pitched(pit_array *out, void *data, pit_space space, pit_dtype dtype,
                               const pit_pitched_geometry *geometry) {
  PIT_REQUIRE(geometry);
  PIT_TRY(pit_check_dtype(dtype));
  int64_t element_bytes = PIT_DTYPE_BYTES(dtype);
  if (geometry->width_bytes % element_bytes != 0)
    return pit_fail(PIT_ERROR_SHAPE,
                    "expected a width in bytes, a multiple of %" PRId64 ", found %" PRId64,
                    element_bytes, geometry->width_bytes);
  if (geometry->height < 0 || geometry->height > geometry->rows_per_plane)
    return pit_fail(PIT_ERROR_SHAPE, "expected a height from 0 to %" PRId64 ", found %" PRId64,
                    geometry->rows_per_plane, geometry->height);
  pit_array array;
  pit_dims planes =
      PIT_DIMS(geometry->depth, geometry->rows_per_plane, geometry->width_bytes / element_bytes);
  PIT_TRY(begin(&array, data, space, dtype, &planes));
  PIT_TRY(set_pitch(&array, geometry->pitch_bytes));
  array.shape.at[1] = geometry->height;
  return publish(out, &array);
}

pit_status pit_from_pitched(pit_array *out, void *data, pit_space space, pit_dtype dtype,
                            const pit_pitched_geometry *geometry) {
  return pit_named(__func__, from_pitched(out, data, space, dtype, geometry));
}

static pit_status wrap_layout(pit_array *out, void *block, const pit_layout *layout) {
  PIT_REQUIRE(layout);
  if (layout->size_bytes > 0) PIT_REQUIRE(block);
  if (layout->alignment_bytes <= 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a layout from pit_layout_of");
  if (pit_address(block) % layout->alignment_bytes != 0)
    return pit_fail(PIT_ERROR_LAYOUT,
                    "expected a block aligned to %" PRId64 " bytes, found one aligned to %" PRId64,
                    layout->alignment_bytes, pit_alignment(pit_address(block), PIT_MAX_BYTES));
  pit_array array = layout->array;
  array.data = pit_offset(block, layout->offset_bytes);
  return publish(out, &array);
}

pit_status pit_wrap_layout(pit_array *out, void *block, const pit_layout *layout) {
  return pit_named(__func__, wrap_layout(out, block, layout));
}
