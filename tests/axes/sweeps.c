#include "kernels.h"
#include "support/support.h"

#ifdef TEST_GPU
#define SPACE PIT_DEVICE
#else
#define SPACE PIT_HOST
#endif

/* An array in any order, padded, with some axes reversed, and with a halo along `axis`. */
typedef struct {
  pit_array array, expected;
  watched memory;
} operand;

/* As pit_alloc leaves it, and as a sweep may. */
static void clear_padding(const watched *memory, const pit_array *array) {
  pit_array whole = expected_view(memory, array);
  ASSERT_OK(pit_with_halo(&whole, &whole));
  memset(memory->expected, 0, (size_t)memory->size_bytes);
  FOR_INDICES (index, whole.shape)
    random_bytes(naive_address(&whole, &index), PIT_DTYPE_BYTES(whole.dtype));
  store_expected(memory);
}

static operand random_operand(pit_dtype dtype, pit_dims shape, int axis) {
  pit_alloc_options options = {.halo.rank = shape.rank};
  if (one_in(2)) options.order = random_permutation(shape.rank);
  options.halo.at[axis] = random_between(0, 2);
  options.min_pitch_bytes = one_in(3);
  operand made;
  ASSERT_OK(pit_alloc(&made.array, SPACE, dtype, shape, &options));
  made.memory = watch_array(&made.array);
  poison(&made.memory);
  if (options.min_pitch_bytes == 0) clear_padding(&made.memory, &made.array);
  for (int other = 0; other < shape.rank; other++)
    if (one_in(4)) ASSERT_OK(pit_flip(&made.array, &made.array, other));
  made.expected = expected_view(&made.memory, &made.array);
  return made;
}

static void finish(operand *made) {
  ASSERT_AS_EXPECTED(&made->memory);
  watch_end(&made->memory);
  ASSERT_OK(pit_free(&made->array));
}

static char *along(const operand *made, pit_dims index, int axis, int64_t i) {
  index.at[axis] = i;
  return naive_address(&made->expected, &index);
}

/* Unsigned, little-endian and wrapping. */
static void add(char *sum, const char *term, uint64_t other, pit_dtype dtype) {
  uint64_t value = 0;
  memcpy(&value, term, (size_t)PIT_DTYPE_BYTES(dtype));
  value += other;
  memcpy(sum, &value, (size_t)PIT_DTYPE_BYTES(dtype));
}

static void expect_sweep(const operand *out, const operand *in, const operand *sums, int axis) {
  const pit_dtype dtype = out->array.dtype;
  pit_dims lines = out->array.shape;
  const int64_t length = lines.at[axis], halo = sums->array.halo[axis];
  lines.at[axis] = 1;
  FOR_INDICES (index, lines) {
    uint64_t tag = 0, total = 0;
    for (int other = 0; other < lines.rank; other++)
      tag += (uint64_t)((other + 1) * index.at[other]);
    for (int64_t i = 0; i < length; i++)
      add(along(out, index, axis, i), along(in, index, axis, length - 1 - i + in->array.halo[axis]),
          tag, dtype);
    for (int64_t i = -halo; i < length + halo; i++) {
      char *element = along(sums, index, axis, i);
      add(element, element, total, dtype);
      memcpy(&total, element, (size_t)PIT_DTYPE_BYTES(dtype));
    }
  }
}

TEST(every_line_of_any_layout_is_swept_once) {
  const pit_dtype dtypes[] = {PIT_U32, PIT_U64, PIT_U32, PIT_U64, PIT_U8};
  int staged = 0, direct = 0;
  FOR_CASES (400) {
    const pit_dtype dtype = RANDOM_OF(dtypes);
    const pit_dims shape = random_shape((int)random_between(1, 8), 6000);
    const int axis = (int)random_between(0, shape.rank - 1);
    operand out = random_operand(dtype, shape, axis), in = random_operand(dtype, shape, axis);
    operand sums = random_operand(dtype, shape, axis);
    expect_sweep(&out, &in, &sums, axis);
    const launch_kind how = one_in(2) ? AS_PLANNED : random_between(0, LAUNCH_COUNT - 1);
    const bool is_staged =
        (dtype == PIT_U8    ? sweep_u8
         : dtype == PIT_U32 ? sweep_u32
                            : sweep_u64)(&out.array, &in.array, &sums.array, axis, how);
    ++*(is_staged ? &staged : &direct);
    finish(&out);
    finish(&in);
    finish(&sums);
  }
  ASSERT(cases_are_reduced() || (staged > 50 && direct > 50));
}

