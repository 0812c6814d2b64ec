/* The converting loops of pit_host_kernels, compiled once for each instruction set. In the default
 * floating-point mode they give the bits of pit_convert, in a form that compilers vectorise.
 *
 * There is a cast between any two types that C has, between f32 and the 16-bit floats, from 64-bit
 * integers to those, and from f32 and f64 to their complex types. The includer defines
 *
 *   int64_t widen_halves(char *dst, const char *src, int64_t count)    f16 to f32
 *   int64_t narrow_halves(char *dst, const char *src, int64_t count)   f32 to f16
 *
 * which convert as many leading elements as the processor has instructions for. */
#ifndef PIT_HOST_CASTS_H
#define PIT_HOST_CASTS_H

#include "array/convert.h"
#include "host/kernels.h"

#include <math.h>
#include <string.h>

/* Defines the cast `name`, which stores `result` for each `value`. */
#define DEFINE_CAST(name, To, From, result)                                                        \
  static void name(char *restrict dst, const char *restrict src, int64_t count) {                  \
    for (int64_t at = 0; at < count; at++) {                                                       \
      From value;                                                                                  \
      memcpy(&value, src + at * (int64_t)sizeof value, sizeof value);                              \
      To converted = (To)(result);                                                                 \
      memcpy(dst + at * (int64_t)sizeof converted, &converted, sizeof converted);                  \
    }                                                                                              \
  }

/* ---- From integers. Narrowing wraps, so the target's sign makes no difference. ---- */

#define INTEGER_SOURCES(X)                                                                         \
  X(BOOL, uint8_t, value != 0)                                                                     \
  X(I8, int8_t, value)                                                                             \
  X(U8, uint8_t, value)                                                                            \
  X(I16, int16_t, value)                                                                           \
  X(U16, uint16_t, value)                                                                          \
  X(I32, int32_t, value)                                                                           \
  X(U32, uint32_t, value)                                                                          \
  X(I64, int64_t, value)                                                                           \
  X(U64, uint64_t, value)

