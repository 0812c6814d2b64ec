/* Converts one element, to the same bits on the CPU and the GPU. The CPU uses integer arithmetic
 * alone, so its floating-point mode neither matters nor changes. */
#ifndef PIT_ARRAY_CONVERT_H
#define PIT_ARRAY_CONVERT_H

#include <ndpitch/types.h>

#include <stdbool.h>

/* Always inlined, so that constant dtypes leave only their own path. */
#ifdef __CUDACC__
#define PIT_CONVERT_INLINE static __host__ __device__ __forceinline__
#else
#define PIT_CONVERT_INLINE static inline __attribute__((always_inline))
#endif

/* An element's little-endian bytes, zero-extended. */
typedef struct {
  uint64_t low, high;
} pit_bits;

/* Any real value, exactly: magnitude * 2^exponent. Infinity has an exponent past every format's. */
typedef struct {
  uint64_t magnitude;
  int32_t exponent;
  bool negative, nan;
} pit_exact;

enum { PIT_INFINITE_EXPONENT = 1 << 16 };

/* ---- Formats. From here to pit_convert, no dtype is complex. ---- */

PIT_CONVERT_INLINE bool pit_is_float(pit_dtype dtype) {
  return PIT_DTYPE_KIND(dtype) == PIT_KIND_FLOAT || PIT_DTYPE_KIND(dtype) == PIT_KIND_BFLOAT;
}

PIT_CONVERT_INLINE uint64_t pit_sign_bit(pit_dtype dtype) {
  return (uint64_t)1 << (8 * (int)PIT_DTYPE_BYTES(dtype) - 1);
}

PIT_CONVERT_INLINE uint64_t pit_all_bits(pit_dtype dtype) { return 2 * pit_sign_bit(dtype) - 1; }

PIT_CONVERT_INLINE int pit_fraction_bits(pit_dtype dtype) {
  return dtype == PIT_F64 ? 52 : dtype == PIT_F32 ? 23 : dtype == PIT_F16 ? 10 : 7;
}

PIT_CONVERT_INLINE int pit_exponent_bias(pit_dtype dtype) {
  return dtype == PIT_F64 ? 1023 : dtype == PIT_F16 ? 15 : 127;
}

PIT_CONVERT_INLINE uint64_t pit_infinity(pit_dtype dtype) {
  return (uint64_t)(2 * pit_exponent_bias(dtype) + 1) << pit_fraction_bits(dtype);
}

/* The one NaN that conversions produce: positive, quiet, with no payload. */
PIT_CONVERT_INLINE uint64_t pit_quiet_nan(pit_dtype dtype) {
  return pit_infinity(dtype) | (uint64_t)1 << (pit_fraction_bits(dtype) - 1);
}

/* ---- In integer arithmetic ---- */

/* A bool or an integer as 64 bits, with its sign extended. */
PIT_CONVERT_INLINE uint64_t pit_extend(uint64_t bits, pit_dtype from) {
  if (from == PIT_BOOL) return bits != 0;
  if (PIT_DTYPE_KIND(from) != PIT_KIND_SIGNED) return bits;
  int spare_bits = 64 - 8 * (int)PIT_DTYPE_BYTES(from);
  return (uint64_t)((int64_t)(bits << spare_bits) >> spare_bits);
}

PIT_CONVERT_INLINE pit_exact pit_widen(uint64_t bits, pit_dtype from) {
  pit_exact value = {0, 0, false, false};
  if (!pit_is_float(from)) {
    uint64_t extended = pit_extend(bits, from);
    value.negative = PIT_DTYPE_KIND(from) == PIT_KIND_SIGNED && (int64_t)extended < 0;
    value.magnitude = value.negative ? 0 - extended : extended;
    return value;
  }
  int fraction_bits = pit_fraction_bits(from);
  uint64_t absolute = bits & (pit_sign_bit(from) - 1);
  int biased = (int)(absolute >> fraction_bits);
  int steps = biased > 0 ? biased - 1 : 0; /* Subnormals share the lowest normal exponent. */
  value.negative = absolute != bits;
  value.nan = absolute > pit_infinity(from);
  value.magnitude = absolute - ((uint64_t)steps << fraction_bits);
  value.exponent = absolute >= pit_infinity(from)
                       ? (int)PIT_INFINITE_EXPONENT
                       : steps + 1 - pit_exponent_bias(from) - fraction_bits;
  return value;
}

