/* The copying loops of pit_host_kernels, compiled once for each instruction set. The includer
 * defines `vector`, of one or two lanes, and
 *
 *   vector load_lanes(const char *first, const char *second)   one lane from each address
 *   vector zip(vector a, vector b, int run_bytes, int half)    in each lane, alternates the runs
 *                                                              of one half of a and of b
 *   void transpose_narrow(const pit_tile *tile)                for tiles too small for `vector` */
#ifndef PIT_HOST_LOOPS_H
#define PIT_HOST_LOOPS_H

#include "host/kernels.h"

#include <string.h>

/* Each of these is inlined with constant sizes, which is what makes it fast. */
#define SPECIALISED static inline __attribute__((always_inline))
#define PIT_UNROLL _Pragma("GCC unroll 16")
#define FOUR_AT_A_TIME _Pragma("GCC unroll 4")
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

typedef vector loose_vector __attribute__((aligned(1), may_alias));

/* ---- Runs of any size ---- */

/* Through `vector`, since compilers split a plain memcpy into narrower words than they could. */
SPECIALISED void copy_word(char *dst, const char *src, int word_bytes) {
  if (word_bytes < (int)sizeof(vector)) {
    memcpy(dst, src, (size_t)word_bytes);
    return;
  }
  PIT_UNROLL
  for (int at = 0; at < word_bytes; at += (int)sizeof(vector))
    *(loose_vector *)(dst + at) = *(const loose_vector *)(src + at);
}

/* A word of 0 bytes stands for a loop. Other runs are one word, or two that overlap. Unless it is
 * tiny, the run `ahead_bytes` further on is prefetched, on one side. */
SPECIALISED void copy_run(char *dst, const char *src, int64_t run_bytes, int word_bytes,
                          int64_t ahead_bytes, bool ahead_in_dst) {
  const char *prefetched = ahead_in_dst ? dst : src;
  if (word_bytes == 0) {
    int64_t last = run_bytes - PIT_LINE_BYTES;
    for (int64_t at = 0; at < last; at += PIT_LINE_BYTES) {
      pit_prefetch(prefetched, at + ahead_bytes, ahead_in_dst);
      copy_word(dst + at, src + at, PIT_LINE_BYTES);
    }
    pit_prefetch(prefetched, last + ahead_bytes, ahead_in_dst);
    pit_prefetch(prefetched, run_bytes - 1 + ahead_bytes, ahead_in_dst);
    copy_word(dst + last, src + last, PIT_LINE_BYTES);
    return;
  }
  if (word_bytes >= PIT_LANE_BYTES) pit_prefetch(prefetched, ahead_bytes, ahead_in_dst);
  copy_word(dst, src, word_bytes);
  if (__builtin_constant_p(run_bytes) && run_bytes == word_bytes) return;
  copy_word(dst + run_bytes - word_bytes, src + run_bytes - word_bytes, word_bytes);
}

/* Calls loop(work, run_bytes, word_bytes) with as much as possible constant. */
#define FOR_RUN_SIZE(loop, work, run_bytes)                                                        \
  switch (run_bytes) {                                                                             \
  case 1: loop(work, 1, 1); break;                                                                 \
  case 2: loop(work, 2, 2); break;                                                                 \
  case 3: loop(work, 3, 2); break;                                                                 \
  case 4: loop(work, 4, 4); break;                                                                 \
  case 8: loop(work, 8, 8); break;                                                                 \
  case 16: loop(work, 16, 16); break;                                                              \
  default:                                                                                         \
    if ((run_bytes) < 8)                                                                           \
      loop(work, run_bytes, 4);                                                                    \
    else if ((run_bytes) < 16)                                                                     \
      loop(work, run_bytes, 8);                                                                    \
    else if ((run_bytes) <= 32)                                                                    \
      loop(work, run_bytes, 16);                                                                   \
    else if ((run_bytes) <= 64)                                                                    \
      loop(work, run_bytes, 32);                                                                   \
    else                                                                                           \
      loop(work, run_bytes, 0);                                                                    \
  }

