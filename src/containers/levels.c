/* Time levels, turned on the host or, once they have a table, in the stream. */
#include "array/array.h"
#include "containers/owners.h"
#include "device/graph.h"

#include <ndpitch/copy.h>
#include <ndpitch/levels.h>
#include <ndpitch/views.h>

/* Enough to hide the cost of launching a graph, and few enough to build it quickly. */
enum { GRAPH_STEPS = 24 };

static pit_status release(pit_levels *levels) {
  PIT_REQUIRE(levels);
  pit_array *arrays[PIT_MAX_LEVELS + 2] = {[PIT_MAX_LEVELS] = &levels->table,
                                           &levels->turned_table};
  for (int level = 0; level < PIT_MAX_LEVELS; level++) arrays[level] = &levels->level[level];
  pit_status status = pit_free_together(arrays, PIT_COUNT_OF(arrays));
  if (levels->level[0].dtype != 0) return status;
  levels->count = 0;
  memset(levels->data, 0, sizeof levels->data);
  return status;
}

pit_status pit_levels_free(pit_levels *levels) { return pit_named(__func__, release(levels)); }

static pit_status check_count(int count) {
  if (count >= 2 && count <= PIT_MAX_LEVELS) return PIT_OK;
  return pit_fail(PIT_ERROR_ARGUMENT, "expected 2 to %d levels, found %d", PIT_MAX_LEVELS, count);
}

static pit_status allocate(pit_levels *out, int count, pit_space space, pit_dtype dtype,
                           const pit_dims *shape, const pit_alloc_options *options) {
  PIT_REQUIRE(out);
  PIT_TRY(check_count(count));
  pit_levels made = {.count = count};
  pit_status status = PIT_OK;
  for (int level = 0; level < count && status == PIT_OK; level++)
    status = pit_alloc(&made.level[level], space, dtype, *shape, options);
  if (status == PIT_OK)
    *out = made;
  else
    for (int level = 0; level < count; level++) pit_discard(&made.level[level]);
  return status;
}

pit_status pit_levels_alloc(pit_levels *out, int count, pit_space space, pit_dtype dtype,
                            pit_dims shape, const pit_alloc_options *options) {
  return pit_named(__func__, allocate(out, count, space, dtype, &shape, options));
}

static bool has_table(const pit_levels *levels) { return levels->table.dtype != 0; }

static pit_status check_levels(const pit_levels *levels) {
  PIT_REQUIRE(levels);
  PIT_TRY(pit_check_array(has_table(levels) ? &levels->table : &levels->level[0]));
  return check_count(levels->count);
}

static void turn_descriptors(pit_levels *levels) {
  pit_array oldest = levels->level[levels->count - 1];
  memmove(&levels->level[1], &levels->level[0], (size_t)(levels->count - 1) * sizeof oldest);
  levels->level[0] = oldest;
}

/* The table twice in a row holds every turn of it. */
static pit_status turn_table(const pit_levels *levels, pit_stream stream) {
  int64_t count = levels->count;
  pit_array twice, repeated, turned;
  PIT_TRY(pit_reshape(&twice, &levels->turned_table, PIT_DIMS(2, count)));
  PIT_TRY(pit_broadcast(&repeated, &levels->table, twice.shape));
  PIT_TRY(pit_slice(&turned, &levels->turned_table, 0, count - 1, 2 * count - 1, 1));
  PIT_TRY(pit_copy(&twice, &repeated, stream));
  return pit_copy(&levels->table, &turned, stream);
}

/* A graph replays the pointers that it captured, so each launch must start from the same order. */
static pit_status check_replayable(const pit_levels *levels, int64_t swaps, pit_stream stream) {
  if (has_table(levels) || levels->level[0].space == PIT_HOST || swaps % levels->count == 0)
    return PIT_OK;
  return pit_device_refuse_capture(stream, "part of a cycle of swaps; give the levels a table, or "
                                           "capture whole cycles with pit_levels_replay");
}

static pit_status turn(pit_levels *levels, pit_stream stream) {
  if (has_table(levels)) return turn_table(levels, stream);
  turn_descriptors(levels);
  return PIT_OK;
}

static pit_status swap(pit_levels *levels, pit_stream stream) {
  PIT_TRY(check_levels(levels));
  PIT_TRY(check_replayable(levels, 1, stream));
  return turn(levels, stream);
}

pit_status pit_levels_swap(pit_levels *levels, pit_stream stream) {
  return pit_named(__func__, swap(levels, stream));
}

static pit_status add_table(void *views, const pit_binder *binder, pit_levels *levels,
                            pit_stream stream) {
  PIT_REQUIRE(views);
  PIT_TRY(check_levels(levels));
  if (has_table(levels))
    return pit_fail(PIT_ERROR_ARGUMENT, "expected levels without a table, found one");
  /* A graph cannot hold the CPU's copies, which would turn a table in pinned memory. */
  pit_space space = levels->level[0].space == PIT_PINNED ? PIT_MANAGED : levels->level[0].space;
  pit_array table;
  void *first;
  PIT_TRY(pit_pointer_table(&table, &first, *binder, space, levels->level, levels->count, stream));
  pit_status status = pit_alloc(&levels->turned_table, space, table.dtype,
                                PIT_DIMS(2 * (int64_t)levels->count), NULL);
  if (status != PIT_OK) {
    pit_discard(&table);
    return status;
  }
  levels->table = table;
  for (int level = 0; level < levels->count; level++) {
    levels->data[level] = levels->level[level].data;
    levels->level[level].data = NULL;
    levels->level[level].flags |= PIT_IN_TABLE;
  }
  memcpy(views, &first, sizeof first);
  return PIT_OK;
}

