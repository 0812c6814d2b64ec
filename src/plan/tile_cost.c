/* An estimate of a tile's time, in units of a dense copy's. It only has to rank the tiles of one
 * move. The weights are a least-squares fit to timings of many tiles of many moves on an H100. */
#include "plan/tile.h"

enum { RESIDENT_BLOCKS = 900, BRIEF_BYTES = 10 << 20, PLENTY_SHARED_BYTES = 28000 };

/* What a tile does beyond moving its payload, as the bytes that would take as long. */
static double work_bytes(const pit_tile_arguments *tile, int64_t unit_bytes) {
  double fetches = (double)tile->from.rows.count * tile->from.row_slots.value;
  bool src_ragged =
      tile->from.row_slots.value * PIT_CHUNK_BYTES != (uint32_t)tile->from.run_bytes ||
      tile->from.run_bytes % (2 * PIT_SECTOR_BYTES) != 0;
  double gathers = (double)tile->body_count * PIT_CHUNK_BYTES / (double)unit_bytes;
  /* Of trimmed tiles only the first and the last write edges, one end each. */
  double edge_share = tile->trimmed_axis < 0 ? 1 : 1.0 / tile->grid[tile->trimmed_axis].radix.value;
  double edge_rows = tile->has_edges ? tile->to.rows.count * edge_share : 0;
  return 0.9 * fetches + (src_ragged ? 3.1 : 1.4) * tile->from.rows.count + 0.3 * gathers +
         1.6 * tile->to.rows.count + (28 + 1.2 * (1 << tile->edge_shift)) * edge_rows +
         0.17 * tile->column_copies * tile->copy_entries;
}

/* A brief move is over before one wave of blocks can hide the next, so it wants a single, full
 * wave. */
static double wave_cost(double tiles, double move_bytes) {
  double mismatch = tiles > RESIDENT_BLOCKS ? tiles / RESIDENT_BLOCKS : RESIDENT_BLOCKS / tiles;
  double brevity = move_bytes > BRIEF_BYTES ? BRIEF_BYTES / move_bytes : 1;
  return 0.1 * mismatch * brevity * brevity;
}

double pit_tile_cost(const pit_launch *launch, const pit_move *move, int64_t unit_bytes) {
  const pit_tile_arguments *tile = &launch->arguments.tile;
  double payload_bytes = (double)pit_move_count(move) / tile->tiles;
  double crowding =
      (double)pit_max(launch->shared_bytes - (int64_t)PLENTY_SHARED_BYTES, 0) / 550000;
  return 1 + work_bytes(tile, unit_bytes) / payload_bytes + crowding +
         wave_cost(tile->tiles, (double)pit_move_count(move));
}
