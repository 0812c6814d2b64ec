/* One message of more than 2 GiB, in each direction between two ranks. */
#include "ranks.h"

TEST(a_face_past_2_gib_arrives) {
  const int64_t length = ((int64_t)1 << 28) + 4099;
  pit_mpi_decomposition parts;
  ASSERT_OK(pit_mpi_decompose(&parts, MPI_COMM_WORLD, PIT_DIMS(2, length),
                              &(pit_mpi_grid_options){.grid = PIT_DIMS(2, 1)}));
  pit_array block, mark;
  ASSERT_OK(pit_alloc(&block, PIT_DEVICE, PIT_I64, parts.block.shape,
                      &(pit_alloc_options){.halo = PIT_DIMS(1, 0)}));
  const int64_t marks[] = {0, (1 << 27) - 1, 1 << 27, (1 << 28) - 1, 1 << 28, length - 1};
  for (const int64_t *x = marks; x < marks + COUNT_OF(marks); x++) {
    ASSERT_OK(pit_select(&mark, &block, 1, *x));
    ASSERT_OK(pit_fill(&mark, PIT_I64, &(int64_t){2 * *x + my_rank + 1}, NULL));
  }
  setenv("NDPITCH_MPI_SHARED_MEMORY", "0", 1);
  pit_mpi_plan *plan;
  ASSERT_OK(pit_mpi_plan_halo(&plan, &block, 1, &parts, NULL));
  ASSERT_OK(pit_mpi_run(plan, NULL));
  ASSERT_OK(pit_sync(NULL));
  for (const int64_t *x = marks; x < marks + COUNT_OF(marks); x++)
    ASSERT_EQ(value_at(&block, PIT_DIMS(my_rank == 0 ? 1 : -1, *x)), 2 * *x + 2 - my_rank);
  pit_mpi_plan_destroy(plan);
  ASSERT_OK(pit_free(&block));
}
