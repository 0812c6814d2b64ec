/* For loops.h: gathers and transposes of a tile. */
#ifndef PIT_HOST_TILE_LOOPS_H
#define PIT_HOST_TILE_LOOPS_H

#include "host/run_loops.h"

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

static void gather_exactly(const pit_tile *tile){FOR_RUN_SIZE(gather_runs, *tile, tile->run_bytes)}

/* Copies each run as one wider word. What it reads too much is the run below, and what it writes
 * too much is put right by the next run; so this is not for the last row or the last column. */
SPECIALISED void gather_widened(pit_tile tile, int64_t run_bytes, int word_bytes) {
  for (int64_t y = 0; y < tile.height; y++) {
    char *dst = tile.dst + tile.dst_rows[y];
    const char *src = tile.src + tile.src_rows[y];
    int64_t x = 0;
    if (y + 1 < tile.height && tile.src_rows[y + 1] == tile.src_rows[y] + run_bytes) {
      FOUR_AT_A_TIME
      for (; x < tile.width - 1; x++)
        copy_word(dst + x * run_bytes, src + tile.src_columns[x], word_bytes);
    }
    for (; x < tile.width; x++)
      copy_run(dst + x * run_bytes, src + tile.src_columns[x], run_bytes, word_bytes / 2, 0, false);
  }
}

static void gather(const pit_tile *tile) {
  int64_t run_bytes = tile->run_bytes;
  if (pit_is_word(run_bytes) || run_bytes >= PIT_LANE_BYTES || tile->dst_step != run_bytes ||
      tile->width < 8)
    gather_exactly(tile);
  else if (run_bytes == 3)
    gather_widened(*tile, 3, 4);
  else if (run_bytes < 8)
    gather_widened(*tile, run_bytes, 8);
  else
    gather_widened(*tile, run_bytes, 16);
}

/* Turns one square in each lane: as many perfect shuffles as its side has bits. Stores the first
 * `rows`. */
SPECIALISED void transpose_squares(const pit_tile *tile, int64_t x, int64_t y, int64_t rows,
                                   int run_bytes) {
  const int side = PIT_LANE_BYTES / run_bytes;
  const int last_lane = (int)sizeof(vector) / run_bytes - side;
  const char *src = tile->src + y * run_bytes;
  char *dst = tile->dst + x * run_bytes;
  vector lines[PIT_LANE_BYTES], zipped[PIT_LANE_BYTES];
  UNROLLED
  for (int at = 0; at < side; at++)
    lines[at] =
        load_lanes(src + tile->src_columns[x + at], src + tile->src_columns[x + last_lane + at]);
  UNROLLED
  for (int bit = 0; bit < __builtin_ctz((unsigned)side); bit++) {
    UNROLLED
    for (int at = 0; at < side; at++)
      zipped[at] = zip(lines[at / 2], lines[at / 2 + side / 2], run_bytes, at % 2);
    UNROLLED
    for (int at = 0; at < side; at++) lines[at] = zipped[at];
  }
  UNROLLED
  for (int at = 0; at < side; at++)
    if (at < rows) *(loose_vector *)(dst + tile->dst_rows[y + at]) = lines[at];
}

/* A cache line of each side, or what the tile has left. The last squares overlap their neighbours.
 */
SPECIALISED void transpose_lines(const pit_tile *tile, int64_t left, int64_t top, int run_bytes) {
  const int64_t line = PIT_LINE_BYTES / run_bytes;
  const int64_t across = (int64_t)sizeof(vector) / run_bytes, down = PIT_LANE_BYTES / run_bytes;
  int64_t right = pit_min(left + line, tile->width), bottom = pit_min(top + line, tile->height);
  for (int64_t x = left; x < right; x += across)
    for (int64_t y = top; y < bottom; y += down)
      transpose_squares(tile, pit_min(x, tile->width - across), pit_min(y, tile->height - down),
                        down, run_bytes);
}

/* Asks for the lines at `x` of a band of rows. Past the band's end, those of the next band. */
SPECIALISED void prefetch_band(const pit_tile *tile, int64_t x, int64_t top, int64_t rows,
                               int run_bytes) {
  int64_t end = tile->width + PIT_LINE_BYTES / run_bytes;
  if (x >= end) {
    x -= end;
    top = pit_min(top + rows, tile->height - rows);
  }
  UNROLLED
  for (int64_t y = 0; y < rows; y++)
    pit_prefetch_line(tile->dst, tile->dst_rows[top + y] + x * run_bytes, true);
}

