/* Two GPUs, with and without peer access. */
#include "common.h"

static void use_device(int device) { ASSERT_CUDA(cudaSetDevice(device)); }

static void assert_device(int expected) {
  int device;
  ASSERT_CUDA(cudaGetDevice(&device));
  ASSERT_EQ(device, expected);
  ASSERT_CUDA(cudaPeekAtLastError());
}

static int use_any_device(void) {
  int device = one_in(2);
  use_device(device);
  return device;
}

TEST(arrays_know_their_device) {
  use_device(1);
  pit_array array = allocated(PIT_DEVICE, PIT_F32, PIT_DIMS(9), NULL), wrapped, pooled;
  pit_stream stream = new_stream();
  use_device(0);
  ASSERT_OK(pit_wrap(&wrapped, array.data, PIT_DEVICE, PIT_F32, array.shape, NULL));
  ASSERT_OK(pit_alloc_async(&pooled, PIT_F32, array.shape, NULL, stream));
  ASSERT(array.device == 1 && wrapped.device == 1);
  ASSERT_EQ(pooled.device, 0); /* the current device, whichever the stream is on */
  ASSERT_OK(pit_copy(&array, &pooled, stream));
  ASSERT_OK(pit_free(&array));
  ASSERT_OK(pit_free_async(&pooled, stream));
  ASSERT_OK(pit_trim());
  end_stream(stream);
  assert_device(0);
}

/* The source, the destination, the stream and the caller are each on either device. */
static void check_across_devices(pit_space to, pit_space from) {
  randomise_limits();
  trial copy;
  pit_dims shape = random_shape(3, 3000);
  use_any_device();
  copy.dst = random_view(&copy.to, to, one_in(2) ? PIT_F32 : PIT_F64, shape);
  use_any_device();
  copy.src = random_view(&copy.from, from, PIT_F32, shape);
  use_any_device();
  pit_stream own = new_stream(), streams[] = {own, NULL, cudaStreamPerThread};
  pit_stream stream = RANDOM_OF(streams);
  int device = use_any_device();

  pit_array reversed = flipped(copy.src, 1), src_twin = expected_view(&copy.from, &copy.src);
  expect_copy(&copy.from, &copy.src, &copy.from, &reversed);
  expect_trial(&copy);
  naive_fill(&src_twin, PIT_F32, &(float){3});
  note_copy(&copy.dst, &copy.src);
  ASSERT_OK(pit_copy(&copy.src, &reversed, stream));
  ASSERT_OK(pit_copy(&copy.dst, &copy.src, stream));
  ASSERT_OK(pit_fill(&copy.src, PIT_F32, &(float){3}, stream));
  ASSERT_OK(pit_sync(stream));
  assert_device(device);
  end_trial(&copy);
  end_stream(own);
}

TEST_EACH(work_keeps_its_order_across_devices, peers, 2) {
  double_settings.peer_access = peers;
  FOR_CASES (60) check_across_devices(PIT_DEVICE, PIT_DEVICE);
  FOR_CASES (120)
    check_across_devices((pit_space)random_between(0, 3), (pit_space)random_between(0, 3));
}

TEST_EACH(only_memory_that_a_peer_cannot_reach_is_staged, variant, 4) {
  bool pooled = variant / 2;
  double_settings.peer_access = variant % 2;
  pit_array src, dst = allocated(PIT_DEVICE, PIT_F32, PIT_DIMS(40, 40), NULL);
  use_device(1);
  ASSERT_OK(pooled ? pit_alloc_async(&src, PIT_F32, dst.shape, NULL, NULL)
                   : pit_alloc(&src, PIT_DEVICE, PIT_F32, dst.shape, NULL));
  watched from = watch_array(&src);
  poison(&from);
  check_array_copy(&dst, transposed(src));
  ASSERT_EQ(double_count().peak_bytes[DOUBLE_PINNED] > 0, pooled || !double_settings.peer_access);
  watch_end(&from);
  ASSERT_OK(pit_free(&src));
  ASSERT_OK(pit_free(&dst));
}

TEST_SPACES(freeing_waits_for_every_device_that_uses_the_array) {
  double_settings.peer_access = true;
  pit_array src = iota(space, PIT_I32, PIT_DIMS(30, 30), NULL), turned = transposed(src);
  use_device(1);
  pit_array dst = allocated(PIT_DEVICE, PIT_I32, src.shape, NULL);
  pit_stream stream = new_stream();
  ASSERT_OK(pit_copy(&dst, &turned, stream));
  use_device(0);
  ASSERT_OK(pit_free(&src));
  end_stream(stream);
  ASSERT_EQ(value_at(&dst, PIT_DIMS(0, 1)), 30);
  ASSERT_OK(pit_free(&dst));
}
