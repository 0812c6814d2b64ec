/* What the library takes from CUDA, by the double's counters, and what it does with less. */
#include "common.h"
#include "kernel.h"

static void do_host_work(void) {
  pit_stream invalid = (pit_stream) & (char){0};
  pit_array array = iota(PIT_HOST, PIT_F32, PIT_DIMS(700, 700), NULL), turned = transposed(array);
  pit_array dst[] = {array, array}, src[] = {turned, turned};
  pit_plan *plan;
  ASSERT_OK(pit_copy(&array, &turned, invalid));
  ASSERT_OK(pit_copy_many(dst, src, 2, invalid));
  ASSERT_EQ(value_at(&array, PIT_DIMS(0, 1)), 700);
  ASSERT_OK(pit_plan_create(&plan, dst, src, 1));
  ASSERT_OK(pit_plan_run(plan, invalid));
  ASSERT_EQ(value_at(&array, PIT_DIMS(0, 1)), 1);
  pit_plan_destroy(plan);
  ASSERT_OK(pit_fill(&array, PIT_I32, &(int32_t){1}, invalid));
  ASSERT_OK(pit_free_async(&array, invalid));
}

TEST(host_work_never_calls_cuda) {
  do_host_work();
  ASSERT_EQ(double_count().calls, 0);
}

TEST(without_a_driver_only_the_host_works) {
  double_settings.device_count = 0;
  pit_array array;
  ASSERT_EQ(pit_device_count(), 0);
  for (pit_space space = PIT_PINNED; space <= PIT_MANAGED; space++) {
    ASSERT_REFUSED(pit_alloc(&array, space, PIT_U8, PIT_DIMS(1), NULL), PIT_ERROR_NO_DEVICE, "GPU");
    ASSERT_REFUSED(pit_wrap(&array, &array, space, PIT_U8, PIT_DIMS(1), NULL), PIT_ERROR_NO_DEVICE,
                   "GPU");
  }
  ASSERT_OK(pit_sync(NULL));
  ASSERT_OK(pit_trim());
  do_host_work();
}

TEST(staging_is_made_late_stays_bounded_and_is_given_back) {
  enum { STREAMS = 12 };
  trial copy = dense_trial(PIT_DEVICE, PIT_HOST, PIT_OPAQUE(4096), PIT_DIMS(6000));
  pit_stream streams[STREAMS];
  ASSERT_EQ(double_count().peak_bytes[DOUBLE_PINNED], 0);
  for (int i = 0; i < STREAMS; i++) {
    streams[i] = new_stream();
    ASSERT_OK(pit_copy(&copy.dst, &copy.src, streams[i]));
  }
  for (int i = 0; i < STREAMS; i++) end_stream(streams[i]);
  ASSERT(double_count().live_bytes[DOUBLE_PINNED] > 0);
  ASSERT(double_count().peak_bytes[DOUBLE_PINNED] <= 128 << 20);
  ASSERT_OK(pit_trim());
  ASSERT_EQ(double_count().live_bytes[DOUBLE_PINNED], 0);
  ASSERT_EQ(double_count().live_events, 0);
  expect_trial(&copy);
  end_trial(&copy);
}

TEST(familiar_overlaps_need_little_scratch) {
  watched memory;
  pit_array a = dense_view(&memory, PIT_DEVICE, PIT_F32, PIT_DIMS(256, 256));
  pit_limits.scratch_piece_bytes = memory.size_bytes / 64;
  check_copy(&memory, sliced(a, 0, 2, 256, 1), &memory, sliced(a, 0, 0, 254, 1));
  check_copy(&memory, a, &memory, flipped(a, 0));
  check_copy(&memory, a, &memory, transposed(a));
  ASSERT(double_count().peak_bytes[DOUBLE_POOLED] > 0);
  ASSERT(double_count().peak_bytes[DOUBLE_POOLED] <= memory.size_bytes / 8);
  ASSERT_EQ(double_count().live_bytes[DOUBLE_POOLED], 0);
  watch_end(&memory);
}

TEST(without_scratch_nothing_is_written) {
  watched memory;
  pit_array a = dense_view(&memory, PIT_DEVICE, PIT_F32, PIT_DIMS(90, 90));
  pit_array turned = flipped(transposed(a), 0);
  pit_array dst[] = {selected(a, 0, 0), a}, src[] = {selected(a, 0, 1), turned};
  double_fail("cudaMalloc", 0, INT64_MAX);
  ASSERT_REFUSED(pit_copy_many(dst, src, 2, NULL), PIT_ERROR_MEMORY, "scratch");
  ASSERT_AS_EXPECTED(&memory);
  watch_end(&memory);
}

