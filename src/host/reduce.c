/* Cuts a reduction into patches over two of its axes, and shares them out among the threads. A task
 * takes one block of outputs through one part of the steps over the reduced axes. */
#include "host/reduce.h"

#include "array/error.h"
#include "host/conversion.h"
#include "host/fold.h"
#include "host/host.h"
#include "host/pool.h"

#include <ndpitch/copy.h>

enum {
  STAGED_BYTES = 8 << 10, /* of a patch that must be gathered or widened first */
  PATCH_BYTES = 64 << 10, /* of one that is read in place */
  TASK_BYTES = 128 << 10,
  FEWEST_TASKS = 4, /* Less work does not repay waking threads. */
  MOST_TASKS = 256,
  FEW_OUTPUTS = 8 /* are converted sooner than a move is planned */
};

enum { COLUMNS, ROWS };

/* One of the two axes of a patch. In the job it then counts patches. */
typedef struct {
  pit_job_axis whole;
  int64_t piece;
  const pit_job_axis *pieces;
} patch_axis;

typedef struct {
  pit_reduce_job job;
  patch_axis axes[2];
  pit_patch_totals totals;
  pit_dtype dtype;
  bool in_place;
  int64_t blocks, steps, parts, tasks, part_bytes;
} schedule;

/* Where a patch starts, and its extents. */
typedef struct {
  char *dst;
  const char *src[2];
  int64_t extents[2];
} place;

static bool reads_in_place(const pit_recipe *recipe, const pit_job_axis *columns) {
  const pit_dtype dtype = pit_patch_dtype(recipe);
  return recipe->dtypes[0] == pit_part_dtype(dtype) && recipe->dtypes[1] == recipe->dtypes[0] &&
         columns->src_strides[0] == PIT_DTYPE_BYTES(dtype) &&
         columns->src_strides[1] == PIT_DTYPE_BYTES(dtype);
}

static patch_axis cut(pit_job_axis *axis, int64_t most) {
  const patch_axis made = {*axis, pit_min(axis->extent, most), axis};
  *axis = (pit_job_axis){pit_ceil_div(axis->extent, made.piece),
                         {made.piece * axis->src_strides[0], made.piece * axis->src_strides[1]},
                         made.piece * axis->dst_stride};
  return made;
}

/* Columns run along the fastest axis. The kept axis of a patch, if it has one, is the first. */
static void choose_patches(schedule *plan) {
  pit_job_axes *kept = &plan->job.kept, *reduced = &plan->job.reduced;
  pit_job_axis *columns = reduced->at, *rows = kept->at;
  plan->totals = PIT_TOTAL_OF_EACH_ROW;
  if (pit_is_faster(kept->at, reduced->at)) {
    plan->totals = PIT_TOTAL_OF_EACH_COLUMN;
    columns = kept->at;
    rows = reduced->at;
  } else if (reduced->rank > 1 && pit_is_faster(&reduced->at[1], kept->at) &&
             reduced->at[1].extent >= pit_min(kept->at[0].extent, FEW_OUTPUTS)) {
    plan->totals = PIT_TOTAL_OF_PATCH;
    rows = &reduced->at[1];
  }
  plan->in_place = reads_in_place(&plan->job.recipe, columns);
  const int64_t numbers =
      (plan->in_place ? PATCH_BYTES : STAGED_BYTES) / PIT_DTYPE_BYTES(plan->dtype);
  plan->axes[COLUMNS] = cut(columns, columns == kept->at ? PIT_PATCH_OUTPUTS : numbers);
  plan->axes[ROWS] = cut(rows, pit_min(numbers / plan->axes[COLUMNS].piece, PIT_PATCH_OUTPUTS));
}

/* The parts depend on the layout alone, which keeps results the same for any number of threads. */
static void make_schedule(schedule *plan, const pit_reduce_job *job) {
  const int64_t numbers = pit_axes_count(&job->kept) * pit_axes_count(&job->reduced);
  plan->job = *job;
  plan->dtype = pit_patch_dtype(&job->recipe);
  int64_t wanted = pit_min(numbers * PIT_DTYPE_BYTES(plan->dtype) / TASK_BYTES, MOST_TASKS);
  if (wanted < FEWEST_TASKS) wanted = 1;
  choose_patches(plan);
  plan->blocks = pit_axes_count(&plan->job.kept);
  plan->steps = pit_axes_count(&plan->job.reduced);
  plan->parts = pit_min(pit_max(wanted / plan->blocks, 1), plan->steps);
  plan->tasks = pit_min(wanted, plan->blocks * plan->parts);
  plan->part_bytes = pit_part_bytes(job);
}

static place advance(place at, const schedule *plan, const pit_job_axes *axes, int64_t number) {
  for (const pit_job_axis *axis = axes->at; number > 0; axis++) {
    const int64_t index = number % axis->extent;
    number /= axis->extent;
    at.dst += index * axis->dst_stride;
    at.src[0] += index * axis->src_strides[0];
    at.src[1] += index * axis->src_strides[1];
    for (int side = COLUMNS; side <= ROWS; side++) {
      const patch_axis *along = &plan->axes[side];
      if (along->pieces == axis)
        at.extents[side] = pit_min(along->piece, along->whole.extent - index * along->piece);
    }
  }
  return at;
}

