/* Turns a tile's shape into the kernel's arguments. */
#include "plan/tile.h"

#include "plan/limits.h"

enum {
  LINE_BYTES = 128,
  UNPREFETCHED_ROW_BYTES = 160,
  GAP_PERIOD_BYTES = 1024,
  CACHED_BYTES = 2 << 20 /* Tiles this far apart in the grid still share what the L2 cache holds. */
};

typedef struct {
  const pit_move *move;
  const pit_tile_shape *shape;
  pit_tile_arguments *tile;
  int64_t unit_bytes;
  int src_order[PIT_MOVE_AXES];
  int64_t shared_strides[PIT_MOVE_AXES];
  int64_t buffer_bytes;
  int64_t step_bits[2]; /* for each side, the OR of the distances between tiles and rows */
  uint32_t axes_used;
} builder;

static bool is_cut(const builder *b, int axis) {
  return b->shape->extents[axis] < b->move->axes[axis].extent;
}

static void add_grid_axis(builder *b, int axis, int64_t *tiles) {
  const pit_axis *whole = &b->move->axes[axis];
  int64_t step = b->shape->extents[axis], last_start = whole->extent - step;
  if (b->shape->trimmed && axis == b->shape->row_axes - 1) {
    step -= pit_trim_overlap(whole->dst_stride, b->unit_bytes);
    b->tile->trimmed_axis = b->tile->grid_rank;
  }
  int64_t count = pit_ceil_div(last_start, step) + 1;
  *tiles *= count;
  if (count > 2) {
    b->step_bits[PIT_DST] |= step * whole->dst_stride;
    b->step_bits[PIT_SRC] |= step * whole->src_stride;
  }
  b->step_bits[PIT_DST] |= last_start * whole->dst_stride;
  b->step_bits[PIT_SRC] |= last_start * whole->src_stride;
  b->tile->grid[b->tile->grid_rank++] =
      (pit_grid_axis){whole->dst_stride, whole->src_stride, last_start,
                      pit_radix_of(pit_min(count, INT32_MAX)), (uint32_t)step};
}

/* The fastest axis on one side that is cut and not yet taken, or 0. */
static int next_cut(const builder *b, pit_side side, const bool *taken) {
  for (int place = 1; place < b->move->rank; place++) {
    int axis = side == PIT_DST ? place : b->src_order[place];
    if (!taken[axis] && is_cut(b, axis)) return axis;
  }
  return 0;
}

static int64_t tiles_along(const builder *b, int axis) {
  return b->move->axes[axis].extent / b->shape->extents[axis];
}

/* Takes the fastest axis that is left on each side in turn, so that the tiles in flight together
 * cover long stretches of both. The destination goes first, unless its axis is so long that
 * neighbours in the source would not meet in the cache. Gives the number of tiles. */
static int64_t lay_out_grid(builder *b, int64_t tile_bytes) {
  bool taken[PIT_MOVE_AXES] = {false};
  int64_t tiles = 1, dst_tiles = tiles_along(b, next_cut(b, PIT_DST, taken));
  bool src_first = dst_tiles * tile_bytes > CACHED_BYTES &&
                   tiles_along(b, next_cut(b, PIT_SRC, taken)) < dst_tiles / 2;
  b->tile->grid_rank = 0;
  b->tile->trimmed_axis = -1;
  for (pit_side side = src_first ? PIT_SRC : PIT_DST;; side = pit_other_side(side)) {
    int axis = next_cut(b, side, taken);
    if (axis == 0) return tiles;
    taken[axis] = true;
    add_grid_axis(b, axis, &tiles);
  }
}

static void begin_list(const builder *b, pit_tile_list *list) {
  *list = (pit_tile_list){.first_axis = b->axes_used, .count = 1};
}

static void add_to_list(builder *b, pit_tile_list *list, int64_t extent, int64_t global_stride,
                        int64_t shared_stride) {
  if (extent == 1) return;
  b->tile->axes[b->axes_used++] =
      (pit_tile_axis){global_stride, (int32_t)shared_stride, pit_radix_of(extent)};
  list->rank++;
  list->count *= (uint32_t)extent;
  if (shared_stride < 0) list->shared_start += (uint32_t)((extent - 1) * -shared_stride);
}

