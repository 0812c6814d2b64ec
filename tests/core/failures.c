/* Each CUDA call, host allocation and thread start fails in turn. The result is right or the error
 * is clear; nothing leaks; and the library works afterwards. The linker wraps the C library's
 * calls. */
#include "common.h"

#include <errno.h>
#include <pthread.h>

/* Of this thread's coming calls, how many pass before one fails. Negative when none will. */
static _Thread_local int64_t allocations_left = -1, thread_starts_left = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
#define WRAP_ALLOCATOR(name, parameters, arguments)                                                \
  void *__real_##name parameters;                                                                  \
  void *__wrap_##name parameters {                                                                 \
    return allocations_left-- == 0 ? NULL : __real_##name arguments;                               \
  }

WRAP_ALLOCATOR(malloc, (size_t size), (size))
WRAP_ALLOCATOR(calloc, (size_t count, size_t size), (count, size))
WRAP_ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP_ALLOCATOR(reallocarray, (void *old, size_t count, size_t size), (old, count, size))

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *argument) {
  if (thread_starts_left == 0) return EAGAIN;
  thread_starts_left--;
  return __real_pthread_create(thread, attributes, body, argument);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

typedef enum { ONE_CUDA_CALL, PINNED_MEMORY, ONE_HOST_ALLOCATION, FAULTS } fault;

static int64_t failures_before;

static void start_failing(fault kind, int64_t skip) {
  failures_before = double_count().failures;
  note("fault %d after %" PRId64 " calls", kind, skip);
  if (kind == ONE_CUDA_CALL) double_fail("cuda", skip, 1);
  if (kind == PINNED_MEMORY) double_fail("cudaHostAlloc", skip, INT64_MAX);
  if (kind == ONE_HOST_ALLOCATION) allocations_left = skip;
}

/* Whether anything failed. */
static bool stop_failing(fault kind, pit_status status) {
  bool failed = kind == ONE_HOST_ALLOCATION ? allocations_left < 0
                                            : double_count().failures > failures_before;
  allocations_left = -1;
  double_stop_failing();
  int device;
  ASSERT_CUDA(cudaGetDevice(&device));
  ASSERT_EQ(device, 0);
  ASSERT_CUDA(cudaPeekAtLastError());
  if (status != PIT_OK) {
    ASSERT(failed && strncmp(pit_last_error(), "pit_", 4) == 0);
    ASSERT(status == PIT_ERROR_MEMORY || (status == PIT_ERROR_CUDA && kind == ONE_CUDA_CALL));
  }
  return failed;
}

static void settle(void) {
  for (int device = DOUBLE_MAX_DEVICES - 1; device >= 0; device--) {
    ASSERT_CUDA(cudaSetDevice(device));
    ASSERT_CUDA(cudaDeviceSynchronize());
  }
}

static void assert_nothing_is_held(void) {
  settle();
  ASSERT_OK(pit_trim());
  double_counters now = double_count();
  for (int kind = 0; kind < DOUBLE_MEMORY_KINDS; kind++) ASSERT_EQ(now.live_bytes[kind], 0);
  ASSERT_EQ(now.live_events + now.pool_idle_bytes, 0);
}

/* A permuting and converting copy, and then an overlapping one. */
static bool fail_a_copy(pit_space to, pit_space from, int from_device, fault kind, int64_t skip) {
  trial copy;
  copy.dst = dense_view(&copy.to, to, PIT_F64, PIT_DIMS(40, 30));
  ASSERT_CUDA(cudaSetDevice(from_device));
  copy.src = transposed(dense_view(&copy.from, from, PIT_F32, PIT_DIMS(30, 40)));
  ASSERT_CUDA(cudaSetDevice(0));
  pit_array dst[] = {copy.dst, copy.dst}, src[] = {copy.src, flipped(copy.dst, 0)};
  expect_trial(&copy);
  expect_copy(&copy.to, &dst[1], &copy.to, &src[1]);

  pit_plan *plan = NULL;
  start_failing(kind, skip);
  pit_status status = pit_plan_create(&plan, dst, src, 2);
  if (status == PIT_OK) status = pit_plan_run(plan, NULL);
  bool failed = stop_failing(kind, status);
  pit_plan_destroy(plan);
  if (status != PIT_OK) {
    settle();
    ASSERT_OK(pit_copy_many(dst, src, 2, NULL));
  }
  ASSERT_OK(pit_sync(NULL));
  end_trial(&copy);
  assert_nothing_is_held();
  return failed;
}

static void fail_copies(pit_space to, pit_space from, int from_device) {
  lower_limits();
  pit_limits.staging_piece_bytes = 2048;
  for (fault kind = 0; kind < FAULTS; kind++)
    for (int64_t skip = 0; fail_a_copy(to, from, from_device, kind, skip);) skip++;
  ASSERT(double_count().failures > 0 || (to == PIT_HOST && from == PIT_HOST));
}

TEST_PAIRS(copies_survive_each_failure) { fail_copies(TO, FROM, 0); }

TEST_EACH(copies_between_gpus_survive_each_failure, peers, 2) {
  double_settings.peer_access = peers;
  fail_copies(PIT_DEVICE, PIT_DEVICE, 1);
}

/* One place past the spaces stands for the pool. */
static bool fail_an_array(int place, fault kind, int64_t skip) {
  static const char value[1000] = {1};
  pit_dtype dtype = PIT_OPAQUE(sizeof value);
  pit_array array = {0};
  start_failing(kind, skip);
  pit_status status = place == SPACE_COUNT
                          ? pit_alloc_async(&array, dtype, PIT_DIMS(3, 4), NULL, NULL)
                          : pit_alloc(&array, place, dtype, PIT_DIMS(3, 4), NULL);
  if (status != PIT_OK) ASSERT(!array.data && array.allocation == 0);
  if (status == PIT_OK) status = pit_fill(&array, dtype, value, NULL);
  if (status == PIT_OK) status = pit_free_async(&array, NULL);
  if (status == PIT_OK) status = pit_trim();
  bool failed = stop_failing(kind, status);
  ASSERT_OK(pit_free(&array));
  assert_nothing_is_held();
  return failed;
}

TEST_EACH(allocations_and_fills_survive_each_failure, place, SPACE_COUNT + 1) {
  for (fault kind = 0; kind < FAULTS; kind++)
    for (int64_t skip = 0; fail_an_array(place, kind, skip);) skip++;
}

TEST(trimming_survives_each_failure) {
  lower_limits();
  bool failed = true;
  for (int64_t skip = 0; failed; skip++) {
    trial copy = dense_trial(PIT_DEVICE, PIT_HOST, PIT_F32, PIT_DIMS(3000));
    check_copy(&copy.to, copy.dst, &copy.from, copy.src);
    start_failing(ONE_CUDA_CALL, skip);
    failed = stop_failing(ONE_CUDA_CALL, pit_trim());
    check_copy(&copy.to, copy.dst, &copy.from, flipped(copy.src, 0));
    end_trial(&copy);
    assert_nothing_is_held();
  }
}

TEST_EACH(transfers_make_do_with_the_threads_that_start, started, 3) {
  ASSERT_OK(pit_set_threads(4));
  thread_starts_left = started;
  trial copy = dense_trial(PIT_DEVICE, PIT_HOST, PIT_OPAQUE(4096), PIT_DIMS(3000));
  check_copy(&copy.to, copy.dst, &copy.from, flipped(copy.src, 0));
  check_copy(&copy.from, copy.src, &copy.to, copy.dst);
  ASSERT_EQ(thread_starts_left, 0);
  end_trial(&copy);
}
