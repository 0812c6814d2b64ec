/* Whether strided sets of bytes meet. Exact, but for a bound on the work; past it the answer is the
 * cautious one. */
#ifndef PIT_PLAN_OVERLAP_H
#define PIT_PLAN_OVERLAP_H

#include "plan/move.h"

/* False only if no byte belongs to both sides. */
PIT_PRIVATE_API bool pit_sides_may_meet(const pit_move *first, pit_side first_side,
                                        const pit_move *second, pit_side second_side);

/* Refuses a move that may write a byte twice. */
PIT_PRIVATE_API pit_status pit_check_distinct_dst(const pit_move *move);

#endif
