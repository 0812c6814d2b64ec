/* A plan cuts a move into blocks of one shape, and names the strategy that moves a block. */
#ifndef PIT_HOST_PLAN_H
#define PIT_HOST_PLAN_H

#include "host/conversion.h"
#include "host/host.h"

enum {
  PIT_MAX_TILE_SIDE = 1024,
  PIT_WIDE_RUN_BYTES = 1024,          /* Runs this long are fast in any order. */
  PIT_STACK_BUFFER_BYTES = 32 * 1024, /* Holds any block but a large tile, and a row of that. */
};

typedef struct pit_host_plan pit_host_plan;

/* What its width and height count depends on the strategy. */
typedef struct {
  char *dst;
  const char *src;
  int64_t width, height;
  int64_t dst_ahead_bytes, src_ahead_bytes; /* To the thread's next block; 0 when there is none. */
  char *buffer;
  int64_t buffer_bytes;
} pit_block;

typedef void pit_block_mover(const pit_host_plan *plan, const pit_block *block);

/* One side of the blocks: `full` long, but `last` long at the end of loop number `loop`. */
typedef struct {
  int64_t full, last;
  int loop; /* -1 when all blocks are alike. */
} pit_block_side;

struct pit_host_plan {
  const pit_move *move;
  const pit_host_kernels *kernels;
  const char *strategy;
  pit_block_mover *move_block;
  bool streams; /* Whole lines are written past the caches. */
  pit_distance distance;
  int64_t buffer_bytes;      /* What a whole tile needs on its way; 0 if it goes directly. */
  pit_conversion conversion; /* Set if the move converts. */
  int64_t dst_run_bytes, src_run_bytes;

  pit_block_side width, height;
  int loop_count;
  pit_axis loops[PIT_MOVE_AXES]; /* From block to block, innermost first. */
  int64_t block_count;

  /* Rows and planes only: the axis that counts them. */
  int height_axis;

  /* Tiles only: see pit_tile. */
  bool columns_adjoin;
  int64_t src_columns[PIT_MAX_TILE_SIDE], src_rows[PIT_MAX_TILE_SIDE], dst_rows[PIT_MAX_TILE_SIDE];

  /* Tiles with a buffer only: its rows, and how many at a time adjoin in the destination. */
  int64_t buffer_rows[PIT_MAX_TILE_SIDE];
  int64_t adjoining_rows;
};

/* `*plan` borrows `move`. */
void pit_plan_host_move(pit_host_plan *plan, const pit_move *move, const pit_host_kernels *kernels,
                        pit_stores stores);

/* Moves blocks [first, end) on this thread. If it streams, the caller ends the streams. */
void pit_run_blocks(const pit_host_plan *plan, int64_t first, int64_t end);

/* `width` elements of `height` runs along axis 1. */
pit_block_mover pit_move_rows;

/* The same, where the runs take all of axis 1 and go on along axis 2. */
pit_block_mover pit_move_layers;

/* `width` records of `height` runs. */
pit_block_mover pit_move_to_records, pit_move_to_planes;

/* `height` rows of `width` runs, found through the tables. */
pit_block_mover pit_move_transposed, pit_move_gathered;

#endif