static void stage_stream(pit_patch *patch, int stream, char *room, const schedule *plan) {
  const int side = stream % 2;
  const pit_dtype dtype = patch->dtype == PIT_C64 ? PIT_C64 : plan->job.recipe.dtypes[side];
  const int64_t bytes = PIT_DTYPE_BYTES(patch->dtype);
  pit_move move;
  move.dst = room, move.dst_dtype = patch->dtype;
  move.src = patch->streams[stream], move.src_dtype = dtype;
  move.rank = 3;
  move.axes[0] = (pit_axis){1, bytes, PIT_DTYPE_BYTES(dtype)};
  move.axes[1] = (pit_axis){patch->columns, bytes, plan->axes[COLUMNS].whole.src_strides[side]};
  move.axes[2] =
      (pit_axis){patch->rows, bytes * patch->columns, plan->axes[ROWS].whole.src_strides[side]};
  pit_move_canonicalise(&move);
  pit_host_move(&move, PIT_STORES_CACHED);
  patch->streams[stream] = room;
  patch->row_strides[side] = bytes * patch->columns;
}

static void fold_step(uint64_t *totals, const schedule *plan, const place *at) {
  const pit_recipe *recipe = &plan->job.recipe;
  const int64_t *row_strides = plan->axes[ROWS].whole.src_strides;
  pit_patch patch = {{at->src[0], at->src[1], at->src[0] + PIT_DTYPE_BYTES(recipe->dtypes[0]),
                      at->src[1] + PIT_DTYPE_BYTES(recipe->dtypes[1])},
                     {row_strides[0], row_strides[1]},
                     at->extents[ROWS],
                     at->extents[COLUMNS],
                     plan->dtype,
                     plan->totals};
  _Alignas(PIT_LINE_BYTES) char room[PIT_MOST_STREAMS][STAGED_BYTES];
  const int streams = plan->dtype == PIT_C64 ? 1 : pit_stream_count(recipe->term);
  for (int stream = 0; !plan->in_place && stream < streams; stream++)
    stage_stream(&patch, stream, room[stream], plan);
  pit_fold_patch(totals, &patch, recipe->term);
}

static void write_results(char *dst, int64_t dst_stride, uint64_t *totals, int64_t count,
                          pit_recipe recipe) {
  const pit_dtype to = recipe.dst_dtype, from = pit_result_dtype(&recipe);
  for (int64_t next = 0; next < count; next++) totals[next] = pit_result_of(&recipe, totals[next]);
  if (count <= FEW_OUTPUTS) {
    for (int64_t next = 0; next < count; next++) {
      const pit_bits value = pit_convert((pit_bits){totals[next], 0}, to, from);
      memcpy(dst + next * dst_stride, &value, (size_t)PIT_DTYPE_BYTES(to));
    }
    return;
  }
  pit_move move = {
      dst, (const char *)totals,
      to,  from,
      2,   {{1, PIT_DTYPE_BYTES(to), sizeof *totals}, {count, dst_stride, sizeof *totals}}};
  pit_move_canonicalise(&move);
  pit_host_move(&move, PIT_STORES_CACHED);
}

static void run_block(const schedule *plan, int64_t block, int64_t part) {
  const pit_reduce_job *job = &plan->job;
  const place origin = {job->dst + part * plan->part_bytes,
                        {job->src[0], job->src[1]},
                        {plan->axes[COLUMNS].piece, plan->axes[ROWS].piece}};
  const place start = advance(origin, plan, &job->kept, block);
  const int kept = plan->totals == PIT_TOTAL_OF_EACH_COLUMN ? COLUMNS : ROWS;
  const int64_t count = plan->totals == PIT_TOTAL_OF_PATCH ? 1 : start.extents[kept];
  _Alignas(PIT_LINE_BYTES) uint64_t totals[PIT_PATCH_OUTPUTS];
  memset(totals, 0, (size_t)count * sizeof *totals);
  const int64_t end = plan->steps * (part + 1) / plan->parts;
  for (int64_t step = plan->steps * part / plan->parts; step < end; step++) {
    const place at = advance(start, plan, &job->reduced, step);
    fold_step(totals, plan, &at);
  }
  write_results(start.dst, plan->axes[kept].whole.dst_stride, totals, count, job->recipe);
}

static void run_task(const void *context, int64_t task) {
  const schedule *plan = context;
  const int64_t items = plan->blocks * plan->parts, end = items * (task + 1) / plan->tasks;
  pit_float_mode mode;
  pit_enter_default_float_mode(&mode);
  for (int64_t item = items * task / plan->tasks; item < end; item++)
    run_block(plan, item % plan->blocks, item / plan->blocks);
  pit_restore_float_mode(&mode);
}

static void run_schedule(const schedule *plan) {
  if (plan->tasks == 1)
    run_task(plan, 0);
  else
    pit_parallel_for(run_task, plan, plan->tasks, (int)pit_min(pit_get_threads(), plan->tasks));
}

pit_status pit_host_reduce(const pit_reduce_job *job) {
  schedule plan;
  make_schedule(&plan, job);
  if (plan.parts == 1) {
    run_schedule(&plan);
    return PIT_OK;
  }
  const int64_t size_bytes = plan.parts * plan.part_bytes;
  char *scratch = malloc((size_t)size_bytes);
  if (!scratch)
    return pit_fail(PIT_ERROR_MEMORY, "no memory for %" PRId64 " bytes of partial results",
                    size_bytes);
  pit_reduce_job first = *job, merge;
  pit_divert_job(&first, &merge, scratch, plan.parts);
  make_schedule(&plan, &first);
  run_schedule(&plan);
  const pit_status status = pit_host_reduce(&merge);
  free(scratch);
  return status;
}
