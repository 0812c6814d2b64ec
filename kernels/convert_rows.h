/* Converts rows: a vector at a time where elements are aligned, else one by one. */
#ifndef PIT_KERNELS_CONVERT_ROWS_H
#define PIT_KERNELS_CONVERT_ROWS_H

#include "array/convert.h"
#include "copy_rows.h"

/* A pair of dtypes, or of sizes, as one kernel variant. */
#define PIT_PAIR(to, from) ((to) << 16 | (from))
#define PIT_PAIR_TO(pair) ((pair) >> 16)
#define PIT_PAIR_FROM(pair) ((pair)&0xffff)

PIT_INLINE pit_chunk pit_convert_chunk(pit_chunk value, pit_dtype to, pit_dtype from) {
  pit_bits bits = {(uint64_t)value.word[1] << 32 | value.word[0],
                   (uint64_t)value.word[3] << 32 | value.word[2]};
  bits = pit_convert(bits, to, from);
  pit_chunk result = {{(uint32_t)bits.low, (uint32_t)(bits.low >> 32), (uint32_t)bits.high,
                       (uint32_t)(bits.high >> 32)}};
  return result;
}

enum { PIT_MOST_LANES = 4, PIT_WIDEST_LANE_BYTES = 8 };

/* The elements in a vector: at most a chunk's worth on the wider side. */
PIT_INLINE int pit_lanes(int to_bytes, int from_bytes) {
  if (to_bytes == 1 && from_bytes == 1) return PIT_CHUNK_BYTES;
  if (to_bytes == PIT_CHUNK_BYTES || from_bytes == PIT_CHUNK_BYTES) return 1;
  return to_bytes > 4 || from_bytes > 4 ? 2 : PIT_MOST_LANES;
}

typedef struct {
  pit_chunk lanes[PIT_MOST_SLOTS][PIT_MOST_LANES], results[PIT_MOST_SLOTS];
} pit_vectors;

/* `count` and `lanes` are constants. */
PIT_INLINE void pit_convert_vectors(pit_vectors *work, int count, int lanes, pit_dtype to,
                                    pit_dtype from) {
  const int to_bytes = (int)PIT_DTYPE_BYTES(to);
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    work->results[mine] = pit_one_word(0);
    PIT_UNROLL
    for (int lane = 0; lane < lanes; lane++)
      pit_insert(&work->results[mine], lane, to_bytes,
                 pit_convert_chunk(work->lanes[mine][lane], to, from));
  }
}

/* On the GPU each pair of dtypes has a branch in which both are constants, and a kernel keeps the
 * branches of its own sizes. Tests for the dtypes at each element would take longer than memory. */
