/* A reduction whose fastest axes are short, such as the colours of pixels, has no rows to work
 * along. It goes in two stages: the first keeps a whole row of those axes' repeats, and leaves its
 * results in scratch memory; the second reduces them. */
#ifndef PIT_PLAN_REDUCE_STAGES_H
#define PIT_PLAN_REDUCE_STAGES_H

#include "plan/reduce_job.h"

enum { PIT_STAGE_JOBS = 3 };

/* The scratch memory that a job's stages need, or 0 where they would gain nothing. */
int64_t pit_stage_bytes(const pit_reduce_job *job, bool on_gpu);

/* For a job that needs some: jobs that have its result when run in order, and their number. */
int pit_plan_stages(pit_reduce_job stages[PIT_STAGE_JOBS], const pit_reduce_job *job, bool on_gpu,
                    char *scratch);

#endif
