/* Weaves structs from columns. See weave.h. */
#ifndef PIT_KERNELS_WEAVE_JOIN_H
#define PIT_KERNELS_WEAVE_JOIN_H

#include "weave.h"

/* Where shared memory holds a column. The gaps spread a struct's words over the banks. */
PIT_INLINE uint32_t pit_held_column(const pit_weave_arguments *weave, uint32_t place) {
  return (place << weave->batch_shift) + place / 4 * PIT_CHUNK_BYTES;
}

/* A table has room for a whole number of words, so the last may reach past the move's records.
 * Unless a batch is one run, a thread fetches the same word of several. */
PIT_INLINE void pit_fetch_columns(const pit_weave_arguments *weave, const pit_weave_block *block,
                                  pit_thread at, uint32_t word_bytes, bool is_one_run) {
  const uint32_t records = weave->fetch_records, run_records = 1u << weave->run_shift;
  PIT_NO_UNROLL
  for (uint32_t byte = at.thread * word_bytes; byte < weave->pitch_bytes.value * records;
       byte += at.threads * word_bytes) {
    uint32_t runs = byte >> weave->run_shift;
    const uint32_t place = is_one_run ? runs : pit_split32(&runs, weave->pitch_bytes);
    if (place >= block->section.held_bytes) continue;
    const pit_held_field field = pit_field_at(at, place);
    const uint32_t run = is_one_run ? 0 : runs * run_records;
    const uint32_t in_run = (place - field.place) * run_records + (byte & (run_records - 1));
    unsigned char *column = block->held + pit_held_column(weave, field.place);
    const char *address =
        pit_column_of_block(weave, block, field) + (run * weave->record_bytes.value + in_run);
    PIT_NO_UNROLL
    for (uint32_t in_column = run * field.size_bytes + in_run;
         in_column < block->to * field.size_bytes;
         in_column += records * field.size_bytes, address += records * weave->record_bytes.value) {
      if (word_bytes == PIT_CHUNK_BYTES)
        pit_fetch(column + in_column, address);
      else
        pit_fetch_word(column + in_column, address, (int)word_bytes);
      if (is_one_run) break;
    }
  }
}

/* The word that starts `distance_bytes` from the block's first struct, at most a sector before. */
PIT_INLINE pit_woven_word pit_word_of_structs(const pit_weave_arguments *weave,
                                              const pit_weave_block *block, int32_t distance_bytes,
                                              pit_thread at) {
  const uint32_t size_bytes = weave->record_bytes.value, held_start = block->section.held_start;
  uint32_t later_record = (uint32_t)distance_bytes + PIT_SECTOR_BYTES * size_bytes;
  uint32_t byte = pit_split32(&later_record, weave->record_bytes);
  int32_t record = (int32_t)later_record - PIT_SECTOR_BYTES;
  pit_woven_word word;
  word.address = block->structs + distance_bytes;
  word.step_bytes = weave->turn_records * size_bytes;
  PIT_UNROLL
  for (int mine = 0; mine < 4; mine++) {
    const uint32_t place = byte - held_start + (byte < held_start ? size_bytes : 0);
    const pit_held_field field = pit_field_at(at, place);
    const uint32_t in_field = place - field.place;
    const int32_t in_column = record * (int32_t)field.size_bytes + (int32_t)in_field;
    const pit_strand strand = {record,
                               block->held + pit_held_column(weave, field.place) + in_column,
                               weave->turn_records * field.size_bytes};
    word.strands[mine] = strand;
    if (mine == 0) word.is_whole = in_field + 4 <= field.size_bytes && in_column % 4 == 0;
    if (++byte == size_bytes) byte = 0, record++;
  }
  return word;
}

/* A section writes the sectors that end in it, so that none is written in parts. */
PIT_INLINE void pit_weave_structs(const pit_weave_arguments *weave, const pit_weave_block *block,
                                  pit_thread at) {
  const pit_section section = block->section;
  const bool is_all = section.size_bytes == weave->record_bytes.value;
  PIT_NO_UNROLL
  for (uint32_t in_turn = 4 * at.thread; in_turn < weave->turn_records * weave->row_bytes.value;
       in_turn += 4 * at.threads) {
    uint32_t row = in_turn;
    const uint32_t in_row = pit_split32(&row, weave->row_bytes);
    const uint32_t unaligned = row * weave->record_bytes.value + section.start + in_row;
    const uint32_t back_bytes = pit_low_bits(
        block->structs + (unaligned - in_turn % PIT_SECTOR_BYTES), PIT_SECTOR_BYTES - 1);
    if (is_all || (in_row | (PIT_SECTOR_BYTES - 1)) - back_bytes < section.size_bytes)
      pit_weave(weave, block,
                pit_word_of_structs(weave, block, (int32_t)unaligned - (int32_t)back_bytes, at));
  }
}

/* The padding of the structs is whatever shared memory held. */
PIT_INLINE bool pit_weave_join_body(const pit_weave_arguments *weave, pit_thread at, uint32_t phase,
                                    int variant) {
  (void)variant;
  const pit_weave_block block = pit_find_weave_block(weave, at);
  if (phase == 0) {
    pit_list_fields(weave, block.section, at);
  } else if (phase == 1) {
    if (weave->run_shift == weave->batch_shift)
      pit_fetch_columns(weave, &block, at, PIT_CHUNK_BYTES, true);
    else if (weave->run_shift == 2)
      pit_fetch_columns(weave, &block, at, 4, false);
    else if (weave->run_shift == 3)
      pit_fetch_columns(weave, &block, at, 8, false);
    else
      pit_fetch_columns(weave, &block, at, PIT_CHUNK_BYTES, false);
    pit_await_fetches();
  } else {
    pit_weave_structs(weave, &block, at);
  }
  return phase < 2;
}

#endif
