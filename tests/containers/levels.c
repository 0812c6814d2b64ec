#include "capture.h"

enum { CELLS = 7 };

/* The oldest level, moved one cell along, so every step shows in the result. */
static pit_status shift_oldest(void *calls, const pit_levels *levels, pit_stream stream) {
  const pit_array *next = &levels->level[PIT_NEXT], *oldest = &levels->level[levels->count - 1];
  pit_array to[2], from[2];
  ++*(int *)calls;
  ASSERT_OK(pit_slice(&to[0], next, 0, 1, CELLS, 1));
  ASSERT_OK(pit_slice(&from[0], oldest, 0, 0, CELLS - 1, 1));
  ASSERT_OK(pit_slice(&to[1], next, 0, 0, 1, 1));
  ASSERT_OK(pit_slice(&from[1], oldest, 0, CELLS - 1, CELLS, 1));
  return pit_copy_many(to, from, 2, stream);
}

static void upload(const pit_array *level, int32_t *cells, pit_stream stream) {
  pit_array host;
  ASSERT_OK(pit_wrap(&host, cells, PIT_HOST, PIT_I32, PIT_DIMS(CELLS), NULL));
  ASSERT_OK(pit_copy(level, &host, stream));
}

TEST_SPACES(steps_follow_the_history) {
  enum { MOST_STEPS = 150 };
  pit_stream stream = new_stream();
  FOR_CASES (12) {
    int count = (int)random_between(2, PIT_MAX_LEVELS), calls = 0, time = 0;
    int steps = (int)random_between(0, MOST_STEPS);
    int32_t history[MOST_STEPS + PIT_MAX_LEVELS][CELLS];
    pit_levels levels;
    ASSERT_OK(pit_levels_alloc(&levels, count, space, PIT_I32, PIT_DIMS(CELLS), NULL));
    for (; time < count - 1; time++) {
      random_bytes(history[time], sizeof history[time]);
      upload(&levels.level[PIT_NEXT], history[time], stream);
      ASSERT_OK(pit_levels_swap(&levels, stream));
    }
    for (; time < count - 1 + steps; time++)
      for (int x = 0; x < CELLS; x++) history[time][(x + 1) % CELLS] = history[time - count + 1][x];
    ASSERT_OK(pit_levels_replay(&levels, shift_oldest, &calls, 0, steps, stream));
    ASSERT_OK(pit_sync(stream));
    for (int age = 1; age < count; age++)
      for (int x = 0; x < CELLS; x++)
        ASSERT(value_at(&levels.level[age], PIT_DIMS(x)) == history[time - age][x]);
    if (space == PIT_DEVICE && steps > 100) ASSERT(calls < steps);
    ASSERT_OK(pit_levels_free(&levels));
  }
  end_stream(stream);
}

/* Level `age` was level `age - turns` at first. */
static void check_turned(const pit_levels *levels, const pit_levels *first, const pit_i32_1d *views,
                         int turns, pit_stream stream) {
  for (int age = 0; age < 3; age++) {
    pit_array level;
    pit_i32_1d found[3];
    ASSERT_REFUSED(pit_copy(&first->level[0], &levels->level[age], stream), PIT_ERROR_ARGUMENT,
                   "use pit_levels_find");
    ASSERT_REFUSED(PIT_BIND(&found[0], &levels->level[age]), PIT_ERROR_ARGUMENT,
                   "use pit_levels_find");
    ASSERT_OK(pit_levels_find(&level, levels, (age + turns) % 3, stream));
    ASSERT(level.data == first->level[age].data && level.flags == 0);
    ASSERT(level.allocation == first->level[age].allocation);
    read_bytes(found, views, levels->table.space, sizeof found);
    ASSERT(found[(age + turns) % 3].data == first->level[age].data);
  }
}

TEST_SPACES(a_table_turns_with_each_swap_and_each_replay) {
  pit_stream stream = new_stream();
  pit_levels levels;
  const pit_i32_1d *views;
  ASSERT_OK(pit_levels_alloc(&levels, 3, space, PIT_I32, PIT_DIMS(CELLS), NULL));
  const pit_levels first = levels;
  ASSERT_OK(PIT_LEVELS_TABLE(&views, &levels, stream));
  ASSERT_REFUSED(PIT_LEVELS_TABLE(&views, &levels, stream), PIT_ERROR_ARGUMENT, "found one");
  ASSERT_OK(pit_levels_swap(&levels, stream));
  check_turned(&levels, &first, views, 1, stream);
#ifdef TEST_CUDA
  for (int replays = 0, turns = 1; space != PIT_HOST && replays < 4; replays++) {
    begin_capture(stream);
    ASSERT_OK(pit_levels_swap(&levels, stream));
    replay_capture(stream, replays);
    check_turned(&levels, &first, views, turns += replays, stream);
  }
#endif
  ASSERT_OK(pit_levels_free(&levels));
  ASSERT(levels.count == 0 && !levels.data[0]);
  end_stream(stream);
}

