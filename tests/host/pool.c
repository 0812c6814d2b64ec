/* The pool under many callers, and the number of threads. */
#include "meeting.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

enum { MAX_CALLERS = 8 };

TEST(workers_join_in_whether_spinning_or_asleep) {
  for (int round = 0; round < 60; round++) {
    meet(round % 3 == 0 ? 2 : (int)random_between(2, 24), NULL);
    if (one_in(2)) usleep(1000);
  }
}

static void *call_repeatedly(void *seed) {
  random_seed(*(uint64_t *)seed);
  for (int round = 0; round < 300; round++)
    assert_tasks_run_once((int)random_between(1, 2000), (int)random_between(1, 6));
  return NULL;
}

/* Each caller gets the address of a seed. */
static void run_callers(void *(*call)(void *), int count) {
  pthread_t callers[MAX_CALLERS];
  uint64_t seeds[MAX_CALLERS];
  for (int at = 0; at < count; at++) {
    seeds[at] = random_bits();
    ASSERT_EQ(pthread_create(&callers[at], NULL, call, &seeds[at]), 0);
  }
  for (int at = 0; at < count; at++) ASSERT_EQ(pthread_join(callers[at], NULL), 0);
}

TEST(many_callers_share_the_pool) { run_callers(call_repeatedly, MAX_CALLERS); }

static void call_while_the_pool_is_taken(void) { assert_tasks_run_once(100, 4); }

TEST(a_caller_does_not_wait_for_a_busy_pool) { meet(3, call_while_the_pool_is_taken); }

static bool is_blocked(int signal) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  return sigismember(&mask, signal);
}

static void assert_signals_blocked(void) {
  ASSERT(is_blocked(SIGINT) && is_blocked(SIGALRM) && is_blocked(SIGUSR1));
  ASSERT(!is_blocked(SIGSEGV));
}

TEST(only_workers_block_signals) {
  meet(4, assert_signals_blocked);
  ASSERT(!is_blocked(SIGUSR1));
}

static void *transpose_repeatedly(void *unused) {
  enum { ROWS = 700, COLUMNS = 900 };
  pit_array src = iota(PIT_HOST, PIT_I32, PIT_DIMS(COLUMNS, ROWS), NULL), dst;
  ASSERT_OK(pit_permute(&src, &src, PIT_DIMS(1, 0)));
  for (int round = 0; round < 3; round++) {
    ASSERT_OK(pit_alloc(&dst, PIT_HOST, PIT_F64, src.shape, NULL));
    ASSERT_OK(pit_copy(&dst, &src, NULL));
    for (int y = 0; y < ROWS; y += 7)
      for (int x = 0; x < COLUMNS; x += 11) ASSERT_EQ(value_at(&dst, PIT_DIMS(y, x)), x * ROWS + y);
    ASSERT_OK(pit_free(&dst));
  }
  ASSERT_OK(pit_free(&src));
  return unused;
}

TEST(callers_copy_at_once) {
  ASSERT_OK(pit_set_threads(3));
  run_callers(transpose_repeatedly, 3);
}

static void pin_to_one_processor(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
}

static void assert_not_pinned(void) {
  cpu_set_t mask;
  ASSERT_EQ(sched_getaffinity(0, sizeof mask, &mask), 0);
  ASSERT_EQ(CPU_COUNT(&mask), pit_processor_count());
}

static void *call_pinned(void *unused) {
  pin_to_one_processor();
  meet(3, assert_not_pinned);
  return unused;
}

TEST(workers_do_not_inherit_a_pinned_callers_processor) { run_callers(call_pinned, 1); }

static int default_threads(const char *variable) {
  setenv("NDPITCH_THREADS", variable, 1);
  ASSERT_OK(pit_set_threads(0));
  return pit_get_threads();
}

TEST(the_count_comes_from_the_call_the_variable_or_the_mask) {
  pin_to_one_processor();
  ASSERT_EQ(default_threads(""), 1);
  ASSERT_EQ(default_threads("7 cores"), 1);
  ASSERT_EQ(default_threads("-3"), 1);
  ASSERT_EQ(default_threads("99999999999999999999"), PIT_MAX_THREADS);
  ASSERT_EQ(default_threads("5"), 5);
  ASSERT_OK(pit_set_threads(3));
  ASSERT_REFUSED(pit_set_threads(-1), PIT_ERROR_ARGUMENT, "found -1");
  ASSERT_REFUSED(pit_set_threads(PIT_MAX_THREADS + 1), PIT_ERROR_ARGUMENT, "expected 0 to 1024");
  ASSERT_EQ(pit_get_threads(), 3);
}