pit_status pit_levels_table(void *views, pit_binder binder, pit_levels *levels, pit_stream stream) {
  PIT_OPERATION(add_table(views, &binder, levels, stream));
}

static pit_status find_in_table(pit_array *level, const pit_levels *levels, int age,
                                pit_stream stream) {
  void *data = NULL; /* A view starts with it. */
  pit_array entry, found;
  PIT_TRY(pit_select(&entry, &levels->table, 0, age));
  PIT_TRY(pit_member(&entry, &entry, 0, PIT_OPAQUE(sizeof data)));
  PIT_TRY(pit_wrap(&found, &data, PIT_HOST, entry.dtype, PIT_SCALAR, NULL));
  PIT_TRY(pit_copy(&found, &entry, stream));
  for (int place = 0; place < levels->count; place++) {
    if (levels->data[place] != data) continue;
    *level = levels->level[place];
    level->data = data;
    return PIT_OK;
  }
  return pit_fail(PIT_ERROR_ARGUMENT, "expected one of the levels in their table, found %p", data);
}

static pit_status find(pit_array *out, const pit_levels *levels, int age, pit_stream stream) {
  PIT_REQUIRE(out);
  PIT_TRY(check_levels(levels));
  if (age < 0 || age >= levels->count)
    return pit_fail(PIT_ERROR_RANGE, "expected an age in [0, %d), found %d", levels->count, age);
  pit_array level = levels->level[age];
  if (level.space != PIT_HOST) PIT_TRY(pit_device_wait(stream));
  if (has_table(levels)) PIT_TRY(find_in_table(&level, levels, age, stream));
  level.flags &= ~(uint32_t)(PIT_OWNER | PIT_IN_TABLE);
  *out = level;
  return PIT_OK;
}

pit_status pit_levels_find(pit_array *out, const pit_levels *levels, int age, pit_stream stream) {
  PIT_OPERATION(find(out, levels, age, stream));
}

typedef struct {
  pit_levels *levels;
  pit_step_function *step;
  void *context;
  size_t context_bytes;
  int64_t steps;
} stretch;

static pit_status take_steps(const stretch *work, pit_stream stream) {
  for (int64_t done = 0; done < work->steps; done++) {
    PIT_TRY(work->step(work->context, work->levels, stream));
    PIT_TRY(turn(work->levels, stream));
  }
  return PIT_OK;
}

/* Captured steps have not happened, so they turn a copy of the levels, and their context is put
 * back. One that changed it would enqueue other work the next time, which a replay would miss. */
static pit_status capture_cycles(const void *context, pit_stream stream) {
  const stretch *cycles = context;
  void *before = malloc(cycles->context_bytes + 1);
  if (!before) return pit_fail(PIT_ERROR_CAPTURE, "no memory to watch the context");
  if (cycles->context_bytes > 0) memcpy(before, cycles->context, cycles->context_bytes);
  pit_levels copy = *cycles->levels;
  const stretch one = {&copy, cycles->step, cycles->context, cycles->context_bytes, 1};
  pit_status status = PIT_OK;
  for (int64_t done = 0; done < cycles->steps && status == PIT_OK; done++) {
    status = take_steps(&one, stream);
    if (one.context_bytes == 0 || memcmp(before, one.context, one.context_bytes) == 0) continue;
    memcpy(one.context, before, one.context_bytes);
    if (status == PIT_OK) status = pit_fail(PIT_ERROR_CAPTURE, "the step changes its context");
  }
  free(before);
  return status;
}

static pit_status run(stretch work, pit_stream stream) {
  PIT_TRY(check_levels(work.levels));
  if (!work.step) return pit_fail(PIT_ERROR_ARGUMENT, "step is NULL");
  if (work.steps < 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected 0 or more steps, found %" PRId64, work.steps);
  if (!work.context && work.context_bytes > 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "context is NULL");
  PIT_TRY(check_replayable(work.levels, work.steps, stream));
  const pit_array *level = &work.levels->level[0];
  stretch cycles = work;
  cycles.steps = pit_round_up(GRAPH_STEPS, work.levels->count);
  if (pit_gpu_works_on(level) && pit_shape_count(&level->shape) > 0 &&
      work.steps >= 2 * cycles.steps) {
    pit_status status = pit_device_replay(capture_cycles, &cycles, work.steps / cycles.steps,
                                          level->device, stream);
    /* Nothing was enqueued if the stream is being captured, a step cannot be or changes its
     * context, or the capture was spoiled. */
    if (status == PIT_OK) work.steps %= cycles.steps;
    if (status != PIT_ERROR_CAPTURE) PIT_TRY(status);
  }
  return take_steps(&work, stream);
}

pit_status pit_levels_replay(pit_levels *levels, pit_step_function *step, void *context,
                             size_t context_bytes, int64_t steps, pit_stream stream) {
  PIT_OPERATION(run((stretch){levels, step, context, context_bytes, steps}, stream));
}
