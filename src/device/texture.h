/* CUDA's texture objects and arrays. Their arguments have been checked against all but the GPU's
 * own limits. Each is kept in a `pit_block` that has its device and context. */
#ifndef PIT_DEVICE_TEXTURE_H
#define PIT_DEVICE_TEXTURE_H

#include "device/device.h"

#include <ndpitch/texture.h>

/* A box of texels. */
typedef struct {
  pit_dtype dtype;
  int64_t channels, width, height;
  int64_t depth; /* or layers; 0 in two dimensions */
} pit_texels;

/* What a texture reads: a cudaArray, or else pitched rows. */
typedef struct {
  pit_texels texels;
  struct cudaArray *array;
  void *rows;
  int64_t pitch_bytes;
  int device; /* -1 for the current one */
} pit_texture_source;

/* The texture object is the number in `block->memory`. */
pit_status pit_device_make_texture(pit_block *block, const pit_texture_source *source,
                                   const pit_texture_options *options);
pit_status pit_device_destroy_texture(const pit_block *block);

/* On the current device, with a surface object. */
pit_status pit_device_make_array(pit_block *block, const pit_texels *texels, bool layered);
pit_status pit_device_destroy_array(const pit_block *block);

/* On return the zeros are there for every stream. */
pit_status pit_device_zero_array(const pit_cuda_array *array);

#endif
