/* Reductions of special values, in special places, and those that are refused. */
#include "reference.h"

#include <math.h>

static const pit_dtype float_dtypes[] = {PIT_F16, PIT_BF16, PIT_F32, PIT_F64};

static double real_result(int operation, const pit_array *a, const pit_array *b) {
  double result = -1;
  pit_array dst;
  ASSERT_OK(pit_wrap(&dst, &result, PIT_HOST, PIT_F64, PIT_SCALAR, NULL));
  ASSERT_OK(run_operation(operation, &dst, a, b));
  return result;
}

static void set_element(const pit_array *array, pit_dims index, double value) {
  char bytes[16];
  naive_convert(bytes, array->dtype, &value, PIT_F64);
  write_bytes(naive_address(array, &index), array->space, bytes, PIT_DTYPE_BYTES(array->dtype));
}

TEST_SPACES(a_box_of_rank_4_sums_to_8640) {
  pit_array array = iota(space, PIT_I32, PIT_DIMS(3, 4, 5, 6), NULL), box;
  ASSERT_OK(pit_box(&box, &array, PIT_DIMS(1, 1, 1, 2), PIT_DIMS(3, 3, 4, 5)));
  ASSERT(real_result(PIT_SUM, &box, NULL) == 8640);
  ASSERT_OK(pit_free(&array));
}

TEST_SPACES(nan_counts_inside_but_not_in_padding_or_halo) {
  FOR_CASES (8) {
    pit_array array;
    ASSERT_OK(pit_alloc(&array, space, float_dtypes[case_number % 4], PIT_DIMS(9, 37),
                        &(pit_alloc_options){.halo = PIT_DIMS(1, 1), .min_pitch_bytes = 512}));
    watched memory = watch_array(&array);
    memset(memory.expected, 0xff, (size_t)memory.size_bytes);
    store_expected(&memory);
    ASSERT_OK(pit_fill(&array, PIT_F64, &(double){-2}, NULL));
    const double expected[] = {-2 * 9 * 37, -2, -2, 2, 4 * 9 * 37, 4 * 9 * 37, 0};
    for (int operation = 0; operation < OPERATIONS; operation++)
      ASSERT(real_result(operation, &array, &array) == expected[operation]);
    const pit_dims index = PIT_DIMS(random_between(0, 8), random_between(0, 36));
    write_bytes(naive_address(&array, &index), space,
                (const char *)&(uint64_t){case_number < 4 ? UINT64_MAX : INT64_MAX} + 8 -
                    PIT_DTYPE_BYTES(array.dtype),
                PIT_DTYPE_BYTES(array.dtype));
    for (int operation = 0; operation < OPERATIONS; operation++)
      ASSERT(isnan(real_result(operation, &array, &array)));
    set_element(&array, index, -INFINITY);
    ASSERT(real_result(PIT_MIN, &array, NULL) == -INFINITY);
    ASSERT(real_result(PIT_MAX, &array, NULL) == -2);
    ASSERT(real_result(PIT_MAX_ABS, &array, NULL) == INFINITY);
    watch_end(&memory);
    ASSERT_OK(pit_free(&array));
  }
}

TEST_SPACES(one_element_anywhere_in_a_long_row_decides) {
  enum { COUNT = 333 };
  FOR_CASES (COUNT_OF(float_dtypes)) {
    pit_array array;
    ASSERT_OK(pit_alloc(&array, space, float_dtypes[case_number], PIT_DIMS(COUNT), NULL));
    for (int place = 0; place < COUNT; place += space == PIT_HOST ? 1 : 83) {
      set_element(&array, PIT_DIMS(place), -3);
      ASSERT(real_result(PIT_MIN, &array, NULL) == -3);
      ASSERT(real_result(PIT_MAX_ABS, &array, NULL) == 3);
      ASSERT(real_result(DOT, &array, &array) == 9);
      set_element(&array, PIT_DIMS(place), 3);
      ASSERT(real_result(PIT_MAX, &array, NULL) == 3);
      set_element(&array, PIT_DIMS(place), NAN);
      for (int operation = 0; operation < OPERATIONS; operation++)
        ASSERT(isnan(real_result(operation, &array, &array)));
      set_element(&array, PIT_DIMS(place), 0);
    }
    ASSERT_OK(pit_free(&array));
  }
}