/* Rows of 27 in a pitch of 28, with random padding. The last row only bounds the watched memory. */
static void sweep_into_rows(pit_alloc_options options, int64_t start, int64_t stop, int axis,
                            bool clears) {
  pit_array owner;
  ASSERT_OK(pit_alloc(&owner, SPACE, PIT_U32, PIT_DIMS(4, 7, 27), &options));
  operand out = {.memory = watch_array(&owner)};
  if (!options.poison_padding) poison(&out.memory);
  ASSERT_OK(pit_box(&out.array, &owner, PIT_DIMS(0, 1, start), PIT_DIMS(3, 6, stop)));
  out.expected = expected_view(&out.memory, &out.array);
  operand in = random_operand(PIT_U32, out.array.shape, axis);
  operand sums = random_operand(PIT_U32, out.array.shape, axis);
  expect_sweep(&out, &in, &sums, axis);
  const pit_dims rows = PIT_DIMS(3, 5, clears);
  FOR_INDICES (index, rows) memset(along(&out, index, 2, 27), 0, sizeof(uint32_t));
  ASSERT(sweep_u32(&out.array, &in.array, &sums.array, axis, AS_PLANNED));
  out.array = owner;
  finish(&out);
  finish(&in);
  finish(&sums);
}

TEST_EACH(only_spare_padding_is_written, axis, 3) {
  sweep_into_rows((pit_alloc_options){0}, 0, 27, axis, true);
  sweep_into_rows((pit_alloc_options){0}, 0, 26, axis, false);
  sweep_into_rows((pit_alloc_options){0}, 1, 27, axis, false);
  sweep_into_rows((pit_alloc_options){.min_pitch_bytes = 112}, 0, 27, axis, false);
  sweep_into_rows((pit_alloc_options){.alignment_bytes = 16}, 0, 27, axis, false);
  sweep_into_rows((pit_alloc_options){.poison_padding = 1}, 0, 27, axis, false);
  sweep_into_rows((pit_alloc_options){.halo = PIT_DIMS(0, 0, 1)}, 0, 27, axis, false);
}

TEST(wide_elements_are_updated_in_place) {
  FOR_CASES (60) {
    const pit_dims shape = random_shape(3, 4000);
    const int axis = (int)random_between(0, 2);
    operand field = random_operand(PIT_C128, shape, axis);
    pit_array flipped;
    ASSERT_OK(pit_flip(&flipped, &field.expected, axis));
    naive_copy(&field.expected, &flipped);
    reverse_c128(&field.array, axis, one_in(2) ? AS_PLANNED : FEW_BLOCKS);
    finish(&field);
  }
}

TEST_EACH(empty_shapes_do_nothing, axis, 3) {
  pit_array empty;
  ASSERT_OK(pit_alloc(&empty, SPACE, PIT_U32, PIT_DIMS(2, 0, 3), NULL));
  sweep_u32(&empty, &empty, &empty, axis, AS_PLANNED);
  pit_sweep sweep;
  ASSERT_OK(pit_sweep_along(&sweep, &empty, axis));
  PIT_FOR_LINES (sweep, line) FAIL("an empty array has a line");
  ASSERT_OK(pit_free(&empty));
}

TEST(consecutive_lines_are_neighbours_along_the_pitch) {
  pit_array array =
      iota(PIT_HOST, PIT_I32, PIT_DIMS(3, 5, 7), &(pit_alloc_options){.order = PIT_DIMS(2, 1, 0)});
  pit_sweep sweep;
  pit_const_i32_lines lines;
  ASSERT_OK(pit_sweep_along(&sweep, &array, 1));
  ASSERT_OK(PIT_BIND_LINES(&lines, &sweep, &array));
  int number = 0;
  PIT_FOR_LINES (sweep, line) {
    const pit_const_i32_line values = PIT_LINE(lines, line);
    ASSERT_EQ(PIT_AT(values, 2), number % 3 * 35 + 2 * 7 + number / 3);
    number++;
  }
  ASSERT_EQ(number, 21);
  ASSERT_OK(pit_free(&array));
}

