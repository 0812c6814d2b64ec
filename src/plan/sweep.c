/* Whether a sweep's lines are staged in shared memory, and how many a block takes. */
#include "plan/sweep.h"

#include "array/numbers.h"

#include <ndpitch/index/gpu.h>

enum {
  /* A kernel may have 48 KiB without asking; the rest is left for its own shared variables. */
  MAX_SHARED_BYTES = 40 * 1024,
  FEWEST_LINES_ALONG_PITCH = 4,
  FEWEST_LINES_ACROSS_PITCH = 64,
  NARROWEST_IN_PLACE_BYTES = 64
};

/* Places the arrays' lines in a block's shared memory, and gives its size. An odd pitch puts the
 * same element of different lines in different banks. */
static int64_t lay_out_bundle(pit_sweep *sweep, int64_t lines) {
  int64_t size_bytes = 0;
  for (int slot = 0; slot < sweep->array_count; slot++) {
    pit_sweep_array *array = &sweep->arrays[slot];
    int64_t pitch_bytes = (int64_t)(array->span | 1) * array->element_bytes;
    array->table_bytes = (uint32_t)size_bytes;
    size_bytes += pit_round_up(lines * (int64_t)sizeof(int64_t), 16);
    array->tile_bytes = (uint32_t)size_bytes;
    array->tile_pitch_bytes = (uint32_t)pitch_bytes;
    size_bytes += pit_round_up((lines + (array->spare > 0)) * pitch_bytes, 16);
  }
  return size_bytes;
}

/* Staging moves each element as one aligned word. */
static bool is_words(const pit_sweep_array *array) {
  int64_t bytes = array->element_bytes, bits = pit_address(array->data) | array->step_bytes;
  for (int place = 0; place < array->radix_count; place++) bits |= array->stride_bytes[place];
  return (bytes == 4 || bytes == 8 || bytes == 16) && bits % bytes == 0;
}

/* Whether neighbouring lines form rows that end at a gap inside a sector. */
static bool has_ragged_rows(const pit_sweep_array *array) {
  int64_t row_bytes = array->radix[0].value * array->stride_bytes[0];
  return array->stride_bytes[0] == array->element_bytes && row_bytes % PIT_SECTOR_BYTES != 0 &&
         array->step_bytes != row_bytes;
}

/* Lines along the pitch are staged whenever a few fit, since their threads would each touch another
 * sector. Those across it are coalesced as they are. Staging gains by having all their loads in
 * flight at once, and for work in place, which often takes two passes, is worth narrower bundles.
 */
static int64_t fewest_staged_lines(const pit_sweep_array *array) {
  if (array->is_along_pitch) return FEWEST_LINES_ALONG_PITCH;
  if (array->access != (PIT_LINES_READ | PIT_LINES_WRITTEN)) return FEWEST_LINES_ACROSS_PITCH;
  return NARROWEST_IN_PLACE_BYTES / array->element_bytes;
}

/* The lines that fit in a staged bundle, or 0. */
static int64_t staged_lines(pit_sweep *sweep) {
  int64_t fewest = INT64_MAX;
  for (int slot = 0; slot < sweep->array_count; slot++) {
    if (!is_words(&sweep->arrays[slot])) return 0;
    fewest = pit_min(fewest, fewest_staged_lines(&sweep->arrays[slot]));
  }
  for (int64_t lines = PIT_SWEEP_THREADS; lines >= fewest; lines /= 2)
    if (lay_out_bundle(sweep, lines) <= MAX_SHARED_BYTES) return lines;
  return 0;
}

/* Whole rows of a result, so that no two blocks write to one sector, unless too many threads would
 * then have no line. */
static int64_t in_whole_rows(const pit_sweep *sweep, int64_t lines) {
  for (int slot = 0; slot < sweep->array_count; slot++) {
    const pit_sweep_array *array = &sweep->arrays[slot];
    if (!(array->access & PIT_LINES_WRITTEN) || !has_ragged_rows(array)) continue;
    const int64_t row_lines = array->radix[0].value;
    const int64_t whole = lines / (row_lines + array->spare) * row_lines;
    if (4 * whole >= 3 * lines) return whole;
  }
  return lines;
}

static void plan_moves(pit_sweep_array *array, int64_t lines) {
  array->span_reciprocal = UINT32_MAX / (uint32_t)pit_max(array->span, 2) + 1;
  array->padding = array->spare;
  if (array->is_along_pitch) return;
  const int64_t row_lines = pit_max(array->radix[0].value, 1), rows = lines / row_lines;
  if (lines % row_lines != 0 || lines + rows * array->spare > PIT_SWEEP_THREADS) array->padding = 0;
  array->prefetches = array->access == PIT_LINES_WRITTEN && array->padding == 0 &&
                      array->span > 1 && has_ragged_rows(array);
  const int64_t columns = lines + rows * array->padding;
  array->columns = pit_divisor32_of((int32_t)columns);
  array->row_columns = pit_divisor32_of((int32_t)(row_lines + array->padding));
  array->share = (uint32_t)pit_ceil_div(array->span, PIT_SWEEP_THREADS / columns);
}

void pit_plan_sweep(pit_sweep *sweep) {
  int64_t lines = staged_lines(sweep);
  sweep->shared_bytes = 0;
  if (lines > 0) {
    lines = in_whole_rows(sweep, lines);
    sweep->shared_bytes = (uint32_t)lay_out_bundle(sweep, lines);
    for (int slot = 0; slot < sweep->array_count; slot++) plan_moves(&sweep->arrays[slot], lines);
  }
  sweep->bundle_lines = lines > 0 ? (uint32_t)lines : PIT_SWEEP_THREADS;
  sweep->block_threads = PIT_SWEEP_THREADS;
  sweep->blocks = (uint32_t)pit_max(1, pit_ceil_div(sweep->lines, sweep->bundle_lines));
}