TEST_SPACES(negative_zero_is_below_zero) {
  FOR_CASES (8) {
    pit_array array;
    ASSERT_OK(pit_alloc(&array, space, float_dtypes[case_number / 2], PIT_DIMS(999), NULL));
    const double most = case_number % 2 ? 0.0 : -0.0;
    ASSERT_OK(pit_fill(&array, PIT_F64, &most, NULL));
    ASSERT_OK(pit_sync(NULL));
    set_element(&array, PIT_DIMS(random_between(0, 998)), -most);
    ASSERT(signbit(real_result(PIT_MIN, &array, NULL)));
    ASSERT(!signbit(real_result(PIT_MAX, &array, NULL)));
    ASSERT_OK(pit_free(&array));
  }
}

TEST_SPACES(every_16_bit_float_is_its_own_extreme) {
  enum { COUNT = 1 << 16, ROWS = 16 };
  pit_array row = iota(space, PIT_U16, PIT_DIMS(1, COUNT), NULL), rows, found, wanted;
  ASSERT_OK(pit_alloc(&found, PIT_HOST, PIT_F64, row.shape, NULL));
  ASSERT_OK(pit_alloc(&wanted, PIT_HOST, PIT_F64, row.shape, NULL));
  FOR_CASES (space == PIT_HOST || space == PIT_DEVICE ? 4 : 1) {
    ASSERT_OK(pit_reinterpret(&rows, &row, float_dtypes[case_number % 2]));
    ASSERT_OK(pit_copy(&wanted, &rows, NULL));
    ASSERT_OK(pit_broadcast(&rows, &rows, PIT_DIMS(ROWS, COUNT)));
    ASSERT_OK(pit_reduce(&found, &rows, case_number < 2 ? PIT_MIN : PIT_MAX, NULL));
    ASSERT(memcmp(found.data, wanted.data, COUNT * sizeof(double)) == 0);
  }
  ASSERT_OK(pit_free(&wanted));
  ASSERT_OK(pit_free(&found));
  ASSERT_OK(pit_free(&row));
}

TEST_SPACES(moduli_of_c64_neither_overflow_nor_hide_nan) {
  pit_array array;
  ASSERT_OK(pit_alloc(&array, space, PIT_C64, PIT_DIMS(300), NULL));
  const float numbers[][2] = {{0x3p125F, -0x4p125F}, {-0x3p-149F, 0x4p-149F}, {INFINITY, NAN}};
  const double moduli[] = {0x5p125, 0x5p-149};
  FOR_CASES (COUNT_OF(numbers)) {
    write_bytes(naive_address(&array, &PIT_DIMS(177)), space, numbers[case_number],
                sizeof *numbers);
    const double found = real_result(PIT_MAX_ABS, &array, NULL);
    ASSERT(case_number < COUNT_OF(moduli) ? found == moduli[case_number] : isnan(found));
  }
  ASSERT_OK(pit_free(&array));
}

TEST_SPACES(integers_keep_all_64_bits) {
  const int64_t values[] = {INT64_MAX - 1, INT64_MIN, 7, INT64_MAX};
  pit_array array, flipped, dst;
  ASSERT_OK(pit_alloc(&array, space, PIT_I64, PIT_DIMS(4), NULL));
  write_bytes(array.data, space, values, sizeof values);
  ASSERT_OK(pit_flip(&flipped, &array, 0));
  const uint64_t top = (uint64_t)1 << 63;
  const uint64_t expected[] = {top + 4, top, top - 1, top, 4 + 49 + 1, 4, top + 7};
  uint64_t result;
  ASSERT_OK(pit_wrap(&dst, &result, PIT_HOST, PIT_U64, PIT_SCALAR, NULL));
  for (int operation = 0; operation < OPERATIONS; operation++) {
    ASSERT_OK(run_operation(operation, &dst, &array, &flipped));
    ASSERT_EQ(result, expected[operation]);
  }
  ASSERT_OK(pit_free(&array));
}

