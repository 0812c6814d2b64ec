/* Heat diffusion in a volume. heat.h has the stencil, and heat_solver.c launches it. */
#include "heat_solver.h"

static void advance(void *context, const pit_array *u, int now) {
  (void)context;
  step(&u[1 - now], &u[now]);
}

int main(int count, char **words) {
  const arguments given = read_arguments("heat", count, words);
  const pit_space space = given.on_host || pit_device_count() == 0 ? PIT_HOST : PIT_DEVICE;
  pit_dims shape = default_shape(space);
  if (given.input) {
    pit_npy_header header;
    PIT_CHECK(pit_npy_info(&header, given.input));
    shape = header.shape;
    require_volume(given.input, shape);
  }

  pit_array u[2];
  allocate_fields(u, space, shape);
  if (given.input)
    PIT_CHECK(pit_npy_read(&u[0], given.input, NULL)); /* converts, transposes, pads, uploads */
  else
    add_hot_box(&u[0], PIT_DIMS(0, 0, 0), shape);

  const solver it = {u, shape, true, advance, NULL};
  solve(&it, given.steps);

  if (given.output) PIT_CHECK(pit_npy_save(given.output, &u[given.steps % 2], NULL));
  for (int i = 0; i < 2; i++) PIT_CHECK(pit_free(&u[i]));
  return EXIT_SUCCESS;
}
