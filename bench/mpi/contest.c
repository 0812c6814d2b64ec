#include "cases.h"

#include <string.h>

enum { SAMPLES = 15, MAX_CALLS = 2000 };
static const double sample_seconds = 0.003;

static double slowest_seconds(const contest *game, const contender *player, int calls) {
  MPI_Barrier(MPI_COMM_WORLD);
  double start = bench_now_seconds();
  for (int done = 0; done < calls; done++) {
    player->call(player->context);
    if (game->after) game->after(game->after_context);
  }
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

static pit_array result_of(const contest *game, const contender *player) {
  spoil(game->result);
  slowest_seconds(game, player, 1);
  pit_array cells = cells_of(game->result);
  return host_copy(&cells);
}

static void check_results(const contest *game, const contender *contenders, int count) {
  pit_array first = result_of(game, contenders);
  size_t size_bytes = (size_t)(pit_count(&first) * PIT_DTYPE_BYTES(first.dtype));
  for (const contender *player = contenders + 1; player < contenders + count; player++) {
    if (player->is_limit) continue;
    pit_array found = result_of(game, player);
    if (memcmp(found.data, first.data, size_bytes) != 0)
      bench_fail("# WRONG: %s, %s: %s differs from %s", game->suite, game->name, player->name,
                 contenders->name);
    PIT_CHECK(pit_free(&found));
  }
  PIT_CHECK(pit_free(&first));
}

/* With every core busy, a machine's speed drifts by more than contenders differ. So they take turns
 * sample by sample, each after a call that brings its own data back into the caches. */
void compete(const contest *game, const contender *contenders, int count) {
  check_results(game, contenders, count);
  double seconds[MAX_CONTENDERS][SAMPLES];
  for (int sample = 0; sample < SAMPLES; sample++)
    for (int number = 0; number < count; number++) {
      double once = slowest_seconds(game, &contenders[number], 1);
      double fitting = sample_seconds / (sample > 0 ? seconds[number][sample - 1] : once);
      seconds[number][sample] = slowest_seconds(game, &contenders[number],
                                                fitting < MAX_CALLS ? (int)fitting + 1 : MAX_CALLS);
    }
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int number = 0; rank == 0 && number < count; number++)
    bench_record(game->suite, game->name, contenders[number].name,
                 bench_median(seconds[number], SAMPLES), game->size_bytes);
}

void run_plan(void *plan) { PIT_CHECK(pit_mpi_run(plan, NULL)); }

pit_array numbered_block(const pit_mpi_decomposition *parts, pit_space space, pit_dtype dtype,
                         int64_t halo, bool padded) {
  pit_array block, numbers;
  pit_alloc_options options = {.pitch = PIT_PITCH_DENSE};
  PIT_CHECK(pit_alloc(&numbers, PIT_HOST, PIT_I32, parts->block.shape, &options));
  int32_t *number = numbers.data;
  for (int64_t at = 0, count = pit_count(&numbers); at < count; at++)
    number[at] = (int32_t)((at * parts->size + parts->rank) % 16777213);
  if (padded) options.pitch = PIT_PITCH_AUTO;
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
