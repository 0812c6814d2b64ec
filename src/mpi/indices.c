/* Global and local indices. */
#include "mpi/decomposition.h"

static pit_status check_index(const char *name, const pit_dims *index, const pit_dims *shape) {
  PIT_TRY(pit_check_rank(name, index, shape->rank));
  for (int axis = 0; axis < shape->rank; axis++)
    if (index->at[axis] < 0 || index->at[axis] >= shape->at[axis])
      return pit_fail(PIT_ERROR_RANGE,
                      "axis %d: expected an index in [0, %" PRId64 "), found %" PRId64, axis,
                      shape->at[axis], index->at[axis]);
  return PIT_OK;
}

static pit_status block_of(pit_mpi_block *out, const pit_mpi_decomposition *parts, int rank) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_mpi_check_parts(parts));
  PIT_TRY(pit_mpi_check_member("rank", rank, parts));
  pit_mpi_find_block(out, parts, rank);
  return PIT_OK;
}

pit_status pit_mpi_block_of(pit_mpi_block *out, const pit_mpi_decomposition *parts, int rank) {
  return pit_named(__func__, block_of(out, parts, rank));
}

static pit_status to_local(int *rank, pit_dims *local, const pit_mpi_decomposition *parts,
                           const pit_dims *global) {
  PIT_REQUIRE(rank);
  PIT_REQUIRE(local);
  PIT_TRY(pit_mpi_check_parts(parts));
  PIT_TRY(check_index("global", global, &parts->shape));
  *rank = 0;
  *local = *global;
  for (int axis = 0; axis < global->rank; axis++) {
    int64_t place = pit_mpi_place_of(parts, axis, global->at[axis]);
    *rank = (int)(*rank * parts->grid.at[axis] + place);
    local->at[axis] -= pit_mpi_cut(parts, axis, place);
  }
  return PIT_OK;
}

pit_status pit_mpi_to_local(int *rank, pit_dims *local, const pit_mpi_decomposition *parts,
                            pit_dims global) {
  return pit_named(__func__, to_local(rank, local, parts, &global));
}

static pit_status to_global(pit_dims *global, const pit_mpi_decomposition *parts, int rank,
                            const pit_dims *local) {
  PIT_REQUIRE(global);
  pit_mpi_block block;
  PIT_TRY(block_of(&block, parts, rank));
  PIT_TRY(check_index("local", local, &block.shape));
  *global = block.start;
  for (int axis = 0; axis < local->rank; axis++) global->at[axis] += local->at[axis];
  return PIT_OK;
}

pit_status pit_mpi_to_global(pit_dims *global, const pit_mpi_decomposition *parts, int rank,
                             pit_dims local) {
  return pit_named(__func__, to_global(global, parts, rank, &local));
}
