/* Plans for the tile kernel. */
#ifndef PIT_PLAN_TILE_H
#define PIT_PLAN_TILE_H

#include "plan/launch.h"

typedef struct {
  int64_t extents[PIT_MOVE_AXES]; /* the run is always whole */
  int64_t unit_bytes;             /* the move's grain, or an element that is converted */
  int row_axes;                   /* how many of the move's first axes make a destination row */
  bool trimmed;           /* Tiles overlap along destination rows, and write whole sectors only. */
  bool has_gaps;          /* Destination rows take in gaps: see tile_gaps.h. */
  uint32_t swizzle_shift; /* 0 for none */
  int64_t copy_bits[2];   /* for each side, the OR of the distances to the launch's other copies */
} pit_tile_shape;

/* Plans the tile with the lowest estimated cost, for up to PIT_TILE_COPIES moves that have the same
 * axes and grain. False when none fits. */
bool pit_choose_tile(pit_launch *launch, const pit_move *moves, int64_t count, int64_t unit_bytes);

/* Whether the tile kernel can convert this move as it permutes; and that plan. */
bool pit_tile_converts(const pit_move *move);
bool pit_choose_converting_tile(pit_launch *launch, const pit_move *move);

/* A row ends at a gap of more than `gap_bytes`, or where its table would grow too long. */
int pit_count_row_axes(const pit_tile_shape *shape, const pit_move *move, int64_t gap_bytes);

/* False when the tile does not fit shared memory, or the move does not fit one launch. */
bool pit_plan_tile(pit_launch *launch, const pit_move *move, const pit_tile_shape *shape);

double pit_tile_cost(const pit_launch *launch, const pit_move *move, const pit_tile_shape *shape);

/* The swizzle under which gathering meets the fewest bank conflicts. Changes `tile`'s own. */
uint32_t pit_choose_swizzle(pit_tile_arguments *tile, const pit_move *move,
                            const pit_tile_shape *shape);

static inline void pit_set_swizzle(pit_tile_arguments *tile, uint32_t shift) {
  tile->swizzle_shift = shift;
  tile->swizzle_mask = shift != 0 ? 0x00700070 : 0; /* which chunk of a line, in both halves */
}

/* Whether the destination is made of pieces shorter than `limit_bytes`, with gaps between them. */
static inline bool pit_has_dst_pieces(const pit_move *move, int64_t limit_bytes) {
  int64_t piece_bytes = pit_move_contiguous_bytes(move, PIT_DST);
  return piece_bytes < limit_bytes && piece_bytes < pit_move_count(move);
}

/* By how many indices trimmed tiles overlap, along an axis with this destination stride. */
static inline int64_t pit_trim_overlap(int64_t stride_bytes, int64_t unit_bytes) {
  return pit_ceil_div(PIT_SECTOR_BYTES - unit_bytes, stride_bytes);
}

enum {
  PIT_TILE_SHARED_BYTES = 64 << 10,
  PIT_SHORT_PIECE_BYTES = 256, /* Longer pieces have few partial sectors for their size. */
  PIT_PERIOD_UNITS = 256,      /* The column table is about this long, where the axes allow. */
  PIT_TILE_GAP_BYTES = 32      /* A source row reads through gaps up to this size. */
};

#endif
