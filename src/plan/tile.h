/* Plans for the tile kernel, for moves that convert nothing. */
#ifndef PIT_PLAN_TILE_H
#define PIT_PLAN_TILE_H

#include "plan/launch.h"

typedef struct {
  int64_t extents[PIT_MOVE_AXES]; /* the run is always whole */
  int row_axes; /* how many of the move's first axes make a destination row */
  bool trimmed; /* Tiles overlap along destination rows, and write whole sectors only. */
  int threads, tiles_per_block;
  int tune_order, tune_wave, tune_lead, tune_swizzle;
} pit_tile_shape;

/* The tile with the lowest estimated cost. False when none fits shared memory. */
bool pit_choose_tile(pit_launch *launch, pit_tile_shape *shape, const pit_move *move,
                     pit_link link);

void pit_shape_tile(pit_tile_shape *shape, const pit_move *move, int64_t dst_bytes,
                    int64_t src_bytes, bool trim);
/* False when the tile does not fit shared memory, or the move does not fit one launch. */
bool pit_plan_tile(pit_launch *launch, const pit_move *move, const pit_tile_shape *shape);

/* Sets the swizzle under which gathering meets the fewest bank conflicts. */
void pit_choose_swizzle(pit_tile_arguments *tile, int unit_bytes);

/* By how many indices trimmed tiles overlap, along an axis with this destination stride. */
static inline int64_t pit_trim_overlap(int64_t stride_bytes, int64_t unit_bytes) {
  return pit_ceil_div(PIT_SECTOR_BYTES - unit_bytes, stride_bytes);
}

enum {
  PIT_TILE_SHARED_BYTES = 64 << 10,
  PIT_PERIOD_UNITS = 256, /* The column table is about this long, where the axes allow. */
  PIT_TILE_GAP_BYTES = 32 /* A source row reads through gaps up to this size. */
};

#endif