/* Within a core's caches it is the stores that wait, so this follows a band of the destination's
 * rows, `squares` high. Offsets are copied out of the tables, which any store might change for all
 * that the compiler knows. */
SPECIALISED void transpose_bands(pit_tile tile, int squares, bool prefetches, int run_bytes) {
  const int64_t line = PIT_LINE_BYTES / run_bytes, across = (int64_t)sizeof(vector) / run_bytes;
  const int64_t down = PIT_LANE_BYTES / run_bytes, rows = squares * down;
  int64_t dst_rows[2 * PIT_LANE_BYTES], src_columns[sizeof(vector)];
  pit_tile part = {.dst_rows = dst_rows, .src_columns = src_columns};
  for (int64_t top = 0; top < tile.height; top += rows) {
    int64_t y = pit_min(top, tile.height - rows);
    for (int at = 0; at < rows; at++) dst_rows[at] = tile.dst_rows[y + at];
    part.src = tile.src + y * run_bytes;
    for (int64_t left = 0; left < tile.width; left += across) {
      int64_t x = pit_min(left, tile.width - across);
      if (prefetches && left % line == 0) prefetch_band(&tile, left + 3 * line, y, rows, run_bytes);
      UNROLLED
      for (int at = 0; at < across; at++) src_columns[at] = tile.src_columns[x + at];
      part.dst = tile.dst + x * run_bytes;
      UNROLLED
      for (int64_t at = 0; at < rows; at += down) transpose_squares(&part, 0, at, down, run_bytes);
    }
  }
}

/* A higher band returns to each line of the source less often. */
SPECIALISED void transpose_by_rows(pit_tile tile, int run_bytes) {
  if (tile.distance == PIT_IN_FIRST_CACHE)
    transpose_bands(tile, 1, false, run_bytes);
  else if (tile.height < 2 * PIT_LANE_BYTES / run_bytes)
    transpose_bands(tile, 1, true, run_bytes);
  else
    transpose_bands(tile, 2, true, run_bytes);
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
        pit_prefetch_line(tile.src, column + top * run_bytes, false);
        if (top + line >= tile.height)
          pit_prefetch_line(tile.src, column + tile.height * run_bytes - 1, false);
      }
      transpose_lines(&tile, left, top, run_bytes);
    }
  }
}

/* Columns shorter than a lane are read together with the start of their neighbours, except for the
 * last few, which have too little after them. */
SPECIALISED void transpose_short_columns(pit_tile tile, int run_bytes) {
  const int64_t across = (int64_t)sizeof(vector) / run_bytes;
  int64_t column_bytes = tile.height * run_bytes;
  int64_t width = tile.width - (PIT_LANE_BYTES - 1) / column_bytes;
  if (width < across) width = 0;
  for (int64_t x = 0; x < width; x += across) {
    for (int64_t at = 0; at < across * column_bytes; at += PIT_LINE_BYTES)
      pit_prefetch_line(tile.src, x * column_bytes + at + LOADS_AHEAD_BYTES, false);
    transpose_squares(&tile, pit_min(x, width - across), 0, tile.height, run_bytes);
  }
  tile.dst += width * run_bytes;
  tile.src_columns += width;
  tile.width -= width;
  gather(&tile);
}

static void transpose(const pit_tile *tile) {
  if (tile->columns_adjoin && tile->height * tile->run_bytes < PIT_LANE_BYTES) {
    FOR_WORD_SIZE(transpose_short_columns, *tile, tile->run_bytes)
  } else if (tile->width * tile->run_bytes < (int64_t)sizeof(vector) ||
             tile->height * tile->run_bytes < PIT_LANE_BYTES) {
    transpose_narrow(tile);
  } else if (tile->distance == PIT_FAR) {
    FOR_WORD_SIZE(transpose_by_columns, *tile, tile->run_bytes)
  } else {
    FOR_WORD_SIZE(transpose_by_rows, *tile, tile->run_bytes)
  }
}

#endif
