/* The pool under many callers, and the number of threads. */
#include "meeting.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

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

TEST(many_callers_share_the_pool) {
  pthread_t callers[8];
  uint64_t seeds[COUNT_OF(callers)];
  for (int at = 0; at < COUNT_OF(callers); at++) {
    seeds[at] = random_bits();
    ASSERT_EQ(pthread_create(&callers[at], NULL, call_repeatedly, &seeds[at]), 0);
  }
  for (int at = 0; at < COUNT_OF(callers); at++) ASSERT_EQ(pthread_join(callers[at], NULL), 0);
}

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

TEST(workers_do_not_inherit_a_pinned_callers_processor) {
  pthread_t caller;
  ASSERT_EQ(pthread_create(&caller, NULL, call_pinned, NULL), 0);
  ASSERT_EQ(pthread_join(caller, NULL), 0);
}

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
