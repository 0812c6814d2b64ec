/* Converts rows: a vector at a time for the common pairs, else element by element. */
#ifndef PIT_KERNELS_CONVERT_ROWS_H
#define PIT_KERNELS_CONVERT_ROWS_H

#include "array/convert.h"
#include "rows.h"

/* A pair of dtypes as one kernel variant. */
#define PIT_PAIR(to, from) ((to) << 16 | (from))

PIT_INLINE pit_chunk pit_convert_chunk(pit_chunk value, pit_dtype to, pit_dtype from) {
  pit_bits bits = {(uint64_t)value.word[1] << 32 | value.word[0],
                   (uint64_t)value.word[3] << 32 | value.word[2]};
  bits = pit_convert(bits, to, from);
  pit_chunk result = {{(uint32_t)bits.low, (uint32_t)(bits.low >> 32), (uint32_t)bits.high,
                       (uint32_t)(bits.high >> 32)}};
  return result;
}

/* The elements in a slot of a common pair: a chunk's worth on the wider side. */
PIT_INLINE int pit_pair_lanes(pit_dtype to, pit_dtype from) {
  return PIT_CHUNK_BYTES / (int)PIT_DTYPE_BYTES(to > from ? to : from);
}

/* Elements are aligned to their size on both sides. */
PIT_INLINE bool pit_convert_pair_body(const pit_rows_arguments *arguments, pit_thread at,
                                      uint32_t phase, int pair) {
  (void)phase;
  const pit_dtype to = pair >> 16, from = pair & 0xffff;
  const int to_bytes = (int)PIT_DTYPE_BYTES(to), from_bytes = (int)PIT_DTYPE_BYTES(from);
  const int lanes = pit_pair_lanes(to, from), slot_bytes = lanes * to_bytes;
  pit_slot slots[PIT_MOST_SLOTS];
  pit_chunk values[PIT_MOST_SLOTS][4];
  const int count =
      pit_find_slots(slots, &arguments->rows, arguments->axes, at, slot_bytes, to_bytes);
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    const pit_slot *slot = &slots[mine];
    const char *src =
        slot->src_row + (uint64_t)slot->start / (uint64_t)to_bytes * (uint64_t)from_bytes;
    PIT_UNROLL
    for (int lane = 0; lane < lanes; lane++) {
      bool wanted = slot->live && (lane == 0 || !slot->edge);
      values[mine][lane] = wanted ? pit_load(src + lane * from_bytes, from_bytes) : pit_one_word(0);
    }
  }
  PIT_UNROLL
  for (int mine = 0; mine < count; mine++) {
    const pit_slot *slot = &slots[mine];
    if (!slot->live) continue;
    pit_chunk result = pit_one_word(0);
    PIT_UNROLL
    for (int lane = 0; lane < lanes; lane++)
      pit_insert(&result, lane, to_bytes, pit_convert_chunk(values[mine][lane], to, from));
    pit_store_slot(slot, result, slot_bytes, to_bytes);
  }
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
PIT_INLINE bool pit_convert_any_body(const pit_rows_arguments *arguments, pit_thread at,
                                     uint32_t phase, int variant) {
  (void)phase, (void)variant;
  const pit_dtype to = arguments->dst_dtype, from = arguments->src_dtype;
  const int to_bytes = (int)PIT_DTYPE_BYTES(to), from_bytes = (int)PIT_DTYPE_BYTES(from);
  pit_slot slots[PIT_MOST_SLOTS];
  pit_chunk values[PIT_MOST_SLOTS];
  const int count = pit_find_slots(slots, &arguments->rows, arguments->axes, at, 1, 1);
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
  return false;
}

#endif
