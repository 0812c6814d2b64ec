/* Gathers and scatters of small fields, by indices that mostly lie near their neighbours.
 *
 * A block reads its indices once, into a list in shared memory, and then moves some columns in the
 * list's order. A scatter lists its records by their destination modulo the block's size, so that
 * a warp writes whole sectors; those that find their entry taken get the ones left empty. */
#ifndef PIT_KERNELS_RECORD_LISTS_H
#define PIT_KERNELS_RECORD_LISTS_H

#include "atomics.h"
#include "records.h"

enum { PIT_LIST_THREADS = 512, PIT_LIST_RECORDS = PIT_LIST_THREADS * PIT_WORDS_IN_FLIGHT };

/* Of a block. With more, neighbouring blocks drift apart, and no longer share sectors in the cache.
 */
enum { PIT_LIST_COLUMNS = 10 };

/* An entry has a record's number in the destination above that in the source, in 31 bits each. A
 * short list is filled up with its first entry, which is then moved several times. */
#define PIT_NO_ENTRY (~0ULL)

typedef struct {
  uint32_t displaced, placed;
  unsigned long long first_entry;
  unsigned long long entries[2 * PIT_LIST_RECORDS]; /* The second half holds the displaced. */
} pit_record_list;

/* A record's first bytes arrive while the list is made. More would push half-written sectors out of
 * the cache. */
PIT_INLINE void pit_begin_scatter(pit_record_list *list, const pit_records_arguments *move,
                                  const pit_column *column, const pit_column *stop, pit_thread at) {
  enum { EARLY_COLUMNS = 2, EARLY_BYTES = 20 };
  const int64_t start = (int64_t)at.block * PIT_LIST_RECORDS,
                sample = start + (int64_t)at.thread * PIT_WORDS_IN_FLIGHT;
  pit_prefetch_indices(&move->dst.indices, start, PIT_LIST_RECORDS, move->count, at);
  uint32_t size_bytes = 0;
  for (int number = 0; number < EARLY_COLUMNS && column < stop; number++, column++) {
    size_bytes += column->size_bytes;
    if (size_bytes <= EARLY_BYTES && sample < move->count)
      pit_prefetch(pit_column_address(move, &move->src, column, move->src.first + sample));
  }
  if (at.thread == 0) list->displaced = list->placed = 0;
  for (uint32_t place = at.thread; place < PIT_LIST_RECORDS; place += PIT_LIST_THREADS)
    list->entries[place] = PIT_NO_ENTRY;
}

PIT_INLINE void pit_list_records(pit_record_list *list, const pit_records_arguments *move,
                                 pit_thread at, bool scatters) {
  const int64_t start = (int64_t)at.block * PIT_LIST_RECORDS;
  int64_t numbers[PIT_WORDS_IN_FLIGHT];
  uint32_t places[PIT_WORDS_IN_FLIGHT];
  PIT_UNROLL
  for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++) {
    const uint32_t place = at.thread + mine * PIT_LIST_THREADS;
    places[mine] = start + place < move->count ? place : 0;
  }
  pit_record_numbers(numbers, scatters ? &move->dst : &move->src, start, places,
                     PIT_WORDS_IN_FLIGHT);
  PIT_UNROLL
  for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++) {
    const uint32_t place = at.thread + mine * PIT_LIST_THREADS;
    const uint64_t number = (uint32_t)numbers[mine],
                   walked = (uint32_t)((scatters ? move->src.first : move->dst.first) + start +
                                       places[mine]);
    unsigned long long entry = scatters ? number << 32 | walked : walked << 32 | number;
    if (!scatters) list->entries[place] = entry;
    if (!scatters || places[mine] != place) continue;
    if (place == 0) list->first_entry = entry;
    entry = pit_exchange(&list->entries[number % PIT_LIST_RECORDS], entry);
    if (entry != PIT_NO_ENTRY)
      list->entries[PIT_LIST_RECORDS + pit_count_up(&list->displaced)] = entry;
  }
}

