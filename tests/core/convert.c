/* Conversions give the reference's bits in every space, whatever the floating-point mode. */
#include "common.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { ROW = 128, VALUES = 50 * ROW };

typedef struct {
  char *next, *end;
  pit_dtype dtype;
} value_list;

static void add_value(value_list *list, const void *value, pit_dtype value_dtype) {
  ASSERT(list->next < list->end);
  naive_convert(list->next, list->dtype, value, value_dtype);
  list->next += PIT_DTYPE_BYTES(list->dtype);
}

/* With its two neighbours in the list's own dtype, and all three with either sign. */
static void add_number(value_list *list, double number) {
  size_t size_bytes = (size_t)PIT_DTYPE_BYTES(list->dtype);
  for (int variant = 0; variant < 6; variant++) {
    char *place = list->next;
    uint64_t bits = 0;
    add_value(list, &(double){variant < 3 ? number : -number}, PIT_F64);
    memcpy(&bits, place, size_bytes);
    bits += (uint64_t)(variant % 3 - 1);
    memcpy(place, &bits, size_bytes);
  }
}

/* The ends of each type's range, and the ties of each narrower format beside a power of two. */
static void add_boundary_numbers(value_list *list) {
  static const double specials[] = {0,     INFINITY, NAN, 0.5,   1.5,   2.5,    65504,
                                    65520, 127,      255, 32767, 65535, DBL_MAX};
  static const int exponents[] = {-1074, -1022, -150, -149, -134, -133, -127, -126, -25,
                                  -24,   -15,   -14,  0,    7,    8,    15,   16,   24,
                                  31,    32,    53,   63,   64,   127,  128};
  static const int last_places[] = {7, 10, 23, 52};
  for (int i = 0; i < COUNT_OF(specials); i++) add_number(list, specials[i]);
  for (int i = 0; i < COUNT_OF(exponents); i++)
    for (int j = 0; j < COUNT_OF(last_places); j++)
      for (int halves = -3; halves <= 3; halves++)
        add_number(list, ldexp(1 + ldexp(halves, -last_places[j] - 1), exponents[i]));
}

/* Few bits set, so that they lie on or beside a tie. Rounding twice gets these wrong. */
static void add_boundary_integers(value_list *list) {
  static const int precisions[] = {8, 11, 24, 53};
  for (uint64_t top = 1; top != 0; top *= 2)
    for (int i = 0; i < COUNT_OF(precisions); i++)
      for (uint64_t variant = 0; variant < 12; variant++) {
        uint64_t bits = top + (top >> precisions[i]) * (variant / 3) + variant % 3 - 1;
        add_value(list, &bits, PIT_U64);
        add_value(list, &(uint64_t){0 - bits}, PIT_U64);
      }
}

/* The values after these keep their random bits. */
static void put_boundary_values(const watched *memory, pit_dtype dtype) {
  pit_dtype part = dtype == PIT_C64 ? PIT_F32 : dtype == PIT_C128 ? PIT_F64 : dtype;
  value_list list = {memory->expected, memory->expected + memory->size_bytes, part};
  (PIT_DTYPE_KIND(part) < PIT_KIND_FLOAT ? add_boundary_integers : add_boundary_numbers)(&list);
  store_expected(memory);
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

/* Dense, stepped and transposed elements take different loops and kernels. */
static void check_layouts(const watched *to, pit_array dst, const watched *from, pit_array src) {
  check_conversion(to, dst, from, src);
  check_copy(to, flipped(dst, 0), from, src);
  lower_limits();
  ASSERT_OK(pit_reshape(&dst, &dst, PIT_DIMS(ROW, VALUES / ROW)));
  ASSERT_OK(pit_reshape(&src, &src, PIT_DIMS(VALUES / ROW, ROW)));
  check_copy(to, dst, from, transposed(src));
  restore_limits();
}

TEST_EACH(every_pair_of_dtypes_gives_the_same_bits, place, SPACE_COUNT > 1 ? 2 : 1) {
  pit_space space = converting_spaces[place];
  for (int source = 0; source < COUNT_OF(numeric_dtypes); source++) {
    watched to, from;
    pit_array src = dense_view(&from, space, numeric_dtypes[source], PIT_DIMS(VALUES));
    put_boundary_values(&from, src.dtype);
    for (int target = 0; target < COUNT_OF(numeric_dtypes); target++) {
      pit_array dst = dense_view(&to, space, numeric_dtypes[target], src.shape);
      if (naive_converts(dst.dtype, src.dtype))
        check_layouts(&to, dst, &from, src);
      else
        ASSERT_REFUSED(pit_copy(&dst, &src, NULL), PIT_ERROR_DTYPE, "complex");
      watch_end(&to);
    }
    watch_end(&from);
  }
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