TEST(every_kernel_is_loaded_once_in_each_life_of_a_device) {
  for (int life = 1; life <= 2; life++) {
    watched memory;
    pit_array a = dense_view(&memory, PIT_DEVICE, PIT_F32, PIT_DIMS(9));
    for (int launch = 0; launch < 2; launch++) {
      check_copy(&memory, a, &memory, flipped(a, 0));
      ASSERT_EQ(double_calls("cudaFuncGetAttributes"), life * PIT_KERNEL_COUNT);
    }
    watch_end(&memory);
    ASSERT_CUDA(cudaDeviceReset());
  }
}

TEST(without_kernels_nothing_is_written) {
  watched memory;
  pit_array rows = dense_view(&memory, PIT_DEVICE, PIT_F32, PIT_DIMS(2, 90));
  pit_array first = selected(rows, 0, 0), second = selected(rows, 0, 1);
  pit_array dst[] = {first, second}, src[] = {second, flipped(first, 0)};
  double_fail("cudaFuncGetAttributes", 0, INT64_MAX);
  ASSERT_REFUSED(pit_copy_many(dst, src, 2, NULL), PIT_ERROR_CUDA, "loading the kernels");
  ASSERT_AS_EXPECTED(&memory);
  watch_end(&memory);
}

TEST(the_pool_never_waits_and_keeps_memory_until_trimmed) {
  pit_array array;
  pit_stream stream = new_stream();
  ASSERT_OK(pit_alloc_async(&array, PIT_F32, PIT_DIMS(30, 127), NULL, stream));
  ASSERT_EQ(array.stride_bytes[0], 512);
  ASSERT_EQ((uintptr_t)array.data % 512, 0);
  ASSERT_OK(pit_free_async(&array, stream));
  ASSERT_EQ(double_count().waits, 0);
  end_stream(stream);
  ASSERT(double_count().pool_idle_bytes >= (int64_t)30 * 512);
  ASSERT_OK(pit_trim());
  ASSERT_EQ(double_count().pool_idle_bytes + double_count().live_bytes[DOUBLE_POOLED], 0);
}

TEST_EACH(what_the_pool_keeps_makes_room_for_other_arrays, for_texels, 2) {
  pit_array array;
  pit_cuda_array texels;
  const pit_dims most = PIT_DIMS(150, 512);
  double_settings.capacity_bytes = 100000;
  ASSERT_OK(pit_alloc_async(&array, PIT_U8, most, NULL, NULL));
  ASSERT_OK(pit_free_async(&array, NULL));
  ASSERT_OK(for_texels ? pit_cuda_array_alloc(&texels, PIT_ARRAY_2D, PIT_U8, most)
                       : pit_alloc(&array, PIT_DEVICE, PIT_U8, most, NULL));
  ASSERT_OK(for_texels ? pit_cuda_array_free(&texels) : pit_free(&array));
}

TEST(a_device_copy_is_one_launch_that_neither_waits_nor_allocates) {
  trial copy = dense_trial(PIT_DEVICE, PIT_DEVICE, PIT_F32, PIT_DIMS(20, 20));
  pit_array turned = transposed(copy.src);
  double_counters before = double_count();
  ASSERT_OK(pit_copy(&copy.dst, &turned, NULL));
  double_counters after = double_count();
  ASSERT(after.waits == before.waits && after.allocations == before.allocations);
  ASSERT_EQ(after.launches - before.launches, 1);
  expect_copy(&copy.to, &copy.dst, &copy.from, &turned);
  end_trial(&copy);
}

TEST_PAIRS(a_gpu_without_pools_or_concurrent_managed_access_still_works) {
  double_settings.device_count = 1;
  double_settings.memory_pools = double_settings.concurrent_managed_access = false;
  lower_limits();
  pit_array pooled;
  ASSERT_OK(pit_alloc_async(&pooled, PIT_F32, PIT_DIMS(70, 70), NULL, NULL));
  trial copy = dense_trial(TO, FROM, PIT_F64, pooled.shape);
  check_copy(&copy.to, copy.dst, &copy.from, transposed(copy.src));
  check_copy(&copy.to, copy.dst, &copy.to, transposed(copy.dst));
  ASSERT_OK(pit_copy(&pooled, &copy.dst, NULL));
  ASSERT_OK(pit_free_async(&pooled, NULL));
  end_trial(&copy);
  ASSERT_OK(pit_sync(NULL));
  ASSERT_EQ(double_count().live_bytes[DOUBLE_DEVICE], 0);
}
