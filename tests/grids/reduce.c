/* Reductions of random views, against the reference. */
#include "array/convert.h"
#include "kernel.h"
#include "plan/limits.h"
#include "plan/reduce_stages.h"
#include "reference.h"

#include <complex.h>
#include <math.h>

static bool adds(int operation) {
  return operation == PIT_SUM || operation == PIT_SUM_SQUARES || operation == DOT;
}

/* All of one sign at times, so that a stray zero would show in an extreme. */
static void store_random_numbers(watched *memory, const pit_array *array) {
  const pit_array expected = expected_view(memory, array);
  const pit_dtype dtype = array->dtype;
  const int kind = PIT_DTYPE_KIND(dtype);
  const int64_t low = kind == PIT_KIND_UNSIGNED || kind == PIT_KIND_BOOL || one_in(3) ? 1 : -120;
  const int64_t high = low < 0 && one_in(2) ? -1 : 120;
  FOR_INDICES (index, array->shape) {
    double parts[2] = {(double)random_between(low, high), (double)random_between(low, high)};
    if (kind == PIT_KIND_BOOL && one_in(2)) parts[0] = 0;
    naive_convert(naive_address(&expected, &index), dtype, parts,
                  is_complex(dtype) ? PIT_C128 : PIT_F64);
  }
  store_expected(memory);
}

static pit_array random_numbers(watched *memory, pit_space space, pit_dtype dtype, pit_dims shape) {
  const pit_array array = random_view(memory, space, dtype, shape);
  store_random_numbers(memory, &array);
  return array;
}

static pit_dtype random_dtype(bool may_be_real, bool may_be_complex) {
  for (;;) {
    pit_dtype dtype = one_in(4) ? PIT_F32 : RANDOM_OF(numeric_dtypes);
    if (is_complex(dtype) ? may_be_complex : may_be_real) return dtype;
  }
}

static pit_dtype random_result_dtype(int operation, pit_dtype source) {
  if (!is_complex(source)) return one_in(4) ? PIT_F64 : random_dtype(true, true);
  /* Square roots may differ in the last bit of an f64. */
  return adds(operation) ? random_dtype(operation == PIT_SUM_SQUARES, true) : PIT_F32;
}

static pit_space mostly(pit_space space) {
  return one_in(5) ? (pit_space)random_between(0, SPACE_COUNT - 1) : space;
}

static void check_case(pit_space space, pit_dims shape, pit_dims result_shape) {
  const int operation = (int)random_between(0, OPERATIONS - 1);
  const pit_dtype dtype = random_dtype(true, operation != PIT_MIN && operation != PIT_MAX);
  pit_dtype other = one_in(2) ? dtype : random_dtype(!is_complex(dtype), is_complex(dtype));
  watched a_memory, b_memory, dst_memory;
  const pit_array a = random_numbers(&a_memory, space, dtype, shape);
  const pit_array b = random_numbers(&b_memory, mostly(space), other, shape);
  const pit_array dst =
      random_view(&dst_memory, mostly(space), random_result_dtype(operation, dtype), result_shape);
  note("operation %d, %s and %s to %s", operation, pit_dtype_name(dtype), pit_dtype_name(other),
       pit_dtype_name(dst.dtype));
  ASSERT_OK(run_operation(operation, &dst, &a, &b));
  const pit_array want = expected_view(&dst_memory, &dst);
  const pit_array want_a = expected_view(&a_memory, &a), want_b = expected_view(&b_memory, &b);
  naive_reduce(operation, &want, &want_a, operation >= DOT ? &want_b : &want_a);
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(&dst_memory);
  watch_end(&a_memory);
  watch_end(&b_memory);
  watch_end(&dst_memory);
}

static void check_random_cases(pit_space space, int count, int64_t most_elements) {
  FOR_CASES (count) {
    const int rank = (int)random_between(0, one_in(10) ? PIT_MAX_RANK : 4);
    const pit_dims shape = random_shape(rank, most_elements);
    pit_dims result_shape = one_in(5) ? PIT_SCALAR : shape;
    for (int axis = 0; axis < result_shape.rank; axis++)
      if (one_in(2)) result_shape.at[axis] = 1;
    check_case(space, shape, result_shape);
  }
}

TEST_SPACES(any_axes_of_any_view) {
  check_random_cases(space, space == PIT_HOST || space == PIT_DEVICE ? 500 : 50, 3000);
}

TEST_SPACES(long_reductions_run_in_parts) {
  const pit_dims shapes[][2] = {{PIT_DIMS(70001), PIT_SCALAR},
                                {PIT_DIMS(23001, 3), PIT_DIMS(1, 3)},
                                {PIT_DIMS(2, 35001), PIT_DIMS(2, 1)},
                                {PIT_DIMS(67, 1030), PIT_DIMS(1, 1030)},
                                {PIT_DIMS(1030, 3, 23), PIT_DIMS(1, 3, 1)},
                                {PIT_DIMS(33001, 2), PIT_DIMS(33001, 1)},
                                {PIT_DIMS(300, 250), PIT_DIMS(300, 1)},
                                {PIT_DIMS(70, 777), PIT_DIMS(70, 1)}};
  FOR_CASES (space == PIT_HOST || space == PIT_DEVICE ? 4 * COUNT_OF(shapes) : 2) {
    const pit_dims *pair = shapes[case_number % COUNT_OF(shapes)];
    check_case(space, pair[0], pair[1]);
  }
}

