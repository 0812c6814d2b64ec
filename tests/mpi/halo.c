/* The reference is the single-process halo fill of the global array. */
#include "kernel.h"
#include "mpi/boxes.h"
#include "mpi/plan.h"
#include "plan/limits.h"
#include "ranks.h"

enum { MAX_FIELDS = 3 };

typedef struct {
  pit_dims halo;
  pit_array padded, whole; /* the global array, with its ghosts and as their interior */
  test_block cells;        /* this rank's block with its ghosts */
} field;

static pit_dims widened(pit_dims shape, const pit_dims *halo) {
  for (int axis = 0; axis < shape.rank; axis++) shape.at[axis] += 2 * halo->at[axis];
  return shape;
}

/* Halos are often wider than blocks, and sometimes than the whole array. */
static field random_field(pit_dims shape) {
  static const pit_dtype dtypes[] = {PIT_U8, PIT_F32, PIT_F64, PIT_C128};
  field made = {.halo.rank = shape.rank};
  for (int axis = 0; axis < shape.rank; axis++)
    made.halo.at[axis] = random_between(0, shape.rank > 3 ? 1 : one_in(4) ? 5 : 2);
  made.padded = random_whole(RANDOM_OF(dtypes), widened(shape, &made.halo));
  ASSERT_OK(pit_interior(&made.whole, &made.padded, made.halo));
  return made;
}

static void random_rules(pit_halo_rules *rules, int rank) {
  static const int16_t values[] = {3, 77, 101};
  for (int side = 0; side < 2 * rank; side++)
    *(side % 2 ? &rules->high[side / 2] : &rules->low[side / 2]) =
        (pit_halo_rule){(pit_boundary)random_between(PIT_LEAVE, PIT_CONSTANT), PIT_I16,
                        one_in(4) ? NULL : &RANDOM_OF(values)};
}

/* Which of a block's cells to take from the global array. */
typedef enum { SOURCES, FACES, ALL } cell_choice;

static bool is_chosen(const field *it, const pit_mpi_decomposition *parts,
                      const pit_halo_rules *rules, const pit_dims *index, cell_choice choice) {
  int ghost_axes = 0, left_axes = 0;
  for (int axis = 0; axis < index->rank; axis++) {
    int64_t local = index->at[axis] - it->halo.at[axis];
    int64_t global = local + parts->block.start.at[axis];
    ghost_axes += local < 0 || local >= parts->block.shape.at[axis];
    left_axes += (global < 0 && rules->low[axis].boundary == PIT_LEAVE) ||
                 (global >= parts->shape.at[axis] && rules->high[axis].boundary == PIT_LEAVE);
  }
  return choice == ALL || (choice == FACES && ghost_axes <= 1) || ghost_axes == left_axes;
}

static void expect_cells(const field *it, const pit_mpi_decomposition *parts,
                         const pit_halo_rules *rules, cell_choice choice) {
  if (!has_block(parts)) return;
  pit_array expected = expected_view(&it->cells.memory, &it->cells.array);
  pit_array part = part_of(&it->padded, parts);
  FOR_INDICES (index, expected.shape) {
    if (is_chosen(it, parts, rules, &index, choice))
      memcpy(naive_address(&expected, &index), naive_address(&part, &index),
             (size_t)PIT_DTYPE_BYTES(part.dtype));
  }
}

static void check_step(pit_mpi_plan *plan, field *fields, int count,
                       const pit_mpi_decomposition *parts, const pit_halo_rules *rules,
                       bool faces_only) {
  for (field *it = fields; it < fields + count; it++) {
    unsigned char *bytes = it->padded.data;
    for (int64_t at = 0; at < pit_count(&it->padded) * PIT_DTYPE_BYTES(it->padded.dtype); at++)
      bytes[at]++;
    expect_cells(it, parts, rules, SOURCES);
    store_expected(&it->cells.memory);
    ASSERT_OK(pit_halo_fill_sides(&it->whole, rules, NULL));
    expect_cells(it, parts, rules, faces_only ? FACES : ALL);
  }
  ASSERT_OK(pit_mpi_begin(plan, NULL));
  ASSERT_OK(pit_mpi_end(plan, NULL));
  ASSERT_OK(pit_sync(NULL));
  for (field *it = fields; it < fields + count; it++) ASSERT_AS_EXPECTED(&it->cells.memory);
}

