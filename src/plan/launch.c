#include "plan/launch.h"

#include "array/error.h"
#include "plan/limits.h"
#include "plan/rows.h"
#include "plan/tile.h"

#include <string.h>

enum {
  LONG_RUN_BYTES = 512,       /* Runs from here up need no tile to be read and written well. */
  ENGINE_UP_BYTES = 1024,     /* Rows from here up cross a link at full speed in CUDA's own copy. */
  LONG_LINK_RUN_BYTES = 4096, /* Runs from here up cross a link well in any order. */
  ENGINE_DOWN_BYTES = 1000,
  ENGINE_GAPPED_DOWN_BYTES = 64, /* Kernels write rows with gaps more slowly across a link. */
  CONSTANT_BYTES = 64 << 10,     /* the size of constant memory */
  FEWEST_SPREAD_REPEATS = 48,    /* With fewer, a row's edges cost more than a slot for each. */
  LONG_SPREAD_BYTES = 1024,      /* Shorter rows that repeat are written better by tiles. */
  BRIEF_MEMSET_BYTES = 1024,
  CUDA_MAX_PITCH = INT32_MAX, /* cudaDevAttrMaxPitch of every GPU that CUDA supports */
  SMALLEST_SHARED_TILES = 64, /* A move this many times too small for tiles gets none in company. */
  CONVERTER_SLOWNESS = 16,    /* An element in a batch takes as long as this many plain bytes. */
  LINK_SLOWNESS = 8           /* Across a link, planning pays on a move this many times smaller. */
};

static bool converts(const pit_move *move, pit_link link) {
  (void)link;
  return pit_move_converts(move);
}

/* Within a GPU the row kernel is as fast as CUDA's copy, and at some sizes faster; but only CUDA's
 * may write constant memory. */
static bool is_one_run(const pit_move *move, pit_link link) {
  return move->rank == 1 && (link != PIT_LINK_NONE || move->axes[0].extent <= CONSTANT_BYTES);
}

/* The copy engines leave the multiprocessors to the application's kernels. */
static bool is_wide_transfer(const pit_move *move, pit_link link) {
  if (link == PIT_LINK_NONE || !pit_cuda_can_copy(move)) return false;
  int64_t row_bytes = move->axes[0].extent;
  if (move->rank == 1 || link == PIT_LINK_SRC) return row_bytes >= ENGINE_UP_BYTES;
  return row_bytes >=
         (move->axes[1].dst_stride > row_bytes ? ENGINE_GAPPED_DOWN_BYTES : ENGINE_DOWN_BYTES);
}

/* Whether runs this short lie too far apart in the source to share a sector. */
static bool reads_scattered_units(const pit_move *move) {
  int order[PIT_MOVE_AXES];
  pit_move_order(move, PIT_SRC, order);
  return move->axes[0].extent * move->axes[0].src_stride < PIT_SECTOR_BYTES &&
         pit_abs(move->axes[order[1]].src_stride) > 2 * (int64_t)PIT_SECTOR_BYTES;
}

/* Whether a tile would lengthen what is read or written in one piece. */
static bool has_short_runs(const pit_move *move) {
  int64_t run_bytes = move->axes[0].extent * move->axes[0].dst_stride;
  if (move->rank == 1 || run_bytes >= LONG_RUN_BYTES || reads_scattered_units(move)) return false;
  if (!pit_move_keeps_order(move)) return true;
  if (pit_move_converts(move)) return false;
  int64_t gap_bytes = move->axes[1].dst_stride - run_bytes, grain = pit_move_grain(move);
  if (gap_bytes == 0) return grain < PIT_CHUNK_BYTES;
  if (run_bytes <= 2 || run_bytes >= PIT_SHORT_PIECE_BYTES) return false;
  /* The row kernel spends a slot on each byte of a ragged end, and these rows have two. */
  bool ragged = grain < 4 && run_bytes > PIT_SECTOR_BYTES &&
                pit_move_address_bits(move, PIT_DST) % PIT_SECTOR_BYTES != 0;
  return ragged || gap_bytes < PIT_SECTOR_BYTES;
}

