/* Hints for the caches. GCC drops a call that does nothing but prefetch, so all are inlined. */
#ifndef PIT_HOST_PREFETCH_H
#define PIT_HOST_PREFETCH_H

#include "array/numbers.h"

enum { PIT_LINE_BYTES = 64 };

#define PIT_PREFETCHER static inline __attribute__((always_inline))

/* Asks for a line that will be read, or soon written. The address may lie outside any array, so it
 * is not formed by pointer arithmetic. */
PIT_PREFETCHER void pit_prefetch_line(const char *base, int64_t offset, bool for_writing) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  const void *address = (const void *)((uintptr_t)base + (uintptr_t)offset);
  if (for_writing)
    __builtin_prefetch(address, 1, 3);
  else
    __builtin_prefetch(address, 0, 2);
}

PIT_PREFETCHER void pit_prefetch_bytes(const char *start, int64_t size_bytes) {
  for (int64_t offset = 0; offset < size_bytes; offset += PIT_LINE_BYTES)
    pit_prefetch_line(start, offset, false);
}

#endif
