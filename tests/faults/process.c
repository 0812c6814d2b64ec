/* The tours on many threads, and after a fork and a reset. They are built as an
 * unusual caller would build them: with -ffast-math, and with per-thread default streams. */
#include "io/files.h"
#include "parking.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8 };

/* Each thread starts at another tour. Half have a stream of their own, and half the default one. */
static void *take_all_tours(void *number) {
  const int thread = *(int *)number;
  char name[32];
  snprintf(name, sizeof name, "thread-%d", thread);
  random_seed((uint64_t)thread);
  pit_stream stream = thread % 2 ? new_stream() : NULL;
  for (int next = 0; next < 2 * tour_count; next++) {
    const tour *chosen = &tours[(next + 5 * thread) % tour_count];
    if (chosen->kind == ONE_THREAD && thread > 0) continue;
    if (chosen->kind == LARGE && (next >= tour_count || thread > 2)) continue;
    take_tour(chosen, (setting){any_space(), any_space(), 0, stream, name});
  }
  if (stream) end_stream(stream);
  return NULL;
}

static void run_threads(void *(*body)(void *)) {
  pthread_t threads[THREADS];
  int numbers[THREADS];
  for (int i = 0; i < THREADS; i++) {
    numbers[i] = i;
    ASSERT_EQ(pthread_create(&threads[i], NULL, body, &numbers[i]), 0);
  }
  for (int i = 0; i < THREADS; i++) ASSERT_EQ(pthread_join(threads[i], NULL), 0);
}

TEST(threads_make_every_call_at_once) {
  enter_scratch();
  run_threads(take_all_tours);
  assert_nothing_is_held();
  leave_scratch();
}

static pit_status clear_next(void *unused, const pit_levels *levels, pit_stream stream) {
  (void)unused;
  sched_yield();
  return pit_fill(&levels->level[PIT_NEXT], PIT_I32, &(int32_t){7}, stream);
}

/* Freeing waits for the device, which CUDA forbids while a replay captures its graph. */
static void *replay_and_free(void *unused) {
  for (int round = 0; round < 10; round++) {
    pit_levels levels;
    ASSERT_OK(pit_levels_alloc(&levels, 2, PIT_DEVICE, PIT_I32, PIT_DIMS(1), NULL));
    ASSERT_OK(pit_levels_replay(&levels, clear_next, NULL, 0, 48, NULL));
    ASSERT_OK(pit_sync(NULL));
    ASSERT_EQ(value_at(&levels.level[PIT_NOW], PIT_DIMS(0)), 7);
    ASSERT_OK(pit_levels_free(&levels));
  }
  return unused;
}

TEST(threads_free_arrays_while_others_replay_steps) { run_threads(replay_and_free); }

static pit_status wait_once_and_clear(void *calls, const pit_levels *levels, pit_stream stream) {
  if (++*(int *)calls == 3) ASSERT(cudaDeviceSynchronize() != cudaSuccess && cudaGetLastError());
  return clear_next(NULL, levels, stream);
}

TEST(steps_are_taken_plainly_if_the_application_spoils_their_graph) {
  pit_levels levels;
  int calls = 0;
  ASSERT_OK(pit_levels_alloc(&levels, 2, PIT_DEVICE, PIT_I32, PIT_DIMS(1), NULL));
  ASSERT_OK(pit_levels_replay(&levels, wait_once_and_clear, &calls, 0, 48, NULL));
  ASSERT_EQ(calls, 3 + 48);
  ASSERT_OK(pit_levels_free(&levels));
}

/* ThreadSanitizer cannot follow a child that starts threads. */
#ifndef __SANITIZE_THREAD__
static void take_host_tours(void) {
  for (const tour *chosen = tours; chosen < tours + tour_count; chosen++)
    if (chosen->kind != NEEDS_GPU) take_tour(chosen, (setting){.name = "host"});
}

TEST(host_work_goes_on_after_a_fork_and_never_calls_cuda) {
  enter_scratch();
  for (const tour *chosen = tours; chosen < tours + tour_count; chosen++)
    take_tour(chosen, (setting){PIT_DEVICE, PIT_HOST, 0, NULL, "parent"});
  pid_t child = fork();
  if (child == 0) {
#ifdef PIT_DOUBLE
    int64_t calls = double_count().calls;
    take_host_tours();
    ASSERT_EQ(double_count().calls, calls);
#else
    take_host_tours();
#endif
    _exit(EXIT_SUCCESS);
  }
  int status;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  ASSERT_EQ(status, 0);
  leave_scratch();
}
#endif

/* Poisoned padding can no longer be checked. */
static bool expect_release(const attempt *made, pit_status status) {
  if (status != PIT_OK && status != PIT_ERROR_SPACE) FAIL("%s: %s", made->code, pit_last_error());
  return true;
}

TEST(what_a_reset_destroyed_is_refused_and_can_be_freed) {
  parked_tour *parked[2 * MAX_TOURS];
  int count = 0;
  enter_scratch();
  for (const tour *chosen = tours; chosen < tours + tour_count; chosen++)
    for (int pair = 0; pair < 2 && chosen->kind != LARGE; pair++) {
      setting at = {.space = pair ? PIT_PINNED : PIT_DEVICE,
                    .other = pair ? PIT_MANAGED : PIT_HOST};
      if ((parked[count] = park(chosen, at, BEFORE_RELEASES))) count++;
    }
  pit_array lost = allocated(PIT_DEVICE, PIT_F32, PIT_DIMS(9), NULL);
  ASSERT_CUDA(cudaDeviceReset());
  sample kept = new_sample(PIT_DEVICE, PIT_F32, PIT_DIMS(9), NULL);
  ASSERT_REFUSED(pit_copy(&lost, &kept.array, NULL), PIT_ERROR_OWNERSHIP, "cudaDeviceReset");
  ASSERT_OK(pit_free(&lost));
  while (count > 0) resume(parked[--count], expect_release);
  for (const tour *chosen = tours; chosen < tours + tour_count; chosen++)
    if (chosen->kind != LARGE) take_tour(chosen, (setting){PIT_DEVICE, PIT_HOST, 0, NULL, "after"});
  ASSERT_AS_EXPECTED(&kept.memory);
  release_sample(&kept);
  assert_nothing_is_held();
  leave_scratch();
}
