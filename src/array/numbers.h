/* Integer arithmetic on sizes and addresses. */
#ifndef PIT_ARRAY_NUMBERS_H
#define PIT_ARRAY_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

#define PIT_KIB ((int64_t)1 << 10)
#define PIT_MIB ((int64_t)1 << 20)
#define PIT_COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t pit_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t pit_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t pit_abs(int64_t a) { return a < 0 ? -a : a; }

/* For a >= 0 and b > 0. */
static inline int64_t pit_ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0); }
static inline int64_t pit_round_up(int64_t a, int64_t b) { return pit_ceil_div(a, b) * b; }

/* Each is false when the result does not fit. */
static inline bool pit_add(int64_t *out, int64_t a, int64_t b) {
  return !__builtin_add_overflow(a, b, out);
}
static inline bool pit_mul(int64_t *out, int64_t a, int64_t b) {
  return !__builtin_mul_overflow(a, b, out);
}

static inline int64_t pit_gcd(int64_t a, int64_t b) {
  while (b != 0) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/* The largest power of two that divides `bits`, up to the power of two `limit`. OR several numbers
 * together to get the alignment that they share. */
static inline int64_t pit_alignment(int64_t bits, int64_t limit) {
  uint64_t all = (uint64_t)(bits | limit);
  return (int64_t)(all & (~all + 1));
}

static inline int64_t pit_address(const void *pointer) { return (int64_t)(intptr_t)pointer; }

/* `pointer + offset_bytes`, also for the NULL of an empty array. */
static inline void *pit_offset(const void *pointer, int64_t offset_bytes) {
  return (void *)((uintptr_t)pointer + (uintptr_t)offset_bytes);
}

#endif
