/* Splits and joins structs whose fields are too many or too narrow to take one by one, as
 * record_batches.h does. A block fetches its part of the source to shared memory as it lies. Each
 * thread then weaves aligned words of the destination from four bytes, wherever those are. Its next
 * word is a turn of records further on, where the bytes fall the same way, so it finds them once.
 *
 * This is what weave_split.h and weave_join.h have in common. */
#ifndef PIT_KERNELS_WEAVE_H
#define PIT_KERNELS_WEAVE_H

#include "array/convert.h"
#include "records.h"

/* As much as fits the 4 KiB of parameters that every driver takes. */
enum { PIT_WEAVE_SECTIONS = 64, PIT_MAP_WORDS = 360 };

/* A block writes one section, some neighbouring fields, of a batch of records. It holds those
 * fields, and in a join a few before them, which may be the last of the struct before. */
typedef struct {
  uint32_t start, held_start;
  uint16_t size_bytes, held_bytes;
  uint16_t first_bit; /* of its held bytes, in the maps */
} pit_section;

typedef struct {
  pit_record_side columns;       /* Its `first` is a multiple of the records in a batch. */
  char *structs;                 /* from the same record */
  pit_span span;                 /* of the structs that move */
  int64_t tile_mask;             /* takes a record's number to its place in its tile */
  uint32_t from, to, last_batch; /* The move starts and stops within its first and last batch. */
  uint32_t batch_shift;          /* A batch has 1 << batch_shift records. */
  uint32_t run_shift;            /* The same for a run: records that adjoin in a column. */
  uint32_t turn_records;         /* a multiple of 4 */
  uint32_t fetch_records;        /* A join fetches so many at a time: one run, or several. */
  uint32_t table_bytes;          /* Shared memory starts with the field of each held byte. */
  pit_divisor32 record_bytes, section_count;
  pit_divisor32 row_bytes;   /* at least the size of any section */
  pit_divisor32 pitch_bytes; /* for each record, in shared memory */
  pit_section sections[PIT_WEAVE_SECTIONS];
  /* A bit for each held byte. Each byte of padding is a start, and so is the end of a section. */
  uint32_t starts[PIT_MAP_WORDS], padding[PIT_MAP_WORDS];
} pit_weave_arguments;

typedef struct {
  pit_section section;
  uint32_t from, to;    /* its records that belong to the move */
  char *structs, *tile; /* of its record 0 */
  int64_t in_tile;
  unsigned char *held;
} pit_weave_block;

PIT_INLINE pit_weave_block pit_find_weave_block(const pit_weave_arguments *weave, pit_thread at) {
  const uint32_t section = pit_split32(&at.block, weave->section_count);
  const uint32_t records = 1u << weave->batch_shift, size_bytes = weave->record_bytes.value;
  const int64_t done = (int64_t)at.block * records, first = weave->columns.first + done;
  const pit_weave_block block = {weave->sections[section],
                                 at.block == 0 ? weave->from : 0,
                                 at.block == weave->last_batch ? weave->to : records,
                                 weave->structs + done * size_bytes,
                                 weave->columns.block + (first & ~weave->tile_mask) * size_bytes,
                                 first & weave->tile_mask,
                                 at.shared + weave->table_bytes};
  return block;
}

/* A place counts from the first held byte. Padding has no size. */
typedef struct {
  uint32_t place, size_bytes;
} pit_held_field;

/* With these gaps, threads that look up every fourth byte use different banks. */
PIT_INLINE uint32_t pit_table_bytes_before(uint32_t place) { return (place + place / 32) * 4; }

PIT_INLINE pit_held_field pit_field_at(pit_thread at, uint32_t place) {
  const uint32_t entry = pit_read(at.shared + pit_table_bytes_before(place), 4).word[0];
  const pit_held_field field = {entry & 0xffff, entry >> 16};
  return field;
}

PIT_INLINE uint32_t pit_top_bit(uint32_t word) { return 63 - (uint32_t)pit_leading_zeros(word); }

