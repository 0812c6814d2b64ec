/* Fills a whole halo at once. Each ghost word finds its source by mapping its index on every axis
 * into the cells that are not written, so corners need no second pass.
 *
 * The ghosts are cut into one slab for each axis: its ghosts, by everything on the faster axes, by
 * the middle of the slower ones. In the fastest axis's slab, both ends of a row are neighbours. */
#ifndef PIT_KERNELS_HALO_H
#define PIT_KERNELS_HALO_H

#include "walk.h"
#include "words.h"

#include <ndpitch/halo.h>

enum { PIT_HALO_AXES = 8, PIT_HALO_THREADS = 256 };

/* Positions count from the first cell of the axis, ghosts included. */
typedef struct {
  int64_t stride_bytes;
  pit_divisor32 ghosts, middle, whole; /* the cells that are written, the others, and both */
  uint32_t low_ghosts;
  uint32_t first, extent; /* of the interior */
  uint8_t boundary[2];
  uint8_t value[2]; /* of a constant side, from 1; the highest wins at a corner */
} pit_halo_axis;

typedef struct {
  char *start;
  int32_t rank;
  bool splits_elements; /* axes[0] runs over the words of an element */
  uint32_t end_block[PIT_HALO_AXES], words[PIT_HALO_AXES]; /* of each slab */
  pit_halo_axis axes[PIT_HALO_AXES];                       /* fastest first */
  __attribute__((aligned(PIT_CHUNK_BYTES))) char values[2 * PIT_HALO_AXES][PIT_CHUNK_BYTES];
} pit_halo_arguments;

/* How far inside its own edge lies the source of the ghost that is `gap` cells outside it. */
PIT_INLINE uint32_t pit_source_depth(uint32_t gap, uint32_t extent, int boundary) {
  if (boundary == PIT_CLAMP) return 0;
  uint32_t skipped = boundary == PIT_REFLECT;
  uint32_t period = boundary == PIT_PERIODIC ? extent : 2 * (extent - skipped);
  uint32_t place = gap + skipped;
  if (place >= period) place %= period;
  if (boundary == PIT_PERIODIC) return extent - 1 - place;
  return place < extent ? place : period - place - 1 + skipped;
}

typedef struct {
  uint32_t value;
  pit_offsets offsets;
} pit_ghost;

PIT_INLINE void pit_place_ghost(pit_ghost *ghost, const pit_halo_axis *axis, uint32_t position) {
  uint32_t source = position;
  if (position - axis->low_ghosts >= axis->middle.value) {
    const bool high = position >= axis->low_ghosts;
    const uint32_t last = axis->first + axis->extent - 1, value = axis->value[high];
    if (value == 0) {
      uint32_t gap = high ? position - last - 1 : axis->first - 1 - position;
      uint32_t depth = pit_source_depth(gap, axis->extent, axis->boundary[high]);
      source = high ? last - depth : axis->first + depth;
    }
    if (value > ghost->value) ghost->value = value;
  }
  ghost->offsets.dst += position * axis->stride_bytes;
  ghost->offsets.src += source * axis->stride_bytes;
}

PIT_INLINE pit_ghost pit_find_ghost(const pit_halo_arguments *arguments, int slab,
                                    uint32_t number) {
  pit_ghost ghost = {0, {0, 0}};
  const pit_halo_axis *axis = arguments->axes;
  PIT_NO_UNROLL
  for (int faster = 0; faster < slab; faster++, axis++)
    pit_place_ghost(&ghost, axis, pit_split32(&number, axis->whole));
  const uint32_t digit = pit_split32(&number, axis->ghosts);
  pit_place_ghost(&ghost, axis, digit < axis->low_ghosts ? digit : digit + axis->middle.value);
  PIT_NO_UNROLL
  for (int slower = slab + 1; slower < arguments->rank; slower++) {
    axis++;
    const uint32_t position = axis->low_ghosts + pit_split32(&number, axis->middle);
    ghost.offsets.dst += position * axis->stride_bytes;
    ghost.offsets.src += position * axis->stride_bytes;
  }
  return ghost;
}

PIT_INLINE pit_chunk pit_constant_word(const pit_halo_arguments *arguments, uint32_t value,
                                       uint32_t number, int word_bytes) {
  uint32_t word = arguments->splits_elements ? pit_split32(&number, arguments->axes[0].whole) : 0;
  return pit_read(&arguments->values[value - 1][word * (uint32_t)word_bytes], word_bytes);
}

PIT_INLINE bool pit_halo_body(const pit_halo_arguments *arguments, pit_thread at, uint32_t phase,
                              int word_bytes) {
  (void)phase;
  /* Blocks take turns among three stretches, so that the scattered ends of rows wait for memory
   * while whole rows stream. */
  const uint32_t stretch = at.blocks / 3;
  uint32_t block = at.block < 3 * stretch ? at.block % 3 * stretch + at.block / 3 : at.block;
  int slab = 0;
  while (block >= arguments->end_block[slab]) slab++;
  if (slab > 0) block -= arguments->end_block[slab - 1];
  const uint32_t number = block * at.threads + at.thread;
  if (number >= arguments->words[slab]) return false;
  const pit_ghost ghost = pit_find_ghost(arguments, slab, number);
  pit_store(arguments->start + ghost.offsets.dst,
            ghost.value ? pit_constant_word(arguments, ghost.value, number, word_bytes)
                        : pit_load(arguments->start + ghost.offsets.src, word_bytes),
            word_bytes);
  return false;
}

#endif
