/* Permutes through shared memory. A tile is a box of the move, seen as rows on each side.
 *
 * Source rows arrive as aligned chunks and keep their misalignment: every stride in shared memory
 * equals the global one modulo 16. A unit's place in shared memory is then the sum of two table
 * entries, one for its destination row and one for its column, so groups of axes cost no more than
 * single ones. tile_chunks.h and tile_gaps.h are two ways to write the rows.
 *
 * All tiles are whole: the last along an axis steps back and writes some elements again, with the
 * same values. Each has a block. */
#ifndef PIT_KERNELS_TILE_H
#define PIT_KERNELS_TILE_H

#include "sectors.h"
#include "walk.h"

#include <ndpitch/types.h>

enum {
  /* A tile has under 2^16 units, so each side of it has fewer than 16 axes of 2 or more. */
  PIT_TILE_AXES = 32,
  PIT_TILE_COPIES = 96 /* Moves that differ only in their addresses share a launch. */
};

typedef struct {
  int64_t global_stride;
  int32_t shared_stride;
  pit_divisor32 radix;
} pit_tile_axis;

/* A list of the tile's axes, fastest first, that numbers rows or columns. */
typedef struct {
  uint32_t first_axis, rank, count;
  uint32_t shared_start; /* makes room for negative strides */
  uint32_t table;        /* where its table is in shared memory */
} pit_tile_list;

typedef struct {
  pit_tile_list rows;
  int32_t run_bytes;
  pit_divisor32 row_slots;
} pit_tile_side;

/* An axis along which there are several tiles. */
typedef struct {
  int64_t dst_stride, src_stride; /* of one index */
  int64_t last_start;
  pit_divisor32 radix;
  uint32_t step;
} pit_grid_axis;

/* See tile_twins.h. */
typedef struct {
  pit_divisor32 per_square, per_two_rows; /* blocks */
  uint32_t shared_bytes;                  /* of one tile */
} pit_tile_twins;

typedef struct {
  char *dst;
  const char *src; /* the lowest address of the first row */
  pit_span src_span;
  int64_t src_low, src_high; /* the bytes around a tile's origin that its chunks may touch */
  pit_tile_side from, to;
  pit_tile_list columns;
  /* The table covers one period of a long row; each further period lies `period_stride` on. */
  pit_divisor32 period;
  int32_t period_stride;
  uint32_t period_columns; /* in a row with gaps, the units of a period that are not gaps */
  uint32_t body_count;     /* slots, of all rows */
  uint32_t edge_shift;     /* log2 of the threads that share the edges of one row */
  bool has_edges;
  bool prefetches; /* the sectors at the edges */
  /* One copy of the column table for each misalignment that rows can have, shifted to match. */
  uint32_t column_copies, copy_entries, copy_shift, first_skew;
  uint32_t swizzle_shift, swizzle_mask;
  uint32_t origin; /* where the tile's origin is in shared memory */
  int32_t grid_rank;
  int32_t trimmed_axis; /* of the grid, or -1: its tiles overlap, and write whole sectors only */
  pit_dtype dst_dtype, src_dtype; /* if it converts */
  pit_tile_twins twins;
  pit_grid_axis grid[PIT_MAX_RANK + 1];
  pit_tile_axis axes[PIT_TILE_AXES];
  pit_offsets copies[PIT_TILE_COPIES]; /* from the first; the slowest axis of the grid */
} pit_tile_arguments;

typedef struct {
  int64_t dst, src;
  bool skips_heads, skips_tails, near_span_end;
  pit_span src_span;
} pit_tile_origin;

/* A table entry: the global offset, above 16 bits of offset in shared memory. */
PIT_INLINE int64_t pit_tile_entry(const pit_tile_arguments *tile, const pit_tile_list *list,
                                  uint32_t number) {
  int64_t global = 0;
  int32_t shared = (int32_t)list->shared_start;
  PIT_NO_UNROLL
  for (uint32_t place = 0; place < list->rank; place++) {
    const pit_tile_axis *axis = &tile->axes[list->first_axis + place];
    uint32_t index = pit_split32(&number, axis->radix);
    global += index * axis->global_stride;
    shared += (int32_t)index * axis->shared_stride;
  }
  return global * 65536 + shared;
}

/* Spreads the chunks of each 128 bytes over the banks. Takes two 16-bit offsets at once. */
PIT_INLINE uint32_t pit_swizzle(const pit_tile_arguments *tile, uint32_t offsets) {
  return offsets ^ (offsets >> tile->swizzle_shift & tile->swizzle_mask);
}