/* A source row takes in the axes that lie close together, of either direction, and keeps their
 * strides in shared memory. Gives its length; `*rest` is the place of the first axis left out. */
static int64_t lay_out_src_row(builder *b, int *rest) {
  int64_t bytes = b->move->axes[0].extent;
  b->tile->src = b->move->src;
  for (int axis = 1; axis < b->move->rank; axis++) b->shared_strides[axis] = 0;
  for (*rest = 1; *rest < b->move->rank; ++*rest) {
    int axis = b->src_order[*rest];
    int64_t stride = b->move->axes[axis].src_stride, last = b->shape->extents[axis] - 1;
    if (pit_abs(stride) > bytes + PIT_TILE_GAP_BYTES) break;
    b->shared_strides[axis] = stride;
    bytes += last * pit_abs(stride);
    b->tile->src += pit_min(last * stride, 0);
  }
  return bytes;
}

static bool lay_out_source(builder *b) {
  pit_tile_arguments *tile = b->tile;
  int rest;
  int64_t run_bytes = lay_out_src_row(b, &rest);
  for (int place = rest; place < b->move->rank; place++)
    if (b->shape->extents[b->src_order[place]] > 1)
      b->step_bits[PIT_SRC] |= b->move->axes[b->src_order[place]].src_stride;
  int64_t address = pit_address(tile->src);
  /* Rows are far enough apart that no two share a chunk. */
  int64_t gap =
      PIT_CHUNK_BYTES - pit_alignment(address | b->step_bits[PIT_SRC] | run_bytes, PIT_CHUNK_BYTES);
  int64_t used = run_bytes;
  tile->src_low = -gap;
  tile->src_high = run_bytes + gap;
  begin_list(b, &tile->from.rows);
  for (int place = rest; place < b->move->rank && used < PIT_TILE_SHARED_BYTES; place++) {
    int axis = b->src_order[place];
    int64_t stride = b->move->axes[axis].src_stride, extent = b->shape->extents[axis];
    if (stride == 0) break;
    b->shared_strides[axis] = used + gap + ((stride - used - gap) & (PIT_CHUNK_BYTES - 1));
    add_to_list(b, &tile->from.rows, extent, stride, b->shared_strides[axis]);
    used += (extent - 1) * b->shared_strides[axis];
    *(stride < 0 ? &tile->src_low : &tile->src_high) += (extent - 1) * stride;
  }
  b->buffer_bytes = pit_round_up(used + gap, LINE_BYTES);
  if (b->buffer_bytes >= PIT_TILE_SHARED_BYTES) return false;
  int64_t grain = pit_alignment(b->step_bits[PIT_SRC], PIT_CHUNK_BYTES);
  int64_t worst_skew = PIT_CHUNK_BYTES - grain + (address & (grain - 1));
  tile->from.run_bytes = (int32_t)run_bytes;
  tile->from.row_slots = pit_radix_of(pit_ceil_div(worst_skew + run_bytes, PIT_CHUNK_BYTES));
  return true;
}

static void add_dst_rows(builder *b, int axis) {
  int64_t stride = b->move->axes[axis].dst_stride, extent = b->shape->extents[axis];
  add_to_list(b, &b->tile->to.rows, extent, stride, b->shared_strides[axis]);
  if (extent > 1) b->step_bits[PIT_DST] |= stride;
}

/* Rows that are close in the destination come first; then those close in shared memory. */
static void list_dst_rows(builder *b) {
  const pit_move *move = b->move;
  begin_list(b, &b->tile->to.rows);
  int near = b->shape->row_axes;
  for (; near < move->rank && move->axes[near].dst_stride < LINE_BYTES; near++)
    add_dst_rows(b, near);
  for (int place = 1; place < move->rank; place++)
    if (b->src_order[place] >= near) add_dst_rows(b, b->src_order[place]);
}