/* Integers of the whole range, except where f64 would round their products' sums. */
static void store_random_bits(watched *memory, int operation, pit_dtype dtype) {
  const bool rounds = adds(operation) && operation != PIT_SUM && PIT_DTYPE_BYTES(dtype) == 4;
  for (int64_t byte = 0; byte < memory->size_bytes; byte++) {
    const int64_t bits = one_in(4) ? 0x80 - random_between(0, 1) : random_between(-40, 255);
    memory->expected[byte] = (char)(rounds && byte % 4 > 1 ? 0 : bits < 0 ? bits % 2 : bits);
  }
  store_expected(memory);
}

/* `reduced` has a bit for each axis. */
static void check_dense_rows(pit_space space, int operation, pit_dtype dtype, pit_dims shape,
                             int halo, int reduced) {
  pit_dims result_shape = shape;
  for (int axis = 0; axis < 3; axis++)
    if (reduced >> axis & 1) result_shape.at[axis] = 1;
  pit_array arrays[2], from[2];
  watched memory[2], dst_memory;
  for (int side = 0; side < 2; side++) {
    const pit_alloc_options options = {.halo = PIT_DIMS(0, 0, halo), .pitch = PIT_PITCH_DENSE};
    ASSERT_OK(pit_alloc(&arrays[side], space, dtype, shape, &options));
    memory[side] = watch_array(&arrays[side]);
    if (pit_is_float(dtype) || one_in(2))
      store_random_numbers(&memory[side], &arrays[side]);
    else
      store_random_bits(&memory[side], operation, dtype);
  }
  pit_array b = arrays[1];
  if (one_in(2)) ASSERT_OK(pit_flip(&b, &b, (int)random_between(0, 1)));
  from[0] = expected_view(&memory[0], &arrays[0]);
  from[1] = operation >= DOT ? expected_view(&memory[1], &b) : from[0];
  const pit_dtype to = one_in(2) ? PIT_F64 : random_result_dtype(operation, dtype);
  const pit_array dst = random_view(&dst_memory, space, to, result_shape);
  note("operation %d, %s to %s", operation, pit_dtype_name(dtype), pit_dtype_name(to));
  ASSERT_OK(run_operation(operation, &dst, &arrays[0], &b));
  const pit_array want = expected_view(&dst_memory, &dst);
  naive_reduce(operation, &want, &from[0], &from[1]);
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(&dst_memory);
  watch_end(&dst_memory);
  for (int side = 0; side < 2; side++) {
    watch_end(&memory[side]);
    ASSERT_OK(pit_free(&arrays[side]));
  }
}

/* The GPU loads these 8 bytes at a time, whatever the rows' length and alignment. */
TEST(every_reduction_of_narrow_elements_in_rows) {
  static const pit_dtype dtypes[] = {PIT_BOOL, PIT_I8,  PIT_U8,  PIT_I16,  PIT_U16,
                                     PIT_I32,  PIT_U32, PIT_F16, PIT_BF16, PIT_F32};
  static const int halos[] = {0, 0, 8, 1, 2};
  const pit_dims shapes[] = {PIT_DIMS(17, 19, 24), PIT_DIMS(300, 3, 8), PIT_DIMS(1, 17, 400),
                             PIT_DIMS(1, 2, 2600)};
  FOR_CASES (12 * OPERATIONS * COUNT_OF(dtypes)) {
    pit_dims shape = RANDOM_OF(shapes);
    if (one_in(2)) shape.at[2] += random_between(1, 7);
    check_dense_rows(case_number / (OPERATIONS * COUNT_OF(dtypes)) % 4 ? PIT_DEVICE : PIT_HOST,
                     case_number % OPERATIONS, dtypes[case_number / OPERATIONS % COUNT_OF(dtypes)],
                     shape, RANDOM_OF(halos), (int)random_between(0, 7));
  }
}

TEST(sums_of_short_rows_without_gaps) {
  static const int64_t widths[] = {2, 3, 8, 19, 24, 32, 127};
  FOR_CASES (6 * COUNT_OF(widths)) {
    const int64_t width = widths[case_number / 6];
    check_dense_rows(PIT_DEVICE, PIT_SUM, case_number % 2 ? PIT_F32 : PIT_F64,
                     PIT_DIMS(3, random_between(50, 50 + 5000 / width), width), 0, 1 << 2);
  }
}

