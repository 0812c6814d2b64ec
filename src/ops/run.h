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

static inline pit_status pit_no_room_to_plan(int64_t count) {
  return pit_fail(PIT_ERROR_MEMORY, "no memory to plan %" PRId64 " copies", count);
}

/* Plans the launches of a stage on one GPU, in one pass. They are the caller's to free, after a
 * failure too. */
pit_status pit_keep_launches(pit_stage *stage, bool for_table);

/* Whatever can be refused is refused, and all scratch memory is taken, before anything is written.
 */
pit_status pit_run_stages(const pit_stage *stages, int64_t count, pit_stream stream);

typedef struct {
  int device;
  pit_stream stream;
} pit_queue;

/* A sink's `take` that runs each launch at once, on a pit_queue. */
pit_status pit_enqueue(void *queue, const pit_launch *launch);

#endif
