/* Decides how many threads a move gets, and shares out its blocks. */
#include "host/host.h"

#include "host/plan.h"
#include "host/pool.h"

#include <inttypes.h>
#include <ndpitch/copy.h>
#include <string.h>

enum {
  PARALLEL_COST = 512 << 10, /* Below this, waking threads takes longer than the move. */
  MIN_TASK_COST = 32 << 10,
  MAX_TASK_COST = 4 << 20,
  TASKS_PER_THREAD = 8, /* So that a slow thread's share goes to the others. */
};

/* Whether each row repeats one run with no gaps, which whole vectors then write. */
static bool repeats_run(const pit_move *move) {
  return move->rank > 1 && move->axes[1].src_stride == 0 && !pit_move_converts(move) &&
         move->axes[1].dst_stride == move->axes[0].extent;
}

/* About the bytes that a dense copy would move in the same time. */
static int64_t cost_of(const pit_move *move) {
  const pit_axis *run = &move->axes[0];
  int64_t cost =
      pit_max(repeats_run(move) ? 1 : 8, run->extent * pit_max(run->dst_stride, run->src_stride));
  for (int axis = 1; axis < move->rank; axis++) cost *= move->axes[axis].extent;
  return cost;
}

static int threads_for(int64_t cost) {
  return cost < PARALLEL_COST ? 1 : (int)pit_min(pit_get_threads(), cost / MIN_TASK_COST);
}

/* Work on `count` items, blocks or moves, that threads take in ranges. */
typedef struct shared_work {
  void (*run_range)(const struct shared_work *work, int64_t first, int64_t end);
  const void *items;
  int64_t count, items_per_task;
  bool streams;
} shared_work;

static void run_task(const void *context, int64_t index) {
  const shared_work *work = context;
  int64_t first = index * work->items_per_task;
  work->run_range(work, first, pit_min(first + work->items_per_task, work->count));
  if (work->streams) pit_best_kernels()->end_streams();
}

static void share_out(shared_work work, int64_t cost) {
  int threads = threads_for(cost);
  if (threads == 1) {
    work.items_per_task = work.count;
    run_task(&work, 0);
    return;
  }
  int64_t task_cost = cost / threads / TASKS_PER_THREAD;
  task_cost = pit_min(pit_max(task_cost, MIN_TASK_COST), MAX_TASK_COST);
  work.items_per_task = pit_ceil_div(work.count, cost / task_cost);
  pit_parallel_for(run_task, &work, pit_ceil_div(work.count, work.items_per_task), threads);
}

static void run_blocks(const shared_work *work, int64_t first, int64_t end) {
  pit_run_blocks(work->items, first, end);
}

static void run_shared(const pit_move *move, pit_stores stores) {
  pit_host_plan plan;
  pit_plan_host_move(&plan, move, pit_best_kernels(), stores);
  share_out((shared_work){run_blocks, &plan, plan.block_count, 0, plan.streams}, cost_of(move));
}

static bool is_small(const pit_move *move) { return cost_of(move) < PARALLEL_COST; }

/* Runs a small move on this thread. */
static void run_small(const pit_move *move, bool streams) {
  if (move->rank == 1 && !streams && !pit_move_converts(move)) {
    memcpy(move->dst, move->src, (size_t)move->axes[0].extent);
    return;
  }
  pit_host_plan plan;
  pit_plan_host_move(&plan, move, pit_best_kernels(),
                     streams ? PIT_STORES_STREAMED : PIT_STORES_CACHED);
  pit_run_blocks(&plan, 0, plan.block_count);
}

void pit_host_move(const pit_move *move, pit_stores stores) {
  if (stores != PIT_STORES_STREAMED && is_small(move))
    run_small(move, false);
  else
    run_shared(move, stores);
}

static void run_small_moves(const shared_work *work, int64_t first, int64_t end) {
  const pit_move *moves = work->items;
  for (int64_t index = first; index < end; index++)
    if (is_small(&moves[index])) run_small(&moves[index], work->streams);
}

void pit_host_move_many(const pit_move *moves, int64_t count, pit_stores stores) {
  if (count == 1) {
    pit_host_move(moves, stores);
    return;
  }
  int64_t dst_bytes = 0, small_cost = 0;
  for (int64_t index = 0; index < count && stores == PIT_STORES_BY_SIZE; index++) {
    dst_bytes += pit_move_bytes(&moves[index], PIT_DST);
    if (pit_outgrows_caches(dst_bytes)) stores = PIT_STORES_STREAMED;
  }
  for (int64_t index = 0; index < count; index++) {
    if (is_small(&moves[index]))
      small_cost += cost_of(&moves[index]);
    else
      run_shared(&moves[index], stores);
  }
  if (small_cost > 0)
    share_out((shared_work){run_small_moves, moves, count, 0, stores == PIT_STORES_STREAMED},
              small_cost);
}

void pit_host_explain(char *text, size_t size_bytes, const pit_move *move) {
  pit_host_plan plan;
  pit_plan_host_move(&plan, move, pit_best_kernels(), PIT_STORES_BY_SIZE);
  int threads = (int)pit_min(threads_for(cost_of(move)), plan.block_count);
  snprintf(text, size_bytes,
           "%s, %d-byte vectors (%s), blocks of %" PRId64 " x %" PRId64 ", %s stores, %d thread%s",
           plan.strategy, plan.kernels->vector_bytes, plan.kernels->name, plan.height.full,
           plan.width.full, plan.streams ? "streamed" : "cached", threads, threads == 1 ? "" : "s");
}