TEST(ghosts_get_what_the_global_array_has) {
  FOR_CASES (30) {
    cut_table cuts;
    pit_dims shape = random_shape((int)random_between(1, 4), 150);
    pit_mpi_decomposition parts = random_parts(shape, cuts);
    pit_halo_rules rules = {0};
    random_rules(&rules, shape.rank);
    pit_mpi_halo_options options = {.faces_only = one_in(3), .rules = &rules};
    int count = (int)random_between(1, MAX_FIELDS);
    field fields[MAX_FIELDS];
    pit_array blocks[MAX_FIELDS];
    for (int number = 0; number < count; number++) fields[number] = random_field(shape);
    choose_sizes(one_in(2));
    diverge();
    choose_random_paths();
    pit_space space = random_space();
    for (field *it = fields; it < fields + count; it++) {
      if (one_in(6)) space = random_space();
      it->cells.array = random_view(&it->cells.memory, space, it->padded.dtype,
                                    widened(parts.block.shape, &it->halo));
      ASSERT_OK(pit_interior(&blocks[it - fields], &it->cells.array, it->halo));
    }
    pit_mpi_plan *plan;
    ASSERT_OK(pit_mpi_plan_halo(&plan, blocks, count, &parts, &options));
    for (int step = 0; step < 3; step++)
      check_step(plan, fields, count, &parts, &rules, options.faces_only);
    pit_mpi_plan_destroy(plan);
    for (field *it = fields; it < fields + count; it++) {
      watch_end(&it->cells.memory);
      ASSERT_OK(pit_free(&it->padded));
    }
  }
}

static pit_array block_with_halo(const pit_mpi_decomposition *parts, pit_space space,
                                 pit_dims halo) {
  pit_array block;
  choose_sizes(false);
  ASSERT_OK(
      pit_alloc(&block, space, PIT_F32, parts->block.shape, &(pit_alloc_options){.halo = halo}));
  return block;
}

static const pit_mpi_halo_options periodic = {.boundary = PIT_PERIODIC};

/* Nothing waits between the steps, so a rank that runs ahead must not overwrite what a slower one
 * has yet to read. Each step hands every value one rank on. */
TEST_SPACES(steps_without_waits_stay_in_order) {
  enum { STEPS = 11 };
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(rank_count));
  pit_array block = block_with_halo(&parts, space, PIT_DIMS(1)), ghost;
  ASSERT_OK(pit_slice(&ghost, &block, 0, -1, 0, 1));
  ASSERT_OK(pit_fill(&block, PIT_I32, &my_rank, NULL));
  setenv("NDPITCH_MPI_SHARED_MEMORY", "1", 1);
  setenv("NDPITCH_MPI_CUDA_AWARE", "0", 1);
  pit_mpi_plan *plan;
  ASSERT_OK(pit_mpi_plan_halo(&plan, &block, 1, &parts, &periodic));
  unsetenv("NDPITCH_MPI_CUDA_AWARE");
  if (rank_count > 1) ASSERT(plan->links->shared[PIT_OUT]);
  for (int step = 0; step < STEPS; step++) {
    ASSERT_OK(pit_mpi_run(plan, NULL));
    ASSERT_OK(pit_copy(&block, &ghost, NULL));
  }
  ASSERT_OK(pit_sync(NULL));
  ASSERT_EQ(value_at(&block, PIT_DIMS(0)), (my_rank + STEPS * (rank_count - 1)) % rank_count);
  pit_mpi_plan_destroy(plan);
  ASSERT_OK(pit_free(&block));
}

