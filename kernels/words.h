/* Loads and stores of 1 to 16 bytes. Each intrinsic has a plain-C twin for the test double. */
#ifndef PIT_KERNELS_WORDS_H
#define PIT_KERNELS_WORDS_H

#include "thread.h"

#include <string.h>

#ifdef PIT_DOUBLE
void pit_double_access(const void *address, int bytes);
#define PIT_CHECK_ACCESS(address, bytes) pit_double_access(address, bytes)
#else
#define PIT_CHECK_ACCESS(address, bytes) ((void)0)
#endif

enum { PIT_CHUNK_BYTES = 16 };

/* Up to 16 bytes in registers, low bytes first. Index it with constants only. */
typedef struct {
  uint32_t word[4];
} pit_chunk;

PIT_INLINE uint32_t pit_low_bits(const void *address, uint32_t mask) {
  return (uint32_t)(uintptr_t)address & mask;
}

/* `address` is aligned to `bytes`, a constant power of two. It may be in shared memory. */
PIT_INLINE pit_chunk pit_read(const void *address, int bytes) {
  pit_chunk value = {{0, 0, 0, 0}};
#ifdef __CUDA_ARCH__
  if (bytes == 1) value.word[0] = *(const uint8_t *)address;
  if (bytes == 2) value.word[0] = *(const uint16_t *)address;
  if (bytes == 4) value.word[0] = *(const uint32_t *)address;
  if (bytes == 8) {
    uint2 pair = *(const uint2 *)address;
    value = {{pair.x, pair.y, 0, 0}};
  }
  if (bytes == 16) {
    uint4 quad = *(const uint4 *)address;
    value = {{quad.x, quad.y, quad.z, quad.w}};
  }
#else
  if (pit_low_bits(address, (uint32_t)bytes - 1) != 0) __builtin_trap();
  memcpy(&value, address, (size_t)bytes);
#endif
  return value;
}

/* The same from global memory. */
PIT_INLINE pit_chunk pit_load(const char *address, int bytes) {
  PIT_CHECK_ACCESS(address, bytes);
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
#endif
  return pit_read(address, bytes);
}

#ifndef PIT_ST
#define PIT_ST __stwb
#endif
PIT_INLINE void pit_store(char *address, pit_chunk value, int bytes) {
  PIT_CHECK_ACCESS(address, bytes);
#ifdef __CUDA_ARCH__
  if (bytes == 1) PIT_ST((uint8_t *)address, (uint8_t)value.word[0]);
  if (bytes == 2) PIT_ST((uint16_t *)address, (uint16_t)value.word[0]);
  if (bytes == 4) PIT_ST((uint32_t *)address, value.word[0]);
  if (bytes == 8) PIT_ST((uint2 *)address, make_uint2(value.word[0], value.word[1]));
  if (bytes == 16)
    PIT_ST((uint4 *)address,
           make_uint4(value.word[0], value.word[1], value.word[2], value.word[3]));
#else
  memcpy(address, &value, (size_t)bytes);
#endif
}

PIT_INLINE pit_chunk pit_one_word(uint32_t word) {
  pit_chunk value = {{word, 0, 0, 0}};
  return value;
}

/* The word that starts `bytes` (0 to 3) into `low` and goes on in `high`. */
PIT_INLINE uint32_t pit_straddle(uint32_t low, uint32_t high, uint32_t bytes) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, bytes * 8);
#else
  return (uint32_t)(((uint64_t)high << 32 | low) >> (bytes * 8));
#endif
}

/* Element `index` of a chunk of elements of `bytes` each. Both are constants. */
PIT_INLINE pit_chunk pit_extract(pit_chunk chunk, int index, int bytes) {
  int first = index * bytes / 4;
  if (bytes == 16) return chunk;
  pit_chunk value = pit_one_word(chunk.word[first] >> (index * bytes % 4 * 8));
  if (bytes == 8) value.word[1] = chunk.word[first + 1];
  return value;
}