/* Tiles read some bytes twice, which a link does not forgive. */
static bool wants_tile(const pit_move *move, pit_link link) {
  return link == PIT_LINK_NONE && pit_move_bytes(move, PIT_DST) >= pit_limits.tile_bytes &&
         has_short_runs(move);
}

static bool wants_converting_tile(const pit_move *move, pit_link link) {
  return pit_move_converts(move) && wants_tile(move, link) && pit_tile_converts(move);
}

/* Whether each row of the destination repeats one aligned word. */
static bool repeats_along_rows(const pit_move *move, pit_link link) {
  const pit_axis *row = &move->axes[1];
  if (link != PIT_LINK_NONE || move->rank == 1 || row->src_stride != 0 ||
      row->dst_stride != move->axes[0].extent || row->dst_stride != pit_move_grain(move))
    return false;
  return row->extent >= FEWEST_SPREAD_REPEATS &&
         (row->extent * row->dst_stride >= LONG_SPREAD_BYTES || !wants_tile(move, link));
}

static bool always(const pit_move *move, pit_link link) {
  (void)move, (void)link;
  return true;
}

static bool plan_convert(pit_launch *launch, const pit_move *move, pit_link link) {
  (void)link;
  return pit_plan_convert_rows(launch, move);
}

bool pit_cuda_can_copy(const pit_move *move) {
  const pit_axis *rows = &move->axes[1];
  return !pit_move_converts(move) &&
         (move->rank == 1 || (move->rank == 2 && rows->src_stride >= move->axes[0].extent &&
                              pit_max(rows->src_stride, rows->dst_stride) <= CUDA_MAX_PITCH));
}

void pit_plan_cuda_copy(pit_launch *launch, const pit_move *move) {
  pit_axis rows = move->rank == 2 ? move->axes[1] : (pit_axis){1, 0, 0};
  launch->kernel = PIT_NO_KERNEL;
  launch->arguments.copy = (pit_cuda_copy){move->dst,   move->src,       move->axes[0].extent,
                                           rows.extent, rows.dst_stride, rows.src_stride};
}

static bool plan_cuda_copy(pit_launch *launch, const pit_move *move, pit_link link) {
  (void)link;
  pit_plan_cuda_copy(launch, move);
  return true;
}

static bool plan_tile(pit_launch *launch, const pit_move *move, pit_link link) {
  (void)link;
  return pit_choose_tile(launch, move, 1);
}

static bool plan_converting_tile(pit_launch *launch, const pit_move *move, pit_link link) {
  (void)link;
  return pit_choose_converting_tile(launch, move);
}

static bool plan_spread(pit_launch *launch, const pit_move *move, pit_link link) {
  (void)link;
  return pit_plan_spread_rows(launch, move);
}

static bool plan_rows(pit_launch *launch, const pit_move *move, pit_link link) {
  return pit_plan_copy_rows(launch, move, link);
}

typedef struct {
  const char *name;
  bool (*applies)(const pit_move *move, pit_link link);
  bool (*plan)(pit_launch *launch, const pit_move *move, pit_link link);
} strategy;

static const strategy strategies[] = {
    {"converting tile", wants_converting_tile, plan_converting_tile},
    {"convert", converts, plan_convert},
    {"flat", is_one_run, plan_cuda_copy},
    {"engine", is_wide_transfer, plan_cuda_copy},
    {"spread", repeats_along_rows, plan_spread},
    {"tile", wants_tile, plan_tile},
    {"rows", always, plan_rows},
};

/* The first strategy that applies and fits one launch, or NULL. Only the first two convert. */
static const strategy *decide(pit_launch *launch, const pit_move *move, pit_link link) {
  int count = pit_move_converts(move) ? 2 : PIT_COUNT_OF(strategies);
  for (const strategy *next = strategies; next < strategies + count; next++)
    if (next->applies(move, link) && next->plan(launch, move, link)) return next;
  return NULL;
}

static void halve(pit_move halves[2], const pit_move *move) {
  int axis = move->rank - 1;
  int64_t extent = move->axes[axis].extent, first = extent / 2;
  halves[0] = halves[1] = *move;
  pit_move_narrow(&halves[0], axis, 0, first);
  pit_move_narrow(&halves[1], axis, first, extent - first);
  pit_move_canonicalise(&halves[0]);
  pit_move_canonicalise(&halves[1]);
}

