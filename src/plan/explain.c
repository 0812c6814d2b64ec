/* Says in words how a GPU would run a move. */
#include "plan/rows.h"
#include "plan/strategy.h"

#include <string.h>

static void explain_tile(pit_text *text, const pit_launch *launch, const pit_move *move) {
  const pit_tile_arguments *tile = &launch->arguments.tile;
  bool has_gaps = !pit_move_converts(move) && launch->kernel >= PIT_KERNEL_GAP_TILE_1;
  int64_t unit_bytes = pit_move_converts(move) ? move->axes[0].src_stride : pit_move_grain(move);
  pit_append(text,
             ", %s in units of %" PRId64 "; a tile is read as %" PRIu32 " rows of %" PRId32
             " bytes and written as %" PRIu32 " rows of %" PRId32 " bytes%s",
             has_gaps ? "stepping over gaps" : "vectors of 16 bytes gathered", unit_bytes,
             tile->from.rows.count, tile->from.run_bytes, tile->to.rows.count, tile->to.run_bytes,
             tile->trimmed_axis >= 0 ? ", trimmed to whole sectors" : "");
}

static void explain_rows(pit_text *text, const pit_launch *launch) {
  const pit_rows *rows = &launch->arguments.rows.rows;
  pit_append(text, ", %s vectors of %" PRId64 " bytes along rows of %" PRId64 " bytes",
             rows->edge_slots != 0 ? "peeled" : "whole", pit_slot_bytes(launch), rows->run_bytes);
  if (launch->kernel == PIT_KERNEL_CHUNKS_1) pit_append(text, ", realigned by bytes");
  if (launch->kernel == PIT_KERNEL_CONVERT) pit_append(text, ", through the general converter");
}

static void explain_side(pit_text *text, const pit_move *move, pit_side side) {
  enum { ENOUGH_BYTES = 4096 };
  const char *name = side == PIT_DST ? "destination" : "source";
  int64_t bytes = pit_move_contiguous_bytes(move, side), bits = bytes;
  if (bytes >= ENOUGH_BYTES || bytes == pit_move_bytes(move, side)) return;
  for (int axis = 1; axis < move->rank; axis++) {
    int64_t stride = pit_abs(pit_axis_stride(&move->axes[axis], side));
    if (stride >= bytes) bits |= stride;
  }
  int64_t low, high;
  pit_move_span(move, side, &low, &high);
  if (bytes < PIT_LONG_RUN_BYTES / 2)
    pit_append(text, "\nheld back: only %" PRId64 " bytes are adjacent in the %s", bytes, name);
  if ((bits | low) % PIT_SECTOR_BYTES != 0)
    pit_append(text,
               "\nheld back: %s rows are misaligned: they start or end inside a 32-byte sector",
               name);
}

void pit_explain_launch(pit_text *text, const pit_move *move, pit_link link) {
  pit_launch launch;
  pit_move part = *move, halves[2];
  const char *chosen;
  int64_t launches = 1;
  for (; !(chosen = pit_choose_strategy(&launch, &part, link)); launches *= 2) {
    pit_halve_move(halves, &part);
    part = halves[1];
  }
  pit_append(text, "strategy %s", chosen);
  if (launch.kernel == PIT_NO_KERNEL)
    pit_append(text, ", by CUDA's own copy");
  else if (strstr(chosen, "tile"))
    explain_tile(text, &launch, &part);
  else
    explain_rows(text, &launch);
  if (launches > 1) pit_append(text, ", in up to %" PRId64 " launches", launches);
  explain_side(text, move, PIT_DST);
  explain_side(text, move, PIT_SRC);
}
