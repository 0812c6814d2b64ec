/* Reduces any axes. In the first phase threads take their steps and leave their totals in shared
 * memory; in the second, each output's totals are folded and written. */
#ifndef PIT_KERNELS_REDUCE_H
#define PIT_KERNELS_REDUCE_H

#include "convert_rows.h"
#include "reduce_packs.h"
#include "teams.h"

/* Where shared memory holds a team's total. Rows have an odd length, against bank conflicts. */
PIT_INLINE uint32_t pit_total_index(const pit_reduce_arguments *arguments, uint32_t slot,
                                    uint32_t team, uint32_t column) {
  const uint32_t teams = arguments->lanes.value >> arguments->team_shift;
  return (slot * teams + team) * (arguments->tile.value | 1) + column;
}

PIT_INLINE void pit_post_totals(uint64_t totals[PIT_REDUCE_SLOTS],
                                const pit_reduce_arguments *arguments, pit_thread at, uint32_t lane,
                                uint32_t column, pit_fold fold) {
  const uint32_t slots = arguments->output_slots, shift = arguments->team_shift;
  uint64_t *shared = (uint64_t *)at.shared + pit_total_index(arguments, 0, lane >> shift, column);
  const bool has_column = column < arguments->tile.value;
  if (slots > 1) {
    PIT_UNROLL
    for (uint32_t slot = 0; slot < PIT_REDUCE_SLOTS; slot++)
      if (has_column) shared[pit_total_index(arguments, slot, 0, 0)] = totals[slot];
    return;
  }
  if ((shift == 0 || pit_fold_team(totals, fold, at, 1U << shift)) && has_column) *shared = *totals;
}

/* The totals start as 0. */
PIT_INLINE void pit_take_steps(uint64_t totals[PIT_REDUCE_SLOTS],
                               const pit_reduce_arguments *arguments, uint32_t output,
                               uint32_t lane, uint32_t part, int variant) {
  if (variant & PIT_PACKED
          ? arguments->packs.in_reals && arguments->packs.term == PIT_TERM_HIGH
          : pit_compares_f32(variant) && PIT_FIXED_TERM(variant) != PIT_TERM_MAGNITUDE) {
    PIT_UNROLL
    for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++)
      totals[slot] = pit_sign_bit(PIT_F32) | pit_infinity(PIT_F32);
  }
  const pit_reduce_place origin = {{0, 0}, 0, 0, 0};
  const pit_reduce_place start = pit_advance(origin, arguments, output, 0, arguments->kept_rank);
  const uint32_t first = part * arguments->part_steps, past = first + arguments->part_steps;
  const uint32_t end = past < arguments->steps ? past : arguments->steps;
  PIT_NO_UNROLL
  for (uint32_t number = first + lane; number < end; number += arguments->lanes.value) {
    const pit_reduce_place place =
        pit_advance(start, arguments, number, arguments->kept_rank, arguments->rank);
    if (variant & PIT_PACKED)
      pit_take_pack_step(totals, arguments, place, variant);
    else
      pit_take_step(totals, arguments, place, variant);
  }
  if (variant & PIT_PACKED) pit_close_packs(totals, arguments, PIT_PACKED_BYTES(variant));
  pit_close_totals(totals, arguments, variant);
}

PIT_INLINE void pit_fold_lanes(const pit_reduce_arguments *arguments, pit_thread at,
                               uint32_t first_output, uint32_t part, int variant) {
  uint32_t outer = at.thread;
  const uint32_t inner = pit_split32(&outer, arguments->inner);
  const uint32_t lane = pit_split32(&outer, arguments->lanes);
  const uint32_t column = outer * arguments->inner.value + inner;
  uint64_t totals[PIT_REDUCE_SLOTS] = {0};
  if (column < arguments->tile.value && first_output + column < arguments->outputs)
    pit_take_steps(totals, arguments, first_output + column, lane, part, variant);
  pit_post_totals(totals, arguments, at, lane, column, pit_variant_fold(arguments, variant));
}

PIT_INLINE pit_chunk pit_chunk_of(uint64_t bits) {
  const pit_chunk value = {{(uint32_t)bits, (uint32_t)(bits >> 32), 0, 0}};
  return value;
}

PIT_INLINE void pit_store_result(char *address, const pit_reduce_arguments *arguments,
                                 uint64_t total, int variant) {
  const pit_dtype to = arguments->recipe.dst_dtype;
  if (pit_compares_squares(variant)) total = pit_bits_of(sqrt(pit_real_of(total)));
  if (PIT_FIXED_DTYPE(variant)) {
    const pit_recipe fixed = {PIT_FIXED_TERM(variant), PIT_F64, {0, 0}, 0};
    const uint64_t result = pit_result_of(&fixed, total);
    if (to == PIT_F32)
      pit_store(address, pit_chunk_of(pit_convert_real(result, PIT_F32, PIT_F64)), 4);
    else
      pit_store(address, pit_chunk_of(result), 8);
    return;
  }
  const pit_chunk value = pit_chunk_of(pit_result_of(&arguments->recipe, total));
  pit_store_element(address, pit_convert_chunk(value, to, arguments->result_dtype),
                    (int)PIT_DTYPE_BYTES(to));
}

/* How many of a thread's slots hold outputs, where several do. */
PIT_INLINE uint32_t pit_live_outputs(const pit_reduce_arguments *arguments, pit_reduce_place place,
                                     int variant) {
  if (pit_multiplies_complex(arguments, variant)) return 2;
  if (!(variant & PIT_PACKED) || !arguments->keeps_packs)
    return (uint32_t)pit_live_slots(arguments, place);
  const bool is_ragged = place.row_index == arguments->packs.ragged_index;
  return (is_ragged ? arguments->packs.last_bytes : (uint32_t)PIT_PACK_BYTES) >>
         PIT_PACKED_BYTES(variant) / 2;
}

PIT_INLINE void pit_write_outputs(const pit_reduce_arguments *arguments, pit_thread at,
                                  uint32_t first_output, uint32_t part, int variant) {
  const uint32_t lanes = arguments->lanes.value, slots = arguments->output_slots;
  uint32_t slot = at.thread;
  const uint32_t column = pit_split32(&slot, arguments->tile);
  if (slot >= lanes || slot >= slots || first_output + column >= arguments->outputs) return;
  const pit_reduce_place origin = {{0, 0}, part * arguments->part_stride, 0, 0};
  const pit_reduce_place place =
      pit_advance(origin, arguments, first_output + column, 0, arguments->kept_rank);
  const pit_fold fold = pit_variant_fold(arguments, variant);
  const uint32_t live = slots == 1 ? 1 : pit_live_outputs(arguments, place, variant);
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
  const uint32_t first_output = pit_split32(&part, arguments->tiles) * arguments->tile.value;
  if (phase == 0)
    pit_fold_lanes(arguments, at, first_output, part, variant);
  else
    pit_write_outputs(arguments, at, first_output, part, variant);
  return phase == 0;
}

#endif
