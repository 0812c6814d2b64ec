/* A step of the reduce kernel that loads a pack of narrow elements for each slot. */
#ifndef PIT_KERNELS_REDUCE_PACKS_H
#define PIT_KERNELS_REDUCE_PACKS_H

#include "pack_terms.h"

/* Slots below `whole` hold whole packs, and the others below `live` the last pack of a row. */
typedef struct {
  int whole, live;
} pit_pack_step;

PIT_INLINE uint32_t pit_bytes_in_pack(pit_pack_step step, const pit_pack_recipe *recipe, int slot) {
  return slot < step.whole ? (uint32_t)PIT_PACK_BYTES : slot < step.live ? recipe->last_bytes : 0;
}

PIT_INLINE void pit_load_aligned_packs(pit_pack packs[PIT_REDUCE_SLOTS], pit_pack_step step,
                                       const char *address, int64_t stride, bool with_line) {
  PIT_UNROLL
  for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++, address += stride) {
    if (slot >= step.live) continue;
    const pit_chunk value =
        with_line ? pit_load_with_line(address, PIT_PACK_BYTES) : pit_load(address, PIT_PACK_BYTES);
    packs[slot].word[0] = value.word[0];
    packs[slot].word[1] = value.word[1];
  }
}

/* From the aligned words that hold any of a pack's bytes. With `in_step`, the stride is whole words
 * and lines are fetched. */
PIT_INLINE void pit_load_shifted_packs(pit_pack packs[PIT_REDUCE_SLOTS],
                                       const pit_pack_recipe *recipe, pit_pack_step step,
                                       const char *address, int64_t stride, int bytes,
                                       bool in_step) {
  uint32_t shift = 0;
  PIT_UNROLL
  for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++, address += stride) {
    if (bytes < 4 && (slot == 0 || !in_step)) {
      address += shift;
      shift = pit_low_bits(address, 3);
      address -= shift;
    }
    uint32_t words[3];
    PIT_UNROLL
    for (uint32_t word = 0; word < 3; word++) {
      const int slots = word == 0 || 4 * word < shift + recipe->last_bytes ? step.live
                        : word == 1 || shift > 0                           ? step.whole
                                                                           : 0;
      const char *from = address + 4 * word;
      words[word] = recipe->neutral;
      if (slot < slots && (word < 2 || bytes < 4))
        words[word] = (in_step ? pit_load_with_line(from, 4) : pit_load(from, 4)).word[0];
    }
    packs[slot].word[0] = pit_straddle(words[0], words[1], shift);
    packs[slot].word[1] = pit_straddle(words[1], words[2], shift);
  }
}

/* At the source's two ends, where a whole word may reach outside it. Each pack is rotated once. */
PIT_INLINE void pit_load_pack_bytes(pit_pack packs[PIT_REDUCE_SLOTS], const pit_pack_recipe *recipe,
                                    pit_pack_step step, const char *address, int64_t stride) {
  PIT_NO_UNROLL
  for (uint32_t byte = 0; byte < PIT_PACK_BYTES; byte++) {
    PIT_UNROLL
    for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++) {
      uint32_t next = packs[slot].word[0];
      if (byte < pit_bytes_in_pack(step, recipe, slot))
        next = pit_load(address + slot * stride + byte, 1).word[0];
      packs[slot].word[0] = pit_straddle(packs[slot].word[0], packs[slot].word[1], 1);
      packs[slot].word[1] = pit_straddle(packs[slot].word[1], next, 1);
    }
  }
}

