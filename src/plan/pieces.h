/* Cuts a move into boxes, and routes a box through a buffer. */
#ifndef PIT_PLAN_PIECES_H
#define PIT_PLAN_PIECES_H

#include "plan/move.h"

/* A grid of boxes over a move. The last along an axis may be shorter. */
typedef struct {
  const pit_move *move;
  int64_t extents[PIT_MOVE_AXES];
  int order[PIT_MOVE_AXES]; /* in which pieces are numbered, fastest axis first */
  int64_t count;
} pit_pieces;

/* Pieces of at most `piece_bytes` on `side`, as contiguous there as they can be while keeping a
 * few sectors together on the other side. */
void pit_cut_along(pit_pieces *pieces, const pit_move *move, pit_side side, int64_t piece_bytes);

/* Pieces of at most `piece_bytes` on `side`, about as contiguous on both sides. */
void pit_cut_evenly(pit_pieces *pieces, const pit_move *move, pit_side side, int64_t piece_bytes);

/* The size of a whole piece on one side. */
int64_t pit_piece_bytes(const pit_pieces *pieces, pit_side side);

/* Piece `number`, in canonical form. */
void pit_piece(pit_move *piece, const pit_pieces *pieces, int64_t number);

/* Replaces side `replaced` of a move by a dense buffer, whose axes are in the order of side `order`
 * and whose elements are those of side `dtype`. Replacing each side in turn gives the two legs of a
 * trip through the buffer. */
void pit_move_leg(pit_move *leg, const pit_move *move, pit_side replaced, char *buffer,
                  pit_side order, pit_side dtype);

#endif
