/* The order in which an overlapping move is done, so that little of it goes through scratch memory.
 *
 * The move is cut into pieces. A piece may be written once every piece whose source it covers has
 * been read, and goes straight to its place unless it had to be read before that. A shift then
 * holds back a small part of its elements, and at worst every piece is held at once. */
#ifndef PIT_PLAN_SCHEDULE_H
#define PIT_PLAN_SCHEDULE_H

#include "plan/pieces.h"
#include "plan/route.h"

enum { PIT_SCHEDULE_PIECES = 64, PIT_SLOT_ALIGNMENT = 256 };

typedef enum { PIT_INTO_SLOT, PIT_OUT_OF_SLOT, PIT_STRAIGHT, PIT_ONTO_ITSELF } pit_way;

typedef struct {
  uint8_t piece, slot, way;
} pit_turn;

typedef struct {
  int piece_count, turn_count;
  int64_t slot_bytes, scratch_bytes;
  pit_turn turns[2 * PIT_SCHEDULE_PIECES];
  pit_move pieces[PIT_SCHEDULE_PIECES];
} pit_schedule;

void pit_schedule_overlap(pit_schedule *schedule, const pit_move *move, const pit_route *route);

/* What one turn does. Its sides overlap only in PIT_ONTO_ITSELF, which is for pit_plan_in_place. */
void pit_turn_move(pit_move *leg, const pit_schedule *schedule, int turn, char *scratch);

#endif
