#include "ranks.h"

static void check_owner(const pit_mpi_decomposition *parts, pit_dims index) {
  int owner, holders = 0;
  pit_dims local, global;
  ASSERT_OK(pit_mpi_to_local(&owner, &local, parts, index));
  ASSERT_OK(pit_mpi_to_global(&global, parts, owner, local));
  for (int rank = 0; rank < rank_count; rank++) {
    pit_mpi_block block;
    ASSERT_OK(pit_mpi_block_of(&block, parts, rank));
    bool holds = true;
    for (int axis = 0; axis < index.rank; axis++) {
      int64_t offset = index.at[axis] - block.start.at[axis];
      holds &= offset >= 0 && offset < block.shape.at[axis];
      if (rank == owner) ASSERT(local.at[axis] == offset && global.at[axis] == index.at[axis]);
    }
    holders += holds;
    ASSERT_EQ(holds, rank == owner);
  }
  ASSERT_EQ(holders, 1);
}

TEST(every_index_has_one_owner) {
  FOR_CASES (20) {
    cut_table cuts;
    pit_dims shape = random_shape((int)random_between(1, 6), 300);
    pit_mpi_decomposition parts = random_parts(shape, cuts);
    FOR_INDICES (index, shape) check_owner(&parts, index);
  }
}

TEST(chosen_grids_cut_the_longest_free_axes) {
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(3, 1001, 2));
  ASSERT_EQ(parts.grid.at[1], rank_count);
  ASSERT_EQ(parts.block.shape.at[1], 1001 / rank_count + (my_rank < 1001 % rank_count));
  ASSERT_OK(pit_mpi_decompose(&parts, MPI_COMM_WORLD, PIT_DIMS(64, 999, 64),
                              &(pit_mpi_grid_options){.grid = PIT_DIMS(0, 1, 0)}));
  ASSERT_EQ(parts.block.shape.at[1], 999);
  ASSERT_EQ(parts.grid.at[0] * parts.grid.at[2], rank_count);
  if (rank_count == 8) ASSERT_EQ(parts.grid.at[0], 4);
}

TEST(ranks_lie_as_in_a_cartesian_communicator) {
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(120, 120));
  int grid[] = {(int)parts.grid.at[0], (int)parts.grid.at[1]}, periods[2] = {0}, places[2];
  MPI_Comm cartesian;
  MPI_Cart_create(MPI_COMM_WORLD, 2, grid, periods, 0, &cartesian);
  MPI_Cart_coords(cartesian, my_rank, 2, places);
  MPI_Comm_free(&cartesian);
  for (int axis = 0; axis < 2; axis++)
    ASSERT_EQ(parts.block.start.at[axis], places[axis] * 120 / grid[axis]);
}

TEST(bad_decompositions_are_refused_on_every_rank) {
  pit_mpi_decomposition parts;
  MPI_Comm world = MPI_COMM_WORLD;
  bool last = my_rank == rank_count - 1;
  ASSERT_REFUSED(pit_mpi_decompose(&parts, world, PIT_DIMS(4, last ? -1 : 5), NULL),
                 PIT_ERROR_SHAPE, "axis 1: expected an extent of 0 or more");
  ASSERT_REFUSED(pit_mpi_decompose(last ? NULL : &parts, world, PIT_DIMS(4), NULL),
                 PIT_ERROR_ARGUMENT, "out is NULL");
  ASSERT_REFUSED(pit_mpi_decompose(&parts, MPI_COMM_NULL, PIT_DIMS(4), NULL), PIT_ERROR_ARGUMENT,
                 "MPI_COMM_NULL");
  pit_mpi_grid_options options = {.grid = PIT_DIMS(rank_count, 2)};
  ASSERT_REFUSED(pit_mpi_decompose(&parts, world, PIT_DIMS(9, 9), &options), PIT_ERROR_SHAPE,
                 "axis 1: expected 0 to 1 blocks");
  options = (pit_mpi_grid_options){.grid = PIT_DIMS(1), .cuts = {(int64_t[]){0, 8}}};
  ASSERT_REFUSED(pit_mpi_decompose(&parts, world, PIT_DIMS(9), &options), PIT_ERROR_RANGE,
                 "expected cut 1 in [9, 9], found 8");
  if (rank_count == 1) return;
  ASSERT_REFUSED(pit_mpi_decompose(&parts, world, PIT_DIMS(40, 5 + last), NULL), PIT_ERROR_ARGUMENT,
                 "found [decompose shape (40, 6)");
  options = (pit_mpi_grid_options){.grid = PIT_DIMS(2), .cuts = {(int64_t[]){0, 3 + last, 9}}};
  ASSERT_REFUSED(pit_mpi_decompose(&parts, world, PIT_DIMS(9), &options), PIT_ERROR_ARGUMENT,
                 "cuts");
}

TEST(indices_outside_are_refused) {
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(16, 3));
  int rank;
  pit_dims index;
  ASSERT_REFUSED(pit_mpi_to_local(&rank, &index, &parts, PIT_DIMS(0, 3)), PIT_ERROR_RANGE,
                 "axis 1: expected an index in [0, 3), found 3");
  ASSERT_REFUSED(pit_mpi_to_global(&index, &parts, rank_count, PIT_DIMS(0, 0)), PIT_ERROR_RANGE,
                 "expected a rank in");
  ASSERT_REFUSED(pit_mpi_to_global(&index, NULL, 0, PIT_DIMS(0, 0)), PIT_ERROR_ARGUMENT, "NULL");
}

TEST(an_application_can_share_its_failure) {
  pit_array array = {0};
  pit_status status = my_rank == rank_count / 2 ? pit_flip(&array, &array, 0) : PIT_OK;
  ASSERT_REFUSED(pit_mpi_agree(MPI_COMM_WORLD, status), PIT_ERROR_ARGUMENT, "pit_flip");
  ASSERT_OK(pit_mpi_agree(MPI_COMM_WORLD, PIT_OK));
}

TEST(ranks_share_the_gpus_and_the_processors) {
  int device, count = pit_device_count();
  ASSERT_OK(pit_mpi_choose_device(&device, MPI_COMM_WORLD));
  ASSERT_EQ(device, count > 0 ? my_rank % count : -1);
#ifdef TEST_CUDA
  ASSERT_CUDA(cudaGetDevice(&device));
  ASSERT_EQ(device, my_rank % count);
  ASSERT_CUDA(cudaSetDevice(0));
#endif
  int share = pit_get_threads() / rank_count; /* The tests' ranks are not bound. */
  ASSERT_OK(pit_mpi_share_processors(MPI_COMM_WORLD));
  if (!getenv("NDPITCH_THREADS")) ASSERT_EQ(pit_get_threads(), share > 0 ? share : 1);
}
