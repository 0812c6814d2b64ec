/* Moves records between tables. A column is one field of all records.
 *
 * The kernel here goes directly, a word at a time, between any two layouts and by index. From
 * structs to columns and back, that would waste most of each access; see record_batches.h. */
#ifndef PIT_KERNELS_RECORDS_H
#define PIT_KERNELS_RECORDS_H

#include "sectors.h"
#include "walk.h"

/* As many columns as fit the 4 KiB of parameters that every driver takes. */
enum { PIT_LAUNCH_COLUMNS = 228, PIT_LAUNCH_SECTIONS = 16, PIT_WORDS_IN_FLIGHT = 4 };

/* So many records make whole sectors of any column. */
enum { PIT_ALIGNED_RECORDS = PIT_SECTOR_BYTES };

/* The `tile_shift` of SoA. */
enum { PIT_ONE_TILE = 63 };

enum { PIT_INDEX_SAMPLES = 64 };

/* What a check of indices finds. It starts as zeros, which mean that all is well. */
typedef struct {
  unsigned long long outside_from_end;  /* the count, less the place of the first index outside */
  unsigned long long repeated_plus_one; /* the largest index that is repeated */
  uint32_t jumps, hops; /* how many samples are far from the next index, and not close to it */
} pit_index_faults;

PIT_INLINE bool pit_found_scattered(const pit_index_faults *faults) {
  return faults->jumps > PIT_INDEX_SAMPLES / 4;
}

PIT_INLINE bool pit_found_spread(const pit_index_faults *faults) {
  return faults->hops > PIT_INDEX_SAMPLES / 4;
}

/* Dense, aligned record numbers, of `int32_t` or `int64_t`. */
typedef struct {
  const char *at;
  int32_t size_bytes;
  bool scattered; /* Neighbours among them mostly name records that lie far apart. */
  int64_t limit;  /* which all are below, once they are checked */
} pit_index_list;

/* One side of a move. Its records are `first`, `first + 1`, ..., or those that `indices` lists. */
typedef struct {
  char *block;
  pit_index_list indices;
  int64_t first;
  int64_t tile_records;
  uint32_t tile_shift; /* takes a record's number to its tile's */
} pit_record_side;

/* The side's records are all below this. */
PIT_INLINE int64_t pit_records_reached(const pit_record_side *side, int64_t count) {
  return side->indices.at ? side->indices.limit : side->first + count;
}

typedef struct {
  uint32_t offset_bytes, size_bytes;
  uint32_t multiplier; /* This and `shift` divide by its slots. */
  uint16_t shift;
  uint8_t word_shift; /* The field moves in words of 1 << word_shift bytes. */
  uint8_t edge_slots; /* It has a slot for each word, and these too if it moves as a row. */
} pit_column;

/* Of a field that does not move as a row. */
PIT_INLINE pit_divisor32 pit_column_words(const pit_column *column) {
  const pit_divisor32 words = {column->size_bytes >> column->word_shift, column->multiplier,
                               column->shift};
  return words;
}

PIT_INLINE pit_divisor32 pit_column_slots(const pit_column *column) {
  pit_divisor32 slots = pit_column_words(column);
  slots.value += column->edge_slots;
  return slots;
}

typedef struct {
  pit_record_side dst, src;
  const pit_index_faults *verdict; /* If any, nothing moves unless the indices are good and near. */
  int64_t count;
  uint32_t record_bytes, column_count;
  uint32_t block_records;    /* in a batch; or, going directly, of which a block moves one column */
  pit_divisor32 block_digit; /* of a block's number: its section, column, or else its records */
  bool column_by_column;
  pit_column columns[PIT_LAUNCH_COLUMNS];
  /* A section is the part of a wide struct that holds some neighbouring columns. */
  uint8_t section_count, first_columns[PIT_LAUNCH_SECTIONS + 1];
  pit_column sections[PIT_LAUNCH_SECTIONS];
} pit_records_arguments;

PIT_INLINE bool pit_is_called_off(const pit_records_arguments *move) {
  if (!move->verdict) return false;
  PIT_CHECK_ACCESS(&move->verdict->hops, sizeof move->verdict->hops);
  const pit_index_faults found = *move->verdict;
  return (found.outside_from_end | found.repeated_plus_one | pit_found_scattered(&found) |
          pit_found_spread(&found)) != 0;
}

/* Where a field of a record is. */
PIT_INLINE char *pit_field_address(const pit_record_side *side, int64_t record_bytes,
                                   int64_t offset_bytes, int64_t size_bytes, int64_t number) {
  return side->block + offset_bytes * side->tile_records + number * size_bytes +
         (number >> side->tile_shift) * (side->tile_records * (record_bytes - size_bytes));
}

