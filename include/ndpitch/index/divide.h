/** @file
 *  Division by a number known in advance, as a multiplication and a shift (Granlund and Montgomery,
 *  1994). Dividends stay below the sign bit, so the multiplier fits one word. */
#ifndef NDPITCH_INDEX_DIVIDE_H
#define NDPITCH_INDEX_DIVIDE_H

#include <ndpitch/index/base.h>

/** A prepared 32-bit divisor, from `pit_divisor32_of`. */
typedef struct {
  pit_u32 value, multiplier, shift;
} pit_divisor32;

/** A prepared 64-bit divisor, from `pit_divisor64_of`. */
typedef struct {
  pit_u64 value, multiplier, shift;
} pit_divisor64;

PIT_INDEX_FUNCTION pit_u32 pit_log2_ceiling(pit_u64 value) {
#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
  return value > 1 ? 64 - (pit_u32)__builtin_clzll(value - 1) : 0;
#else
  pit_u32 bits = 0;
  while (((pit_u64)1 << bits) < value) bits++;
  return bits;
#endif
}

/** A value below 1, such as the extent of an empty axis, is taken as 1. */
PIT_INDEX_FUNCTION pit_divisor32 pit_divisor32_of(pit_i32 value) {
  pit_divisor32 divisor = {value > 1 ? (pit_u32)value : 1, 0, 0};
  divisor.shift = pit_log2_ceiling(divisor.value);
  divisor.multiplier = (pit_u32)((((pit_u64)1 << (31 + divisor.shift)) - 1) / divisor.value + 1);
  return divisor;
}

/** A value below 1 is taken as 1. */
PIT_INDEX_FUNCTION pit_divisor64 pit_divisor64_of(pit_i64 value) {
  pit_divisor64 divisor = {value > 1 ? (pit_u64)value : 1, 0, 0};
  divisor.shift = pit_log2_ceiling(divisor.value);
  /* Long division of 2^(63 + shift) - 1, as NVRTC has no 128-bit integers by default. */
  pit_u64 rest = ((pit_u64)1 << divisor.shift) - 1;
  for (int bit = 0; bit < 64; bit++) {
    bool fits = rest >= divisor.value;
    divisor.multiplier = 2 * divisor.multiplier + fits;
    rest = 2 * (fits ? rest - divisor.value : rest) + 1;
  }
  divisor.multiplier++;
  return divisor;
}

/** Exact for every dividend below 2^31. */
PIT_INDEX_FUNCTION pit_u32 pit_quotient32(pit_u32 dividend, pit_divisor32 divisor) {
#ifdef __CUDA_ARCH__
  return __umulhi(2 * dividend, divisor.multiplier) >> divisor.shift;
#else
  return (pit_u32)(((pit_u64)dividend * divisor.multiplier) >> (31 + divisor.shift));
#endif
}

/** Exact for every dividend below 2^63. */
PIT_INDEX_FUNCTION pit_u64 pit_quotient64(pit_u64 dividend, pit_divisor64 divisor) {
#ifdef __CUDA_ARCH__
  return __umul64hi(2 * dividend, divisor.multiplier) >> divisor.shift;
#else
  return (pit_u64)(((__uint128_t)(2 * dividend) * divisor.multiplier) >> 64) >> divisor.shift;
#endif
}

/** Returns the remainder and leaves the quotient in `*number`. */
PIT_INDEX_FUNCTION pit_u32 pit_split32(pit_u32 *number, pit_divisor32 divisor) {
  pit_u32 dividend = *number;
  *number = pit_quotient32(dividend, divisor);
  return dividend - *number * divisor.value;
}

/** Returns the remainder and leaves the quotient in `*number`, which is not negative. */
PIT_INDEX_FUNCTION pit_i64 pit_split64(pit_i64 *number, pit_divisor64 divisor) {
  pit_i64 dividend = *number;
  *number = (pit_i64)pit_quotient64((pit_u64)dividend, divisor);
  return dividend - *number * (pit_i64)divisor.value;
}

#endif
