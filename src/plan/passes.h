/* A move as two passes through scratch memory: one rearranges, and the other, in the order of one
 * side, converts or crosses the link. */
#ifndef PIT_PLAN_PASSES_H
#define PIT_PLAN_PASSES_H

#include "plan/launch.h"
#include "plan/pieces.h"

typedef struct {
  pit_pieces pieces;
  pit_side converted; /* the side next to the pass that converts */
  pit_link link;
  int64_t scratch_bytes;
} pit_passes;

/* The plan borrows `move`. */
void pit_plan_passes(pit_passes *passes, const pit_move *move, pit_link link);

/* What one turn does, and which link it crosses. There are two turns for each piece. */
pit_link pit_pass_move(pit_move *leg, const pit_passes *passes, int64_t turn, char *scratch);

#endif
