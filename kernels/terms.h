/* The arithmetic of reductions, for the CPU and the GPU. Elements are widened to 64 bits, each
 * gives a term, and terms are folded into a total that starts as 0. Extremes are the largest of
 * unsigned keys in which NaN is on top, so they need no order of evaluation. */
#ifndef PIT_KERNELS_TERMS_H
#define PIT_KERNELS_TERMS_H

#include "array/convert.h"

#include <math.h>
#include <string.h>

typedef enum { PIT_ADD_REALS, PIT_ADD_INTEGERS, PIT_KEEP_LARGEST } pit_fold;

/* A term reads up to four streams of numbers: a, b, and the imaginary parts of both. */
enum { PIT_MOST_STREAMS = 4 };

/* X(name, streams, fold) */
#define PIT_REAL_TERMS(X)                                                                          \
  X(REAL, 1, PIT_ADD_REALS)                                                                        \
  X(SQUARE, 1, PIT_ADD_REALS)                                                                      \
  X(HIGH, 1, PIT_KEEP_LARGEST)                                                                     \
  X(LOW, 1, PIT_KEEP_LARGEST)                                                                      \
  X(MAGNITUDE, 1, PIT_KEEP_LARGEST)                                                                \
  X(PRODUCT, 2, PIT_ADD_REALS)                                                                     \
  X(DISTANCE, 2, PIT_KEEP_LARGEST)                                                                 \
  X(MODULUS, 2, PIT_KEEP_LARGEST)                                                                  \
  X(CROSS_PRODUCT, 4, PIT_ADD_REALS)                                                               \
  X(COMPLEX_DISTANCE, 4, PIT_KEEP_LARGEST)
#define PIT_INTEGER_TERMS(X)                                                                       \
  X(INTEGER, 1, PIT_ADD_INTEGERS)                                                                  \
  X(INTEGER_HIGH, 1, PIT_KEEP_LARGEST)                                                             \
  X(INTEGER_LOW, 1, PIT_KEEP_LARGEST)                                                              \
  X(INTEGER_MAGNITUDE, 1, PIT_KEEP_LARGEST)                                                        \
  X(INTEGER_PRODUCT, 2, PIT_ADD_INTEGERS)                                                          \
  X(INTEGER_DISTANCE, 2, PIT_KEEP_LARGEST)
#define PIT_TERMS(X) PIT_REAL_TERMS(X) PIT_INTEGER_TERMS(X)

#define PIT_TERM_ID(name, streams, fold) PIT_TERM_##name,
typedef enum { PIT_TERMS(PIT_TERM_ID) PIT_TERM_COUNT } pit_term;
#undef PIT_TERM_ID

typedef struct {
  pit_term term;
  pit_dtype wide;      /* what elements are widened to: PIT_F64, PIT_I64 or PIT_U64 */
  pit_dtype dtypes[2]; /* of the even and the odd streams; never complex */
  pit_dtype dst_dtype;
} pit_recipe;

PIT_CONVERT_INLINE int pit_stream_count(pit_term term) {
#define PIT_TERM_STREAMS(name, streams, fold) (term == PIT_TERM_##name) * (streams) +
  return PIT_TERMS(PIT_TERM_STREAMS) 0;
#undef PIT_TERM_STREAMS
}

PIT_CONVERT_INLINE pit_fold pit_fold_of(pit_term term) {
#define PIT_TERM_FOLD(name, streams, fold) (term == PIT_TERM_##name) * (int)(fold) +
  return (pit_fold)(PIT_TERMS(PIT_TERM_FOLD) 0);
#undef PIT_TERM_FOLD
}