static pit_status stamp_time(void *time, const pit_levels *levels, pit_stream stream) {
  ++*(int32_t *)time;
  return pit_fill(&levels->level[PIT_NEXT], PIT_I32, time, stream);
}

TEST_SPACES(a_step_that_advances_a_time_is_taken_every_time) {
  pit_levels levels;
  pit_array now;
  int32_t time = 1000;
  ASSERT_OK(pit_levels_alloc(&levels, 2, space, PIT_I32, PIT_SCALAR, NULL));
  ASSERT_OK(pit_levels_replay(&levels, stamp_time, &time, sizeof time, 96, NULL));
  ASSERT_OK(pit_levels_find(&now, &levels, PIT_NOW, NULL));
  ASSERT_EQ(time, 1096);
  ASSERT_EQ(value_at(&now, PIT_SCALAR), 1096);
  ASSERT_OK(pit_levels_free(&levels));
}

static pit_status fail_third(void *calls, const pit_levels *levels, pit_stream stream) {
  (void)levels, (void)stream;
  return ++*(int *)calls == 3 ? PIT_ERROR_IO : PIT_OK;
}

TEST_SPACES(bad_levels_and_failing_steps_are_reported) {
  pit_levels levels = {0};
  int calls = 0;
  ASSERT_REFUSED(pit_levels_alloc(&levels, 1, space, PIT_F32, PIT_DIMS(3), NULL),
                 PIT_ERROR_ARGUMENT, "found 1");
  ASSERT_REFUSED(pit_levels_alloc(&levels, 9, space, PIT_F32, PIT_DIMS(3), NULL),
                 PIT_ERROR_ARGUMENT, "found 9");
  ASSERT_REFUSED(pit_levels_swap(&levels, NULL), PIT_ERROR_ARGUMENT, "zeroed");
  ASSERT_OK(pit_levels_alloc(&levels, 3, space, PIT_F32, PIT_DIMS(3), NULL));
  pit_levels first = levels;
  ASSERT_REFUSED(pit_levels_find(&(pit_array){0}, &levels, 3, NULL), PIT_ERROR_RANGE, "found 3");
  ASSERT_REFUSED(pit_levels_replay(&levels, fail_third, NULL, 4, 1, NULL), PIT_ERROR_ARGUMENT,
                 "context is NULL");
  ASSERT_REFUSED(pit_levels_replay(&levels, fail_third, &calls, 0, -1, NULL), PIT_ERROR_ARGUMENT,
                 "found -1");
  ASSERT_REFUSED(pit_levels_replay(&levels, fail_third, &calls, 0, 500, NULL), PIT_ERROR_IO, "");
  bool captured = space == PIT_DEVICE || space == PIT_MANAGED;
  ASSERT(levels.level[captured ? 0 : 2].data == first.level[0].data);
  if (captured)
    ASSERT_REFUSED(pit_levels_replay(&levels, fail_third, &calls, 0, 500, NULL), PIT_ERROR_ARGUMENT,
                   "found none");
  ASSERT_OK(pit_levels_free(&levels));
  ASSERT_REFUSED(pit_levels_swap(&first, NULL), PIT_ERROR_OWNERSHIP, "");
}

#ifdef TEST_CUDA
static pit_status upload_count(void *calls, const pit_levels *levels, pit_stream stream) {
  int32_t value = *(int *)calls + 1;
  pit_array host;
  ASSERT_OK(pit_wrap(&host, &value, PIT_HOST, PIT_I32, PIT_SCALAR, NULL));
  pit_status status = pit_copy(&levels->level[PIT_NEXT], &host, stream);
  *(int *)calls += status == PIT_OK;
  return status;
}

/* Each step's array is new, and so zero. A replay would find it written. */
static pit_status pass_through_new_array(void *unused, const pit_levels *levels,
                                         pit_stream stream) {
  (void)unused;
  pit_array fresh = allocated(PIT_DEVICE, PIT_I32, PIT_SCALAR, NULL);
  ASSERT_OK(pit_copy(&levels->level[PIT_NEXT], &fresh, stream));
  ASSERT_OK(pit_fill(&fresh, PIT_I32, &(int32_t){7}, stream));
  pit_discard(&fresh);
  return PIT_OK;
}