/* Short rows or a few planes, in whole tiles and parts of them. */
TEST(a_few_narrow_elements_give_each_result) {
  static const pit_dtype dtypes[] = {PIT_BOOL, PIT_I8,  PIT_U8,  PIT_I16,  PIT_U16,
                                     PIT_I32,  PIT_U32, PIT_F16, PIT_BF16, PIT_F32};
  pit_limits.tile_bytes = 0;
  FOR_CASES (4 * OPERATIONS * COUNT_OF(dtypes)) {
    const int64_t few = random_between(2, one_in(3) ? 15 : 4);
    const int64_t many = random_between(1024, one_in(4) ? 9000 : 2100),
                  outer = random_between(1, 2);
    const bool has_planes = one_in(2);
    check_dense_rows(PIT_DEVICE, case_number % OPERATIONS,
                     dtypes[case_number / OPERATIONS % COUNT_OF(dtypes)],
                     has_planes ? PIT_DIMS(outer, few, many) : PIT_DIMS(outer, many, few),
                     has_planes ? (int)random_between(0, 3) : 0, has_planes ? 1 << 1 : 1 << 2);
  }
  /* These are neither. */
  FOR_CASES (20) {
    check_dense_rows(PIT_DEVICE, PIT_MAX, PIT_U8, PIT_DIMS(2, 1500, 3), 0, 1 << 0 | 1 << 2);
    check_dense_rows(PIT_DEVICE, PIT_MAX, PIT_U8, PIT_DIMS(1, 1500, 3), 40, 1 << 2);
  }
  restore_limits();
#ifdef PIT_DOUBLE
  ASSERT(double_kernel_launches(PIT_KERNEL_FEW_ELEMENTS) > 50 || cases_are_reduced());
#endif
}

/* Some of the short fastest axes are kept, and the long one is not. */
TEST_SPACES(short_fast_axes_are_reduced_in_stages) {
  static const pit_dtype dtypes[] = {PIT_BOOL, PIT_I8,  PIT_U8,  PIT_I16,
                                     PIT_F16,  PIT_F32, PIT_I32, PIT_F64};
  pit_limits.tile_bytes = 0;
  FOR_CASES (space == PIT_HOST || space == PIT_DEVICE ? 150 : 10) {
    const int64_t few = random_between(2, one_in(4) ? 40 : 4), other = random_between(1, 7);
    const int64_t many = random_between(30, 12000 / few / other + 70);
    const bool is_outermost = one_in(2);
    const int reduced = is_outermost ? 1 | (int)random_between(0, 2) * 2 : 2 | one_in(2);
    check_dense_rows(space, (int)random_between(0, OPERATIONS - 1), RANDOM_OF(dtypes),
                     is_outermost ? PIT_DIMS(many, other, few) : PIT_DIMS(other, many, few),
                     one_in(6), reduced);
  }
  restore_limits();
}

static int64_t stage_bytes_of_pixels(pit_dtype dtype, int64_t pixels, int64_t colours,
                                     bool on_gpu) {
  const int64_t bytes = PIT_DTYPE_BYTES(dtype);
  pit_reduce_job job;
  pit_begin_job(&job, &(pit_recipe){PIT_TERM_REAL, PIT_F64, {dtype, dtype}, PIT_F64}, NULL, NULL,
                NULL);
  pit_add_job_axis(&job, &job.kept, (pit_job_axis){colours, {bytes, bytes}, sizeof(double)});
  pit_add_job_axis(&job, &job.reduced,
                   (pit_job_axis){pixels, {colours * bytes, colours * bytes}, 0});
  pit_end_job(&job);
  return pit_stage_bytes(&job, on_gpu);
}

TEST(stages_take_little_memory_and_only_where_they_pay) {
  ASSERT_EQ(stage_bytes_of_pixels(PIT_F32, 1 << 30, 3, false), 64 * 3 * 8);
  ASSERT_EQ(stage_bytes_of_pixels(PIT_U8, (1 << 30) + 1, 3, true), 4097 * 3 * 8);
  ASSERT_EQ(stage_bytes_of_pixels(PIT_F32, 30, 3, false), 0);
  ASSERT_EQ(stage_bytes_of_pixels(PIT_F32, 1 << 30, 64, false), 0);
  ASSERT_EQ(stage_bytes_of_pixels(PIT_F32, 1 << 30, 3, true), 0);
  ASSERT_EQ(stage_bytes_of_pixels(PIT_F16, 1 << 30, 3, true), 0);
  ASSERT_EQ(stage_bytes_of_pixels(PIT_U8, 1 << 30, 8, true), 0);
  ASSERT_EQ(stage_bytes_of_pixels(PIT_U8, 1 << 20, 3, true), 0);
  pit_limits.scratch_piece_bytes = 64 * 3 * 8 - 1;
  ASSERT_EQ(stage_bytes_of_pixels(PIT_F32, 1 << 30, 3, false), 0);
  restore_limits();
}

TEST(reductions_too_large_for_one_launch) {
  const pit_limit_table usual = pit_limits;
  pit_limits.launch_slots = 64;
  check_random_cases(PIT_DEVICE, 60, 1000);
  pit_limits = usual;
}
