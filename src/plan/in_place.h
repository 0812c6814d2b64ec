/* Overlapping moves that a GPU does in one pass, with no scratch memory. */
#ifndef PIT_PLAN_IN_PLACE_H
#define PIT_PLAN_IN_PLACE_H

#include "plan/launch.h"

/* Whether a move reverses axes, transposes squares, or overlaps only within slabs that fit shared
 * memory; and launches for such a move. */
bool pit_fits_in_place(const pit_move *move);
pit_status pit_plan_in_place(const pit_move *move, pit_launch_sink sink);

#endif
