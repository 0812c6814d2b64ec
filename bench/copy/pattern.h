/* The reference, for CPU and GPU. It shares no code with the library.
 *
 * Between cases every word of an arena is a hash of its position. So the right value of an element
 * follows from its source's offset alone, even when the source is in another space or was
 * overwritten. Checking an element puts the pattern back; whatever still differs from the pattern
 * afterwards is a stray write. */
#ifndef BENCH_COPY_PATTERN_H
#define BENCH_COPY_PATTERN_H

#include "cases.h"

#include <string.h>

#ifdef __CUDACC__
#define EVERYWHERE static inline __host__ __device__
#else
#define EVERYWHERE static inline
#endif

/* Read as f32 or f64, the pattern is a normal number in every type that it is converted to. */
EVERYWHERE uint32_t pattern_word(pit_space space, int64_t offset_bytes) {
  uint32_t hash = ((uint32_t)(offset_bytes >> 2) + (uint32_t)space * 0x51ed270bU) * 0x9e3779b1U;
  hash = (hash ^ hash >> 15) * 0x85ebca6bU;
  return ((hash ^ hash >> 13) & 0x83ffffffU) | 0x3c000000U;
}

EVERYWHERE uint8_t pattern_byte(pit_space space, int64_t offset_bytes) {
  return (uint8_t)(pattern_word(space, offset_bytes) >> 8 * (offset_bytes & 3));
}

/* The bits of a source element after f32 to f16, f32 to f64 or f64 to f32. */
EVERYWHERE uint64_t converted_bits(const copy_case *item, int64_t src_offset_bytes) {
  uint32_t word = pattern_word(item->src.space, src_offset_bytes);
  if (item->dst.dtype == PIT_F16) {
    uint32_t rebiased = (word & 0x7fffffffU) - ((127U - 15U) << 23);
    return (word >> 31 << 15) | (rebiased + 0xfffU + (rebiased >> 13 & 1)) >> 13;
  }
  uint64_t bits = word | (uint64_t)pattern_word(item->src.space, src_offset_bytes + 4) << 32;
  float narrow;
  double wide;
  if (item->dst.dtype == PIT_F64) {
    memcpy(&narrow, &word, sizeof narrow);
    wide = narrow;
    memcpy(&bits, &wide, sizeof bits);
    return bits;
  }
  memcpy(&wide, &bits, sizeof wide);
  narrow = (float)wide;
  memcpy(&word, &narrow, sizeof word);
  return word;
}

/* Whether one element is wrong. Restores the pattern. */
EVERYWHERE bool check_element(const copy_case *item, uint8_t *arena, int64_t dst_offset_bytes,
                              int64_t src_offset_bytes) {
  int64_t size_bytes = PIT_DTYPE_BYTES(item->dst.dtype);
  bool converts = item->dst.dtype != item->src.dtype, wrong = false;
  if (!converts && size_bytes % 4 == 0) {
    for (int64_t i = 0; i < size_bytes; i += 4) {
      uint32_t *found = (uint32_t *)(arena + dst_offset_bytes + i);
      wrong |=
          *found != (item->operation == FILL ? item->fill_bits
                                             : pattern_word(item->src.space, src_offset_bytes + i));
      *found = pattern_word(item->dst.space, dst_offset_bytes + i);
    }
    return wrong;
  }
  uint64_t bits = converts ? converted_bits(item, src_offset_bytes) : 0;
  for (int64_t i = 0; i < size_bytes; i++) {
    uint8_t *found = arena + dst_offset_bytes + i;
    wrong |= *found != (converts ? (uint8_t)(bits >> 8 * i)
                                 : pattern_byte(item->src.space, src_offset_bytes + i));
    *found = pattern_byte(item->dst.space, dst_offset_bytes + i);
  }
  return wrong;
}

/* How many of the elements from `index` up to `stop`, counted in C order, are wrong. */
EVERYWHERE int64_t check_elements(const copy_case *item, uint8_t *arena, uint32_t index,
                                  uint32_t stop) {
  int last = item->shape.rank - 1;
  int64_t wrong = 0;
  while (index < stop) {
    int64_t dst = item->dst.offset_bytes, src = item->src.offset_bytes;
    uint32_t rest = index, width = (uint32_t)item->shape.at[last], column = index % width;
    for (int axis = last; axis >= 0; axis--) {
      uint32_t extent = (uint32_t)item->shape.at[axis];
      dst += rest % extent * item->dst.stride_bytes[axis];
      src += rest % extent * item->src.stride_bytes[axis];
      rest /= extent;
    }
    for (; column < width && index < stop; column++, index++) {
      wrong += check_element(item, arena, dst, src);
      dst += item->dst.stride_bytes[last];
      src += item->src.stride_bytes[last];
    }
  }
  return wrong;
}

/* Whether one word differs from the pattern. Restores it. */
EVERYWHERE bool restore_word(uint8_t *arena, pit_space space, int64_t offset_bytes) {
  uint32_t *found = (uint32_t *)(arena + offset_bytes), word = pattern_word(space, offset_bytes);
  if (*found == word) return false;
  *found = word;
  return true;
}

#endif
