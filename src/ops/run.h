/* Runs groups of copies in order. */
#ifndef PIT_OPS_RUN_H
#define PIT_OPS_RUN_H

#include "plan/route.h"

/* A group, and its launches if they were planned ahead. */
typedef struct {
  pit_group group;
  pit_launch *launches;
  int64_t launch_count;
} pit_stage;

/* Whatever can be refused is refused, and all scratch memory is taken, before anything is written.
 */
pit_status pit_run_stages(const pit_stage *stages, int64_t count, pit_stream stream);

#endif
