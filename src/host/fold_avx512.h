/* The loops over long rows of floats for which compilers do not find the best instructions. */
#ifndef PIT_HOST_FOLD_AVX512_H
#define PIT_HOST_FOLD_AVX512_H

#include "terms.h"

enum { PIT_VECTOR_BYTES = 64, PIT_EXTREME_BLOCK_BYTES = 4 * PIT_VECTOR_BYTES, PIT_SUM_LANES = 32 };

#ifdef __x86_64__
#include <immintrin.h>

#define PIT_AVX512 __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq")))

/* Gives each lane the sum of its f32 products. They are exact in f64, so fusing changes no bit. */
PIT_AVX512 static void pit_sum_products(double sums[PIT_SUM_LANES], const char *a, const char *b,
                                        int64_t columns) {
  enum { WIDTH = PIT_VECTOR_BYTES / sizeof(double), VECTORS = PIT_SUM_LANES / WIDTH };
  __m512d totals[VECTORS] = {0};
  for (int64_t column = 0; column + PIT_SUM_LANES <= columns; column += PIT_SUM_LANES)
    for (int64_t next = 0; next < VECTORS; next++) {
      const int64_t offset = (column + next * WIDTH) * (int64_t)sizeof(float);
      totals[next] = _mm512_fmadd_pd(_mm512_cvtps_pd(_mm256_loadu_ps((const void *)(a + offset))),
                                     _mm512_cvtps_pd(_mm256_loadu_ps((const void *)(b + offset))),
                                     totals[next]);
    }
  memcpy(sums, totals, sizeof totals);
}

/* Narrows a row of at least one block to a vector that holds its extreme, or a NaN if it has one.
 * The range instruction orders zeros by sign, but drops NaN. The last block may overlap. */
#define PIT_DEFINE_NARROWING(name, Vector, Mask, suffix)                                           \
  PIT_AVX512 static inline Vector name##_pair(Vector a, Vector b, pit_term term) {                 \
    enum { LEAST = 4, GREATEST = 5, GREATEST_MAGNITUDE = 7 };                                      \
    if (term == PIT_TERM_LOW) return _mm512_range_##suffix(a, b, LEAST);                           \
    if (term == PIT_TERM_HIGH) return _mm512_range_##suffix(a, b, GREATEST);                       \
    return _mm512_range_##suffix(a, b, GREATEST_MAGNITUDE);                                        \
  }                                                                                                \
  PIT_AVX512 static inline void name(char found[PIT_VECTOR_BYTES], const char *row,                \
                                     int64_t row_bytes, pit_term term) {                           \
    const int64_t last = row_bytes - PIT_EXTREME_BLOCK_BYTES;                                      \
    Vector best = _mm512_loadu_##suffix(row);                                                      \
    Mask unordered = 0;                                                                            \
    for (int64_t offset = 0; offset < row_bytes; offset += PIT_EXTREME_BLOCK_BYTES) {              \
      const char *block = row + (offset < last ? offset : last);                                   \
      Vector x[4];                                                                                 \
      for (int64_t next = 0; next < 4; next++)                                                     \
        x[next] = _mm512_loadu_##suffix(block + next * PIT_VECTOR_BYTES);                          \
      unordered |= _mm512_cmp_##suffix##_mask(x[0], x[1], _CMP_UNORD_Q) |                          \
                   _mm512_cmp_##suffix##_mask(x[2], x[3], _CMP_UNORD_Q);                           \
      const Vector low = name##_pair(x[0], x[1], term), high = name##_pair(x[2], x[3], term);      \
      best = name##_pair(best, name##_pair(low, high, term), term);                                \
    }                                                                                              \
    _mm512_storeu_##suffix(found, unordered ? _mm512_set1_##suffix(NAN) : best);                   \
  }
PIT_DEFINE_NARROWING(pit_narrow_f32_row, __m512, __mmask16, ps)
PIT_DEFINE_NARROWING(pit_narrow_f64_row, __m512d, __mmask8, pd)
#endif

#endif
