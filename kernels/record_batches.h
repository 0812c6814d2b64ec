/* Splits structs into columns, and joins columns into structs. A block holds a batch of structs in
 * shared memory. They pass to or from global memory as aligned chunks, and each column as adjacent
 * words, so both sides are touched once and coalesce. Of wide structs a block holds one section,
 * since too few whole ones would fit to make its share of a column long. Narrow fields, and
 * very many, are left to weave.h. */
#ifndef PIT_KERNELS_RECORD_BATCHES_H
#define PIT_KERNELS_RECORD_BATCHES_H

#include "records.h"

enum { PIT_SWIZZLE_BYTES = 128, PIT_NARROW_WORDS_IN_FLIGHT = 8 };

typedef struct {
  char *structs;
  int64_t first; /* on the side of the columns */
  uint32_t records;
  uint32_t skew_bytes; /* The structs keep their misalignment in shared memory. */
} pit_record_batch;

/* The first batch is shorter, so that the others start on a sector of every column. */
PIT_INLINE uint32_t pit_batch_lead(const pit_record_side *columns) {
  return (uint32_t)columns->first % PIT_ALIGNED_RECORDS;
}

PIT_INLINE pit_record_batch pit_find_batch(const pit_records_arguments *move, pit_thread at,
                                           bool splits) {
  const pit_record_side *structs = splits ? &move->src : &move->dst;
  const pit_record_side *columns = splits ? &move->dst : &move->src;
  int64_t start = (int64_t)at.block * move->block_records - pit_batch_lead(columns);
  int64_t stop = at.block + 1 < at.blocks ? start + move->block_records : move->count;
  if (at.block == 0) start = 0;
  char *address = structs->block + (structs->first + start) * move->record_bytes;
  pit_record_batch batch = {address, columns->first + start, (uint32_t)(stop - start),
                            pit_low_bits(address, PIT_CHUNK_BYTES - 1)};
  return batch;
}

/* Permutes the chunks of each 128 bytes, so that a field of many structs spreads over the banks. */
PIT_INLINE unsigned char *pit_swizzled(pit_thread at, uint32_t byte) {
  return at.shared + (byte ^ (byte >> 3 & (PIT_SWIZZLE_BYTES - PIT_CHUNK_BYTES)));
}

/* Whether a word can be fetched past the registers. */
PIT_INLINE bool pit_fetches_ahead(int word_bytes) { return word_bytes >= 4; }

PIT_INLINE unsigned char *pit_held_struct_byte(const char *structs, uint32_t byte, pit_thread at,
                                               bool swizzles) {
  byte += pit_low_bits(structs, PIT_CHUNK_BYTES - 1);
  return swizzles ? pit_swizzled(at, byte) : at.shared + byte;
}

PIT_INLINE void pit_pass_structs(char *structs, uint32_t size_bytes, pit_thread at, bool splits,
                                 bool swizzles) {
  const pit_row_parts parts = pit_split_row(structs, size_bytes);
  const uint32_t stop = (uint32_t)(parts.head_bytes + parts.body_bytes);
  PIT_NO_UNROLL
  for (uint32_t byte = (uint32_t)parts.head_bytes + at.thread * PIT_CHUNK_BYTES; byte < stop;
       byte += at.threads * PIT_CHUNK_BYTES) {
    unsigned char *shared = pit_held_struct_byte(structs, byte, at, swizzles);
    if (splits)
      pit_fetch(shared, structs + byte);
    else
      pit_store(structs + byte, pit_read(shared, PIT_CHUNK_BYTES), PIT_CHUNK_BYTES);
  }
  if ((int32_t)at.thread >= parts.edge_bytes) return;
  uint32_t byte = (uint32_t)pit_edge_place(parts, (int32_t)at.thread);
  unsigned char *shared = pit_held_struct_byte(structs, byte, at, swizzles);
  if (splits)
    pit_write_shared(shared, pit_load(structs + byte, 1), 1);
  else
    pit_store(structs + byte, pit_read(shared, 1), 1);
}

/* A batch's share of one column, in terms that need only 32 bits for each word. */
typedef struct {
  char *first_word;
  uint32_t word_count, struct_byte, record_bytes;
  uint32_t in_tile, tile_shift, gap_bytes; /* The gap is between two tiles. */
  pit_divisor32 words;
  bool is_plain; /* A constant: one word a record, and no tiles. */
} pit_batch_column;

PIT_INLINE void pit_pass_words(const pit_batch_column *column, uint32_t first, int count,
                               pit_thread at, int word_bytes, bool splits) {
  pit_chunk values[PIT_NARROW_WORDS_IN_FLIGHT];
  unsigned char *shared[PIT_NARROW_WORDS_IN_FLIGHT];
  char *global[PIT_NARROW_WORDS_IN_FLIGHT];
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    uint32_t word = first + (uint32_t)mine * at.threads, record = word;
    uint32_t in_field =
        column->is_plain ? 0 : pit_split32(&record, column->words) * (uint32_t)word_bytes;
    uint32_t tiles = column->is_plain ? 0 : (column->in_tile + record) >> column->tile_shift;
    shared[mine] = pit_swizzled(at, column->struct_byte + record * column->record_bytes + in_field);
    global[mine] = column->first_word + (word * (uint32_t)word_bytes + tiles * column->gap_bytes);
    if (splits)
      values[mine] = pit_read(shared[mine], word_bytes);
    else if (pit_fetches_ahead(word_bytes))
      pit_fetch_word(shared[mine], global[mine], word_bytes);
    else
      values[mine] = pit_load(global[mine], word_bytes);
  }
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    if (splits)
      pit_store(global[mine], values[mine], word_bytes);
    else if (!pit_fetches_ahead(word_bytes))
      pit_write_shared(shared[mine], values[mine], word_bytes);
  }
}

