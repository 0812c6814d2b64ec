/* Texture objects, over pitched rows or a cudaArray. */
#include "array/array.h"
#include "containers/texels.h"

#include <ndpitch/inspect.h>
#include <ndpitch/views.h>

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
  PIT_TRY(pit_keep_object(&allocation, &block, pit_device_destroy_texture));
  *out = (pit_texture){(uintptr_t)block.memory, allocation};
  return PIT_OK;
}

/* The rows of a view whose channels are adjacent. */
static pit_status find_rows(pit_pitched_geometry *geometry, const pit_array *view,
                            int64_t channels) {
  pit_array texels = *view;
  if (view->shape.rank > 2)
    PIT_TRY(channels == 1 ? pit_select(&texels, view, 2, 0)
                          : pit_reinterpret(&texels, view,
                                            PIT_OPAQUE(channels * PIT_DTYPE_BYTES(view->dtype))));
  return pit_to_pitched(geometry, &texels);
}

static pit_status over_rows(pit_texture *out, const pit_array *array,
                            const pit_texture_options *options) {
  PIT_TRY(pit_check_array(array));
  pit_texture_source source = {.rows = array->data,
                               .device = array->space == PIT_PINNED ? -1 : array->device};
  PIT_TRY(pit_texels_of(&source.texels, array->dtype, &array->shape, 2));
  if (array->space == PIT_HOST)
    return pit_fail(PIT_ERROR_SPACE, "expected memory that kernels reach, found host memory");
  pit_pitched_geometry geometry;
  PIT_TRY(pit_named("expected pitched rows, so copy the view to an array from pit_alloc",
                    find_rows(&geometry, array, source.texels.channels)));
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
  PIT_TRY(pit_check_cuda_array(&texels, array));
  pit_texture_source source = {.texels = texels, .array = array->handle, .device = array->device};
  return make_texture(out, &source, options);
}

pit_status pit_texture_over_cuda_array(pit_texture *out, const pit_cuda_array *array,
                                       const pit_texture_options *options) {
  return pit_named(__func__, over_cuda_array(out, array, options));
}

static pit_status free_texture(pit_texture *texture) {
  PIT_REQUIRE(texture);
  pit_status status = pit_discard_object(&texture->allocation, pit_device_destroy_texture);
  if (texture->allocation == 0) *texture = (pit_texture){0};
  return status;
}

pit_status pit_texture_free(pit_texture *texture) {
  return pit_named(__func__, free_texture(texture));
}
