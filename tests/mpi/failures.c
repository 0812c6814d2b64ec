/* On one rank, each allocation, system call, MPI-IO call and CUDA call fails in turn. All ranks get
 * the same error or the right result, and nothing stays held. */
#include "array/error.h"
#include "array/numbers.h"
#include "faults.h"
#include "ranks.h"

#include <sys/resource.h>

static const pit_mpi_halo_options periodic = {.boundary = PIT_PERIODIC};

/* Slabs of a square. `src` holds the global array `whole`; `dst` is to be written. */
typedef struct {
  pit_mpi_decomposition parts;
  pit_array whole, src, dst;
  test_folder folder;
  pit_mpi_plan *plan;
} scene;

static scene make_scene(pit_space space, const pit_allocator *allocator) {
  scene it = {.whole = iota(PIT_HOST, PIT_F32, PIT_DIMS(24, 24), NULL), .folder = make_folder()};
  choose_sizes(true);
  unsetenv("NDPITCH_MPI_SHARED_MEMORY");
  ASSERT_OK(pit_mpi_decompose(&it.parts, MPI_COMM_WORLD, it.whole.shape,
                              &(pit_mpi_grid_options){.grid = PIT_DIMS(0, 1)}));
  pit_alloc_options options = {.halo = PIT_DIMS(1, 1), .allocator = allocator};
  ASSERT_OK(pit_alloc(&it.src, space, PIT_F32, it.parts.block.shape, &options));
  ASSERT_OK(pit_alloc(&it.dst, space, PIT_F32, it.parts.block.shape, NULL));
  ASSERT_OK(pit_mpi_scatter(&it.src, &it.parts, &it.whole, 0, NULL));
  ASSERT_OK(pit_mpi_npy_save(it.folder.path, &it.src, &it.parts, NULL));
  return it;
}

static void free_scene(scene *it) {
  remove_folder(&it->folder);
  ASSERT_OK(pit_free(&it->whole));
  ASSERT_OK(pit_free(&it->src));
  ASSERT_OK(pit_free(&it->dst));
}

static void assert_same_values(const pit_array *found, const pit_array *expected) {
  FOR_INDICES (index, found->shape) ASSERT_EQ(value_at(found, index), value_at(expected, index));
}

static void check_block(const scene *it) { assert_same_values(&it->dst, &it->src); }

/* A step has no agreement of its own. */
static pit_status step(scene *it) {
  pit_status status = pit_mpi_run(it->plan, NULL);
  pit_status cause = pit_mpi_agree(MPI_COMM_WORLD, status == PIT_ERROR_MPI ? PIT_OK : status);
  ASSERT(cause != PIT_OK || status == PIT_OK);
  return cause;
}

static pit_status exchange(scene *it) {
  pit_halo_rules rules = {.high[1] = {PIT_CONSTANT, PIT_I32, &(int32_t){7}}};
  pit_mpi_halo_options options = {.boundary = PIT_PERIODIC, .rules = &rules};
  PIT_TRY(pit_mpi_plan_halo(&it->plan, &it->src, 1, &it->parts, &options));
  return step(it);
}

static void check_ghosts(const scene *it) {
  int64_t row = (it->parts.block.start.at[0] + 23) % 24;
  for (int x = -1; x <= 24; x++)
    ASSERT_EQ(value_at(&it->src, PIT_DIMS(-1, x)), x < 24 ? 24 * row + (x + 24) % 24 : 7);
}

static pit_status transpose(scene *it) {
  PIT_TRY(pit_mpi_plan_redistribute(&it->plan, &it->dst, &it->parts, &it->src, &it->parts,
                                    PIT_DIMS(1, 0)));
  return step(it);
}

static void check_transposed(const scene *it) {
  FOR_INDICES (index, it->dst.shape)
    ASSERT_EQ(value_at(&it->dst, index),
              24 * index.at[1] + index.at[0] + it->parts.block.start.at[0]);
}

/* On the host the second call makes a plan that the third uses, and the communicator's end frees.
 */
static pit_status scatter(scene *it) {
  pit_mpi_decomposition parts = it->parts;
  MPI_Comm_dup(MPI_COMM_WORLD, &parts.comm);
  pit_status status = PIT_OK;
  for (int turn = 0; turn < (it->dst.space == PIT_HOST ? 3 : 1) && status == PIT_OK; turn++)
    status = pit_mpi_scatter(&it->dst, &parts, &it->whole, 0, NULL);
  MPI_Comm_free(&parts.comm);
  return status;
}

