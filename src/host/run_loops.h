/* For loops.h: copies one run of any size, and specialises a loop by that size. */
#ifndef PIT_HOST_RUN_LOOPS_H
#define PIT_HOST_RUN_LOOPS_H

#include "host/kernels.h"

#include <string.h>

/* Each of these is inlined with constant sizes, which is what makes it fast. */
#define SPECIALISED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#define FOUR_AT_A_TIME _Pragma("GCC unroll 4")
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

enum {
  ALIGNED_RUN_BYTES = 256,  /* From here, an extra store costs less than stores that split lines. */
  STORES_AHEAD_BYTES = 512, /* Stores complete in order, so one that misses holds up the rest. */
  LOADS_AHEAD_BYTES = 4096,
};

typedef vector loose_vector __attribute__((aligned(1), may_alias));

/* Through `vector`, since compilers split a plain memcpy into narrower words than they could. */
SPECIALISED void copy_word(char *dst, const char *src, int word_bytes) {
  if (word_bytes < (int)sizeof(vector)) {
    memcpy(dst, src, (size_t)word_bytes);
    return;
  }
  UNROLLED
  for (int at = 0; at < word_bytes; at += (int)sizeof(vector))
    *(loose_vector *)(dst + at) = *(const loose_vector *)(src + at);
}

/* A word of 0 bytes stands for a loop. Other runs are one word, or two that overlap. Unless it is
 * tiny, the run `ahead_bytes` further on is prefetched, on one side. If that is the destination,
 * the stores of a long run are aligned too. */
SPECIALISED void copy_run(char *dst, const char *src, int64_t run_bytes, int word_bytes,
                          int64_t ahead_bytes, bool ahead_in_dst) {
  const char *prefetched = ahead_in_dst ? dst : src;
  if (word_bytes == 0) {
    int64_t last = run_bytes - PIT_LINE_BYTES;
    int64_t at = 0;
    if (ahead_in_dst && run_bytes >= ALIGNED_RUN_BYTES) {
      pit_prefetch_line(prefetched, ahead_bytes, ahead_in_dst);
      copy_word(dst, src, PIT_LINE_BYTES);
      at = PIT_LINE_BYTES - (pit_address(dst) & (PIT_LINE_BYTES - 1));
    }
    for (; at < last; at += PIT_LINE_BYTES) {
      pit_prefetch_line(prefetched, at + ahead_bytes, ahead_in_dst);
      copy_word(dst + at, src + at, PIT_LINE_BYTES);
    }
    pit_prefetch_line(prefetched, last + ahead_bytes, ahead_in_dst);
    pit_prefetch_line(prefetched, run_bytes - 1 + ahead_bytes, ahead_in_dst);
    copy_word(dst + last, src + last, PIT_LINE_BYTES);
    return;
  }
  if (word_bytes >= PIT_LANE_BYTES) pit_prefetch_line(prefetched, ahead_bytes, ahead_in_dst);
  copy_word(dst, src, word_bytes);
  if (__builtin_constant_p(run_bytes) && run_bytes == word_bytes) return;
  copy_word(dst + run_bytes - word_bytes, src + run_bytes - word_bytes, word_bytes);
}

/* Calls loop(work, run_bytes, word_bytes) with as much as possible constant. */
#define FOR_RUN_SIZE(loop, work, run_bytes)                                                        \
  switch (run_bytes) {                                                                             \
  case 1: loop(work, 1, 1); break;                                                                 \
  case 2: loop(work, 2, 2); break;                                                                 \
  case 3: loop(work, 3, 2); break;                                                                 \
  case 4: loop(work, 4, 4); break;                                                                 \
  case 8: loop(work, 8, 8); break;                                                                 \
  case 16: loop(work, 16, 16); break;                                                              \
  default:                                                                                         \
    if ((run_bytes) < 8)                                                                           \
      loop(work, run_bytes, 4);                                                                    \
    else if ((run_bytes) < 16)                                                                     \
      loop(work, run_bytes, 8);                                                                    \
    else if ((run_bytes) <= 32)                                                                    \
      loop(work, run_bytes, 16);                                                                   \
    else if ((run_bytes) <= 64)                                                                    \
      loop(work, run_bytes, 32);                                                                   \
    else                                                                                           \
      loop(work, run_bytes, 0);                                                                    \
  }

/* The same for the sizes that vectors shuffle: loop(work, run_bytes). */
#define FOR_WORD_SIZE(loop, work, run_bytes)                                                       \
  switch (run_bytes) {                                                                             \
  case 1: loop(work, 1); break;                                                                    \
  case 2: loop(work, 2); break;                                                                    \
  case 4: loop(work, 4); break;                                                                    \
  default: loop(work, 8);                                                                          \
  }

#endif
