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
  uint32_t skew;
  bool loaded; /* not where those words would reach past the source's span */
} pit_window;

PIT_INLINE pit_window pit_load_window(const pit_slot *slot, pit_span span, int grain) {
  pit_window window;
  const char *src = slot->src_row + slot->start;
  window.skew = grain >= 4 ? 0 : pit_low_bits(src, 3);
  src -= window.skew;
  window.loaded = slot->live && (grain >= 4 || pit_span_holds(span, src, sizeof window.word));
  PIT_UNROLL
  for (int word = 0; word < 5; word++) {
    bool wanted = window.loaded && (word == 0 || !slot->edge) && (word < 4 || window.skew != 0);
    window.word[word] = wanted ? pit_load(src + 4 * word, 4).word[0] : 0;
  }
  return window;
}

PIT_INLINE pit_chunk pit_window_chunk(const pit_window *window) {
  pit_chunk value;
  PIT_UNROLL
  for (int word = 0; word < 4; word++)
    value.word[word] = pit_straddle(window->word[word], window->word[word + 1], window->skew);
  return value;
}

PIT_INLINE void pit_copy_slot_by_bytes(const pit_slot *slot, bool as_truths) {
  PIT_NO_UNROLL
  for (int byte = 0; byte < (slot->edge ? 1 : PIT_CHUNK_BYTES); byte++) {
    const uint32_t bits = pit_load(slot->src_row + slot->start + byte, 1).word[0];
    pit_store(slot->dst + byte, pit_one_word(as_truths ? bits != 0 : bits), 1);
  }
}

/* Rows, their addresses and their strides are multiples of `grain`, 1 or 4. */
PIT_INLINE void pit_copy_slots(const pit_slot *slots, int count, pit_span span, int grain,
                               bool as_truths) {
  pit_window windows[PIT_MOST_SLOTS];
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++)
    windows[mine] = pit_load_window(&slots[mine], span, grain);
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    const pit_window *window = &windows[mine];
    pit_chunk value = pit_window_chunk(window);
    PIT_UNROLL
    for (int word = 0; word < 4; word++)
      if (as_truths) value.word[word] = pit_truths_of(value.word[word]);
    if (window->loaded)
      pit_store_slot(&slots[mine], value, PIT_CHUNK_BYTES, grain);
    else if (slots[mine].live)
      pit_copy_slot_by_bytes(&slots[mine], as_truths);
  }
}

PIT_INLINE void pit_move_chunks(const pit_rows *rows, const pit_walk_axis *axes, pit_thread at,
                                int grain, bool as_truths) {
  pit_slot slots[PIT_MOST_SLOTS];
  const int count = pit_find_slots(slots, rows, axes, at, PIT_CHUNK_BYTES, grain);
  pit_copy_slots(slots, count, rows->src_span, grain, as_truths);
}

PIT_INLINE void pit_copy_chunks(const pit_rows *rows, const pit_walk_axis *axes, pit_thread at,
                                int grain) {
  pit_move_chunks(rows, axes, at, grain, false);
}

PIT_INLINE bool pit_words_body(const pit_rows_arguments *arguments, pit_thread at, uint32_t phase,
                               int word_bytes) {
  (void)phase;
  pit_copy_words(&arguments->rows, arguments->axes, pit_in_stretch(arguments, at), word_bytes);
  return false;
}

/* As pit_words_body, but the two sides trade their words. */
PIT_INLINE bool pit_swap_body(const pit_rows_arguments *arguments, pit_thread at, uint32_t phase,
                              int word_bytes) {
  (void)phase;
  pit_slot slots[PIT_MOST_SLOTS];
  pit_chunk values[PIT_MOST_SLOTS][2];
  const int count =
      pit_find_slots(slots, &arguments->rows, arguments->axes, at, word_bytes, word_bytes);
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    const pit_slot *slot = &slots[mine];
    values[mine][0] =
        slot->live ? pit_load(slot->src_row + slot->start, word_bytes) : pit_one_word(0);
    values[mine][1] = slot->live ? pit_load(slot->dst, word_bytes) : pit_one_word(0);
  }
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    const pit_slot *slot = &slots[mine];
    if (!slot->live) continue;
    pit_store(slot->dst, values[mine][0], word_bytes);
    pit_store((char *)slot->src_row + slot->start, values[mine][1], word_bytes);
  }
  return false;
}

PIT_INLINE bool pit_chunks_body(const pit_rows_arguments *arguments, pit_thread at, uint32_t phase,
                                int grain) {
  (void)phase;
  pit_copy_chunks(&arguments->rows, arguments->axes, pit_in_stretch(arguments, at), grain);
  return false;
}

#endif
