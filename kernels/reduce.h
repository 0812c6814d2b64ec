/* Reduces any axes. Outputs are numbered flat, and so are the steps through the reduced axes. The
 * lanes of an output take its steps in turn; threads are laid out as (outer outputs, lanes, inner
 * outputs), so that neighbours read neighbouring memory whichever axis is fastest.
 *
 * One axis, kept or reduced, is cut into PIT_REDUCE_SLOTS slabs. At each step a thread loads from
 * all of them, which keeps enough loads in flight for one index calculation, at any alignment. */
#ifndef PIT_KERNELS_REDUCE_H
#define PIT_KERNELS_REDUCE_H

#include "convert_rows.h"
#include "teams.h"

/* The parts of a complex number are one more axis, a cut may make another, and an empty list has an
 * axis of extent 1. */
enum { PIT_REDUCE_AXES = PIT_MAX_RANK + 3 };
enum { PIT_REDUCE_SLOTS = 8 };

typedef struct {
  int64_t src_strides[2], dst_stride; /* bytes */
  pit_radix radix;
  uint32_t cut_step; /* along the axis that is cut; else 0 */
} pit_reduce_axis;

typedef struct {
  char *dst;
  const char *src[2];
  pit_recipe recipe;
  pit_dtype result_dtype;
  pit_fold fold;
  bool fetches_lines;

  uint32_t outputs, steps;
  pit_radix tiles;     /* of outputs; a block takes one part of the steps of one tile */
  uint32_t part_steps; /* a multiple of the lanes */
  int64_t part_stride; /* in the destination */
  pit_radix inner, lanes, tile;
  uint32_t team_shift; /* 2^team_shift lanes fold their totals before they reach shared memory */

  uint32_t output_slots; /* PIT_REDUCE_SLOTS if a kept axis is cut; else the slots fold into 1 */
  uint32_t cut_extent;
  pit_radix slab;
  int64_t slab_strides[2], slab_dst_stride;

  int32_t kept_rank, rank;
  pit_reduce_axis axes[PIT_REDUCE_AXES]; /* kept, then reduced; fastest first in each */
} pit_reduce_arguments;

/* A variant is a number of streams, or the plain sum of one dtype to aligned f32 or f64. */
#define PIT_SUM_VARIANT(dtype) ((dtype)*8 + 1)
#define PIT_VARIANT_STREAMS(variant) ((variant) % 8)
#define PIT_SUMMED_DTYPE(variant) ((variant) / 8) /* or 0 */

/* The blocks that a multiprocessor must hold. Left alone, the compiler takes so many registers that
 * too few loads are in flight. */
#define PIT_RESIDENT_BLOCKS(variant) (PIT_SUMMED_DTYPE(variant) ? 5 : 4 - (variant) / 2)

typedef struct {
  int64_t src[2], dst;
  uint32_t cut_index;
} pit_reduce_place;

PIT_INLINE void pit_move_along(pit_reduce_place *place, const pit_reduce_arguments *arguments,
                               int axis, uint32_t index) {
  place->src[0] += index * arguments->axes[axis].src_strides[0];
  place->src[1] += index * arguments->axes[axis].src_strides[1];
  place->dst += index * arguments->axes[axis].dst_stride;
  place->cut_index += index * arguments->axes[axis].cut_step;
}

PIT_INLINE pit_reduce_place pit_advance(pit_reduce_place place,
                                        const pit_reduce_arguments *arguments, uint32_t number,
                                        int first_axis, int end_axis) {
  PIT_NO_UNROLL
  for (int axis = first_axis; axis < end_axis - 1; axis++)
    pit_move_along(&place, arguments, axis, pit_take_digit(&number, arguments->axes[axis].radix));
  pit_move_along(&place, arguments, end_axis - 1, number);
  return place;
}

/* The last slabs may be short, or empty. The result may exceed the number of slots. */
PIT_INLINE int pit_live_slots(const pit_reduce_arguments *arguments, pit_reduce_place place) {
  uint32_t left = arguments->cut_extent + arguments->slab.extent - 1 - place.cut_index;
  pit_take_digit(&left, arguments->slab);
  return (int)left;
}

typedef struct {
  uint64_t numbers[PIT_MOST_STREAMS][PIT_REDUCE_SLOTS];
  int live; /* slots */
} pit_step_numbers;