PIT_INLINE void pit_pass_turns(const pit_batch_column *column, uint32_t *word, int count,
                               pit_thread at, int word_bytes, bool splits) {
  PIT_NO_UNROLL
  for (; *word + (uint32_t)(count - 1) * at.threads < column->word_count;
       *word += (uint32_t)count * at.threads)
    pit_pass_words(column, *word, count, at, word_bytes, splits);
}

PIT_INLINE void pit_pass_column(const pit_batch_column *column, uint32_t *word, pit_thread at,
                                int word_bytes, bool splits) {
  if (!splits && !pit_fetches_ahead(word_bytes))
    pit_pass_turns(column, word, PIT_NARROW_WORDS_IN_FLIGHT, at, word_bytes, splits);
  pit_pass_turns(column, word, PIT_WORDS_IN_FLIGHT, at, word_bytes, splits);
  pit_pass_turns(column, word, 1, at, word_bytes, splits);
}

/* The columns that a thread works on, and the bytes of each struct that shared memory holds. */
typedef struct {
  uint32_t first_column, stop_column, column_step, offset_bytes, size_bytes;
} pit_held_fields;

/* Each column goes on with the thread after the last one's, so short ones keep all warps busy. */
PIT_INLINE void pit_pass_columns(const pit_records_arguments *move, const pit_record_batch *batch,
                                 pit_held_fields held, pit_thread at, bool splits) {
  const pit_record_side *side = splits ? &move->dst : &move->src;
  const uint32_t tile_records = side->tile_shift == PIT_ONE_TILE ? 0 : (uint32_t)side->tile_records;
  const uint32_t in_tile = (uint32_t)batch->first & (tile_records - 1);
  const int64_t before_tile = tile_records ? batch->first - in_tile : 0;
  char *tile = side->block + before_tile * move->record_bytes;
  uint32_t word = at.thread;
  PIT_NO_UNROLL
  for (uint32_t number = held.first_column; number < held.stop_column; number += held.column_step) {
    const pit_column *whole = &move->columns[number];
    pit_batch_column column = {tile + whole->offset_bytes * side->tile_records +
                                   whole->size_bytes * (batch->first - before_tile),
                               batch->records * pit_column_words(whole).value,
                               batch->skew_bytes + whole->offset_bytes - held.offset_bytes,
                               held.size_bytes,
                               in_tile,
                               side->tile_shift % 32,
                               tile_records * (move->record_bytes - whole->size_bytes),
                               pit_column_words(whole),
                               false};
    if (tile_records == 0 && pit_column_words(whole).value == 1) {
      column.is_plain = true;
      PIT_WITH_WORD_BYTES(whole, pit_pass_column(&column, &word, at, word_bytes, splits))
    } else {
      PIT_WITH_WORD_BYTES(whole, pit_pass_column(&column, &word, at, word_bytes, splits))
    }
    word -= column.word_count;
  }
}

/* The padding of joined structs is whatever shared memory held. */
PIT_INLINE bool pit_record_batch_body(const pit_records_arguments *move, pit_thread at,
                                      uint32_t phase, int splits) {
  const pit_record_batch batch = pit_find_batch(move, at, splits);
  const pit_held_fields held = {0, move->column_count, 1, 0, move->record_bytes};
  const bool loads = phase == 0;
  if (loads == (bool)splits)
    pit_pass_structs(batch.structs, batch.records * move->record_bytes, at, splits, true);
  else
    pit_pass_columns(move, &batch, held, at, splits);
  if (loads) pit_await_fetches();
  return loads;
}

/* A section passes like a column whose tiles have one record each. Starting a column costs a warp
 * more than its few words do, so each warp has columns of its own. */
PIT_INLINE bool pit_record_section_body(const pit_records_arguments *move, pit_thread at,
                                        uint32_t phase, int splits) {
  const uint32_t number = pit_split32(&at.block, move->block_digit);
  (void)pit_split32(&at.blocks, move->block_digit);
  const pit_column *section = &move->sections[number];
  pit_record_batch batch = pit_find_batch(move, at, splits);
  batch.skew_bytes = 0;
  const pit_held_fields held = {move->first_columns[number] + at.thread / PIT_WARP_THREADS,
                                move->first_columns[number + 1], at.threads / PIT_WARP_THREADS,
                                section->offset_bytes, section->size_bytes};
  const pit_batch_column structs = {batch.structs + held.offset_bytes,
                                    batch.records * pit_column_words(section).value,
                                    0,
                                    held.size_bytes,
                                    0,
                                    0,
                                    move->record_bytes - held.size_bytes,
                                    pit_column_words(section),
                                    false};
  const bool loads = phase == 0;
  uint32_t word = at.thread;
  if (loads == (bool)splits) {
    PIT_WITH_WORD_BYTES(section, pit_pass_column(&structs, &word, at, word_bytes, !splits))
  } else {
    at.thread %= PIT_WARP_THREADS;
    at.threads = PIT_WARP_THREADS;
    pit_pass_columns(move, &batch, held, at, splits);
  }
  if (loads) pit_await_fetches();
  return loads;
}

#endif
