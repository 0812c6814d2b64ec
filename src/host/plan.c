/* Chooses a move's strategy and the shape of its blocks. */
#include "host/plan.h"

enum {
  ROWS_BLOCK_BYTES = 32 * 1024,
  PLANES_BLOCK_BYTES = 16 * 1024,
  LAYER_BYTES = 1024,
  COLUMN_BLOCK_ROWS = 256,
  TILE_ROW_BYTES = 1024,
  NEAR_TILE_ROW_BYTES = 2048, /* For transposes within the caches, where short reads cost little. */
  MAX_TILE_BYTES = 256 * 1024,
  MIN_TILE_COUNT = 64,           /* Tiles grow only while there are enough for the threads. */
  FIRST_CACHE_BYTES = 24 * 1024, /* Moves up to these sizes mostly stay within one core's caches. */
  CORE_CACHE_BYTES = 1280 * 1024,
  STREAM_TILES_BYTES = 3 << 20, /* Caching a tile's scattered rows stops paying this early. */
  MIN_INNER_LOOP = 16,          /* With fewer turns, starting a loop costs more than running it. */
  MIN_TRANSPOSE_RUNS = 128,
};

/* A block takes chunks[axis] indices of each axis. Its width and its height each span a group of
 * axes, fastest first, of which only the last may be cut. */
typedef struct {
  int axes[PIT_MOVE_AXES];
  int count;
  int64_t length;
} axis_group;

typedef struct {
  const pit_move *move;
  int64_t dst_run_bytes, src_run_bytes;
  int64_t src_bytes, tile_bytes;
  int src_order[PIT_MOVE_AXES];
  int64_t chunks[PIT_MOVE_AXES]; /* 0 stands for 1, for an axis in neither group. */
  axis_group width, height;
} blocking;

static pit_distance distance_of(int64_t size_bytes) {
  if (size_bytes <= FIRST_CACHE_BYTES) return PIT_IN_FIRST_CACHE;
  return size_bytes <= CORE_CACHE_BYTES ? PIT_IN_CORE_CACHE : PIT_FAR;
}

static void clear_groups(blocking *cut) {
  cut->chunks[0] = cut->move->axes[0].extent;
  for (int axis = 1; axis < cut->move->rank; axis++) cut->chunks[axis] = 0;
  cut->width.count = cut->height.count = 0;
  cut->width.length = cut->height.length = 1;
}

/* Adds as much of an axis as keeps the group within `limit`. True when that is all of it. */
static bool grow(blocking *cut, axis_group *group, int axis, int64_t limit) {
  int64_t extent = cut->move->axes[axis].extent, chunk = extent;
  if (group->length * extent > limit) {
    /* Nearly equal chunks, in whole cache lines where that is possible. */
    int64_t room = pit_max(1, limit / group->length);
    int64_t unit =
        PIT_LINE_BYTES /
        pit_alignment(group->length * (axis == 0 ? 1 : cut->dst_run_bytes), PIT_LINE_BYTES);
    if (unit > room) unit = 1;
    chunk = pit_round_up(pit_ceil_div(extent, pit_ceil_div(extent, room - room % unit)), unit);
  }
  cut->chunks[axis] = chunk;
  group->axes[group->count++] = axis;
  group->length *= chunk;
  return chunk == extent;
}

/* ---- Rows ---- */

static bool cut_rows(blocking *cut) {
  const pit_axis *run = &cut->move->axes[0];
  int64_t element_bytes = pit_max(run->dst_stride, run->src_stride);
  int64_t limit = ROWS_BLOCK_BYTES >> __builtin_ctzll((uint64_t)element_bytes);
  grow(cut, &cut->width, 0, limit);
  if (cut->move->rank > 1)
    grow(cut, &cut->height, 1, cut->width.length == run->extent ? limit / run->extent : 1);
  return true;
}

static bool try_flat(blocking *cut) { return cut->move->rank == 1 && cut_rows(cut); }

static bool has_long_loop(const blocking *cut) {
  return cut->move->rank == 2 || cut->move->axes[1].extent >= MIN_INNER_LOOP;
}

static bool try_fill(blocking *cut) {
  return cut->move->axes[1].src_stride == 0 && has_long_loop(cut) && cut_rows(cut);
}

static bool try_rows(blocking *cut) {
  bool in_order = cut->src_order[1] == 1 && has_long_loop(cut);
  return (in_order || cut->src_run_bytes >= PIT_WIDE_RUN_BYTES) && cut_rows(cut);
}

