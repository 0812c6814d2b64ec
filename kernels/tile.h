/* Permutes through shared memory. A tile is a box of the move, seen as rows on each side.
 *
 * Source rows arrive as aligned chunks and keep their misalignment: every stride in shared memory
 * equals the global one modulo 16. Each thread then gathers one aligned chunk of a destination row,
 * unit by unit. A unit's place in shared memory is the sum of two table entries, one for its row
 * and one for its column, so groups of axes cost no more than single ones.
 *
 * All tiles are whole: the last along an axis steps back and writes some elements again, with the
 * same values. So a block makes its tables once, for all its tiles. */
#ifndef PIT_KERNELS_TILE_H
#define PIT_KERNELS_TILE_H

#include "sectors.h"
#include "walk.h"

#include <ndpitch/types.h>

enum {
  /* A tile has under 2^16 units, so each side of it has fewer than 16 axes of 2 or more. */
  PIT_TILE_AXES = 32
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

typedef struct {
  char *dst;
  const char *src; /* the lowest address of the first row */
  pit_span src_span;
  int64_t src_low, src_high; /* the bytes around a tile's origin that its chunks may touch */
  pit_tile_side from, to;
  /* One copy of the column table for each misalignment that rows can have, shifted to match. */
  pit_tile_list columns;
  /* The table covers one period of a long row; each further period lies `period_stride` on. */
  pit_divisor32 period;
  int32_t period_stride;
  uint32_t body_count; /* slots, of all rows */
  uint32_t edge_shift; /* log2 of the threads that share the edges of one row */
  bool has_edges;
  bool prefetches; /* the sectors at the edges */
  uint32_t column_copies, copy_entries, copy_shift, first_skew;
  uint32_t swizzle_shift, swizzle_mask;
  uint32_t origins; /* where the tiles' origins are in shared memory */
  uint32_t tiles, tiles_per_block;
  int32_t grid_rank;
  int32_t trimmed_axis; /* of the grid, or -1: its tiles overlap, and write whole sectors only */
  pit_grid_axis grid[PIT_MAX_RANK + 1];
  pit_tile_axis axes[PIT_TILE_AXES];
} pit_tile_arguments;

typedef struct {
  int64_t dst, src;
  bool skips_heads, skips_tails, near_span_end;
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

/* How many column entries one load brings. */
PIT_INLINE int pit_column_group(int unit_bytes) {
  return unit_bytes == 1 ? 8 : PIT_CHUNK_BYTES / unit_bytes;
}

PIT_INLINE void pit_make_column_table(const pit_tile_arguments *tile, pit_thread at,
                                      int unit_bytes) {
  uint16_t *table = (uint16_t *)(void *)(at.shared + tile->columns.table);
  const uint32_t group = (uint32_t)pit_column_group(unit_bytes);
  PIT_NO_UNROLL
  for (uint32_t number = at.thread; number < tile->copy_entries + group; number += at.threads) {
    uint32_t column = number - group;
    if (column >= tile->columns.count) column = 0;
    uint16_t offset = (uint16_t)pit_tile_entry(tile, &tile->columns, column);
    PIT_NO_UNROLL
    for (uint32_t copy = 0; copy < tile->column_copies; copy++) {
      uint32_t place = number - group + tile->first_skew + (copy << tile->copy_shift);
      if (place < tile->copy_entries) table[copy * tile->copy_entries + place] = offset;
    }
  }
}

PIT_INLINE pit_tile_origin pit_find_origin(const pit_tile_arguments *tile, uint32_t number) {
  pit_tile_origin origin = {0, 0, false, false, false};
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
  return origin;
}

PIT_INLINE void pit_fetch_within(unsigned char *shared, const char *address, pit_span span) {
  PIT_NO_UNROLL
  for (int byte = 0; byte < PIT_CHUNK_BYTES; byte += 4)
    *(uint32_t *)(void *)(shared + byte) = pit_load_word_within(address + byte, span);
}

PIT_INLINE void pit_load_tile(const pit_tile_arguments *tile, pit_tile_origin origin,
                              pit_thread at) {
  const pit_tile_side *side = &tile->from;
  const int64_t *table = (const int64_t *)(void *)(at.shared + side->rows.table);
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
    if (!origin.near_span_end || pit_span_holds(tile->src_span, src + start, PIT_CHUNK_BYTES))
      pit_fetch(shared, src + start);
    else
      pit_fetch_within(shared, src + start, tile->src_span);
  }
}

/* The column table from byte `start` of a row on, in the copy where that is aligned. Adds the
 * period's offset to `*row_offset`. */
PIT_INLINE const unsigned char *pit_find_columns(const pit_tile_arguments *tile,
                                                 const unsigned char *shared, uint32_t *row_offset,
                                                 uint32_t start, int unit_bytes, bool aligned) {
  uint32_t periods = start / (uint32_t)unit_bytes, column = pit_split32(&periods, tile->period);
  *row_offset += periods * (uint32_t)tile->period_stride;
  uint32_t place = column + tile->first_skew;
  if (aligned) {
    uint32_t skew = (0 - column) & (uint32_t)(pit_column_group(unit_bytes) - 1);
    place = (skew >> tile->copy_shift) * tile->copy_entries + column + skew;
  }
  return shared + tile->columns.table + 2 * place;
}

PIT_INLINE pit_chunk pit_gather(const pit_tile_arguments *tile, const unsigned char *shared,
                                uint32_t row_offset, uint32_t start, int unit_bytes) {
  const int units = PIT_CHUNK_BYTES / unit_bytes, group = pit_column_group(unit_bytes);
  const unsigned char *columns =
      pit_find_columns(tile, shared, &row_offset, start, unit_bytes, true);
  pit_chunk value = pit_one_word(0);
  PIT_UNROLL
  for (int first = 0; first < units; first += group) {
    pit_chunk entries = pit_read(columns + 2 * first, 2 * group);
    PIT_UNROLL
    for (int unit = 0; unit < group; unit++) {
      uint32_t pair = pit_swizzle(tile, entries.word[unit / 2] + row_offset * 0x10001);
      uint32_t offset = unit % 2 ? pair >> 16 : pair & 0xffff;
      pit_insert(&value, first + unit, unit_bytes, pit_read(shared + offset, unit_bytes));
    }
  }
  return value;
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

PIT_INLINE void pit_store_bodies(const pit_tile_arguments *tile, pit_tile_origin origin,
                                 pit_thread at, int unit_bytes) {
  PIT_NO_UNROLL
  for (uint32_t slot = at.thread; slot < tile->body_count; slot += at.threads) {
    uint32_t number = slot, byte = pit_split32(&number, tile->to.row_slots) * PIT_CHUNK_BYTES;
    pit_tile_row row = pit_find_row(tile, origin, at.shared, number);
    if (byte >= (uint32_t)row.parts.body_bytes) continue;
    uint32_t start = (uint32_t)row.parts.head_bytes + byte;
    pit_store(row.dst + start, pit_gather(tile, at.shared, row.offset, start, unit_bytes),
              PIT_CHUNK_BYTES);
  }
}

PIT_INLINE uint32_t pit_column_offset(const pit_tile_arguments *tile, const unsigned char *shared,
                                      int start, int unit_bytes) {
  uint32_t offset = 0;
  const unsigned char *entry =
      pit_find_columns(tile, shared, &offset, (uint32_t)start, unit_bytes, false);
  return offset + pit_read(entry, 2).word[0];
}

/* A thread keeps one distance from the start of a row and the same from its end, for all its rows,
 * so it looks its two columns up once. */
PIT_INLINE void pit_store_edges(const pit_tile_arguments *tile, pit_tile_origin origin,
                                pit_thread at, int unit_bytes) {
  const int run_bytes = tile->to.run_bytes;
  const int first = (int)(at.thread & ((1U << tile->edge_shift) - 1)) * unit_bytes;
  const int last = run_bytes - unit_bytes - first;
  if (last < 0) return;
  const uint32_t first_offset = pit_column_offset(tile, at.shared, first, unit_bytes);
  const uint32_t last_offset = pit_column_offset(tile, at.shared, last, unit_bytes);
  PIT_NO_UNROLL
  for (uint32_t number = at.thread >> tile->edge_shift; number < tile->to.rows.count;
       number += at.threads >> tile->edge_shift) {
    pit_tile_row row = pit_find_row(tile, origin, at.shared, number);
    pit_chunk head = pit_read(at.shared + pit_swizzle(tile, row.offset + first_offset), unit_bytes);
    pit_chunk tail = pit_read(at.shared + pit_swizzle(tile, row.offset + last_offset), unit_bytes);
    int tail_bytes = (int)pit_low_bits(row.dst + run_bytes, PIT_SECTOR_BYTES - 1);
    if (!origin.skips_heads && first < row.parts.head_bytes)
      pit_store(row.dst + first, head, unit_bytes);
    if (!origin.skips_tails && first < tail_bytes && last >= row.parts.head_bytes)
      pit_store(row.dst + last, tail, unit_bytes);
  }
}

/* A thread reads only the table entries that it made itself, so no barrier comes first. */
PIT_INLINE void pit_prefetch_tile_edges(const pit_tile_arguments *tile, pit_tile_origin origin,
                                        pit_thread at) {
  PIT_NO_UNROLL
  for (uint32_t number = at.thread; number < tile->to.rows.count; number += at.threads) {
    const char *start = pit_find_row(tile, origin, at.shared, number).dst,
               *end = start + tile->to.run_bytes;
    if (!origin.skips_heads && pit_low_bits(start, PIT_SECTOR_BYTES - 1) != 0) pit_prefetch(start);
    if (!origin.skips_tails && pit_low_bits(end, PIT_SECTOR_BYTES - 1) != 0) pit_prefetch(end - 1);
  }
}

/* Phase 0 prepares; then each tile takes a phase to load and one to store. */
PIT_INLINE bool pit_tile_body(const pit_tile_arguments *tile, pit_thread at, uint32_t phase,
                              int unit_bytes) {
  pit_tile_origin *origins = (pit_tile_origin *)(void *)(at.shared + tile->origins);
  if (phase == 0) {
    uint32_t turn = at.threads - 1 - at.thread; /* the threads with the least else to do */
    if (turn < tile->tiles_per_block)
      origins[turn] = pit_find_origin(tile, at.block + turn * at.blocks);
    pit_make_row_table(tile, &tile->from.rows, at);
    return true;
  }
  uint32_t turn = (phase - 1) / 2;
  pit_tile_origin origin = origins[turn];
  if (phase % 2 == 0) {
    pit_store_bodies(tile, origin, at, unit_bytes);
    if (tile->has_edges && !(origin.skips_heads && origin.skips_tails))
      pit_store_edges(tile, origin, at, unit_bytes);
    return at.block + (turn + 1) * at.blocks < tile->tiles;
  }
  pit_load_tile(tile, origin, at);
  if (turn == 0) { /* The other tables are made while the first tile is on its way. */
    pit_make_row_table(tile, &tile->to.rows, at);
    pit_make_column_table(tile, at, unit_bytes);
  }
  if (tile->prefetches) pit_prefetch_tile_edges(tile, origin, at);
  pit_await_fetches();
  return true;
}

#endif
