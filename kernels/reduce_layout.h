/* How the reduce kernel walks its arrays. Outputs are numbered flat, and so are the steps through
 * the reduced axes. The lanes of an output take its steps in turn; threads are laid out as (outer
 * outputs, lanes, inner outputs), so that neighbours read neighbouring memory whichever axis is
 * fastest.
 *
 * One axis, kept or reduced, is cut into PIT_REDUCE_SLOTS slabs. At each step a thread loads from
 * all of them, which keeps enough loads in flight for one index calculation, at any alignment. */
#ifndef PIT_KERNELS_REDUCE_LAYOUT_H
#define PIT_KERNELS_REDUCE_LAYOUT_H

#include "terms.h"
#include "walk.h"
#include "words.h"

#include <assert.h>

/* The parts of a complex number are one more axis, a cut may make another, and an empty list has an
 * axis of extent 1. */
enum { PIT_REDUCE_AXES = PIT_MAX_RANK + 3 };
enum { PIT_REDUCE_SLOTS = 8 };

/* Narrow elements, loaded one by one, leave too few bytes in flight. Rows of them are taken in
 * packs, and the row's axis then counts packs. */
enum { PIT_PACK_BYTES = 8 };

PIT_CONVERT_INLINE uint32_t pit_in_each_element(uint64_t bits, pit_dtype dtype) {
  return (uint32_t)(UINT32_MAX / pit_all_bits(dtype) * bits);
}

typedef struct {
  pit_dtype dtype;       /* that the arithmetic takes the elements for */
  pit_term term;         /* a real one, even for integers; never LOW */
  bool in_reals;         /* else the arithmetic is in integers */
  bool aligned;          /* All packs are. */
  uint32_t flip;         /* the bits that turn a word's elements into keys, or negate them */
  uint32_t neutral;      /* a word of elements that change no total */
  uint64_t lowest_key;   /* the recipe's key for an integer whose flipped bits are 0 */
  uint32_t ragged_index; /* of a row's last pack, unless it is whole */
  uint32_t last_bytes, last_masks[2]; /* of a row's last pack */
  uint32_t slab_row_step;             /* packs, if the row is cut; else 0 */
  pit_span spans[2];                  /* the whole words within each source's ends */
} pit_pack_recipe;

/* See few_elements.h. */
typedef struct {
  pit_span span;
  int64_t run_stride;
  uint32_t runs;
  uint32_t output_bytes, step_bytes; /* strides in shared memory */
  pit_dtype result;                  /* one of PIT_FEW_RESULTS */
} pit_few_layout;

typedef struct {
  int64_t src_strides[2], dst_stride; /* bytes */
  pit_divisor32 radix;
  uint32_t cut_step; /* along the axis that is cut; else 0 */
  uint32_t row_step; /* along a row of packs; else 0 */
} pit_reduce_axis;

typedef struct {
  char *dst;
  const char *src[2];
  pit_recipe recipe;
  pit_dtype result_dtype;
  pit_fold fold;
  bool fetches_lines, writes_plain_floats;
  bool keeps_packs; /* Each element of a pack, or part of a complex number, has a slot's total. */
  pit_pack_recipe packs;

  uint32_t outputs, steps;
  pit_divisor32 tiles; /* of outputs; a block takes one part of the steps of one tile */
  uint32_t part_steps; /* a multiple of the lanes */
  int64_t part_stride; /* in the destination */
  pit_divisor32 inner, lanes, tile;
  uint32_t team_shift; /* 2^team_shift lanes fold their totals before they reach shared memory */

  uint32_t output_slots; /* PIT_REDUCE_SLOTS if slots hold outputs; else they fold into 1 */
  uint32_t cut_extent;
  pit_divisor32 slab;
  int64_t slab_strides[2], slab_dst_stride;

  uint32_t row_bytes, group_shift; /* for short rows, of which 2^group_shift make a group */
  pit_divisor32 group_chunks;
  pit_few_layout few;

  int32_t kept_rank, rank;
  pit_reduce_axis axes[PIT_REDUCE_AXES]; /* kept, then reduced; fastest first in each */
} pit_reduce_arguments;

/* A variant is a number of streams, for any recipe; or one term of one float dtype, whose results
 * go to aligned f32 or f64. Those take a third of the instructions. Or it takes packs of one
 * element size, for any recipe with one dtype. */
#define PIT_FIXED_VARIANT(dtype, term) ((dtype)*32 + (int)(term))
#define PIT_FIXED_DTYPE(variant) ((variant) / 32) /* or 0 */
#define PIT_FIXED_TERM(variant) ((pit_term)((variant) % PIT_PACKED))
#define PIT_PACKED_VARIANT(bytes, streams) (PIT_PACKED + 2 * (int)(bytes) + (streams)-1)
#define PIT_PACKED_BYTES(variant) ((variant) % PIT_PACKED / 2)
#define PIT_PACKED_STREAMS(variant) ((variant) % 2 + 1)
enum { PIT_PACKED = 16 };
static_assert((int)PIT_TERM_COUNT <= (int)PIT_PACKED, "a variant has room for every term");

/* The blocks that a multiprocessor must hold. Left alone, the compiler takes so many registers that
 * too few loads are in flight; held tighter, it spills them. */
#define PIT_RESIDENT_BLOCKS(variant)                                                               \
  (PIT_FIXED_DTYPE(variant) ? 5 - (PIT_FIXED_TERM(variant) >= PIT_TERM_PRODUCT) -                  \
                                  (PIT_FIXED_TERM(variant) >= PIT_TERM_CROSS_PRODUCT)              \
   : (variant) == PIT_PACKED_VARIANT(4, 2) ? 2                                                     \
   : (variant) >= PIT_PACKED               ? 5 - PIT_PACKED_STREAMS(variant)                       \
                                           : 4 - (variant) / 2)

PIT_INLINE pit_fold pit_variant_fold(const pit_reduce_arguments *arguments, int variant) {
  return PIT_FIXED_DTYPE(variant) ? pit_fold_of(PIT_FIXED_TERM(variant)) : arguments->fold;
}

typedef struct {
  int64_t src[2], dst;
  uint32_t cut_index, row_index;
} pit_reduce_place;

PIT_INLINE void pit_move_along(pit_reduce_place *place, const pit_reduce_arguments *arguments,
                               int axis, uint32_t index) {
  place->src[0] += index * arguments->axes[axis].src_strides[0];
  place->src[1] += index * arguments->axes[axis].src_strides[1];
  place->dst += index * arguments->axes[axis].dst_stride;
  place->cut_index += index * arguments->axes[axis].cut_step;
  place->row_index += index * arguments->axes[axis].row_step;
}

PIT_INLINE pit_reduce_place pit_advance(pit_reduce_place place,
                                        const pit_reduce_arguments *arguments, uint32_t number,
                                        int first_axis, int end_axis) {
  PIT_NO_UNROLL
  for (int axis = first_axis; axis < end_axis - 1; axis++)
    pit_move_along(&place, arguments, axis, pit_split32(&number, arguments->axes[axis].radix));
  pit_move_along(&place, arguments, end_axis - 1, number);
  return place;
}

/* The last slabs may be short, or empty. The result may exceed the number of slots. */
PIT_INLINE int pit_live_slots(const pit_reduce_arguments *arguments, pit_reduce_place place) {
  uint32_t left = arguments->cut_extent + arguments->slab.value - 1 - place.cut_index;
  pit_split32(&left, arguments->slab);
  return (int)left;
}

#endif
