/* Chooses a tile: tries row lengths on both sides, and keeps the pair that should cost least. */
#include "plan/tile.h"

#include "plan/limits.h"

#include <string.h>

enum {
  SHORTEST_ROW_BYTES = 64,
  LONGEST_ROW_BYTES = 32 << 10,
  LARGEST_TILE_BYTES = 48 << 10,
  SMALLEST_TILE_BYTES = 5 << 10, /* unless nothing that large fits */
  GAPPED_PIECE_BYTES = 64,       /* Longer pieces have whole sectors, which chunks write faster. */
  ROW_LENGTHS = 10,              /* powers of two from the shortest to the longest */
  REMEMBERED = 8
};

/* An extent near `wanted` that cuts `whole` with little overlap, in multiples of `quantum`
 * unless those are far too coarse. */
static int64_t even_extent(int64_t whole, int64_t wanted, int64_t quantum) {
  int64_t count = pit_max((whole + wanted / 2) / wanted, 1);
  if (quantum > 2 * wanted) quantum = 1;
  return pit_min(pit_round_up(pit_ceil_div(whole, count), quantum), whole);
}

/* How many indices of an axis make whole sectors, if rows start on sectors at all. */
static int64_t sector_quantum(const pit_move *move, pit_side side, const int *order, int place) {
  int64_t bits = pit_address(side == PIT_DST ? move->dst : move->src);
  for (int outer = place + 1; outer < move->rank; outer++)
    bits |= pit_axis_stride(&move->axes[order[outer]], side);
  int64_t alignment = pit_alignment(bits, PIT_SECTOR_BYTES);
  return alignment / pit_alignment(pit_axis_stride(&move->axes[order[place]], side), alignment);
}

typedef struct {
  int64_t extents[PIT_MOVE_AXES];
} box;

/* The box of about `wanted_bytes` along one side's fastest axes. */
static box row_of(const pit_move *move, pit_side side, const int *order, int64_t wanted_bytes) {
  box row = {{move->axes[0].extent}};
  for (int axis = 1; axis < move->rank; axis++) row.extents[axis] = 1;
  int64_t bytes = move->axes[0].extent;
  for (int place = 1; place < move->rank && 3 * bytes <= 2 * wanted_bytes; place++) {
    int64_t *extent = &row.extents[order[place]], whole = move->axes[order[place]].extent;
    *extent = even_extent(whole, (wanted_bytes + bytes / 2) / bytes,
                          sector_quantum(move, side, order, place));
    if (*extent < whole) break;
    bytes *= whole;
  }
  return row;
}

static int list_rows(box rows[ROW_LENGTHS], const pit_move *move, pit_side side) {
  int order[PIT_MOVE_AXES], count = 0;
  pit_move_order(move, side, order);
  for (int64_t bytes = SHORTEST_ROW_BYTES; bytes <= LONGEST_ROW_BYTES; bytes *= 2) {
    rows[count] = row_of(move, side, order, bytes);
    count += count == 0 || memcmp(&rows[count], &rows[count - 1], sizeof rows[0]) != 0;
  }
  return count;
}

int pit_count_row_axes(const pit_tile_shape *shape, const pit_move *move, int64_t gap_bytes) {
  int64_t bytes = move->axes[0].extent;
  int axis = 1;
  for (; axis < move->rank && shape->extents[axis] > 1; axis++) {
    int64_t stride = move->axes[axis].dst_stride;
    if (stride < bytes || stride > bytes + gap_bytes ||
        stride / shape->unit_bytes > 2 * (int64_t)PIT_PERIOD_UNITS)
      break;
    bytes += (shape->extents[axis] - 1) * stride;
  }
  return axis;
}

/* Makes neighbouring tiles overlap by a sector. False where rows are not cut, or too short. */
static bool trim(pit_tile_shape *shape, const pit_move *move) {
  int axis = shape->row_axes - 1;
  int64_t whole = move->axes[axis].extent, *extent = &shape->extents[axis];
  int64_t overlap = pit_trim_overlap(move->axes[axis].dst_stride, shape->unit_bytes);
  if (*extent == whole || *extent < 3 * overlap) return false;
  int64_t step = *extent - overlap, count = pit_max((whole - overlap + step / 2) / step, 2);
  *extent = pit_ceil_div(whole - overlap, count) + overlap;
  shape->trimmed = true;
  return *extent < whole;
}

typedef struct {
  const pit_move *move;
  pit_launch *launch; /* scratch */
  pit_tile_shape best;
  double best_cost; /* 0 until a tile fits */
} search;

static bool try_shape(search *s, const pit_tile_shape *shape) {
  if (!pit_plan_tile(s->launch, s->move, shape)) return false;
  double cost = pit_tile_cost(s->launch, s->move, shape);
  if (s->best_cost == 0 || cost < s->best_cost) {
    s->best = *shape;
    s->best_cost = cost;
  }
  return true;
}

