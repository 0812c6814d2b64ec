/* cudaArrays as pitched device memory, built from the double's other calls. Nothing samples a
 * texture here; it is one byte of device memory, so that a leak shows. */
#include "runtime.h"

#include "surfaces.h"

struct cudaArray {
  void *texels;
  size_t texel_bytes;
  struct cudaExtent extent;
  pit_cuda_array_form form;
  bool has_surface;
};

static size_t pitch_of(const struct cudaArray *array) {
  return (array->extent.width * array->texel_bytes + 15) / 16 * 16;
}

cudaError_t texture_attribute(int *value, enum cudaDeviceAttr attribute) {
  static const int values[] = {
      [cudaDevAttrTextureAlignment] = 512,
      [cudaDevAttrMaxTexture2DWidth] = 131072,
      [cudaDevAttrMaxTexture2DHeight] = 65536,
      [cudaDevAttrMaxTexture3DWidth] = 16384,
      [cudaDevAttrMaxTexture3DHeight] = 16384,
      [cudaDevAttrMaxTexture3DDepth] = 16384,
      [cudaDevAttrMaxTexture2DLayeredWidth] = 32768,
      [cudaDevAttrMaxTexture2DLayeredHeight] = 32768,
      [cudaDevAttrMaxTexture2DLayeredLayers] = 2048,
      [cudaDevAttrTexturePitchAlignment] = 32,
      [cudaDevAttrMaxTexture2DLinearWidth] = 131072,
      [cudaDevAttrMaxTexture2DLinearHeight] = 65000,
      [cudaDevAttrMaxTexture2DLinearPitch] = 2097120,
  };
  REQUIRE(attribute < sizeof values / sizeof values[0] && values[attribute], cudaErrorInvalidValue);
  *value = values[attribute];
  return cudaSuccess;
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags) {
  REQUIRE(extent.depth > 0 || !(flags & cudaArrayLayered), cudaErrorInvalidValue);
  const pit_cuda_array_form form = flags & cudaArrayLayered ? PIT_ARRAY_LAYERED
                                   : extent.depth > 0       ? PIT_ARRAY_3D
                                                            : PIT_ARRAY_2D;
  if (extent.depth == 0) extent.depth = 1;
  struct cudaArray made = {NULL, (size_t)(format->x + format->y + format->z + format->w) / 8,
                           extent, form, false};
  TRY(cudaMalloc(&made.texels, pitch_of(&made) * extent.height * extent.depth));
  BEGIN(false);
  *array = find_allocation(made.texels)->handle =
      memcpy(new_zeroed(sizeof made), &made, sizeof made);
  return cudaSuccess;
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  if (array->has_surface) runtime_violation("a cudaArray is freed before its surface object");
  return cudaFree(array->texels);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object,
                                    const struct cudaResourceDesc *resource) {
  BEGIN_OR_FAIL();
  REQUIRE(resource->resType == cudaResourceTypeArray, cudaErrorInvalidValue);
  resource->res.array.array->has_surface = true;
  *object = (uintptr_t)resource->res.array.array;
  return cudaSuccess;
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
  ((struct cudaArray *)(uintptr_t)object)->has_surface = false;
  BEGIN_OR_FAIL();
  return cudaSuccess;
}

char *pit_double_texels(pit_surface surface, pit_texel_place at, int bytes) {
  const struct cudaArray *array = (const void *)(uintptr_t)surface.object;
  const size_t row_bytes = array->extent.width * array->texel_bytes;
  if (!array->has_surface || surface.form != array->form || at.byte < 0 || at.byte % bytes != 0 ||
      (size_t)at.byte + (size_t)bytes > row_bytes || (size_t)at.row >= array->extent.height ||
      (size_t)at.plane >= array->extent.depth)
    runtime_violation("%d bytes at (%d, %d, %d) of a surface", bytes, at.plane, at.row, at.byte);
  return (char *)array->texels +
         ((size_t)at.plane * array->extent.height + (size_t)at.row) * pitch_of(array) + at.byte;
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream) {
  if (!copy->srcArray == !copy->dstArray) runtime_violation("this 3D copy is not modelled");
  bool writes = copy->dstArray;
  const struct cudaArray *array = writes ? copy->dstArray : copy->srcArray;
  struct cudaPos start = writes ? copy->dstPos : copy->srcPos;
  struct cudaPitchedPtr memory = writes ? copy->srcPtr : copy->dstPtr;
  struct cudaExtent box = copy->extent, whole = array->extent;
  REQUIRE(start.x + box.width <= whole.width && start.y + box.height <= whole.height &&
              start.z + box.depth <= whole.depth && box.height <= memory.ysize,
          cudaErrorInvalidValue);
  size_t pitch = pitch_of(array), width = box.width * array->texel_bytes;
  for (size_t z = 0; z < box.depth; z++) {
    char *texels = (char *)array->texels + ((start.z + z) * whole.height + start.y) * pitch +
                   start.x * array->texel_bytes;
    char *rows = (char *)memory.ptr + z * memory.ysize * memory.pitch;
    TRY(cudaMemcpy2DAsync(writes ? texels : rows, writes ? pitch : memory.pitch,
                          writes ? rows : texels, writes ? memory.pitch : pitch, width, box.height,
                          copy->kind, stream));
  }
  return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling, const void *view) {
  if (!resource || !sampling || view) runtime_violation("this texture is not modelled");
  void *token;
  TRY(cudaMalloc(&token, 1));
  *object = (uintptr_t)token;
  return cudaSuccess;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  return cudaFree((void *)(uintptr_t)object);
}
