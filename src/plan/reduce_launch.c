/* Lays a reduction out over the threads and blocks of the reduce kernel. */
#include "plan/reduce_launch.h"

#include "plan/reduce_few.h"
#include "plan/reduce_packs.h"

enum {
  LONG_REDUCTION = 256, /* elements of one output, enough to keep a warp's slots busy */
  WIDEST_INNER = 64,    /* More outputs side by side would leave too few blocks. */
  SHORT_LANE_STEPS = 2, /* With more, the rows that a block reads no longer stay in its cache. */
  WARP_LANE_STEPS = 2,  /* the fewest, while there are not yet enough lanes to fill a warp */
  LONG_LANE_STEPS = 8,  /* the fewest otherwise */
  LINE_RUN_BYTES = 384, /* Runs this long waste little when whole cache lines are fetched. */
};

/* The slowest axis that fills its slabs well, which leaves the faster ones whole; else the best. */
static int choose_cut(const pit_job_axes *axes) {
  enum { WELL_FILLED_PERCENT = 85 };
  int best = 0;
  int64_t best_percent = 0;
  for (int axis = axes->rank - 1; axis >= 0 && best_percent < WELL_FILLED_PERCENT; axis--) {
    const int64_t extent = axes->at[axis].extent;
    const int64_t percent = 100 * extent / pit_round_up(extent, PIT_REDUCE_SLOTS);
    if (percent <= best_percent) continue;
    best_percent = percent;
    best = axis;
  }
  return best;
}

static void add_axis(pit_reduce_arguments *arguments, const pit_job_axis *along, int64_t extent,
                     int64_t step, bool is_cut) {
  arguments->axes[arguments->rank++] =
      (pit_reduce_axis){{step * along->src_strides[0], step * along->src_strides[1]},
                        step * along->dst_stride,
                        pit_radix_of(extent),
                        is_cut ? (uint32_t)step : 0,
                        0};
}

/* Along a row that is reduced, slabs are as wide as a warp and repeat, so that a warp reads one
 * run at each step; for wide elements half a warp, which leaves fewer slots idle at the row's end.
 * Slabs of a long axis start as aligned as the axis does, and those of a shorter one whole words
 * apart. */
static void add_cut_axis(pit_reduce_arguments *arguments, const pit_job_axis *axis, bool is_row) {
  enum { ALIGNED_ELEMENTS = 128, LONG_SLAB = 32 * ALIGNED_ELEMENTS, WIDE_SLAB = 8, WIDE_BYTES = 8 };
  int64_t width = pit_ceil_div(axis->extent, PIT_REDUCE_SLOTS);
  if (width >= LONG_SLAB)
    width = pit_round_up(width, ALIGNED_ELEMENTS);
  else if (is_row)
    width = pit_min(width, PIT_WARP_THREADS / (axis->src_strides[0] >= WIDE_BYTES ? 2 : 1));
  else if (width >= WIDE_SLAB)
    width = pit_round_up(width, 4 / pit_alignment(axis->src_strides[0] | axis->src_strides[1], 4));
  add_axis(arguments, axis, width, 1, true);
  const int64_t span = width * PIT_REDUCE_SLOTS;
  if (span < axis->extent) add_axis(arguments, axis, pit_ceil_div(axis->extent, span), span, true);
  arguments->cut_extent = (uint32_t)axis->extent;
  arguments->slab = pit_radix_of(width);
  arguments->slab_strides[0] = width * axis->src_strides[0];
  arguments->slab_strides[1] = width * axis->src_strides[1];
  arguments->slab_dst_stride = width * axis->dst_stride;
}

/* Gives the number of indices that the axes have after the cut, if they are cut. */
static uint32_t add_axes(pit_reduce_arguments *arguments, const pit_job_axes *axes, bool cuts,
                         bool starts_with_row) {
  const int cut = cuts ? choose_cut(axes) : -1, first = arguments->rank;
  for (int axis = 0; axis < axes->rank; axis++) {
    if (axis == cut)
      add_cut_axis(arguments, &axes->at[axis], starts_with_row && axis == 0);
    else
      add_axis(arguments, &axes->at[axis], axes->at[axis].extent, 1, false);
  }
  uint32_t count = 1;
  for (int axis = first; axis < arguments->rank; axis++) count *= arguments->axes[axis].radix.value;
  return count;
}

