/* Writes a tile whose destination rows have no gaps: each thread gathers one aligned chunk, unit by
 * unit, and the ragged ends go out as sectors.h says.
 *
 * A tile that converts has a `pair` of dtypes, where others have 0. Opaque ones give only the sizes
 * of those in the arguments. Its units are the source's elements, and its destination addresses are
 * scaled as if they were the destination's too. */
#ifndef PIT_KERNELS_TILE_CHUNKS_H
#define PIT_KERNELS_TILE_CHUNKS_H

#include "convert_rows.h"
#include "tile.h"

PIT_INLINE char *pit_true_address(const char *scaled, int pair) {
  if (pair == 0) return (char *)scaled;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return (char *)((uintptr_t)scaled / (uintptr_t)PIT_DTYPE_BYTES(PIT_PAIR_FROM(pair)) *
                  (uintptr_t)PIT_DTYPE_BYTES(PIT_PAIR_TO(pair)));
}

/* Converts and stores the first `lanes` units of the first vector. */
PIT_INLINE void pit_store_lanes(const pit_tile_arguments *tile, const char *dst, pit_vectors *work,
                                int lanes, int pair) {
  const pit_dtype to = PIT_PAIR_TO(pair), from = PIT_PAIR_FROM(pair);
  if (PIT_DTYPE_KIND(to) == PIT_KIND_OPAQUE)
    pit_convert_by_pair(work, 1, lanes, tile->dst_dtype, tile->src_dtype,
                        PIT_PAIR((int)PIT_DTYPE_BYTES(to), (int)PIT_DTYPE_BYTES(from)));
  else
    pit_convert_vectors(work, 1, lanes, to, from);
  pit_store(pit_true_address(dst, pair), work->results[0], lanes * (int)PIT_DTYPE_BYTES(to));
}

PIT_INLINE void pit_store_unit(const pit_tile_arguments *tile, char *dst, pit_chunk value,
                               int unit_bytes, int pair) {
  pit_vectors work;
  work.lanes[0][0] = value;
  if (pair != 0)
    pit_store_lanes(tile, dst, &work, 1, pair);
  else
    pit_store(dst, value, unit_bytes);
}

/* How many column entries one load brings. */
PIT_INLINE int pit_column_group(int unit_bytes) {
  return unit_bytes == 1 ? 4 : PIT_CHUNK_BYTES / unit_bytes;
}

/* For single bytes, neighbouring threads read groups 32 bytes apart; these are spread over the
 * banks. The table is aligned to 32 bytes. */
PIT_INLINE uint16_t *pit_column_entry(const pit_tile_arguments *tile, unsigned char *shared,
                                      uint32_t place, int unit_bytes) {
  uint32_t byte = tile->columns.table + 2 * place;
  return (uint16_t *)(void *)(shared + (unit_bytes == 1 ? byte ^ (byte >> 4 & 0x18) : byte));
}

PIT_INLINE void pit_make_column_table(const pit_tile_arguments *tile, pit_thread at,
                                      int unit_bytes) {
  const uint32_t group = (uint32_t)pit_column_group(unit_bytes);
  PIT_NO_UNROLL
  for (uint32_t number = at.thread; number < tile->copy_entries + group; number += at.threads) {
    uint32_t column = number - group;
    if (column >= tile->columns.count) column = 0;
    uint16_t offset = (uint16_t)pit_tile_entry(tile, &tile->columns, column);
    PIT_NO_UNROLL
    for (uint32_t copy = 0; copy < tile->column_copies; copy++) {
      uint32_t place = number - group + tile->first_skew + (copy << tile->copy_shift);
      if (place < tile->copy_entries)
        *pit_column_entry(tile, at.shared, copy * tile->copy_entries + place, unit_bytes) = offset;
    }
  }
}

/* The place in the column table of byte `start` of a row, in the copy where that is aligned. Adds
 * the period's offset to `*row_offset`. */
PIT_INLINE uint32_t pit_find_columns(const pit_tile_arguments *tile, uint32_t *row_offset,
                                     uint32_t start, int unit_bytes, bool aligned) {
  uint32_t periods = start / (uint32_t)unit_bytes, column = pit_split32(&periods, tile->period);
  *row_offset += periods * (uint32_t)tile->period_stride;
  uint32_t place = column + tile->first_skew;
  if (aligned) {
    uint32_t skew = (0 - column) & (uint32_t)(pit_column_group(unit_bytes) - 1);
    place = (skew >> tile->copy_shift) * tile->copy_entries + column + skew;
  }
  return place;
}

/* The unit that one of a group of column entries names. */
PIT_INLINE pit_chunk pit_read_unit(const pit_tile_arguments *tile, const unsigned char *shared,
                                   pit_chunk entries, uint32_t row_offset, int unit,
                                   int unit_bytes) {
  uint32_t offsets = pit_swizzle(tile, entries.word[unit / 2] + row_offset * 0x10001);
  return pit_read(shared + (unit % 2 ? offsets >> 16 : offsets & 0xffff), unit_bytes);
}

PIT_INLINE pit_chunk pit_gather(const pit_tile_arguments *tile, unsigned char *shared,
                                uint32_t row_offset, uint32_t start, int unit_bytes) {
  const int units = PIT_CHUNK_BYTES / unit_bytes, group = pit_column_group(unit_bytes);
  const uint32_t place = pit_find_columns(tile, &row_offset, start, unit_bytes, true);
  pit_chunk value = pit_one_word(0);
  PIT_UNROLL
  for (int first = 0; first < units; first += group) {
    pit_chunk entries =
        pit_read(pit_column_entry(tile, shared, place + (uint32_t)first, unit_bytes), 2 * group);
    PIT_UNROLL
    for (int unit = 0; unit < group; unit++)
      pit_insert(&value, first + unit, unit_bytes,
                 pit_read_unit(tile, shared, entries, row_offset, unit, unit_bytes));
  }
  return value;
}

