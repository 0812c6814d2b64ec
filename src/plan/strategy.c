#include "plan/strategy.h"

#include "plan/limits.h"
#include "plan/rows.h"
#include "plan/tile.h"

enum {
  ENGINE_UP_BYTES = 1024,     /* Rows from here up cross a link at full speed in CUDA's own copy. */
  LONG_LINK_RUN_BYTES = 4096, /* Runs from here up cross a link well in any order. */
  ENGINE_DOWN_BYTES = 1000,
  ENGINE_GAPPED_DOWN_BYTES = 64, /* Kernels write rows with gaps more slowly across a link. */
  FEWEST_SPREAD_REPEATS = 48,    /* With fewer, a row's edges cost more than a slot for each. */
  LONG_SPREAD_BYTES = 1024,      /* Shorter rows that repeat are written better by tiles. */
  CUDA_MAX_PITCH = INT32_MAX,    /* cudaDevAttrMaxPitch of every GPU that CUDA supports */
  LINK_SLOWNESS = 8 /* Across a link, planning pays on a move this many times smaller. */
};

static bool converts(const pit_move *move, pit_link link) {
  (void)link;
  return pit_move_converts(move);
}

/* Within a GPU the row kernel is as fast as CUDA's copy, and on small ones faster. */
static bool is_one_run(const pit_move *move, pit_link link) {
  return move->rank == 1 && link != PIT_LINK_NONE;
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

bool pit_has_short_runs(const pit_move *move) {
  int64_t run_bytes = move->axes[0].extent * move->axes[0].dst_stride;
  if (move->rank == 1 || run_bytes >= PIT_LONG_RUN_BYTES || reads_scattered_units(move))
    return false;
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
bool pit_wants_tile(const pit_move *move, pit_link link) {
  return link == PIT_LINK_NONE && pit_move_bytes(move, PIT_DST) >= pit_limits.tile_bytes &&
         pit_has_short_runs(move);
}

static bool wants_converting_tile(const pit_move *move, pit_link link) {
  return pit_move_converts(move) && pit_wants_tile(move, link) && pit_tile_converts(move);
}

/* Whether each row of the destination repeats one aligned word. */
static bool repeats_along_rows(const pit_move *move, pit_link link) {
  const pit_axis *row = &move->axes[1];
  if (link != PIT_LINK_NONE || move->rank == 1 || row->src_stride != 0 ||
      row->dst_stride != move->axes[0].extent || row->dst_stride != pit_move_grain(move))
    return false;
  return row->extent >= FEWEST_SPREAD_REPEATS &&
         (row->extent * row->dst_stride >= LONG_SPREAD_BYTES || !pit_wants_tile(move, link));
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
  return pit_choose_tile(launch, move, 1, pit_move_grain(move));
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
    {"tile", pit_wants_tile, plan_tile},
    {"rows", always, plan_rows},
};

/* Only the first two strategies convert. */
const char *pit_choose_strategy(pit_launch *launch, const pit_move *move, pit_link link) {
  int count = pit_move_converts(move) ? 2 : PIT_COUNT_OF(strategies);
  for (const strategy *next = strategies; next < strategies + count; next++)
    if (next->applies(move, link) && next->plan(launch, move, link)) return next->name;
  return NULL;
}

/* Across a link, kernels are at their best on words of 4 bytes or more, in order. */
bool pit_wants_two_passes(const pit_move *move, pit_link link) {
  if (link == PIT_LINK_NONE)
    return pit_move_converts(move) && pit_wants_tile(move, link) && !pit_tile_converts(move);
  pit_side far = link == PIT_LINK_DST ? PIT_DST : PIT_SRC;
  if (move->rank == 1 || pit_move_bytes(move, far) < pit_limits.tile_bytes / LINK_SLOWNESS ||
      is_wide_transfer(move, link))
    return false;
  int64_t run_bytes = move->axes[0].extent * pit_axis_stride(&move->axes[0], far);
  if (pit_move_contiguous_bytes(move, far) == run_bytes) return false;
  if (!pit_move_keeps_order(move)) return run_bytes < LONG_LINK_RUN_BYTES;
  return !pit_move_converts(move) && pit_move_grain(move) < 4;
}
