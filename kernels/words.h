/* Loads and stores of 1 to 16 bytes. Each intrinsic has a plain-C twin for the test double. */
#ifndef PIT_KERNELS_WORDS_H
#define PIT_KERNELS_WORDS_H

#include "thread.h"

#include <string.h>

#ifdef PIT_DOUBLE
void pit_double_access(const void *address, int bytes);
void pit_double_delay_fetch(unsigned char *shared, int bytes);
void pit_double_await_fetches(void);
#define PIT_CHECK_ACCESS(address, bytes) pit_double_access(address, bytes)
#define PIT_DELAY_FETCH(shared, bytes) pit_double_delay_fetch(shared, bytes)
#else
#define PIT_CHECK_ACCESS(address, bytes) ((void)0)
#define PIT_DELAY_FETCH(shared, bytes) ((void)0)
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

PIT_INLINE void pit_store(char *address, pit_chunk value, int bytes) {
  PIT_CHECK_ACCESS(address, bytes);
#ifdef __CUDA_ARCH__
  if (bytes == 1) __stwb((uint8_t *)address, (uint8_t)value.word[0]);
  if (bytes == 2) __stwb((uint16_t *)address, (uint16_t)value.word[0]);
  if (bytes == 4) __stwb((uint32_t *)address, value.word[0]);
  if (bytes == 8) __stwb((uint2 *)address, make_uint2(value.word[0], value.word[1]));
  if (bytes == 16)
    __stwb((uint4 *)address,
           make_uint4(value.word[0], value.word[1], value.word[2], value.word[3]));
#else
  memcpy(address, &value, (size_t)bytes);
#endif
}

PIT_INLINE void pit_write_shared(unsigned char *address, pit_chunk value, int bytes) {
#ifdef __CUDA_ARCH__
  if (bytes == 1) *address = (uint8_t)value.word[0];
  if (bytes == 2) *(uint16_t *)address = (uint16_t)value.word[0];
  if (bytes == 4) *(uint32_t *)address = value.word[0];
  if (bytes == 8) *(uint2 *)address = make_uint2(value.word[0], value.word[1]);
  if (bytes == 16)
    *(uint4 *)address = make_uint4(value.word[0], value.word[1], value.word[2], value.word[3]);
#else
  if (pit_low_bits(address, (uint32_t)bytes - 1) != 0) __builtin_trap();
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

/* Turns each byte that is not 0 into 1. */
PIT_INLINE uint32_t pit_truths_of(uint32_t word) {
  return (((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) >> 7 & 0x01010101;
}

/* Sets element `index` of a chunk that started as zeros, from a value with zeros above `bytes`.
 * `index` and `bytes` are constants. */
PIT_INLINE void pit_insert(pit_chunk *chunk, int index, int bytes, pit_chunk value) {
  PIT_UNROLL
  for (int word = 0; word < (bytes + 3) / 4; word++)
    chunk->word[index * bytes / 4 + word] += value.word[word] << (index * bytes % 4 * 8);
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

/* Starts to copy an aligned chunk to shared memory, past the registers where the GPU can. */
PIT_INLINE void pit_fetch(unsigned char *shared, const char *address) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(
                   (uint32_t)__cvta_generic_to_shared(shared)),
               "l"(address));
#elif defined(__CUDA_ARCH__)
  *(uint4 *)shared = *(const uint4 *)address;
#else
  if (pit_low_bits(shared, PIT_CHUNK_BYTES - 1) != 0) __builtin_trap();
  pit_chunk value = pit_load(address, PIT_CHUNK_BYTES);
  memcpy(shared, &value, sizeof value);
  PIT_DELAY_FETCH(shared, PIT_CHUNK_BYTES);
#endif
}

/* As pit_fetch, for a word of 4 bytes or more. It goes through the first-level cache, without which
 * even whole chunks arrive more slowly when their places are scattered. */
PIT_INLINE void pit_fetch_word(unsigned char *shared, const char *address, int bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define PIT_FETCH_IF(size)                                                                         \
  if (bytes == size)                                                                               \
  asm volatile("cp.async.ca.shared.global [%0], [%1], " #size ";" ::"r"(place), "l"(address))
  uint32_t place = (uint32_t)__cvta_generic_to_shared(shared);
  PIT_FETCH_IF(4);
  PIT_FETCH_IF(8);
  PIT_FETCH_IF(16);
#undef PIT_FETCH_IF
#else
  pit_write_shared(shared, pit_load(address, bytes), bytes);
  PIT_DELAY_FETCH(shared, bytes);
#endif
}

/* As pit_fetch, for a chunk that may reach past the span. */
PIT_INLINE void pit_fetch_within(unsigned char *shared, const char *address, pit_span span) {
  PIT_NO_UNROLL
  for (int byte = 0; byte < PIT_CHUNK_BYTES; byte += 4)
    *(uint32_t *)(void *)(shared + byte) = pit_load_word_within(address + byte, span);
}

/* Waits for this thread's fetches. */
PIT_INLINE void pit_await_fetches(void) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#elif defined(PIT_DOUBLE)
  pit_double_await_fetches();
#endif
}

#endif