/* Dead slots are left neutral. */
PIT_INLINE void pit_load_packs(pit_pack packs[PIT_REDUCE_SLOTS],
                               const pit_reduce_arguments *arguments, pit_pack_step step,
                               const char *address, int side, int bytes) {
  const pit_pack_recipe *recipe = &arguments->packs;
  const int64_t stride = arguments->slab_strides[side];
  PIT_UNROLL
  for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++)
    packs[slot].word[0] = packs[slot].word[1] = recipe->neutral;
  const bool is_inside =
      pit_span_holds(recipe->spans[side], address, PIT_PACK_BYTES) &&
      pit_span_holds(recipe->spans[side], address + (step.live - 1) * stride, PIT_PACK_BYTES);
  if (!is_inside && bytes < 4)
    pit_load_pack_bytes(packs, recipe, step, address, stride);
  else if (is_inside && recipe->aligned && arguments->fetches_lines)
    pit_load_aligned_packs(packs, step, address, stride, true);
  else if (is_inside && recipe->aligned)
    pit_load_aligned_packs(packs, step, address, stride, false);
  else if (arguments->fetches_lines && (stride & 3) == 0)
    pit_load_shifted_packs(packs, recipe, step, address, stride, bytes, true);
  else
    pit_load_shifted_packs(packs, recipe, step, address, stride, bytes, false);
}

/* Trades the odd pieces of `bytes` in `low` for the even ones in `high`. */
PIT_INLINE void pit_trade_pieces(pit_pack *low, pit_pack *high, int bytes) {
  const pit_pack a = *low, b = *high;
  if (bytes == 4) {
    low->word[1] = b.word[0];
    high->word[0] = a.word[1];
    return;
  }
  PIT_UNROLL
  for (int word = 0; word < PIT_PACK_BYTES / 4; word++) {
#ifdef __CUDA_ARCH__
    low->word[word] = __byte_perm(a.word[word], b.word[word], bytes == 1 ? 0x6240 : 0x5410);
    high->word[word] = __byte_perm(a.word[word], b.word[word], bytes == 1 ? 0x7351 : 0x7632);
#else
    const uint32_t even = bytes == 1 ? 0x00ff00ff : 0x0000ffff;
    low->word[word] = (a.word[word] & even) | (b.word[word] & even) << 8 * bytes;
    high->word[word] = (a.word[word] >> 8 * bytes & even) | (b.word[word] & ~even);
#endif
  }
}

/* With n elements in a pack, slot s is left with element s % n of n packs. So the same arithmetic,
 * which folds a whole pack, serves rows that are kept. */
PIT_INLINE void pit_transpose_packs(pit_pack packs[PIT_REDUCE_SLOTS], int bytes) {
  PIT_UNROLL
  for (int apart = 1; apart * bytes < PIT_PACK_BYTES; apart *= 2) {
    PIT_UNROLL
    for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++)
      if (!(slot & apart)) pit_trade_pieces(&packs[slot], &packs[slot | apart], apart * bytes);
  }
}

PIT_INLINE void pit_blank_row_ends(pit_pack packs[PIT_REDUCE_SLOTS], const pit_pack_recipe *recipe,
                                   pit_pack_step step) {
  PIT_UNROLL
  for (int next = 0; next < 2 * PIT_REDUCE_SLOTS; next++) {
    uint32_t *bits = &packs[next / 2].word[next % 2];
    const uint32_t mask = recipe->last_masks[next % 2];
    if (next / 2 >= step.whole) *bits = (*bits & mask) | (recipe->neutral & ~mask);
  }
}

PIT_INLINE void pit_make_truths(pit_pack packs[PIT_REDUCE_SLOTS]) {
  PIT_UNROLL
  for (int next = 0; next < 2 * PIT_REDUCE_SLOTS; next++)
    packs[next / 2].word[next % 2] = pit_truths_of(packs[next / 2].word[next % 2]);
}

/* X(dtype, term, how). A minimum is a maximum of flipped elements. */
#define PIT_PACK_SUMS(X, dtype, how)                                                               \
  X(dtype, REAL, how) X(dtype, SQUARE, how) X(dtype, PRODUCT, how)
#define PIT_PACK_TERMS(X, dtype, how)                                                              \
  PIT_PACK_SUMS(X, dtype, how) X(dtype, HIGH, how) X(dtype, MAGNITUDE, how) X(dtype, DISTANCE, how)