/* Short rows of short runs, as in a broadcast column or a mirror image. One row would not repay its
 * block, and is too short to stream. */
static bool try_layers(blocking *cut) {
  const pit_move *move = cut->move;
  if (move->rank < 3 || pit_move_converts(move) || !has_long_loop(cut) ||
      (move->axes[1].src_stride != 0 && cut->src_order[1] != 1) ||
      move->axes[1].extent * move->axes[1].dst_stride > LAYER_BYTES)
    return false;
  grow(cut, &cut->width, 0, move->axes[0].extent);
  grow(cut, &cut->height, 1, move->axes[1].extent);
  grow(cut, &cut->height, 2, ROWS_BLOCK_BYTES / cut->dst_run_bytes);
  return true;
}

/* A few runs in each of many distant rows, such as mirrored ghost cells. The loop goes down the
 * rows, and the next block finds their lines in the cache. */
static bool try_columns(blocking *cut) {
  const pit_axis *axes = cut->move->axes;
  if (cut->src_order[1] != 1 || cut->src_order[2] != 2 || axes[2].extent < MIN_INNER_LOOP ||
      axes[1].extent * axes[1].dst_stride > PIT_LINE_BYTES ||
      axes[2].dst_stride < 2 * PIT_LINE_BYTES)
    return false;
  grow(cut, &cut->width, 0, axes[0].extent);
  grow(cut, &cut->height, 2, COLUMN_BLOCK_ROWS);
  return true;
}

/* ---- Planes ---- */

/* Whether axis 1 is dense in the destination and another axis is in the source. */
static bool swaps_dense_words(const blocking *cut) {
  const pit_axis *axes = cut->move->axes;
  return pit_is_word(cut->src_run_bytes) && axes[1].dst_stride == cut->dst_run_bytes &&
         cut->src_order[1] != 1 && axes[cut->src_order[1]].src_stride == cut->src_run_bytes;
}

static bool cut_planes(blocking *cut, pit_side records, int plane_axis, int record_axis) {
  const pit_axis *planes = &cut->move->axes[plane_axis], *along = &cut->move->axes[record_axis];
  if (planes->extent > PIT_MAX_PLANES || along->extent < 2 * (int64_t)MIN_INNER_LOOP ||
      pit_axis_stride(along, records) != planes->extent * pit_axis_stride(planes, records))
    return false;
  grow(cut, &cut->height, plane_axis, PIT_MAX_PLANES);
  grow(cut, &cut->width, record_axis, PLANES_BLOCK_BYTES / (planes->extent * cut->src_run_bytes));
  return true;
}

static bool try_interleave(blocking *cut) {
  return swaps_dense_words(cut) && cut_planes(cut, PIT_DST, 1, cut->src_order[1]);
}

static bool try_deinterleave(blocking *cut) {
  return swaps_dense_words(cut) && cut_planes(cut, PIT_SRC, cut->src_order[1], 1);
}

/* ---- Tiles ---- */

/* The width takes axes that continue axis 1 in the destination, short of the `reserved` ones. */
static void grow_width(blocking *cut, uint32_t reserved, int64_t limit) {
  const pit_axis *axes = cut->move->axes;
  for (int axis = 1; axis < cut->move->rank && !(reserved >> axis & 1); axis++) {
    if (axes[axis].dst_stride != cut->width.length * axes[1].dst_stride) return;
    if (axis > 1 && 2 * cut->width.length > limit) return;
    if (!grow(cut, &cut->width, axis, limit)) return;
  }
}

/* The height takes the source's fastest other axes; with `dense`, only while they adjoin. */
static void grow_height(blocking *cut, bool dense, int64_t limit) {
  for (int place = 1; place < cut->move->rank && 2 * cut->height.length <= limit; place++) {
    int axis = cut->src_order[place];
    if (cut->chunks[axis] != 0) continue;
    if (dense && cut->move->axes[axis].src_stride != cut->height.length * cut->src_run_bytes)
      return;
    if (!grow(cut, &cut->height, axis, limit)) return;
  }
}

/* The source's fastest axes besides axis 1, as bits: enough of them to hold `runs`. */
static uint32_t fastest_src_axes(const blocking *cut, int64_t runs) {
  uint32_t axes = 0;
  int64_t length = 1;
  for (int place = 1; place < cut->move->rank && length < runs; place++) {
    int axis = cut->src_order[place];
    if (axis == 1) continue;
    axes |= 1U << axis;
    length *= cut->move->axes[axis].extent;
  }
  return axes;
}

