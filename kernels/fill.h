/* Fills rows with a repeating pattern, in the destination's chunks. */
#ifndef PIT_KERNELS_FILL_H
#define PIT_KERNELS_FILL_H

#include "rows.h"

enum { PIT_PATTERN_BYTES = 256, PIT_FILL_UNIT_BYTES = 4 };

PIT_INLINE int pit_fill_unit_bytes(int grain) {
  return grain > PIT_FILL_UNIT_BYTES ? grain : (int)PIT_FILL_UNIT_BYTES;
}

typedef struct {
  pit_rows rows;
  pit_divisor32 period;
  /* The pattern repeated, so that five words can be read from any place in its first period. */
  uint32_t pattern[PIT_PATTERN_BYTES / 4 + 5];
  pit_walk_axis axes[PIT_MAX_RANK];
} pit_fill_arguments;

PIT_INLINE pit_chunk pit_pattern_at(const pit_fill_arguments *arguments, int64_t start) {
  /* The planner keeps these rows short enough. A slot may start less than a unit before its row. */
  uint32_t number = (uint32_t)start + PIT_FILL_UNIT_BYTES * arguments->period.value;
  uint32_t place = pit_split32(&number, arguments->period);
  const uint32_t *words = &arguments->pattern[place / 4];
  pit_chunk value;
  PIT_UNROLL
  for (int word = 0; word < 4; word++)
    value.word[word] = pit_straddle(words[word], words[word + 1], place % 4);
  return value;
}

/* Where `grain` is less than a unit, a word at a row's end may lie partly outside it. */
PIT_INLINE void pit_store_within_row(const pit_slot *slot, pit_chunk value, int64_t run_bytes,
                                     int grain) {
  if (grain >= PIT_FILL_UNIT_BYTES ||
      (slot->start >= 0 && slot->start + PIT_FILL_UNIT_BYTES <= run_bytes)) {
    pit_store_slot(slot, value, PIT_CHUNK_BYTES, pit_fill_unit_bytes(grain));
    return;
  }
  PIT_UNROLL
  for (int byte = 0; byte < PIT_FILL_UNIT_BYTES; byte += grain)
    if ((uint64_t)(slot->start + byte) < (uint64_t)run_bytes)
      pit_store(slot->dst + byte, pit_one_word(value.word[0] >> 8 * byte), grain);
}

/* With a `grain` of 4, every aligned chunk holds the same bytes: the pattern's first 16. */
PIT_INLINE bool pit_fill_body(const pit_fill_arguments *arguments, pit_thread at, uint32_t phase,
                              int grain) {
  (void)phase;
  pit_slot slots[PIT_MOST_SLOTS];
  const int count = pit_find_slots(slots, &arguments->rows, arguments->axes, at, PIT_CHUNK_BYTES,
                                   PIT_FILL_UNIT_BYTES);
  const uint32_t *pattern = arguments->pattern;
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    const pit_slot *slot = &slots[mine];
    if (!slot->live) continue;
    pit_chunk value = {{pattern[0], pattern[1], pattern[2], pattern[3]}};
    if (grain == 1)
      value = pit_pattern_at(arguments, slot->start);
    else if (slot->edge)
      value.word[0] = pattern[pit_low_bits(slot->dst, PIT_CHUNK_BYTES - 1) / 4];
    pit_store_within_row(slot, value, arguments->rows.run_bytes, grain);
  }
  return false;
}

/* Fills each row with its own element of the source. Elements are aligned to their `bytes`. */
PIT_INLINE bool pit_spread_body(const pit_rows_arguments *arguments, pit_thread at, uint32_t phase,
                                int bytes) {
  (void)phase;
  pit_slot slots[PIT_MOST_SLOTS];
  const int count = pit_find_slots(slots, &arguments->rows, arguments->axes, at, PIT_CHUNK_BYTES,
                                   pit_fill_unit_bytes(bytes));
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    if (!slots[mine].live) continue;
    const pit_chunk element = pit_load(slots[mine].src_row, bytes);
    pit_chunk value = pit_one_word(0);
    PIT_UNROLL
    for (int index = 0; index < PIT_CHUNK_BYTES / bytes; index++)
      pit_insert(&value, index, bytes, element);
    pit_store_within_row(&slots[mine], value, arguments->rows.run_bytes, bytes);
  }
  return false;
}

#endif