TEST_SPACES(sums_are_accurate_and_repeat_exactly) {
  enum { COUNT = 200000 };
  pit_array host, array;
  ASSERT_OK(pit_alloc(&host, PIT_HOST, PIT_F64, PIT_DIMS(COUNT), NULL));
  ASSERT_OK(pit_alloc(&array, space, PIT_F64, PIT_DIMS(COUNT), NULL));
  long double exact = 0;
  for (int next = 0; next < COUNT; next++)
    exact += ((double *)host.data)[next] = 1.0 / (double)random_between(1, 1000);
  ASSERT_OK(pit_copy(&array, &host, NULL));
  const double first = real_result(PIT_SUM, &array, NULL);
  ASSERT(fabsl(first - exact) < 1e-14 * exact);
  for (int threads = 3; threads >= 0; threads--) {
    ASSERT_OK(pit_set_threads(threads));
    ASSERT(real_result(PIT_SUM, &array, NULL) == first);
  }
  ASSERT_OK(pit_free(&array));
  ASSERT_OK(pit_free(&host));
}

TEST_SPACES(the_result_may_lie_in_the_source) {
  pit_array array = iota(space, PIT_F64, PIT_DIMS(3, 2000), NULL), row;
  ASSERT_OK(pit_slice(&row, &array, 0, 1, 2, 1));
  ASSERT_OK(pit_flip(&row, &row, 1));
  ASSERT_OK(pit_reduce(&row, &array, PIT_SUM, NULL));
  ASSERT_OK(pit_sync(NULL));
  for (int x = 0; x < 2000; x += 111) ASSERT_EQ(value_at(&row, PIT_DIMS(0, x)), 3 * x + 6000);
  ASSERT_OK(pit_free(&array));
}

TEST_SPACES(broadcast_and_empty_sources) {
  pit_array array = iota(space, PIT_F32, PIT_DIMS(1, 5), NULL), view, dst;
  ASSERT_OK(pit_broadcast(&view, &array, PIT_DIMS(7, 3, 5)));
  ASSERT(real_result(PIT_SUM, &view, NULL) == 7 * 3 * 10);
  ASSERT_OK(pit_slice(&view, &array, 0, 0, 0, 1));
  ASSERT(real_result(PIT_SUM, &view, NULL) == 0);
  ASSERT(real_result(MAX_DIFFERENCE, &view, &view) == 0);
  ASSERT_REFUSED(pit_reduce(&array, &view, PIT_MIN, NULL), PIT_ERROR_SHAPE, "minimum");
  ASSERT_OK(pit_slice(&dst, &view, 1, 0, 1, 1));
  ASSERT_OK(pit_reduce(&dst, &view, PIT_MIN, NULL));
  ASSERT_OK(pit_free(&array));
}

TEST(a_captured_reduction_leaves_its_result_on_the_device) {
  pit_array array = iota(PIT_DEVICE, PIT_F32, PIT_DIMS(300, 200), NULL), total, on_host;
  ASSERT_OK(pit_alloc(&total, PIT_DEVICE, PIT_F64, PIT_SCALAR, NULL));
  ASSERT_OK(pit_wrap(&on_host, &(double){0}, PIT_HOST, PIT_F64, PIT_SCALAR, NULL));
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ASSERT_REFUSED(pit_reduce(&on_host, &array, PIT_SUM, stream), PIT_ERROR_CAPTURE, "captured");
  ASSERT_OK(pit_reduce(&total, &array, PIT_SUM, stream));
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  ASSERT_CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  for (int32_t value = 1; value <= 2; value++) {
    ASSERT_OK(pit_fill(&array, PIT_I32, &value, stream));
    ASSERT_CUDA(cudaGraphLaunch(runnable, stream));
    ASSERT_OK(pit_sync(stream));
    ASSERT_EQ(value_at(&total, PIT_SCALAR), value * 300 * 200);
  }
  ASSERT_CUDA(cudaGraphExecDestroy(runnable));
  ASSERT_CUDA(cudaGraphDestroy(graph));
  ASSERT_CUDA(cudaStreamDestroy(stream));
  ASSERT_OK(pit_free(&total));
  ASSERT_OK(pit_free(&array));
}