PIT_INLINE void pit_convert_by_pair(pit_vectors *work, int count, int lanes, pit_dtype to,
                                    pit_dtype from, int sizes) {
#ifdef __CUDA_ARCH__
#define PIT_TRY_PAIR(TO, FROM)                                                                     \
  if (PIT_##TO != PIT_##FROM &&                                                                    \
      sizes == PIT_PAIR(PIT_DTYPE_BYTES(PIT_##TO), PIT_DTYPE_BYTES(PIT_##FROM)) &&                 \
      to == PIT_##TO && from == PIT_##FROM)                                                        \
    return pit_convert_vectors(work, count, lanes, PIT_##TO, PIT_##FROM);
  /* clang-format off */
#define PIT_TRY_TO(TO) \
  PIT_TRY_PAIR(TO, F32) PIT_TRY_PAIR(TO, F64) PIT_TRY_PAIR(TO, F16) PIT_TRY_PAIR(TO, BF16) \
  PIT_TRY_PAIR(TO, I8) PIT_TRY_PAIR(TO, I16) PIT_TRY_PAIR(TO, I32) PIT_TRY_PAIR(TO, I64) \
  PIT_TRY_PAIR(TO, U8) PIT_TRY_PAIR(TO, U16) PIT_TRY_PAIR(TO, U32) PIT_TRY_PAIR(TO, U64) \
  PIT_TRY_PAIR(TO, BOOL)
  PIT_TRY_TO(F32) PIT_TRY_TO(F64) PIT_TRY_TO(F16) PIT_TRY_TO(BF16) PIT_TRY_TO(C64)
  PIT_TRY_TO(C128) PIT_TRY_PAIR(C128, C64) PIT_TRY_PAIR(C64, C128)
  PIT_TRY_TO(I8) PIT_TRY_TO(I16) PIT_TRY_TO(I32) PIT_TRY_TO(I64)
  PIT_TRY_TO(U8) PIT_TRY_TO(U16) PIT_TRY_TO(U32) PIT_TRY_TO(U64) PIT_TRY_TO(BOOL)
  /* clang-format on */
#undef PIT_TRY_TO
#undef PIT_TRY_PAIR
#else
  (void)sizes;
  pit_convert_vectors(work, count, lanes, to, from);
#endif
}

/* Between dtypes of one byte, the bits stay or become 0 or 1, which needs no lanes. */
PIT_INLINE bool pit_convert_bytes_body(const pit_rows_arguments *arguments, pit_thread at,
                                       uint32_t phase, int variant) {
  (void)phase, (void)variant;
  pit_move_chunks(&arguments->rows, arguments->axes, pit_in_stretch(arguments, at), 1,
                  arguments->dst_dtype == PIT_BOOL || arguments->src_dtype == PIT_BOOL);
  return false;
}

/* Elements are aligned to their size on both sides. The variant is the pair of their sizes. */
PIT_INLINE bool pit_convert_sizes_body(const pit_rows_arguments *arguments, pit_thread at,
                                       uint32_t phase, int sizes) {
  (void)phase;
  const int to_bytes = PIT_PAIR_TO(sizes), from_bytes = PIT_PAIR_FROM(sizes);
  const int lanes = pit_lanes(to_bytes, from_bytes), slot_bytes = lanes * to_bytes;
  pit_slot slots[PIT_MOST_SLOTS];
  pit_vectors work;
  const int count = pit_find_slots(slots, &arguments->rows, arguments->axes,
                                   pit_in_stretch(arguments, at), slot_bytes, to_bytes);
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    const pit_slot *slot = &slots[mine];
    const char *src =
        slot->src_row + (uint64_t)slot->start / (uint64_t)to_bytes * (uint64_t)from_bytes;
    PIT_UNROLL
    for (int lane = 0; lane < lanes; lane++) {
      bool wanted = slot->live && (lane == 0 || !slot->edge);
      work.lanes[mine][lane] =
          wanted ? pit_load(src + lane * from_bytes, from_bytes) : pit_one_word(0);
    }
  }
  pit_convert_by_pair(&work, count, lanes, arguments->dst_dtype, arguments->src_dtype, sizes);
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++)
    if (slots[mine].live) pit_store_slot(&slots[mine], work.results[mine], slot_bytes, to_bytes);
  return false;
}

PIT_INLINE pit_chunk pit_load_element(const char *address, int bytes) {
  if (pit_low_bits(address, (uint32_t)bytes - 1) == 0) {
    if (bytes == 4) return pit_load(address, 4);
    if (bytes == 8) return pit_load(address, 8);
    if (bytes == 2) return pit_load(address, 2);
    if (bytes == 1) return pit_load(address, 1);
    return pit_load(address, 16);
  }
  pit_chunk value = pit_one_word(0);
  PIT_NO_UNROLL
  for (int byte = bytes - 1; byte >= 0; byte--) {
    PIT_UNROLL
    for (int word = 3; word > 0; word--)
      value.word[word] = pit_straddle(value.word[word - 1], value.word[word], 3);
    value.word[0] = value.word[0] << 8 | pit_load(address + byte, 1).word[0];
  }
  return value;
}

PIT_INLINE void pit_store_element(char *address, pit_chunk value, int bytes) {
  if (pit_low_bits(address, (uint32_t)bytes - 1) == 0) {
    if (bytes == 1) pit_store(address, value, 1);
    if (bytes == 2) pit_store(address, value, 2);
    if (bytes == 4) pit_store(address, value, 4);
    if (bytes == 8) pit_store(address, value, 8);
    if (bytes == 16) pit_store(address, value, 16);
    return;
  }
  PIT_NO_UNROLL
  for (int byte = 0; byte < bytes; byte++) {
    pit_store(address + byte, value, 1);
    PIT_UNROLL
    for (int word = 0; word < 3; word++)
      value.word[word] = pit_straddle(value.word[word], value.word[word + 1], 1);
    value.word[3] >>= 8;
  }
}

/* Any pair, at any alignment. A slot is one element, found as if elements had one byte. */
PIT_INLINE void pit_convert_elements(const pit_rows *rows, const pit_walk_axis *axes, pit_thread at,
                                     pit_dtype to, pit_dtype from) {
  const int to_bytes = (int)PIT_DTYPE_BYTES(to), from_bytes = (int)PIT_DTYPE_BYTES(from);
  pit_slot slots[PIT_MOST_SLOTS];
  pit_chunk values[PIT_MOST_SLOTS];
  const int count = pit_find_slots(slots, rows, axes, at, 1, 1);
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    const pit_slot *slot = &slots[mine];
    values[mine] = slot->live
                       ? pit_load_element(slot->src_row + slot->start * from_bytes, from_bytes)
                       : pit_one_word(0);
  }
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    const pit_slot *slot = &slots[mine];
    if (slot->live)
      pit_store_element(slot->dst + slot->start * (to_bytes - 1),
                        pit_convert_chunk(values[mine], to, from), to_bytes);
  }
}

PIT_INLINE bool pit_convert_any_body(const pit_rows_arguments *arguments, pit_thread at,
                                     uint32_t phase, int variant) {
  (void)phase, (void)variant;
  pit_convert_elements(&arguments->rows, arguments->axes, pit_in_stretch(arguments, at),
                       arguments->dst_dtype, arguments->src_dtype);
  return false;
}

#endif
