/* A reduction as a launch of the kernel in few_elements.h. */
#ifndef PIT_PLAN_REDUCE_FEW_H
#define PIT_PLAN_REDUCE_FEW_H

#include "plan/launch.h"
#include "plan/reduce_job.h"

/* Whether that kernel can do a job, and is likely to be faster than the reduce kernel. */
bool pit_has_few_elements(const pit_reduce_job *job);

/* Completes a launch that has such a job's addresses, recipe and kept axes. */
void pit_plan_few_elements(pit_launch *launch, const pit_reduce_job *job);

#endif