TEST(periodic_indices_wrap_from_any_distance) {
  for (int extent = 1; extent < 6; extent++)
    for (int i = -20; i < 20; i++) {
      ASSERT_EQ(pit_periodic(i, extent), (i + 60) % extent);
      ASSERT_EQ(pit_periodic_next((i + 60) % extent, extent), (i + 61) % extent);
    }
  ASSERT_EQ(pit_periodic(INT32_MIN, INT32_MAX), INT32_MAX - 1);
  ASSERT_EQ(pit_periodic(INT32_MAX, 10), 7);
}

TEST(bad_sweeps_are_refused) {
  pit_array array = iota(PIT_HOST, PIT_F32, PIT_DIMS(1, 1, 4), NULL), huge;
  pit_sweep sweep = {0};
  pit_f32_lines lines;
  ASSERT_REFUSED(PIT_BIND_LINES(&lines, &sweep, &array), PIT_ERROR_ARGUMENT, "pit_sweep_along");
  ASSERT_REFUSED(pit_sweep_along(&sweep, &array, 3), PIT_ERROR_RANGE, "axis");
  ASSERT_REFUSED(pit_sweep_along(NULL, &array, 0), PIT_ERROR_ARGUMENT, "NULL");
  ASSERT_OK(pit_broadcast(&huge, &array, PIT_DIMS(1 << 16, 1 << 15, 4)));
  ASSERT_REFUSED(pit_sweep_along(&sweep, &huge, 2), PIT_ERROR_OVERFLOW, "2^31 lines");
  ASSERT_OK(pit_broadcast(&huge, &array, PIT_DIMS(1, 1LL << 31, 4)));
  ASSERT_REFUSED(pit_sweep_along(&sweep, &huge, 1), PIT_ERROR_OVERFLOW, "axis 1");
  ASSERT_OK(pit_free(&array));
}

TEST(bad_arrays_are_refused) {
  pit_array whole = iota(PIT_HOST, PIT_F32, PIT_DIMS(6, 4), NULL), even, odd, other;
  ASSERT_OK(pit_slice(&even, &whole, 0, 0, 6, 2));
  ASSERT_OK(pit_slice(&odd, &whole, 0, 1, 6, 2));
  pit_sweep sweep;
  pit_f32_lines lines;
  pit_const_f32_lines inputs;
  pit_f64_lines doubles;
  ASSERT_OK(pit_sweep_along(&sweep, &even, 1));
  ASSERT_REFUSED(PIT_BIND_LINES(&lines, &sweep, &whole), PIT_ERROR_SHAPE, "found 6");
  ASSERT_REFUSED(PIT_BIND_LINES(&doubles, &sweep, &even), PIT_ERROR_DTYPE, "found f32");
  ASSERT_OK(pit_read_only(&other, &even));
  ASSERT_REFUSED(PIT_BIND_LINES(&lines, &sweep, &other), PIT_ERROR_READ_ONLY, "PIT_BIND_LINES");
  ASSERT_OK(pit_select(&other, &odd, 0, 0));
  ASSERT_OK(pit_broadcast(&other, &other, even.shape));
  ASSERT_REFUSED(PIT_BIND_OUTPUT_LINES(&lines, &sweep, &other), PIT_ERROR_OVERLAP, "");
  ASSERT_OK(PIT_BIND_LINES(&lines, &sweep, &even));
  ASSERT_REFUSED(PIT_BIND_LINES(&inputs, &sweep, &even), PIT_ERROR_OVERLAP, "bind it once");
  for (int slot = 1; slot < PIT_SWEEP_MAX_ARRAYS; slot++)
    ASSERT_OK(PIT_BIND_LINES(&inputs, &sweep, slot % 2 ? &odd : &other));
  ASSERT_REFUSED(PIT_BIND_LINES(&inputs, &sweep, &odd), PIT_ERROR_OVERFLOW, "at most 8");
  ASSERT_OK(pit_free(&whole));
}
