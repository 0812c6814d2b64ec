/* Moves records between tables. A column is one field of all records.
 *
 * Between structs and columns, a block takes a batch of records through shared memory: it fetches
 * them in the source's form, regroups them, and stores them in the destination's. So each side is
 * touched once, in aligned chunks. Everything else goes directly, a word at a time: other pairs of
 * layouts, records that are picked by index, and the few before and after the aligned batches. */
#ifndef PIT_KERNELS_RECORDS_H
#define PIT_KERNELS_RECORDS_H

#include "walk.h"
#include "words.h"

enum { PIT_LAUNCH_COLUMNS = 128, PIT_WORDS_IN_FLIGHT = 4 };
enum { PIT_RECORDS_DIRECT, PIT_RECORDS_SPLIT, PIT_RECORDS_JOIN };

/* One side of a move. Its records are `first`, `first + 1`, ..., or those that `indices` lists. */
typedef struct {
  char *block;
  const int64_t *indices;
  int64_t first;
  int64_t tile_records;
  uint32_t tile_shift; /* takes a record's number to its tile's */
} pit_record_side;

typedef struct {
  uint32_t offset_bytes, size_bytes;
  uint32_t word_shift; /* the field moves in words of 1 << word_shift bytes */
  pit_radix words;
} pit_column;

typedef struct {
  pit_record_side dst, src;
  int64_t direct_records; /* all but the batched ones */
  int64_t batched_start, batched_records;
  uint32_t record_bytes, column_count;
  /* A direct block moves one column of one group. These blocks come first. */
  uint32_t direct_blocks, group_records;
  pit_radix block_digit;
  bool column_by_column; /* the digit is the group, not the column */
  bool zeroes_padding;
  uint32_t batch_records, second_half; /* of shared memory: the columns, after the structs */
  pit_column columns[PIT_LAUNCH_COLUMNS];
} pit_records_arguments;

/* Where a field of a record is. */
PIT_INLINE char *pit_field_address(const pit_record_side *side, int64_t record_bytes,
                                   int64_t offset_bytes, int64_t size_bytes, int64_t number) {
  return side->block + offset_bytes * side->tile_records + number * size_bytes +
         (number >> side->tile_shift) * (side->tile_records * (record_bytes - size_bytes));
}

PIT_INLINE int64_t pit_load_index(const int64_t *address) {
  pit_chunk index = pit_load((const char *)address, sizeof *address);
  return (int64_t)((uint64_t)index.word[1] << 32 | index.word[0]);
}

PIT_INLINE char *pit_column_address(const pit_records_arguments *move, const pit_record_side *side,
                                    const pit_column *column, int64_t place) {
  int64_t number = side->indices ? pit_load_index(side->indices + place) : side->first + place;
  return pit_field_address(side, move->record_bytes, column->offset_bytes, column->size_bytes,
                           number);
}

/* Runs `call`, in which `word_bytes` is a constant. */
#define PIT_WITH_WORD_BYTES(column, call)                                                          \
  switch ((column)->word_shift) {                                                                  \
    PIT_WORD_CASE(0, call)                                                                         \
    PIT_WORD_CASE(1, call) PIT_WORD_CASE(2, call) PIT_WORD_CASE(3, call) PIT_WORD_CASE(4, call)    \
  }
#define PIT_WORD_CASE(shift, call)                                                                 \
  case shift: {                                                                                    \
    const int word_bytes = 1 << shift;                                                             \
    call;                                                                                          \
    break;                                                                                         \
  }

