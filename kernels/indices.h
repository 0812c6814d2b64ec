/* Checks record numbers before a gather or a scatter uses them. The CPU runs the same check. */
#ifndef PIT_KERNELS_INDICES_H
#define PIT_KERNELS_INDICES_H

#include "atomics.h"
#include "records.h"

/* Within the first distance, records share the cache. Within the second, a block's list has most of
 * those that share a sector. */
enum { PIT_NEARBY_RECORDS = 1 << 16, PIT_CLOSE_RECORDS = 448 };

/* The bits of `seen` come in squares of 32 words, and run down their columns. A warp's nearby
 * indices then fall into different words. */
enum { PIT_SQUARE_BITS = 32 * 32 };

PIT_INLINE uint64_t pit_seen_word(uint64_t index) {
  return index / PIT_SQUARE_BITS * 32 + index % 32;
}
PIT_INLINE uint32_t pit_seen_bit(uint64_t index) { return 1U << (uint32_t)index / 32 % 32; }

typedef struct {
  pit_index_list indices;
  int64_t count;
  pit_index_faults *faults;
  uint32_t *seen; /* zeroed squares for the numbers below the limit; NULL allows repeats */
  bool counts_hops;
} pit_index_check;

PIT_INLINE void pit_sample_jump(const pit_index_check *check, int64_t sample) {
  if (check->count <= PIT_INDEX_SAMPLES) return;
  int64_t place = (check->count - 1) / PIT_INDEX_SAMPLES * sample;
  uint64_t jump = (uint64_t)pit_load_index(&check->indices, place + 1) -
                  (uint64_t)pit_load_index(&check->indices, place);
  PIT_CHECK_ACCESS(&check->faults->hops, sizeof check->faults->hops);
  if (jump + PIT_NEARBY_RECORDS > 2 * (uint64_t)PIT_NEARBY_RECORDS)
    pit_count_up(&check->faults->jumps);
  if (check->counts_hops && jump + PIT_CLOSE_RECORDS > 2 * (uint64_t)PIT_CLOSE_RECORDS)
    pit_count_up(&check->faults->hops);
}

/* The bits of `seen` near a block's first index, which it gathers before it sets them. */
enum { PIT_WINDOW_WORDS = 1024 };
typedef struct {
  int64_t first_word;
  uint32_t count; /* of its bits that stand for numbers below the limit */
  uint32_t words[PIT_WINDOW_WORDS];
} pit_seen_window;

/* `word` stands for word `number` of `seen`. */
PIT_INLINE void pit_mark_seen(const pit_index_check *check, uint32_t *word, int64_t number,
                              uint32_t bits) {
  PIT_CHECK_ACCESS(check->seen + number, sizeof *word);
  uint32_t repeated = pit_set_bits(word, bits);
  if (repeated == 0) return;
  const unsigned long long place = (unsigned long long)number;
  unsigned long long stop = place / 32 * PIT_SQUARE_BITS + place % 32 + 1;
  for (; repeated > 1; repeated >>= 1) stop += 32;
  PIT_CHECK_ACCESS(&check->faults->repeated_plus_one, sizeof stop);
  pit_raise(&check->faults->repeated_plus_one, stop);
}

PIT_INLINE void pit_check_index(const pit_index_check *check, int64_t place, int64_t index) {
  if ((uint64_t)index >= (uint64_t)check->indices.limit) {
    PIT_CHECK_ACCESS(&check->faults->outside_from_end, sizeof check->faults->outside_from_end);
    pit_raise(&check->faults->outside_from_end, (unsigned long long)(check->count - place));
  } else if (check->seen) {
    const int64_t number = (int64_t)pit_seen_word((uint64_t)index);
    pit_mark_seen(check, check->seen + number, number, pit_seen_bit((uint64_t)index));
  }
}

PIT_INLINE void pit_place_window(pit_seen_window *window, const pit_index_check *check,
                                 int64_t index) {
  const int64_t word = index / PIT_SQUARE_BITS * 32 - PIT_WINDOW_WORDS / 2;
  window->first_word = word > 0 && index < check->indices.limit ? word : 0;
  const int64_t count = check->indices.limit - 32 * window->first_word;
  window->count = (uint32_t)(count < 32L * PIT_WINDOW_WORDS ? count : 32L * PIT_WINDOW_WORDS);
}

enum { PIT_CHECK_THREADS = 256, PIT_CHECK_TURNS = 4 };
enum {
  PIT_CHECKED_INDICES = PIT_CHECK_THREADS * PIT_CHECK_TURNS * PIT_WORDS_IN_FLIGHT
}; /* a block */

PIT_INLINE void pit_check_block(const pit_index_check *check, int64_t first, uint32_t thread,
                                pit_seen_window *window) {
  const pit_record_side side = {NULL, check->indices, 0, 0, 0};
  const int64_t first_word = check->seen ? window->first_word : 0;
  const uint32_t window_count = check->seen ? window->count : 0;
  const int64_t left = check->count - first;
  const uint32_t count =
      (uint32_t)(left < PIT_CHECKED_INDICES ? left : (int64_t)PIT_CHECKED_INDICES);
  PIT_NO_UNROLL
  for (uint32_t place = thread; place < count; place += PIT_CHECK_THREADS * PIT_WORDS_IN_FLIGHT) {
    int64_t indices[PIT_WORDS_IN_FLIGHT];
    uint32_t places[PIT_WORDS_IN_FLIGHT];
    PIT_UNROLL
    for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++)
      places[mine] =
          place + mine * PIT_CHECK_THREADS < count ? place + mine * PIT_CHECK_THREADS : place;
    pit_record_numbers(indices, &side, first, places, PIT_WORDS_IN_FLIGHT);
    PIT_UNROLL
    for (uint32_t mine = 0; mine < PIT_WORDS_IN_FLIGHT; mine++) {
      if (mine > 0 && places[mine] == place) continue;
      const uint64_t bit = (uint64_t)indices[mine] - 32 * (uint64_t)first_word;
      const uint32_t word = (uint32_t)pit_seen_word((uint32_t)bit);
      if (bit < window_count)
        pit_mark_seen(check, &window->words[word], first_word + word, pit_seen_bit(bit));
      else
        pit_check_index(check, first + places[mine], indices[mine]);
    }
  }
}

/* Shared memory holds a window if the indices must be distinct. */
PIT_INLINE bool pit_indices_body(const pit_index_check *check, pit_thread at, uint32_t phase,
                                 int variant) {
  (void)variant;
  pit_seen_window *window = (pit_seen_window *)(void *)at.shared;
  const int64_t start = (int64_t)at.block * PIT_CHECKED_INDICES;
  if (phase == 0)
    pit_prefetch_indices(&check->indices, start, PIT_CHECKED_INDICES, check->count, at);
  if (!check->seen || phase == 1) {
    if (at.block == 0 && at.thread < PIT_INDEX_SAMPLES) pit_sample_jump(check, at.thread);
    pit_check_block(check, start, at.thread, window);
    return check->seen;
  }
  if (phase == 0 && at.thread == 0)
    pit_place_window(window, check, pit_load_index(&check->indices, start));
  for (uint32_t word = at.thread; word < PIT_WINDOW_WORDS; word += PIT_CHECK_THREADS) {
    if (phase == 0) {
      window->words[word] = 0;
    } else if (window->words[word] != 0) {
      const int64_t number = window->first_word + word;
      pit_mark_seen(check, check->seen + number, number, window->words[word]);
    }
  }
  return phase == 0;
}

#endif
