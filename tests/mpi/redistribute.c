#include "mpi/plan.h"
#include "ranks.h"

static const pit_dtype dtypes[] = {PIT_U8, PIT_I16, PIT_F32, PIT_F64, PIT_C128, PIT_OPAQUE(12)};

static pit_dtype converted(pit_dtype from) {
  pit_dtype to = RANDOM_OF(dtypes);
  return one_in(3) && naive_converts(to, from) ? to : from;
}

static pit_array transposed(const pit_array *array, pit_dims axes) {
  pit_array view = *array;
  for (int axis = 0; axis < axes.rank; axis++) {
    view.shape.at[axis] = array->shape.at[axes.at[axis]];
    view.stride_bytes[axis] = array->stride_bytes[axes.at[axis]];
  }
  return view;
}

static test_block shared_block(const pit_mpi_decomposition *parts, pit_dtype dtype) {
  test_block block;
  pit_alloc_options options = {.order = random_permutation(parts->shape.rank),
                               .allocator = pit_mpi_shared_allocator()};
  ASSERT_OK(pit_alloc(&block.array, PIT_HOST, dtype, parts->block.shape, &options));
  if (parts->shape.rank > 0 && one_in(2)) ASSERT_OK(pit_flip(&block.array, &block.array, 0));
  block.memory = watch_array(&block.array);
  return block;
}

/* Three steps, so that each slot of the outbox is used again. */
TEST(any_decomposition_becomes_any_other) {
  FOR_CASES (32) {
    enum { STEPS = 3 };
    cut_table cuts[2];
    pit_dims shape = random_shape((int)random_between(0, 6), 2000);
    pit_dims axes = random_permutation(shape.rank);
    pit_dtype from = RANDOM_OF(dtypes), to = converted(from);
    pit_array wholes[STEPS];
    for (int step = 0; step < STEPS; step++) wholes[step] = random_whole(from, shape);
    pit_mpi_decomposition src_parts = random_parts(shape, cuts[0]);
    pit_mpi_decomposition dst_parts = random_parts(transposed(wholes, axes).shape, cuts[1]);
    choose_sizes(!one_in(3));
    bool pulls = one_in(4);
    diverge();
    choose_random_paths();
    if (pulls) setenv("NDPITCH_MPI_SHARED_MEMORY", "1", 1);
    test_block src = pulls || one_in(5) ? shared_block(&src_parts, from)
                                        : random_block(&src_parts, random_space(), from);
    test_block dst = random_block(&dst_parts, pulls ? PIT_HOST : random_space(), to);
    pit_mpi_plan *plan;
    ASSERT_OK(
        pit_mpi_plan_redistribute(&plan, &dst.array, &dst_parts, &src.array, &src_parts, axes));
    if (pulls) ASSERT(plan->pulls);
    for (int step = 0; step < STEPS; step++) {
      pit_array expected = transposed(&wholes[step], axes);
      store_part(&src, &wholes[step], &src_parts);
      expect_part(&dst, &expected, &dst_parts);
      ASSERT_OK(pit_mpi_run(plan, NULL));
      ASSERT_OK(pit_sync(NULL));
      ASSERT_AS_EXPECTED(&dst.memory);
      ASSERT_OK(pit_free(&wholes[step]));
    }
    pit_mpi_plan_destroy(plan);
    check_and_free(&src);
    check_and_free(&dst);
    if (src.array.flags & PIT_OWNER) ASSERT_OK(pit_free(&src.array));
  }
}

/* Rank 0 holds most rows, so it sends each peer far more than it gets back. With many rounds or
 * with one, nothing but their messages keeps the ranks in step. */
TEST_EACH(cpus_pack_where_they_have_just_unpacked, tiny, 2) {
  enum { STEPS = 5, ROWS = 200 };
  int64_t cuts[MAX_TEST_RANKS + 1] = {0};
  for (int place = 1; place <= rank_count; place++) cuts[place] = ROWS - rank_count + place;
  pit_array whole = random_whole(PIT_F64, PIT_DIMS(STEPS, ROWS, 3 * rank_count)), of_step;
  ASSERT_OK(pit_select(&of_step, &whole, 0, 0));
  pit_mpi_decomposition rows, columns;
  ASSERT_OK(
      pit_mpi_decompose(&rows, MPI_COMM_WORLD, of_step.shape,
                        &(pit_mpi_grid_options){.grid = PIT_DIMS(rank_count, 1), .cuts = {cuts}}));
  ASSERT_OK(pit_mpi_decompose(&columns, MPI_COMM_WORLD, of_step.shape,
                              &(pit_mpi_grid_options){.grid = PIT_DIMS(1, rank_count)}));
  test_block src = random_block(&rows, PIT_HOST, PIT_F64);
  test_block dst = random_block(&columns, PIT_HOST, PIT_F64);
  choose_sizes(tiny);
  setenv("NDPITCH_MPI_SHARED_MEMORY", "1", 1);
  pit_mpi_plan *plan;
  ASSERT_OK(
      pit_mpi_plan_redistribute(&plan, &dst.array, &columns, &src.array, &rows, PIT_DIMS(0, 1)));
  for (const pit_mpi_link *link = plan->links; link < plan->links + plan->link_count; link++)
    for (int slot = 0; slot < PIT_SLOTS; slot++)
      ASSERT(pit_mpi_mailbox(plan, link, PIT_OUT, slot).data ==
             pit_mpi_mailbox(plan, link, PIT_IN, 1 - slot).data);
  for (int step = 0; step < STEPS; step++) {
    ASSERT_OK(pit_select(&of_step, &whole, 0, step));
    store_part(&src, &of_step, &rows);
    expect_part(&dst, &of_step, &columns);
    ASSERT_OK(pit_mpi_run(plan, NULL));
    ASSERT_AS_EXPECTED(&dst.memory);
  }
  pit_mpi_plan_destroy(plan);
  check_and_free(&src);
  check_and_free(&dst);
  ASSERT_OK(pit_free(&whole));
}