/* Loads 4 or 8 bytes, and asks the L2 cache for the rest of their line. Warps that straddle sectors
 * then cost no extra trips to memory. */
PIT_INLINE pit_chunk pit_load_with_line(const char *address, int bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
  pit_chunk value = pit_one_word(0);
  if (bytes == 4)
    asm volatile("ld.global.L2::128B.b32 %0, [%1];" : "=r"(value.word[0]) : "l"(address));
  else
    asm volatile("ld.global.L2::128B.v2.b32 {%0, %1}, [%2];"
                 : "=r"(value.word[0]), "=r"(value.word[1])
                 : "l"(address));
  return value;
#else
  return pit_load(address, bytes);
#endif
}

PIT_INLINE void pit_load_stream(pit_step_numbers *step, int stream, const char *address,
                                int64_t slab_stride, int bytes, bool with_line) {
  PIT_UNROLL
  for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++, address += slab_stride) {
    pit_chunk value = pit_one_word(0);
    if (slot < step->live)
      value = with_line ? pit_load_with_line(address, bytes) : pit_load(address, bytes);
    step->numbers[stream][slot] = (uint64_t)value.word[1] << 32 | value.word[0];
  }
}

/* Unlike a conversion, this may leave any NaN. */
PIT_INLINE uint64_t pit_widen_number(uint64_t bits, pit_dtype wide, pit_dtype dtype) {
  if (!pit_is_float(dtype) && wide != PIT_F64) return pit_extend(bits, dtype);
#ifdef __CUDA_ARCH__
  return pit_bits_of(pit_gpu_to_f64(bits, dtype));
#else
  return pit_convert_real(bits, PIT_F64, dtype);
#endif
}

PIT_INLINE void pit_widen_stream(uint64_t numbers[PIT_REDUCE_SLOTS], pit_dtype wide,
                                 pit_dtype dtype) {
#define PIT_WIDEN_CASE(from)                                                                       \
  case from:                                                                                       \
    PIT_UNROLL                                                                                     \
    for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++)                                            \
      numbers[slot] = pit_widen_number(numbers[slot], PIT_I64, from);                              \
    break;
  switch (dtype) {
    PIT_WIDEN_CASE(PIT_F32)
    PIT_WIDEN_CASE(PIT_F16)
    PIT_WIDEN_CASE(PIT_BF16)
    PIT_WIDEN_CASE(PIT_BOOL)
    PIT_WIDEN_CASE(PIT_I8)
    PIT_WIDEN_CASE(PIT_I16)
    PIT_WIDEN_CASE(PIT_I32)
  default: break;
  }
#undef PIT_WIDEN_CASE
  if (pit_is_float(dtype) || wide != PIT_F64) return;
  PIT_UNROLL
  for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++)
    numbers[slot] = dtype == PIT_U64 ? pit_widen_number(numbers[slot], PIT_F64, PIT_U64)
                                     : pit_widen_number(numbers[slot], PIT_F64, PIT_I64);
}

PIT_INLINE void pit_read_step(pit_step_numbers *step, const pit_reduce_arguments *arguments,
                              pit_reduce_place place, int streams, pit_dtype known_dtype) {
  step->live = pit_live_slots(arguments, place);
  PIT_UNROLL
  for (int stream = 0; stream < streams; stream++) {
    const int side = stream % 2;
    const int64_t bytes =
        PIT_DTYPE_BYTES(known_dtype ? known_dtype : arguments->recipe.dtypes[side]);
    const int64_t stride = arguments->slab_strides[side];
    const char *address = arguments->src[side] + place.src[side] + stream / 2 * bytes;
    const bool with_line = arguments->fetches_lines && streams < PIT_MOST_STREAMS;
    if (bytes == 8 && with_line)
      pit_load_stream(step, stream, address, stride, 8, true);
    else if (bytes == 4 && with_line)
      pit_load_stream(step, stream, address, stride, 4, true);
    else if (bytes == 8)
      pit_load_stream(step, stream, address, stride, 8, false);
    else if (bytes == 4 || streams == PIT_MOST_STREAMS)
      pit_load_stream(step, stream, address, stride, 4, false);
    else if (bytes == 2)
      pit_load_stream(step, stream, address, stride, 2, false);
    else
      pit_load_stream(step, stream, address, stride, 1, false);
  }
  PIT_UNROLL
  for (int stream = 0; stream < streams; stream++) {
    pit_dtype dtype = known_dtype ? known_dtype : arguments->recipe.dtypes[stream % 2];
    if (streams == PIT_MOST_STREAMS && dtype != PIT_F64) dtype = PIT_F32; /* complex parts */
    pit_widen_stream(step->numbers[stream], arguments->recipe.wide, dtype);
  }
}