PIT_CONVERT_INLINE double pit_real_of(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

PIT_CONVERT_INLINE uint64_t pit_bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

#define PIT_TOP_BIT ((uint64_t)1 << 63)

PIT_CONVERT_INLINE uint64_t pit_real_key(double value) {
  const uint64_t bits = pit_bits_of(value);
  return value != value ? UINT64_MAX : bits ^ ((0 - (bits >> 63)) | PIT_TOP_BIT);
}

/* hypot alone would let an infinite part hide a NaN. */
PIT_CONVERT_INLINE uint64_t pit_modulus_key(double real, double imaginary) {
  return real != real || imaginary != imaginary ? pit_quiet_nan(PIT_F64)
                                                : pit_bits_of(hypot(real, imaginary));
}

/* What turns integers of type `wide` into keys, and back. */
PIT_CONVERT_INLINE uint64_t pit_key_bias(pit_dtype wide) {
  return wide == PIT_I64 ? PIT_TOP_BIT : 0;
}

PIT_CONVERT_INLINE uint64_t pit_key_distance(uint64_t a, uint64_t b) {
  return a > b ? a - b : b - a;
}

/* `x` has the widened number of each stream, and zeros after them. */
PIT_CONVERT_INLINE uint64_t pit_term_of(pit_term term, const uint64_t x[PIT_MOST_STREAMS],
                                        uint64_t bias) {
  const double a = pit_real_of(x[0]), b = pit_real_of(x[1]);
  switch (term) {
  case PIT_TERM_SQUARE: return pit_bits_of(a * a);
  case PIT_TERM_HIGH: return pit_real_key(a);
  case PIT_TERM_LOW: return pit_real_key(-a);
  case PIT_TERM_MAGNITUDE: return x[0] & ~PIT_TOP_BIT;
  case PIT_TERM_PRODUCT: return pit_bits_of(a * b);
  case PIT_TERM_DISTANCE: return pit_bits_of(a - b) & ~PIT_TOP_BIT;
  case PIT_TERM_MODULUS: return pit_modulus_key(a, b);
  case PIT_TERM_CROSS_PRODUCT: return pit_bits_of(a * pit_real_of(x[3]) - pit_real_of(x[2]) * b);
  case PIT_TERM_COMPLEX_DISTANCE:
    return pit_modulus_key(a - b, pit_real_of(x[2]) - pit_real_of(x[3]));
  case PIT_TERM_INTEGER_HIGH: return x[0] ^ bias;
  case PIT_TERM_INTEGER_LOW: return ~x[0] ^ bias;
  case PIT_TERM_INTEGER_MAGNITUDE: return pit_key_distance(x[0] ^ bias, bias);
  case PIT_TERM_INTEGER_PRODUCT: return x[0] * x[1];
  case PIT_TERM_INTEGER_DISTANCE: return pit_key_distance(x[0] ^ bias, x[1] ^ bias);
  default: return x[0];
  }
}

PIT_CONVERT_INLINE uint64_t pit_fold_in(pit_fold fold, uint64_t total, uint64_t term) {
  if (fold == PIT_ADD_REALS) return pit_bits_of(pit_real_of(total) + pit_real_of(term));
  if (fold == PIT_ADD_INTEGERS) return total + term;
  return total > term ? total : term;
}

PIT_CONVERT_INLINE pit_dtype pit_result_dtype(const pit_recipe *recipe) {
  return recipe->term == PIT_TERM_INTEGER_MAGNITUDE || recipe->term == PIT_TERM_INTEGER_DISTANCE
             ? (pit_dtype)PIT_U64
             : recipe->wide;
}

/* The number, of pit_result_dtype, that a total of at least one term stands for. */
PIT_CONVERT_INLINE uint64_t pit_result_of(const pit_recipe *recipe, uint64_t total) {
  const pit_term term = recipe->term;
  if (term == PIT_TERM_INTEGER_HIGH) return total ^ pit_key_bias(recipe->wide);
  if (term == PIT_TERM_INTEGER_LOW) return ~total ^ pit_key_bias(recipe->wide);
  if (recipe->wide != PIT_F64) return total;
  if (term == PIT_TERM_HIGH || term == PIT_TERM_LOW)
    total = total & PIT_TOP_BIT ? total ^ PIT_TOP_BIT : ~total;
  if (term == PIT_TERM_LOW) total ^= PIT_TOP_BIT;
  return (total & ~PIT_TOP_BIT) > pit_infinity(PIT_F64) ? pit_quiet_nan(PIT_F64) : total;
}

#endif
