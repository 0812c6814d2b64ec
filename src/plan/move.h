/* A move: a copy reduced to its addresses, in a form that equivalent layouts share. */
#ifndef PIT_PLAN_MOVE_H
#define PIT_PLAN_MOVE_H

#include "array/error.h"
#include "array/numbers.h"

#include <ndpitch/types.h>

enum { PIT_MOVE_AXES = PIT_MAX_RANK + 1 };

typedef struct {
  int64_t extent;
  int64_t dst_stride, src_stride; /* bytes */
} pit_axis;

/* In canonical form:
 * - A move that converts nothing counts bytes: both dtypes are PIT_U8.
 * - axes[0] is the run: elements that are adjacent on both sides. Its extent may be 1. In a plain
 *   f32 transpose it is 4 bytes; in a dense copy it is everything.
 * - The other axes have extents of 2 or more and positive, rising dst strides. Their src strides
 *   have any sign, or are 0. No two of them can be merged.
 * A move is never empty. A fill is a move whose src strides, after the run, are all 0. */
typedef struct {
  char *dst;
  const char *src;
  pit_dtype dst_dtype, src_dtype;
  int32_t rank;
  pit_axis axes[PIT_MOVE_AXES];
} pit_move;

typedef enum { PIT_DST, PIT_SRC } pit_side;

static inline pit_side pit_other_side(pit_side side) { return side == PIT_DST ? PIT_SRC : PIT_DST; }

/* The canonical move between valid arrays of one shape. False when they have no elements. */
PIT_PRIVATE_API bool pit_move_between(pit_move *move, const pit_array *dst, const pit_array *src);

/* Restores the canonical form after extents, strides or dtypes were changed. axes[0] must still be
 * adjacent elements on both sides. */
void pit_move_canonicalise(pit_move *move);

/* As `*to = *from`, but spares the unused axes, which are most of a move's bytes. */
static inline void pit_move_assign(pit_move *to, const pit_move *from) {
  to->dst = from->dst;
  to->src = from->src;
  to->dst_dtype = from->dst_dtype;
  to->src_dtype = from->src_dtype;
  to->rank = from->rank;
  to->axes[0] = from->axes[0];
  for (int axis = 1; axis < from->rank; axis++) to->axes[axis] = from->axes[axis];
}

static inline bool pit_move_converts(const pit_move *move) {
  return move->dst_dtype != move->src_dtype;
}

static inline int64_t pit_axis_stride(const pit_axis *axis, pit_side side) {
  return side == PIT_DST ? axis->dst_stride : axis->src_stride;
}

/* The elements moved; bytes, when nothing is converted. */
static inline int64_t pit_move_count(const pit_move *move) {
  int64_t count = 1;
  for (int axis = 0; axis < move->rank; axis++) count *= move->axes[axis].extent;
  return count;
}

/* The payload on one side. */
static inline int64_t pit_move_bytes(const pit_move *move, pit_side side) {
  return pit_move_count(move) * pit_axis_stride(&move->axes[0], side);
}

/* Lists the axes from fastest to slowest on one side: the run, then by the size of the stride,
 * then those whose stride is 0. */
void pit_move_order(const pit_move *move, pit_side side, int order[PIT_MOVE_AXES]);

/* Whether both sides have the same order. */
bool pit_move_keeps_order(const pit_move *move);

/* How many bytes are adjacent on one side, whatever the other side does. */
int64_t pit_move_contiguous_bytes(const pit_move *move, pit_side side);

/* The addresses that one side touches are [*low, *high). */
void pit_move_span(const pit_move *move, pit_side side, int64_t *low, int64_t *high);

/* The OR of one side's address and of its strides after the run, for pit_alignment. */
int64_t pit_move_address_bits(const pit_move *move, pit_side side);

/* Keeps `extent` indices of one axis, from `start`. The move may then need canonicalising. */
static inline void pit_move_narrow(pit_move *move, int axis, int64_t start, int64_t extent) {
  move->dst += start * move->axes[axis].dst_stride;
  move->src += start * move->axes[axis].src_stride;
  move->axes[axis].extent = extent;
}

#endif
