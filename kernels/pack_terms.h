/* The arithmetic of reductions on packs of narrow elements. It stays in 32 bits, or works on whole
 * words, wherever that is exact: widening each element would take longer than loading it. A
 * thread's totals have forms of their own until it has taken its steps. */
#ifndef PIT_KERNELS_PACK_TERMS_H
#define PIT_KERNELS_PACK_TERMS_H

#include "reduce_steps.h"

typedef struct {
  uint32_t word[PIT_PACK_BYTES / 4];
} pit_pack;

PIT_INLINE uint32_t pit_element_of(uint32_t word, int element, pit_dtype dtype) {
  return word >> (element * 8 * (int)PIT_DTYPE_BYTES(dtype)) & (uint32_t)pit_all_bits(dtype);
}

/* With its sign extended to 32 bits. */
PIT_INLINE uint32_t pit_integer_of(uint32_t word, int element, pit_dtype dtype) {
  const int bits = 8 * (int)PIT_DTYPE_BYTES(dtype);
  if (PIT_DTYPE_KIND(dtype) != PIT_KIND_SIGNED) return pit_element_of(word, element, dtype);
  return (uint32_t)((int32_t)(word << (32 - bits - element * bits)) >> (32 - bits));
}

/* The sum of the products of two words' elements. */
PIT_INLINE uint64_t pit_word_product(uint32_t a, uint32_t b, pit_dtype dtype) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  if (dtype == PIT_U8) return __dp4a(a, b, 0U);
  if (dtype == PIT_I8) return (uint64_t)__dp4a((int)a, (int)b, 0);
#endif
  uint64_t sum = 0;
  PIT_UNROLL
  for (int element = 0; element < 4 / PIT_DTYPE_BYTES(dtype); element++) {
    const uint32_t x = pit_integer_of(a, element, dtype), y = pit_integer_of(b, element, dtype);
    sum += PIT_DTYPE_KIND(dtype) == PIT_KIND_SIGNED ? (uint64_t)((int64_t)(int32_t)x * (int32_t)y)
                                                    : (uint64_t)x * y;
  }
  return sum;
}

PIT_INLINE uint64_t pit_word_sum(uint32_t word, pit_dtype dtype) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  if (dtype == PIT_U16) return __dp2a_lo(word, 0x0101U, 0U);
  if (dtype == PIT_I16) return (uint64_t)__dp2a_lo((int)word, 0x0101, 0);
#endif
  return pit_word_product(word, pit_in_each_element(1, dtype), dtype);
}

/* The distances between two words' unsigned elements, each in its element's place. */
PIT_INLINE uint32_t pit_word_distance(uint32_t a, uint32_t b, pit_dtype dtype) {
#ifdef __CUDA_ARCH__
  if (dtype == PIT_U8) return __vabsdiffu4(a, b);
  return dtype == PIT_U16 ? __vmaxu2(a, b) - __vminu2(a, b) : __usad(a, b, 0);
#else
  uint32_t distances = 0;
  for (int element = 0; element < 4 / PIT_DTYPE_BYTES(dtype); element++)
    distances |= (uint32_t)pit_key_distance(pit_element_of(a, element, dtype),
                                            pit_element_of(b, element, dtype))
                 << (element * 8 * PIT_DTYPE_BYTES(dtype));
  return distances;
#endif
}

/* The largest key stands in the top bits. What lies below it only breaks ties. */
PIT_INLINE uint32_t pit_keep_top_key(uint32_t largest, uint32_t keys, int bytes) {
  PIT_UNROLL
  for (int element = 0; element < 4; element++) {
    const uint32_t key = keys << 8 * element;
    if (element % bytes == 0 && key > largest) largest = key;
  }
  return largest;
}

