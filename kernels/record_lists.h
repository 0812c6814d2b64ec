/* Gathers and scatters of small fields, by indices that mostly lie near their neighbours.
 *
 * A block reads its indices once, into a list in shared memory, and then moves each column in the
 * list's order. A scatter lists its records by their destination modulo the block's size, so that
 * a warp writes whole sectors; those that find their entry taken go to the end. */
#ifndef PIT_KERNELS_RECORD_LISTS_H
#define PIT_KERNELS_RECORD_LISTS_H

#include "atomics.h"
#include "records.h"

enum { PIT_LIST_THREADS = 256, PIT_LIST_RECORDS = PIT_LIST_THREADS * PIT_WORDS_IN_FLIGHT };

/* An entry is an index times PIT_LIST_RECORDS, plus its place in the block. */
#define PIT_NO_ENTRY (~0ULL)

typedef struct {
  uint32_t displaced;
  unsigned long long entries[2 * PIT_LIST_RECORDS]; /* A gather has only the first half. */
} pit_record_list;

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
    const uint64_t number = (uint64_t)numbers[mine];
    unsigned long long entry =
        places[mine] == place ? number * PIT_LIST_RECORDS + place : PIT_NO_ENTRY;
    if (!scatters) list->entries[place] = entry;
    if (!scatters || entry == PIT_NO_ENTRY) continue;
    entry = pit_exchange(&list->entries[number % PIT_LIST_RECORDS], entry);
    if (entry != PIT_NO_ENTRY)
      list->entries[PIT_LIST_RECORDS + pit_count_up(&list->displaced)] = entry;
  }
}

PIT_INLINE void pit_move_listed(const pit_record_list *list, const pit_records_arguments *move,
                                const pit_column *column, pit_thread at, int word_bytes,
                                bool scatters) {
  const uint32_t words =
      (PIT_LIST_RECORDS + (scatters ? list->displaced : 0)) * column->words.value;
  const int64_t start =
      (scatters ? move->src.first : move->dst.first) + (int64_t)at.block * PIT_LIST_RECORDS;
  PIT_NO_UNROLL
  for (uint32_t first = at.thread; first < words; first += PIT_LIST_RECORDS) {
    pit_chunk values[PIT_WORDS_IN_FLIGHT];
    char *targets[PIT_WORDS_IN_FLIGHT];
    PIT_UNROLL
    for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++) {
      const uint32_t word = first + mine * PIT_LIST_THREADS;
      uint32_t listed = word;
      const uint32_t byte = pit_split32(&listed, column->words) * (uint32_t)word_bytes;
      const unsigned long long entry =
          !scatters || word < words ? list->entries[listed] : PIT_NO_ENTRY;
      const int64_t picked = (int64_t)(entry / PIT_LIST_RECORDS),
                    walked = start + (int64_t)(entry % PIT_LIST_RECORDS);
      targets[mine] = NULL;
      values[mine] = pit_one_word(0);
      if (entry == PIT_NO_ENTRY) continue;
      targets[mine] = pit_column_address(move, &move->dst, column, scatters ? picked : walked) + byte;
      values[mine] = pit_load(
          pit_column_address(move, &move->src, column, scatters ? walked : picked) + byte, word_bytes);
    }
    PIT_UNROLL
    for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++)
      if (targets[mine]) pit_store(targets[mine], values[mine], word_bytes);
  }
}

PIT_INLINE bool pit_record_list_body(const pit_records_arguments *move, pit_thread at,
                                     uint32_t phase, int scatters) {
  pit_record_list *list = (pit_record_list *)(void *)at.shared;
  if (scatters && phase == 0) {
    if (at.thread == 0) list->displaced = 0;
    for (uint32_t place = at.thread; place < PIT_LIST_RECORDS; place += PIT_LIST_THREADS)
      list->entries[place] = PIT_NO_ENTRY;
    return true;
  }
  if (phase == (scatters ? 1U : 0U)) {
    pit_list_records(list, move, at, scatters);
    return true;
  }
  PIT_NO_UNROLL
  for (uint32_t number = 0; number < move->column_count; number++) {
    const pit_column *column = &move->columns[number];
    PIT_WITH_WORD_BYTES(column, pit_move_listed(list, move, column, at, word_bytes, scatters))
  }
  return false;
}

#endif
