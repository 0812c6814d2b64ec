/* The real library with no GPU to use: built without CUDA, without a driver, or with none visible.
 */
#include "support/support.h"

__attribute__((constructor)) static void hide_gpus(void) { setenv("CUDA_VISIBLE_DEVICES", "", 1); }

#define ASSERT_NEEDS_GPU(call) ASSERT_REFUSED(call, PIT_ERROR_NO_DEVICE, "GPU")

TEST_EACH(memory_that_needs_a_gpu_is_refused, number, 3) {
  static const pit_field field = {.name = "x", .dtype = PIT_F32};
  const pit_space space = PIT_PINNED + number;
  pit_array host = iota(PIT_HOST, PIT_F32, PIT_DIMS(3), NULL), array;
  ASSERT_NEEDS_GPU(pit_alloc(&array, space, PIT_F32, host.shape, NULL));
  ASSERT_NEEDS_GPU(pit_alloc(&array, space, PIT_F32, PIT_DIMS(0), NULL));
  ASSERT_NEEDS_GPU(pit_alloc_async(&array, PIT_F32, host.shape, NULL, NULL));
  ASSERT_NEEDS_GPU(pit_wrap(&array, host.data, space, PIT_F32, host.shape, NULL));
  ASSERT_NEEDS_GPU(pit_levels_alloc(&(pit_levels){0}, 2, space, PIT_F32, host.shape, NULL));
  ASSERT_NEEDS_GPU(
      pit_ragged_alloc(&(pit_ragged){0}, space, PIT_F32, &(int64_t){3}, 1, NULL, NULL));
  ASSERT_NEEDS_GPU(pit_deep_copy(&(pit_deep){0}, space, &host, NULL, 0, NULL));
  ASSERT_NEEDS_GPU(pit_records_alloc(&(pit_records){0}, space, &(pit_record_type){&field, 1, 4, 0},
                                     PIT_SOA, host.shape));
  ASSERT_OK(pit_free(&host));
  ASSERT_EQ(pit_live_arrays(NULL, 0), 0);
}

TEST(there_is_nothing_to_wait_for_or_to_give_back) {
  ASSERT_EQ(pit_device_count(), 0);
  ASSERT_OK(pit_sync(NULL));
  ASSERT_OK(pit_trim());
}
