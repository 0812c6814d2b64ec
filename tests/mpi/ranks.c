#include "ranks.h"

#include <stdarg.h>
#include <unistd.h>

int my_rank, rank_count;
static pit_mpi_size_table usual_sizes;

static void finish(void) { MPI_Finalize(); }

__attribute__((constructor)) static void start(void) {
  setenv("CK_FORK", "no", 1);
  int level;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
  atexit(finish);
  MPI_Comm_rank(MPI_COMM_WORLD, &my_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  if (rank_count > MAX_TEST_RANKS) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  if (my_rank > 0) setenv("CK_VERBOSITY", "silent", 1);
  usual_sizes = pit_mpi_sizes;
}

/* The linker sends Check's failures here: the other ranks would wait for this one for ever. */
void __wrap__ck_assert_failed(const char *file, int line, const char *code, const char *format,
                              ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s failed on rank %d of %d: %s:%d: %s", tcase_name(), my_rank, rank_count, file,
          line, code);
  if (format) vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

void diverge(void) { random_seed(random_bits() + (uint64_t)my_rank); }

void choose_sizes(bool tiny) {
  pit_mpi_sizes = usual_sizes;
  if (tiny)
    pit_mpi_sizes = (pit_mpi_size_table){.host_round_bytes = 1000,
                                         .gpu_round_bytes = 2000,
                                         .near_part_bytes = 100,
                                         .far_part_bytes = 300,
                                         .streamed_bytes = 500,
                                         .unstaged_bytes = 300,
                                         .shared_once_bytes = 400,
                                         .lasting_bytes = 4000,
                                         .kept_copies = 30,
                                         .message_bytes = 200,
                                         .file_bytes = 700};
}

void choose_random_paths(void) {
  setenv("NDPITCH_MPI_SHARED_MEMORY", one_in(3) ? "0" : "1", 1);
#if defined(PIT_DOUBLE) && !defined(__SANITIZE_ADDRESS__)
  setenv("NDPITCH_MPI_CUDA_AWARE", one_in(3) ? "1" : "0", 1);
#endif
}

static void random_cuts(int64_t *cuts, int64_t count, int64_t extent) {
  cuts[0] = 0;
  for (int64_t place = 1; place < count; place++) {
    int64_t left = extent - cuts[place - 1];
    cuts[place] = cuts[place - 1] + random_between(0, (2 * left + 1) / (count - place + 2));
  }
  cuts[count] = extent;
}

pit_mpi_decomposition random_parts(pit_dims shape, cut_table cuts) {
  pit_mpi_grid_options options = {.grid.rank = shape.rank};
  pit_dims axes = random_permutation(shape.rank);
  int64_t left = rank_count;
  for (const int64_t *axis = axes.at; axis < axes.at + axes.rank; axis++) {
    if (one_in(2)) continue;
    int64_t count = options.grid.at[*axis] = random_between(1, left);
    left /= count;
    if (one_in(2)) continue;
    random_cuts(cuts[*axis], count, shape.at[*axis]);
    options.cuts[*axis] = cuts[*axis];
  }
  pit_mpi_decomposition parts;
  ASSERT_OK(pit_mpi_decompose(&parts, MPI_COMM_WORLD, shape, &options));
  return parts;
}

pit_mpi_decomposition chosen_parts(pit_dims shape) {
  pit_mpi_decomposition parts;
  ASSERT_OK(pit_mpi_decompose(&parts, MPI_COMM_WORLD, shape, NULL));
  return parts;
}

pit_array random_whole(pit_dtype dtype, pit_dims shape) {
  pit_array whole;
  ASSERT_OK(
      pit_alloc(&whole, PIT_HOST, dtype, shape, &(pit_alloc_options){.pitch = PIT_PITCH_DENSE}));
  random_bytes(whole.data, naive_count(shape) * PIT_DTYPE_BYTES(dtype));
  return whole;
}

bool has_block(const pit_mpi_decomposition *parts) {
  return parts->shape.rank > 0 ? naive_count(parts->block.shape) > 0 : my_rank == 0;
}

pit_array part_of(const pit_array *whole, const pit_mpi_decomposition *parts) {
  pit_array part = *whole;
  part.data = naive_address(whole, &parts->block.start);
  part.shape = parts->block.shape;
  return part;
}

test_block random_block(const pit_mpi_decomposition *parts, pit_space space, pit_dtype dtype) {
  test_block block;
  block.array = random_view(&block.memory, space, dtype, parts->block.shape);
  return block;
}

void expect_part(const test_block *block, const pit_array *whole,
                 const pit_mpi_decomposition *parts) {
  if (!has_block(parts)) return;
  pit_array expected = expected_view(&block->memory, &block->array), part = part_of(whole, parts);
  naive_copy(&expected, &part);
}

void store_part(const test_block *block, const pit_array *whole,
                const pit_mpi_decomposition *parts) {
  expect_part(block, whole, parts);
  store_expected(&block->memory);
}

void check_and_free(test_block *block) {
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(&block->memory);
  watch_end(&block->memory);
}

/* The file's name is long and has a colon, which MPI-IO would mistake for a file system's. */
test_folder make_folder(void) {
  test_folder made = {.name = "/tmp/ndpitch-mpi-XXXXXX"};
  if (my_rank == 0) ASSERT(mkdtemp(made.name));
  MPI_Bcast(made.name, sizeof made.name, MPI_CHAR, 0, MPI_COMM_WORLD);
  snprintf(made.path, sizeof made.path, "%s/12:00-%0240d.npy", made.name, 0);
  return made;
}

void remove_folder(const test_folder *folder) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (my_rank == 0) ASSERT(unlink(folder->path) == 0 && rmdir(folder->name) == 0);
}
