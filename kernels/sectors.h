/* How a destination row is written. A store that covers part of a 32-byte sector costs the L2 cache
 * about as much as 20 bytes of payload, each time. So whole sectors go out in wide stores, and the
 * ragged ends go out one unit to a thread, which a warp joins into one store for each sector. */
#ifndef PIT_KERNELS_SECTORS_H
#define PIT_KERNELS_SECTORS_H

#include "words.h"

/* A row is a head, a body of whole sectors, and a tail. */
typedef struct {
  int32_t head_bytes, edge_bytes; /* the edges are the head and the tail together */
  int64_t body_bytes;
} pit_row_parts;

PIT_INLINE pit_row_parts pit_split_row(const char *row, int64_t run_bytes) {
  pit_row_parts parts;
  parts.head_bytes = (int32_t)((0 - (uint32_t)(uintptr_t)row) % PIT_SECTOR_BYTES);
  int64_t rest_bytes = run_bytes - parts.head_bytes;
  parts.body_bytes = rest_bytes > 0 ? rest_bytes & -PIT_SECTOR_BYTES : 0;
  parts.edge_bytes = (int32_t)(run_bytes - parts.body_bytes);
  return parts;
}

/* Where a byte of the edges lies in its row. */
PIT_INLINE int64_t pit_edge_place(pit_row_parts parts, int32_t edge_byte) {
  return edge_byte < parts.head_bytes ? edge_byte : edge_byte + parts.body_bytes;
}

/* The largest body and the largest edges among rows, when the first is at `first_row` and
 * `stride_bits` is the OR of the distances between them. */
static inline pit_row_parts pit_largest_parts(const char *first_row, int64_t stride_bits,
                                              int64_t run_bytes) {
  uintptr_t grain = (uintptr_t)1 << __builtin_ctzll((uint64_t)stride_bits | PIT_SECTOR_BYTES);
  uintptr_t least_head = (0 - (uintptr_t)first_row) % grain;
  pit_row_parts parts = pit_split_row((const char *)(0 - least_head), run_bytes);
  parts.edge_bytes = pit_split_row((const char *)(grain - least_head), run_bytes).edge_bytes;
  return parts;
}

#endif