PIT_INLINE void pit_place_displaced(pit_record_list *list, pit_thread at) {
  PIT_UNROLL
  for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++) {
    unsigned long long *entry = &list->entries[at.thread + mine * PIT_LIST_THREADS];
    if (*entry != PIT_NO_ENTRY) continue;
    const uint32_t next = pit_count_up(&list->placed);
    *entry = next < list->displaced ? list->entries[PIT_LIST_RECORDS + next] : list->first_entry;
  }
}

/* One side of a column. Each of its words is under 2^32 words from the first. */
typedef struct {
  char *first_word;
  uint32_t tile_shift, gap_words; /* The gap is between two tiles. */
} pit_listed_column;

PIT_INLINE pit_listed_column pit_listed_side(const pit_records_arguments *move,
                                             const pit_record_side *side, const pit_column *column,
                                             int word_bytes) {
  const pit_listed_column listed = {
      side->block + column->offset_bytes * side->tile_records, side->tile_shift % 32,
      (uint32_t)((uint64_t)side->tile_records * (move->record_bytes - column->size_bytes) /
                 (uint32_t)word_bytes)};
  return listed;
}

PIT_INLINE char *pit_listed_word(pit_listed_column side, const pit_column *column, uint32_t number,
                                 uint32_t in_field, int word_bytes) {
  const uint32_t word = number * pit_column_words(column).value +
                        (number >> side.tile_shift) * side.gap_words + in_field;
  return side.first_word + (uint64_t)word * (uint32_t)word_bytes;
}

PIT_INLINE void pit_move_listed(const pit_record_list *list, const pit_records_arguments *move,
                                const pit_column *column, pit_thread at, int word_bytes) {
  const uint32_t words = PIT_LIST_RECORDS * pit_column_words(column).value;
  const pit_listed_column to = pit_listed_side(move, &move->dst, column, word_bytes),
                          from = pit_listed_side(move, &move->src, column, word_bytes);
  const uint32_t count = word_bytes < PIT_CHUNK_BYTES ? PIT_WORDS_IN_FLIGHT : 2;
  PIT_NO_UNROLL
  for (uint32_t first = at.thread; first < words; first += count * PIT_LIST_THREADS) {
    pit_chunk values[PIT_WORDS_IN_FLIGHT];
    uint32_t numbers[PIT_WORDS_IN_FLIGHT], in_field[PIT_WORDS_IN_FLIGHT];
    PIT_UNROLL
    for (uint32_t mine = 0; mine < count; mine++) {
      uint32_t listed = first + mine * PIT_LIST_THREADS;
      in_field[mine] = pit_split32(&listed, pit_column_words(column));
      const unsigned long long entry = list->entries[listed];
      numbers[mine] = (uint32_t)(entry >> 32);
      values[mine] = pit_load(
          pit_listed_word(from, column, (uint32_t)entry, in_field[mine], word_bytes), word_bytes);
    }
    PIT_UNROLL
    for (uint32_t mine = 0; mine < count; mine++)
      pit_store(pit_listed_word(to, column, numbers[mine], in_field[mine], word_bytes),
                values[mine], word_bytes);
  }
}

PIT_INLINE bool pit_record_list_body(const pit_records_arguments *move, pit_thread at,
                                     uint32_t phase, int scatters) {
  pit_record_list *list = (pit_record_list *)(void *)at.shared;
  if (phase == 0 && pit_is_called_off(move)) return false;
  uint32_t share = at.block;
  at.block = pit_split32(&share, move->block_digit);
  const uint32_t first = share * PIT_LIST_COLUMNS,
                 stop = first + PIT_LIST_COLUMNS < move->column_count ? first + PIT_LIST_COLUMNS
                                                                      : move->column_count;
  if (scatters && phase == 0) {
    pit_begin_scatter(list, move, move->columns + first, move->columns + stop, at);
    return true;
  }
  if (phase == (scatters ? 1U : 0U)) {
    pit_list_records(list, move, at, scatters);
    return true;
  }
  if (scatters && phase == 2) {
    pit_place_displaced(list, at);
    return true;
  }
  PIT_NO_UNROLL
  for (uint32_t number = first; number < stop; number++) {
    const pit_column *column = &move->columns[number];
    PIT_WITH_WORD_BYTES(column, pit_move_listed(list, move, column, at, word_bytes))
  }
  return false;
}

#endif
