/* Tasks on the host's threads that may fail. */
#ifndef PIT_HOST_ATTEMPTS_H
#define PIT_HOST_ATTEMPTS_H

#include "array/error.h"

typedef pit_status pit_attempt(const void *context, int64_t index);

/* As pit_parallel_for, on all threads. Gives the failure with the lowest index, and makes its
 * message the caller's. Tasks after that one may or may not have run. */
pit_status pit_parallel_try(pit_attempt *task, const void *context, int64_t count);

#endif
