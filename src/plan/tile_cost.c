/* An estimate of a tile's time, in units of a dense copy's. It only has to rank the tiles of one
 * move. The weights are a least-squares fit to timings of many tiles of many moves on an H100. */
#include "plan/tile.h"

enum { PLENTY_SHARED_BYTES = 28000 };

/* What a tile does beyond moving its payload, as the bytes that would take as long. */
static double loading_bytes(const pit_tile_arguments *tile) {
  double fetches = (double)tile->from.rows.count * tile->from.row_slots.value;
  bool ragged = tile->from.row_slots.value * PIT_CHUNK_BYTES != (uint32_t)tile->from.run_bytes ||
                tile->from.run_bytes % (2 * PIT_SECTOR_BYTES) != 0;
  return 1.2 * fetches + (ragged ? 3.1 : 1.4) * tile->from.rows.count + 1.6 * tile->to.rows.count +
         0.3 * tile->column_copies * tile->copy_entries;
}

static double chunks_bytes(const pit_tile_arguments *tile, int64_t unit_bytes) {
  double gathers = (double)tile->body_count * PIT_CHUNK_BYTES / (double)unit_bytes;
  /* Of trimmed tiles only the first and the last write edges, one end each. */
  double edge_share = tile->trimmed_axis < 0 ? 1 : 1.0 / tile->grid[tile->trimmed_axis].radix.value;
  double edge_rows = tile->has_edges ? tile->to.rows.count * edge_share : 0;
  return 0.3 * gathers + (20 + 1.2 * (1 << tile->edge_shift)) * edge_rows;
}

static double gaps_bytes(const pit_tile_arguments *tile, int64_t unit_bytes) {
  double lanes = (double)tile->to.rows.count * tile->to.run_bytes / (double)unit_bytes;
  return 0.5 * lanes + 40.0 * tile->body_count;
}

double pit_tile_cost(const pit_launch *launch, const pit_move *move, const pit_tile_shape *shape) {
  const pit_tile_arguments *tile = &launch->arguments.tile;
  const int64_t unit_bytes = shape->unit_bytes;
  double payload_bytes = (double)pit_move_count(move) / launch->blocks;
  double work_bytes =
      loading_bytes(tile) + (shape->has_gaps ? gaps_bytes : chunks_bytes)(tile, unit_bytes);
  double crowding =
      (double)pit_max(launch->shared_bytes - (int64_t)PLENTY_SHARED_BYTES, 0) / 550000;
  /* Memory serves partial sectors best when few are in flight. Single bytes are too slow to tell.
   */
  if (unit_bytes > 1 && pit_has_dst_pieces(move, PIT_SHORT_PIECE_BYTES))
    crowding += launch->shared_bytes / 330000.0;
  return 1 + work_bytes / payload_bytes + crowding;
}
