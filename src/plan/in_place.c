/* A block reads all of its tile before it writes, so tiles may overlap themselves. They may not
 * step back here, since what they would read again has changed: what is left over goes apart. */
#include "plan/in_place.h"

#include "plan/limits.h"
#include "plan/rows.h"
#include "plan/tile.h"

enum {
  MOST_LAUNCHES = 3,
  SLABS_BYTES = 16 << 10, /* Small slabs share a tile of about this size. */
  TWIN_BYTES = 16 << 10,
  RAGGED_TWIN_BYTES = 26 << 10, /* If they fit: longer rows have fewer partial sectors. */
  TWIN_THREADS = 160,
  TWIN_ALIGNMENT = 128
};

typedef struct {
  pit_launch at[MOST_LAUNCHES];
  int count;
  bool will_run; /* and is so worth a swizzle */
} launch_list;

static bool is_common(const pit_axis *axis) { return axis->dst_stride == axis->src_stride; }

static pit_move narrowed(const pit_move *move, int axis, int64_t start, int64_t stop) {
  pit_move part = *move;
  pit_move_narrow(&part, axis, start, stop - start);
  return part;
}

static pit_tile_shape one_run(const pit_move *move) {
  pit_tile_shape shape = {.extents = {move->axes[0].extent}};
  for (int axis = 1; axis < move->rank; axis++) shape.extents[axis] = 1;
  return shape;
}

/* The shape's extents divide the move's. */
static bool add_tiles(launch_list *list, const pit_move *move, pit_tile_shape shape) {
  pit_launch *launch = &list->at[list->count++];
  shape.unit_bytes = pit_move_grain(move);
  shape.row_axes = pit_count_row_axes(&shape, move, 0);
  if (!pit_plan_tile(launch, move, &shape)) return false;
  pit_tile_arguments *tile = &launch->arguments.tile;
  if (list->will_run && !pit_move_keeps_order(move) &&
      pit_move_count(move) >= pit_limits.tile_bytes)
    pit_set_swizzle(tile, pit_choose_swizzle(tile, move, &shape));
  tile->prefetches = false; /* Those sectors were just read. */
  return true;
}

/* ---- Slabs ---- */

/* Whether the boxes that the first `rank` axes span lie apart, both sides taken together. */
static bool slabs_lie_apart(const pit_move *move, int rank) {
  pit_move slab = *move;
  slab.rank = rank;
  int64_t dst_low, dst_high, src_low, src_high;
  pit_move_span(&slab, PIT_DST, &dst_low, &dst_high);
  pit_move_span(&slab, PIT_SRC, &src_low, &src_high);
  int64_t reach_bytes = pit_max(dst_high, src_high) - pit_min(dst_low, src_low);
  for (const pit_axis *axis = &move->axes[rank]; axis < &move->axes[move->rank]; axis++) {
    if (!is_common(axis) || axis->dst_stride < reach_bytes) return false;
    reach_bytes += (axis->extent - 1) * axis->dst_stride;
  }
  return true;
}

/* Where it can, a divisor of `whole`, which saves a launch. */
static int64_t slabs_per_tile(int64_t whole, int64_t slab_bytes) {
  enum { MOST_TRIES = 16 };
  int64_t most = pit_min(pit_max(SLABS_BYTES / slab_bytes, 1), whole);
  for (int64_t count = most; count > most - MOST_TRIES && 4 * count >= most; count--)
    if (whole % count == 0) return count;
  return most;
}

/* `shape` is a slab, which touches nothing that another does. A tile takes one or several. */
static bool add_slabs(launch_list *list, const pit_move *move, pit_tile_shape shape) {
  int64_t size_bytes = 1;
  for (int axis = 0; axis < move->rank; axis++) size_bytes *= shape.extents[axis];
  /* One block alone takes longer over a large slab than two passes do. */
  if (size_bytes >= PIT_TILE_SHARED_BYTES ||
      (size_bytes > SLABS_BYTES && size_bytes == pit_move_count(move)))
    return false;
  for (int axis = 1; axis < move->rank; axis++) {
    int64_t whole = move->axes[axis].extent;
    if (shape.extents[axis] == whole) continue;
    int64_t extent = slabs_per_tile(whole, size_bytes);
    shape.extents[axis] = extent;
    size_bytes *= extent;
    if (extent == whole) continue;
    pit_move most = narrowed(move, axis, 0, whole - whole % extent);
    if (!add_tiles(list, &most, shape)) return false;
    if (whole % extent == 0) return true;
    pit_move rest = narrowed(move, axis, whole - whole % extent, whole);
    shape.extents[axis] = whole % extent;
    return add_tiles(list, &rest, shape);
  }
  return add_tiles(list, move, shape);
}

static bool plan_slabs(launch_list *list, const pit_move *move) {
  list->count = 0;
  pit_tile_shape shape = one_run(move);
  for (int rank = 1; !slabs_lie_apart(move, rank); rank++)
    shape.extents[rank] = move->axes[rank].extent;
  return add_slabs(list, move, shape);
}

/* ---- Squares ---- */

