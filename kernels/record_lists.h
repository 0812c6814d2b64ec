/* Gathers and scatters of small fields, by indices that mostly lie near their neighbours.
 *
 * A block reads its indices once, into a list in shared memory, and then moves some columns in the
 * list's order. A scatter lists its records by their destination modulo the block's size, so that
 * a warp writes whole sectors; those that find their entry taken get the ones left empty. */
#ifndef PIT_KERNELS_RECORD_LISTS_H
#define PIT_KERNELS_RECORD_LISTS_H

#include "atomics.h"
#include "records.h"

enum { PIT_LIST_THREADS = 256, PIT_LIST_RECORDS = PIT_LIST_THREADS * PIT_WORDS_IN_FLIGHT };

/* Of a block. With more, neighbouring blocks drift apart, and no longer share sectors in the cache.
 */
enum { PIT_LIST_COLUMNS = 10 };

/* An entry has a record's number in the destination above that in the source, in 31 bits each. */
#define PIT_NO_ENTRY (~0ULL)

typedef struct {
  uint32_t displaced, placed;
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
  pit_record_numbers(numbers, scatters ? &move->dst : &move->src, start, places);
  PIT_UNROLL
  for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++) {
    const uint32_t place = at.thread + mine * PIT_LIST_THREADS;
    const uint64_t number = (uint32_t)numbers[mine],
                   walked =
                       (uint32_t)((scatters ? move->src.first : move->dst.first) + start + place);
    unsigned long long entry = scatters ? number << 32 | walked : walked << 32 | number;
    if (places[mine] != place) entry = PIT_NO_ENTRY;
    if (!scatters) list->entries[place] = entry;
    if (!scatters || entry == PIT_NO_ENTRY) continue;
    entry = pit_exchange(&list->entries[number % PIT_LIST_RECORDS], entry);
    if (entry != PIT_NO_ENTRY)
      list->entries[PIT_LIST_RECORDS + pit_count_up(&list->displaced)] = entry;
  }
}

PIT_INLINE void pit_place_displaced(pit_record_list *list, pit_thread at) {
  if (list->displaced == 0) return;
  PIT_UNROLL
  for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++) {
    unsigned long long *entry = &list->entries[at.thread + mine * PIT_LIST_THREADS];
    if (*entry != PIT_NO_ENTRY) continue;
    const uint32_t next = pit_count_up(&list->placed);
    if (next < list->displaced) *entry = list->entries[PIT_LIST_RECORDS + next];
  }
}

/* One side of a column, in terms that need only 32 bits for each word. */
typedef struct {
  char *first_word;
  uint32_t tile_shift, gap_bytes; /* The gap is between two tiles. */
} pit_listed_column;

PIT_INLINE pit_listed_column pit_listed_side(const pit_records_arguments *move,
                                             const pit_record_side *side,
                                             const pit_column *column) {
  const pit_listed_column listed = {
      side->block + column->offset_bytes * side->tile_records, side->tile_shift % 32,
      (uint32_t)side->tile_records * (move->record_bytes - column->size_bytes)};
  return listed;
}

PIT_INLINE char *pit_listed_word(pit_listed_column side, const pit_column *column, uint32_t number,
                                 uint32_t byte) {
  return side.first_word + (uint64_t)number * column->size_bytes +
         (uint64_t)(number >> side.tile_shift) * side.gap_bytes + byte;
}

PIT_INLINE void pit_move_listed(const pit_record_list *list, const pit_records_arguments *move,
                                const pit_column *column, pit_thread at, int word_bytes) {
  const uint32_t words = PIT_LIST_RECORDS * pit_column_words(column).value;
  const pit_listed_column to = pit_listed_side(move, &move->dst, column),
                          from = pit_listed_side(move, &move->src, column);
  const uint32_t count = word_bytes < PIT_CHUNK_BYTES ? PIT_WORDS_IN_FLIGHT : 2;
  PIT_NO_UNROLL
  for (uint32_t first = at.thread; first < words; first += count * PIT_LIST_THREADS) {
    pit_chunk values[PIT_WORDS_IN_FLIGHT];
    uint32_t numbers[PIT_WORDS_IN_FLIGHT], bytes[PIT_WORDS_IN_FLIGHT];
    PIT_UNROLL
    for (uint32_t mine = 0; mine < count; mine++) {
      const uint32_t word = first + mine * PIT_LIST_THREADS;
      uint32_t listed = word;
      bytes[mine] = pit_split32(&listed, pit_column_words(column)) * (uint32_t)word_bytes;
      const unsigned long long entry = list->entries[listed];
      numbers[mine] = (uint32_t)(entry >> 32);
      values[mine] =
          numbers[mine] > INT32_MAX
              ? pit_one_word(0)
              : pit_load(pit_listed_word(from, column, (uint32_t)entry, bytes[mine]), word_bytes);
    }
    PIT_UNROLL
    for (uint32_t mine = 0; mine < count; mine++)
      if (numbers[mine] <= INT32_MAX)
        pit_store(pit_listed_word(to, column, numbers[mine], bytes[mine]), values[mine],
                  word_bytes);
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