/* The same for the sizes that vectors shuffle: loop(work, run_bytes). */
#define FOR_WORD_SIZE(loop, work, run_bytes)                                                       \
  switch (run_bytes) {                                                                             \
  case 1: loop(work, 1); break;                                                                    \
  case 2: loop(work, 2); break;                                                                    \
  case 4: loop(work, 4); break;                                                                    \
  default: loop(work, 8);                                                                          \
  }

/* ---- Rows ---- */

/* Stores complete in order, so each one that misses the cache would hold up the rest. */
SPECIALISED void copy_spaced(pit_rows rows, int64_t run_bytes, int word_bytes) {
  int ahead_rows = 512 / (word_bytes ? word_bytes : (int)run_bytes) + 1;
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

SPECIALISED void shuffle_planes(char *restrict dst, const char *restrict src, pit_planes work,
                                int planes, bool to_records, int run_bytes) {
  INDEPENDENT
  for (int64_t at = 0; at < work.count; at++) {
    PIT_UNROLL
    for (int plane = 0; plane < planes; plane++) {
      int64_t in_record = (at * planes + plane) * run_bytes;
      int64_t in_plane = plane * work.plane_stride + at * run_bytes;
      memcpy(dst + (to_records ? in_record : in_plane), src + (to_records ? in_plane : in_record),
             (size_t)run_bytes);
    }
  }
}

SPECIALISED void shuffle_any_planes(pit_planes work, bool to_records, int run_bytes) {
  switch (work.planes) {
  case 2: shuffle_planes(work.dst, work.src, work, 2, to_records, run_bytes); break;
  case 3: shuffle_planes(work.dst, work.src, work, 3, to_records, run_bytes); break;
  default: shuffle_planes(work.dst, work.src, work, PIT_MAX_PLANES, to_records, run_bytes);
  }
}

SPECIALISED void to_records(pit_planes work, int run_bytes) {
  shuffle_any_planes(work, true, run_bytes);
}

SPECIALISED void to_planes(pit_planes work, int run_bytes) {
  shuffle_any_planes(work, false, run_bytes);
}

static void interleave(const pit_planes *work) { FOR_WORD_SIZE(to_records, *work, work->run_bytes) }

static void deinterleave(const pit_planes *work){FOR_WORD_SIZE(to_planes, *work, work->run_bytes)}

/* ---- Tiles ---- */

SPECIALISED void gather_runs(pit_tile tile, int64_t run_bytes, int word_bytes) {
  if (tile.width < 8 && word_bytes != 0) { /* A short inner loop would cost more than its runs. */
    for (int64_t x = 0; x < tile.width; x++) {
      char *dst = tile.dst + x * tile.dst_step;
      const char *src = tile.src + tile.src_columns[x];
      FOUR_AT_A_TIME
      for (int64_t y = 0; y < tile.height; y++)
        copy_run(dst + tile.dst_rows[y], src + tile.src_rows[y], run_bytes, word_bytes,
                 tile.ahead_bytes, false);
    }
    return;
  }
  for (int64_t y = 0; y < tile.height; y++) {
    char *dst = tile.dst + tile.dst_rows[y];
    const char *src = tile.src + tile.src_rows[y];
    FOUR_AT_A_TIME
    for (int64_t x = 0; x < tile.width; x++)
      copy_run(dst + x * tile.dst_step, src + tile.src_columns[x], run_bytes, word_bytes,
               tile.ahead_bytes, false);
  }
}

static void gather(const pit_tile *tile){FOR_RUN_SIZE(gather_runs, *tile, tile->run_bytes)}

/* Turns one square in each lane: as many perfect shuffles as its side has bits. */
SPECIALISED void transpose_squares(const pit_tile *tile, int64_t x, int64_t y, int run_bytes) {
  const int side = PIT_LANE_BYTES / run_bytes;
  const int last_lane = (int)sizeof(vector) / run_bytes - side;
  const char *src = tile->src + y * run_bytes;
  char *dst = tile->dst + x * run_bytes;
  vector lines[PIT_LANE_BYTES], zipped[PIT_LANE_BYTES];
  PIT_UNROLL
  for (int at = 0; at < side; at++)
    lines[at] =
        load_lanes(src + tile->src_columns[x + at], src + tile->src_columns[x + last_lane + at]);
  PIT_UNROLL
  for (int bit = 0; bit < __builtin_ctz((unsigned)side); bit++) {
    PIT_UNROLL
    for (int at = 0; at < side; at++)
      zipped[at] = zip(lines[at / 2], lines[at / 2 + side / 2], run_bytes, at % 2);
    PIT_UNROLL
    for (int at = 0; at < side; at++) lines[at] = zipped[at];
  }
  PIT_UNROLL
  for (int at = 0; at < side; at++) *(loose_vector *)(dst + tile->dst_rows[y + at]) = lines[at];
}

/* A cache line of each side, or what the tile has left. The last squares overlap their neighbours.
 */
SPECIALISED void transpose_lines(const pit_tile *tile, int64_t left, int64_t top, int run_bytes) {
  const int64_t line = PIT_LINE_BYTES / run_bytes;
  const int64_t across = (int64_t)sizeof(vector) / run_bytes, down = PIT_LANE_BYTES / run_bytes;
  int64_t right = pit_min(left + line, tile->width), bottom = pit_min(top + line, tile->height);
  if (run_bytes >= 4 && tile->distance != PIT_FAR && right - left == line && bottom - top == line) {
    PIT_UNROLL /* Small squares cost less than the loops around them. */
    for (int64_t y = 0; y < line; y += down) {
      PIT_UNROLL
      for (int64_t x = 0; x < line; x += across)
        transpose_squares(tile, left + x, top + y, run_bytes);
    }
    return;
  }
  for (int64_t x = left; x < right; x += across)
    for (int64_t y = top; y < bottom; y += down)
      transpose_squares(tile, pit_min(x, tile->width - across), pit_min(y, tile->height - down),
                        run_bytes);
}

/* Within a core's caches it is the stores that wait, so this follows the destination's rows. */
SPECIALISED void transpose_by_rows(pit_tile tile, int run_bytes) {
  const int64_t line = PIT_LINE_BYTES / run_bytes;
  for (int64_t top = 0; top < tile.height; top += line) {
    for (int64_t left = 0; left < tile.width; left += line) {
      if (tile.distance == PIT_IN_CORE_CACHE && left + line < tile.width)
        for (int64_t y = top; y < pit_min(top + line, tile.height); y++)
          pit_prefetch(tile.dst, tile.dst_rows[y] + (left + 2 * line) * run_bytes - 1, true);
      transpose_lines(&tile, left, top, run_bytes);
    }
  }
}

/* Memory is fast only for long reads, so this follows a strip of the source's columns, and
 * prefetches the next strip as it goes. */
SPECIALISED void transpose_by_columns(pit_tile tile, int run_bytes) {
  const int64_t line = PIT_LINE_BYTES / run_bytes;
  for (int64_t left = 0; left < tile.width; left += line) {
    int64_t next = left + line < tile.width ? left + line : 0;
    int64_t ahead_bytes = next == 0 ? tile.ahead_bytes : 0;
    for (int64_t top = 0; top < tile.height; top += line) {
      for (int64_t x = next; x < pit_min(next + line, tile.width); x++) {
        int64_t column = tile.src_columns[x] + ahead_bytes;
        pit_prefetch(tile.src, column + top * run_bytes, false);
        if (top + line >= tile.height)
          pit_prefetch(tile.src, column + tile.height * run_bytes - 1, false);
      }
      transpose_lines(&tile, left, top, run_bytes);
    }
  }
}

static void transpose(const pit_tile *tile) {
  if (tile->width * tile->run_bytes < (int64_t)sizeof(vector) ||
      tile->height * tile->run_bytes < PIT_LANE_BYTES) {
    transpose_narrow(tile);
  } else if (tile->distance == PIT_FAR) {
    FOR_WORD_SIZE(transpose_by_columns, *tile, tile->run_bytes)
  } else {
    FOR_WORD_SIZE(transpose_by_rows, *tile, tile->run_bytes)
  }
}

#endif