PIT_INLINE void pit_make_row_table(const pit_tile_arguments *tile, const pit_tile_list *rows,
                                   pit_thread at) {
  int64_t *table = (int64_t *)(void *)(at.shared + rows->table);
  PIT_NO_UNROLL
  for (uint32_t row = at.thread; row < rows->count; row += at.threads)
    table[row] = pit_tile_entry(tile, rows, row);
}

PIT_INLINE pit_tile_origin pit_find_origin(const pit_tile_arguments *tile, uint32_t number) {
  pit_tile_origin origin = {0, 0, false, false, false, {0, 0}};
  PIT_NO_UNROLL
  for (int place = 0; place < tile->grid_rank; place++) {
    const pit_grid_axis *axis = &tile->grid[place];
    int64_t start = (int64_t)pit_split32(&number, axis->radix) * axis->step;
    if (start > axis->last_start) start = axis->last_start;
    origin.dst += start * axis->dst_stride;
    origin.src += start * axis->src_stride;
    if (place != tile->trimmed_axis) continue;
    origin.skips_heads = start > 0;
    origin.skips_tails = start < axis->last_start;
  }
  uintptr_t src = (uintptr_t)(tile->src + origin.src);
  origin.near_span_end = src + (uintptr_t)tile->src_low < tile->src_span.low ||
                         src + (uintptr_t)tile->src_high > tile->src_span.high;
  origin.src_span.low = tile->src_span.low + (uintptr_t)tile->copies[number].src;
  origin.src_span.high = tile->src_span.high + (uintptr_t)tile->copies[number].src;
  origin.dst += tile->copies[number].dst;
  origin.src += tile->copies[number].src;
  return origin;
}

/* Every thread finds the origin here once pit_begin_tile and a barrier are past. */
PIT_INLINE pit_tile_origin *pit_shared_origin(const pit_tile_arguments *tile, pit_thread at) {
  return (pit_tile_origin *)(void *)(at.shared + tile->origin);
}

PIT_INLINE void pit_load_tile(const pit_tile_arguments *tile, pit_tile_origin origin,
                              pit_thread at) {
  const pit_tile_side *side = &tile->from;
  const int64_t *table = (const int64_t *)(void *)(at.shared + side->rows.table);
  const pit_span *span = &pit_shared_origin(tile, at)->src_span;
  const char *first = tile->src + origin.src;
  const uint32_t first_skew = pit_low_bits(first, PIT_CHUNK_BYTES - 1);
  const uint32_t slots = side->rows.count * side->row_slots.value;
  PIT_NO_UNROLL
  for (uint32_t slot = at.thread; slot < slots; slot += at.threads) {
    uint32_t row = slot;
    int start = (int)pit_split32(&row, side->row_slots) * PIT_CHUNK_BYTES;
    int64_t entry = table[row];
    const char *src = first + (entry >> 16);
    start -= (int)pit_low_bits(src, PIT_CHUNK_BYTES - 1);
    if (start >= side->run_bytes) continue;
    unsigned char *shared =
        at.shared + pit_swizzle(tile, first_skew + (uint16_t)entry + (uint32_t)start);
    if (!origin.near_span_end || pit_span_holds(*span, src + start, PIT_CHUNK_BYTES))
      pit_fetch(shared, src + start);
    else
      pit_fetch_within(shared, src + start, *span);
  }
}

/* Where a destination row is, in global memory and in the tile. */
typedef struct {
  char *dst;
  uint32_t offset;
  pit_row_parts parts;
} pit_tile_row;

PIT_INLINE pit_tile_row pit_find_row(const pit_tile_arguments *tile, pit_tile_origin origin,
                                     const unsigned char *shared, uint32_t number) {
  int64_t entry = ((const int64_t *)(const void *)(shared + tile->to.rows.table))[number];
  pit_tile_row row;
  row.dst = tile->dst + origin.dst + (entry >> 16);
  row.offset = pit_low_bits(tile->src + origin.src, PIT_CHUNK_BYTES - 1) + (uint16_t)entry;
  row.parts = pit_split_row(row.dst, tile->to.run_bytes);
  return row;
}

/* What pit_load_tile needs. It touches no global memory. */
PIT_INLINE void pit_begin_tile(const pit_tile_arguments *tile, pit_thread at) {
  if (at.thread == at.threads - 1) /* the thread with the least else to do */
    *pit_shared_origin(tile, at) = pit_find_origin(tile, at.block);
  pit_make_row_table(tile, &tile->from.rows, at);
}

#endif
