/* Turns a flat number into offsets on both sides, without a hardware division. */
#ifndef PIT_KERNELS_WALK_H
#define PIT_KERNELS_WALK_H

#include "thread.h"

/* One digit of a mixed-radix number below 2^31. */
typedef struct {
  uint32_t extent, multiplier, shift;
} pit_radix;

static inline pit_radix pit_radix_of(int64_t extent) {
  uint32_t shift = extent <= 1 ? 0 : 32 - (uint32_t)__builtin_clz((uint32_t)extent - 1);
  uint64_t excess = ((uint64_t)1 << shift) - (uint64_t)extent;
  pit_radix radix = {(uint32_t)extent, (uint32_t)((excess << 32) / (uint64_t)extent + 1), shift};
  return radix;
}

/* Takes the lowest digit off `*number`. */
PIT_INLINE uint32_t pit_take_digit(uint32_t *number, pit_radix radix) {
#ifdef __CUDA_ARCH__
  uint32_t high = __umulhi(*number, radix.multiplier);
#else
  uint32_t high = (uint32_t)((uint64_t)*number * radix.multiplier >> 32);
#endif
  uint32_t rest = (high + *number) >> radix.shift;
  uint32_t digit = *number - rest * radix.extent;
  *number = rest;
  return digit;
}

typedef struct {
  int64_t dst_stride, src_stride;
  pit_radix radix;
} pit_walk_axis;

typedef struct {
  int64_t dst, src;
} pit_offsets;

PIT_INLINE void pit_step(pit_offsets *offsets, uint32_t *number, const pit_walk_axis *axis) {
  uint32_t index = pit_take_digit(number, axis->radix);
  offsets->dst += index * axis->dst_stride;
  offsets->src += index * axis->src_stride;
}

PIT_INLINE pit_offsets pit_walk(uint32_t number, const pit_walk_axis *axes, int rank) {
  pit_offsets offsets = {0, 0};
  PIT_NO_UNROLL
  for (int axis = 0; axis < rank; axis++) pit_step(&offsets, &number, &axes[axis]);
  return offsets;
}

#endif