/* The axis that trades places with axis 1 while all else stays, or 0. */
static int find_mirror(const pit_move *move) {
  int mirror = 0;
  for (int axis = 2; axis < move->rank; axis++) {
    if (is_common(&move->axes[axis])) continue;
    if (mirror != 0) return 0;
    mirror = axis;
  }
  if (mirror == 0 || move->dst != move->src) return 0;
  const pit_axis *fast = &move->axes[1], *slow = &move->axes[mirror];
  bool trade = fast->extent == slow->extent && fast->dst_stride == slow->src_stride &&
               fast->src_stride == slow->dst_stride;
  return trade ? mirror : 0;
}

/* Long rows of whole sectors are best, but the elements that tiles leave over go far slower. */
static int64_t choose_twin_side(const pit_move *move, int64_t ragged_bytes) {
  enum { LEFT_OVER_SLOWNESS = 8, ROW_COST_BYTES = 16, RAGGED_ROW_COST_BYTES = 48 };
  const int64_t run_bytes = move->axes[0].extent, whole = move->axes[1].extent;
  const int64_t bits = pit_address(move->dst) | move->axes[1].src_stride;
  const int64_t most_bytes = bits % PIT_SECTOR_BYTES == 0 ? TWIN_BYTES : ragged_bytes;
  int64_t best = 1;
  double best_cost = 0;
  for (int64_t side = 1; side <= whole / 2 && side * side * run_bytes <= most_bytes; side++) {
    int64_t row_bytes = side * run_bytes;
    bool ragged = (bits | row_bytes) % PIT_SECTOR_BYTES != 0;
    double cost = (double)(whole % side) * LEFT_OVER_SLOWNESS / (double)whole +
                  (ragged ? RAGGED_ROW_COST_BYTES : ROW_COST_BYTES) / (double)row_bytes;
    if (side > 1 && cost >= best_cost) continue;
    best = side;
    best_cost = cost;
  }
  return best;
}

static bool add_twins(launch_list *list, const pit_move *move, int mirror, int64_t side) {
  pit_tile_shape shape = one_run(move);
  shape.extents[1] = shape.extents[mirror] = side;
  if (!add_tiles(list, move, shape)) return false;
  pit_launch *launch = &list->at[list->count - 1];
  pit_tile_twins *twins = &launch->arguments.tile.twins;
  int64_t across = move->axes[1].extent / side;
  *twins = (pit_tile_twins){pit_radix_of(across * (across + 1) / 2), pit_radix_of(across + 1),
                            (uint32_t)pit_round_up(launch->shared_bytes, TWIN_ALIGNMENT)};
  launch->kernel = pit_sized_kernel(PIT_KERNEL_TWINS_1, pit_move_grain(move));
  launch->blocks = launch->blocks / (uint32_t)(across * across) * twins->per_square.value;
  launch->threads = 2 * TWIN_THREADS;
  launch->shared_bytes = 2 * twins->shared_bytes;
  return launch->shared_bytes <= PIT_TILE_SHARED_BYTES;
}

/* Twin tiles take most of each square. Two strips beside them trade their elements one by one, and
 * the corner between the strips is a single tile. */
static bool plan_squares(launch_list *list, const pit_move *move, int64_t ragged_bytes) {
  list->count = 0;
  const int mirror = find_mirror(move);
  if (mirror == 0 || move->axes[0].extent > TWIN_BYTES) return false;
  const int64_t whole = move->axes[1].extent, side = choose_twin_side(move, ragged_bytes);
  const int64_t tiled = whole - whole % side;
  pit_move near = narrowed(move, 1, 0, tiled), far = narrowed(move, 1, tiled, whole);
  pit_move most = narrowed(&near, mirror, 0, tiled);
  if (!add_twins(list, &most, mirror, side)) return false;
  if (tiled == whole) return true;
  pit_move strip = narrowed(&far, mirror, 0, tiled), corner = narrowed(&far, mirror, tiled, whole);
  pit_move_canonicalise(&strip);
  pit_tile_shape shape = one_run(move);
  shape.extents[1] = shape.extents[mirror] = whole - tiled;
  return pit_plan_swap_rows(&list->at[list->count++], &strip) &&
         (whole - tiled == 1 || add_tiles(list, &corner, shape));
}

static bool plan_tiles(launch_list *list, const pit_move *move) {
  return !pit_move_converts(move) &&
         (plan_slabs(list, move) || plan_squares(list, move, RAGGED_TWIN_BYTES) ||
          plan_squares(list, move, TWIN_BYTES));
}

bool pit_fits_in_place(const pit_move *move) {
  launch_list list;
  list.will_run = false;
  return pit_is_reversal(move) || plan_tiles(&list, move);
}

pit_status pit_plan_in_place(const pit_move *move, pit_launch_sink sink) {
  launch_list list;
  list.will_run = true;
  if (pit_is_reversal(move) || !plan_tiles(&list, move)) return pit_plan_reversal(move, sink);
  for (int next = 0; next < list.count; next++) PIT_TRY(sink.take(sink.context, &list.at[next]));
  return PIT_OK;
}
