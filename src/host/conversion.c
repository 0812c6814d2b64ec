#include "host/conversion.h"

#include "array/convert.h"

#include <stdalign.h>

#ifdef __x86_64__
#include <xmmintrin.h>

void pit_enter_default_float_mode(pit_float_mode *saved) {
  *saved = _mm_getcsr();
  _mm_setcsr(_MM_MASK_MASK | (*saved & _MM_EXCEPT_MASK));
}

void pit_restore_float_mode(const pit_float_mode *saved) { _mm_setcsr(*saved); }
#else
void pit_enter_default_float_mode(pit_float_mode *saved) {
  fegetenv(saved);
  fesetenv(FE_DFL_ENV);
}

void pit_restore_float_mode(const pit_float_mode *saved) { fesetenv(saved); }
#endif

/* The next type on the way between two that have no cast. */
static pit_dtype stopover(pit_dtype to, pit_dtype from) {
  if (from == PIT_F16 || from == PIT_BF16) return PIT_F32;
  if (PIT_DTYPE_KIND(to) == PIT_KIND_COMPLEX) return pit_part_dtype(to);
  if (from == PIT_F64) return PIT_ODD_F32;
  return PIT_DTYPE_BYTES(from) <= 2 ? PIT_F32 : PIT_F64;
}

void pit_plan_conversion(pit_conversion *conversion, const pit_host_kernels *kernels, pit_dtype to,
                         pit_dtype from) {
  conversion->parts = PIT_DTYPE_KIND(from) == PIT_KIND_COMPLEX ? 2 : 1;
  if (conversion->parts == 2) {
    to = pit_part_dtype(to);
    from = pit_part_dtype(from);
  }
  conversion->dst_part_bytes = PIT_DTYPE_BYTES(to);
  conversion->src_part_bytes = PIT_DTYPE_BYTES(from);
  conversion->cast_count = 0;
  while (from != to) {
    pit_dtype next = kernels->find_cast(to, from) ? to : stopover(to, from);
    conversion->casts[conversion->cast_count++] = kernels->find_cast(next, from);
    from = next == PIT_ODD_F32 ? PIT_F32 : next;
  }
}

void pit_run_conversion(const pit_conversion *conversion, char *dst, const char *src,
                        int64_t count) {
  enum { PIECE = 256 };
  alignas(PIT_LINE_BYTES) char between[2][PIECE * sizeof(double)];
  int last = conversion->cast_count - 1;
  int64_t parts = count * conversion->parts, piece = last == 0 ? parts : PIECE;
  for (int64_t at = 0; at < parts; at += piece) {
    const char *from = src + at * conversion->src_part_bytes;
    for (int step = 0; step <= last; step++) {
      char *to = step == last ? dst + at * conversion->dst_part_bytes : between[step];
      conversion->casts[step](to, from, pit_min(piece, parts - at));
      from = to;
    }
  }
}
