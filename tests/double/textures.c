/* cudaArrays as dense device memory, built from the double's other calls. Nothing samples a
 * texture here; it is one byte of device memory, so that a leak shows. */
#include "runtime.h"

struct cudaArray {
  void *texels;
  size_t texel_bytes;
  struct cudaExtent extent;
};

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
  if (extent.depth == 0) extent.depth = 1;
  struct cudaArray made = {NULL, (size_t)(format->x + format->y + format->z + format->w) / 8,
                           extent};
  TRY(cudaMalloc(&made.texels, made.texel_bytes * extent.width * extent.height * extent.depth));
  BEGIN(false);
  *array = find_allocation(made.texels)->handle =
      memcpy(new_zeroed(sizeof made), &made, sizeof made);
  return cudaSuccess;
}

cudaError_t cudaFreeArray(cudaArray_t array) { return cudaFree(array->texels); }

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
  size_t pitch = whole.width * array->texel_bytes, width = box.width * array->texel_bytes;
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
