/* The host's worker threads. */
#ifndef PIT_HOST_POOL_H
#define PIT_HOST_POOL_H

#include "array/numbers.h"

enum { PIT_MAX_THREADS = 1024 };

/* The processors that this process may run on. */
int pit_processor_count(void);

#endif