PIT_INLINE int64_t pit_load_index(const pit_index_list *list, int64_t place) {
  if (list->size_bytes == 4) return (int32_t)pit_load(list->at + 4 * place, 4).word[0];
  pit_chunk index = pit_load(list->at + 8 * place, 8);
  return (int64_t)((uint64_t)index.word[1] << 32 | index.word[0]);
}

/* Asks for `count` indices from `start`, as far as `stop`. */
PIT_INLINE void pit_prefetch_indices(const pit_index_list *list, int64_t start, uint32_t count,
                                     int64_t stop, pit_thread at) {
  enum { SECTOR_INDICES = PIT_SECTOR_BYTES / sizeof(int32_t) };
  for (uint32_t place = at.thread * SECTOR_INDICES; place < count && start + place < stop;
       place += at.threads * SECTOR_INDICES)
    pit_prefetch(list->at + (start + place) * list->size_bytes);
}

/* The records at a thread's places after `start`. No branch comes between the loads of their
 * indices, so all are in flight together. */
PIT_INLINE void pit_record_numbers(int64_t numbers[PIT_WORDS_IN_FLIGHT],
                                   const pit_record_side *side, int64_t start,
                                   const uint32_t places[PIT_WORDS_IN_FLIGHT], int count) {
  const pit_index_list narrow = {side->indices.at, 4, false, 0},
                       wide = {side->indices.at, 8, false, 0};
  if (!side->indices.at) {
    PIT_UNROLL
    for (int mine = 0; mine < count; mine++) numbers[mine] = side->first + start + places[mine];
  } else if (side->indices.size_bytes == 4) {
    PIT_UNROLL
    for (int mine = 0; mine < count; mine++)
      numbers[mine] = pit_load_index(&narrow, start + places[mine]);
  } else {
    PIT_UNROLL
    for (int mine = 0; mine < count; mine++)
      numbers[mine] = pit_load_index(&wide, start + places[mine]);
  }
}

PIT_INLINE char *pit_column_address(const pit_records_arguments *move, const pit_record_side *side,
                                    const pit_column *column, int64_t number) {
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

/* What a block moves: one column of some records. */
typedef struct {
  const pit_column *column;
  int64_t start;
  uint32_t records;
} pit_record_group;

PIT_INLINE pit_record_group pit_find_group(const pit_records_arguments *move, pit_thread at) {
  uint32_t rest = at.block, digit = pit_split32(&rest, move->block_digit);
  const int64_t start = (int64_t)(move->column_by_column ? digit : rest) * move->block_records;
  const int64_t left = move->count - start;
  const pit_record_group group = {&move->columns[move->column_by_column ? rest : digit], start,
                                  left < move->block_records ? (uint32_t)left
                                                             : move->block_records};
  return group;
}

PIT_INLINE void pit_move_group(const pit_records_arguments *move, const pit_record_group *group,
                               pit_thread at, int word_bytes) {
  const pit_column *column = group->column;
  const uint32_t words = group->records * pit_column_words(column).value;
  PIT_NO_UNROLL
  for (uint32_t first = at.thread; first < words; first += PIT_WORDS_IN_FLIGHT * at.threads) {
    pit_chunk values[PIT_WORDS_IN_FLIGHT];
    uint32_t places[PIT_WORDS_IN_FLIGHT], bytes[PIT_WORDS_IN_FLIGHT];
    int64_t numbers[PIT_WORDS_IN_FLIGHT];
    PIT_UNROLL
    for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++) {
      /* Past the end a thread reads its first word again, so that no branch parts the loads. */
      uint32_t word = first + mine * at.threads;
      places[mine] = word < words ? word : first;
      bytes[mine] = pit_split32(&places[mine], pit_column_words(column)) * (uint32_t)word_bytes;
    }
    pit_record_numbers(numbers, &move->src, group->start, places, PIT_WORDS_IN_FLIGHT);
    PIT_UNROLL
    for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++)
      values[mine] = pit_load(
          pit_column_address(move, &move->src, column, numbers[mine]) + bytes[mine], word_bytes);
    pit_record_numbers(numbers, &move->dst, group->start, places, PIT_WORDS_IN_FLIGHT);
    PIT_UNROLL
    for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++)
      if (first + mine * at.threads < words)
        pit_store(pit_column_address(move, &move->dst, column, numbers[mine]) + bytes[mine],
                  values[mine], word_bytes);
  }
}

PIT_INLINE bool pit_records_body(const pit_records_arguments *move, pit_thread at, uint32_t phase,
                                 int variant) {
  (void)phase, (void)variant;
  if (pit_is_called_off(move)) return false;
  const pit_record_group group = pit_find_group(move, at);
  PIT_WITH_WORD_BYTES(group.column, pit_move_group(move, &group, at, word_bytes))
  return false;
}

#endif
