/* Weaves columns from structs. See weave.h. */
#ifndef PIT_KERNELS_WEAVE_SPLIT_H
#define PIT_KERNELS_WEAVE_SPLIT_H

#include "weave.h"

/* Each struct keeps its misalignment in shared memory. This is the first one's. */
PIT_INLINE uint32_t pit_struct_skew(const pit_weave_block *block) {
  return pit_low_bits(block->structs + block->section.start, PIT_CHUNK_BYTES - 1);
}

PIT_INLINE void pit_fetch_structs(const pit_weave_arguments *weave, const pit_weave_block *block,
                                  pit_thread at) {
  const pit_section section = block->section;
  const uint32_t skew_bytes = pit_struct_skew(block);
  const uint32_t stop =
      skew_bytes + (block->to - 1) * weave->pitch_bytes.value + section.size_bytes;
  PIT_NO_UNROLL
  for (uint32_t byte = at.thread * PIT_CHUNK_BYTES; byte < stop;
       byte += at.threads * PIT_CHUNK_BYTES) {
    /* A chunk goes with the struct of its last byte. */
    uint32_t row = byte + PIT_CHUNK_BYTES - 1 - skew_bytes;
    const int32_t in_row = (int32_t)pit_split32(&row, weave->pitch_bytes) - (PIT_CHUNK_BYTES - 1);
    if (in_row >= section.size_bytes) continue;
    const char *address =
        block->structs + ((int32_t)(row * weave->record_bytes.value + section.start) + in_row);
    if (pit_span_holds(weave->span, address, PIT_CHUNK_BYTES))
      pit_fetch(block->held + byte, address);
    else
      pit_fetch_within(block->held + byte, address, weave->span);
  }
}

/* The word that starts `in_run` bytes into a field's column, in the run from record `run`. */
PIT_INLINE pit_woven_word pit_word_of_column(const pit_weave_arguments *weave,
                                             const pit_weave_block *block, pit_held_field field,
                                             uint32_t run, uint32_t in_run, bool is_whole) {
  const uint32_t pitch_bytes = weave->pitch_bytes.value;
  const uint32_t stride_bytes =
      weave->run_shift == weave->columns.tile_shift ? weave->record_bytes.value : field.size_bytes;
  const unsigned char *held = block->held + pit_struct_skew(block) + field.place;
  uint32_t record = run + in_run / field.size_bytes, byte = in_run % field.size_bytes;
  pit_woven_word word;
  word.address = pit_column_of_block(weave, block, field) + (run * stride_bytes + in_run);
  word.step_bytes = weave->turn_records * stride_bytes;
  word.is_whole = is_whole;
  PIT_UNROLL
  for (int mine = 0; mine < 4; mine++) {
    const pit_strand strand = {(int32_t)record, held + (record * pitch_bytes + byte),
                               weave->turn_records * pitch_bytes};
    word.strands[mine] = strand;
    if (++byte == field.size_bytes && !is_whole) byte = 0, record++;
  }
  return word;
}

PIT_INLINE void pit_weave_columns(const pit_weave_arguments *weave, const pit_weave_block *block,
                                  pit_thread at) {
  const uint32_t run_records = 1u << weave->run_shift;
  PIT_NO_UNROLL
  for (uint32_t in_turn = 4 * at.thread; in_turn < weave->turn_records * weave->row_bytes.value;
       in_turn += 4 * at.threads) {
    uint32_t runs = in_turn >> weave->run_shift;
    const uint32_t place = pit_split32(&runs, weave->row_bytes), run = runs * run_records;
    if (place >= block->section.size_bytes) continue;
    const pit_held_field field = pit_field_at(at, place);
    if (field.size_bytes == 0) continue;
    const uint32_t in_run = (place - field.place) * run_records + (in_turn & (run_records - 1));
    /* A field of whole words has code of its own, which finds one byte of each and not four. */
    if ((field.size_bytes | weave->pitch_bytes.value | (pit_struct_skew(block) + field.place)) %
            4 ==
        0)
      pit_weave(weave, block, pit_word_of_column(weave, block, field, run, in_run, true));
    else
      pit_weave(weave, block, pit_word_of_column(weave, block, field, run, in_run, false));
  }
}

PIT_INLINE bool pit_weave_split_body(const pit_weave_arguments *weave, pit_thread at,
                                     uint32_t phase, int variant) {
  (void)variant;
  const pit_weave_block block = pit_find_weave_block(weave, at);
  if (phase == 0) {
    pit_list_fields(weave, block.section, at);
  } else if (phase == 1) {
    pit_fetch_structs(weave, &block, at);
    pit_await_fetches();
  } else {
    pit_weave_columns(weave, &block, at);
  }
  return phase < 2;
}

#endif