#define DEFINE_FROM_INTEGER(FROM, From, number)                                                    \
  DEFINE_CAST(BOOL_from_##FROM, uint8_t, From, value != 0)                                         \
  DEFINE_CAST(U8_from_##FROM, uint8_t, From, number)                                               \
  DEFINE_CAST(U16_from_##FROM, uint16_t, From, number)                                             \
  DEFINE_CAST(U32_from_##FROM, uint32_t, From, number)                                             \
  DEFINE_CAST(U64_from_##FROM, uint64_t, From, number)                                             \
  DEFINE_CAST(F32_from_##FROM, float, From, number)                                                \
  DEFINE_CAST(F64_from_##FROM, double, From, number)
INTEGER_SOURCES(DEFINE_FROM_INTEGER)

/* ---- From floats ---- */

#define INTEGER_TARGETS(X)                                                                         \
  X(I8, int8_t, INT8_MIN, INT8_MAX)                                                                \
  X(U8, uint8_t, 0, UINT8_MAX)                                                                     \
  X(I16, int16_t, INT16_MIN, INT16_MAX)                                                            \
  X(U16, uint16_t, 0, UINT16_MAX)                                                                  \
  X(I32, int32_t, INT32_MIN, INT32_MAX)                                                            \
  X(U32, uint32_t, 0, UINT32_MAX)                                                                  \
  X(I64, int64_t, INT64_MIN, INT64_MAX)                                                            \
  X(U64, uint64_t, 0, UINT64_MAX)

/* A float may round `highest` up, out of range, so that value is never cast. */
#define SATURATE(To, From, lowest, highest)                                                        \
  (value >= (From)(highest) ? (To)(highest)                                                        \
   : value > (From)(lowest) ? (To)value                                                            \
   : isnan(value)           ? (To)0                                                                \
                            : (To)(lowest))

#define DEFINE_TO_INTEGER(TO, To, lowest, highest)                                                 \
  DEFINE_CAST(TO##_from_F32, To, float, SATURATE(To, float, lowest, highest))                      \
  DEFINE_CAST(TO##_from_F64, To, double, SATURATE(To, double, lowest, highest))
INTEGER_TARGETS(DEFINE_TO_INTEGER)

DEFINE_CAST(BOOL_from_F32, uint8_t, float, value != 0)
DEFINE_CAST(BOOL_from_F64, uint8_t, double, value != 0)
DEFINE_CAST(F32_from_F64, float, double, isnan((float)value) ? NAN : (float)value)
DEFINE_CAST(F64_from_F32, double, float, isnan((double)value) ? (double)NAN : (double)value)

/* ---- 16-bit floats ---- */

static inline uint32_t quiet_f32(uint32_t bits) {
  return (int32_t)(bits & INT32_MAX) > (int32_t)pit_infinity(PIT_F32)
             ? (uint32_t)pit_quiet_nan(PIT_F32)
             : bits;
}

static inline uint32_t round_to_upper_half(uint32_t bits) {
  return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

/* Keeps 13 bits of fraction, and sets the last if any were dropped. An f32 holds that exactly, and
 * rounding it to 16 bits gives what rounding the original would. */
static inline float round_to_odd(uint64_t bits) {
  const uint64_t dropped = ((uint64_t)1 << 39) - 1;
  bits = (bits | ((bits & dropped) + dropped)) & ~dropped;
  double value;
  memcpy(&value, &bits, sizeof value);
  return (float)value;
}

#define DEFINE_EXACT(name, TO, To, FROM, From)                                                     \
  DEFINE_CAST(name, To, From, pit_convert_real(value, PIT_##TO, PIT_##FROM))

DEFINE_CAST(F32_from_BF16, uint32_t, uint16_t, quiet_f32((uint32_t)value << 16))
DEFINE_CAST(BF16_from_F32, uint16_t, uint32_t, round_to_upper_half(quiet_f32(value)))
DEFINE_CAST(ODD_F32_from_F64, float, uint64_t, round_to_odd(value))
DEFINE_EXACT(F16_from_I64, F16, uint16_t, I64, uint64_t)
DEFINE_EXACT(F16_from_U64, F16, uint16_t, U64, uint64_t)
DEFINE_EXACT(BF16_from_I64, BF16, uint16_t, I64, uint64_t)
DEFINE_EXACT(BF16_from_U64, BF16, uint16_t, U64, uint64_t)
DEFINE_EXACT(widen_each_half, F32, uint32_t, F16, uint16_t)
DEFINE_EXACT(narrow_each_half, F16, uint16_t, F32, uint32_t)

static void F32_from_F16(char *restrict dst, const char *restrict src, int64_t count) {
  int64_t done = widen_halves(dst, src, count);
  widen_each_half(dst + 4 * done, src + 2 * done, count - done);
}

static void F16_from_F32(char *restrict dst, const char *restrict src, int64_t count) {
  int64_t done = narrow_halves(dst, src, count);
  narrow_each_half(dst + 2 * done, src + 4 * done, count - done);
}

/* ---- To complex ---- */

DEFINE_CAST(C64_from_F32, uint64_t, uint32_t, quiet_f32(value))

static void C128_from_F64(char *restrict dst, const char *restrict src, int64_t count) {
  for (int64_t at = 0; at < count; at++) {
    double real, imaginary = 0;
    memcpy(&real, src + 8 * at, sizeof real);
    real = isnan(real) ? (double)NAN : real;
    memcpy(dst + 16 * at, &real, sizeof real);
    memcpy(dst + 16 * at + 8, &imaginary, sizeof imaginary);
  }
}

/* ---- The list ---- */

#define PAIR(to, from) ((int64_t)(to) << 32 | (from))
/* clang-format off */
#define CASE(TO, FROM) case PAIR(PIT_##TO, PIT_##FROM): return TO##_from_##FROM;
#define CASES_EITHER_SIGN(BITS, FROM) case PAIR(PIT_I##BITS, PIT_##FROM): CASE(U##BITS, FROM)
#define CASES_FROM_INTEGER(FROM, From, number)                                                     \
  CASE(BOOL, FROM) CASE(F32, FROM) CASE(F64, FROM)                                                 \
  CASES_EITHER_SIGN(8, FROM) CASES_EITHER_SIGN(16, FROM)                                           \
  CASES_EITHER_SIGN(32, FROM) CASES_EITHER_SIGN(64, FROM)
#define CASES_TO_INTEGER(TO, To, lowest, highest) CASE(TO, F32) CASE(TO, F64)
/* clang-format on */

static pit_cast *find_cast(pit_dtype to, pit_dtype from) {
  switch (PAIR(to, from)) {
    INTEGER_SOURCES(CASES_FROM_INTEGER)
    INTEGER_TARGETS(CASES_TO_INTEGER)
    CASE(BOOL, F32)
    CASE(BOOL, F64)
    CASE(F32, F64)
    CASE(F64, F32)
    CASE(F32, F16)
    CASE(F16, F32)
    CASE(F32, BF16)
    CASE(BF16, F32)
    CASE(ODD_F32, F64)
    CASE(F16, I64)
    CASE(F16, U64)
    CASE(BF16, I64)
    CASE(BF16, U64)
    CASE(C64, F32)
    CASE(C128, F64)
  default: return NULL;
  }
}

#endif