/* Short reductions give each thread several outputs, so that it still has many loads in flight. */
static void list_axes(pit_reduce_arguments *arguments, const pit_reduce_job *job) {
  const int64_t elements = pit_axes_count(&job->reduced);
  const bool is_short =
      !arguments->keeps_packs && elements < LONG_REDUCTION && pit_axes_count(&job->kept) > elements;
  arguments->output_slots = is_short ? PIT_REDUCE_SLOTS : 1;
  arguments->rank = 0;
  arguments->outputs = add_axes(arguments, &job->kept, is_short, false);
  arguments->kept_rank = arguments->rank;
  arguments->steps =
      add_axes(arguments, &job->reduced, !is_short, pit_is_faster(job->reduced.at, job->kept.at));
}

/* The outputs that lie closer together in the source than the elements of one output. A few
 * adjacent ones, such as the parts of a complex number, count as one. */
static int64_t inner_outputs(const pit_reduce_arguments *arguments, const pit_reduce_job *job) {
  const pit_job_axis *reduced = job->reduced.at;
  if (job->reduced.rank > 1 && reduced->extent * reduced->src_strides[0] <= PIT_CHUNK_BYTES)
    reduced++;
  int64_t count = 1;
  for (int axis = 0; axis < job->kept.rank && pit_is_faster(&job->kept.at[axis], reduced); axis++)
    count *= arguments->axes[axis].radix.value;
  return count;
}

/* More lanes read longer runs and make more blocks, but each lane's total must be folded. A small
 * reduction takes as long as one lane's steps, so threads that would be idle become lanes. */
static int64_t choose_lanes(const pit_reduce_arguments *arguments, int64_t inner, int processors) {
  const int64_t most = PIT_REDUCE_THREADS / inner, steps = arguments->steps;
  const int64_t idle_lanes = (int64_t)processors * 2 * PIT_REDUCE_THREADS / arguments->outputs;
  if (arguments->output_slots > 1) {
    const int64_t fewest_steps = pit_ceil_div(steps, pit_max(PIT_WARP_THREADS / inner, 1));
    return pit_max(pit_ceil_div(steps, pit_max(fewest_steps, SHORT_LANE_STEPS)),
                   pit_min(pit_min(idle_lanes, most), steps));
  }
  int64_t lanes = 1;
  for (; lanes < most; lanes *= 2) {
    const int64_t fewest_steps =
        lanes * inner < PIT_WARP_THREADS ? WARP_LANE_STEPS : LONG_LANE_STEPS;
    if (steps < (2 * lanes <= idle_lanes ? lanes + 1 : 2 * lanes * fewest_steps)) break;
  }
  return pit_min(lanes, most);
}

static void lay_out_threads(pit_reduce_arguments *arguments, const pit_reduce_job *job,
                            int processors) {
  const int64_t near = inner_outputs(arguments, job);
  const int64_t lanes = choose_lanes(arguments, pit_min(near, WIDEST_INNER), processors);
  const int64_t inner = near > WIDEST_INNER ? PIT_REDUCE_THREADS / lanes : near;
  const int64_t tile = PIT_REDUCE_THREADS / (inner * lanes) * inner;
  arguments->inner = pit_radix_of(inner);
  arguments->lanes = pit_radix_of(lanes);
  arguments->tile = pit_radix_of(tile);
  arguments->tiles = pit_radix_of(pit_ceil_div(arguments->outputs, tile));
  unsigned team = lanes == PIT_REDUCE_THREADS ? PIT_REDUCE_THREADS : PIT_WARP_THREADS;
  if (arguments->keeps_packs) arguments->output_slots = PIT_REDUCE_SLOTS;
  if (inner > 1 || lanes < PIT_WARP_THREADS || arguments->output_slots > 1) team = 1;
  arguments->team_shift = (uint32_t)__builtin_ctz(team);
}