typedef struct {
  cut_table cuts;
  pit_mpi_decomposition parts;
  pit_dtype to, from;
  int root;
  bool scatters;
} rooted_call;

static void choose_rooted_call(rooted_call *call) {
  pit_dims shape = random_shape((int)random_between(0, 4), 1000);
  if (shape.rank > 0 && one_in(8)) shape.at[0] = 0;
  call->from = RANDOM_OF(dtypes);
  call->to = converted(call->from);
  call->parts = random_parts(shape, call->cuts);
  call->root = (int)random_between(0, rank_count - 1);
  call->scatters = one_in(2);
}

/* With new values, arrays and layouts. The ranks draw the same numbers again afterwards. */
static void check_rooted_call(const rooted_call *call, bool on_host) {
  const pit_mpi_decomposition *parts = &call->parts;
  const bool scatters = call->scatters;
  pit_array values = random_whole(call->from, parts->shape);
  const uint64_t common_seed = random_bits();
  diverge();
  choose_random_paths();
  test_block whole, block = random_block(parts, on_host ? PIT_HOST : random_space(),
                                         scatters ? call->to : call->from);
  whole.array = random_view(&whole.memory, on_host ? PIT_HOST : random_space(),
                            scatters ? call->from : call->to, parts->shape);
  pit_array expected = expected_view(&whole.memory, &whole.array);
  const pit_array *at_root = my_rank == call->root ? &whole.array : NULL;
  if (at_root) naive_copy(&expected, &values);
  expect_part(&block, &values, parts);
  store_expected(scatters ? &whole.memory : &block.memory);
  ASSERT_OK(scatters ? pit_mpi_scatter(&block.array, parts, at_root, call->root, NULL)
                     : pit_mpi_gather(at_root, call->root, &block.array, parts, NULL));
  check_and_free(&block);
  check_and_free(&whole);
  ASSERT_OK(pit_free(&values));
  random_seed(common_seed);
}

TEST(scatter_and_gather_match_the_whole) {
  FOR_CASES (12) {
    rooted_call call;
    choose_rooted_call(&call);
    choose_sizes(one_in(2));
    check_rooted_call(&call, false);
  }
}

/* More calls than a communicator remembers. Some differ only in the root, or in its dtype. */
TEST(repeated_scatters_and_gathers_use_the_latest_arrays) {
  FOR_CASES (2) {
    rooted_call calls[6];
    for (int number = 0; number < COUNT_OF(calls); number++) choose_rooted_call(&calls[number]);
    calls[0].scatters = true;
    calls[0].to = calls[0].from = PIT_F64;
    calls[1] = calls[2] = calls[0];
    calls[1].from = PIT_I16;
    calls[2].root = (calls[0].root + 1) % rank_count;
    choose_sizes(one_in(2));
    for (int turn = 0; turn < 30; turn++)
      check_rooted_call(&calls[random_between(0, turn < 20 ? 3 : 5)], !one_in(6));
  }
}

/* Slabs of a square matrix, and two blocks for them: a transpose involves every pair of ranks. */
typedef struct {
  pit_mpi_decomposition parts;
  pit_array dst, src;
} slabs;

static slabs make_slabs(pit_space space, int64_t side) {
  slabs made;
  choose_sizes(false);
  ASSERT_OK(pit_mpi_decompose(&made.parts, MPI_COMM_WORLD, PIT_DIMS(side, side),
                              &(pit_mpi_grid_options){.grid = PIT_DIMS(0, 1)}));
  ASSERT_OK(pit_alloc(&made.dst, space, PIT_F32, made.parts.block.shape, NULL));
  ASSERT_OK(pit_alloc(&made.src, space, PIT_F32, made.parts.block.shape, NULL));
  return made;
}

static pit_status plan_transpose(pit_mpi_plan **plan, const slabs *it, const pit_array *dst) {
  return pit_mpi_plan_redistribute(plan, dst, &it->parts, &it->src, &it->parts, PIT_DIMS(1, 0));
}

