/* Turns a flat number into offsets on both sides, without a hardware division. */
#ifndef PIT_KERNELS_WALK_H
#define PIT_KERNELS_WALK_H

#include "thread.h"

#include <ndpitch/index/divide.h>

/* The planners keep every extent that a kernel divides by below 2^31. */
static inline pit_divisor32 pit_radix_of(int64_t extent) {
  return pit_divisor32_of((pit_i32)extent);
}

typedef struct {
  int64_t dst_stride, src_stride;
  pit_divisor32 radix;
} pit_walk_axis;

typedef struct {
  int64_t dst, src;
} pit_offsets;

PIT_INLINE void pit_step(pit_offsets *offsets, uint32_t *number, const pit_walk_axis *axis) {
  uint32_t index = pit_split32(number, axis->radix);
  offsets->dst += index * axis->dst_stride;
  offsets->src += index * axis->src_stride;
}

#endif
