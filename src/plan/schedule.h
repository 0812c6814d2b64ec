/* The order in which an overlapping move goes through scratch memory, so that little is needed.
 *
 * The move is cut into pieces. A piece may be written once every piece whose source it covers has
 * been read. A shift then needs two slots of scratch, a reversal or a square transpose a few, and
 * at worst every piece is held at once. */
#ifndef PIT_PLAN_SCHEDULE_H
#define PIT_PLAN_SCHEDULE_H

#include "plan/pieces.h"

enum { PIT_SCHEDULE_PIECES = 64, PIT_SLOT_ALIGNMENT = 256 };

typedef struct {
  uint8_t piece, slot;
  bool writes; /* from the slot to the destination; else it reads from the source into the slot */
} pit_turn;

typedef struct {
  pit_pieces pieces;
  pit_turn turns[2 * PIT_SCHEDULE_PIECES]; /* two for each piece */
  int64_t slot_bytes, scratch_bytes;
} pit_schedule;

/* The schedule borrows `move`. */
void pit_schedule_overlap(pit_schedule *schedule, const pit_move *move);

/* What one turn does. Its sides do not overlap. */
void pit_turn_move(pit_move *leg, const pit_schedule *schedule, int turn, char *scratch);

#endif
