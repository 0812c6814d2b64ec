/* heat.c on any number of MPI ranks, with the same result to the last bit. */
#include "heat_solver.h"

#include <ndpitch/mpi.h>

/* Planes `z0` to `z1` and rows `y0` to `y1` of a field, with the cells around them as their halo.
 */
static pit_array region(const pit_array *field, int64_t z0, int64_t z1, int64_t y0, int64_t y1) {
  pit_array view;
  PIT_CHECK(pit_box(&view, field, PIT_DIMS(z0 - 1, y0 - 1, 0),
                    PIT_DIMS(z1 + 1, y1 + 1, field->shape.at[2])));
  PIT_CHECK(pit_interior(&view, &view, PIT_DIMS(1, 1, 0)));
  return view;
}

static void step_region(const pit_array *u, int now, int64_t z0, int64_t z1, int64_t y0,
                        int64_t y1) {
  if (z0 >= z1 || y0 >= y1) return;
  const pit_array out = region(&u[1 - now], z0, z1, y0, y1), in = region(&u[now], z0, z1, y0, y1);
  step(&out, &in);
}

/* The cells that read no ghost are computed while the halo travels. */
static void advance(void *context, const pit_array *u, int now) {
  pit_mpi_plan *halo = ((pit_mpi_plan **)context)[now];
  const int64_t planes = u->shape.at[0], rows = u->shape.at[1];
  PIT_CHECK(pit_mpi_begin(halo, NULL));
  step_region(u, now, 1, planes - 1, 1, rows - 1);
  PIT_CHECK(pit_mpi_end(halo, NULL));
  step_region(u, now, 0, 1, 0, rows);
  step_region(u, now, planes - 1, planes, 0, rows);
  step_region(u, now, 1, planes - 1, 0, 1);
  step_region(u, now, 1, planes - 1, rows - 1, rows);
}

/* A GPU rounds differently from a CPU, so either all ranks use one or none does. */
static pit_space choose_space(bool on_host) {
  int device = -1;
  if (!on_host) PIT_CHECK(pit_mpi_choose_device(&device, MPI_COMM_WORLD));
  MPI_Allreduce(MPI_IN_PLACE, &device, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  return device < 0 ? PIT_HOST : PIT_DEVICE;
}

int main(int count, char **words) {
  const arguments given = read_arguments("heat_mpi", count, words);
  int level; /* ndpitch has threads of its own, which never call MPI. */
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
  PIT_CHECK(pit_mpi_share_processors(MPI_COMM_WORLD));
  const pit_space space = choose_space(given.on_host);
  pit_dims shape = default_shape(space);
  if (given.input) {
    pit_npy_header header;
    PIT_CHECK(pit_mpi_npy_info(&header, given.input, MPI_COMM_WORLD));
    shape = header.shape;
    require_volume(given.input, shape);
  }

  const pit_mpi_grid_options whole_rows = {.grid = PIT_DIMS(0, 0, 1)};
  pit_mpi_decomposition parts;
  PIT_CHECK(pit_mpi_decompose(&parts, MPI_COMM_WORLD, shape, &whole_rows));
  pit_array u[2];
  allocate_fields(u, space, parts.block.shape);
  if (given.input)
    PIT_CHECK(pit_mpi_npy_read(&u[0], &parts, given.input, NULL));
  else
    add_hot_box(&u[0], parts.block.start, shape);

  /* Ghosts outside the volume are left alone, and stay zero. */
  const pit_mpi_halo_options faces = {.faces_only = 1};
  pit_mpi_plan *halos[2];
  for (int i = 0; i < 2; i++) PIT_CHECK(pit_mpi_plan_halo(&halos[i], &u[i], 1, &parts, &faces));
  if (parts.rank == 0)
    printf("%d ranks in a grid of %d x %d; the first has\n", parts.size, (int)parts.grid.at[0],
           (int)parts.grid.at[1]);
  const solver it = {u, shape, parts.rank == 0, advance, halos};
  solve(&it, given.steps);

  if (given.output) PIT_CHECK(pit_mpi_npy_save(given.output, &u[given.steps % 2], &parts, NULL));
  for (int i = 0; i < 2; i++) pit_mpi_plan_destroy(halos[i]);
  for (int i = 0; i < 2; i++) PIT_CHECK(pit_free(&u[i]));
  MPI_Finalize();
  return EXIT_SUCCESS;
}
