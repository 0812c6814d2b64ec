/* Many threads at once, each with its own stream. */
#include "common.h"

#include <pthread.h>

enum { THREADS = 16 };

static void run_threads(void *(*body)(void *)) {
  pthread_t threads[THREADS];
  uint64_t seeds[THREADS];
  for (int i = 0; i < THREADS; i++) {
    seeds[i] = random_bits();
    ASSERT_EQ(pthread_create(&threads[i], NULL, body, &seeds[i]), 0);
  }
  for (int i = 0; i < THREADS; i++) ASSERT_EQ(pthread_join(threads[i], NULL), 0);
}

static void *copy_through_new_arrays(void *seed) {
  random_seed(*(uint64_t *)seed);
  pit_stream stream = new_stream();
  for (int round = 0; round < (cases_are_reduced() ? 1 : 6); round++) {
    pit_space space = (pit_space)random_between(0, SPACE_COUNT - 1);
    trial copy = random_trial(PIT_HOST, PIT_HOST, PIT_F32, PIT_F32, random_shape(3, 5000));
    pit_array middle, src = flipped(copy.src, 0);
    ASSERT_OK(one_in(2) ? pit_alloc(&middle, space, PIT_F32, src.shape, NULL)
                        : pit_alloc_async(&middle, PIT_F32, src.shape, NULL, stream));
    pit_array reversed = flipped(middle, 0);
    expect_trial(&copy);
    ASSERT_OK(pit_copy(&middle, &src, stream));
    ASSERT_OK(pit_copy(&middle, &reversed, stream));
    if (one_in(8)) ASSERT_OK(pit_trim());
    ASSERT_OK(pit_copy(&copy.dst, &middle, stream));
    ASSERT_OK(pit_free_async(&middle, stream));
    end_trial(&copy);
  }
  end_stream(stream);
  return NULL;
}

TEST(threads_allocate_copy_and_trim_at_once) {
  lower_limits();
  run_threads(copy_through_new_arrays);
}

/* Large enough for the host's threads and the large staging chunks, which they then compete for. */
static void *transfer_megabytes(void *seed) {
  random_seed(*(uint64_t *)seed);
  pit_stream stream = new_stream();
  trial copy = dense_trial(PIT_HOST, PIT_HOST, PIT_OPAQUE(4096), PIT_DIMS(600));
  pit_array middle;
  ASSERT_OK(pit_alloc_async(&middle, copy.src.dtype, copy.src.shape, NULL, stream));
  expect_trial(&copy);
  ASSERT_OK(pit_copy(&middle, &copy.src, stream));
  if (one_in(4)) ASSERT_OK(pit_set_threads((int)random_between(1, 4)));
  ASSERT_OK(pit_copy(&copy.dst, &middle, stream));
  ASSERT_OK(pit_free_async(&middle, stream));
  end_trial(&copy);
  end_stream(stream);
  return NULL;
}

TEST(threads_share_the_staging_memory_and_the_workers) {
  ASSERT_OK(pit_set_threads(4));
  run_threads(transfer_megabytes);
  ASSERT_OK(pit_set_threads(0));
#ifdef PIT_DOUBLE
  ASSERT(double_count().peak_bytes[DOUBLE_PINNED] <= 128 << 20);
#endif
}

static pthread_barrier_t barrier;

static void *fail_in_its_own_way(void *seed) {
  int64_t extent = -1 - (int64_t)(*(uint64_t *)seed % 1000000);
  char expected[32];
  pit_array array;
  snprintf(expected, sizeof expected, "found %" PRId64, extent);
  ASSERT_EQ(pit_alloc(&array, PIT_HOST, PIT_F32, PIT_DIMS(extent), NULL), PIT_ERROR_SHAPE);
  pthread_barrier_wait(&barrier);
  ASSERT(strstr(pit_last_error(), expected));
  return NULL;
}

TEST(each_thread_has_its_own_message) {
  pthread_barrier_init(&barrier, NULL, THREADS);
  run_threads(fail_in_its_own_way);
  pthread_barrier_destroy(&barrier);
}

static pit_array contested;
static _Atomic int winners;

static void *free_a_copy(void *unused) {
  pit_array mine = contested;
  pthread_barrier_wait(&barrier);
  winners += pit_free(&mine) == PIT_OK;
  return unused;
}

TEST_SPACES(only_one_thread_frees_an_array) {
  ASSERT_OK(pit_alloc(&contested, space, PIT_F32, PIT_DIMS(100), NULL));
  winners = 0;
  pthread_barrier_init(&barrier, NULL, THREADS);
  run_threads(free_a_copy);
  pthread_barrier_destroy(&barrier);
  ASSERT_EQ(winners, 1);
}

static pit_plan *shared_plan;

static void *run_the_plan(void *unused) {
  pit_stream stream = new_stream();
  for (int run = 0; run < 4; run++) ASSERT_OK(pit_plan_run(shared_plan, stream));
  end_stream(stream);
  return unused;
}

TEST(threads_run_one_plan_at_once) {
  lower_limits();
  trial copy = random_trial(PIT_DEVICE, PIT_HOST, PIT_F64, PIT_F32, PIT_DIMS(30, 70));
  expect_trial(&copy);
  ASSERT_OK(pit_plan_create(&shared_plan, &copy.dst, &copy.src, 1));
  run_threads(run_the_plan);
  pit_plan_destroy(shared_plan);
  end_trial(&copy);
}