static void lay_out_chunks(builder *b) {
  pit_tile_arguments *tile = b->tile;
  const pit_move *move = b->move;
  int64_t run_bytes = tile->columns.count * b->unit_bytes;
  pit_row_parts parts = pit_largest_parts(move->dst, b->step_bits[PIT_DST], run_bytes);
  int64_t body_slots = parts.body_bytes / PIT_CHUNK_BYTES;
  tile->to.run_bytes = (int32_t)run_bytes;
  tile->to.row_slots = pit_radix_of(pit_max(body_slots, 1));
  tile->body_count = tile->to.rows.count * (uint32_t)body_slots;
  tile->has_edges = parts.edge_bytes > 0;
  tile->edge_shift = 0;
  while (b->unit_bytes << tile->edge_shift < pit_min(parts.edge_bytes, PIT_SECTOR_BYTES))
    tile->edge_shift++;
  /* Measured: short rows that start on whole chunks are faster left to the cache. */
  bool regular = b->unit_bytes >= 4 && b->unit_bytes < PIT_CHUNK_BYTES &&
                 run_bytes < UNPREFETCHED_ROW_BYTES &&
                 (pit_address(move->dst) | b->step_bits[PIT_DST]) % PIT_CHUNK_BYTES == 0;
  tile->prefetches = tile->has_edges && !regular && pit_edges_need_prefetch(move, run_bytes);
}

/* A period is a whole number of indices of the row's last axis; where it can, a whole number of
 * groups too, which needs no further copies of the table. */
static void choose_period(builder *b) {
  pit_tile_arguments *tile = b->tile;
  tile->period = pit_radix_of(tile->columns.count);
  tile->period_stride = 0;
  if (tile->columns.rank == 0) return;
  const pit_tile_axis *last = &tile->axes[tile->columns.first_axis + tile->columns.rank - 1];
  int64_t inner = tile->columns.count / last->radix.value;
  int64_t group = pit_column_group((int)b->unit_bytes),
          quantum = group / pit_alignment(inner, group);
  int64_t indices = pit_max(PIT_PERIOD_UNITS / inner, 1);
  if (indices >= quantum) indices -= indices % quantum;
  if (indices >= last->radix.value) return;
  tile->period = pit_radix_of(inner * indices);
  tile->period_stride = (int32_t)indices * last->shared_stride;
}

static void list_columns(builder *b) {
  pit_tile_arguments *tile = b->tile;
  const int64_t *extents = b->shape->extents;
  begin_list(b, &tile->columns);
  add_to_list(b, &tile->columns, extents[0] / b->unit_bytes, b->unit_bytes, b->unit_bytes);
  for (int axis = 1; axis < b->shape->row_axes; axis++)
    add_to_list(b, &tile->columns, extents[axis], b->move->axes[axis].dst_stride,
                b->shared_strides[axis]);
}

static void lay_out_column_copies(builder *b) {
  pit_tile_arguments *tile = b->tile;
  choose_period(b);
  int64_t group = pit_column_group((int)b->unit_bytes),
          bits = b->step_bits[PIT_DST] / b->unit_bytes;
  if (tile->period.value < tile->columns.count) bits |= tile->period.value;
  int64_t spacing = pit_alignment(bits, group);
  tile->column_copies = (uint32_t)(group / spacing);
  tile->copy_shift = (uint32_t)__builtin_ctzll((uint64_t)spacing);
  tile->first_skew = (uint32_t)(pit_address(b->move->dst) / b->unit_bytes % spacing);
  int64_t entries = tile->period.value + group + PIT_CHUNK_BYTES / b->unit_bytes;
  tile->copy_entries = (uint32_t)pit_round_up(entries, PIT_CHUNK_BYTES / sizeof(uint16_t));
}

