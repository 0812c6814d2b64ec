/** @file
 *  Descriptors for the Tensor Memory Accelerator of sm_90 and later GPUs. */
#ifndef NDPITCH_TENSOR_MAP_H
#define NDPITCH_TENSOR_MAP_H

#include <ndpitch/types.h>

PIT_BEGIN_C

/** `CUtensorMap` of `cuda.h`. */
struct CUtensorMap_st;

/** Zero in any field selects its default. */
typedef struct {
  int32_t swizzle_bytes;      /**< 32, 64 or 128: the span in shared memory. Default: none. */
  int32_t l2_promotion_bytes; /**< 64, 128 or 256: the size of a fetch into L2. Default: none. */
  int32_t nan_outside;        /**< Real floating-point loads give NaN outside. Default: zero. */
  int32_t reserved[5];
} pit_tensor_map_options;

/** Describes `array`, without its halo, for loads and stores of boxes of shape `tile`. Instructions
 *  take the coordinates in reverse: the last axis first. `options` may be NULL. `*out` borrows the
 *  array's memory; on failure it is unchanged, and the message names what is missing. */
PIT_API pit_status pit_tensor_map(struct CUtensorMap_st *out, const pit_array *array, pit_dims tile,
                                  const pit_tensor_map_options *options);

PIT_END_C

#endif
