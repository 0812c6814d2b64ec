/* Textures, cudaArrays, and copies between those and views. */
#include "device/texture.h"

#include "array/array.h"
#include "plan/limits.h"
#include "plan/overlap.h"

#include <ndpitch/copy.h>
#include <ndpitch/views.h>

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

/* `dimensions` axes, and perhaps one of channels. */
static pit_status texels_of(pit_texels *texels, pit_dtype dtype, const pit_dims *shape,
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

static int dimensions_of(pit_cuda_array_form form) { return form == PIT_ARRAY_2D ? 2 : 3; }

/* Rows and planes of a view whose channels are adjacent. */
static pit_status geometry_of(pit_pitched_geometry *geometry, const pit_array *view,
                              const pit_texels *texels) {
  pit_array whole_texels = *view;
  if (view->shape.rank > (texels->depth > 0 ? 3 : 2))
    PIT_TRY(texels->channels == 1
                ? pit_select(&whole_texels, view, view->shape.rank - 1, 0)
                : pit_reinterpret(&whole_texels, view,
                                  PIT_OPAQUE(texels->channels * PIT_DTYPE_BYTES(view->dtype))));
  return pit_to_pitched(geometry, &whole_texels);
}

typedef pit_status destructor(const pit_block *block);

static pit_status keep(uint64_t *allocation, const pit_block *block, destructor *destroy) {
  pit_status status = pit_registry_add(allocation, block);
  if (status != PIT_OK) destroy(block);
  return status;
}

static pit_status discard(uint64_t allocation, destructor *destroy) {
  if (allocation == 0) return PIT_OK;
  pit_block block;
  PIT_TRY(pit_registry_find(&block, allocation));
  PIT_TRY(pit_device_drain(&block));
  PIT_TRY(pit_registry_remove(allocation));
  return destroy(&block);
}

/* ---- cudaArrays ---- */

static pit_status allocate(pit_cuda_array *out, pit_cuda_array_form form, pit_dtype dtype,
                           const pit_dims *shape) {
  PIT_REQUIRE(out);
  if (form < PIT_ARRAY_2D || form > PIT_ARRAY_LAYERED)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a PIT_ARRAY_ form, found %d", form);
  pit_texels texels;
  pit_block block = {.space = PIT_DEVICE};
  uint64_t allocation;
  PIT_TRY(texels_of(&texels, dtype, shape, dimensions_of(form)));
  PIT_TRY(pit_device_make_array(&block, &texels, form == PIT_ARRAY_LAYERED));
  PIT_TRY(keep(&allocation, &block, pit_device_destroy_array));
  *out = (pit_cuda_array){block.memory, *shape, dtype, form, block.device, allocation};
  return PIT_OK;
}

pit_status pit_cuda_array_alloc(pit_cuda_array *out, pit_cuda_array_form form, pit_dtype dtype,
                                pit_dims shape) {
  return pit_named(__func__, allocate(out, form, dtype, &shape));
}

static pit_status free_array(pit_cuda_array *array) {
  PIT_REQUIRE(array);
  PIT_TRY(discard(array->allocation, pit_device_destroy_array));
  *array = (pit_cuda_array){0};
  return PIT_OK;
}

pit_status pit_cuda_array_free(pit_cuda_array *array) {
  return pit_named(__func__, free_array(array));
}

static pit_status check_cuda_array(pit_texels *texels, const pit_cuda_array *array) {
  PIT_REQUIRE(array);
  if (!array->handle)
    return pit_fail(PIT_ERROR_ARGUMENT, "the cudaArray is zeroed: it was freed, or never made");
  PIT_TRY(pit_registry_check(array->allocation));
  return texels_of(texels, array->dtype, &array->shape, dimensions_of(array->form));
}

/* CUDA moves pitched rows of the array's own dtype; pit_copy does the rest, a slab at a time. */
static pit_status copy_slabs(pit_array_slab *slab, const pit_texels *texels, const pit_array *view,
                             const pit_array *scratch, pit_stream stream) {
  int64_t extent = view->shape.at[0], step = scratch->shape.at[0];
  for (slab->start = 0; slab->start < extent; slab->start += step) {
    int64_t count = pit_min(step, extent - slab->start);
    pit_array part, staged;
    PIT_TRY(pit_slice(&part, view, 0, slab->start, slab->start + count, 1));
    PIT_TRY(pit_slice(&staged, scratch, 0, 0, count, 1));
    PIT_TRY(geometry_of(&slab->geometry, &staged, texels));
    if (slab->writes_array) PIT_TRY(pit_copy(&staged, &part, stream));
    PIT_TRY(pit_device_copy_slab(slab, stream));
    if (!slab->writes_array) PIT_TRY(pit_copy(&part, &staged, stream));
  }
  return PIT_OK;
}

static pit_status copy_through_scratch(pit_array_slab *slab, const pit_texels *texels,
                                       const pit_array *view, pit_stream stream) {
  pit_array scratch = {.shape = view->shape,
                       .dtype = texels->dtype,
                       .space = PIT_DEVICE,
                       .device = slab->array->device};
  PIT_TRY(pit_set_c_strides(&scratch, 0));
  int64_t fitting = pit_max(pit_limits.scratch_piece_bytes / scratch.stride_bytes[0], 1);
  scratch.shape.at[0] = pit_min(scratch.shape.at[0], fitting);
  char *memory;
  PIT_TRY(pit_scratch_take(&memory, scratch.shape.at[0] * scratch.stride_bytes[0], scratch.device,
                           stream));
  slab->memory = scratch.data = memory;
  pit_status status = copy_slabs(slab, texels, view, &scratch, stream);
  pit_status returned = pit_scratch_return(memory, scratch.device, stream);
  return status != PIT_OK ? status : returned;
}

static pit_status copy(const pit_cuda_array *array, const pit_array *view, bool writes_array,
                       pit_stream stream) {
  pit_texels texels;
  pit_move move;
  PIT_TRY(check_cuda_array(&texels, array));
  PIT_TRY(writes_array ? pit_check_array(view) : pit_check_writable(view));
  PIT_TRY(pit_check_same_shape(&(pit_array){.shape = array->shape}, view));
  if (writes_array)
    PIT_TRY(pit_check_conversion(array->dtype, view->dtype));
  else
    PIT_TRY(pit_check_conversion(view->dtype, array->dtype));
  if (!writes_array && pit_move_between(&move, view, view)) PIT_TRY(pit_check_distinct_dst(&move));
  if (view->space == PIT_HOST)
    PIT_TRY(pit_device_refuse_capture(stream, "a copy to or from PIT_HOST memory"));

  pit_array_slab slab = {array, 0, texels.width, view->data, {0}, writes_array};
  if (view->space == PIT_DEVICE && view->device == array->device && view->dtype == array->dtype &&
      geometry_of(&slab.geometry, view, &texels) == PIT_OK &&
      slab.geometry.pitch_bytes <= INT32_MAX)
    return pit_device_copy_slab(&slab, stream);
  return copy_through_scratch(&slab, &texels, view, stream);
}

pit_status pit_copy_to_cuda_array(const pit_cuda_array *dst, const pit_array *src,
                                  pit_stream stream) {
  PIT_OPERATION(copy(dst, src, true, stream));
}

pit_status pit_copy_from_cuda_array(const pit_array *dst, const pit_cuda_array *src,
                                    pit_stream stream) {
  PIT_OPERATION(copy(src, dst, false, stream));
}

/* ---- Textures ---- */

/* CUDA would ignore some of these, and give other values than were asked for. */
static pit_status check_options(const pit_texture_options *options, pit_dtype dtype) {
  bool is_float = PIT_DTYPE_KIND(dtype) == PIT_KIND_FLOAT;
  if (options->edge < PIT_EDGE_CLAMP || options->edge > PIT_EDGE_MIRROR)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a PIT_EDGE_ constant, found %d", options->edge);
  if (options->edge >= PIT_EDGE_REPEAT && !options->unit_coordinates)
    return pit_fail(PIT_ERROR_ARGUMENT, "a repeated or mirrored edge needs unit_coordinates");
  if (options->unit_values && (is_float || PIT_DTYPE_BYTES(dtype) > 2))
    return pit_fail(PIT_ERROR_DTYPE, "unit_values: expected integers of 8 or 16 bits, found %s",
                    pit_dtype_name(dtype));
  if (options->interpolate && !is_float && !options->unit_values)
    return pit_fail(PIT_ERROR_DTYPE, "interpolate: expected floats or unit_values, found %s",
                    pit_dtype_name(dtype));
  return PIT_OK;
}

static pit_status make_texture(pit_texture *out, const pit_texture_source *source,
                               const pit_texture_options *options) {
  static const pit_texture_options defaults;
  PIT_REQUIRE(out);
  if (!options) options = &defaults;
  PIT_TRY(check_options(options, source->texels.dtype));
  pit_block block = {.space = PIT_DEVICE};
  uint64_t allocation;
  PIT_TRY(pit_device_make_texture(&block, source, options));
  PIT_TRY(keep(&allocation, &block, pit_device_destroy_texture));
  *out = (pit_texture){(uintptr_t)block.memory, allocation};
  return PIT_OK;
}

static pit_status over_rows(pit_texture *out, const pit_array *array,
                            const pit_texture_options *options) {
  PIT_TRY(pit_check_array(array));
  pit_texture_source source = {.rows = array->data,
                               .device = array->space == PIT_PINNED ? -1 : array->device};
  PIT_TRY(texels_of(&source.texels, array->dtype, &array->shape, 2));
  if (array->space == PIT_HOST)
    return pit_fail(PIT_ERROR_SPACE, "expected memory that kernels reach, found host memory");
  pit_pitched_geometry geometry;
  PIT_TRY(pit_named("expected pitched rows, so copy the view to an array from pit_alloc",
                    geometry_of(&geometry, array, &source.texels)));
  source.pitch_bytes = geometry.pitch_bytes;
  return make_texture(out, &source, options);
}

pit_status pit_texture_over(pit_texture *out, const pit_array *array,
                            const pit_texture_options *options) {
  return pit_named(__func__, over_rows(out, array, options));
}

static pit_status over_cuda_array(pit_texture *out, const pit_cuda_array *array,
                                  const pit_texture_options *options) {
  pit_texels texels;
  PIT_TRY(check_cuda_array(&texels, array));
  pit_texture_source source = {.texels = texels, .array = array->handle, .device = array->device};
  return make_texture(out, &source, options);
}

pit_status pit_texture_over_cuda_array(pit_texture *out, const pit_cuda_array *array,
                                       const pit_texture_options *options) {
  return pit_named(__func__, over_cuda_array(out, array, options));
}

static pit_status free_texture(pit_texture *texture) {
  PIT_REQUIRE(texture);
  PIT_TRY(discard(texture->allocation, pit_device_destroy_texture));
  *texture = (pit_texture){0};
  return PIT_OK;
}

pit_status pit_texture_free(pit_texture *texture) {
  return pit_named(__func__, free_texture(texture));
}
