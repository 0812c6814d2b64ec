#include "cases.h"

#include <string.h>

enum { SAMPLES = 5, MAX_CALLS = 2000 };
static const double sample_seconds = 0.01;

static double slowest_seconds(const contest *game, bench_call call, void *context, int calls) {
  MPI_Barrier(MPI_COMM_WORLD);
  double start = bench_now_seconds();
  for (int done = 0; done < calls; done++) call(context);
  if (game->result->space != PIT_HOST) PIT_CHECK(pit_sync(NULL));
  double seconds = (bench_now_seconds() - start) / calls;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

static pit_array cells_of(const pit_array *array) {
  pit_array cells;
  PIT_CHECK(pit_with_halo(&cells, array));
  return cells;
}

static pit_array host_copy(const pit_array *cells) {
  pit_array copy;
  pit_alloc_options options = {.pitch = PIT_PITCH_DENSE, .skip_zeroing = 1};
  PIT_CHECK(pit_alloc(&copy, PIT_HOST, cells->dtype, cells->shape, &options));
  PIT_CHECK(pit_copy(&copy, cells, NULL));
  return copy;
}

/* So that no contender can pass on the work of the one before. */
static void spoil(const pit_array *result) {
  if (result->halo[0] > 0)
    PIT_CHECK(pit_halo_fill(result, PIT_CONSTANT, NULL));
  else
    PIT_CHECK(pit_fill(result, PIT_I32, &(int32_t){0}, NULL));
}

static void check_result(contest *game, const char *contender) {
  pit_array cells = cells_of(game->result), found = host_copy(&cells);
  if (!game->first_result.data) {
    game->first_result = found;
    return;
  }
  size_t size_bytes = (size_t)(pit_count(&found) * PIT_DTYPE_BYTES(found.dtype));
  if (memcmp(found.data, game->first_result.data, size_bytes) != 0)
    bench_fail("# WRONG: %s, %s: %s differs from the first contender", game->suite, game->name,
               contender);
  PIT_CHECK(pit_free(&found));
}

void compete(contest *game, const char *contender, bench_call call, void *context) {
  spoil(game->result);
  slowest_seconds(game, call, context, 2);
  double fitting = sample_seconds / slowest_seconds(game, call, context, 1), seconds[SAMPLES];
  int calls = fitting < MAX_CALLS ? (int)fitting + 1 : MAX_CALLS, rank;
  for (int sample = 0; sample < SAMPLES; sample++)
    seconds[sample] = slowest_seconds(game, call, context, calls);
  check_result(game, contender);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    bench_record(game->suite, game->name, contender, bench_median(seconds, SAMPLES),
                 game->size_bytes);
}

void run_plan(void *plan) { PIT_CHECK(pit_mpi_run(plan, NULL)); }

void finish_contest(contest *game, pit_mpi_plan *plan) {
  compete(game, BENCH_NDPITCH, run_plan, plan);
  pit_mpi_plan_destroy(plan);
  PIT_CHECK(pit_free(&game->first_result));
}

pit_array numbered_block(const pit_mpi_decomposition *parts, pit_space space, pit_dtype dtype,
                         int64_t halo) {
  pit_array block, numbers;
  pit_alloc_options options = {.pitch = PIT_PITCH_DENSE};
  PIT_CHECK(pit_alloc(&numbers, PIT_HOST, PIT_I32, parts->block.shape, &options));
  int32_t *number = numbers.data;
  for (int64_t at = 0, count = pit_count(&numbers); at < count; at++)
    number[at] = (int32_t)((at * parts->size + parts->rank) % 16777213);
  options.halo = PIT_DIMS(halo, halo, halo);
  PIT_CHECK(pit_alloc(&block, space, dtype, parts->block.shape, &options));
  PIT_CHECK(pit_copy(&block, &numbers, NULL));
  PIT_CHECK(pit_free(&numbers));
  return block;
}

MPI_Datatype element_type(pit_dtype dtype) { return dtype == PIT_F32 ? MPI_FLOAT : MPI_DOUBLE; }

MPI_Datatype subarray_type(pit_dtype dtype, pit_dims whole, pit_mpi_block box) {
  int sizes[3], subsizes[3], starts[3];
  for (int axis = 0; axis < 3; axis++) {
    sizes[axis] = (int)whole.at[axis];
    subsizes[axis] = (int)box.shape.at[axis];
    starts[axis] = (int)box.start.at[axis];
  }
  MPI_Datatype type;
  MPI_Type_create_subarray(3, sizes, subsizes, starts, MPI_ORDER_C, element_type(dtype), &type);
  MPI_Type_commit(&type);
  return type;
}