/* The bytes that one source has in a row, over kept and reduced axes alike. */
static int64_t run_bytes(const pit_reduce_job *job, int side) {
  const pit_job_axis *kept = job->kept.at, *reduced = job->reduced.at;
  int64_t bytes = PIT_DTYPE_BYTES(job->recipe.dtypes[side]);
  for (;;) {
    if (kept < job->kept.at + job->kept.rank && kept->src_strides[side] == bytes)
      bytes *= kept++->extent;
    else if (reduced < job->reduced.at + job->reduced.rank && reduced->src_strides[side] == bytes)
      bytes *= reduced++->extent;
    else
      return bytes;
  }
}

/* PIT_NO_KERNEL if there is none. */
static pit_kernel kernel_of(int variant) {
  switch (variant) {
#define CASE(name, Arguments, body, its_variant)                                                   \
  case its_variant: return PIT_KERNEL_##name;
    PIT_REDUCE_KERNELS(CASE)
#undef CASE
  default: return PIT_NO_KERNEL;
  }
}

static int best_variant(const pit_recipe *recipe) {
  const int fixed = PIT_FIXED_VARIANT(recipe->dtypes[0], recipe->term);
  return recipe->dtypes[0] == recipe->dtypes[1] && kernel_of(fixed) != PIT_NO_KERNEL
             ? fixed
             : pit_stream_count(recipe->term);
}

static bool writes_plain_floats(const pit_reduce_job *job) {
  const pit_dtype dtype = job->recipe.dst_dtype;
  return (dtype == PIT_F32 || dtype == PIT_F64) && pit_has_aligned_results(job);
}

/* The fewest parts whose blocks fill whole waves of the GPU. Each more must be merged. */
static int64_t choose_parts(const pit_reduce_arguments *arguments, int64_t wave_blocks) {
  enum { MOST_WAVES = 8, WELL_FILLED_PERCENT = 90 };
  const int64_t tiles = arguments->tiles.value;
  int64_t parts = 1;
  for (int64_t blocks = wave_blocks; blocks <= MOST_WAVES * wave_blocks; blocks += wave_blocks) {
    parts = blocks / tiles;
    if (100 * parts * tiles >= WELL_FILLED_PERCENT * blocks) break;
  }
  const int64_t lane_steps = arguments->steps / arguments->lanes.value;
  if (lane_steps / LONG_LANE_STEPS < 2) return 1;
  /* Kept packs have so many results that merging them costs more than a ragged last wave. */
  if (arguments->keeps_packs && tiles > wave_blocks) return 1;
  /* Once there is a merge, it may as well take the parts of blocks that would be idle. */
  const int64_t idle_parts = pit_min(wave_blocks / 2 / tiles, lane_steps / SHORT_LANE_STEPS);
  return pit_max(pit_max(pit_min(parts, lane_steps / LONG_LANE_STEPS), idle_parts), 1);
}

static bool sums_short_rows(const pit_reduce_job *job) {
  enum { LONG_ROW_BYTES = 1024 };
  const pit_dtype dtype = job->recipe.dtypes[0];
  const pit_job_axis *row = job->reduced.at;
  if (job->recipe.term != PIT_TERM_REAL || (dtype != PIT_F32 && dtype != PIT_F64)) return false;
  const int64_t row_bytes = row->extent * PIT_DTYPE_BYTES(dtype), rows = pit_axes_count(&job->kept);
  return job->reduced.rank == 1 && row->src_strides[0] == PIT_DTYPE_BYTES(dtype) &&
         row_bytes < LONG_ROW_BYTES && rows > row->extent &&
         run_bytes(job, 0) == rows * row_bytes && pit_address(job->src[0]) % PIT_CHUNK_BYTES == 0;
}

static void list_kept_axes(pit_reduce_arguments *arguments, const pit_reduce_job *job) {
  arguments->rank = 0;
  arguments->outputs = add_axes(arguments, &job->kept, false, false);
  arguments->kept_rank = arguments->rank;
}