PIT_INLINE void pit_move_group(const pit_records_arguments *move, const pit_column *column,
                               int64_t start, pit_thread at, int word_bytes, int in_flight) {
  int64_t left = move->direct_records - start;
  uint32_t words =
      (left < move->group_records ? (uint32_t)left : move->group_records) * column->words.extent;
  PIT_NO_UNROLL
  for (uint32_t first = at.thread; first < words; first += (uint32_t)in_flight * at.threads) {
    pit_chunk values[PIT_WORDS_IN_FLIGHT];
    char *targets[PIT_WORDS_IN_FLIGHT];
    PIT_UNROLL
    for (int mine = 0; mine < in_flight; mine++) {
      /* Past the end a thread reads its first word again, so that no branch parts the loads. */
      uint32_t word = first + (uint32_t)mine * at.threads, record = word < words ? word : first;
      uint32_t byte = pit_take_digit(&record, column->words) * (uint32_t)word_bytes;
      int64_t place = start + record;
      if (place >= move->batched_start) place += move->batched_records;
      values[mine] =
          pit_load(pit_column_address(move, &move->src, column, place) + byte, word_bytes);
      targets[mine] = pit_column_address(move, &move->dst, column, place) + byte;
    }
    PIT_UNROLL
    for (int mine = 0; mine < in_flight; mine++)
      if (first + (uint32_t)mine * at.threads < words)
        pit_store(targets[mine], values[mine], word_bytes);
  }
}

PIT_INLINE void pit_move_directly(const pit_records_arguments *move, pit_thread at, int in_flight) {
  uint32_t rest = at.block, digit = pit_take_digit(&rest, move->block_digit);
  const pit_column *column = &move->columns[move->column_by_column ? rest : digit];
  int64_t start = (int64_t)(move->column_by_column ? digit : rest) * move->group_records;
  PIT_WITH_WORD_BYTES(column, pit_move_group(move, column, start, at, word_bytes, in_flight))
}

/* A block's batch, with its two forms in shared memory. */
typedef struct {
  int64_t start;
  uint32_t records;
  unsigned char *structs, *columns;
} pit_record_batch;

/* Permutes the chunks of each 128 bytes, so that a field of many structs spreads over the banks. */
PIT_INLINE unsigned char *pit_struct_byte(const pit_record_batch *batch, uint32_t byte) {
  return batch->structs + (byte ^ (byte >> 3 & 0x70));
}

PIT_INLINE void pit_write_shared(unsigned char *address, pit_chunk value, int bytes) {
#ifdef __CUDA_ARCH__
  if (bytes == 1) *address = (uint8_t)value.word[0];
  if (bytes == 2) *(uint16_t *)address = (uint16_t)value.word[0];
  if (bytes == 4) *(uint32_t *)address = value.word[0];
  if (bytes == 8) *(uint2 *)address = make_uint2(value.word[0], value.word[1]);
  if (bytes == 16)
    *(uint4 *)address = make_uint4(value.word[0], value.word[1], value.word[2], value.word[3]);
#else
  if (pit_low_bits(address, (uint32_t)bytes - 1) != 0) __builtin_trap();
  memcpy(address, &value, (size_t)bytes);
#endif
}

PIT_INLINE void pit_pass_chunk(unsigned char *shared, char *global, bool fetches) {
  if (fetches)
    pit_fetch(shared, global);
  else
    pit_store(global, pit_read(shared, PIT_CHUNK_BYTES), PIT_CHUNK_BYTES);
}

PIT_INLINE void pit_pass_structs(const pit_records_arguments *move, const pit_record_batch *batch,
                                 pit_thread at, bool fetches) {
  const pit_record_side *side = fetches ? &move->src : &move->dst;
  char *global = side->block + (side->first + batch->start) * move->record_bytes;
  PIT_NO_UNROLL
  for (uint32_t byte = at.thread * PIT_CHUNK_BYTES; byte < batch->records * move->record_bytes;
       byte += at.threads * PIT_CHUNK_BYTES)
    pit_pass_chunk(pit_struct_byte(batch, byte), global + byte, fetches);
}

