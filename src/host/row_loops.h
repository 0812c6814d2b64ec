/* For loops.h: rows of runs, and records to and from planes. */
#ifndef PIT_HOST_ROW_LOOPS_H
#define PIT_HOST_ROW_LOOPS_H

#include "host/run_loops.h"

/* ---- Rows ---- */

SPECIALISED void copy_spaced(pit_rows rows, int64_t run_bytes, int word_bytes) {
  int ahead_rows = STORES_AHEAD_BYTES / (word_bytes ? word_bytes : (int)run_bytes) + 1;
  FOUR_AT_A_TIME
  for (int64_t row = 0; row < rows.count; row++)
    copy_run(rows.dst + row * rows.dst_stride, rows.src + row * rows.src_stride, run_bytes,
             word_bytes, ahead_rows * rows.dst_stride, true);
}

/* With a constant step the compiler makes vector code of this. */
SPECIALISED void pack_words(char *restrict dst, const char *restrict src, int64_t count, int step,
                            int run_bytes) {
  for (int64_t at = 0; at < count; at++)
    memcpy(dst + at * run_bytes, src + at * step * run_bytes, (size_t)run_bytes);
}

SPECIALISED void pack_rows(pit_rows rows, int run_bytes) {
  if (rows.src_stride == 0)
    pack_words(rows.dst, rows.src, rows.count, 0, run_bytes);
  else if (rows.src_stride == -run_bytes)
    pack_words(rows.dst, rows.src, rows.count, -1, run_bytes);
  else if (rows.src_stride == 2 * (int64_t)run_bytes)
    pack_words(rows.dst, rows.src, rows.count, 2, run_bytes);
  else
    copy_spaced(rows, run_bytes, run_bytes);
}

static void copy_rows(const pit_rows *rows) {
  int64_t run_bytes = rows->run_bytes;
  if (rows->dst_stride == run_bytes && pit_is_word(run_bytes)) {
    FOR_WORD_SIZE(pack_rows, *rows, run_bytes)
  } else {
    FOR_RUN_SIZE(copy_spaced, *rows, run_bytes)
  }
}

/* ---- Planes ---- */

SPECIALISED void shuffle_records(char *restrict dst, const char *restrict src, int64_t plane_stride,
                                 int64_t first, int64_t count, int planes, bool to_records,
                                 int run_bytes) {
  INDEPENDENT
  for (int64_t at = first; at < first + count; at++) {
    UNROLLED
    for (int plane = 0; plane < planes; plane++) {
      int64_t in_record = (at * planes + plane) * run_bytes;
      int64_t in_plane = plane * plane_stride + at * run_bytes;
      memcpy(dst + (to_records ? in_record : in_plane), src + (to_records ? in_plane : in_record),
             (size_t)run_bytes);
    }
  }
}

/* The processor prefetches one stream of stores well enough, but not several. */
SPECIALISED void shuffle_planes(pit_planes work, int planes, bool to_records, int run_bytes) {
  const int64_t step = 2 * PIT_LINE_BYTES / run_bytes;
  int64_t at = 0;
  for (; !to_records && at + step <= work.count; at += step) {
    for (int plane = 0; plane < planes; plane++) {
      int64_t ahead = plane * work.plane_stride + at * run_bytes + STORES_AHEAD_BYTES;
      pit_prefetch_line(work.dst, ahead, true);
      pit_prefetch_line(work.dst, ahead + PIT_LINE_BYTES, true);
    }
    shuffle_records(work.dst, work.src, work.plane_stride, at, step, planes, false, run_bytes);
  }
  shuffle_records(work.dst, work.src, work.plane_stride, at, work.count - at, planes, to_records,
                  run_bytes);
}

SPECIALISED void shuffle_any_planes(pit_planes work, bool to_records, int run_bytes) {
  switch (work.planes) {
  case 2: shuffle_planes(work, 2, to_records, run_bytes); break;
  case 3: shuffle_planes(work, 3, to_records, run_bytes); break;
  default: shuffle_planes(work, PIT_MAX_PLANES, to_records, run_bytes);
  }
}

SPECIALISED void to_records(pit_planes work, int run_bytes) {
  shuffle_any_planes(work, true, run_bytes);
}

SPECIALISED void to_planes(pit_planes work, int run_bytes) {
  shuffle_any_planes(work, false, run_bytes);
}

static void interleave(const pit_planes *work) { FOR_WORD_SIZE(to_records, *work, work->run_bytes) }

static void deinterleave(const pit_planes *work) {
  FOR_WORD_SIZE(to_planes, *work, work->run_bytes)
}

#endif
