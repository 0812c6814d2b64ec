/* Conversions give the reference's bits in every space, whatever the floating-point mode. */
#include "common.h"

#include <fenv.h>
#include <math.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { VALUES = 2048 };

/* Near a power of two, a tie of some narrower format, or an end of some type's range. */
static double hard_number(void) {
  static const double specials[] = {0, INFINITY, NAN, 0.5, 1.5, 2.5, 65504, 65520, 255, 32767};
  static const int exponents[] = {-1074, -1022, -150, -149, -134, -133, -127, -126, -25,
                                  -24,   -15,   -14,  0,    7,    8,    15,   16,   24,
                                  31,    32,    53,   63,   64,   127,  128};
  static const int last_places[] = {7, 10, 23, 52};
  double number = RANDOM_OF(specials);
  if (!one_in(5))
    number = ldexp(1 + ldexp((double)random_between(-3, 3), -RANDOM_OF(last_places) - 1),
                   RANDOM_OF(exponents));
  if (one_in(2)) number = nextafter(number, one_in(2) ? 0 : INFINITY);
  return one_in(2) ? number : -number;
}

/* Few bits set, so that it lies on or beside a tie. Rounding twice gets these wrong. */
static uint64_t hard_integer(void) {
  static const int precisions[] = {8, 11, 24, 53};
  uint64_t top = (uint64_t)1 << random_between(0, 63);
  uint64_t bits = top + (top >> RANDOM_OF(precisions)) * (uint64_t)random_between(0, 3);
  bits += (uint64_t)random_between(-1, 1);
  return one_in(2) ? bits : 0 - bits;
}

static void draw_values(char *values, pit_dtype dtype) {
  pit_dtype part = dtype == PIT_C64 ? PIT_F32 : dtype == PIT_C128 ? PIT_F64 : dtype;
  bool integer = PIT_DTYPE_KIND(part) < PIT_KIND_FLOAT;
  for (int64_t at = 0; at < VALUES * PIT_DTYPE_BYTES(dtype); at += PIT_DTYPE_BYTES(part)) {
    double number = hard_number();
    uint64_t bits = hard_integer();
    if (one_in(4)) continue;
    naive_convert(values + at, part, integer ? (void *)&bits : &number,
                  integer ? PIT_U64 : PIT_F64);
  }
}

static void disturb_floating_point(void) {
  static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  fesetround(RANDOM_OF(modes));
#ifdef __SSE__
  _mm_setcsr(_mm_getcsr() | 0x8040); /* subnormal inputs and results become zero */
#endif
}

static void check_conversion(const watched *to, pit_array dst, const watched *from, pit_array src) {
  check_copy(to, dst, from, src);
  poison(to);
  expect_copy(to, &dst, from, &src);
  disturb_floating_point();
  int mode = fegetround();
  pit_status status = pit_copy(&dst, &src, NULL);
  int mode_after = fegetround();
  fesetenv(FE_DFL_ENV);
  ASSERT_OK(status);
  ASSERT_EQ(mode_after, mode);
  ASSERT_AS_EXPECTED(to);
}

static const pit_space converting_spaces[] = {PIT_HOST, PIT_DEVICE};

TEST_EACH(every_pair_of_dtypes_gives_the_same_bits, place, SPACE_COUNT > 1 ? 2 : 1) {
  pit_space space = converting_spaces[place];
  watched to = watch_new(space, (int64_t)16 * VALUES);
  for (int source = 0; source < COUNT_OF(numeric_dtypes); source++) {
    watched from;
    pit_array dst, src = dense_view(&from, space, numeric_dtypes[source], PIT_DIMS(VALUES));
    draw_values(from.expected, src.dtype);
    store_expected(&from);
    for (int target = 0; target < COUNT_OF(numeric_dtypes); target++) {
      ASSERT_OK(pit_wrap(&dst, to.data, space, numeric_dtypes[target], src.shape, NULL));
      if (!naive_converts(dst.dtype, src.dtype)) {
        ASSERT_REFUSED(pit_copy(&dst, &src, NULL), PIT_ERROR_DTYPE, "complex");
        continue;
      }
      check_conversion(&to, dst, &from, src);
      check_conversion(&to, sliced(dst, 0, 0, VALUES / 2, 1), &from, sliced(src, 0, 0, VALUES, 2));
    }
    watch_end(&from);
  }
  watch_end(&to);
}

