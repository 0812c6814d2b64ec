/* Atomic operations on global or shared memory, with twins for the CPU. */
#ifndef PIT_KERNELS_ATOMICS_H
#define PIT_KERNELS_ATOMICS_H

#include "thread.h"

/* NOLINTBEGIN(readability-non-const-parameter): the builtins write through them */

PIT_INLINE void pit_raise(unsigned long long *most, unsigned long long value) {
#ifdef __CUDA_ARCH__
  atomicMax(most, value);
#else
  unsigned long long found = 0;
  while (found < value && !__atomic_compare_exchange_n(most, &found, value, true, __ATOMIC_RELAXED,
                                                       __ATOMIC_RELAXED))
    continue;
#endif
}

/* Gives those of `bits` that were set before. */
PIT_INLINE uint32_t pit_set_bits(uint32_t *word, uint32_t bits) {
#ifdef __CUDA_ARCH__
  return atomicOr(word, bits) & bits;
#else
  return __atomic_fetch_or(word, bits, __ATOMIC_RELAXED) & bits;
#endif
}

/* Both give what was there before. */
PIT_INLINE unsigned long long pit_exchange(unsigned long long *word, unsigned long long value) {
#ifdef __CUDA_ARCH__
  return atomicExch(word, value);
#else
  return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);
#endif
}

PIT_INLINE uint32_t pit_count_up(uint32_t *count) {
#ifdef __CUDA_ARCH__
  return atomicAdd(count, 1U);
#else
  return __atomic_fetch_add(count, 1U, __ATOMIC_RELAXED);
#endif
}

/* NOLINTEND(readability-non-const-parameter) */

#endif
