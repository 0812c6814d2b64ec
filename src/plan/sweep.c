/* Whether a sweep's lines are staged in shared memory, and how many a warp takes. */
#include "plan/sweep.h"

#include "array/numbers.h"

#include <ndpitch/index/gpu.h>

enum {
  /* A kernel may have 48 KiB without asking; the rest is left for its own shared variables. */
  MAX_SHARED_BYTES = 40 * 1024,
  /* Leaves room for about ten warps in a multiprocessor, which hide each other's waits. */
  SMALL_BUNDLE_BYTES = 20 * 1024,
  MIN_BUNDLE_LINES = 4,
  MAX_STAGING_WARPS = 4,
  DIRECT_WARPS = 8,
  CACHE_LINE_BYTES = 128
};

/* Places the arrays' lines in a warp's shared memory, and gives its size. An odd pitch puts the
 * same element of different lines in different banks. */
static int64_t lay_out_bundle(pit_sweep *sweep, int64_t lines) {
  int64_t size_bytes = 0;
  for (int slot = 0; slot < sweep->array_count; slot++) {
    pit_sweep_array *array = &sweep->arrays[slot];
    int64_t pitch_bytes = (int64_t)(array->span.value | 1) * array->element_bytes;
    array->table_bytes = (uint32_t)size_bytes;
    size_bytes += pit_round_up(lines * (int64_t)sizeof(int64_t), 16);
    array->tile_bytes = (uint32_t)size_bytes;
    array->tile_pitch_bytes = (uint32_t)pitch_bytes;
    size_bytes += pit_round_up(lines * pitch_bytes, 16);
  }
  return size_bytes;
}

/* Staging moves each element as one aligned word. */
static bool is_words(const pit_sweep_array *array) {
  int64_t bytes = array->element_bytes, bits = pit_address(array->data) | array->step_bytes;
  for (int place = 0; place < array->radix_count; place++) bits |= array->stride_bytes[place];
  return (bytes == 4 || bytes == 8 || bytes == 16) && bits % bytes == 0;
}

/* Halves a bundle until it fits in `most_bytes`, but not to fewer lines than `least`. */
static int64_t shrunk(pit_sweep *sweep, int64_t lines, int64_t least, int64_t most_bytes) {
  while (lines / 2 >= least && lay_out_bundle(sweep, lines) > most_bytes) lines /= 2;
  return lines;
}

/* Whether neighbouring lines form rows that end at a gap inside a sector. */
static bool has_ragged_rows(const pit_sweep_array *array) {
  int64_t row_bytes = array->radix[0].value * array->stride_bytes[0];
  return array->stride_bytes[0] == array->element_bytes && row_bytes % PIT_SECTOR_BYTES != 0 &&
         array->step_bytes != row_bytes;
}

/* Lines across the pitch are coalesced as they are. Staging gains by having all their loads in
 * flight at once, and for work in place, which often takes two passes, is worth narrower bundles.
 */
static int64_t lines_across_pitch(pit_sweep *sweep) {
  int64_t lines = PIT_WARP_LANES, in_place_bytes = 0;
  for (int slot = 0; slot < sweep->array_count; slot++) {
    const pit_sweep_array *array = &sweep->arrays[slot];
    if (!(array->access & PIT_LINES_WRITTEN)) continue;
    if (array->access & PIT_LINES_READ) in_place_bytes = array->element_bytes;
    /* Whole rows, so that no two warps write to one sector. */
    if (has_ragged_rows(array) && array->radix[0].value < lines)
      lines -= lines % array->radix[0].value;
  }
  if (in_place_bytes == 0) return lay_out_bundle(sweep, lines) <= SMALL_BUNDLE_BYTES ? lines : 0;
  lines = shrunk(sweep, lines, CACHE_LINE_BYTES / in_place_bytes, SMALL_BUNDLE_BYTES);
  return shrunk(sweep, lines, CACHE_LINE_BYTES / 2 / in_place_bytes, MAX_SHARED_BYTES);
}

/* The lines of a staged bundle, or 0. Lines along the pitch are staged whenever a few fit, since
 * their threads would each touch another sector. */
static int64_t staged_lines(pit_sweep *sweep) {
  bool along_pitch = false;
  for (int slot = 0; slot < sweep->array_count; slot++) {
    const pit_sweep_array *array = &sweep->arrays[slot];
    if (!is_words(array)) return 0;
    along_pitch |= pit_abs(array->step_bytes) == array->element_bytes;
  }
  int64_t lines = along_pitch ? shrunk(sweep, PIT_WARP_LANES, MIN_BUNDLE_LINES, SMALL_BUNDLE_BYTES)
                              : lines_across_pitch(sweep);
  return lay_out_bundle(sweep, lines) <= MAX_SHARED_BYTES ? lines : 0;
}

void pit_plan_sweep(pit_sweep *sweep) {
  for (int slot = 0; slot < sweep->array_count; slot++) {
    pit_sweep_array *array = &sweep->arrays[slot];
    array->prefetches = !(array->access & PIT_LINES_READ) && has_ragged_rows(array);
  }
  int64_t lines = staged_lines(sweep), bundle_bytes = lay_out_bundle(sweep, lines);
  int64_t warps = DIRECT_WARPS;
  if (bundle_bytes > 0)
    warps = pit_max(1, pit_min(MAX_STAGING_WARPS, SMALL_BUNDLE_BYTES / bundle_bytes));
  else
    lines = PIT_WARP_LANES;
  sweep->bundle_lines = pit_divisor32_of((int32_t)lines);
  sweep->lanes_per_line = (uint32_t)(PIT_WARP_LANES / lines);
  sweep->bundle_bytes = (uint32_t)bundle_bytes;
  sweep->block_threads = (uint32_t)(warps * PIT_WARP_LANES);
  sweep->shared_bytes = (uint32_t)(warps * bundle_bytes);
  sweep->blocks = (uint32_t)pit_max(1, pit_ceil_div(sweep->lines, warps * lines));
}
