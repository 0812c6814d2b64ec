/** @file
 *  How the cells of a loop are shared among the threads of a kernel.
 *
 *  A thread takes a short *run* of cells, so that it has several loads in flight and reuses
 *  neighbours: a column along one outer axis, or a patch of two. A block is a tile: `width` cells
 * of `height` consecutive rows, where rows are counted over all outer axes. Tiles form one flat
 * grid. Rank 1 is tiled as a column of rows with one cell each. */
#ifndef NDPITCH_INDEX_TILING_H
#define NDPITCH_INDEX_TILING_H

#include <ndpitch/index/divide.h>

/** The value of `PIT_BLOCK`, as a constant for `__launch_bounds__` and shared arrays. */
#define PIT_BLOCK_THREADS 128

/* The cells of a full run. */
#define PIT_FULL_RUN 8

/* The rows of a full patch, in each of its two planes. */
#define PIT_PATCH_ROWS 4

/* The axis that runs follow: z of (..., z, y, x), or else the first. */
#define PIT_RUN_AXIS(rank) ((rank) > 3 ? (rank)-3 : 0)

typedef struct {
  pit_u32 tiles;      /* 0 for an empty loop. */
  pit_u32 lanes;      /* The threads of a block that have work. */
  pit_u32 rows;       /* From rank 3 on; a run counts as one. */
  pit_i32 run;        /* How far a run goes along its axis, where no edge cuts it short. */
  pit_i32 patch_rows; /* How far it goes along y: 1 for a column. */
  pit_divisor32 width, height, tiles_across;
} pit_tiling;

PIT_INDEX_FUNCTION pit_i64 pit_count_pieces(pit_i64 length, pit_i64 piece) {
  return length / piece + (length % piece != 0);
}

/* Narrow rows lie side by side in a warp. Wide ones are cut at multiples of a warp. */
PIT_INDEX_FUNCTION pit_i64 pit_tile_width(pit_i64 row_cells) {
  if (row_cells <= PIT_BLOCK_THREADS) return row_cells;
  pit_i64 width = PIT_BLOCK_THREADS;
  while (width > 32 && pit_count_pieces(row_cells, width) * width - row_cells > row_cells / 8)
    width /= 2;
  return width;
}

/* Small loops get shorter runs, so that they still have enough threads to fill a GPU. A run that
 * is nearly full is made full, since those are unrolled. */
PIT_INDEX_FUNCTION pit_i32 pit_run_cells(pit_i64 cells) {
  pit_i64 run = cells >> 17;
  return run < 1 ? 1 : run < PIT_FULL_RUN - 1 ? (pit_i32)run : PIT_FULL_RUN;
}

/* A patch reuses more neighbours than a column, but needs rows that fill a warp and few patches cut
 * short. */
PIT_INDEX_FUNCTION bool pit_suits_patches(int rank, const pit_i64 *extent, pit_i32 run) {
  if (rank < 3 || run < PIT_FULL_RUN || extent[rank - 1] < 32) return false;
  pit_i64 planes = extent[rank - 3], rows = extent[rank - 2];
  return (planes % PIT_FULL_RUN == 0 || planes > 32) && (rows % PIT_PATCH_ROWS == 0 || rows > 32);
}

/* The indices of one axis that a full run covers. */
PIT_INDEX_FUNCTION pit_i32 pit_run_span(const pit_tiling *tiling, int rank, int axis) {
  return axis == PIT_RUN_AXIS(rank) ? tiling->run : axis == rank - 2 ? tiling->patch_rows : 1;
}

/* How many runs cover one axis. Patches come in stacks as deep as a full column. */
PIT_INDEX_FUNCTION pit_i64 pit_count_runs(const pit_tiling *tiling, int rank, int axis,
                                          pit_i64 extent) {
  pit_i32 stack = axis == PIT_RUN_AXIS(rank) ? tiling->patch_rows : 1;
  return pit_count_pieces(extent, (pit_i64)pit_run_span(tiling, rank, axis) * stack) * stack;
}

/* Extents are at least 1, and their product is `cells`. False past the limits of a grid. */
PIT_INDEX_FUNCTION bool pit_tile_cells(pit_tiling *tiling, int rank, const pit_i64 *extent,
                                       pit_i64 cells) {
  pit_i64 row_cells = rank > 1 ? extent[rank - 1] : 1;
  tiling->run = pit_run_cells(cells);
  tiling->patch_rows = pit_suits_patches(rank, extent, tiling->run) ? PIT_PATCH_ROWS : 1;
  tiling->run /= tiling->patch_rows;
  pit_i64 rows = 1;
  for (int axis = 0; axis < (rank > 1 ? rank - 1 : 1); axis++)
    rows *= pit_count_runs(tiling, rank, axis, extent[axis]);
  pit_i64 width = pit_tile_width(row_cells);
  pit_i64 height = PIT_BLOCK_THREADS / width < rows ? PIT_BLOCK_THREADS / width : rows;
  pit_i64 tiles_across = pit_count_pieces(row_cells, width);
  pit_i64 tiles = tiles_across * pit_count_pieces(rows, height);
  if (tiles > PIT_INT32_MAX || (rank > 2 && rows > PIT_INT32_MAX)) return false;
  tiling->tiles = (pit_u32)tiles;
  tiling->lanes = (pit_u32)(width * height);
  tiling->rows = rank > 2 ? (pit_u32)rows : 0;
  tiling->width = pit_divisor32_of((pit_i32)width);
  tiling->height = pit_divisor32_of((pit_i32)height);
  tiling->tiles_across = pit_divisor32_of((pit_i32)tiles_across);
  return true;
}

/* Whether a loop of this rank can run from `start` to `stop`: rank 1 has 64-bit indices. */
PIT_INDEX_FUNCTION bool pit_is_loop_range(int rank, pit_i64 start, pit_i64 stop) {
  pit_i64 limit = rank > 1 ? PIT_INT32_MAX : PIT_INT64_MAX / 2;
  return start <= stop && start >= -limit && stop <= limit && stop - start <= limit;
}

/* Tiles the box from `start` to `stop`, and sets `radix[axis]`, which splits a row's number into
 * indices. False when the box is backwards or too large. */
PIT_INDEX_FUNCTION bool pit_tile_box(pit_tiling *tiling, pit_divisor32 *radix, int rank,
                                     const pit_i64 *start, const pit_i64 *stop) {
  pit_tiling empty = {0, 0, 0, 1, 1, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}};
  pit_i64 extent[16], cells = 1;
  for (int axis = 0; axis < rank; axis++) {
    if (!pit_is_loop_range(rank, start[axis], stop[axis])) return false;
    extent[axis] = stop[axis] - start[axis];
    if (extent[axis] == 0) cells = 0;
  }
  for (int axis = 0; axis < rank && cells > 0; axis++) {
    if (extent[axis] > PIT_INT64_MAX / cells) return false;
    cells *= extent[axis];
  }
  *tiling = empty;
  if (cells > 0 && !pit_tile_cells(tiling, rank, extent, cells)) return false;
  for (int axis = 0; axis < rank; axis++) {
    pit_i64 steps = pit_count_runs(tiling, rank, axis, extent[axis]);
    radix[axis] = pit_divisor32_of(rank > 2 ? (pit_i32)steps : 1);
  }
  return true;
}

#endif
