/* The launches that weave structs into columns, or columns into structs. */
#ifndef PIT_PLAN_WEAVE_H
#define PIT_PLAN_WEAVE_H

#include "plan/records.h"

/* These take a move without indices, of which one side holds structs whose padding may change. */

/* Whether the other side has tiles in which columns share sectors. */
bool pit_has_ragged_tiles(const pit_record_move *move);

bool pit_can_weave(const pit_record_move *move);
pit_status pit_plan_weave(const pit_record_move *move, pit_launch_sink sink);

#endif
