/* For callers that write an array in several copies, none of which sees all of it. */
#ifndef PIT_PLAN_WHOLE_DST_H
#define PIT_PLAN_WHOLE_DST_H

#include "array/array.h"
#include "plan/overlap.h"

/* What one copy would check of its destination: valid, writable, and not overlapping itself. */
static inline pit_status pit_check_whole_dst(const pit_array *dst) {
  PIT_TRY(pit_check_writable(dst));
  pit_move move;
  return pit_move_between(&move, dst, dst) ? pit_check_distinct_dst(&move) : PIT_OK;
}

#endif
