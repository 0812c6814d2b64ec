/* Runs a reduction on the CPU. */
#ifndef PIT_HOST_REDUCE_H
#define PIT_HOST_REDUCE_H

#include "plan/reduce_job.h"

/* The result depends neither on the number of threads nor on the vector width. Fails only for want
 * of memory, before writing anything. */
pit_status pit_host_reduce(const pit_reduce_job *job);

#endif