static pit_status take_maximum(scene *it) {
  pit_array first;
  ASSERT_OK(pit_box(&first, &it->dst, PIT_DIMS(0, 0), PIT_DIMS(1, 24)));
  return pit_mpi_reduce(&first, &it->src, &it->parts, PIT_MAX, NULL);
}

static void check_maximum(const scene *it) {
  for (int x = 0; x < 24; x++) ASSERT_EQ(value_at(&it->dst, PIT_DIMS(0, x)), 23 * 24 + x);
}

static pit_status restart(scene *it) {
  return pit_mpi_npy_read(&it->dst, &it->parts, it->folder.path, NULL);
}

/* Zeros take the place of the file's numbers. */
static pit_status save(scene *it) {
  return pit_mpi_npy_save(it->folder.path, &it->dst, &it->parts, NULL);
}

static void assert_file_sums_to(const scene *it, int64_t sum) {
  pit_array found;
  ASSERT_OK(pit_npy_load(&found, it->folder.path, PIT_HOST));
  FOR_INDICES (index, found.shape) sum -= (int64_t)value_at(&found, index);
  ASSERT_EQ(sum, 0);
  ASSERT_OK(pit_free(&found));
}

static void check_old_file(const scene *it) { assert_file_sums_to(it, 575 * 576 / 2); }

static void check_saved(const scene *it) {
  assert_file_sums_to(it, 0);
  ASSERT_OK(pit_mpi_npy_save(it->folder.path, &it->src, &it->parts, NULL));
}

typedef struct {
  const char *name;
  pit_status (*run)(scene *it);
  void (*check)(const scene *it);
} operation;

static const operation operations[] = {
    {"halo", exchange, check_ghosts},  {"transpose", transpose, check_transposed},
    {"scatter", scatter, check_block}, {"reduce", take_maximum, check_maximum},
    {"read", restart, check_block},    {"save", save, check_saved}};

static void assert_same_on_all_ranks(pit_status status) {
  char mine[PIT_TEXT_BYTES] = "", first[PIT_TEXT_BYTES];
  snprintf(mine, sizeof mine, "%d %s", status, status == PIT_OK ? "" : pit_last_error());
  memcpy(first, mine, sizeof first);
  MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (strcmp(mine, first) != 0) FAIL("rank 0 has \"%s\", this one \"%s\"", first, mine);
}

/* Whether a call failed. No call does if `skip` is negative. */
static bool attempt(scene *it, const operation *what, fault_kind kind, int victim, int64_t skip) {
  note("%s, fault %d on rank %d after %" PRId64 " calls", what->name, kind, victim, skip);
  ASSERT_OK(pit_fill(&it->dst, PIT_I32, &(int32_t){0}, NULL));
  ASSERT_OK(pit_halo_fill(&it->src, PIT_CONSTANT, NULL));
  ASSERT_OK(pit_sync(NULL));
  holdings before = count_holdings();
  bool strikes = my_rank == victim && skip >= 0;
  start_fault((fault){kind, pit_max(skip, 0), strikes});
  pit_status status = what->run(it);
  int failed = stop_fault().count == 0 && strikes;
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
  assert_same_on_all_ranks(status);
  char blame[32];
  snprintf(blame, sizeof blame, "MPI rank %d: ", victim);
  if (status != PIT_OK && !(failed && strstr(pit_last_error(), blame)))
    FAIL("%s", pit_last_error());
  if (status != PIT_OK && it->plan)
    ASSERT_OK(status = step(it)); /* A plan outlives a failed step. */
  pit_mpi_plan_destroy(it->plan);
  it->plan = NULL;
  ASSERT_OK(pit_sync(NULL));
  (status == PIT_OK ? what->check : check_old_file)(it);
  if (skip >= 0) assert_holdings(before);
  return failed;
}

static void fail_each_call(scene *it, const operation *what) {
  attempt(it, what, HOST_MEMORY, 0, -1); /* The library's lasting state is made on first use. */
  static const fault_kind kinds[] = {HOST_MEMORY, FILE_CALL, CUDA_CALL};
  for (const fault_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
    /* Rank 0 alone scatters, and makes the file. */
    for (int victim = what->run != scatter && what->run != save; victim < 2; victim++)
      for (int64_t skip = 0; attempt(it, what, *kind, victim, skip);) skip++;
  }
}

