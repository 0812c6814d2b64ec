/* What textures and cudaArrays share. */
#ifndef PIT_CONTAINERS_TEXELS_H
#define PIT_CONTAINERS_TEXELS_H

#include "device/texture.h"

/* Checks a shape of `dimensions` axes, and perhaps one of channels. */
pit_status pit_texels_of(pit_texels *texels, pit_dtype dtype, const pit_dims *shape,
                         int dimensions);

/* That it was allocated and not freed. `array` may be NULL. */
pit_status pit_check_cuda_array(pit_texels *texels, const pit_cuda_array *array);

typedef pit_status pit_object_destructor(const pit_block *block);

/* Books one of CUDA's objects, so that stale copies of its handle are known; or destroys it. */
pit_status pit_keep_object(uint64_t *allocation, const pit_block *block,
                           pit_object_destructor *destroy);

/* Destroys a booked object after the GPU's work, as pit_free does, and zeroes its handle. Handle 0
 * is fine. */
pit_status pit_discard_object(uint64_t *allocation, pit_object_destructor *destroy);

#endif