/* clang-format off */
#define PIT_PACK_CASES(X) \
  PIT_PACK_TERMS(X, U8, integers) PIT_PACK_TERMS(X, U16, integers) PIT_PACK_TERMS(X, U32, integers) \
  PIT_PACK_SUMS(X, I8, integers) PIT_PACK_SUMS(X, I16, integers) PIT_PACK_SUMS(X, I32, integers) \
  PIT_PACK_TERMS(X, F16, reals) PIT_PACK_TERMS(X, BF16, reals) PIT_PACK_TERMS(X, F32, reals) \
  X(I32, SQUARE, reals) X(I32, PRODUCT, reals) X(U32, SQUARE, reals) X(U32, PRODUCT, reals)
/* clang-format on */

/* Each case has a branch in which its dtype and term are constants. A kernel keeps the branches of
 * its own element size and number of streams. */
PIT_INLINE void pit_fold_packs(uint64_t totals[PIT_REDUCE_SLOTS], const pit_pack *a,
                               const pit_pack *b, const pit_pack_recipe *recipe, int variant) {
  const bool reals = recipe->in_reals, integers = !reals;
#define PIT_PACK_CASE(DTYPE, TERM, how)                                                            \
  if (variant ==                                                                                   \
          PIT_PACKED_VARIANT(PIT_DTYPE_BYTES(PIT_##DTYPE), pit_stream_count(PIT_TERM_##TERM)) &&   \
      (how) && recipe->dtype == PIT_##DTYPE && recipe->term == PIT_TERM_##TERM) {                  \
    PIT_UNROLL                                                                                     \
    for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++)                                            \
      totals[slot] = pit_fold_##how(totals[slot], a[slot], b[slot], PIT_##DTYPE, PIT_TERM_##TERM,  \
                                    recipe->flip);                                                 \
    return;                                                                                        \
  }
  PIT_PACK_CASES(PIT_PACK_CASE)
#undef PIT_PACK_CASE
}

PIT_INLINE void pit_take_pack_step(uint64_t totals[PIT_REDUCE_SLOTS],
                                   const pit_reduce_arguments *arguments, pit_reduce_place place,
                                   int variant) {
  const pit_pack_recipe *recipe = &arguments->packs;
  const int bytes = PIT_PACKED_BYTES(variant), live = pit_live_slots(arguments, place);
  if (live == 0) return;
  pit_pack_step step;
  step.whole = step.live = live < PIT_REDUCE_SLOTS ? live : PIT_REDUCE_SLOTS;
  if (place.row_index + (uint32_t)(step.live - 1) * recipe->slab_row_step == recipe->ragged_index)
    step.whole = recipe->slab_row_step > 0 ? step.live - 1 : 0;
  pit_pack packs[2][PIT_REDUCE_SLOTS] = {{{{0, 0}}}};
  PIT_UNROLL
  for (int side = 0; side < PIT_PACKED_STREAMS(variant); side++)
    pit_load_packs(packs[side], arguments, step, arguments->src[side] + place.src[side], side,
                   bytes);
  PIT_UNROLL
  for (int side = 0; side < PIT_PACKED_STREAMS(variant); side++) {
    if (arguments->keeps_packs)
      pit_transpose_packs(packs[side], bytes);
    else if (step.whole < step.live)
      pit_blank_row_ends(packs[side], recipe, step);
    if (bytes == 1 && arguments->recipe.dtypes[0] == PIT_BOOL) pit_make_truths(packs[side]);
  }
  pit_fold_packs(totals, packs[0], packs[1], recipe, variant);
}

/* Leaves the recipe's totals. Of a row that is kept, slot s then has element s. */
PIT_INLINE void pit_close_packs(uint64_t totals[PIT_REDUCE_SLOTS],
                                const pit_reduce_arguments *arguments, int bytes) {
  pit_widen_pack_totals(totals, arguments, bytes);
  if (!arguments->keeps_packs) return;
  const int elements = PIT_PACK_BYTES / bytes;
  PIT_UNROLL
  for (int slot = elements; slot < PIT_REDUCE_SLOTS; slot++)
    totals[slot % elements] = pit_fold_in(arguments->fold, totals[slot % elements], totals[slot]);
}

#endif
