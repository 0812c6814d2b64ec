/* Chooses the shape of a tile. */
#include "plan/tile.h"

enum { SECTOR_BYTES = 32 };

/* An extent near `wanted` that cuts `whole` with little overlap, in multiples of `quantum`. */
static int64_t even_extent(int64_t whole, int64_t wanted, int64_t quantum) {
  int64_t count = pit_max((whole + wanted / 2) / wanted, 1);
  return pit_min(pit_round_up(pit_ceil_div(whole, count), quantum), whole);
}

/* How many indices of an axis make whole sectors, if rows start on sectors at all. */
static int64_t sector_quantum(const pit_move *move, pit_side side, const int *order, int place) {
  int64_t bits = pit_address(side == PIT_DST ? move->dst : move->src);
  for (int outer = place + 1; outer < move->rank; outer++)
    bits |= pit_axis_stride(&move->axes[order[outer]], side);
  int64_t alignment = pit_alignment(bits, SECTOR_BYTES);
  return alignment / pit_alignment(pit_axis_stride(&move->axes[order[place]], side), alignment);
}

static void grow(pit_tile_shape *shape, const pit_move *move, pit_side side, int64_t wanted_bytes) {
  int order[PIT_MOVE_AXES];
  pit_move_order(move, side, order);
  int64_t bytes = move->axes[0].extent;
  for (int place = 1; place < move->rank && 3 * bytes <= 2 * wanted_bytes; place++) {
    int64_t *extent = &shape->extents[order[place]], whole = move->axes[order[place]].extent;
    int64_t wanted = (wanted_bytes + bytes / 2) / bytes;
    *extent =
        pit_max(*extent, even_extent(whole, wanted, sector_quantum(move, side, order, place)));
    if (*extent < whole) return;
    bytes *= whole;
  }
}

/* A row ends where the destination has a gap, or where its table would grow too long. */
static int count_row_axes(const pit_tile_shape *shape, const pit_move *move, int64_t unit_bytes) {
  int64_t bytes = move->axes[0].extent;
  int axis = 1;
  for (; axis < move->rank && move->axes[axis].dst_stride == bytes; axis++) {
    if (shape->extents[axis] == 1 || bytes / unit_bytes > 2 * PIT_PERIOD_UNITS) break;
    bytes *= shape->extents[axis];
  }
  return axis;
}

static void trim_rows(pit_tile_shape *shape, const pit_move *move, int64_t unit_bytes) {
  int axis = shape->row_axes - 1;
  int64_t whole = move->axes[axis].extent, *extent = &shape->extents[axis];
  int64_t stride = move->axes[axis].dst_stride, overlap = pit_trim_overlap(stride, unit_bytes);
  if (*extent == whole || *extent < 3 * overlap) return;
  int64_t count = pit_max((whole - overlap + (*extent - overlap) / 2) / (*extent - overlap), 2);
  *extent = pit_ceil_div(whole - overlap, count) + overlap;
  shape->trimmed = *extent < whole;
}

void pit_shape_tile(pit_tile_shape *shape, const pit_move *move, int64_t dst_bytes,
                    int64_t src_bytes, bool trim) {
  *shape = (pit_tile_shape){.threads = 256, .tiles_per_block = pit_move_grain(move) == 1 ? 2 : 1, .tune_wave = 528};
  shape->extents[0] = move->axes[0].extent;
  for (int axis = 1; axis < move->rank; axis++) shape->extents[axis] = 1;
  grow(shape, move, PIT_SRC, src_bytes);
  grow(shape, move, PIT_DST, dst_bytes);
  shape->row_axes = count_row_axes(shape, move, pit_move_grain(move));
  if (trim) trim_rows(shape, move, pit_move_grain(move));
}

bool pit_choose_tile(pit_launch *launch, pit_tile_shape *shape, const pit_move *move,
                     pit_link link) {
  (void)link;
  for (int64_t bytes = 32768; bytes >= 16; bytes /= 2) {
    pit_shape_tile(shape, move, bytes, bytes, true);
    int64_t size = 1;
    for (int axis = 0; axis < move->rank; axis++)
      size = pit_min(size * shape->extents[axis], 1 << 20);
    if (size <= 24000 && pit_plan_tile(launch, move, shape)) return true;
  }
  return false;
}
