/** @file
 *  Texture objects and `cudaArray`s. They need a GPU, but no CUDA header.
 *
 *  A texel is an integer of 8 to 32 bits, an f16 or an f32, or 2 or 4 of them, called channels.
 *  Channels are the last axis of an array. CUDA's coordinates are the other axes, last one first.
 */
#ifndef NDPITCH_TEXTURE_H
#define NDPITCH_TEXTURE_H

#include <ndpitch/types.h>

PIT_BEGIN_C

/** What a read outside the texture gives. */
typedef int32_t pit_texture_edge;
enum {
  PIT_EDGE_CLAMP = 0,  /**< The nearest texel. */
  PIT_EDGE_ZERO = 1,   /**< Zero. */
  PIT_EDGE_REPEAT = 2, /**< The texture again. Needs `unit_coordinates`. */
  PIT_EDGE_MIRROR = 3  /**< Its mirror image. Needs `unit_coordinates`. */
};

/** Zero in any field selects its default. */
typedef struct {
  int32_t interpolate;      /**< Blend neighbouring texels. Default: the nearest. */
  int32_t unit_coordinates; /**< Coordinates run from 0 to 1. Default: from 0 to the extent. */
  int32_t
      unit_values; /**< Read 8- and 16-bit integers as floats, from 0 or -1 to 1. Default: no. */
  pit_texture_edge edge;
  uint64_t reserved[4];
} pit_texture_options;

/** A texture object, which is yours until `pit_texture_free`. */
typedef struct {
  unsigned long long object; /**< The `cudaTextureObject_t` to pass to kernels. */
  uint64_t allocation;
} pit_texture;

/** How a `cudaArray` takes the axes of its shape, before any axis of channels. */
typedef int32_t pit_cuda_array_form;
enum {
  PIT_ARRAY_2D = 1,     /**< (y, x), for `tex2D`. */
  PIT_ARRAY_3D = 2,     /**< (z, y, x), for `tex3D`. */
  PIT_ARRAY_LAYERED = 3 /**< (layer, y, x), for `tex2DLayered`. */
};

/** Read any field; only ndpitch's calls fill it. */
typedef struct {
  struct cudaArray *handle;   /**< The `cudaArray_t`. */
  unsigned long long surface; /**< A `cudaSurfaceObject_t` over it, which is freed with it. */
  pit_dims shape;
  pit_dtype dtype;
  pit_cuda_array_form form;
  int32_t device;
  uint64_t allocation;
} pit_cuda_array;

/** A texture over the memory of a pitched array of shape (y, x) or (y, x, channels), with no copy.
 *  It borrows that memory. `options` may be NULL. On failure `*out` is unchanged. */
PIT_API pit_status pit_texture_over(pit_texture *out, const pit_array *array,
                                    const pit_texture_options *options);

/** The same over a `cudaArray`. */
PIT_API pit_status pit_texture_over_cuda_array(pit_texture *out, const pit_cuda_array *array,
                                               const pit_texture_options *options);

/** Waits for the GPU's work, destroys the texture and zeroes `*texture`. A zeroed one is fine. */
PIT_API pit_status pit_texture_free(pit_texture *texture);

/** Allocates zeroed texels on the current device. `*out` owns
 *  the memory until `pit_cuda_array_free`. On failure `*out` is unchanged. */
PIT_API pit_status pit_cuda_array_alloc(pit_cuda_array *out, pit_cuda_array_form form,
                                        pit_dtype dtype, pit_dims shape);

/** Waits for the GPU's work, frees the memory and zeroes `*array`. A zeroed one is fine. */
PIT_API pit_status pit_cuda_array_free(pit_cuda_array *array);

/** As `pit_copy`, from any view of the same shape, in any space and of any real dtype. */
PIT_API pit_status pit_copy_to_cuda_array(const pit_cuda_array *dst, const pit_array *src,
                                          pit_stream stream);

/** As `pit_copy`, to any view. */
PIT_API pit_status pit_copy_from_cuda_array(const pit_array *dst, const pit_cuda_array *src,
                                            pit_stream stream);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_copy_to_cuda_array,
               (const pit_cuda_array *dst, const pit_array *src, pit_stream stream),
               (dst, src, stream))
PIT_PER_THREAD(pit_copy_from_cuda_array,
               (const pit_array *dst, const pit_cuda_array *src, pit_stream stream),
               (dst, src, stream))
#define pit_copy_to_cuda_array pit_copy_to_cuda_array_per_thread
#define pit_copy_from_cuda_array pit_copy_from_cuda_array_per_thread
#endif

PIT_END_C

#endif