TEST_SPACES(interleaved_blocks_share_a_plan) {
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(50 * rank_count, 70));
  pit_array vectors, blocks[3];
  pit_dims shape = PIT_DIMS(parts.block.shape.at[0], parts.block.shape.at[1], 3);
  ASSERT_OK(
      pit_alloc(&vectors, space, PIT_F32, shape, &(pit_alloc_options){.halo = PIT_DIMS(1, 1, 0)}));
  for (int32_t part = 0; part < 3; part++) {
    ASSERT_OK(pit_select(&blocks[part], &vectors, 2, part));
    ASSERT_OK(pit_fill(&blocks[part], PIT_I32, &(int32_t){part + 1}, NULL));
  }
  pit_mpi_plan *plan;
  ASSERT_OK(pit_mpi_plan_halo(&plan, blocks, 3, &parts, &periodic));
  ASSERT_OK(pit_mpi_run(plan, NULL));
  ASSERT_OK(pit_sync(NULL));
  for (int part = 0; part < 3; part++)
    ASSERT_EQ(value_at(&vectors, PIT_DIMS(-1, -1, part)), part + 1);
  pit_mpi_plan_destroy(plan);
  ASSERT_OK(pit_free(&vectors));
}

#ifdef TEST_CUDA
TEST(a_step_may_change_streams_but_not_be_captured) {
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(rank_count));
  pit_array block = block_with_halo(&parts, PIT_DEVICE, PIT_DIMS(1));
  cudaStream_t streams[2];
  for (int number = 0; number < 2; number++)
    ASSERT_CUDA(cudaStreamCreateWithFlags(&streams[number], cudaStreamNonBlocking));
  pit_mpi_plan *plan;
  ASSERT_OK(pit_mpi_plan_halo(&plan, &block, 1, &parts, &periodic));
  ASSERT_OK(pit_fill(&block, PIT_I32, &(int32_t){my_rank + 1}, streams[0]));
  ASSERT_OK(pit_mpi_begin(plan, streams[0]));
  ASSERT_OK(pit_mpi_end(plan, streams[1]));
  ASSERT_OK(pit_sync(streams[1]));
  ASSERT_EQ(value_at(&block, PIT_DIMS(1)), (my_rank + 1) % rank_count + 1);

  cudaGraph_t graph;
  ASSERT_CUDA(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  ASSERT_REFUSED(pit_mpi_run(plan, streams[0]), PIT_ERROR_CAPTURE, "MPI");
  ASSERT_CUDA(cudaStreamEndCapture(streams[0], &graph));
  ASSERT_CUDA(cudaGraphDestroy(graph));
  pit_mpi_plan_destroy(plan);
  for (int number = 0; number < 2; number++) ASSERT_CUDA(cudaStreamDestroy(streams[number]));
  ASSERT_OK(pit_free(&block));
}
#endif

TEST(bad_halo_arguments_are_refused_on_every_rank) {
  bool last = my_rank == rank_count - 1;
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(16, 3));
  pit_array block = block_with_halo(&parts, PIT_HOST, PIT_DIMS(1, 1));
  pit_array wider = block_with_halo(&parts, PIT_HOST, PIT_DIMS(1, 1 + last));
  pit_array vast = block_with_halo(&parts, PIT_HOST, PIT_DIMS(1, 100000));
  pit_mpi_plan *plan = NULL;
  pit_mpi_halo_options options = {.boundary = last ? 9 : PIT_CLAMP};
  ASSERT_REFUSED(pit_mpi_plan_halo(&plan, &block, 1, &parts, &options), PIT_ERROR_ARGUMENT,
                 "expected a boundary from 0 to 5, found 9");
  ASSERT_REFUSED(pit_mpi_plan_halo(&plan, &block, last ? -1 : 1, &parts, NULL), PIT_ERROR_ARGUMENT,
                 "found -1");
  ASSERT_REFUSED(pit_mpi_plan_halo(&plan, &vast, 1, &parts, &periodic), PIT_ERROR_OVERFLOW,
                 "boxes");
  ASSERT_REFUSED(pit_mpi_plan_halo(&plan, (pit_array[]){block, block}, 2, &parts, NULL),
                 PIT_ERROR_OVERLAP, "block 1: expected cells of its own, found some of block 0");
  if (rank_count > 1) {
    ASSERT_REFUSED(pit_mpi_plan_halo(&plan, &wider, 1, &parts, NULL), PIT_ERROR_ARGUMENT,
                   "found [block 0 f32 halo (1, 2)");
    ASSERT_REFUSED(pit_mpi_plan_halo(&plan, &block, 1, &parts, last ? &periodic : NULL),
                   PIT_ERROR_ARGUMENT, "boundaries 1 1 1 1");
  }
  ASSERT(plan == NULL);
  ASSERT_OK(pit_free(&block));
  ASSERT_OK(pit_free(&wider));
  ASSERT_OK(pit_free(&vast));
}