/* Plans one launch, and hands it on. False when the move is too large for one. */
typedef bool (*planner)(pit_status *status, const pit_move *move, pit_link link,
                        pit_launch_sink sink);

static bool copy_once(pit_status *status, const pit_move *move, pit_link link,
                      pit_launch_sink sink) {
  pit_launch launch;
  if (!decide(&launch, move, link)) return false;
  *status = sink.take(sink.context, &launch);
  return true;
}

static bool fill_once(pit_status *status, const pit_move *move, pit_link link,
                      pit_launch_sink sink) {
  (void)link;
  pit_launch launch, bodies;
  if (!pit_plan_fill_rows(&launch, move)) return false;
  bool split = pit_split_fill(&bodies, &launch);
  *status = sink.take(sink.context, &launch);
  if (split && *status == PIT_OK) *status = sink.take(sink.context, &bodies);
  return true;
}

static pit_status plan_by_halves(planner once, const pit_move *move, pit_link link,
                                 pit_launch_sink sink) {
  pit_status status;
  if (once(&status, move, link, sink)) return status;
  pit_move halves[2];
  halve(halves, move);
  PIT_TRY(plan_by_halves(once, &halves[0], link, sink));
  return plan_by_halves(once, &halves[1], link, sink);
}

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
      pit_move_converts(moves) || !has_short_runs(moves))
    return 0;
  while (alike < pit_min(count, PIT_TILE_COPIES) && is_alike(moves, &moves[alike])) alike++;
  bool pays = alike > 1 && alike * size_bytes >= pit_limits.tile_bytes;
  return pays && pit_choose_tile(launch, moves, alike) ? alike : 0;
}

static bool joins_batch(const pit_move *move, pit_link link) {
  return pit_move_count(move) * (pit_move_converts(move) ? CONVERTER_SLOWNESS : 1) <=
             pit_limits.batch_bytes &&
         !wants_tile(move, link);
}

static bool continues_series(const pit_move *first, const pit_move *move) {
  return pit_distance_from(first, move).dst % PIT_SECTOR_BYTES == 0 && is_alike(first, move);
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
                                  pit_launch_sink sink) {
  pit_launch rows, *batch = &batches[pit_move_converts(move)];
  if (!joins_batch(move, link) || !pit_plan_for_batch(&rows, move, link))
    return plan_by_halves(copy_once, move, link, sink);
  if (pit_add_to_batch(batch, &rows)) return PIT_OK;
  PIT_TRY(sink.take(sink.context, batch));
  pit_begin_batch(batch, pit_move_converts(move));
  pit_add_to_batch(batch, &rows);
  return PIT_OK;
}

pit_status pit_plan_launches(const pit_move *moves, int64_t count, pit_link link, bool for_table,
                             pit_launch_sink sink) {
  if (count == 1) return plan_by_halves(copy_once, moves, link, sink);
  pit_launch batches[2], joint;
  for (int kind = 0; kind < 2; kind++) pit_begin_batch(&batches[kind], kind);
  for (int64_t done = 0, shared; done < count; done += pit_max(shared, 1)) {
    shared = share_tiles(&joint, moves + done, count - done, link);
    if (shared == 0 && !for_table) shared = share_rows(&joint, moves + done, count - done, link);
    PIT_TRY(shared > 0 ? sink.take(sink.context, &joint)
                       : plan_in_company(batches, moves + done, link, sink));
  }
  for (int kind = 0; kind < 2; kind++)
    if (batches[kind].blocks > 0) PIT_TRY(sink.take(sink.context, &batches[kind]));
  return PIT_OK;
}

bool pit_is_brief_memset(const pit_move *move) {
  int64_t size_bytes = pit_move_count(move);
  return size_bytes <= BRIEF_MEMSET_BYTES &&
         pit_move_contiguous_bytes(move, PIT_DST) == size_bytes &&
         memcmp(move->src, move->src + 1, (size_t)move->axes[0].extent - 1) == 0;
}

