/* What the row kernels share. A row is a move's run; it is cut into slots, and all slots of all
 * rows are numbered flat, so that one warp spans many narrow rows. */
#ifndef PIT_KERNELS_ROWS_H
#define PIT_KERNELS_ROWS_H

#include "sectors.h"
#include "walk.h"

#include <ndpitch/types.h>

enum { PIT_ROWS_THREADS = 256, PIT_MOST_SLOTS = 4 };

/* Threads take as many slots as keep about 16 bytes in flight each. */
PIT_INLINE int pit_slots_per_thread(int vector_bytes, int unit_bytes) {
  if (vector_bytes < PIT_CHUNK_BYTES) return PIT_MOST_SLOTS;
  return unit_bytes >= 4 ? 1 : 2; /* Edges of single bytes take many slots. */
}

typedef struct {
  char *dst;
  const char *src;
  pit_span src_span;
  int64_t run_bytes; /* in the destination */
  uint32_t slots;    /* of all rows */
  pit_divisor32 row_slots;
  uint8_t edge_slots; /* the first of a row, one unit each; the others cover its body */
  uint8_t rank;       /* of the axes that lead from row to row */
  bool prefetches;    /* the sectors at the edges */
} pit_rows;

typedef struct {
  pit_rows rows;
  pit_dtype dst_dtype, src_dtype;
  /* Neighbouring blocks take turns among so many stretches of the slots. Stretches that read the
   * same source then meet in the cache. */
  pit_divisor32 stretches;
  uint32_t stretch_blocks;
  pit_walk_axis axes[PIT_MAX_RANK];
} pit_rows_arguments;

PIT_INLINE pit_thread pit_in_stretch(const pit_rows_arguments *arguments, pit_thread at) {
  const uint32_t stretch = pit_split32(&at.block, arguments->stretches);
  at.block += stretch * arguments->stretch_blocks;
  return at;
}

/* An aligned piece of a destination row: a vector, or at its edges a single unit. */
typedef struct {
  char *dst;
  const char *src_row;
  int64_t start; /* in the destination's row */
  bool live, edge;
} pit_slot;

PIT_INLINE void pit_place_slot(pit_slot *slot, const char *row, int64_t run_bytes,
                               uint32_t edge_slots, uint32_t column, int vector_bytes,
                               int unit_bytes) {
  slot->edge = false;
  slot->start = (int64_t)column * vector_bytes;
  if (vector_bytes == unit_bytes) return;
  pit_row_parts parts = pit_split_row(row, run_bytes);
  slot->edge = column < edge_slots;
  if (slot->edge) {
    /* Fills take aligned words even of rows that start inside one. */
    int32_t skew = unit_bytes == 4 ? (int32_t)pit_low_bits(row, 3) : 0;
    int32_t edge_byte = (int32_t)column * unit_bytes - skew;
    slot->live = slot->live && edge_byte < parts.edge_bytes;
    slot->start = pit_edge_place(parts, edge_byte);
  } else {
    int64_t body_byte = (int64_t)(column - edge_slots) * vector_bytes;
    slot->live = slot->live && body_byte < parts.body_bytes;
    slot->start = parts.head_bytes + body_byte;
  }
}

/* Finds this thread's slots, and gives their number. Rows have no edges where a vector is one unit.
 */
PIT_INLINE int pit_find_slots(pit_slot slots[PIT_MOST_SLOTS], const pit_rows *rows,
                              const pit_walk_axis *axes, pit_thread at, int vector_bytes,
                              int unit_bytes) {
  const int count = pit_slots_per_thread(vector_bytes, unit_bytes);
  uint32_t numbers[PIT_MOST_SLOTS], columns[PIT_MOST_SLOTS];
  pit_offsets offsets[PIT_MOST_SLOTS];
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    numbers[mine] = (at.block * (uint32_t)count + (uint32_t)mine) * PIT_ROWS_THREADS + at.thread;
    slots[mine].live = numbers[mine] < rows->slots;
    columns[mine] = pit_split32(&numbers[mine], rows->row_slots);
    offsets[mine].dst = offsets[mine].src = 0;
  }
  PIT_NO_UNROLL
  for (int axis = 0; axis < rows->rank; axis++) {
    PIT_UNROLL
    for (int mine = 0; mine < count; mine++) pit_step(&offsets[mine], &numbers[mine], &axes[axis]);
  }
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    pit_slot *slot = &slots[mine];
    char *row = rows->dst + offsets[mine].dst;
    pit_place_slot(slot, row, rows->run_bytes, rows->edge_slots, columns[mine], vector_bytes,
                   unit_bytes);
    slot->dst = row + slot->start;
    if (rows->prefetches && slot->live && slot->edge) pit_prefetch(slot->dst);
    slot->src_row = rows->src + offsets[mine].src;
  }
  return count;
}

PIT_INLINE void pit_store_slot(const pit_slot *slot, pit_chunk value, int vector_bytes,
                               int unit_bytes) {
  if (slot->edge)
    pit_store(slot->dst, value, unit_bytes);
  else
    pit_store(slot->dst, value, vector_bytes);
}

#endif
