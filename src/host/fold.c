/* Plain loops that the compiler vectorises, compiled for each term and each instruction set. Sums
 * spell out their lanes, so every set adds in the same order. */
#include "host/fold.h"

#include "host/fold_avx512.h"
#include "host/fold_narrow.h"
#include "plan/limits.h"

enum { LANES = PIT_SUM_LANES / 2, ROWS_AT_ONCE = 4, LONG_ROW = 256 };

/* What is constant in one compiled loop. */
typedef struct {
  pit_term term;
  bool single; /* the numbers are f32 */
  bool has_avx512;
} flavour;

INLINE const char *number_at(const pit_patch *patch, int stream, int64_t row, int64_t column,
                             flavour kind) {
  return patch->streams[stream] + row * patch->row_strides[stream % 2] +
         column * (kind.single ? 4 : 8);
}

INLINE uint64_t widened_at(const char *address, flavour kind) {
  uint64_t wide;
  float narrow;
  if (!kind.single) {
    memcpy(&wide, address, sizeof wide);
    return wide;
  }
  memcpy(&narrow, address, sizeof narrow);
  return pit_bits_of(narrow);
}

INLINE uint64_t term_at(const pit_patch *patch, int64_t row, int64_t column, flavour kind) {
  uint64_t x[PIT_MOST_STREAMS] = {0};
#pragma GCC unroll 4
  for (int stream = 0; stream < PIT_MOST_STREAMS; stream++)
    if (stream < pit_stream_count(kind.term))
      x[stream] = widened_at(number_at(patch, stream, row, column, kind), kind);
  return pit_term_of(kind.term, x, pit_key_bias(patch->dtype));
}

INLINE uint64_t fold_in_order(const pit_patch *patch, int64_t row, int64_t first, flavour kind) {
  uint64_t total = 0;
  for (int64_t column = first; column < patch->columns; column++)
    total = pit_fold_in(pit_fold_of(kind.term), total, term_at(patch, row, column, kind));
  return total;
}

/* Products of f32, in twice the lanes to hide the latency of an addition. Gives the number of
 * columns taken. */
INLINE int64_t add_long_products(double sums[LANES], const pit_patch *patch, int64_t row,
                                 flavour kind) {
  double wide[PIT_SUM_LANES] = {0};
  const int64_t columns = patch->columns / PIT_SUM_LANES * PIT_SUM_LANES;
#ifdef __x86_64__
  if (kind.has_avx512)
    pit_sum_products(wide, number_at(patch, 0, row, 0, kind), number_at(patch, 1, row, 0, kind),
                     columns);
  else
#endif
    for (int64_t column = 0; column < columns; column += PIT_SUM_LANES)
#pragma GCC unroll 2
      for (int lane = 0; lane < PIT_SUM_LANES; lane++)
        wide[lane] += pit_real_of(term_at(patch, row, column + lane, kind));
  for (int lane = 0; lane < LANES; lane++) sums[lane] = wide[lane] + wide[lane + LANES];
  return columns;
}

INLINE uint64_t add_in_lanes(const pit_patch *patch, int64_t row, flavour kind) {
  double sums[LANES] = {0};
  const bool is_long_dot =
      kind.single && kind.term == PIT_TERM_PRODUCT && patch->columns >= LONG_ROW;
  int64_t column = is_long_dot ? add_long_products(sums, patch, row, kind) : 0;
  for (; column + LANES <= patch->columns; column += LANES)
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++)
      sums[lane] += pit_real_of(term_at(patch, row, column + lane, kind));
  double sum = 0;
  for (int lane = 0; lane < LANES / 4; lane++)
    sum += (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12]);
  return pit_bits_of(sum + pit_real_of(fold_in_order(patch, row, column, kind)));
}

/* Read as integers, three of a row's floats stand out: the largest signed, and the largest and the
 * smallest unsigned. Its extremes, and a NaN if it has one, are among them. */
#define DEFINE_EXTREME(name, Signed, Unsigned)                                                     \
  INLINE uint64_t name(const pit_patch *patch, int64_t row, flavour kind) {                        \
    Unsigned found[3];                                                                             \
    memcpy(found, number_at(patch, 0, row, 0, kind), sizeof(Unsigned));                            \
    Signed positive = (Signed)found[0];                                                            \
    Unsigned negative = found[0], nearest_zero = found[0];                                         \
    for (int64_t column = 0; column < patch->columns; column++) {                                  \
      Unsigned bits;                                                                               \
      memcpy(&bits, number_at(patch, 0, row, column, kind), sizeof bits);                          \
      positive = (Signed)bits > positive ? (Signed)bits : positive;                                \
      negative = bits > negative ? bits : negative;                                                \
      nearest_zero = bits < nearest_zero ? bits : nearest_zero;                                    \
    }                                                                                              \
    found[0] = (Unsigned)positive, found[1] = negative, found[2] = nearest_zero;                   \
    const pit_patch candidates = {.streams = {(const char *)found}, .columns = 3};                 \
    return fold_in_order(&candidates, 0, 0, kind);                                                 \
  }
DEFINE_EXTREME(extreme_of_f32, int32_t, uint32_t)
DEFINE_EXTREME(extreme_of_f64, int64_t, uint64_t)

