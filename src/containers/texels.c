#include "containers/texels.h"

#include "array/array.h"

static pit_status check_texel_dtype(pit_dtype dtype) {
  PIT_TRY(pit_check_dtype(dtype));
  int kind = PIT_DTYPE_KIND(dtype);
  if (PIT_DTYPE_BYTES(dtype) <= 4 &&
      (kind == PIT_KIND_SIGNED || kind == PIT_KIND_UNSIGNED || kind == PIT_KIND_FLOAT))
    return PIT_OK;
  return pit_fail(PIT_ERROR_DTYPE,
                  "expected integers of 8 to 32 bits, f16 or f32, found %s; pit_reinterpret can "
                  "make channels of a larger type",
                  pit_dtype_name(dtype));
}

pit_status pit_texels_of(pit_texels *texels, pit_dtype dtype, const pit_dims *shape,
                         int dimensions) {
  PIT_TRY(check_texel_dtype(dtype));
  PIT_TRY(pit_check_shape(shape, dtype));
  if (shape->rank != dimensions && shape->rank != dimensions + 1)
    return pit_fail(PIT_ERROR_SHAPE, "expected rank %d, or %d with channels, found rank %d",
                    dimensions, dimensions + 1, shape->rank);
  if (pit_shape_count(shape) == 0)
    return pit_fail(PIT_ERROR_SHAPE, "expected at least one texel, found an empty shape");
  int64_t channels = shape->rank > dimensions ? shape->at[dimensions] : 1;
  if (channels == 3 || channels > 4)
    return pit_fail(PIT_ERROR_SHAPE, "axis %d: expected 1, 2 or 4 channels, found %" PRId64,
                    dimensions, channels);
  *texels = (pit_texels){dtype, channels, shape->at[dimensions - 1], shape->at[dimensions - 2],
                         dimensions == 3 ? shape->at[0] : 0};
  return PIT_OK;
}

pit_status pit_keep_object(uint64_t *allocation, const pit_block *block,
                           pit_object_destructor *destroy) {
  pit_status status = pit_registry_add(allocation, block);
  if (status != PIT_OK) destroy(block);
  return status;
}

pit_status pit_discard_object(uint64_t *allocation, pit_object_destructor *destroy) {
  if (*allocation == 0) return PIT_OK;
  pit_block block;
  PIT_TRY(pit_registry_find(&block, *allocation));
  pit_status drained = pit_device_drain(block.device);
  if (drained == PIT_ERROR_CAPTURE) return drained;
  PIT_TRY(pit_registry_remove(*allocation));
  *allocation = 0;
  PIT_TRY(destroy(&block));
  return drained;
}
