/* The launches that split or join wide structs. */
#ifndef PIT_PLAN_WIDE_RECORDS_H
#define PIT_PLAN_WIDE_RECORDS_H

#include "plan/launch.h"
#include "plan/record_move.h"

/* Takes a move that splits or joins, whose columns have whole words in each tile. */
pit_status pit_plan_wide_records(const pit_record_move *move, pit_launch_sink sink);

#endif
