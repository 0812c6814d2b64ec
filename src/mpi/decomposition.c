#include "mpi/decomposition.h"

int64_t pit_mpi_cut(const pit_mpi_decomposition *parts, int axis, int64_t place) {
  if (parts->cuts[axis]) return parts->cuts[axis][place];
  int64_t extent = parts->shape.at[axis], count = parts->grid.at[axis];
  return place * (extent / count) + pit_min(place, extent % count);
}

int64_t pit_mpi_place_of(const pit_mpi_decomposition *parts, int axis, int64_t index) {
  int64_t low = 0, high = parts->grid.at[axis];
  while (high - low > 1) {
    int64_t middle = (low + high) / 2;
    *(pit_mpi_cut(parts, axis, middle) <= index ? &low : &high) = middle;
  }
  return low;
}

pit_dims pit_mpi_places(const pit_mpi_decomposition *parts, int rank) {
  pit_dims places = parts->grid;
  for (int axis = places.rank - 1; axis >= 0; axis--) {
    places.at[axis] = rank % parts->grid.at[axis];
    rank /= (int)parts->grid.at[axis];
  }
  return places;
}

bool pit_mpi_find_block(pit_mpi_block *block, const pit_mpi_decomposition *parts, int rank) {
  pit_mpi_block found = {.start.rank = parts->shape.rank, .shape.rank = parts->shape.rank};
  *block = found;
  if (rank >= pit_shape_count(&parts->grid)) return false;
  pit_dims places = pit_mpi_places(parts, rank);
  for (int axis = 0; axis < places.rank; axis++) {
    found.start.at[axis] = pit_mpi_cut(parts, axis, places.at[axis]);
    found.shape.at[axis] = pit_mpi_cut(parts, axis, places.at[axis] + 1) - found.start.at[axis];
    if (found.shape.at[axis] == 0) return false;
  }
  *block = found;
  return true;
}

pit_status pit_mpi_check_parts(const pit_mpi_decomposition *parts) {
  if (!parts || parts->size <= 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a decomposition, found %s",
                    parts ? "one that was never made" : "NULL");
  return PIT_OK;
}

pit_status pit_mpi_check_collective(const pit_mpi_decomposition *parts) {
  PIT_TRY(pit_mpi_check_parts(parts));
  return pit_mpi_check_comm(parts->comm);
}

pit_status pit_mpi_check_member(const char *name, int rank, const pit_mpi_decomposition *parts) {
  if (rank >= 0 && rank < parts->size) return PIT_OK;
  return pit_fail(PIT_ERROR_RANGE, "expected a %s in [0, %d), found %d", name, parts->size, rank);
}

pit_status pit_mpi_check_block(const pit_array *array, const pit_mpi_decomposition *parts) {
  PIT_TRY(pit_check_array(array));
  PIT_TRY(pit_check_shape(&parts->shape, array->dtype));
  return pit_check_same_shape(&(pit_array){.shape = parts->block.shape}, array);
}

void pit_mpi_append_parts(pit_text *text, const pit_mpi_decomposition *parts) {
  pit_mpi_append_dims(text, "shape", &parts->shape);
  pit_mpi_append_dims(text, "grid", &parts->grid);
  uint64_t hash = 0;
  for (int axis = 0; axis < parts->shape.rank; axis++)
    for (int64_t place = 0; parts->cuts[axis] && place <= parts->grid.at[axis]; place++)
      hash = (hash + (uint64_t)parts->cuts[axis][place] + ((uint64_t)axis << 56)) * 0x100000001b3;
  if (hash != 0) pit_append(text, " cuts #%" PRIx64, hash);
}

static int64_t largest_prime_factor(int64_t number) {
  for (int64_t factor = 2; factor * factor <= number; factor++)
    while (number % factor == 0 && number > factor) number /= factor;
  return number;
}

/* Each prime factor, the largest first, goes to the free axis whose blocks are longest. A tie goes
 * to the outer one, whose faces have the longer rows. */
