#include "device/texture.h"

#include "device/context.h"
#include "device/launch.h"
#include "plan/surfaces.h"

#include <string.h>

#define ALIGNMENT_HINT                                                                             \
  "; copy it to an array from pit_alloc with .alignment_bytes = %d, or to a pit_cuda_array"

static struct cudaChannelFormatDesc format_of(const pit_texels *texels) {
  int bits = 8 * (int)PIT_DTYPE_BYTES(texels->dtype), kind = PIT_DTYPE_KIND(texels->dtype);
  int second = texels->channels >= 2 ? bits : 0, others = texels->channels == 4 ? bits : 0;
  return (struct cudaChannelFormatDesc){bits, second, others, others,
                                        kind == PIT_KIND_FLOAT    ? cudaChannelFormatKindFloat
                                        : kind == PIT_KIND_SIGNED ? cudaChannelFormatKindSigned
                                                                  : cudaChannelFormatKindUnsigned};
}

static pit_status check_limit(const pit_lane *lane, enum cudaDeviceAttr attribute, const char *name,
                              int64_t found) {
  int limit;
  PIT_TRY(PIT_CUDA(cudaDeviceGetAttribute(&limit, attribute, lane->device)));
  if (found <= limit) return PIT_OK;
  return pit_fail(PIT_ERROR_OVERFLOW, "expected %s of at most %d on this GPU, found %" PRId64, name,
                  limit, found);
}

/* A single row may be given any pitch. */
static pit_status check_rows(const pit_lane *lane, const pit_texture_source *source,
                             int64_t *pitch_bytes) {
  int start_bytes, step_bytes;
  PIT_TRY(
      PIT_CUDA(cudaDeviceGetAttribute(&start_bytes, cudaDevAttrTextureAlignment, lane->device)));
  PIT_TRY(PIT_CUDA(
      cudaDeviceGetAttribute(&step_bytes, cudaDevAttrTexturePitchAlignment, lane->device)));
  *pitch_bytes = source->texels.height > 1 ? source->pitch_bytes
                                           : pit_round_up(source->pitch_bytes, step_bytes);
  if (pit_address(source->rows) % start_bytes != 0)
    return pit_fail(
        PIT_ERROR_LAYOUT,
        "expected a view that starts aligned to %d bytes, found %" PRId64 ALIGNMENT_HINT,
        start_bytes, pit_alignment(pit_address(source->rows), start_bytes), start_bytes);
  if (*pitch_bytes % step_bytes != 0)
    return pit_fail(
        PIT_ERROR_LAYOUT,
        "expected a pitch that is a multiple of %d bytes, found %" PRId64 ALIGNMENT_HINT,
        step_bytes, *pitch_bytes, start_bytes);
  PIT_TRY(check_limit(lane, cudaDevAttrMaxTexture2DLinearWidth, "a width", source->texels.width));
  PIT_TRY(
      check_limit(lane, cudaDevAttrMaxTexture2DLinearHeight, "a height", source->texels.height));
  return check_limit(lane, cudaDevAttrMaxTexture2DLinearPitch, "a pitch in bytes", *pitch_bytes);
}

static pit_status describe_source(struct cudaResourceDesc *resource, const pit_lane *lane,
                                  const pit_texture_source *source) {
  if (source->array) {
    resource->resType = cudaResourceTypeArray;
    resource->res.array.array = source->array;
    return PIT_OK;
  }
  int64_t pitch_bytes;
  PIT_TRY(check_rows(lane, source, &pitch_bytes));
  resource->resType = cudaResourceTypePitch2D;
  resource->res.pitch2D.devPtr = source->rows;
  resource->res.pitch2D.desc = format_of(&source->texels);
  resource->res.pitch2D.width = (size_t)source->texels.width;
  resource->res.pitch2D.height = (size_t)source->texels.height;
  resource->res.pitch2D.pitchInBytes = (size_t)pitch_bytes;
  return PIT_OK;
}

static pit_status make_texture(pit_lane *lane, pit_block *block, const pit_texture_source *source,
                               const pit_texture_options *options) {
  static const enum cudaTextureAddressMode modes[] = {[PIT_EDGE_CLAMP] = cudaAddressModeClamp,
                                                      [PIT_EDGE_ZERO] = cudaAddressModeBorder,
                                                      [PIT_EDGE_REPEAT] = cudaAddressModeWrap,
                                                      [PIT_EDGE_MIRROR] = cudaAddressModeMirror};
  struct cudaResourceDesc resource;
  memset(&resource, 0, sizeof resource);
  PIT_TRY(describe_source(&resource, lane, source));
  enum cudaTextureAddressMode mode = modes[options->edge];
  struct cudaTextureDesc sampling = {
      .addressMode = {mode, mode, mode},
      .filterMode = options->interpolate ? cudaFilterModeLinear : cudaFilterModePoint,
      .readMode = options->unit_values ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
      .normalizedCoords = options->unit_coordinates != 0};
  cudaTextureObject_t object;
  block->device = lane->device;
  PIT_TRY(pit_context_id(&block->context, lane));
  PIT_TRY(PIT_CUDA(cudaCreateTextureObject(&object, &resource, &sampling, NULL)));
  block->memory = (void *)(uintptr_t)object;
  return PIT_OK;
}

