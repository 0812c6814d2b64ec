/* Arrays past 4 GiB and past 2^32 elements, checked at sampled places. */
#include "common.h"

enum { SAMPLES = 300, PERIOD_BYTES = 1000003 };

/* Repeats random bytes with a prime period, so that an offset that wraps reads other values. */
static pit_array patterned(pit_dtype dtype, pit_dims shape) {
  pit_array array;
  pit_alloc_options options = {.pitch = PIT_PITCH_DENSE, .skip_zeroing = true};
  ASSERT_OK(pit_alloc(&array, PIT_DEVICE, dtype, shape, &options));
  static char period[PERIOD_BYTES];
  random_bytes(period, PERIOD_BYTES);
  write_bytes(array.data, PIT_DEVICE, period, PERIOD_BYTES);
  int64_t size_bytes = naive_count(shape) * PIT_DTYPE_BYTES(dtype);
  for (int64_t done = PERIOD_BYTES; done < size_bytes; done *= 2)
    ASSERT_CUDA(cudaMemcpy((char *)array.data + done, array.data,
                           (size_t)(2 * done < size_bytes ? done : size_bytes - done),
                           cudaMemcpyDeviceToDevice));
  return array;
}

/* The first sample is the last element. The others favour the ends of each axis. */
static pit_dims sample(pit_dims shape, int number) {
  for (int axis = 0; axis < shape.rank; axis++) {
    int64_t last = shape.at[axis] - 1;
    shape.at[axis] = number == 0 || one_in(4) ? last : one_in(6) ? 0 : random_between(0, last);
  }
  return shape;
}

static void assert_samples_match(const pit_array *dst, const pit_array *src) {
  for (int number = 0; number < SAMPLES; number++) {
    pit_dims index = sample(dst->shape, number);
    uint64_t given = 0, found = 0, expected = 0;
    read_bytes(&given, naive_address(src, &index), src->space, PIT_DTYPE_BYTES(src->dtype));
    read_bytes(&found, naive_address(dst, &index), dst->space, PIT_DTYPE_BYTES(dst->dtype));
    naive_convert(&expected, dst->dtype, &given, src->dtype);
    ASSERT_EQ(found, expected);
  }
}

static void check_samples(pit_array dst, pit_array src) {
  note_copy(&dst, &src);
  ASSERT_OK(pit_copy(&dst, &src, NULL));
  assert_samples_match(&dst, &src);
}

static void check_sampled_fill(const pit_array *dst) {
  int32_t value = 77;
  pit_array everywhere = {.data = &value, .shape = dst->shape, .dtype = PIT_I32};
  ASSERT_OK(pit_fill(dst, PIT_I32, &value, NULL));
  assert_samples_match(dst, &everywhere);
}

static const struct {
  pit_dtype dtype;
  pit_dims shape;
} arrays[] = {{PIT_F32, {2, {23200, 23200}}},     {PIT_U8, {2, {46341, 46341}}},
              {PIT_U8, {3, {3, 40000, 40000}}},   {PIT_F32, {3, {1031, 1025, 1027}}},
              {PIT_U8, {1, {4294967296 + 1001}}}, {PIT_U8, {2, {1500000001, 3}}}};

TEST_EACH(large_arrays_are_copied_permuted_converted_and_filled, number, COUNT_OF(arrays)) {
  pit_array src = patterned(arrays[number].dtype, arrays[number].shape);
  pit_array dst = allocated(PIT_DEVICE, src.dtype, src.shape, NULL);
  int last = src.shape.rank - 1;
  int64_t width = src.shape.at[last];
  check_samples(dst, src);
  check_samples(dst, flipped(src, 0));
  check_samples(sliced(dst, last, 1, width, 1), sliced(src, last, 0, width - 1, 1));
  check_sampled_fill(&dst);
  ASSERT_OK(pit_free(&dst));

  dst = allocated(PIT_DEVICE, src.dtype, transposed(src).shape, NULL);
  check_samples(dst, transposed(src));
  ASSERT_OK(pit_free(&dst));
  dst = allocated(PIT_DEVICE, PIT_F16, src.shape, NULL);
  check_samples(dst, src);
  ASSERT_OK(pit_free(&dst));
  ASSERT_OK(pit_free(&src));
}

TEST(a_large_array_is_transposed_in_place) {
  pit_array src = patterned(PIT_U8, PIT_DIMS(66001, 66001));
  pit_array dst = allocated(PIT_DEVICE, PIT_U8, src.shape, NULL);
  pit_array turned = transposed(dst), expected = transposed(src);
  check_samples(dst, src);
  ASSERT_OK(pit_copy(&dst, &turned, NULL));
  assert_samples_match(&dst, &expected);
  ASSERT_OK(pit_free(&dst));
  ASSERT_OK(pit_free(&src));
  ASSERT_OK(pit_trim());
}

TEST(a_large_array_goes_to_the_host_and_back) {
  pit_array device = patterned(PIT_U8, PIT_DIMS(3, 38001, 38001));
  pit_array host = allocated(PIT_HOST, PIT_U8, device.shape, NULL);
  check_samples(host, device);
  check_samples(flipped(device, 1), host);
  ASSERT_OK(pit_free(&host));
  ASSERT_OK(pit_free(&device));
}

/* These strides pass both 32 bits and the largest pitch that CUDA's own copy takes. */
TEST(a_few_rows_may_lie_gigabytes_apart) {
  pit_array src = patterned(PIT_U8, PIT_DIMS(2, 4294967296 + 4096));
  pit_array rows = sliced(src, 1, 5, 100005, 1);
  for (pit_space space = 0; space < SPACE_COUNT; space++) {
    pit_array near = allocated(space, PIT_U8, rows.shape, NULL);
    ASSERT_OK(pit_copy(&near, &rows, NULL));
    ASSERT_OK(pit_sync(NULL));
    assert_samples_match(&near, &rows);
    check_samples(sliced(src, 1, 200000, 300000, 1), near);
    ASSERT_OK(pit_free(&near));
  }
  ASSERT_OK(pit_free(&src));
}