static bool is_one_block(const blocking *cut) {
  return cut->width.length * cut->height.length * cut->src_run_bytes == cut->src_bytes;
}

/* The width comes first: a short row of the destination wastes more than one of the source. */
static void cut_tiles(blocking *cut, bool dense) {
  int64_t runs = cut->tile_bytes / cut->src_run_bytes;
  uint32_t reserved = fastest_src_axes(cut, dense ? PIT_LANE_BYTES / cut->src_run_bytes : 2);
  bool near = dense && distance_of(cut->src_bytes) != PIT_FAR;
  int64_t row_bytes = near ? NEAR_TILE_ROW_BYTES : TILE_ROW_BYTES;
  grow_width(cut, reserved, pit_min(pit_max(row_bytes / cut->src_run_bytes, 8), PIT_MAX_TILE_SIDE));
  grow_height(cut, dense, pit_min(runs / cut->width.length, PIT_MAX_TILE_SIDE));

  /* If the source had no more to give, the width takes the room that is left. */
  int64_t height = cut->height.length;
  if (2 * cut->width.length * height > runs || is_one_block(cut)) return;
  for (int place = 0; place < cut->height.count; place++) reserved |= 1U << cut->height.axes[place];
  cut->width.count = 0;
  cut->width.length = 1;
  int64_t widest = pit_min(PIT_STACK_BUFFER_BYTES / cut->src_run_bytes, PIT_MAX_TILE_SIDE);
  grow_width(cut, reserved, pit_min(runs / height, widest));
}

/* Then columns may be shorter than a lane. */
static bool columns_adjoin(const blocking *cut) {
  return cut->width.count == 1 &&
         cut->move->axes[1].src_stride == cut->height.length * cut->src_run_bytes;
}

static bool try_transpose(blocking *cut) {
  if (!swaps_dense_words(cut)) return false;
  cut_tiles(cut, true);
  int64_t width = cut->width.length, height = cut->height.length;
  int64_t shortest = columns_adjoin(cut) ? width : pit_min(width, height);
  return shortest * cut->src_run_bytes >= PIT_LANE_BYTES &&
         (width * height >= MIN_TRANSPOSE_RUNS || is_one_block(cut));
}

static bool try_gather(blocking *cut) {
  cut_tiles(cut, false);
  return true;
}

static void list_multiples(int64_t *offsets, int64_t count, int64_t step) {
  for (int64_t at = 0, offset = 0; at < count; at++, offset += step) offsets[at] = offset;
}

/* The offset of each index of a group on one side. */
static void list_offsets(int64_t *offsets, const blocking *cut, const axis_group *group,
                         pit_side side) {
  int64_t length = 1;
  offsets[0] = 0;
  for (int place = 0; place < group->count; place++) {
    int axis = group->axes[place];
    int64_t stride = pit_axis_stride(&cut->move->axes[axis], side);
    int64_t grown = length * cut->chunks[axis];
    if (length == 1)
      list_multiples(offsets, grown, stride);
    else
      for (int64_t at = length; at < grown; at++) offsets[at] = offsets[at - length] + stride;
    length = grown;
  }
}

static void plan_buffer(pit_host_plan *plan, const blocking *cut) {
  int64_t width = cut->width.length, height = cut->height.length;
  plan->buffer_bytes = width * height * cut->src_run_bytes;
  list_multiples(plan->buffer_rows, height, width * cut->src_run_bytes);
  int64_t row_bytes = width * cut->move->axes[1].dst_stride, rows = 1;
  for (int place = 0; place < cut->height.count; place++) {
    int axis = cut->height.axes[place];
    if (cut->move->axes[axis].dst_stride != rows * row_bytes) break;
    rows *= cut->chunks[axis];
  }
  plan->adjoining_rows = rows;
}

static void fill_tables(pit_host_plan *plan, const blocking *cut) {
  list_offsets(plan->src_columns, cut, &cut->width, PIT_SRC);
  list_offsets(plan->src_rows, cut, &cut->height, PIT_SRC);
  list_offsets(plan->dst_rows, cut, &cut->height, PIT_DST);
  plan->columns_adjoin = columns_adjoin(cut);
  bool dense_dst = cut->move->axes[1].dst_stride == cut->dst_run_bytes;
  if (pit_move_converts(cut->move) || (dense_dst && (plan->streams || plan->distance == PIT_FAR)))
    plan_buffer(plan, cut);
}

