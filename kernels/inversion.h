/* Inverts a permutation of record numbers. */
#ifndef PIT_KERNELS_INVERSION_H
#define PIT_KERNELS_INVERSION_H

#include "records.h"

enum { PIT_INVERSION_THREADS = 256 };

typedef struct {
  pit_index_list indices; /* Each number below their limit, once. */
  char *inverse;          /* of `int32_t` */
} pit_index_inversion;

PIT_INLINE bool pit_inversion_body(const pit_index_inversion *inversion, pit_thread at,
                                   uint32_t phase, int variant) {
  (void)phase, (void)variant;
  const int64_t place = (int64_t)at.block * PIT_INVERSION_THREADS + at.thread;
  if (place < inversion->indices.limit)
    pit_store(inversion->inverse + 4 * pit_load_index(&inversion->indices, place),
              pit_one_word((uint32_t)place), 4);
  return false;
}

#endif