TEST_EACH(every_16_bit_float_widens_exactly, variant, SPACE_COUNT > 1 ? 4 : 2) {
  trial copy;
  pit_space space = converting_spaces[variant / 2];
  copy.dst = dense_view(&copy.to, space, PIT_F32, PIT_DIMS(65536));
  copy.src = dense_view(&copy.from, space, variant % 2 ? PIT_F16 : PIT_BF16, copy.dst.shape);
  for (int bits = 0; bits < 65536; bits++) ((uint16_t *)copy.from.expected)[bits] = (uint16_t)bits;
  store_expected(&copy.from);
  check_conversion(&copy.to, copy.dst, &copy.from, copy.src);
  check_conversion(&copy.from, copy.src, &copy.to, copy.dst);
  end_trial(&copy);
}

/* These also hold the reference to the rules. */
static const struct {
  pit_dtype to, from;
  uint64_t expected, given;
} known[] = {
    {PIT_F16, PIT_F32, 0x3c00, 0x3f801000},             /* a tie goes to even */
    {PIT_F16, PIT_F32, 0x3c02, 0x3f803000},             /* upwards too */
    {PIT_F16, PIT_F64, 0x3c01, 0x3ff0020000000001},     /* rounded once, not through f32 */
    {PIT_F16, PIT_F32, 0x7c00, 0x477ff000},             /* 65520 is infinite */
    {PIT_F16, PIT_F32, 0x0001, 0x33800000},             /* the least subnormal */
    {PIT_BF16, PIT_F32, 0x7fc0, 0xff800001},            /* one NaN */
    {PIT_F32, PIT_I64, 0x5d800001, 0x1000001000000001}, /* rounded once, not through f64 */
    {PIT_I32, PIT_F32, 0x7fffffff, 0x4f000000},         /* saturated */
    {PIT_I8, PIT_F32, 0xfe, 0xc0300000},                /* -2.75 truncated */
    {PIT_U8, PIT_F32, 0, 0xbf800000},                   /* -1 saturated */
    {PIT_I64, PIT_F32, 0, 0x7fc00000},                  /* NaN */
    {PIT_U8, PIT_I32, 44, 300},                         /* wrapped */
    {PIT_BOOL, PIT_I16, 1, 256},                        /* not just the low byte */
    {PIT_BOOL, PIT_F32, 0, 0x80000000},                 /* -0 */
    {PIT_I32, PIT_BOOL, 1, 7},                          /* any nonzero byte is true */
    {PIT_F32, PIT_F32, 0xff800001, 0xff800001},         /* equal dtypes move bits */
};

TEST_SPACES(known_values_convert_as_documented) {
  watched to = watch_new(space, 8), from = watch_new(space, 8);
  for (int i = 0; i < COUNT_OF(known); i++) {
    pit_array dst, src;
    uint64_t found = 0;
    ASSERT_OK(pit_wrap(&dst, to.data, space, known[i].to, PIT_SCALAR, NULL));
    ASSERT_OK(pit_wrap(&src, from.data, space, known[i].from, PIT_SCALAR, NULL));
    memcpy(from.expected, &known[i].given, 8);
    store_expected(&from);
    check_copy(&to, dst, &from, src);
    read_bytes(&found, to.data, space, PIT_DTYPE_BYTES(known[i].to));
    ASSERT_EQ(found, known[i].expected);
  }
  watch_end(&to);
  watch_end(&from);
}
