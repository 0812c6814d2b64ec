/* Reduces a few narrow elements to each of many outputs: short rows that adjoin, or a few planes.
 * The reduce kernel would keep too few bytes in flight, so a block fetches the elements of a tile
 * of outputs to shared memory, as one run or as a run of each plane. Each thread then takes an
 * output in each of its slots. */
#ifndef PIT_KERNELS_FEW_ELEMENTS_H
#define PIT_KERNELS_FEW_ELEMENTS_H

#include "reduce.h"

enum { PIT_FEW_THREADS = 128, PIT_FEW_TURN = PIT_FEW_THREADS * PIT_REDUCE_SLOTS /* outputs */ };

typedef struct {
  const char *src;
  char *dst;
  uint32_t outputs;
} pit_few_tile;

PIT_INLINE pit_few_tile pit_find_few_tile(const pit_reduce_arguments *arguments, pit_thread at) {
  const uint32_t size = arguments->tile.value,
                 first = pit_split32(&at.block, arguments->tiles) * size;
  const uint32_t row = arguments->axes[0].radix.value, left = row - first;
  const pit_reduce_place origin = {{0, 0}, 0, 0, 0};
  const pit_reduce_place place =
      pit_advance(origin, arguments, at.block * row + first, 0, arguments->kept_rank);
  const pit_few_tile tile = {arguments->src[0] + place.src[0], arguments->dst + place.dst,
                             left < size ? left : size};
  return tile;
}

/* Runs keep their misalignment in shared memory. */
PIT_INLINE void pit_fetch_runs(const pit_few_layout *few, pit_few_tile tile, pit_thread at) {
  const uint32_t first_skew = pit_low_bits(tile.src, PIT_CHUNK_BYTES - 1);
  PIT_NO_UNROLL
  for (uint32_t run = 0; run < few->runs; run++, tile.src += few->run_stride) {
    const uint32_t skew = pit_low_bits(tile.src, PIT_CHUNK_BYTES - 1);
    unsigned char *held = at.shared + (first_skew + run * few->step_bytes - skew);
    PIT_NO_UNROLL
    for (uint32_t byte = at.thread * PIT_CHUNK_BYTES;
         byte < skew + tile.outputs * few->output_bytes;
         byte += PIT_FEW_THREADS * PIT_CHUNK_BYTES) {
      const char *address = tile.src - skew + byte;
      if (pit_span_holds(few->span, address, PIT_CHUNK_BYTES))
        pit_fetch(held + byte, address);
      else
        pit_fetch_within(held + byte, address, few->span);
    }
  }
  pit_await_fetches();
}

PIT_INLINE void pit_read_slots(pit_step_numbers *step, const unsigned char *held,
                               uint32_t slot_bytes, int bytes) {
  PIT_UNROLL
  for (uint32_t slot = 0; slot < PIT_REDUCE_SLOTS; slot++)
    step->numbers[0][slot] = pit_read(held + slot * slot_bytes, bytes).word[0];
}

/* A product has the same number twice. */
PIT_INLINE void pit_fold_few(uint64_t totals[PIT_REDUCE_SLOTS],
                             const pit_reduce_arguments *arguments, const unsigned char *held) {
  const int64_t bytes = PIT_DTYPE_BYTES(arguments->recipe.dtypes[0]);
  const uint32_t slot_bytes = PIT_FEW_THREADS * arguments->few.output_bytes;
  PIT_NO_UNROLL
  for (uint32_t left = arguments->steps; left > 0; left--, held += arguments->few.step_bytes) {
    pit_step_numbers step;
    step.live = PIT_REDUCE_SLOTS;
    if (bytes == 1)
      pit_read_slots(&step, held, slot_bytes, 1);
    else if (bytes == 2)
      pit_read_slots(&step, held, slot_bytes, 2);
    else
      pit_read_slots(&step, held, slot_bytes, 4);
    pit_widen_step(&step, arguments, 1, 0);
    PIT_UNROLL
    for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++)
      step.numbers[1][slot] = step.numbers[0][slot];
    if (arguments->recipe.term == PIT_TERM_INTEGER_PRODUCT)
      pit_fold_step(totals, &step, PIT_TERM_INTEGER_PRODUCT, 0);
    else
      pit_fold_any_step(totals, &step, &arguments->recipe, 1);
  }
}

/* `term` is a constant, and the compiler then sees which types may be the wide one. */
PIT_INLINE void pit_finish_term(uint64_t totals[PIT_REDUCE_SLOTS], pit_term term, pit_dtype wide) {
  const pit_dtype integers = wide == PIT_I64 ? PIT_I64 : PIT_U64;
  const pit_recipe recipe = {
      term, term < PIT_TERM_INTEGER ? (pit_dtype)PIT_F64 : integers, {0, 0}, 0};
  PIT_UNROLL
  for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++)
    totals[slot] = pit_result_of(&recipe, totals[slot]);
}

/* Turns totals into results. Those of integer products are already. */
PIT_INLINE void pit_finish_slots(uint64_t totals[PIT_REDUCE_SLOTS], const pit_recipe *recipe) {
#define PIT_FINISH_CASE(name, streams, fold)                                                       \
  if ((streams) == 1 && recipe->term == PIT_TERM_##name) {                                         \
    pit_finish_term(totals, PIT_TERM_##name, recipe->wide);                                        \
    return;                                                                                        \
  }
  PIT_TERMS(PIT_FINISH_CASE)
#undef PIT_FINISH_CASE
}

/* Stores the results of a thread's first `live` slots. Both dtypes are constants. */
PIT_INLINE void pit_store_slots(char *dst, int64_t slot_stride, const uint64_t *results, int live,
                                pit_dtype to, pit_dtype from) {
  PIT_UNROLL
  for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++, dst += slot_stride)
    if (slot < live)
      pit_store(dst, pit_convert_chunk(pit_chunk_of(results[slot]), to, from),
                (int)PIT_DTYPE_BYTES(to));
}

/* X(to, from): the results that it writes. An integer stands for any of its size. */
#define PIT_FEW_RESULTS(X)                                                                         \
  X(U8, U64) X(U16, U64) X(U32, U64) X(U64, U64) X(F16, F64) X(BF16, F64) X(F32, F64) X(F64, F64)

PIT_INLINE bool pit_few_elements_body(const pit_reduce_arguments *arguments, pit_thread at,
                                      uint32_t phase, int variant) {
  (void)variant;
  const pit_few_tile tile = pit_find_few_tile(arguments, at);
  if (phase == 0) {
    pit_fetch_runs(&arguments->few, tile, at);
    return true;
  }
  const unsigned char *held = at.shared + pit_low_bits(tile.src, PIT_CHUNK_BYTES - 1);
  const int64_t stride = arguments->axes[0].dst_stride;
  PIT_NO_UNROLL
  for (uint32_t output = at.thread; output < tile.outputs; output += PIT_FEW_TURN) {
    uint64_t totals[PIT_REDUCE_SLOTS] = {0};
    pit_fold_few(totals, arguments, held + output * arguments->few.output_bytes);
    pit_finish_slots(totals, &arguments->recipe);
    const int live = (int)((tile.outputs - output + PIT_FEW_THREADS - 1) / PIT_FEW_THREADS);
#define PIT_RESULT_CASE(to, from)                                                                  \
  if (arguments->few.result == PIT_##to)                                                           \
    pit_store_slots(tile.dst + output * stride, PIT_FEW_THREADS * stride, totals, live, PIT_##to,  \
                    PIT_##from);
    PIT_FEW_RESULTS(PIT_RESULT_CASE)
#undef PIT_RESULT_CASE
  }
  return false;
}

#endif