INLINE uint64_t extreme_of_row(const pit_patch *patch, int64_t row, flavour kind) {
  pit_patch left = {.streams = {number_at(patch, 0, row, 0, kind)}, .columns = patch->columns};
#ifdef __x86_64__
  char found[PIT_VECTOR_BYTES];
  const int64_t bytes = kind.single ? 4 : 8;
  if (kind.has_avx512 && left.columns >= LONG_ROW) {
    (kind.single ? pit_narrow_f32_row : pit_narrow_f64_row)(found, left.streams[0],
                                                            left.columns * bytes, kind.term);
    left = (pit_patch){.streams = {found}, .columns = PIT_VECTOR_BYTES / bytes};
  }
#endif
  return kind.single ? extreme_of_f32(&left, 0, kind) : extreme_of_f64(&left, 0, kind);
}

INLINE uint64_t fold_row(const pit_patch *patch, int64_t row, flavour kind) {
  if (patch->columns < LANES) return fold_in_order(patch, row, 0, kind);
  if (pit_fold_of(kind.term) == PIT_ADD_REALS) return add_in_lanes(patch, row, kind);
  if (kind.term != PIT_TERM_HIGH && kind.term != PIT_TERM_LOW && kind.term != PIT_TERM_MAGNITUDE)
    return fold_in_order(patch, row, 0, kind);
  return extreme_of_row(patch, row, kind);
}

INLINE void fold_columns(uint64_t *restrict totals, const pit_patch *patch, int64_t first_row,
                         int rows, flavour kind) {
  for (int64_t column = 0; column < patch->columns; column++) {
    uint64_t total = totals[column];
#pragma GCC unroll 4
    for (int row = 0; row < rows; row++)
      total =
          pit_fold_in(pit_fold_of(kind.term), total, term_at(patch, first_row + row, column, kind));
    totals[column] = total;
  }
}

INLINE void fold_flavour(uint64_t *restrict totals, const pit_patch *patch, flavour kind) {
  int64_t row = 0;
  if (patch->totals == PIT_TOTAL_OF_EACH_COLUMN) {
    if (pit_stream_count(kind.term) == 1)
      for (; row + ROWS_AT_ONCE <= patch->rows; row += ROWS_AT_ONCE)
        fold_columns(totals, patch, row, ROWS_AT_ONCE, kind);
    for (; row < patch->rows; row++) fold_columns(totals, patch, row, 1, kind);
    return;
  }
  for (; row < patch->rows; row++, totals += patch->totals == PIT_TOTAL_OF_EACH_ROW)
    *totals = pit_fold_in(pit_fold_of(kind.term), *totals, fold_row(patch, row, kind));
}

INLINE void fold_any(uint64_t *restrict totals, pit_patch patch, pit_term term, bool has_avx512) {
  if (patch.dtype == PIT_C64 || (patch.dtype != PIT_F32 && PIT_DTYPE_BYTES(patch.dtype) < 8)) {
    fold_narrow(totals, &patch, term);
    return;
  }
#define WIDE_CASE(name, streams, fold)                                                             \
  case PIT_TERM_##name:                                                                            \
    fold_flavour(totals, &patch, (flavour){PIT_TERM_##name, false, has_avx512});                   \
    break;
#define SINGLE_CASE(name, streams, fold)                                                           \
  case PIT_TERM_COUNT + PIT_TERM_##name:                                                           \
    fold_flavour(totals, &patch, (flavour){PIT_TERM_##name, true, has_avx512});                    \
    break;
  switch ((int)term + (patch.dtype == PIT_F32 ? PIT_TERM_COUNT : 0)) {
    PIT_TERMS(WIDE_CASE)
    PIT_REAL_TERMS(SINGLE_CASE)
  default: break;
  }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void fold_avx2(uint64_t *totals, const pit_patch *patch,
                                                      pit_term term) {
  fold_any(totals, *patch, term, false);
}

PIT_AVX512 static void fold_avx512(uint64_t *totals, const pit_patch *patch, pit_term term) {
  fold_any(totals, *patch, term, true);
}
#endif

static bool is_small_float(pit_dtype dtype) { return pit_is_float(dtype) && dtype != PIT_F64; }

pit_dtype pit_patch_dtype(const pit_recipe *recipe) {
  const pit_dtype dtype = recipe->dtypes[0];
  switch (recipe->term) {
  case PIT_TERM_HIGH:
  case PIT_TERM_LOW:
  case PIT_TERM_MAGNITUDE:
  case PIT_TERM_INTEGER_HIGH:
  case PIT_TERM_INTEGER_LOW: return dtype;
  case PIT_TERM_MODULUS: return dtype == PIT_F32 ? PIT_C64 : dtype;
  case PIT_TERM_REAL:
  case PIT_TERM_INTEGER:
    if (!pit_is_float(dtype) && dtype != PIT_BOOL && PIT_DTYPE_BYTES(dtype) < 8) return dtype;
    break;
  default: break;
  }
  return is_small_float(dtype) && is_small_float(recipe->dtypes[1]) ? PIT_F32 : recipe->wide;
}

void pit_fold_patch(uint64_t *totals, const pit_patch *patch, pit_term term) {
#ifdef __x86_64__
  if (pit_limits.fold_vector_bytes >= 64 && __builtin_cpu_supports("avx512vl")) {
    fold_avx512(totals, patch, term);
    return;
  }
  if (pit_limits.fold_vector_bytes >= 32 && __builtin_cpu_supports("avx2")) {
    fold_avx2(totals, patch, term);
    return;
  }
#endif
  fold_any(totals, *patch, term, false);
}