PIT_INLINE uint32_t pit_set_bit_up_to(const uint32_t *map, uint32_t bit) {
  uint32_t word = bit / 32, bits = map[word] & ~(~1u << bit % 32);
  while (bits == 0) bits = map[--word];
  return word * 32 + pit_top_bit(bits);
}

PIT_INLINE uint32_t pit_set_bit_after(const uint32_t *map, uint32_t bit) {
  uint32_t word = bit / 32, bits = map[word] & ~1u << bit % 32;
  while (bits == 0) bits = map[++word];
  return word * 32 + pit_top_bit(bits & (0 - bits));
}

/* Phase 0. It touches no global memory. */
PIT_INLINE void pit_list_fields(const pit_weave_arguments *weave, pit_section section,
                                pit_thread at) {
  PIT_NO_UNROLL
  for (uint32_t place = at.thread; place < section.held_bytes; place += at.threads) {
    const uint32_t bit = section.first_bit + place, start = pit_set_bit_up_to(weave->starts, bit);
    const bool is_padding = weave->padding[bit / 32] >> bit % 32 & 1;
    const uint32_t size_bytes = is_padding ? 0 : pit_set_bit_after(weave->starts, bit) - start;
    pit_write_shared(at.shared + pit_table_bytes_before(place),
                     pit_one_word((start - section.first_bit) | size_bytes << 16), 4);
  }
}

/* Where a field of the block's record 0 is. */
PIT_INLINE char *pit_column_of_block(const pit_weave_arguments *weave, const pit_weave_block *block,
                                     pit_held_field field) {
  uint32_t offset_bytes = block->section.held_start + field.place;
  if (offset_bytes >= weave->record_bytes.value) offset_bytes -= weave->record_bytes.value;
  return block->tile +
         (offset_bytes * weave->columns.tile_records + field.size_bytes * block->in_tile);
}

/* One byte of a word: its record, where shared memory holds it, and how far that moves a turn. */
typedef struct {
  int32_t record;
  const unsigned char *held;
  uint32_t step_bytes;
} pit_strand;

typedef struct {
  char *address;
  uint32_t step_bytes;
  bool is_whole; /* It is an aligned word of one field in shared memory. */
  pit_strand strands[4];
} pit_woven_word;

PIT_INLINE void pit_take_turn(pit_woven_word *word) {
  word->address += word->step_bytes;
  PIT_UNROLL
  for (int byte = 0; byte < 4; byte++) word->strands[byte].held += word->strands[byte].step_bytes;
}

/* At the ends of a batch, only the bytes of records in [from, to) are the block's to write. */
PIT_INLINE void pit_weave_edge(const pit_woven_word *word, int32_t from, int32_t to) {
  PIT_UNROLL
  for (int byte = 0; byte < 4; byte++)
    if (word->strands[byte].record >= from && word->strands[byte].record < to)
      pit_store(word->address + byte, pit_read(word->strands[byte].held, 1), 1);
}

/* Writes a word in each turn. The bounds move back, where the records would move on. */
PIT_INLINE void pit_weave(const pit_weave_arguments *weave, const pit_weave_block *block,
                          pit_woven_word word) {
  const int32_t turn = (int32_t)weave->turn_records;
  int32_t from = (int32_t)block->from, to = (int32_t)block->to;
  PIT_NO_UNROLL
  for (; word.strands[0].record < from; from -= turn, to -= turn, pit_take_turn(&word))
    pit_weave_edge(&word, from, to);
  PIT_NO_UNROLL
  for (; word.strands[3].record < to; to -= turn, pit_take_turn(&word)) {
    pit_chunk value = pit_one_word(0);
    if (word.is_whole) {
      value = pit_read(word.strands[0].held, 4);
    } else {
      PIT_UNROLL
      for (int byte = 0; byte < 4; byte++)
        pit_insert(&value, byte, 1, pit_read(word.strands[byte].held, 1));
    }
    pit_store(word.address, value, 4);
  }
  if (word.strands[0].record < to) pit_weave_edge(&word, INT32_MIN, to);
}

#endif
