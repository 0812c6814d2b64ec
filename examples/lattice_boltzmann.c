/* The decay of a Taylor-Green vortex, checked against the exact solution.
 * nvcc compiles this file for the GPU and the CPU; a C compiler, for the CPU alone. */
#include "lattice_boltzmann.h"

#include <string.h>
#include <time.h>

static double seconds_when_done(void) {
  struct timespec now;
  PIT_CHECK(pit_sync(NULL));
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int count, char **arguments) {
  const pit_space space = best_space();
  const bool small = space != PIT_DEVICE || (count > 1 && strcmp(arguments[1], "--small") == 0);
  const int extent = small ? 24 : 256, steps = small ? 60 : 2000;
  pit_array f[2];
  for (int i = 0; i < 2; i++) PIT_CHECK(dist_alloc(&f[i], space, extent, extent, extent));
  start_vortex(&f[0]);

  const double start = seconds_when_done();
  for (int done = 0; done < steps; done++) step(&f[1 - done % 2], &f[done % 2]);
  const double seconds = seconds_when_done() - start;

  const double error = vortex_error(&f[steps % 2], steps);
  printf("%d steps of %d^3 cells on the %s: %.0f MLUPS, relative error %.2g\n", steps, extent,
         space == PIT_DEVICE ? "GPU" : "CPU", 1e-6 * steps * pow(extent, 3) / seconds, error);
  for (int i = 0; i < 2; i++) PIT_CHECK(pit_free(&f[i]));
  return error < VORTEX_TOLERANCE ? EXIT_SUCCESS : EXIT_FAILURE;
}
