/* The launches that weave structs into columns, or columns into structs. */
#ifndef PIT_PLAN_WEAVE_H
#define PIT_PLAN_WEAVE_H

#include "plan/launch.h"
#include "plan/record_way.h"

pit_status pit_plan_weave(const pit_record_move *move, const pit_record_way *way,
                          pit_launch_sink sink);

#endif
