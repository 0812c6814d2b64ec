/* The loops that read a patch of narrow elements as it is, since widening them first would take
 * longer than the memory does. Each is exact, so the compiler may take its elements in any order.
 */
#ifndef PIT_HOST_FOLD_NARROW_H
#define PIT_HOST_FOLD_NARROW_H

#include "host/fold.h"

#define INLINE static inline __attribute__((always_inline))

/* How a loop turns elements into unsigned keys. */
typedef struct {
  uint32_t flip, keep; /* bits */
  uint16_t infinity;
} keying;

INLINE uint16_t key_of_half(uint16_t bits, keying how) {
  bits = (bits ^ (uint16_t)how.flip) & (uint16_t)how.keep;
  const uint16_t is_nan = (int16_t)(bits & INT16_MAX) > (int16_t)how.infinity ? UINT16_MAX : 0;
  return is_nan | (bits ^ (uint16_t)((int16_t)bits >> 15 | INT16_MIN));
}

/* Moves the fields to their places in an f64, and then corrects the exponent's bias. */
INLINE double half_of_key(uint64_t key, pit_dtype dtype) {
  const uint64_t negative = (key >> 15) - 1, absolute = (key ^ negative) & INT16_MAX;
  const uint64_t fields = absolute << (pit_fraction_bits(PIT_F64) - pit_fraction_bits(dtype));
  const double finite = pit_real_of(fields) * (dtype == PIT_F16 ? 0x1p1008 : 0x1p896);
  const uint64_t special = absolute >= pit_infinity(dtype) ? pit_infinity(PIT_F64) : 0;
  return pit_real_of(pit_bits_of(finite) | special | (negative & PIT_TOP_BIT));
}

typedef struct __attribute__((packed, may_alias)) {
  float real, imaginary;
} c64;

/* The squares are exact in f64, and their sum cannot overflow. */
INLINE int64_t squared_modulus(const c64 *number) {
  const double real = number->real, imaginary = number->imaginary;
  return (int64_t)(pit_bits_of(real * real + imaginary * imaginary) & ~PIT_TOP_BIT);
}

#define LARGER(total, key) ((key) > (total) ? (key) : (total))
#define SUM(total, key) ((total) + (key))

/* Folds the `key` of each `*number` into one total for each column, or else into one for `row`. */
#define DEFINE_NARROW_LOOP(name, Number, Total, fold, key)                                         \
  INLINE void name(uint64_t *restrict found, const pit_patch *patch, int64_t row, keying how) {    \
    typedef Number __attribute__((aligned(1), may_alias)) element;                                 \
    (void)how;                                                                                     \
    const char *start = patch->streams[0] + row * patch->row_strides[0];                           \
    Total totals[PIT_PATCH_OUTPUTS], total = 0;                                                    \
    if (patch->totals != PIT_TOTAL_OF_EACH_COLUMN) {                                               \
      for (int64_t column = 0; column < patch->columns; column++) {                                \
        const element *number = (const element *)start + column;                                   \
        const Total next = (key);                                                                  \
        total = fold(total, next);                                                                 \
      }                                                                                            \
      *found = (uint64_t)total;                                                                    \
      return;                                                                                      \
    }                                                                                              \
    memset(totals, 0, (size_t)patch->columns * sizeof *totals);                                    \
    for (; row < patch->rows; row++, start += patch->row_strides[0])                               \
      for (int64_t column = 0; column < patch->columns; column++) {                                \
        const element *number = (const element *)start + column;                                   \
        const Total next = (key);                                                                  \
        totals[column] = fold(totals[column], next);                                               \
      }                                                                                            \
    for (int64_t column = 0; column < patch->columns; column++)                                    \
      found[column] = (uint64_t)totals[column];                                                    \
  }
DEFINE_NARROW_LOOP(largest_of_8_bits, uint8_t, uint8_t, LARGER, *number ^ (uint8_t)how.flip)
DEFINE_NARROW_LOOP(largest_of_16_bits, uint16_t, uint16_t, LARGER, *number ^ (uint16_t)how.flip)
DEFINE_NARROW_LOOP(largest_of_32_bits, uint32_t, uint32_t, LARGER, *number ^ how.flip)
DEFINE_NARROW_LOOP(largest_of_halves, uint16_t, uint16_t, LARGER, key_of_half(*number, how))
DEFINE_NARROW_LOOP(largest_of_c64, c64, int64_t, LARGER, squared_modulus(number))
DEFINE_NARROW_LOOP(sums_of_8_bits, uint8_t, uint32_t, SUM, (uint8_t)(*number ^ how.flip))
DEFINE_NARROW_LOOP(sums_of_16_bits, uint16_t, uint32_t, SUM, (uint16_t)(*number ^ how.flip))
DEFINE_NARROW_LOOP(sums_of_32_bits, uint32_t, uint64_t, SUM, *number ^ how.flip)

