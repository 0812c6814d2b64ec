/* Which kernel a move gets, for the files that turn moves into launches. */
#ifndef PIT_PLAN_STRATEGY_H
#define PIT_PLAN_STRATEGY_H

#include "plan/launch.h"

/* Runs from here up need no tile to be read and written well. */
enum { PIT_LONG_RUN_BYTES = 512 };

/* Plans the first strategy that applies and fits one launch, and gives its name; or NULL. */
const char *pit_choose_strategy(pit_launch *launch, const pit_move *move, pit_link link);

/* Whether a tile would lengthen what is read or written in one piece. */
bool pit_has_short_runs(const pit_move *move);

bool pit_wants_tile(const pit_move *move, pit_link link);

/* What becomes of a move that is too large for one launch. */
void pit_halve_move(pit_move halves[2], const pit_move *move);

/* Launches for one move on its own. */
pit_status pit_plan_alone(const pit_move *move, pit_link link, pit_launch_sink sink);

#endif
