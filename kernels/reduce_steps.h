/* The loop of one thread of the reduce kernel: load, widen and fold, for all its slots at once. */
#ifndef PIT_KERNELS_REDUCE_STEPS_H
#define PIT_KERNELS_REDUCE_STEPS_H

#include "reduce_layout.h"
#include "words.h"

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
  const int streams =
      PIT_FIXED_DTYPE(variant) ? pit_stream_count(PIT_FIXED_TERM(variant)) : variant;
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
                  streams, PIT_FIXED_DTYPE(variant));
    if (PIT_FIXED_DTYPE(variant)) {
      pit_fold_step(totals, &step, PIT_FIXED_TERM(variant), 0);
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

#endif
