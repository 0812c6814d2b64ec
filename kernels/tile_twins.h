/* Transposes squares in place. Each half of a block takes one of two tiles that mirror each other,
 * and both are in shared memory before either is written. On the diagonal the two are the same.
 *
 * The first two axes of the grid are the square's, and no tile steps back. */
#ifndef PIT_KERNELS_TILE_TWINS_H
#define PIT_KERNELS_TILE_TWINS_H

#include "tile_chunks.h"

/* Blocks count through the upper triangle, each long row of which is followed by a short one. */
PIT_INLINE uint32_t pit_twin_number(const pit_tile_arguments *tile, uint32_t block, bool mirrored) {
  const uint32_t side = tile->grid[0].radix.value;
  uint32_t square = block, row = pit_split32(&square, tile->twins.per_square);
  uint32_t column = pit_split32(&row, tile->twins.per_two_rows);
  if (column < side - row) {
    column += row;
  } else {
    row = side - 1 - row;
    column--;
  }
  return (square * side + (mirrored ? column : row)) * side + (mirrored ? row : column);
}

PIT_INLINE bool pit_twin_tiles_body(const pit_tile_arguments *tile, pit_thread at, uint32_t phase,
                                    int unit_bytes) {
  at.threads /= 2;
  const bool mirrored = at.thread >= at.threads;
  if (mirrored) {
    at.thread -= at.threads;
    at.shared += tile->twins.shared_bytes;
  }
  at.block = pit_twin_number(tile, at.block, mirrored);
  return pit_tile_body(tile, at, phase, unit_bytes);
}

#endif
