/* The kernels for x86-64 with AVX2 and F16C. */
#include "array/convert.h"
#include "host/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <math.h>
#include <string.h>

/* Without prfchw, a prefetch for writing fetches a line that another core has read as shared, and
 * the store must ask for it again. Haswell, which lacks the instruction, ignores it. */
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,f16c,prfchw"))), apply_to = function)
#else
#pragma GCC target("avx2,f16c,prfchw")
#endif

typedef __m256i vector;

static inline __m128i load_lane(const char *src) { return _mm_loadu_si128((const void *)src); }

static inline vector load_lanes(const char *first, const char *second) {
  return _mm256_inserti128_si256(_mm256_castsi128_si256(load_lane(first)), load_lane(second), 1);
}

static inline __attribute__((always_inline)) vector zip(vector a, vector b, int run_bytes,
                                                        int half) {
  switch (run_bytes) {
  case 1: return half ? _mm256_unpackhi_epi8(a, b) : _mm256_unpacklo_epi8(a, b);
  case 2: return half ? _mm256_unpackhi_epi16(a, b) : _mm256_unpacklo_epi16(a, b);
  case 4: return half ? _mm256_unpackhi_epi32(a, b) : _mm256_unpacklo_epi32(a, b);
  default: return half ? _mm256_unpackhi_epi64(a, b) : _mm256_unpacklo_epi64(a, b);
  }
}

static void transpose_narrow(const pit_tile *tile) { pit_portable_kernels.transpose(tile); }

static inline __m256 quiet(__m256 values) {
  __m256 unordered = _mm256_cmp_ps(values, values, _CMP_UNORD_Q);
  return _mm256_or_ps(_mm256_andnot_ps(unordered, values),
                      _mm256_and_ps(unordered, _mm256_set1_ps(NAN)));
}

static int64_t widen_halves(char *dst, const char *src, int64_t count) {
  int64_t at = 0;
  for (; at + 8 <= count; at += 8)
    _mm256_storeu_ps((void *)(dst + 4 * at), quiet(_mm256_cvtph_ps(load_lane(src + 2 * at))));
  return at;
}

static int64_t narrow_halves(char *dst, const char *src, int64_t count) {
  int64_t at = 0;
  for (; at + 8 <= count; at += 8) {
    __m256 values = quiet(_mm256_loadu_ps((const void *)(src + 4 * at)));
    _mm_storeu_si128((void *)(dst + 2 * at), _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
  }
  return at;
}

#include "host/casts.h"
#include "host/loops.h"

static inline void stream_line(char *dst, const char *src) {
  vector low = ((const loose_vector *)src)[0], high = ((const loose_vector *)src)[1];
  _mm256_stream_si256((void *)dst, low);
  _mm256_stream_si256((void *)(dst + sizeof low), high);
}

/* Intel's processors read ahead only within a page, so four at once keep more lines on their way.
 * AMD's are faster with one. Gives the bytes that it took. */
static int64_t stream_pages(char *dst, const char *src, int64_t size_bytes) {
  enum { WAYS = 4, PAGE_BYTES = 4096 };
  int64_t at = 0;
  while (size_bytes - at >= WAYS * PAGE_BYTES / 2 && __builtin_cpu_is("intel")) {
    const int64_t way_bytes = pit_min((size_bytes - at) / WAYS & -PIT_LINE_BYTES, PAGE_BYTES);
    for (int64_t line = at; line < at + way_bytes; line += PIT_LINE_BYTES)
      for (int way = 0; way < WAYS; way++)
        stream_line(dst + line + way * way_bytes, src + line + way * way_bytes);
    at += WAYS * way_bytes;
  }
  return at;
}

/* Only whole lines bypass the caches: memory handles a part of a line very slowly. */
static void stream(char *dst, const char *src, int64_t size_bytes) {
  int64_t at = pit_min(-pit_address(dst) & (PIT_LINE_BYTES - 1), size_bytes);
  if (at > 0) memcpy(dst, src, (size_t)at);
  at += stream_pages(dst + at, src + at, size_bytes - at);
  for (; at + PIT_LINE_BYTES <= size_bytes; at += PIT_LINE_BYTES) stream_line(dst + at, src + at);
  if (at < size_bytes) memcpy(dst + at, src + at, (size_t)(size_bytes - at));
}

static void end_streams(void) { _mm_sfence(); }

#ifdef __clang__
#pragma clang attribute pop
#endif

const pit_host_kernels pit_avx2_kernels = {
    "AVX2",     sizeof(vector), copy_rows, gather,      transpose,
    interleave, deinterleave,   stream,    end_streams, find_cast,
};
#endif