/* Converts and stores one part of the chunk at byte `start` of a row. */
PIT_INLINE void pit_convert_part(const pit_tile_arguments *tile, unsigned char *shared,
                                 pit_tile_row row, uint32_t start, uint32_t part, int pair) {
  const pit_dtype to = PIT_PAIR_TO(pair), from = PIT_PAIR_FROM(pair);
  const int unit_bytes = (int)PIT_DTYPE_BYTES(from),
            lanes = pit_lanes((int)PIT_DTYPE_BYTES(to), unit_bytes);
  const uint32_t first = part * (uint32_t)lanes;
  const uint32_t place = pit_find_columns(tile, &row.offset, start, unit_bytes, true) + first;
  const pit_chunk entries = pit_read(pit_column_entry(tile, shared, place, unit_bytes), 2 * lanes);
  pit_vectors work;
  PIT_UNROLL
  for (int unit = 0; unit < lanes; unit++)
    work.lanes[0][unit] = pit_read_unit(tile, shared, entries, row.offset, unit, unit_bytes);
  pit_store_lanes(tile, row.dst + start + first * (uint32_t)unit_bytes, &work, lanes, pair);
}

/* A chunk that widens is shared among threads, so that a warp still stores adjacent bytes. */
PIT_INLINE void pit_store_bodies(const pit_tile_arguments *tile, pit_tile_origin origin,
                                 pit_thread at, int unit_bytes, int pair) {
  const int lanes = pit_lanes((int)PIT_DTYPE_BYTES(PIT_PAIR_TO(pair)), unit_bytes);
  const uint32_t parts = pair == 0 ? 1 : (uint32_t)(PIT_CHUNK_BYTES / unit_bytes / lanes);
  PIT_NO_UNROLL
  for (uint32_t slot = at.thread; slot < tile->body_count * parts; slot += at.threads) {
    uint32_t number = slot / parts;
    uint32_t byte = pit_split32(&number, tile->to.row_slots) * PIT_CHUNK_BYTES;
    pit_tile_row row = pit_find_row(tile, origin, at.shared, number);
    if (byte >= (uint32_t)row.parts.body_bytes) continue;
    uint32_t start = (uint32_t)row.parts.head_bytes + byte;
    if (pair != 0)
      pit_convert_part(tile, at.shared, row, start, slot % parts, pair);
    else
      pit_store(row.dst + start, pit_gather(tile, at.shared, row.offset, start, unit_bytes),
                PIT_CHUNK_BYTES);
  }
}

PIT_INLINE uint32_t pit_column_offset(const pit_tile_arguments *tile, unsigned char *shared,
                                      int start, int unit_bytes) {
  uint32_t offset = 0;
  uint32_t place = pit_find_columns(tile, &offset, (uint32_t)start, unit_bytes, false);
  return offset + *pit_column_entry(tile, shared, place, unit_bytes);
}

/* A thread keeps one distance from the start of a row and the same from its end, for all its rows,
 * so it looks its two columns up once. */
PIT_INLINE void pit_store_edges(const pit_tile_arguments *tile, pit_tile_origin origin,
                                pit_thread at, int unit_bytes, int pair) {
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
      pit_store_unit(tile, row.dst + first, head, unit_bytes, pair);
    if (!origin.skips_tails && first < tail_bytes && last >= row.parts.head_bytes)
      pit_store_unit(tile, row.dst + last, tail, unit_bytes, pair);
  }
}

/* A thread reads only the table entries that it made itself, so no barrier comes first. */
PIT_INLINE void pit_prefetch_tile_edges(const pit_tile_arguments *tile, pit_tile_origin origin,
                                        pit_thread at, int pair) {
  PIT_NO_UNROLL
  for (uint32_t number = at.thread; number < tile->to.rows.count; number += at.threads) {
    const char *start = pit_find_row(tile, origin, at.shared, number).dst,
               *end = start + tile->to.run_bytes;
    if (!origin.skips_heads && pit_low_bits(start, PIT_SECTOR_BYTES - 1) != 0)
      pit_prefetch(pit_true_address(start, pair));
    if (!origin.skips_tails && pit_low_bits(end, PIT_SECTOR_BYTES - 1) != 0)
      pit_prefetch(pit_true_address(end - 1, pair));
  }
}

/* The variant is the size of a unit, or a pair. */
PIT_INLINE bool pit_tile_body(const pit_tile_arguments *tile, pit_thread at, uint32_t phase,
                              int variant) {
  const int pair = variant > PIT_CHUNK_BYTES ? variant : 0;
  const int unit_bytes = pair != 0 ? (int)PIT_DTYPE_BYTES(PIT_PAIR_FROM(pair)) : variant;
  if (phase == 0) {
    pit_begin_tile(tile, at);
    return true;
  }
  const pit_tile_origin origin = *pit_shared_origin(tile, at);
  if (phase == 1) { /* The other tables are made while the tile is on its way. */
    pit_load_tile(tile, origin, at);
    pit_make_row_table(tile, &tile->to.rows, at);
    pit_make_column_table(tile, at, unit_bytes);
    if (tile->prefetches) pit_prefetch_tile_edges(tile, origin, at, pair);
    pit_await_fetches();
    return true;
  }
  pit_store_bodies(tile, origin, at, unit_bytes, pair);
  if (tile->has_edges && !(origin.skips_heads && origin.skips_tails))
    pit_store_edges(tile, origin, at, unit_bytes, pair);
  return false;
}

#endif