TEST_SPACES(refused_reductions_change_nothing) {
  pit_array a = iota(space, PIT_F32, PIT_DIMS(3, 2), NULL), view;
  pit_array dst = iota(space, PIT_F32, PIT_DIMS(1, 4), NULL), scalar, pairs;
  watched memory = watch_array(&dst);
  ASSERT_OK(pit_select(&scalar, &dst, 0, 0));
  ASSERT_REFUSED(pit_reduce(&scalar, &a, PIT_SUM, NULL), PIT_ERROR_SHAPE, "rank 0 or 2, found 1");
  ASSERT_REFUSED(pit_reduce(&dst, &a, PIT_SUM, NULL), PIT_ERROR_SHAPE, "extent 1 or 2, found 4");
  ASSERT_OK(pit_select(&scalar, &scalar, 0, 1));
  ASSERT_REFUSED(pit_reduce(&scalar, &a, DOT, NULL), PIT_ERROR_ARGUMENT, "found 5");
  ASSERT_REFUSED(pit_reduce(NULL, &a, PIT_SUM, NULL), PIT_ERROR_ARGUMENT, "destination");
  ASSERT_REFUSED(pit_dot(&scalar, &a, NULL, NULL), PIT_ERROR_ARGUMENT, "pit_dot: b");
  ASSERT_REFUSED(pit_dot(&scalar, &a, &dst, NULL), PIT_ERROR_SHAPE, "expected extent 3, found 1");
  ASSERT_OK(pit_read_only(&view, &scalar));
  ASSERT_REFUSED(pit_reduce(&view, &a, PIT_SUM, NULL), PIT_ERROR_READ_ONLY, "read-only");
  ASSERT_OK(pit_broadcast(&view, &scalar, PIT_DIMS(3, 1)));
  ASSERT(pit_reduce(&view, &a, PIT_SUM, NULL) != PIT_OK);
  ASSERT_OK(pit_reinterpret(&view, &a, PIT_OPAQUE(8)));
  ASSERT_REFUSED(pit_reduce(&scalar, &view, PIT_SUM, NULL), PIT_ERROR_DTYPE, "opaque");
  ASSERT_OK(pit_reinterpret(&pairs, &a, PIT_C64));
  ASSERT_REFUSED(pit_reduce(&scalar, &pairs, PIT_MAX, NULL), PIT_ERROR_DTYPE, "order");
  ASSERT_REFUSED(pit_reduce(&scalar, &pairs, PIT_SUM, NULL), PIT_ERROR_DTYPE, "c64");
  ASSERT_OK(pit_select(&view, &a, 1, 0));
  ASSERT_REFUSED(pit_max_difference(&scalar, &pairs, &view, NULL), PIT_ERROR_DTYPE, "c64 and f32");
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(&memory);
  watch_end(&memory);
  ASSERT_OK(pit_free(&dst));
  ASSERT_OK(pit_free(&a));
}

#ifdef PIT_DOUBLE
TEST(a_failed_allocation_leaves_the_result_and_leaks_nothing) {
  pit_array a = iota(PIT_DEVICE, PIT_F32, PIT_DIMS(60000), NULL), dst;
  double result = -1;
  ASSERT_OK(pit_wrap(&dst, &result, PIT_HOST, PIT_F64, PIT_SCALAR, NULL));
  for (int skip = 0; skip < 2; skip++) {
    double_fail("cudaMallocFromPool", skip, 1);
    ASSERT_REFUSED(pit_reduce(&dst, &a, PIT_SUM, NULL), PIT_ERROR_MEMORY, "pit_reduce");
    ASSERT_OK(pit_sync(NULL));
    ASSERT(result == -1);
    ASSERT_EQ(double_count().live_bytes[DOUBLE_POOLED], 0);
  }
  ASSERT_OK(pit_free(&a));
}
#endif
