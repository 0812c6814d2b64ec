/* What the row kernels share. A row is a move's run; it is cut into slots, and all slots of all
 * rows are numbered flat, so that one warp spans many narrow rows. */
#ifndef PIT_KERNELS_ROWS_H
#define PIT_KERNELS_ROWS_H

#include "walk.h"
#include "words.h"

#include <ndpitch/types.h>

enum { PIT_ROWS_THREADS = 256 };
#ifndef PIT_SLOTS_PER_THREAD
#define PIT_SLOTS_PER_THREAD 4
#endif

typedef struct {
  char *dst;
  const char *src;
  pit_span src_span;
  int64_t run_bytes; /* in the destination */
  uint32_t slots;    /* of all rows */
  pit_radix row_slots;
  uint32_t lead_mask; /* slot 0 starts at the row's address with these bits cleared */
  int32_t rank;       /* of the axes that lead from row to row */
} pit_rows;

typedef struct {
  pit_rows rows;
  pit_dtype dst_dtype, src_dtype;
  pit_walk_axis axes[PIT_MAX_RANK];
} pit_rows_arguments;

/* An aligned piece of the destination. Its bytes [low, high) belong to the row; either bound may
 * lie outside the slot. */
typedef struct {
  char *dst;
  const char *src_row;
  int64_t start; /* of the slot in the destination's row; negative if the row starts inside it */
  int low, high;
  bool live;
} pit_slot;

/* Finds this thread's slots, each of `slot_bytes`. With `ragged`, rows may start and end anywhere
 * in a slot. Both are constants. */
PIT_INLINE void pit_find_slots(pit_slot slots[PIT_SLOTS_PER_THREAD], const pit_rows *rows,
                               const pit_walk_axis *axes, pit_thread at, int slot_bytes,
                               bool ragged) {
  uint32_t numbers[PIT_SLOTS_PER_THREAD], columns[PIT_SLOTS_PER_THREAD];
  pit_offsets offsets[PIT_SLOTS_PER_THREAD];
  PIT_UNROLL
  for (int mine = 0; mine < PIT_SLOTS_PER_THREAD; mine++) {
    numbers[mine] =
        (at.block * PIT_SLOTS_PER_THREAD + (uint32_t)mine) * PIT_ROWS_THREADS + at.thread;
    slots[mine].live = numbers[mine] < rows->slots;
    columns[mine] = pit_take_digit(&numbers[mine], rows->row_slots);
    offsets[mine].dst = offsets[mine].src = 0;
  }
  PIT_NO_UNROLL
  for (int axis = 0; axis < rows->rank; axis++) {
    PIT_UNROLL
    for (int mine = 0; mine < PIT_SLOTS_PER_THREAD; mine++)
      pit_step(&offsets[mine], &numbers[mine], &axes[axis]);
  }
  PIT_UNROLL
  for (int mine = 0; mine < PIT_SLOTS_PER_THREAD; mine++) {
    pit_slot *slot = &slots[mine];
    char *row = rows->dst + offsets[mine].dst;
    slot->start = (int64_t)columns[mine] * slot_bytes;
    slot->low = 0;
    slot->high = slot_bytes;
    if (ragged) {
      slot->start -= pit_low_bits(row, rows->lead_mask);
      int64_t left = rows->run_bytes - slot->start;
      if (slot->start < 0) slot->low = -(int)slot->start;
      if (left < slot_bytes) slot->high = (int)left;
      slot->live = slot->live && slot->low < slot->high;
    }
    slot->dst = row + slot->start;
    slot->src_row = rows->src + offsets[mine].src;
  }
}

#endif
