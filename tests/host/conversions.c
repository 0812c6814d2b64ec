/* Every pair of dtypes at the values where conversions go wrong, against the naive conversion. */
#include "array/convert.h"
#include "instruction_sets.h"
#include "support/support.h"

#include <fenv.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum { COUNT = 1 << 16, DTYPES = COUNT_OF(numeric_dtypes) };

/* Random high bits, then zeros or a tie, then a nudge: on or next to a rounding boundary. */
static uint64_t near_a_tie(int bits) {
  uint64_t tie = (uint64_t)1 << random_between(0, bits - 1);
  uint64_t high = one_in(3) ? 0 : one_in(2) ? UINT64_MAX : random_bits();
  uint64_t value = (high & ~(2 * tie - 1)) + (one_in(4) ? 0 : tie);
  return (value + (uint64_t)random_between(-1, 1)) & (UINT64_MAX >> (64 - bits));
}

/* Exponents at the limits of the integers, of f16, of f32 and bf16, and of the type itself. */
static uint64_t hard_float(int fraction_bits, int64_t bias) {
  static const int limits[] = {-150, -134, -126, -25, -14, 0, 7, 15, 31, 63, 127, -2000, 2000};
  int64_t biased = bias + RANDOM_OF(limits) + random_between(-2, 2);
  biased = pit_min(pit_max(biased, 0), 2 * bias + 1) + (one_in(2) ? 2 * bias + 2 : 0);
  return (uint64_t)biased << fraction_bits | near_a_tie(fraction_bits);
}

/* Types of 8 and 16 bits get every value. */
static void write_hard_values(char *values, pit_dtype dtype) {
  pit_dtype part = pit_part_dtype(dtype);
  int64_t part_bytes = PIT_DTYPE_BYTES(part);
  for (int64_t at = 0; at < COUNT * PIT_DTYPE_BYTES(dtype) / part_bytes; at++) {
    uint64_t bits = (uint64_t)at;
    if (part == PIT_F32 || part == PIT_F64)
      bits = part == PIT_F32 ? hard_float(23, 127) : hard_float(52, 1023);
    else if (part_bytes > 2)
      bits = near_a_tie((int)random_between(1, 8 * part_bytes)) * (one_in(2) ? 1 : UINT64_MAX);
    memcpy(values + at * part_bytes, &bits, (size_t)part_bytes);
  }
}

/* Directed rounding, and where they can be set: no subnormals, and a trap on every exception. */
static void enter_hostile_mode(void) {
  static const int roundings[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  feclearexcept(FE_ALL_EXCEPT);
  fesetround(RANDOM_OF(roundings));
#ifdef __x86_64__
  enum { DENORMALS_ARE_ZERO = 0x40 };
  _mm_setcsr((_mm_getcsr() & _MM_ROUND_MASK) | _MM_FLUSH_ZERO_ON | DENORMALS_ARE_ZERO);
#endif
}

static int64_t float_mode(void) {
#ifdef __x86_64__
  return _mm_getcsr();
#else
  return (int64_t)fegetround() << 32 | fetestexcept(FE_ALL_EXCEPT);
#endif
}

static void convert_one_by_one(const pit_array *dst, const pit_array *src) {
  for (int64_t at = 0; at < COUNT; at++) {
    pit_bits value = {0, 0};
    memcpy(&value, (char *)src->data + at * src->stride_bytes[0], (size_t)src->stride_bytes[0]);
    value = pit_convert(value, dst->dtype, src->dtype);
    memcpy((char *)dst->data + at * dst->stride_bytes[0], &value, (size_t)dst->stride_bytes[0]);
  }
}

/* Each instruction set, and last pit_convert itself. */
static void check_every_way(const watched *to, const pit_array *dst, const pit_array *src,
                            bool hostile) {
  for (int way = 0; way <= INSTRUCTION_SETS; way++) {
    note("%s to %s, way %d, hostile %d", pit_dtype_name(src->dtype), pit_dtype_name(dst->dtype),
         way, hostile);
    memset(dst->data, 0xA5, (size_t)(COUNT * dst->stride_bytes[0]));
    if (hostile) enter_hostile_mode();
    int64_t before = float_mode();
    if (way < INSTRUCTION_SETS)
      copy_with(kernels_of(way), one_in(2), dst, src);
    else
      convert_one_by_one(dst, src);
    int64_t after = float_mode();
    fesetenv(FE_DFL_ENV);
    ASSERT_EQ(after, before);
    ASSERT_AS_EXPECTED(to);
  }
}

static pit_array misaligned_vector(watched *memory, pit_dtype dtype) {
  *memory = watch_new(PIT_HOST, 1 + COUNT * PIT_DTYPE_BYTES(dtype));
  pit_array vector;
  ASSERT_OK(pit_wrap(&vector, memory->data + 1, PIT_HOST, dtype, PIT_DIMS(COUNT), NULL));
  return vector;
}

TEST_EACH(every_pair_matches_the_reference_in_any_mode, source, DTYPES) {
  watched from;
  pit_array src = misaligned_vector(&from, numeric_dtypes[source]);
  write_hard_values(from.expected + 1, src.dtype);
  store_expected(&from);
  for (int target = 0; target < DTYPES; target++) {
    if (!naive_converts(numeric_dtypes[target], src.dtype)) continue;
    watched to;
    pit_array dst = misaligned_vector(&to, numeric_dtypes[target]);
    expect_copy(&to, &dst, &from, &src);
    check_every_way(&to, &dst, &src, false);
    check_every_way(&to, &dst, &src, true);
    watch_end(&to);
  }
  watch_end(&from);
}
