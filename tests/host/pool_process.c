/* The pool when threads cannot start, and across fork. */
#include "meeting.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

static int starts_left = PIT_MAX_THREADS, starts_refused;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names. */
__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
  if (starts_left == 0) {
    starts_refused++;
    return EAGAIN;
  }
  starts_left--;
  return __real_pthread_create(thread, attributes, run, argument);
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST_EACH(work_is_done_by_the_threads_that_start, allowed, 4) {
  starts_left = allowed;
  assert_tasks_run_once(500, 6);
  ASSERT(starts_refused > 0);
  meet(allowed + 1, NULL);
  starts_left = PIT_MAX_THREADS;
  meet(6, NULL);
}

TEST(small_copies_start_no_thread) {
  static float from[64][64], to[64][64];
  pit_array dst, src;
  ASSERT_OK(pit_set_threads(8));
  ASSERT_OK(pit_wrap(&dst, to, PIT_HOST, PIT_F32, PIT_DIMS(64, 64), NULL));
  ASSERT_OK(pit_wrap(&src, from, PIT_HOST, PIT_F32, PIT_DIMS(64, 64), NULL));
  ASSERT_OK(pit_permute(&src, &src, PIT_DIMS(1, 0)));
  ASSERT_OK(pit_copy(&dst, &src, NULL));
  ASSERT_EQ(starts_left, PIT_MAX_THREADS);
}

static void reach_cancellation_point(const void *finished, int64_t index) {
  (void)index;
  pthread_testcancel();
  ++*(atomic_int *)finished;
}

static void *work_while_cancelled(void *finished) {
  pthread_cancel(pthread_self());
  pit_parallel_for(reach_cancellation_point, finished, 100, 2);
  return NULL;
}

/* Tasks read files, and a read is a cancellation point. With no worker, the owner takes them all.
 */
TEST(an_owner_is_not_cancelled_in_a_task) {
  atomic_int finished = 0;
  pthread_t thread;
  starts_left = 1;
  ASSERT_EQ(pthread_create(&thread, NULL, work_while_cancelled, &finished), 0);
  ASSERT_EQ(pthread_join(thread, NULL), 0);
  ASSERT_EQ(finished, 100);
  starts_left = PIT_MAX_THREADS;
  meet(2, NULL);
}

static void fork_and_meet(void) {
  pid_t child = fork();
  ASSERT(child >= 0);
  if (child == 0) {
    meet(4, NULL);
    _exit(0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  ASSERT_EQ(status, 0);
}

TEST(a_child_of_fork_starts_its_own_workers) {
  meet(4, NULL);
  fork_and_meet();
  meet(4, NULL);
}

TEST(even_when_the_pool_was_in_use) { meet(2, fork_and_meet); }

static atomic_bool stop_working;

/* It does not allocate, since a sanitizer's allocator may not survive a fork. */
static void *label_repeatedly(void *array) {
  while (!stop_working) ASSERT_OK(pit_set_label(array, "busy"));
  return NULL;
}

TEST(a_child_allocates_though_another_thread_was_in_the_table_of_arrays) {
  pthread_t thread;
  pit_array array = iota(PIT_HOST, PIT_U8, PIT_DIMS(1), NULL);
  ASSERT_EQ(pthread_create(&thread, NULL, label_repeatedly, &array), 0);
  for (int round = 0; round < 30; round++) {
    pid_t child = fork();
    if (child == 0) _exit(pit_alloc(&array, PIT_HOST, PIT_U8, PIT_DIMS(0), NULL));
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0);
  }
  stop_working = true;
  ASSERT_EQ(pthread_join(thread, NULL), 0);
  ASSERT_OK(pit_free(&array));
}