static void try_with_gaps(search *s, pit_tile_shape shape) {
  int row_axes = pit_count_row_axes(&shape, s->move, PIT_SECTOR_BYTES - 1);
  if (row_axes == shape.row_axes) return;
  shape.row_axes = row_axes;
  shape.has_gaps = true;
  try_shape(s, &shape);
}

static void try_rows(search *s, const box *dst_row, const box *src_row, int64_t least_bytes) {
  pit_tile_shape shape = {.unit_bytes = s->best.unit_bytes,
                          .copy_bits = {s->best.copy_bits[PIT_DST], s->best.copy_bits[PIT_SRC]}};
  int64_t bytes = 1;
  for (int axis = 0; axis < s->move->rank; axis++) {
    shape.extents[axis] = pit_max(dst_row->extents[axis], src_row->extents[axis]);
    bytes *= shape.extents[axis];
  }
  if (bytes < least_bytes || bytes > LARGEST_TILE_BYTES) return;
  shape.row_axes = pit_count_row_axes(&shape, s->move, 0);
  if (pit_has_dst_pieces(s->move, GAPPED_PIECE_BYTES)) try_with_gaps(s, shape);
  if (try_shape(s, &shape) && s->launch->arguments.tile.has_edges && trim(&shape, s->move))
    try_shape(s, &shape);
}

/* `*shape` comes with its `unit_bytes` and `copy_bits`. */
static bool find_shape(pit_tile_shape *shape, pit_launch *launch, const pit_move *move) {
  box dst_rows[ROW_LENGTHS], src_rows[ROW_LENGTHS];
  int dst_count = list_rows(dst_rows, move, PIT_DST),
      src_count = list_rows(src_rows, move, PIT_SRC);
  search s = {.move = move, .launch = launch, .best = *shape};
  for (int64_t least_bytes = SMALLEST_TILE_BYTES; least_bytes > 0 && s.best_cost == 0;
       least_bytes /= 16)
    for (int dst = 0; dst < dst_count; dst++)
      for (int src = 0; src < src_count; src++)
        try_rows(&s, &dst_rows[dst], &src_rows[src], least_bytes);
  if (s.best_cost == 0 || !pit_plan_tile(launch, move, &s.best)) return false;
  *shape = s.best;
  shape->swizzle_shift = pit_choose_swizzle(&launch->arguments.tile, move, shape);
  return true;
}

/* The search takes several microseconds, and programs repeat their copies, so each thread keeps its
 * latest answers. An answer depends on the axes, the unit, and where in a sector each side starts.
 */
typedef struct {
  int32_t rank;
  int64_t dst_phase, src_phase;
  pit_axis axes[PIT_MOVE_AXES];
  pit_tile_shape shape;
} answer;

static const pit_tile_shape *recall_or_find(pit_launch *launch, const pit_move *move,
                                            int64_t unit_bytes, const int64_t copy_bits[2]) {
  static _Thread_local answer answers[REMEMBERED];
  static _Thread_local unsigned oldest;
  int64_t dst_phase = pit_address(move->dst) % PIT_SECTOR_BYTES;
  int64_t src_phase = pit_address(move->src) % PIT_SECTOR_BYTES;
  size_t axes_bytes = (size_t)move->rank * sizeof move->axes[0];
  for (const answer *known = answers; known < answers + REMEMBERED; known++)
    if (known->rank == move->rank && known->dst_phase == dst_phase &&
        known->src_phase == src_phase && known->shape.unit_bytes == unit_bytes &&
        memcmp(known->shape.copy_bits, copy_bits, sizeof known->shape.copy_bits) == 0 &&
        memcmp(known->axes, move->axes, axes_bytes) == 0)
      return &known->shape;
  answer found = {
      .rank = move->rank,
      .dst_phase = dst_phase,
      .src_phase = src_phase,
      .shape = {.unit_bytes = unit_bytes, .copy_bits = {copy_bits[PIT_DST], copy_bits[PIT_SRC]}}};
  if (!find_shape(&found.shape, launch, move)) return NULL;
  memcpy(found.axes, move->axes, axes_bytes);
  answer *kept = &answers[oldest++ % REMEMBERED];
  *kept = found;
  return &kept->shape;
}

bool pit_choose_tile(pit_launch *launch, const pit_move *moves, int64_t count, int64_t unit_bytes) {
  int64_t copy_bits[2] = {0, 0};
  for (int64_t copy = 1; copy < count; copy++) {
    copy_bits[PIT_DST] |= pit_distance_from(moves, &moves[copy]).dst & (PIT_SECTOR_BYTES - 1);
    copy_bits[PIT_SRC] |= pit_distance_from(moves, &moves[copy]).src & (PIT_SECTOR_BYTES - 1);
  }
  const pit_tile_shape *shape = recall_or_find(launch, moves, unit_bytes, copy_bits);
  if (!shape || !pit_plan_tile(launch, moves, shape) ||
      launch->blocks * count > pit_limits.launch_slots)
    return false;
  for (int64_t copy = 1; copy < count; copy++)
    launch->arguments.tile.copies[copy] = pit_distance_from(moves, &moves[copy]);
  launch->blocks *= (uint32_t)count;
  return true;
}