#ifdef PIT_DOUBLE
TEST(no_kernel_writes_what_may_be_constant_memory) {
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(rank_count));
  pit_array block = block_with_halo(&parts, PIT_DEVICE, PIT_DIMS(1)), symbol = block;
  symbol.flags |= PIT_MAY_BE_CONSTANT;
  ASSERT_OK(pit_fill(&block, PIT_I32, &(int32_t){my_rank + 1}, NULL));
  pit_mpi_plan *plan;
  ASSERT_OK(pit_mpi_plan_halo(&plan, &symbol, 1, &parts, &periodic));
  ASSERT_OK(pit_mpi_begin(plan, NULL));
  int64_t batches = double_kernel_launches(PIT_KERNEL_BATCH);
  ASSERT_OK(pit_mpi_end(plan, NULL));
  ASSERT_OK(pit_sync(NULL));
  ASSERT_EQ(double_kernel_launches(PIT_KERNEL_BATCH), batches);
  ASSERT_EQ(value_at(&block, PIT_DIMS(1)), (my_rank + 1) % rank_count + 1);
  pit_mpi_plan_destroy(plan);
  ASSERT_OK(pit_free(&block));
}

TEST_EACH(packing_and_unpacking_are_one_launch_each, staged, 2) {
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(40, 38, 36));
  pit_array blocks[4];
  for (int number = 0; number < 3; number++)
    blocks[number] = block_with_halo(&parts, PIT_DEVICE, PIT_DIMS(2, 2, 2));
  pit_mpi_decomposition reversed = parts;
  reversed.block.shape = pit_mpi_permuted(&parts.block.shape, &PIT_DIMS(2, 1, 0));
  blocks[3] = block_with_halo(&reversed, PIT_DEVICE, PIT_DIMS(2, 2, 2));
  ASSERT_OK(pit_permute(&blocks[3], &blocks[3], PIT_DIMS(2, 1, 0)));
  pit_mpi_sizes.unstaged_bytes = staged ? 0 : INT64_MAX;
  setenv("NDPITCH_MPI_CUDA_AWARE", "0", 1);
  pit_mpi_plan *plan;
  /* By these limits every box is large. The last block's are also transposed on their way. */
  const pit_limit_table usual = pit_limits;
  pit_limits.batch_bytes = pit_limits.tile_bytes = 64;
  ASSERT_OK(pit_mpi_plan_halo(&plan, blocks, COUNT_OF(blocks), &parts, &periodic));
  pit_limits = usual;
  int64_t allocations = double_count().allocations,
          tables = double_kernel_launches(PIT_KERNEL_TABLE);
  int64_t launches = double_count().launches, transfers = double_count().transfers;
  ASSERT_OK(pit_mpi_begin(plan, NULL));
  ASSERT_EQ(double_count().launches - launches, rank_count > 1);
  ASSERT_OK(pit_mpi_end(plan, NULL));
  /* Small transfers from several peers share a launch of their own. */
  ASSERT(double_count().launches - launches <= (rank_count > 1) + 1 + (staged && rank_count > 2));
  ASSERT_EQ(double_count().transfers > transfers, staged && rank_count > 1);
  ASSERT_EQ(double_kernel_launches(PIT_KERNEL_TABLE) - tables, rank_count > 1 ? 2 : 1);
  ASSERT_EQ(double_count().allocations, allocations);
  pit_mpi_plan_destroy(plan);
  for (int number = 0; number < COUNT_OF(blocks); number++) ASSERT_OK(pit_free(&blocks[number]));
}
#endif