/* `dtype` is unsigned for an extreme or a distance, since `flip` takes care of signs. */
PIT_INLINE uint64_t pit_fold_integers(uint64_t total, pit_pack a, pit_pack b, pit_dtype dtype,
                                      pit_term term, uint32_t flip) {
  const int bytes = (int)PIT_DTYPE_BYTES(dtype);
  uint64_t sum = 0;
  PIT_UNROLL
  for (int word = 0; word < PIT_PACK_BYTES / 4; word++) {
    const uint32_t x = a.word[word], y = b.word[word];
    if (term == PIT_TERM_HIGH)
      total = pit_keep_top_key((uint32_t)total, x ^ flip, bytes);
    else if (pit_fold_of(term) == PIT_KEEP_LARGEST)
      total =
          pit_keep_top_key((uint32_t)total, pit_word_distance(x ^ flip, y ^ flip, dtype), bytes);
    else if (term == PIT_TERM_REAL)
      sum += pit_word_sum(x, dtype);
    else
      sum += pit_word_product(x, term == PIT_TERM_SQUARE ? x : y, dtype);
  }
  const bool fits_word = bytes == 1 || (bytes == 2 && term == PIT_TERM_REAL);
  return total + (fits_word ? pit_extend((uint32_t)sum, PIT_I32) : sum);
}

/* Unlike a conversion, this may leave any NaN. */
PIT_INLINE uint32_t pit_widen_to_f32(uint32_t bits, pit_dtype dtype) {
#ifdef __CUDA_ARCH__
  return __float_as_uint(pit_gpu_to_f32(bits, dtype));
#else
  return (uint32_t)pit_convert_real(bits, PIT_F32, dtype);
#endif
}

PIT_INLINE uint64_t pit_fold_reals(uint64_t total, pit_pack a, pit_pack b, pit_dtype dtype,
                                   pit_term term, uint32_t flip) {
  const int per_word = 4 / (int)PIT_DTYPE_BYTES(dtype);
  PIT_UNROLL
  for (int element = 0; element < PIT_PACK_BYTES / PIT_DTYPE_BYTES(dtype); element++) {
    uint32_t word = a.word[element / per_word];
    if (term == PIT_TERM_HIGH) word ^= flip;
    if (term == PIT_TERM_MAGNITUDE) word &= ~pit_in_each_element(pit_sign_bit(dtype), dtype);
    const uint32_t x = pit_element_of(word, element % per_word, dtype);
    const uint32_t y = pit_element_of(b.word[element / per_word], element % per_word, dtype);
    const uint64_t numbers[PIT_MOST_STREAMS] = {pit_widen_number(x, PIT_F64, dtype),
                                                pit_widen_number(y, PIT_F64, dtype), 0, 0};
    total = term == PIT_TERM_HIGH || term == PIT_TERM_MAGNITUDE
                ? pit_larger_f32(total, pit_widen_to_f32(x, dtype))
                : pit_fold_in(pit_fold_of(term), total, pit_term_of(term, numbers, 0));
  }
  return total;
}

/* Turns a thread's totals into those of the recipe. */
PIT_INLINE void pit_widen_pack_totals(uint64_t totals[PIT_REDUCE_SLOTS],
                                      const pit_reduce_arguments *arguments, int bytes) {
  const pit_pack_recipe *packs = &arguments->packs;
#define PIT_FOR_EACH_TOTAL(value)                                                                  \
  PIT_UNROLL                                                                                       \
  for (uint64_t *total = totals; total < totals + PIT_REDUCE_SLOTS; total++) *total = (value)
  if (bytes > 1 && packs->in_reals) {
    if (packs->term == PIT_TERM_HIGH) {
      PIT_FOR_EACH_TOTAL(pit_total_of_f32(*total, PIT_TERM_HIGH));
    } else if (packs->term == PIT_TERM_MAGNITUDE) {
      PIT_FOR_EACH_TOTAL(pit_total_of_f32(*total, PIT_TERM_MAGNITUDE));
    }
  } else if (arguments->fold == PIT_KEEP_LARGEST) {
    PIT_FOR_EACH_TOTAL(packs->lowest_key + ((uint32_t)*total >> (32 - 8 * bytes)));
  } else if (arguments->fold == PIT_ADD_REALS) {
    PIT_FOR_EACH_TOTAL(pit_widen_number(*total, PIT_F64, PIT_I64));
  }
#undef PIT_FOR_EACH_TOTAL
}

#endif