static void choose_grid(pit_mpi_decomposition *parts, const pit_dims *given, int64_t free_ranks) {
  while (free_ranks > 1) {
    int longest = -1;
    int64_t longest_extent = 1;
    for (int axis = 0; axis < parts->shape.rank; axis++) {
      int64_t extent = pit_ceil_div(parts->shape.at[axis], parts->grid.at[axis]);
      if (given->at[axis] != 0 || extent <= longest_extent) continue;
      longest = axis;
      longest_extent = extent;
    }
    if (longest < 0) return;
    int64_t factor = largest_prime_factor(free_ranks);
    parts->grid.at[longest] *= factor;
    free_ranks /= factor;
  }
}

static pit_status set_grid(pit_mpi_decomposition *parts, const pit_dims *given) {
  int64_t count = 1;
  parts->grid.rank = parts->shape.rank;
  for (int axis = 0; axis < parts->shape.rank; axis++) {
    if (given->at[axis] < 0 || given->at[axis] > parts->size / count)
      return pit_fail(PIT_ERROR_SHAPE,
                      "grid: axis %d: expected 0 to %" PRId64
                      " blocks, with %d ranks, found %" PRId64,
                      axis, parts->size / count, parts->size, given->at[axis]);
    count *= parts->grid.at[axis] = pit_max(given->at[axis], 1);
  }
  choose_grid(parts, given, parts->size / count);
  return PIT_OK;
}

static pit_status check_cuts(const int64_t *cuts, int axis, int64_t count, int64_t extent) {
  if (count == 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "axis %d: expected a grid to go with its cuts", axis);
  for (int64_t place = 0; place <= count; place++) {
    int64_t low = place == 0 ? 0 : place == count ? extent : cuts[place - 1];
    int64_t high = place == 0 ? 0 : extent;
    if (cuts[place] < low || cuts[place] > high)
      return pit_fail(PIT_ERROR_RANGE,
                      "axis %d: expected cut %" PRId64 " in [%" PRId64 ", %" PRId64
                      "], found %" PRId64,
                      axis, place, low, high, cuts[place]);
  }
  return PIT_OK;
}

static pit_status cut_up(pit_mpi_decomposition *parts, const pit_mpi_grid_options *options) {
  PIT_TRY(pit_check_shape(&parts->shape, PIT_U8));
  pit_dims given = options->grid.rank != 0 ? options->grid : (pit_dims){.rank = parts->shape.rank};
  PIT_TRY(pit_check_rank("grid", &given, parts->shape.rank));
  PIT_TRY(set_grid(parts, &given));
  for (int axis = 0; axis < given.rank; axis++) {
    parts->cuts[axis] = options->cuts[axis];
    if (parts->cuts[axis])
      PIT_TRY(check_cuts(parts->cuts[axis], axis, given.at[axis], parts->shape.at[axis]));
  }
  pit_mpi_find_block(&parts->block, parts, parts->rank);
  return PIT_OK;
}

static pit_status decompose(pit_mpi_decomposition *out, MPI_Comm comm, const pit_dims *shape,
                            const pit_mpi_grid_options *options) {
  PIT_TRY(pit_mpi_check_comm(comm));
  pit_mpi_decomposition parts = {.comm = comm, .shape = *shape};
  PIT_TRY(PIT_MPI(MPI_Comm_rank(comm, &parts.rank)));
  PIT_TRY(PIT_MPI(MPI_Comm_size(comm, &parts.size)));
  pit_status status = pit_mpi_require(out, "out");
  if (status == PIT_OK) status = cut_up(&parts, options);
  pit_text arguments = {"decompose"};
  if (status == PIT_OK) pit_mpi_append_parts(&arguments, &parts);
  PIT_TRY(pit_mpi_all_alike(comm, status, &arguments));
  *out = parts;
  return PIT_OK;
}

pit_status pit_mpi_decompose(pit_mpi_decomposition *out, MPI_Comm comm, pit_dims shape,
                             const pit_mpi_grid_options *options) {
  static const pit_mpi_grid_options defaults;
  return pit_named(__func__, decompose(out, comm, &shape, options ? options : &defaults));
}
