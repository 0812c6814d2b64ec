/* More batches than fit a launch's parameters, read from a table in device memory. */
#ifndef PIT_KERNELS_BATCH_TABLE_H
#define PIT_KERNELS_BATCH_TABLE_H

#include "batch.h"

enum { PIT_TABLE_BATCHES = 256 };

typedef struct {
  const pit_batch_arguments *batches;
  uint32_t first_block[PIT_TABLE_BATCHES]; /* rising; UINT32_MAX past the last batch */
} pit_table_arguments;

PIT_INLINE bool pit_table_body(const pit_table_arguments *arguments, pit_thread at, uint32_t phase,
                               int variant) {
  int found = 0;
  PIT_UNROLL
  for (int step = PIT_TABLE_BATCHES / 2; step > 0; step /= 2)
    if (arguments->first_block[found + step] <= at.block) found += step;
  at.block -= arguments->first_block[found];
  PIT_CHECK_ACCESS(&arguments->batches[found], 4);
  return pit_batch_body(&arguments->batches[found], at, phase, variant);
}

#endif
