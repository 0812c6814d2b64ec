/* The launches that move records, and that check or invert their indices. */
#ifndef PIT_PLAN_RECORDS_H
#define PIT_PLAN_RECORDS_H

#include "plan/launch.h"
#include "plan/record_move.h"

/* The move has records. */
pit_status pit_plan_records(const pit_record_move *move, pit_launch_sink sink);

/* There are indices. */
void pit_plan_index_check(pit_launch *launch, const pit_index_check *check);
void pit_plan_inversion(pit_launch *launch, const pit_index_inversion *inversion);

#endif
