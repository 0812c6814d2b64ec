/** @file
 *  Conversions to and from CUDA's own types. Include it yourself: it needs CUDA's headers. */
#ifndef NDPITCH_CUDA_H
#define NDPITCH_CUDA_H

#include <cuda_runtime_api.h>
#include <ndpitch/inspect.h>

/** Describes an array of rank 3 or less for `cudaMemcpy3D` and the like. Widths are in bytes. */
static inline pit_status pit_to_cuda_pitched(struct cudaPitchedPtr *pointer,
                                             struct cudaExtent *extent, const pit_array *array) {
  pit_pitched_geometry geometry;
  pit_status status = pit_to_pitched(pointer && extent ? &geometry : NULL, array);
  if (status != PIT_OK || !pointer || !extent) return status;
  pointer->ptr = array->data;
  pointer->pitch = (size_t)geometry.pitch_bytes;
  pointer->xsize = extent->width = (size_t)geometry.width_bytes;
  pointer->ysize = (size_t)geometry.rows_per_plane;
  extent->height = (size_t)geometry.height;
  extent->depth = (size_t)geometry.depth;
  return PIT_OK;
}

/** `*out` borrows memory from `cudaMalloc3D`, with shape (depth, height, width). `extent.width` is
 *  in bytes, as it was for the allocation. */
static inline pit_status pit_wrap_cuda_pitched(pit_array *out, struct cudaPitchedPtr pointer,
                                               struct cudaExtent extent, pit_space space,
                                               pit_dtype dtype) {
  pit_pitched_geometry geometry = {(int64_t)pointer.pitch, (int64_t)pointer.ysize,
                                   (int64_t)extent.width, (int64_t)extent.height,
                                   (int64_t)extent.depth};
  return pit_from_pitched(out, pointer.ptr, space, dtype, &geometry);
}

#endif