TEST(steps_that_free_an_array_run_one_by_one) {
  pit_levels levels;
  const int64_t live = pit_live_arrays(NULL, 0);
  ASSERT_OK(pit_levels_alloc(&levels, 2, PIT_DEVICE, PIT_I32, PIT_SCALAR, NULL));
  ASSERT_OK(pit_levels_replay(&levels, pass_through_new_array, NULL, 0, 48, NULL));
  ASSERT_OK(pit_sync(NULL));
  ASSERT_EQ(value_at(&levels.level[PIT_NOW], PIT_SCALAR), 0);
  ASSERT_OK(pit_levels_free(&levels));
  ASSERT_EQ(pit_live_arrays(NULL, 0), live);
}

TEST(a_graph_takes_only_whole_cycles) {
  pit_stream stream = new_stream();
  pit_levels levels;
  int32_t cells[CELLS] = {0, 1, 2, 3, 4, 5, 6};
  int calls = 0;
  ASSERT_OK(pit_levels_alloc(&levels, 2, PIT_DEVICE, PIT_I32, PIT_DIMS(CELLS), NULL));
  upload(&levels.level[PIT_NOW], cells, stream);
  begin_capture(stream);
  ASSERT_REFUSED(pit_levels_swap(&levels, stream), PIT_ERROR_CAPTURE, "part of a cycle");
  ASSERT_REFUSED(pit_levels_replay(&levels, shift_oldest, &calls, 0, 3, stream), PIT_ERROR_CAPTURE,
                 "part of a cycle");
  ASSERT_OK(pit_levels_replay(&levels, shift_oldest, &calls, 0, 2, stream));
  replay_capture(stream, 3);
  for (int x = 0; x < CELLS; x++)
    ASSERT(value_at(&levels.level[PIT_NOW], PIT_DIMS((x + 6) % CELLS)) == x);
  ASSERT_OK(pit_levels_free(&levels));
  end_stream(stream);
}

TEST(steps_that_no_graph_can_hold_run_one_by_one) {
  pit_levels levels;
  int calls = 0;
  ASSERT_OK(pit_levels_alloc(&levels, 2, PIT_DEVICE, PIT_I32, PIT_SCALAR, NULL));
  ASSERT_OK(pit_levels_replay(&levels, upload_count, &calls, 0, 201, NULL));
  ASSERT_OK(pit_sync(NULL));
  ASSERT(value_at(&levels.level[PIT_NOW], PIT_SCALAR) == 201);
  ASSERT_OK(pit_levels_free(&levels));
}
#endif

#ifdef PIT_DOUBLE
static pit_status fill_next(void *context, const pit_levels *levels, pit_stream stream) {
  return pit_fill(&levels->level[PIT_NEXT], PIT_I32, context, stream);
}

TEST(levels_that_do_not_fit_during_a_capture_lose_no_memory) {
  pit_levels levels;
  pit_stream stream;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
  begin_capture(stream);
  double_fail("cudaHostAlloc", 1, 1);
  ASSERT_REFUSED(pit_levels_alloc(&levels, 2, PIT_PINNED, PIT_I32, PIT_DIMS(CELLS), NULL),
                 PIT_ERROR_MEMORY, "bytes of pinned memory");
  replay_capture(stream, 0);
  ASSERT_OK(pit_trim());
  ASSERT_EQ(pit_live_arrays(NULL, 0), 0);
  end_stream(stream);
}

TEST(a_thousand_steps_add_no_transfer_and_no_wait) {
  pit_levels levels;
  int32_t value = 0x01020304;
  ASSERT_OK(pit_levels_alloc(&levels, 2, PIT_DEVICE, PIT_I32, PIT_DIMS(CELLS), NULL));
  const double_counters before = double_count();
  ASSERT_OK(pit_levels_replay(&levels, fill_next, &value, sizeof value, 1000, NULL));
  ASSERT_EQ(double_count().transfers, before.transfers);
  ASSERT_EQ(double_count().waits, before.waits);
  ASSERT_EQ(double_count().pending, before.pending + 1000);
  ASSERT_EQ(double_count().live_streams, before.live_streams);
  ASSERT_OK(pit_levels_free(&levels));
}
#endif