pit_status pit_device_make_texture(pit_block *block, const pit_texture_source *source,
                                   const pit_texture_options *options) {
  PIT_IN_LANE(source->device, NULL, make_texture(&lane, block, source, options));
}

static pit_status check_array_limits(const pit_lane *lane, const pit_texels *texels, bool layered) {
  static const enum cudaDeviceAttr limits[][3] = {
      {cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight, cudaDevAttrMaxTexture3DDepth},
      {cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth},
      {cudaDevAttrMaxTexture2DLayeredWidth, cudaDevAttrMaxTexture2DLayeredHeight,
       cudaDevAttrMaxTexture2DLayeredLayers}};
  const enum cudaDeviceAttr *limit = limits[layered ? 2 : texels->depth > 0];
  PIT_TRY(check_limit(lane, limit[0], "a width", texels->width));
  PIT_TRY(check_limit(lane, limit[1], "a height", texels->height));
  return check_limit(lane, limit[2], layered ? "a number of layers" : "a depth", texels->depth);
}

static pit_status make_surface(pit_block *block) {
  struct cudaResourceDesc resource;
  memset(&resource, 0, sizeof resource);
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = block->memory;
  cudaSurfaceObject_t surface;
  PIT_TRY(PIT_CUDA(cudaCreateSurfaceObject(&surface, &resource)));
  block->surface = surface;
  return PIT_OK;
}

static pit_status make_array(pit_lane *lane, pit_block *block, const pit_texels *texels,
                             bool layered) {
  PIT_TRY(check_array_limits(lane, texels, layered));
  struct cudaChannelFormatDesc format = format_of(texels);
  struct cudaExtent extent = {(size_t)texels->width, (size_t)texels->height, (size_t)texels->depth};
  cudaArray_t array;
  block->device = lane->device;
  PIT_TRY(pit_context_id(&block->context, lane));
  unsigned flags = cudaArraySurfaceLoadStore | (layered ? cudaArrayLayered : 0);
  cudaError_t error = cudaMalloc3DArray(&array, &format, extent, flags);
  if (error == cudaErrorMemoryAllocation && pit_context_make_room(lane))
    error = cudaMalloc3DArray(&array, &format, extent, flags);
  PIT_TRY(pit_cuda_status(error, "cudaMalloc3DArray"));
  block->memory = array;
  pit_status status = make_surface(block);
  if (status != PIT_OK) (void)cudaFreeArray(array);
  return status;
}

pit_status pit_device_make_array(pit_block *block, const pit_texels *texels, bool layered) {
  PIT_IN_LANE(PIT_ANY_DEVICE, NULL, make_array(&lane, block, texels, layered));
}

static pit_status zero_array(pit_lane *lane, const pit_cuda_array *array) {
  pit_launch launch;
  pit_plan_surface_zeros(&launch, array);
  PIT_TRY(pit_context_stream(&lane->stream, lane));
  PIT_TRY(pit_launch_now(lane, &launch));
  return PIT_CUDA(cudaStreamSynchronize(lane->stream));
}

pit_status pit_device_zero_array(const pit_cuda_array *array) {
  PIT_IN_LANE(array->device, NULL, zero_array(&lane, array));
}

static pit_status destroy(pit_lane *lane, const pit_block *block, bool is_texture) {
  uint64_t context;
  PIT_TRY(pit_context_id(&context, lane));
  if (context != block->context) return PIT_OK; /* A reset destroyed it. */
  if (is_texture) return PIT_CUDA(cudaDestroyTextureObject((uintptr_t)block->memory));
  pit_status status = PIT_CUDA(cudaDestroySurfaceObject(block->surface));
  return pit_first_failure(status, PIT_CUDA(cudaFreeArray(block->memory)));
}

pit_status pit_device_destroy_texture(const pit_block *block) {
  PIT_IN_LANE(block->device, NULL, destroy(&lane, block, true));
}

pit_status pit_device_destroy_array(const pit_block *block) {
  PIT_IN_LANE(block->device, NULL, destroy(&lane, block, false));
}
