/* Splits and joins structs that are too wide for record_batches.h. A block holds adjacent bytes of
 * the structs: a few whole ones, or a part of one. Its share of a column may then be a few bytes or
 * many thousands, so each column has a team of threads that suits it. All columns pass as aligned
 * words, however those fall in the structs. */
#ifndef PIT_KERNELS_WIDE_RECORDS_H
#define PIT_KERNELS_WIDE_RECORDS_H

#include "record_batches.h"

enum { PIT_TEAM_SIZES = 3 };

typedef struct {
  pit_record_side columns; /* Its tiles have whole words of every column. */
  char *structs;           /* from the same record */
  int64_t count;
  uint32_t record_bytes;
  uint32_t start, stop;     /* the bytes of each struct that this launch moves */
  uint32_t block_records;   /* 1, unless a block holds whole structs */
  uint32_t part_bytes;      /* of each struct that a block holds */
  pit_divisor32 part_count; /* for each record */
  /* The fields are in the order of their teams, and are counted in bytes. */
  struct {
    uint16_t shift, stop_field; /* A team has 1 << shift threads. */
  } teams[PIT_TEAM_SIZES];
  pit_column fields[PIT_LAUNCH_COLUMNS];
} pit_wide_arguments;

/* Its records count from one at which every column starts a sector, if the tiles allow. */
typedef struct {
  char *structs, *tile;
  int64_t in_tile;
  uint32_t first, last; /* records */
  uint32_t start, stop; /* in each struct */
  uint32_t skew_bytes;
} pit_wide_block;

PIT_INLINE pit_wide_block pit_find_wide_block(const pit_wide_arguments *move, pit_thread at) {
  const uint32_t start = move->start + pit_split32(&at.block, move->part_count) * move->part_bytes;
  const int64_t done = (int64_t)at.block * move->block_records, left = move->count - done;
  const uint32_t first = (uint32_t)(move->columns.first + done) % PIT_ALIGNED_RECORDS;
  const int64_t origin = move->columns.first + done - first;
  const int64_t in_tile = origin & INT64_MAX >> (PIT_ONE_TILE - move->columns.tile_shift);
  char *structs = move->structs + (done * move->record_bytes + start);
  const pit_wide_block block = {
      structs,
      move->columns.block + (origin - in_tile) * move->record_bytes,
      in_tile,
      first,
      first + (left < move->block_records ? (uint32_t)left : move->block_records) - 1,
      start,
      move->stop - start < move->part_bytes ? move->stop : start + move->part_bytes,
      pit_low_bits(structs, PIT_CHUNK_BYTES - 1)};
  return block;
}

/* A block's share of a column. A place counts the column's bytes, without the gaps between tiles.
 */
typedef struct {
  char *origin;
  uint32_t from, to;    /* places */
  uint32_t held_origin; /* in shared memory, modulo 2^32 */
  uint32_t others_bytes, in_tile, tile_shift;
  pit_divisor32 size_bytes;
} pit_wide_column;

PIT_INLINE uint32_t pit_bytes_before(const pit_column *field, uint32_t byte) {
  const uint32_t past_start = byte > field->offset_bytes ? byte - field->offset_bytes : 0;
  return past_start < field->size_bytes ? past_start : field->size_bytes;
}

PIT_INLINE pit_wide_column pit_find_wide_column(const pit_wide_arguments *move,
                                                const pit_wide_block *block,
                                                const pit_column *field) {
  const bool is_tiled = move->columns.tile_shift != PIT_ONE_TILE;
  const pit_wide_column column = {
      block->tile +
          (field->offset_bytes * move->columns.tile_records + field->size_bytes * block->in_tile),
      block->first * field->size_bytes + pit_bytes_before(field, block->start),
      block->last * field->size_bytes + pit_bytes_before(field, block->stop),
      block->skew_bytes - block->start - block->first * move->record_bytes + field->offset_bytes,
      move->record_bytes - field->size_bytes,
      is_tiled ? (uint32_t)block->in_tile : 0,
      move->columns.tile_shift % 32,
      {field->size_bytes, field->multiplier, field->shift}};
  return column;
}

PIT_INLINE unsigned char *pit_held_place(const pit_wide_column *column, uint32_t place,
                                         pit_thread at) {
  return at.shared + (column->held_origin + place +
                      pit_quotient32(place, column->size_bytes) * column->others_bytes);
}

PIT_INLINE char *pit_column_place(const pit_wide_column *column, uint32_t place) {
  const uint32_t record = column->in_tile + pit_quotient32(place, column->size_bytes);
  const uint32_t tile_start = record >> column->tile_shift << column->tile_shift;
  return column->origin + ((uint64_t)tile_start * column->others_bytes + place);
}