PIT_CONVERT_INLINE int pit_leading_zeros(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __clzll((long long)bits);
#else
  return __builtin_clzll(bits);
#endif
}

PIT_CONVERT_INLINE uint64_t pit_round_to_float(pit_exact value, pit_dtype to) {
  if (value.nan) return pit_quiet_nan(to);
  uint64_t sign = value.negative ? pit_sign_bit(to) : 0;
  if (value.magnitude == 0) return sign;
  int zeros = pit_leading_zeros(value.magnitude);
  uint64_t digits = value.magnitude << zeros;
  int steps = value.exponent + 62 - zeros + pit_exponent_bias(to);
  if (steps >= 2 * pit_exponent_bias(to)) return sign | pit_infinity(to);
  int dropped = 63 - pit_fraction_bits(to) - (steps < 0 ? steps : 0);
  if (dropped > 64) return sign;
  uint64_t kept = digits >> 1 >> (dropped - 1);
  uint64_t rest = digits << (64 - dropped);
  kept += rest > ((uint64_t)1 << 63) - (kept & 1);
  /* The leading digit, and a carry out of the rounding, add to the exponent. */
  return sign | (((uint64_t)(steps < 0 ? 0 : steps) << pit_fraction_bits(to)) + kept);
}

PIT_CONVERT_INLINE uint64_t pit_saturate_to_integer(pit_exact value, pit_dtype to) {
  if (value.nan || value.magnitude == 0 || value.exponent <= -64) return 0;
  uint64_t whole = UINT64_MAX;
  if (value.exponent < 0)
    whole = value.magnitude >> -value.exponent;
  else if (value.exponent <= pit_leading_zeros(value.magnitude))
    whole = value.magnitude << value.exponent;
  uint64_t limit = value.negative ? 0 : pit_all_bits(to);
  if (PIT_DTYPE_KIND(to) == PIT_KIND_SIGNED) limit = pit_sign_bit(to) - !value.negative;
  if (whole > limit) whole = limit;
  return (value.negative ? 0 - whole : whole) & pit_all_bits(to);
}

/* ---- With the GPU's instructions, named in PTX so that no compiler flag can flush them ---- */

#ifdef __CUDA_ARCH__
#define PIT_CVT(types, to_register, to, from_register, from)                                       \
  asm("cvt" types " %0, %1;" : "=" to_register(to) : from_register(from))

PIT_CONVERT_INLINE bool pit_fits_f32(pit_dtype from) {
  return from == PIT_F32 || PIT_DTYPE_BYTES(from) <= 2;
}

PIT_CONVERT_INLINE float pit_gpu_to_f32(uint64_t bits, pit_dtype from) {
  float value;
  if (from == PIT_F32 || from == PIT_BF16)
    value = __uint_as_float(from == PIT_F32 ? (uint32_t)bits : (uint32_t)bits << 16);
  else if (from == PIT_F16)
    PIT_CVT(".f32.f16", "f", value, "h", (uint16_t)bits);
  else if (from == PIT_F64)
    PIT_CVT(".rn.f32.f64", "f", value, "d", __longlong_as_double((long long)bits));
  else if (from == PIT_U64)
    value = __ull2float_rn(bits);
  else if (from == PIT_I64 || from == PIT_U32)
    value = __ll2float_rn((long long)bits);
  else
    value = __int2float_rn((int)pit_extend(bits, from));
  return value;
}

PIT_CONVERT_INLINE double pit_gpu_to_f64(uint64_t bits, pit_dtype from) {
  if (from == PIT_F64) return __longlong_as_double((long long)bits);
  if (from == PIT_U64) return __ull2double_rn(bits);
  if (!pit_is_float(from)) return __ll2double_rn((long long)pit_extend(bits, from));
  double value;
  PIT_CVT(".f64.f32", "d", value, "f", pit_gpu_to_f32(bits, from));
  return value;
}