/* A row is cut into equal periods, a few for each warp. */
static void lay_out_gaps(builder *b) {
  pit_tile_arguments *tile = b->tile;
  const pit_tile_axis *first = &tile->axes[tile->columns.first_axis],
                      *last = first + tile->columns.rank - 1;
  int64_t run_bytes = b->unit_bytes, extent = last->radix.value;
  for (const pit_tile_axis *axis = first; axis <= last; axis++)
    run_bytes += (axis->radix.value - 1) * axis->global_stride;
  int64_t wanted_bytes = pit_min(GAP_PERIOD_BYTES, 2 * (int64_t)PIT_PERIOD_UNITS * b->unit_bytes);
  int64_t periods =
      pit_ceil_div(extent, pit_max((wanted_bytes - PIT_SECTOR_BYTES) / last->global_stride, 1));
  int64_t indices = pit_ceil_div(extent, periods);
  tile->period = pit_radix_of(indices * last->global_stride / b->unit_bytes);
  tile->period_stride = (int32_t)indices * last->shared_stride;
  tile->period_columns = (uint32_t)(tile->columns.count / extent * indices);
  tile->column_copies = 1;
  tile->copy_entries = tile->period.value;
  tile->to.run_bytes = (int32_t)run_bytes;
  tile->to.row_slots = pit_radix_of(periods);
  tile->body_count = tile->to.rows.count * (uint32_t)periods;
  tile->has_edges = false;
  tile->edge_shift = 0;
}

static uint32_t reserve(int64_t *used_bytes, int64_t bytes) {
  int64_t start = *used_bytes;
  *used_bytes += pit_round_up(bytes, 2 * (int64_t)PIT_CHUNK_BYTES);
  return (uint32_t)start;
}

static int64_t place_tables(const builder *b) {
  pit_tile_arguments *tile = b->tile;
  int64_t used = b->buffer_bytes;
  tile->origin = reserve(&used, sizeof(pit_tile_origin));
  tile->from.rows.table = reserve(&used, tile->from.rows.count * (int64_t)sizeof(int64_t));
  tile->to.rows.table = reserve(&used, tile->to.rows.count * (int64_t)sizeof(int64_t));
  tile->columns.table =
      reserve(&used, (int64_t)tile->column_copies * tile->copy_entries * (int64_t)sizeof(uint16_t));
  return used;
}

/* Few large tiles fit a multiprocessor, so each needs more warps to keep it busy. */
static uint32_t count_threads(const builder *b, int64_t shared_bytes) {
  if (shared_bytes >= (b->shape->has_gaps ? 28 : 40) << 10) return 512;
  return shared_bytes >= (b->unit_bytes == 1 ? 28 : 14) << 10 ? 384 : 256;
}

bool pit_plan_tile(pit_launch *launch, const pit_move *move, const pit_tile_shape *shape) {
  pit_tile_arguments *tile = &launch->arguments.tile;
  builder b = {.move = move, .shape = shape, .tile = tile, .unit_bytes = shape->unit_bytes};
  for (int side = PIT_DST; side <= PIT_SRC; side++) b.step_bits[side] = shape->copy_bits[side];
  pit_move_order(move, PIT_SRC, b.src_order);
  int64_t tile_bytes = 1;
  for (int axis = 0; axis < move->rank; axis++) tile_bytes *= shape->extents[axis];
  int64_t tiles = lay_out_grid(&b, tile_bytes);
  if (tiles > pit_limits.launch_slots || !lay_out_source(&b)) return false;
  list_columns(&b);
  list_dst_rows(&b);
  if (shape->has_gaps) {
    lay_out_gaps(&b);
  } else {
    lay_out_chunks(&b);
    lay_out_column_copies(&b);
  }
  tile->dst = move->dst;
  tile->copies[0] = (pit_offsets){0, 0};
  tile->src_span = pit_readable_span(move);
  int64_t shared_bytes = place_tables(&b);
  if (shared_bytes > PIT_TILE_SHARED_BYTES) return false;
  pit_set_swizzle(tile, shape->swizzle_shift);
  launch->kernel =
      pit_sized_kernel(shape->has_gaps ? PIT_KERNEL_GAP_TILE_1 : PIT_KERNEL_TILE_1, b.unit_bytes);
  launch->threads = count_threads(&b, shared_bytes);
  launch->blocks = (uint32_t)tiles;
  launch->shared_bytes = (uint32_t)shared_bytes;
  return true;
}