pit_status pit_plan_fill(const pit_move *move, pit_launch_sink sink) {
  int64_t element_bytes = move->axes[0].extent;
  for (int64_t start = 0; start < element_bytes; start += PIT_PATTERN_BYTES) {
    pit_move part = *move;
    pit_move_narrow(&part, 0, start, pit_min(PIT_PATTERN_BYTES, element_bytes - start));
    PIT_TRY(plan_by_halves(fill_once, &part, PIT_LINK_NONE, sink));
  }
  return PIT_OK;
}

bool pit_is_reversal(const pit_move *move) {
  int64_t last_bytes = 0;
  for (const pit_axis *axis = &move->axes[1]; axis < &move->axes[move->rank]; axis++) {
    if (pit_abs(axis->src_stride) != axis->dst_stride) return false;
    if (axis->src_stride < 0) last_bytes += (axis->extent - 1) * axis->dst_stride;
  }
  return !pit_move_converts(move) && pit_address(move->src) - pit_address(move->dst) == last_bytes;
}

static bool swap_once(pit_status *status, const pit_move *move, pit_link link,
                      pit_launch_sink sink) {
  (void)link;
  pit_launch launch;
  if (!pit_plan_swap_rows(&launch, move)) return false;
  *status = sink.take(sink.context, &launch);
  return true;
}

/* The halves of the slowest reversed axis trade places. An index between them is left, in which
 * the faster axes are still to be reversed. */
pit_status pit_plan_reversal(const pit_move *move, pit_launch_sink sink) {
  pit_move rest = *move;
  for (int axis = move->rank - 1; axis > 0; axis--) {
    int64_t extent = move->axes[axis].extent;
    if (move->axes[axis].src_stride > 0) continue;
    pit_move half = rest;
    pit_move_narrow(&half, axis, 0, extent / 2);
    pit_move_canonicalise(&half);
    PIT_TRY(plan_by_halves(swap_once, &half, PIT_LINK_NONE, sink));
    if (extent % 2 == 0) break;
    pit_move_narrow(&rest, axis, extent / 2, 1);
  }
  return PIT_OK;
}

/* Across a link, kernels are at their best on words of 4 bytes or more, in order. */
bool pit_wants_two_passes(const pit_move *move, pit_link link) {
  if (link == PIT_LINK_NONE)
    return pit_move_converts(move) && wants_tile(move, link) && !pit_tile_converts(move);
  pit_side far = link == PIT_LINK_DST ? PIT_DST : PIT_SRC;
  if (move->rank == 1 || pit_move_bytes(move, far) < pit_limits.tile_bytes / LINK_SLOWNESS ||
      is_wide_transfer(move, link))
    return false;
  int64_t run_bytes = move->axes[0].extent * pit_axis_stride(&move->axes[0], far);
  if (pit_move_contiguous_bytes(move, far) == run_bytes) return false;
  if (!pit_move_keeps_order(move)) return run_bytes < LONG_LINK_RUN_BYTES;
  return !pit_move_converts(move) && pit_move_grain(move) < 4;
}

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
  if (bytes < LONG_RUN_BYTES / 2)
    pit_append(text, "\nheld back: only %" PRId64 " bytes are adjacent in the %s", bytes, name);
  if ((bits | low) % PIT_SECTOR_BYTES != 0)
    pit_append(text,
               "\nheld back: %s rows are misaligned: they start or end inside a 32-byte sector",
               name);
}

void pit_explain_launch(pit_text *text, const pit_move *move, pit_link link) {
  pit_launch launch;
  pit_move part = *move, halves[2];
  const strategy *chosen;
  int64_t launches = 1;
  for (; !(chosen = decide(&launch, &part, link)); launches *= 2) {
    halve(halves, &part);
    part = halves[1];
  }
  pit_append(text, "strategy %s", chosen->name);
  if (chosen->plan == plan_cuda_copy)
    pit_append(text, ", by CUDA's own copy");
  else if (chosen->plan == plan_tile || chosen->plan == plan_converting_tile)
    explain_tile(text, &launch, &part);
  else
    explain_rows(text, &launch);
  if (launches > 1) pit_append(text, ", in up to %" PRId64 " launches", launches);
  explain_side(text, move, PIT_DST);
  explain_side(text, move, PIT_SRC);
}
