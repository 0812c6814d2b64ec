/* Lets the moves of a list share launches. */
#include "plan/limits.h"
#include "plan/rows.h"
#include "plan/strategy.h"
#include "plan/tile.h"

#include <string.h>

enum {
  SMALLEST_SHARED_TILES = 64, /* A move this many times too small for tiles gets none in company. */
  CONVERTER_SLOWNESS = 16     /* An element in a batch takes as long as this many plain bytes. */
};

static bool is_alike(const pit_move *first, const pit_move *move) {
  return move->rank == first->rank && move->dst_dtype == first->dst_dtype &&
         move->src_dtype == first->src_dtype &&
         memcmp(move->axes, first->axes, (size_t)move->rank * sizeof *move->axes) == 0 &&
         pit_move_grain(move) == pit_move_grain(first);
}

/* Plans one launch of tiles for the first moves, if they differ only in their addresses. Gives how
 * many it takes, or 0. */
static int64_t share_tiles(pit_launch *launch, const pit_move *moves, int64_t count,
                           pit_link link) {
  int64_t size_bytes = pit_move_count(moves), alike = 0;
  if (link != PIT_LINK_NONE || size_bytes < pit_limits.tile_bytes / SMALLEST_SHARED_TILES ||
      pit_move_converts(moves) || !pit_has_short_runs(moves))
    return 0;
  while (alike < pit_min(count, PIT_TILE_COPIES) && is_alike(moves, &moves[alike])) alike++;
  bool pays = alike > 1 && alike * size_bytes >= pit_limits.tile_bytes;
  return pays && pit_choose_tile(launch, moves, alike, pit_move_grain(moves)) ? alike : 0;
}

static bool joins_batch(const pit_move *move, pit_link link) {
  return pit_move_count(move) * (pit_move_converts(move) ? CONVERTER_SLOWNESS : 1) <=
             pit_limits.batch_bytes &&
         !pit_wants_tile(move, link);
}

static bool continues_series(const pit_move *first, const pit_move *move) {
  return pit_is_series_step(first, move) && is_alike(first, move);
}

/* As share_tiles, for rows, and for more moves than a batch would take. */
static int64_t share_rows(pit_launch *launch, const pit_move *moves, int64_t count, pit_link link) {
  int64_t alike = 1;
  /* A look ahead spares most lists of mixed copies the search. */
  if (count <= PIT_BATCH_COPIES || !continues_series(moves, &moves[PIT_BATCH_COPIES]) ||
      !joins_batch(moves, link))
    return 0;
  while (alike < pit_min(count, PIT_SERIES_COPIES) && continues_series(moves, &moves[alike]))
    alike++;
  pit_launch rows;
  if (alike <= PIT_BATCH_COPIES || !pit_plan_for_batch(&rows, moves, link)) return 0;
  pit_plan_series(launch, &rows, moves, alike);
  return alike;
}

/* `batches` are the open ones: a plain one, and one that converts. */
static pit_status plan_in_company(pit_launch batches[2], const pit_move *move, pit_link link,
                                  bool for_table, pit_launch_sink sink) {
  pit_launch rows, *batch = &batches[pit_move_converts(move)];
  if (!(for_table || joins_batch(move, link)) || !pit_plan_for_batch(&rows, move, link))
    return pit_plan_alone(move, link, sink);
  if (pit_add_to_batch(batch, &rows)) return PIT_OK;
  PIT_TRY(sink.take(sink.context, batch));
  pit_begin_batch(batch, pit_move_converts(move));
  pit_add_to_batch(batch, &rows);
  return PIT_OK;
}

pit_status pit_plan_launches(const pit_move *moves, int64_t count, pit_link link, bool for_table,
                             pit_launch_sink sink) {
  if (count == 1) return pit_plan_alone(moves, link, sink);
  pit_launch batches[2], joint;
  for (int kind = 0; kind < 2; kind++) pit_begin_batch(&batches[kind], kind);
  for (int64_t done = 0, shared; done < count; done += pit_max(shared, 1)) {
    shared = for_table ? 0 : share_tiles(&joint, moves + done, count - done, link);
    if (shared == 0 && !for_table) shared = share_rows(&joint, moves + done, count - done, link);
    PIT_TRY(shared > 0 ? sink.take(sink.context, &joint)
                       : plan_in_company(batches, moves + done, link, for_table, sink));
  }
  for (int kind = 0; kind < 2; kind++)
    if (batches[kind].blocks > 0) PIT_TRY(sink.take(sink.context, &batches[kind]));
  return PIT_OK;
}