/* A tile's rows are a multiple of 8, so it starts at a chunk and its results fill sectors. */
static void plan_short_rows(pit_launch *launch, const pit_reduce_job *job) {
  enum { TILE_BYTES = 16 << 10 };
  pit_reduce_arguments *arguments = &launch->arguments.reduce;
  const pit_dtype dtype = job->recipe.dtypes[0];
  list_kept_axes(arguments, job);
  arguments->steps = (uint32_t)job->reduced.at[0].extent;
  const uint32_t row_bytes = arguments->steps * (uint32_t)PIT_DTYPE_BYTES(dtype);
  const uint32_t tile = TILE_BYTES / row_bytes / 8 * 8;
  const int64_t group = PIT_BANKS_BYTES / pit_alignment(row_bytes, PIT_BANKS_BYTES);
  arguments->tile = pit_radix_of(tile);
  arguments->row_bytes = row_bytes;
  arguments->group_shift = (uint32_t)__builtin_ctzll((uint64_t)group);
  arguments->group_chunks = pit_radix_of(group * row_bytes / PIT_CHUNK_BYTES);
  launch->kernel = dtype == PIT_F32 ? PIT_KERNEL_SHORT_ROWS_F32 : PIT_KERNEL_SHORT_ROWS_F64;
  launch->blocks = (uint32_t)pit_ceil_div(arguments->outputs, tile);
  launch->shared_bytes = pit_shared_row_offset(arguments, tile);
}

int64_t pit_plan_reduce_launch(pit_launch *launch, const pit_reduce_job *job, int processors) {
  pit_reduce_arguments *arguments = &launch->arguments.reduce;
  arguments->dst = job->dst;
  arguments->src[0] = job->src[0];
  arguments->src[1] = job->src[1];
  arguments->recipe = job->recipe;
  arguments->result_dtype = pit_result_dtype(&job->recipe);
  arguments->fold = pit_fold_of(job->recipe.term);
  arguments->fetches_lines = pit_min(run_bytes(job, 0), run_bytes(job, 1)) >= LINE_RUN_BYTES;
  arguments->writes_plain_floats = writes_plain_floats(job);
  arguments->keeps_packs = job->real_offset != 0;
  pit_reduce_job walked = *job;
  /* The number of parts must not depend on the destination, which changes if there are several. */
  int variant = best_variant(&job->recipe);
  const bool keeps_up = PIT_FIXED_DTYPE(variant) == PIT_F32;
  const int packs = keeps_up ? 0 : pit_pack_rows(&walked, arguments);
  list_axes(arguments, &walked);
  lay_out_threads(arguments, &walked, processors);
  if (packs) {
    variant = packs;
    pit_mark_packed_row(arguments);
  }
  if (arguments->keeps_packs)
    arguments->slab_dst_stride = packs ? job->kept.at[0].dst_stride : job->real_offset;

  const int64_t wanted =
      choose_parts(arguments, (int64_t)processors * PIT_RESIDENT_BLOCKS(variant));
  arguments->part_steps =
      (uint32_t)pit_round_up(pit_ceil_div(arguments->steps, wanted), arguments->lanes.value);
  arguments->part_stride = pit_part_bytes(job);
  const int64_t parts = pit_ceil_div(arguments->steps, arguments->part_steps);

  launch->kernel = kernel_of(
      packs || arguments->writes_plain_floats ? variant : pit_stream_count(job->recipe.term));
  launch->threads = PIT_REDUCE_THREADS;
  launch->blocks = arguments->tiles.value * (uint32_t)parts;
  launch->shared_bytes =
      pit_total_index(arguments, arguments->output_slots, 0, 0) * (uint32_t)sizeof(uint64_t);
  if (parts == 1 && arguments->writes_plain_floats && sums_short_rows(job)) {
    plan_short_rows(launch, job);
  } else if (parts == 1 && !keeps_up && pit_has_few_elements(job)) {
    list_kept_axes(arguments, job);
    pit_plan_few_elements(launch, job);
  }
  return parts;
}
