/* Copies rows: in whole words where everything is aligned, else in the destination's chunks. */
#ifndef PIT_KERNELS_COPY_ROWS_H
#define PIT_KERNELS_COPY_ROWS_H

#include "rows.h"

/* Rows, their addresses and their strides are multiples of `word_bytes`. */
PIT_INLINE void pit_copy_words(const pit_rows *rows, const pit_walk_axis *axes, pit_thread at,
                               int word_bytes) {
  pit_slot slots[PIT_MOST_SLOTS];
  pit_chunk values[PIT_MOST_SLOTS];
  const int count = pit_find_slots(slots, rows, axes, at, word_bytes, word_bytes);
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++)
    values[mine] = slots[mine].live ? pit_load(slots[mine].src_row + slots[mine].start, word_bytes)
                                    : pit_one_word(0);
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++)
    if (slots[mine].live) pit_store(slots[mine].dst, values[mine], word_bytes);
}

/* The aligned source words under a slot: four, or five when the source is out of step. */
typedef struct {
  uint32_t word[5];
} pit_window;

PIT_INLINE pit_window pit_load_window(const pit_slot *slot, pit_span span, int grain) {
  pit_window window = {{0, 0, 0, 0, 0}};
  const char *src = slot->src_row + slot->start;
  if (!slot->live) return window;
  if (slot->edge) {
    window.word[0] = pit_load(src, grain).word[0];
    return window;
  }
  int skew = grain >= 4 ? 0 : (int)pit_low_bits(src, 3);
  bool inside = skew == 0 || pit_span_holds(span, src - skew, sizeof window);
  PIT_UNROLL
  for (int word = 0; word < 5; word++) {
    const char *address = src - skew + 4 * word;
    if (word < 4 || skew != 0)
      window.word[word] =
          inside ? pit_load(address, 4).word[0] : pit_load_word_within(address, span);
  }
  return window;
}

/* Rows, their addresses and their strides are multiples of `grain`, 1 or 4. */
PIT_INLINE void pit_copy_chunks(const pit_rows *rows, const pit_walk_axis *axes, pit_thread at,
                                int grain) {
  pit_slot slots[PIT_MOST_SLOTS];
  pit_window windows[PIT_MOST_SLOTS];
  const int count = pit_find_slots(slots, rows, axes, at, PIT_CHUNK_BYTES, grain);
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++)
    windows[mine] = pit_load_window(&slots[mine], rows->src_span, grain);
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    const pit_slot *slot = &slots[mine];
    if (!slot->live) continue;
    uint32_t skew = grain >= 4 || slot->edge ? 0 : pit_low_bits(slot->src_row + slot->start, 3);
    pit_chunk value;
    PIT_UNROLL
    for (int word = 0; word < 4; word++)
      value.word[word] = pit_straddle(windows[mine].word[word], windows[mine].word[word + 1], skew);
    pit_store_slot(slot, value, PIT_CHUNK_BYTES, grain);
  }
}

PIT_INLINE bool pit_words_body(const pit_rows_arguments *arguments, pit_thread at, uint32_t phase,
                               int word_bytes) {
  (void)phase;
  pit_copy_words(&arguments->rows, arguments->axes, at, word_bytes);
  return false;
}

PIT_INLINE bool pit_chunks_body(const pit_rows_arguments *arguments, pit_thread at, uint32_t phase,
                                int grain) {
  (void)phase;
  pit_copy_chunks(&arguments->rows, arguments->axes, at, grain);
  return false;
}

#endif