/* To f32 from anything, or to 16 bits from a type that f32 holds exactly. */
PIT_CONVERT_INLINE uint32_t pit_gpu_through_f32(uint64_t bits, pit_dtype to, pit_dtype from) {
  float value = pit_gpu_to_f32(bits, from);
  uint32_t result = __float_as_uint(value);
  if (to != PIT_F32) {
    uint16_t half;
    if (to == PIT_F16)
      PIT_CVT(".rn.f16.f32", "h", half, "f", value);
    else
#if __CUDA_ARCH__ >= 800
      PIT_CVT(".rn.bf16.f32", "h", half, "f", value);
#else
      half = (uint16_t)((result + 0x7FFF + (result >> 16 & 1)) >> 16);
#endif
    result = half;
  }
  return pit_is_float(from) && value != value ? (uint32_t)pit_quiet_nan(to) : result;
}

/* The integers that f64 rounds are all infinite in f16. */
PIT_CONVERT_INLINE uint32_t pit_gpu_half_through_f64(uint64_t bits, pit_dtype from) {
  double value = pit_gpu_to_f64(bits, from);
  uint16_t half;
  PIT_CVT(".rn.f16.f64", "h", half, "d", value);
  return value != value ? (uint32_t)pit_quiet_nan(PIT_F16) : half;
}

/* From a float to an integer of up to 32 bits, which f64 holds exactly. */
PIT_CONVERT_INLINE uint32_t pit_gpu_to_integer(uint64_t bits, pit_dtype to, pit_dtype from) {
  bool is_signed = PIT_DTYPE_KIND(to) == PIT_KIND_SIGNED;
  uint32_t all = (uint32_t)pit_all_bits(to), whole;
  if (from == PIT_F64) {
    double value = pit_gpu_to_f64(bits, from);
    whole = is_signed ? (uint32_t)__double2int_rz(value) : __double2uint_rz(value);
    if (value != value) whole = 0;
  } else {
    float value = pit_gpu_to_f32(bits, from); /* These instructions map NaN to 0. */
    whole = is_signed ? (uint32_t)__float2int_rz(value) : __float2uint_rz(value);
  }
  if (!is_signed) return min(whole, all);
  return (uint32_t)max(min((int)whole, (int)(all >> 1)), (int)~(all >> 1)) & all;
}
#endif

PIT_CONVERT_INLINE uint64_t pit_convert_real(uint64_t bits, pit_dtype to, pit_dtype from) {
  if (to == PIT_BOOL) return (pit_is_float(from) ? bits & (pit_sign_bit(from) - 1) : bits) != 0;
  if (!pit_is_float(to) && !pit_is_float(from)) return pit_extend(bits, from) & pit_all_bits(to);
#ifdef __CUDA_ARCH__
  if (to == PIT_F64) {
    double value = pit_gpu_to_f64(bits, from);
    return value != value ? pit_quiet_nan(to) : (uint64_t)__double_as_longlong(value);
  }
  if (to == PIT_F32 || (pit_is_float(to) && pit_fits_f32(from)))
    return pit_gpu_through_f32(bits, to, from);
  if (to == PIT_F16) return pit_gpu_half_through_f64(bits, from);
  if (!pit_is_float(to) && PIT_DTYPE_BYTES(to) <= 4) return pit_gpu_to_integer(bits, to, from);
#endif
  pit_exact value = pit_widen(bits, from);
  return pit_is_float(to) ? pit_round_to_float(value, to) : pit_saturate_to_integer(value, to);
}

/* The type of each half of a complex type; any other type is its own. */
PIT_CONVERT_INLINE pit_dtype pit_part_dtype(pit_dtype dtype) {
  return dtype == PIT_C64 ? (pit_dtype)PIT_F32 : dtype == PIT_C128 ? (pit_dtype)PIT_F64 : dtype;
}

/* The dtypes are equal, or a pair that pit_check_conversion accepts. */
PIT_CONVERT_INLINE pit_bits pit_convert(pit_bits value, pit_dtype to, pit_dtype from) {
  if (to == from) return value;
  pit_bits result = {0, 0};
  if (from == PIT_C64) {
    result.low = pit_convert_real(value.low & UINT32_MAX, PIT_F64, PIT_F32);
    result.high = pit_convert_real(value.low >> 32, PIT_F64, PIT_F32);
  } else if (from == PIT_C128) {
    result.low = pit_convert_real(value.low, PIT_F32, PIT_F64) |
                 pit_convert_real(value.high, PIT_F32, PIT_F64) << 32;
  } else {
    result.low = pit_convert_real(value.low, pit_part_dtype(to), from);
  }
  return result;
}

#endif
