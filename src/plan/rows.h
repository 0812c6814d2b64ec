/* Plans for the row kernels. Each is false when the move is too large for one launch. */
#ifndef PIT_PLAN_ROWS_H
#define PIT_PLAN_ROWS_H

#include "plan/launch.h"

bool pit_plan_copy_rows(pit_launch *launch, const pit_move *move, pit_link link);
bool pit_plan_swap_rows(pit_launch *launch, const pit_move *move);
bool pit_plan_convert_rows(pit_launch *launch, const pit_move *move);

/* The run of `move` is one word, which axis 1 repeats along a row of the destination. */
bool pit_plan_spread_rows(pit_launch *launch, const pit_move *move);

/* The run of `move`, which is the pattern, has at most PIT_PATTERN_BYTES. */
bool pit_plan_fill_rows(pit_launch *launch, const pit_move *move);

/* Where it pays, leaves a fill's `launch` the edges of its rows, and makes another for the rest. */
bool pit_split_fill(pit_launch *bodies, pit_launch *launch);

/* An empty batch has no blocks. */
void pit_begin_batch(pit_launch *batch, bool converts);

/* A launch of rows that a batch of its kind can take. */
bool pit_plan_for_batch(pit_launch *rows, const pit_move *move, pit_link link);

/* Adds such a launch. False when the batch is full. */
bool pit_add_to_batch(pit_launch *batch, const pit_launch *rows);

/* Whether a pit_series_step leads from one move to another of its grain. */
bool pit_is_series_step(const pit_move *first, const pit_move *move);

/* Repeats such a launch, of the first move, for up to PIT_SERIES_COPIES that have its axes, dtypes
 * and grain, and are a step away. */
void pit_plan_series(pit_launch *series, const pit_launch *rows, const pit_move *moves,
                     int64_t count);

/* The bytes that one thread of a row kernel stores at a time. */
int64_t pit_slot_bytes(const pit_launch *launch);

#endif
