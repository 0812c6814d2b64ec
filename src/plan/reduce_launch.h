/* A reduction as a launch of the reduce kernel. */
#ifndef PIT_PLAN_REDUCE_LAUNCH_H
#define PIT_PLAN_REDUCE_LAUNCH_H

#include "plan/launch.h"
#include "plan/reduce_job.h"

/* Plans the launch of a job within `pit_limits.launch_slots` outputs of as many elements each, and
 * gives its number of parts. Diverting the job does not change that number. */
int64_t pit_plan_reduce_launch(pit_launch *launch, const pit_reduce_job *job, int processors);

#endif