/* Its inverse, for a chunk that started as zeros and a value with zeros above `bytes`. */
PIT_INLINE void pit_insert(pit_chunk *chunk, int index, int bytes, pit_chunk value) {
  PIT_UNROLL
  for (int word = 0; word < (bytes + 3) / 4; word++)
    chunk->word[index * bytes / 4 + word] += value.word[word] << (index * bytes % 4 * 8);
}

/* Stores bytes [low, high) of the word that holds byte `inside`, unless that is all of it. */
PIT_INLINE void pit_store_ragged_word(char *address, pit_chunk value, int inside, int low, int high,
                                      int grain) {
  int first = inside & ~3;
  if (first >= low && first + 4 <= high) return;
  uint32_t lower = inside & 4 ? value.word[1] : value.word[0];
  uint32_t upper = inside & 4 ? value.word[3] : value.word[2];
  uint32_t word = inside & 8 ? upper : lower;
  PIT_UNROLL
  for (int byte = 0; byte < 4; byte += grain)
    if (first + byte >= low && first + byte < high)
      pit_store(address + first + byte, pit_one_word(word >> (byte * 8)), grain);
}

/* Stores those bytes of an aligned chunk that lie in [low, high), of which there are some. Either
 * bound may lie outside the chunk. Both are multiples of `grain`, a constant. */
PIT_INLINE void pit_store_part(char *address, pit_chunk value, int low, int high, int grain) {
  if (grain == PIT_CHUNK_BYTES || (low <= 0 && high >= PIT_CHUNK_BYTES)) {
    pit_store(address, value, PIT_CHUNK_BYTES);
    return;
  }
  const int step = grain < 4 ? 4 : grain;
  PIT_UNROLL
  for (int byte = 0; byte < PIT_CHUNK_BYTES; byte += step)
    if (byte >= low && byte + step <= high)
      pit_store(address + byte, pit_extract(value, byte / step, step), step);
  if (grain >= 4) return;
  if (low > 0) pit_store_ragged_word(address, value, low, low, high, grain);
  if (high < PIT_CHUNK_BYTES && (low <= 0 || (high - 1) / 4 != low / 4))
    pit_store_ragged_word(address, value, high - 1, low, high, grain);
}

/* Addresses that may be read: from the source's first byte to its last. */
typedef struct {
  uintptr_t low, high;
} pit_span;

PIT_INLINE bool pit_span_holds(pit_span span, const char *address, int bytes) {
  return (uintptr_t)address >= span.low && (uintptr_t)address + (uintptr_t)bytes <= span.high;
}

/* An aligned word that may reach past the span; the bytes out there are not touched. */
PIT_INLINE uint32_t pit_load_word_within(const char *address, pit_span span) {
  if (pit_span_holds(span, address, 4)) return pit_load(address, 4).word[0];
  uint32_t word = 0;
  PIT_NO_UNROLL
  for (int byte = 0; byte < 4; byte++)
    if (pit_span_holds(span, address + byte, 1))
      word |= pit_load(address + byte, 1).word[0] << (byte * 8);
  return word;
}

#ifndef PIT_PF
#define PIT_PF ""
#endif
/* Starts to copy an aligned chunk to shared memory, past the registers where the GPU can. */
PIT_INLINE void pit_fetch(unsigned char *shared, const char *address) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global" PIT_PF
               " [%0], [%1], 16;" ::"r"((uint32_t)__cvta_generic_to_shared(shared)),
               "l"(address));
#elif defined(__CUDA_ARCH__)
  *(uint4 *)shared = *(const uint4 *)address;
#else
  if (pit_low_bits(shared, PIT_CHUNK_BYTES - 1) != 0) __builtin_trap();
  pit_chunk value = pit_load(address, PIT_CHUNK_BYTES);
  memcpy(shared, &value, sizeof value);
#endif
}

/* Waits for this thread's fetches. */
PIT_INLINE void pit_await_fetches(void) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

#endif