/* The rest of these take one row, or all columns, and give `count` totals. */

INLINE void fold_integer_extremes(uint64_t *restrict totals, int64_t count, const pit_patch *patch,
                                  int64_t row, pit_term term) {
  const bool is_signed = PIT_DTYPE_KIND(patch->dtype) == PIT_KIND_SIGNED;
  const uint64_t low = term == PIT_TERM_INTEGER_LOW ? UINT64_MAX : 0;
  const uint64_t flip = (is_signed ? pit_sign_bit(patch->dtype) : 0) ^ low;
  const keying how = {.flip = (uint32_t)(flip & pit_all_bits(patch->dtype))};
  uint64_t found[PIT_PATCH_OUTPUTS];
  switch (PIT_DTYPE_BYTES(patch->dtype)) {
  case 1: largest_of_8_bits(found, patch, row, how); break;
  case 2: largest_of_16_bits(found, patch, row, how); break;
  default: largest_of_32_bits(found, patch, row, how); break;
  }
  const uint64_t key_flip = pit_key_bias(is_signed ? PIT_I64 : PIT_U64) ^ low;
  for (int64_t next = 0; next < count; next++)
    totals[next] = pit_fold_in(PIT_KEEP_LARGEST, totals[next],
                               pit_extend(found[next] ^ how.flip, patch->dtype) ^ key_flip);
}

/* Flipping its sign bit adds that bit's value to a signed number. */
INLINE void fold_integer_sums(uint64_t *restrict totals, int64_t count, const pit_patch *patch,
                              int64_t row, pit_term term) {
  const bool is_signed = PIT_DTYPE_KIND(patch->dtype) == PIT_KIND_SIGNED;
  const keying how = {.flip = is_signed ? (uint32_t)pit_sign_bit(patch->dtype) : 0};
  uint64_t found[PIT_PATCH_OUTPUTS];
  switch (PIT_DTYPE_BYTES(patch->dtype)) {
  case 1: sums_of_8_bits(found, patch, row, how); break;
  case 2: sums_of_16_bits(found, patch, row, how); break;
  default: sums_of_32_bits(found, patch, row, how); break;
  }
  const int64_t added =
      how.flip * (patch->totals == PIT_TOTAL_OF_EACH_COLUMN ? patch->rows : patch->columns);
  for (int64_t next = 0; next < count; next++) {
    const int64_t sum = (int64_t)found[next] - added;
    totals[next] = term == PIT_TERM_INTEGER
                       ? totals[next] + (uint64_t)sum
                       : pit_fold_in(PIT_ADD_REALS, totals[next], pit_bits_of((double)sum));
  }
}

INLINE void fold_half_extremes(uint64_t *restrict totals, int64_t count, const pit_patch *patch,
                               int64_t row, pit_term term) {
  const pit_dtype dtype = patch->dtype;
  const keying how = {term == PIT_TERM_LOW ? (uint32_t)pit_sign_bit(dtype) : 0,
                      term == PIT_TERM_MAGNITUDE ? INT16_MAX : UINT16_MAX,
                      (uint16_t)pit_infinity(dtype)};
  uint64_t found[PIT_PATCH_OUTPUTS];
  largest_of_halves(found, patch, row, how);
  for (int64_t next = 0; next < count; next++) {
    const double largest = half_of_key(found[next], dtype);
    totals[next] =
        pit_fold_in(PIT_KEEP_LARGEST, totals[next],
                    term == PIT_TERM_MAGNITUDE ? pit_bits_of(largest) : pit_real_key(largest));
  }
}

INLINE void fold_moduli(uint64_t *restrict totals, int64_t count, const pit_patch *patch,
                        int64_t row) {
  uint64_t found[PIT_PATCH_OUTPUTS];
  largest_of_c64(found, patch, row, (keying){0});
  for (int64_t next = 0; next < count; next++)
    totals[next] =
        pit_fold_in(PIT_KEEP_LARGEST, totals[next], pit_bits_of(sqrt(pit_real_of(found[next]))));
}

INLINE void fold_narrow(uint64_t *restrict totals, const pit_patch *patch, pit_term term) {
  const bool by_column = patch->totals == PIT_TOTAL_OF_EACH_COLUMN;
  const int64_t count = by_column ? patch->columns : 1;
  for (int64_t row = 0; row < (by_column ? 1 : patch->rows); row++) {
    if (patch->dtype == PIT_C64)
      fold_moduli(totals, count, patch, row);
    else if (pit_is_float(patch->dtype))
      fold_half_extremes(totals, count, patch, row, term);
    else if (pit_fold_of(term) == PIT_KEEP_LARGEST)
      fold_integer_extremes(totals, count, patch, row, term);
    else
      fold_integer_sums(totals, count, patch, row, term);
    totals += patch->totals == PIT_TOTAL_OF_EACH_ROW;
  }
}

#endif
