/* Tasks that can only finish together, which proves that as many threads ran them. */
#ifndef TESTS_HOST_MEETING_H
#define TESTS_HOST_MEETING_H

#include "host/pool.h"
#include "support/support.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
  pthread_barrier_t *barrier;
  void (*on_worker)(void);
  pthread_t caller;
} meeting;

static inline void attend(const void *context, int64_t index) {
  (void)index;
  const meeting *plan = context;
  if (plan->on_worker && !pthread_equal(pthread_self(), plan->caller)) plan->on_worker();
  pthread_barrier_wait(plan->barrier);
}

/* Returns once `threads` threads have met. `on_worker` may be NULL. */
static inline void meet(int threads, void (*on_worker)(void)) {
  pthread_barrier_t barrier;
  ASSERT_EQ(pthread_barrier_init(&barrier, NULL, (unsigned)threads), 0);
  pit_parallel_for(attend, &(meeting){&barrier, on_worker, pthread_self()}, threads, threads);
  pthread_barrier_destroy(&barrier);
}

static inline void count_run(const void *context, int64_t index) {
  (*(int *const *)context)[index]++;
}

static inline void assert_tasks_run_once(int count, int threads) {
  int *runs = calloc((size_t)count, sizeof *runs);
  ASSERT(runs);
  pit_parallel_for(count_run, (const void *)&runs, count, threads);
  for (int index = 0; index < count; index++) ASSERT_EQ(runs[index], 1);
  free(runs);
}

#endif