/* Each column goes on with the thread after the last one's, so short ones keep all warps busy. */
PIT_INLINE void pit_pass_columns(const pit_records_arguments *move, const pit_record_batch *batch,
                                 pit_thread at, bool fetches) {
  const pit_record_side *side = fetches ? &move->src : &move->dst;
  const int64_t first = side->first + batch->start;
  uint32_t byte = at.thread * PIT_CHUNK_BYTES;
  PIT_NO_UNROLL
  for (uint32_t number = 0; number < move->column_count; number++) {
    const pit_column *column = &move->columns[number];
    const uint32_t column_bytes = batch->records * column->size_bytes;
    PIT_NO_UNROLL
    for (; byte < column_bytes; byte += at.threads * PIT_CHUNK_BYTES) {
      uint32_t record = byte >> column->word_shift;
      uint32_t in_field = pit_take_digit(&record, column->words) << column->word_shift;
      char *field = pit_field_address(side, move->record_bytes, column->offset_bytes,
                                      column->size_bytes, first + record);
      pit_pass_chunk(batch->columns + column->offset_bytes * move->batch_records + byte,
                     field + in_field, fetches);
    }
    byte -= column_bytes;
  }
}

PIT_INLINE void pit_regroup_column(const pit_records_arguments *move, const pit_record_batch *batch,
                                   const pit_column *column, pit_thread at, int word_bytes,
                                   bool splits) {
  unsigned char *words = batch->columns + column->offset_bytes * move->batch_records;
  PIT_NO_UNROLL
  for (uint32_t word = at.thread; word < batch->records * column->words.extent;
       word += at.threads) {
    uint32_t record = word,
             in_field = pit_take_digit(&record, column->words) * (uint32_t)word_bytes;
    unsigned char *in_struct =
        pit_struct_byte(batch, record * move->record_bytes + column->offset_bytes + in_field);
    unsigned char *in_column = words + word * (uint32_t)word_bytes;
    pit_write_shared(splits ? in_column : in_struct,
                     pit_read(splits ? in_struct : in_column, word_bytes), word_bytes);
  }
}

PIT_INLINE void pit_regroup(const pit_records_arguments *move, const pit_record_batch *batch,
                            pit_thread at, bool splits) {
  PIT_NO_UNROLL
  for (uint32_t number = 0; number < move->column_count; number++) {
    const pit_column *column = &move->columns[number];
    PIT_WITH_WORD_BYTES(column, pit_regroup_column(move, batch, column, at, word_bytes, splits))
  }
}

PIT_INLINE void pit_zero_structs(const pit_records_arguments *move, const pit_record_batch *batch,
                                 pit_thread at) {
  PIT_NO_UNROLL
  for (uint32_t byte = at.thread * PIT_CHUNK_BYTES; byte < move->second_half;
       byte += at.threads * PIT_CHUNK_BYTES)
    pit_write_shared(batch->structs + byte, pit_one_word(0), PIT_CHUNK_BYTES);
}

PIT_INLINE bool pit_records_body(const pit_records_arguments *move, pit_thread at, uint32_t phase,
                                 int variant) {
  if (variant == PIT_RECORDS_DIRECT || at.block < move->direct_blocks) {
    pit_move_directly(move, at, variant == PIT_RECORDS_DIRECT ? PIT_WORDS_IN_FLIGHT : 1);
    return false;
  }
  const bool splits = variant == PIT_RECORDS_SPLIT;
  const int64_t done = (int64_t)(at.block - move->direct_blocks) * move->batch_records;
  const int64_t left = move->batched_records - done;
  const pit_record_batch batch = {move->batched_start + done,
                                  left < move->batch_records ? (uint32_t)left : move->batch_records,
                                  at.shared, at.shared + move->second_half};
  if (phase == 0) {
    if (splits) pit_pass_structs(move, &batch, at, true);
    if (!splits) pit_pass_columns(move, &batch, at, true);
    if (!splits && move->zeroes_padding) pit_zero_structs(move, &batch, at);
    pit_await_fetches();
  } else if (phase == 1) {
    pit_regroup(move, &batch, at, splits);
  } else {
    if (splits) pit_pass_columns(move, &batch, at, false);
    if (!splits) pit_pass_structs(move, &batch, at, false);
  }
  return phase < 2;
}

#endif