PIT_INLINE void pit_fold_step(uint64_t totals[PIT_REDUCE_SLOTS], const pit_step_numbers *step,
                              pit_term term, uint64_t bias) {
  PIT_UNROLL
  for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++) {
    uint64_t x[PIT_MOST_STREAMS] = {0, 0, 0, 0};
    PIT_UNROLL
    for (int stream = 0; stream < pit_stream_count(term); stream++)
      x[stream] = step->numbers[stream][slot];
    /* A dead slot holds zeros, which add nothing. */
    if (slot < step->live || pit_fold_of(term) != PIT_KEEP_LARGEST)
      totals[slot] = pit_fold_in(pit_fold_of(term), totals[slot], pit_term_of(term, x, bias));
  }
}

PIT_INLINE void pit_take_steps(uint64_t totals[PIT_REDUCE_SLOTS],
                               const pit_reduce_arguments *arguments, uint32_t output,
                               uint32_t lane, uint32_t part, int variant) {
  const int streams = PIT_VARIANT_STREAMS(variant);
  const uint64_t bias = pit_key_bias(arguments->recipe.wide);
  const pit_reduce_place origin = {{0, 0}, 0, 0};
  const pit_reduce_place start = pit_advance(origin, arguments, output, 0, arguments->kept_rank);
  const uint32_t first = part * arguments->part_steps, past = first + arguments->part_steps;
  const uint32_t end = past < arguments->steps ? past : arguments->steps;
  PIT_NO_UNROLL
  for (uint32_t number = first + lane; number < end; number += arguments->lanes.extent) {
    pit_step_numbers step;
    pit_read_step(&step, arguments,
                  pit_advance(start, arguments, number, arguments->kept_rank, arguments->rank),
                  streams, PIT_SUMMED_DTYPE(variant));
    if (PIT_SUMMED_DTYPE(variant)) {
      pit_fold_step(totals, &step, PIT_TERM_REAL, 0);
      continue;
    }
#define PIT_FOLD_CASE(name, its_streams, fold)                                                     \
  if ((its_streams) == streams && arguments->recipe.term == PIT_TERM_##name) {                     \
    pit_fold_step(totals, &step, PIT_TERM_##name, bias);                                           \
    continue;                                                                                      \
  }
    PIT_TERMS(PIT_FOLD_CASE)
#undef PIT_FOLD_CASE
  }
}

/* Where shared memory holds a team's total. Rows have an odd length, against bank conflicts. */
PIT_INLINE uint32_t pit_total_index(const pit_reduce_arguments *arguments, uint32_t slot,
                                    uint32_t team, uint32_t column) {
  const uint32_t teams = arguments->lanes.extent >> arguments->team_shift;
  return (slot * teams + team) * (arguments->tile.extent | 1) + column;
}

PIT_INLINE void pit_post_totals(uint64_t totals[PIT_REDUCE_SLOTS],
                                const pit_reduce_arguments *arguments, pit_thread at, uint32_t lane,
                                uint32_t column, pit_fold fold) {
  const uint32_t slots = arguments->output_slots, shift = arguments->team_shift;
  uint64_t *shared = (uint64_t *)at.shared + pit_total_index(arguments, 0, lane >> shift, column);
  const bool has_column = column < arguments->tile.extent;
  if (slots > 1) {
    PIT_UNROLL
    for (uint32_t slot = 0; slot < PIT_REDUCE_SLOTS; slot++)
      if (has_column) shared[pit_total_index(arguments, slot, 0, 0)] = totals[slot];
    return;
  }
  PIT_UNROLL
  for (int slot = 1; slot < PIT_REDUCE_SLOTS; slot++)
    totals[0] = pit_fold_in(fold, totals[0], totals[slot]);
  if ((shift == 0 || pit_fold_team(totals, fold, at, 1U << shift)) && has_column) *shared = *totals;
}

PIT_INLINE void pit_fold_lanes(const pit_reduce_arguments *arguments, pit_thread at,
                               uint32_t first_output, uint32_t part, int variant) {
  uint32_t outer = at.thread;
  const uint32_t inner = pit_take_digit(&outer, arguments->inner);
  const uint32_t lane = pit_take_digit(&outer, arguments->lanes);
  const uint32_t column = outer * arguments->inner.extent + inner;
  uint64_t totals[PIT_REDUCE_SLOTS] = {0};
  if (column < arguments->tile.extent && first_output + column < arguments->outputs)
    pit_take_steps(totals, arguments, first_output + column, lane, part, variant);
  if (PIT_SUMMED_DTYPE(variant))
    pit_post_totals(totals, arguments, at, lane, column, PIT_ADD_REALS);
  else
    pit_post_totals(totals, arguments, at, lane, column, arguments->fold);
}

PIT_INLINE pit_chunk pit_chunk_of(uint64_t bits) {
  const pit_chunk value = {{(uint32_t)bits, (uint32_t)(bits >> 32), 0, 0}};
  return value;
}

PIT_INLINE void pit_store_result(char *address, const pit_reduce_arguments *arguments,
                                 uint64_t total, int variant) {
  const pit_dtype to = arguments->recipe.dst_dtype;
  if (PIT_SUMMED_DTYPE(variant)) {
    if (to == PIT_F32)
      pit_store(address, pit_chunk_of(pit_convert_real(total, PIT_F32, PIT_F64)), 4);
    else
      pit_store(address, pit_chunk_of(pit_convert_real(total, PIT_F64, PIT_F64)), 8);
    return;
  }
  const pit_chunk value = pit_chunk_of(pit_result_of(&arguments->recipe, total));
  pit_store_element(address, pit_convert_chunk(value, to, arguments->result_dtype),
                    (int)PIT_DTYPE_BYTES(to));
}

PIT_INLINE void pit_write_outputs(const pit_reduce_arguments *arguments, pit_thread at,
                                  uint32_t first_output, uint32_t part, int variant) {
  const uint32_t lanes = arguments->lanes.extent, slots = arguments->output_slots;
  uint32_t slot = at.thread;
  const uint32_t column = pit_take_digit(&slot, arguments->tile);
  if (slot >= lanes || slot >= slots || first_output + column >= arguments->outputs) return;
  const pit_reduce_place origin = {{0, 0}, part * arguments->part_stride, 0};
  const pit_reduce_place place =
      pit_advance(origin, arguments, first_output + column, 0, arguments->kept_rank);
  const pit_fold fold = PIT_SUMMED_DTYPE(variant) ? PIT_ADD_REALS : arguments->fold;
  const uint32_t live = slots == 1 ? 1 : (uint32_t)pit_live_slots(arguments, place);
  const uint32_t teams = lanes >> arguments->team_shift,
                 pitch = pit_total_index(arguments, 0, 1, 0);
  char *dst = arguments->dst + place.dst + slot * arguments->slab_dst_stride;
  const uint64_t *totals =
      (const uint64_t *)at.shared + pit_total_index(arguments, slot, 0, column);
  PIT_NO_UNROLL
  for (; slot < live; slot += lanes) {
    uint64_t total = totals[0];
    for (uint32_t team = 1; team < teams; team++)
      total = pit_fold_in(fold, total, totals[team * pitch]);
    pit_store_result(dst, arguments, total, variant);
    dst += lanes * arguments->slab_dst_stride;
    totals += (size_t)lanes * teams * pitch;
  }
}

PIT_INLINE bool pit_reduce_body(const pit_reduce_arguments *arguments, pit_thread at,
                                uint32_t phase, int variant) {
  uint32_t part = at.block;
  const uint32_t first_output = pit_take_digit(&part, arguments->tiles) * arguments->tile.extent;
  if (phase == 0)
    pit_fold_lanes(arguments, at, first_output, part, variant);
  else
    pit_write_outputs(arguments, at, first_output, part, variant);
  return phase == 0;
}

#endif