/* A column whose words are whole and aligned in shared memory too. */
PIT_INLINE void pit_pass_aligned_words(const pit_wide_column *column, uint32_t place, uint32_t step,
                                       pit_thread at, bool splits) {
  if (place < column->from) place += step;
  PIT_NO_UNROLL
  for (; place < column->to; place += step) {
    if (splits)
      pit_store(pit_column_place(column, place), pit_read(pit_held_place(column, place, at), 4), 4);
    else
      pit_fetch_word(pit_held_place(column, place, at), pit_column_place(column, place), 4);
  }
}

PIT_INLINE void pit_pass_byte(pit_chunk *word, int byte, unsigned char *held, bool splits) {
  if (splits)
    pit_insert(word, byte, 1, pit_read(held, 1));
  else
    pit_write_shared(held, pit_one_word(word->word[0] >> 8 * byte), 1);
}

/* In a join, `word` is what the column has at `place`. */
PIT_INLINE void pit_pass_bytes(const pit_wide_column *column, uint32_t place, pit_chunk word,
                               pit_thread at, bool splits) {
  uint32_t record = place;
  if (place < column->from || place + 4 > column->to) {
    PIT_NO_UNROLL
    for (uint32_t byte = place; byte < place + 4; byte++, word.word[0] >>= 8) {
      if (byte < column->from || byte >= column->to) continue;
      unsigned char *held = pit_held_place(column, byte, at);
      if (splits)
        pit_store(pit_column_place(column, byte), pit_read(held, 1), 1);
      else
        pit_write_shared(held, word, 1);
    }
    return;
  }
  if (pit_split32(&record, column->size_bytes) + 4 <= column->size_bytes.value) {
    PIT_UNROLL
    for (int byte = 0; byte < 4; byte++)
      pit_pass_byte(&word, byte, pit_held_place(column, place, at) + byte, splits);
  } else {
    PIT_UNROLL
    for (int byte = 0; byte < 4; byte++)
      pit_pass_byte(&word, byte, pit_held_place(column, place + (uint32_t)byte, at), splits);
  }
  if (splits) pit_store(pit_column_place(column, place), word, 4);
}

/* A table has room for whole words, so a join may load one that reaches past its share. */
PIT_INLINE void pit_pass_skewed_words(const pit_wide_column *column, uint32_t place, uint32_t step,
                                      pit_thread at, bool splits) {
  const uint32_t count = splits ? 1 : PIT_WORDS_IN_FLIGHT;
  if (place + 4 <= column->from) place += step;
  PIT_NO_UNROLL
  for (; place < column->to; place += count * step) {
    pit_chunk words[PIT_WORDS_IN_FLIGHT];
    PIT_UNROLL
    for (uint32_t mine = 0; mine < count; mine++)
      words[mine] = !splits && place + mine * step < column->to
                        ? pit_load(pit_column_place(column, place + mine * step), 4)
                        : pit_one_word(0);
    PIT_UNROLL
    for (uint32_t mine = 0; mine < count; mine++)
      if (place + mine * step < column->to)
        pit_pass_bytes(column, place + mine * step, words[mine], at, splits);
  }
}

PIT_INLINE void pit_pass_wide_columns(const pit_wide_arguments *move, const pit_wide_block *block,
                                      pit_thread at, bool splits) {
  uint32_t first_field = 0;
  PIT_NO_UNROLL
  for (int size = 0; size < PIT_TEAM_SIZES; first_field = move->teams[size++].stop_field) {
    const uint32_t shift = move->teams[size].shift, step = 4u << shift;
    PIT_NO_UNROLL
    for (uint32_t number = first_field + (at.thread >> shift);
         number < move->teams[size].stop_field; number += at.threads >> shift) {
      const pit_column *field = &move->fields[number];
      if (field->offset_bytes >= block->stop ||
          field->offset_bytes + field->size_bytes <= block->start)
        continue;
      const pit_wide_column column = pit_find_wide_column(move, block, field);
      const uint32_t place =
          column.from / PIT_SECTOR_BYTES * PIT_SECTOR_BYTES + (4 * at.thread & (step - 1));
      const uint32_t bits = column.held_origin | column.others_bytes | column.from | column.to;
      if ((bits | field->size_bytes) % 4 == 0)
        pit_pass_aligned_words(&column, place, step, at, splits);
      else
        pit_pass_skewed_words(&column, place, step, at, splits);
    }
  }
}

/* The padding of joined structs is whatever shared memory held. */
PIT_INLINE bool pit_wide_records_body(const pit_wide_arguments *move, pit_thread at, uint32_t phase,
                                      int splits) {
  const pit_wide_block block = pit_find_wide_block(move, at);
  const bool loads = phase == 0;
  if (loads == (bool)splits)
    pit_pass_structs(block.structs,
                     (block.last - block.first) * move->record_bytes + block.stop - block.start, at,
                     splits, false);
  else
    pit_pass_wide_columns(move, &block, at, splits);
  if (loads) pit_await_fetches();
  return loads;
}

#endif
