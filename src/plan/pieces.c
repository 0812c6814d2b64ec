#include "plan/pieces.h"

enum { FAR_SIDE_BYTES = 256 };

static int64_t box_count(const pit_pieces *pieces) {
  int64_t count = 1;
  for (int axis = 0; axis < pieces->move->rank; axis++) count *= pieces->extents[axis];
  return count;
}

/* Grows the box until it has `wanted` elements in a row on one side, or `most` in all. */
static void grow(pit_pieces *pieces, pit_side side, int64_t wanted, int64_t most) {
  const pit_move *move = pieces->move;
  int order[PIT_MOVE_AXES];
  pit_move_order(move, side, order);
  int64_t inner = 1;
  for (int place = 0; place < move->rank; place++) {
    int64_t *extent = &pieces->extents[order[place]], whole = move->axes[order[place]].extent;
    int64_t room = most / (box_count(pieces) / *extent);
    *extent = pit_max(*extent, pit_min(pit_min(whole, room), pit_ceil_div(wanted, inner)));
    if (*extent < whole) return;
    inner *= whole;
  }
}

/* Starts from one element, and gives the most that a piece may hold. */
static int64_t begin(pit_pieces *pieces, const pit_move *move, pit_side side, int64_t piece_bytes) {
  pieces->move = move;
  for (int axis = 0; axis < move->rank; axis++) pieces->extents[axis] = 1;
  pit_move_order(move, side, pieces->order);
  return pit_max(piece_bytes / pit_axis_stride(&move->axes[0], side), 1);
}

static void finish(pit_pieces *pieces) {
  pieces->count = 1;
  for (int axis = 0; axis < pieces->move->rank; axis++)
    pieces->count *= pit_ceil_div(pieces->move->axes[axis].extent, pieces->extents[axis]);
}

void pit_cut_along(pit_pieces *pieces, const pit_move *move, pit_side side, int64_t piece_bytes) {
  int64_t most = begin(pieces, move, side, piece_bytes);
  pit_side far = pit_other_side(side);
  grow(pieces, far, FAR_SIDE_BYTES / pit_axis_stride(&move->axes[0], far), most);
  grow(pieces, side, most, most);
  finish(pieces);
}

/* Doubling keeps the cuts of swapped axes in step, so that a transposed piece meets few others. */
void pit_cut_evenly(pit_pieces *pieces, const pit_move *move, pit_side side, int64_t piece_bytes) {
  int64_t allowed = begin(pieces, move, side, piece_bytes);
  int64_t run = pit_min(move->axes[0].extent, allowed), most = run;
  while (most * 2 <= allowed) most *= 2;
  if (pit_move_count(move) <= allowed) run = most = allowed;
  for (int64_t wanted = run; wanted <= most; wanted *= 2) {
    grow(pieces, PIT_DST, wanted, most);
    grow(pieces, PIT_SRC, wanted, most);
  }
  finish(pieces);
}

int64_t pit_piece_bytes(const pit_pieces *pieces, pit_side side) {
  return box_count(pieces) * pit_axis_stride(&pieces->move->axes[0], side);
}

void pit_piece(pit_move *piece, const pit_pieces *pieces, int64_t number) {
  *piece = *pieces->move;
  if (pieces->count == 1) return;
  for (int place = 0; place < piece->rank; place++) {
    int axis = pieces->order[place];
    int64_t whole = piece->axes[axis].extent, extent = pieces->extents[axis];
    int64_t along = pit_ceil_div(whole, extent), start = number % along * extent;
    number /= along;
    pit_move_narrow(piece, axis, start, pit_min(extent, whole - start));
  }
  pit_move_canonicalise(piece);
}

void pit_move_leg(pit_move *leg, const pit_move *move, pit_side replaced, char *buffer,
                  pit_side order, pit_side dtype) {
  int axes[PIT_MOVE_AXES];
  pit_move_order(move, order, axes);
  pit_move_assign(leg, move);
  pit_dtype element = dtype == PIT_DST ? move->dst_dtype : move->src_dtype;
  int64_t stride = PIT_DTYPE_BYTES(element);
  for (int place = 0; place < move->rank; place++) {
    pit_axis *axis = &leg->axes[axes[place]];
    *(replaced == PIT_DST ? &axis->dst_stride : &axis->src_stride) = stride;
    stride *= axis->extent;
  }
  if (replaced == PIT_DST) {
    leg->dst = buffer;
    leg->dst_dtype = element;
  } else {
    leg->src = buffer;
    leg->src_dtype = element;
  }
  pit_move_canonicalise(leg);
}
