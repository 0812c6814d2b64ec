/* Sums short rows that follow each other without a gap. The reduce kernel spends too many
 * instructions on each of those, so a block fetches a tile of them to shared memory as one run, and
 * then each thread adds whole rows. */
#ifndef PIT_KERNELS_SHORT_ROWS_H
#define PIT_KERNELS_SHORT_ROWS_H

#include "reduce.h"

/* Against bank conflicts, shared memory has a spare chunk after each group of rows that fills its
 * banks a whole number of times. */
enum { PIT_BANKS_BYTES = 128 };

PIT_INLINE unsigned char *pit_shared_chunk(const pit_reduce_arguments *arguments, pit_thread at,
                                           uint32_t chunk) {
  uint32_t group = chunk;
  pit_split32(&group, arguments->group_chunks);
  return at.shared + (size_t)(chunk + group) * PIT_CHUNK_BYTES;
}

PIT_INLINE uint32_t pit_shared_row_offset(const pit_reduce_arguments *arguments, uint32_t row) {
  return row * arguments->row_bytes + (row >> arguments->group_shift) * PIT_CHUNK_BYTES;
}

PIT_INLINE void pit_fetch_short_rows(const pit_reduce_arguments *arguments, pit_thread at,
                                     uint32_t first, uint32_t rows) {
  const uint32_t size_bytes = rows * arguments->row_bytes, chunks = size_bytes / PIT_CHUNK_BYTES;
  const char *src = arguments->src[0] + (size_t)first * arguments->row_bytes;
  for (uint32_t chunk = at.thread; chunk < chunks; chunk += PIT_REDUCE_THREADS)
    pit_fetch(pit_shared_chunk(arguments, at, chunk), src + (size_t)chunk * PIT_CHUNK_BYTES);
  const uint32_t tail = chunks * PIT_CHUNK_BYTES + at.thread * 4;
  if (tail < size_bytes)
    ((uint32_t *)pit_shared_chunk(arguments, at, chunks))[at.thread] =
        pit_load(src + tail, 4).word[0];
  pit_await_fetches();
}

PIT_INLINE bool pit_short_rows_body(const pit_reduce_arguments *arguments, pit_thread at,
                                    uint32_t phase, int dtype) {
  const uint32_t bytes = (uint32_t)PIT_DTYPE_BYTES(dtype), tile = arguments->tile.value;
  const uint32_t first = at.block * tile, left = arguments->outputs - first;
  const uint32_t rows = left < tile ? left : tile;
  if (phase == 0) {
    pit_fetch_short_rows(arguments, at, first, rows);
    return true;
  }
  PIT_NO_UNROLL
  for (uint32_t row = at.thread; row < rows; row += PIT_REDUCE_THREADS) {
    const unsigned char *number = at.shared + pit_shared_row_offset(arguments, row);
    uint64_t total = 0;
    for (uint32_t step = 0; step < arguments->steps; step++, number += bytes) {
      const pit_chunk value = pit_read(number, (int)bytes);
      const uint64_t bits = (uint64_t)value.word[1] << 32 | value.word[0];
      total = pit_fold_in(PIT_ADD_REALS, total, pit_widen_number(bits, PIT_F64, (pit_dtype)dtype));
    }
    const pit_reduce_place origin = {{0, 0}, 0, 0, 0};
    const int64_t offset = pit_advance(origin, arguments, first + row, 0, arguments->kept_rank).dst;
    pit_store_result(arguments->dst + offset, arguments, total,
                     PIT_FIXED_VARIANT(dtype, PIT_TERM_REAL));
  }
  return false;
}

#endif
