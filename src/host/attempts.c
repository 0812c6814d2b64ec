#include "host/attempts.h"

#include "host/pool.h"

#include <ndpitch/copy.h>
#include <ndpitch/inspect.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct {
  pthread_mutex_t lock;
  _Atomic int64_t index;
  pit_status status;
  char message[PIT_TEXT_BYTES];
} failure;

typedef struct {
  pit_attempt *task;
  const void *context;
  failure *first;
} attempts;

static void attempt(const void *context, int64_t index) {
  const attempts *work = context;
  failure *first = work->first;
  pit_status status = index < first->index ? work->task(work->context, index) : PIT_OK;
  if (status == PIT_OK) return;
  pthread_mutex_lock(&first->lock);
  if (index < first->index) {
    first->index = index;
    first->status = status;
    snprintf(first->message, sizeof first->message, "%s", pit_last_error());
  }
  pthread_mutex_unlock(&first->lock);
}

pit_status pit_parallel_try(pit_attempt *task, const void *context, int64_t count) {
  if (count == 1) return task(context, 0);
  failure first = {.lock = PTHREAD_MUTEX_INITIALIZER, .index = count};
  pit_parallel_for(attempt, &(attempts){task, context, &first}, count, pit_get_threads());
  return first.status == PIT_OK ? PIT_OK : pit_fail(first.status, "%s", first.message);
}
