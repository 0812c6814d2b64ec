/* The kernels for any processor: C with the compiler's generic 16-byte vectors. */
#include "host/kernels.h"

#include <string.h>

typedef uint8_t vector __attribute__((vector_size(PIT_LANE_BYTES)));

static inline vector load_lanes(const char *first, const char *second) {
  (void)second;
  vector lane;
  memcpy(&lane, first, sizeof lane);
  return lane;
}

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vector){__VA_ARGS__})
#endif

/* Where byte `at` of a zip comes from, among the 32 bytes of its operands. */
#define PICK(at, run, half)                                                                        \
  ((at) / (run) % 2 * 16 + (half)*8 + (at) / (2 * (run)) * (run) + (at) % (run))
#define PICK4(at, ...)                                                                             \
  PICK(at, __VA_ARGS__), PICK((at) + 1, __VA_ARGS__), PICK((at) + 2, __VA_ARGS__),                 \
      PICK((at) + 3, __VA_ARGS__)
#define ZIP(...)                                                                                   \
  SHUFFLE(a, b, PICK4(0, __VA_ARGS__), PICK4(4, __VA_ARGS__), PICK4(8, __VA_ARGS__),               \
          PICK4(12, __VA_ARGS__))

static inline __attribute__((always_inline)) vector zip(vector a, vector b, int run_bytes,
                                                        int half) {
  switch (run_bytes) {
  case 1: return half ? ZIP(1, 1) : ZIP(1, 0);
  case 2: return half ? ZIP(2, 1) : ZIP(2, 0);
  case 4: return half ? ZIP(4, 1) : ZIP(4, 0);
  default: return half ? ZIP(8, 1) : ZIP(8, 0);
  }
}

static void transpose_narrow(const pit_tile *tile) { pit_portable_kernels.gather(tile); }

#define widen_halves(dst, src, count) 0
#define narrow_halves(dst, src, count) 0

#include "host/casts.h"
#include "host/loops.h"

static void stream(char *dst, const char *src, int64_t size_bytes) {
  memcpy(dst, src, (size_t)size_bytes);
}

static void end_streams(void) {}

const pit_host_kernels pit_portable_kernels = {
    "portable", sizeof(vector), copy_rows, gather,      transpose,
    interleave, deinterleave,   stream,    end_streams, find_cast,
};

const pit_host_kernels *pit_best_kernels(void) {
#ifdef __x86_64__
  /* Every processor with AVX2 has F16C too. */
  if (__builtin_cpu_supports("avx2")) return &pit_avx2_kernels;
#endif
  return &pit_portable_kernels;
}