TEST_EACH(each_call_fails_in_turn, number, 2 * COUNT_OF(operations)) {
  scene it = make_scene(number % 2 ? PIT_DEVICE : PIT_HOST, NULL);
  fail_each_call(&it, &operations[number / 2]);
  free_scene(&it);
}

TEST(each_call_fails_in_turn_when_peers_read_the_source) {
  scene it = make_scene(PIT_HOST, pit_mpi_shared_allocator());
  fail_each_call(&it, &(operation){"pull", transpose, check_transposed});
  free_scene(&it);
}

TEST_EACH(a_repeated_gather_keeps_its_plan_if_that_is_small, is_small, 2) {
  scene it = make_scene(PIT_HOST, NULL);
  pit_mpi_sizes.lasting_bytes = is_small ? PIT_MIB : 100;
  const holdings before = count_holdings();
  pit_mpi_decomposition parts = it.parts;
  MPI_Comm_dup(MPI_COMM_WORLD, &parts.comm);
  for (int turn = 0; turn < 3; turn++) {
    ASSERT_OK(pit_mpi_gather(&it.whole, 1, &it.src, &parts, NULL));
    ASSERT_EQ(count_holdings().communicators, before.communicators + 1 + (is_small && turn > 0));
  }
  MPI_Comm_free(&parts.comm);
  assert_holdings(before);
  free_scene(&it);
}

static const scene *saving;

/* What a kill would leave behind at this moment. */
static void look_at_file(void) { check_old_file(saving); }

TEST(the_old_file_stands_until_every_rank_has_flushed) {
  scene it = make_scene(PIT_HOST, NULL);
  saving = &it;
  around_file_calls = look_at_file;
  ASSERT_OK(save(&it));
  around_file_calls = NULL;
  check_saved(&it);
  free_scene(&it);
}

/* By default the signal for passing it would end the process. */
TEST(shared_memory_past_the_limit_on_file_sizes_is_refused) {
  struct rlimit usual;
  ASSERT(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  ASSERT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){PIT_MIB, usual.rlim_max}) == 0);
  pit_array array;
  pit_alloc_options options = {.allocator = pit_mpi_shared_allocator()};
  pit_status status = pit_alloc(&array, PIT_HOST, PIT_F32, PIT_DIMS(PIT_MIB), &options);
  ASSERT(setrlimit(RLIMIT_FSIZE, &usual) == 0);
  ASSERT_REFUSED(status, PIT_ERROR_MEMORY, "the allocator gave NULL");
}

/* The double unpacks as late as it may. The peers meanwhile go on, and use that slot again. */
TEST(a_failed_step_does_not_spoil_the_one_before) {
  scene it = make_scene(PIT_DEVICE, NULL);
  ASSERT_OK(exchange(&it));
  ASSERT_OK(pit_fill(&it.src, PIT_I32, &(int32_t){my_rank == 0 ? 0 : -1}, NULL));
  if (my_rank == 0) double_fail("cudaLaunchKernel", 0, 1);
  ASSERT(step(&it) != PIT_OK);
  if (my_rank > 0) ASSERT_OK(pit_mpi_begin(it.plan, NULL));
  MPI_Barrier(MPI_COMM_WORLD);
  ASSERT_OK(pit_sync(NULL));
  if (my_rank == 0) check_ghosts(&it);
  if (my_rank == 0) ASSERT_OK(pit_mpi_begin(it.plan, NULL));
  ASSERT_OK(pit_mpi_end(it.plan, NULL));
  pit_mpi_plan_destroy(it.plan);
  free_scene(&it);
}

/* As in the destructor of a static object. MPI would abort. */
TEST(calls_after_mpi_finalize_are_refused) {
  scene it = make_scene(PIT_HOST, NULL);
  ASSERT_OK(pit_mpi_plan_halo(&it.plan, &it.src, 1, &it.parts, &periodic));
  holdings before = count_holdings();
  seems_finalized = true;
  ASSERT_REFUSED(pit_mpi_run(it.plan, NULL), PIT_ERROR_MPI, "MPI_Finalize");
  for (int number = 0; number < COUNT_OF(operations); number++)
    ASSERT_REFUSED(operations[number].run(&it), PIT_ERROR_MPI, "MPI_Finalize");
  pit_mpi_plan_destroy(it.plan);
  seems_finalized = false;
  ASSERT_EQ(count_holdings().communicators, before.communicators);
  free_scene(&it);
}