/* ---- The plan ---- */

typedef struct {
  const char *name;
  bool (*try_cut)(blocking *cut);
  pit_block_mover *move_block;
  bool tiled;
} strategy;

/* The first that applies wins. */
static const strategy strategies[] = {
    {"flat", try_flat, pit_move_rows, false},
    {"layers", try_layers, pit_move_layers, false},
    {"fill", try_fill, pit_move_rows, false},
    {"rows", try_rows, pit_move_rows, false},
    {"columns", try_columns, pit_move_rows, false},
    {"interleave", try_interleave, pit_move_to_records, false},
    {"deinterleave", try_deinterleave, pit_move_to_planes, false},
    {"transpose", try_transpose, pit_move_transposed, true},
    {"gather", try_gather, pit_move_gathered, true},
};

static void note_cut_axis(pit_block_side *side, const blocking *cut, const axis_group *group,
                          int axis, int loop) {
  if (group->count == 0 || group->axes[group->count - 1] != axis) return;
  int64_t chunk = pit_max(1, cut->chunks[axis]), rest = cut->move->axes[axis].extent % chunk;
  if (rest != 0) *side = (pit_block_side){side->full, side->full / chunk * rest, loop};
}

/* Tiles follow the source, whose reads must be waited for; rows follow the destination. */
static void list_loops(pit_host_plan *plan, const blocking *cut, bool tiled) {
  plan->width = (pit_block_side){cut->width.length, cut->width.length, -1};
  plan->height = (pit_block_side){cut->height.length, cut->height.length, -1};
  plan->loop_count = 0;
  plan->block_count = 1;
  for (int place = 0; place < cut->move->rank; place++) {
    int axis = tiled ? cut->src_order[place] : place;
    pit_axis along = cut->move->axes[axis];
    int64_t chunk = pit_max(1, cut->chunks[axis]);
    if (chunk >= along.extent) continue;
    int loop = plan->loop_count++;
    plan->loops[loop] = (pit_axis){pit_ceil_div(along.extent, chunk), chunk * along.dst_stride,
                                   chunk * along.src_stride};
    plan->block_count *= plan->loops[loop].extent;
    note_cut_axis(&plan->width, cut, &cut->width, axis, loop);
    note_cut_axis(&plan->height, cut, &cut->height, axis, loop);
  }
}

static bool should_stream(pit_stores stores, int64_t dst_bytes, bool tiled) {
  if (stores != PIT_STORES_BY_SIZE) return stores == PIT_STORES_STREAMED;
  return tiled ? dst_bytes >= STREAM_TILES_BYTES : pit_outgrows_caches(dst_bytes);
}

void pit_plan_host_move(pit_host_plan *plan, const pit_move *move, const pit_host_kernels *kernels,
                        pit_stores stores) {
  int64_t src_bytes = pit_move_bytes(move, PIT_SRC);
  blocking cut;
  cut.move = plan->move = move;
  cut.src_bytes = src_bytes;
  cut.dst_run_bytes = plan->dst_run_bytes = move->axes[0].extent * move->axes[0].dst_stride;
  cut.src_run_bytes = plan->src_run_bytes = move->axes[0].extent * move->axes[0].src_stride;
  cut.tile_bytes =
      pit_min(pit_max(src_bytes / MIN_TILE_COUNT, PIT_STACK_BUFFER_BYTES), MAX_TILE_BYTES);
  pit_move_order(move, PIT_SRC, cut.src_order);
  const strategy *chosen = strategies;
  for (clear_groups(&cut); !chosen->try_cut(&cut); chosen++) clear_groups(&cut);

  plan->kernels = kernels;
  plan->strategy = chosen->name;
  plan->move_block = chosen->move_block;
  plan->streams = should_stream(stores, pit_move_bytes(move, PIT_DST), chosen->tiled);
  plan->distance = distance_of(src_bytes);
  plan->buffer_bytes = 0;
  plan->height_axis = cut.height.count > 0 ? cut.height.axes[0] : 0;
  if (pit_move_converts(move))
    pit_plan_conversion(&plan->conversion, kernels, move->dst_dtype, move->src_dtype);
  if (chosen->tiled) fill_tables(plan, &cut);
  list_loops(plan, &cut, chosen->tiled);
}
