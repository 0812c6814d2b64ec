/* Many independent row copies in one launch, their descriptors passed as kernel parameters. */
#ifndef PIT_KERNELS_BATCH_H
#define PIT_KERNELS_BATCH_H

#include "convert_rows.h"
#include "copy_rows.h"

/* As many as fit the 4 KiB of parameters that every driver takes. */
enum { PIT_BATCH_COPIES = 32, PIT_BATCH_AXES = 48, PIT_SERIES_COPIES = 432 };

typedef struct {
  pit_rows rows;
  uint8_t first_axis;
  uint8_t ragged; /* chunks, not words */
  uint8_t grain;
  uint16_t dst_dtype, src_dtype;
} pit_batch_entry;

typedef struct {
  uint32_t first_block[PIT_BATCH_COPIES]; /* rising; UINT32_MAX past the last entry */
  pit_batch_entry entries[PIT_BATCH_COPIES];
  pit_walk_axis axes[PIT_BATCH_AXES];
  int32_t entry_count, axis_count;
} pit_batch_arguments;

/* From the first copy of a series: in sectors of the destination, and grains of the source. */
typedef struct {
  int32_t dst, src;
} pit_series_step;

/* Copies that differ only in their addresses, so that many more fit. */
typedef struct {
  pit_batch_entry first;
  pit_divisor32 copy_blocks;
  pit_walk_axis axes[PIT_MAX_RANK];
  int32_t src_unit_bytes;
  pit_series_step copies[PIT_SERIES_COPIES];
} pit_series_arguments;

PIT_INLINE void pit_run_entry(const pit_batch_entry *entry, const pit_rows *rows,
                              const pit_walk_axis *axes, pit_thread at, int converts) {
  if (converts) {
    pit_convert_elements(rows, axes, at, entry->dst_dtype, entry->src_dtype);
    return;
  }
  switch (entry->ragged ? -entry->grain : entry->grain) {
  case 16: pit_copy_words(rows, axes, at, 16); break;
  case 8: pit_copy_words(rows, axes, at, 8); break;
  case 4: pit_copy_words(rows, axes, at, 4); break;
  case 2: pit_copy_words(rows, axes, at, 2); break;
  case 1: pit_copy_words(rows, axes, at, 1); break;
  case -4: pit_copy_chunks(rows, axes, at, 4); break;
  default: pit_copy_chunks(rows, axes, at, 1); break;
  }
}

PIT_INLINE bool pit_batch_body(const pit_batch_arguments *arguments, pit_thread at, uint32_t phase,
                               int converts) {
  (void)phase;
  int found = 0;
  PIT_UNROLL
  for (int step = PIT_BATCH_COPIES / 2; step > 0; step /= 2)
    if (arguments->first_block[found + step] <= at.block) found += step;
  at.block -= arguments->first_block[found];
  const pit_batch_entry *entry = &arguments->entries[found];
  pit_run_entry(entry, &entry->rows, &arguments->axes[entry->first_axis], at, converts);
  return false;
}

PIT_INLINE bool pit_series_body(const pit_series_arguments *series, pit_thread at, uint32_t phase,
                                int converts) {
  (void)phase;
  uint32_t number = at.block;
  at.block = pit_split32(&number, series->copy_blocks);
  const pit_series_step step = series->copies[number];
  const pit_offsets distance = {(int64_t)step.dst * PIT_SECTOR_BYTES,
                                (int64_t)step.src * series->src_unit_bytes};
  pit_rows rows = series->first.rows;
  rows.dst += distance.dst;
  rows.src += distance.src;
  rows.src_span.low += (uintptr_t)distance.src;
  rows.src_span.high += (uintptr_t)distance.src;
  pit_run_entry(&series->first, &rows, series->axes, at, converts);
  return false;
}

#endif