static void free_slabs(slabs *it) {
  ASSERT_OK(pit_free(&it->dst));
  ASSERT_OK(pit_free(&it->src));
}

TEST(a_fault_on_one_rank_is_refused_on_all) {
  slabs it = make_slabs(PIT_HOST, 16);
  bool last = my_rank == rank_count - 1;
  pit_mpi_plan *plan = NULL;
  pit_array bad = it.dst;
  ASSERT_REFUSED(plan_transpose(&plan, &it, last ? &it.src : &it.dst), PIT_ERROR_OVERLAP,
                 "overlap");
  ASSERT_REFUSED(plan_transpose(&plan, &it, last ? NULL : &it.dst), PIT_ERROR_ARGUMENT, "NULL");
  ASSERT_REFUSED(plan_transpose(last ? NULL : &plan, &it, &it.dst), PIT_ERROR_ARGUMENT, "out is");
  ASSERT_OK(pit_slice(&bad, &it.dst, 1, 0, 16 - last, 1));
  ASSERT_REFUSED(plan_transpose(&plan, &it, &bad), PIT_ERROR_SHAPE, "expected extent 16, found 15");
  ASSERT_REFUSED(pit_mpi_gather(NULL, 0, &it.src, &it.parts, NULL), PIT_ERROR_ARGUMENT, "whole");
  ASSERT_REFUSED(pit_mpi_scatter(&it.dst, &it.parts, NULL, -1, NULL), PIT_ERROR_RANGE, "root");
  setenv("NDPITCH_MPI_SHARED_MEMORY", last ? "yes" : "1", 1);
  ASSERT_REFUSED(plan_transpose(&plan, &it, &it.dst), PIT_ERROR_ARGUMENT, "expected 0 or 1");
  unsetenv("NDPITCH_MPI_SHARED_MEMORY");
  if (rank_count > 1) {
    ASSERT_OK(pit_reinterpret(&bad, &it.dst, last ? PIT_I32 : PIT_F32));
    ASSERT_REFUSED(plan_transpose(&plan, &it, &bad), PIT_ERROR_ARGUMENT, "to i32");
    ASSERT_REFUSED(pit_mpi_plan_redistribute(&plan, &it.dst, &it.parts, &it.src, &it.parts,
                                             PIT_DIMS(last, !last)),
                   PIT_ERROR_ARGUMENT, "axes (1, 0)");
  }
  ASSERT(plan == NULL);
  free_slabs(&it);
}

TEST(a_failed_step_leaves_no_rank_waiting) {
  slabs it = make_slabs(PIT_HOST, 128);
  choose_sizes(true);
  pit_mpi_plan *plan;
  ASSERT_OK(plan_transpose(&plan, &it, &it.dst));
  ASSERT_REFUSED(pit_mpi_end(plan, NULL), PIT_ERROR_ARGUMENT, "no step is in flight");
  ASSERT_OK(pit_mpi_begin(plan, NULL));
  ASSERT_REFUSED(pit_mpi_begin(plan, NULL), PIT_ERROR_ARGUMENT, "a step is in flight");
  ASSERT_OK(pit_mpi_end(plan, NULL));
  if (my_rank == 0) ASSERT_OK(pit_free(&it.src));
  ASSERT_REFUSED(pit_mpi_run(plan, NULL), my_rank == 0 ? PIT_ERROR_OWNERSHIP : PIT_ERROR_MPI,
                 my_rank == 0 ? "freed" : "failed on MPI rank 0");
  /* The step has many rounds, and the other ranks have only begun it. */
  ASSERT_REFUSED(pit_mpi_agree(MPI_COMM_WORLD, pit_mpi_begin(plan, NULL)), PIT_ERROR_OWNERSHIP,
                 "freed");
  pit_mpi_plan_destroy(plan);
  free_slabs(&it);
}

#ifdef PIT_DOUBLE
static int64_t live_bytes(void) {
  double_counters now = double_count();
  return now.live_bytes[DOUBLE_DEVICE] + now.live_bytes[DOUBLE_PINNED];
}

TEST(buffers_are_bounded_and_given_back) {
  slabs it = make_slabs(PIT_DEVICE, 256);
  pit_mpi_sizes.gpu_round_bytes = pit_mpi_sizes.near_part_bytes = pit_mpi_sizes.far_part_bytes =
      1024;
  int64_t before = live_bytes();
  pit_mpi_plan *plan;
  ASSERT_OK(plan_transpose(&plan, &it, &it.dst));
  /* Peers' outboxes count as this rank's pinned memory, though they are not its own. */
  ASSERT(live_bytes() - before <= 1024 * (rank_count - 1) * (3 + 2 * rank_count));
  ASSERT_OK(pit_mpi_begin(plan, NULL));
  pit_mpi_plan_destroy(plan);
  ASSERT_EQ(live_bytes(), before);
  free_slabs(&it);
}
#endif
