/* Checks record numbers before a gather or a scatter uses them. The CPU runs the same check. */
#ifndef PIT_KERNELS_INDICES_H
#define PIT_KERNELS_INDICES_H

#include "records.h"

enum { PIT_INDEX_SAMPLES = 64, PIT_NEARBY_RECORDS = 1 << 16 };

/* Starts as zeros, which mean that all is well. */
typedef struct {
  unsigned long long outside_from_end;  /* the count, less the place of the first index outside */
  unsigned long long repeated_plus_one; /* the largest index that is repeated */
  uint32_t
      jumps[PIT_INDEX_SAMPLES / 32]; /* a bit for each sample that is far from the next index */
} pit_index_faults;

typedef struct {
  pit_index_list indices;
  int64_t count, limit;
  pit_index_faults *faults;
  uint32_t *seen; /* a zeroed bit for each number below the limit; NULL allows repeats */
} pit_index_check;

/* NOLINTNEXTLINE(readability-non-const-parameter): written by the atomic builtin */
PIT_INLINE void pit_raise(unsigned long long *most, unsigned long long value) {
  PIT_CHECK_ACCESS(most, sizeof *most);
#ifdef __CUDA_ARCH__
  atomicMax(most, value);
#else
  unsigned long long found = 0;
  while (found < value && !__atomic_compare_exchange_n(most, &found, value, true, __ATOMIC_RELAXED,
                                                       __ATOMIC_RELAXED))
    continue;
#endif
}

/* Gives whether the bit was set before. */
PIT_INLINE bool pit_set_bit(uint32_t *bits, int64_t number) {
  uint32_t *word = bits + number / 32, bit = 1U << number % 32;
  PIT_CHECK_ACCESS(word, sizeof *word);
#ifdef __CUDA_ARCH__
  return atomicOr(word, bit) & bit;
#else
  return __atomic_fetch_or(word, bit, __ATOMIC_RELAXED) & bit;
#endif
}

PIT_INLINE void pit_sample_jump(const pit_index_check *check, int64_t sample) {
  int64_t place = (check->count - 1) / PIT_INDEX_SAMPLES * sample;
  uint64_t jump = (uint64_t)pit_load_index(&check->indices, place + 1) -
                  (uint64_t)pit_load_index(&check->indices, place);
  if (jump + PIT_NEARBY_RECORDS > 2 * (uint64_t)PIT_NEARBY_RECORDS)
    pit_set_bit(check->faults->jumps, sample);
}

PIT_INLINE void pit_check_one_index(const pit_index_check *check, int64_t place) {
  int64_t index = pit_load_index(&check->indices, place);
  if (place < PIT_INDEX_SAMPLES && check->count > PIT_INDEX_SAMPLES) pit_sample_jump(check, place);
  if (index < 0 || index >= check->limit)
    pit_raise(&check->faults->outside_from_end, (unsigned long long)(check->count - place));
  else if (check->seen && pit_set_bit(check->seen, index))
    pit_raise(&check->faults->repeated_plus_one, (unsigned long long)index + 1);
}

PIT_INLINE bool pit_indices_body(const pit_index_check *check, pit_thread at, uint32_t phase,
                                 int variant) {
  (void)phase, (void)variant;
  for (int64_t place = (int64_t)at.block * at.threads + at.thread; place < check->count;
       place += (int64_t)at.blocks * at.threads)
    pit_check_one_index(check, place);
  return false;
}

#endif
