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

PIT_INLINE void pit_load_step(pit_step_numbers *step, const pit_reduce_arguments *arguments,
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
}

PIT_INLINE void pit_widen_step(pit_step_numbers *step, const pit_reduce_arguments *arguments,
                               int streams, pit_dtype known_dtype) {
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

/* Each term of `streams`, a constant, has a branch. */
PIT_INLINE void pit_fold_any_step(uint64_t totals[PIT_REDUCE_SLOTS], const pit_step_numbers *step,
                                  const pit_recipe *recipe, int streams) {
#define PIT_FOLD_CASE(name, its_streams, fold)                                                     \
  if ((its_streams) == streams && PIT_TERM_##name != PIT_TERM_CROSS_PRODUCT &&                     \
      recipe->term == PIT_TERM_##name) {                                                           \
    pit_fold_step(totals, step, PIT_TERM_##name, pit_key_bias(recipe->wide));                      \
    return;                                                                                        \
  }
  PIT_TERMS(PIT_FOLD_CASE)
#undef PIT_FOLD_CASE
}

/* Whether a thread's totals are f32 numbers, the largest so far, until it has taken its steps. */
PIT_INLINE bool pit_compares_f32(int variant) {
  const pit_term term = PIT_FIXED_TERM(variant);
  return PIT_FIXED_DTYPE(variant) == PIT_F32 && pit_stream_count(term) == 1 &&
         pit_fold_of(term) == PIT_KEEP_LARGEST;
}

/* In the order of pit_real_key: -0 is below 0, and NaN on top. */
PIT_INLINE uint32_t pit_larger_f32(uint64_t a_bits, uint64_t b_bits) {
  const uint32_t bits[2] = {(uint32_t)a_bits, (uint32_t)b_bits};
  float a, b;
  memcpy(&a, &bits[0], sizeof a);
  memcpy(&b, &bits[1], sizeof b);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return __float_as_uint(a);
#else
  if (a == b) return bits[0] & bits[1];
  return a > b || a != a ? bits[0] : bits[1];
#endif
}

PIT_INLINE void pit_compare_step(uint64_t totals[PIT_REDUCE_SLOTS], const pit_step_numbers *step,
                                 pit_term term) {
  PIT_UNROLL
  for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++) {
    uint64_t bits = step->numbers[0][slot];
    if (term == PIT_TERM_LOW) bits ^= pit_sign_bit(PIT_F32);
    if (term == PIT_TERM_MAGNITUDE) bits &= ~pit_sign_bit(PIT_F32);
    if (slot < step->live) totals[slot] = pit_larger_f32(totals[slot], bits);
  }
}

/* The total that the largest f32 stands for. A minimum's numbers are already negated. */
PIT_INLINE uint64_t pit_total_of_f32(uint64_t largest, pit_term term) {
  const uint64_t x[PIT_MOST_STREAMS] = {pit_widen_number(largest, PIT_F64, PIT_F32), 0, 0, 0};
  return pit_term_of(term == PIT_TERM_LOW ? PIT_TERM_HIGH : term, x, 0);
}

/* Whether they are squared moduli. Those of f32 parts cannot overflow, so one root will do. */
PIT_INLINE bool pit_compares_squares(int variant) {
  return variant == PIT_FIXED_VARIANT(PIT_F32, PIT_TERM_MODULUS) ||
         variant == PIT_FIXED_VARIANT(PIT_F32, PIT_TERM_COMPLEX_DISTANCE);
}

PIT_INLINE void pit_compare_squares(uint64_t totals[PIT_REDUCE_SLOTS], const pit_step_numbers *step,
                                    pit_term term) {
  PIT_UNROLL
  for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++) {
    double x = pit_real_of(step->numbers[0][slot]), y = pit_real_of(step->numbers[1][slot]);
    if (term == PIT_TERM_COMPLEX_DISTANCE) {
      x -= y;
      y = pit_real_of(step->numbers[2][slot]) - pit_real_of(step->numbers[3][slot]);
    }
    totals[slot] =
        pit_fold_in(PIT_KEEP_LARGEST, totals[slot], pit_bits_of(x * x + y * y) & ~PIT_TOP_BIT);
  }
}

/* Whether a thread has two totals: the imaginary and the real part of a dot product. */
PIT_INLINE bool pit_multiplies_complex(const pit_reduce_arguments *arguments, int variant) {
  return variant == PIT_FIXED_VARIANT(PIT_F32, PIT_TERM_CROSS_PRODUCT) ||
         (variant == PIT_MOST_STREAMS && arguments->keeps_packs);
}

PIT_INLINE void pit_add_complex_products(uint64_t totals[PIT_REDUCE_SLOTS],
                                         const pit_step_numbers *step) {
  PIT_UNROLL
  for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++) {
    const uint64_t x[PIT_MOST_STREAMS] = {step->numbers[0][slot], step->numbers[1][slot],
                                          step->numbers[2][slot], step->numbers[3][slot]};
    const double real =
        pit_real_of(x[0]) * pit_real_of(x[1]) + pit_real_of(x[2]) * pit_real_of(x[3]);
    totals[0] = pit_fold_in(PIT_ADD_REALS, totals[0], pit_term_of(PIT_TERM_CROSS_PRODUCT, x, 0));
    totals[1] = pit_fold_in(PIT_ADD_REALS, totals[1], pit_bits_of(real));
  }
}

PIT_INLINE void pit_take_step(uint64_t totals[PIT_REDUCE_SLOTS],
                              const pit_reduce_arguments *arguments, pit_reduce_place place,
                              int variant) {
  const pit_dtype dtype = PIT_FIXED_DTYPE(variant);
  const int streams = dtype ? pit_stream_count(PIT_FIXED_TERM(variant)) : variant;
  pit_step_numbers step;
  pit_load_step(&step, arguments, place, streams, dtype);
  if (pit_compares_f32(variant)) {
    pit_compare_step(totals, &step, PIT_FIXED_TERM(variant));
    return;
  }
  pit_widen_step(&step, arguments, streams, dtype);
  if (pit_compares_squares(variant)) {
    pit_compare_squares(totals, &step, PIT_FIXED_TERM(variant));
  } else if (pit_multiplies_complex(arguments, variant)) {
    pit_add_complex_products(totals, &step);
  } else if (dtype) {
    pit_fold_step(totals, &step, PIT_FIXED_TERM(variant), 0);
  } else {
    pit_fold_any_step(totals, &step, &arguments->recipe, streams);
  }
}

/* Leaves one total for each output slot. */
PIT_INLINE void pit_close_totals(uint64_t totals[PIT_REDUCE_SLOTS],
                                 const pit_reduce_arguments *arguments, int variant) {
  const bool in_f32 = pit_compares_f32(variant);
  if (arguments->output_slots == 1) {
    PIT_UNROLL
    for (int slot = 1; slot < PIT_REDUCE_SLOTS; slot++)
      *totals = in_f32 ? pit_larger_f32(*totals, totals[slot])
                       : pit_fold_in(pit_variant_fold(arguments, variant), *totals, totals[slot]);
    if (in_f32) *totals = pit_total_of_f32(*totals, PIT_FIXED_TERM(variant));
  } else if (in_f32) {
    PIT_UNROLL
    for (int slot = 0; slot < PIT_REDUCE_SLOTS; slot++)
      totals[slot] = pit_total_of_f32(totals[slot], PIT_FIXED_TERM(variant));
  }
}

#endif
