/* The host's worker threads, which start when they are first needed. */
#ifndef PIT_HOST_POOL_H
#define PIT_HOST_POOL_H

#include "array/numbers.h"

enum { PIT_MAX_THREADS = 1024 };

typedef void pit_task(const void *context, int64_t index);

/* Runs task(context, 0) to task(context, count - 1) on up to `threads` threads, the caller among
 * them, and returns when all are done. The caller never waits for a worker to become free: while
 * another caller has the pool, or when no thread can be started, it runs the tasks itself. */
void pit_parallel_for(pit_task *task, const void *context, int64_t count, int threads);

/* The processors that this process may run on. */
int pit_processor_count(void);

/* Lets this thread run on all of them, even if the thread that started it is pinned to one. */
void pit_use_all_processors(void);

#endif
