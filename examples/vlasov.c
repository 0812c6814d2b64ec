/* Free streaming in six dimensions by sweeps, checked against f(v, r, t) = f(v, r - v t, 0).
 * nvcc compiles this file for the GPU and the CPU; a C compiler, for the CPU alone. */
#include "vlasov.h"

#include "launch.h"
#include <string.h>

#include <ndpitch/ndpitch.h>

enum { VELOCITY_AXES = 3, STEPS = 4 };
#define SPEED_STEP 0.37 /* Between neighbouring velocities, in cells a step. */

#ifdef __CUDACC__
static __global__ void advect_kernel(pit_sweep sweep, pit_f64_lines next, pit_const_f64_lines now,
                                     displacement by) {
  advect_f64(&sweep, next, now, by);
}
#endif

static double speed(const pit_dims *shape, int axis, int index) {
  return SPEED_STEP * (index - (double)(shape->at[axis] - 1) / 2);
}

/* One kernel serves every axis. */
static void stream_along(const pit_array *next, const pit_array *now, int axis) {
  const int velocity_axis = axis - VELOCITY_AXES;
  const displacement by = {velocity_axis, speed(&now->shape, velocity_axis, 0), SPEED_STEP};
  pit_sweep sweep;
  pit_f64_lines out;
  pit_const_f64_lines in;
  PIT_CHECK(pit_sweep_along(&sweep, next, axis));
  PIT_CHECK(PIT_BIND_OUTPUT_LINES(&out, &sweep, next));
  PIT_CHECK(PIT_BIND_LINES(&in, &sweep, now));
#ifdef __CUDACC__
  if (next->space == PIT_DEVICE) {
    advect_kernel<<<PIT_SWEEP_LAUNCH(sweep)>>>(sweep, out, in, by);
    check_launch();
    return;
  }
#endif
  advect_f64(&sweep, out, in, by);
}

/* A Maxwellian that carries one oblique wave. */
static double exact(const pit_dims *shape, const int index[6], int steps) {
  double energy = 0, turns = 0;
  for (int axis = 0; axis < VELOCITY_AXES; axis++) {
    const double v = speed(shape, axis, index[axis]);
    energy += v * v / 2;
    turns += (index[VELOCITY_AXES + axis] - v * steps) / (double)shape->at[VELOCITY_AXES + axis];
  }
  return exp(-energy) * (1 + 0.5 * cos(6.283185307179586 * turns));
}

int main(int count, char **arguments) {
  const pit_space space = best_space();
  const bool small = space != PIT_DEVICE || (count > 1 && strcmp(arguments[1], "--small") == 0);
  const pit_dims shape = small ? PIT_DIMS(3, 4, 5, 17, 19, 24) : PIT_DIMS(11, 12, 13, 17, 19, 24);
  pit_array host, f[2];
  pit_f64_6d values;
  pit_loop6 cells;
  PIT_CHECK(pit_alloc(&host, PIT_HOST, PIT_F64, shape, NULL));
  for (int i = 0; i < 2; i++) PIT_CHECK(pit_alloc(&f[i], space, PIT_F64, shape, NULL));
  PIT_CHECK(PIT_BIND(&values, &host));
  PIT_CHECK(pit_loop6_over(&cells, shape));
  PIT_FOR6 (cells, vz, vy, vx, z, y, x) {
    const int index[] = {vz, vy, vx, z, y, x};
    PIT_AT(values, vz, vy, vx, z, y, x) = exact(&shape, index, 0);
  }

  PIT_CHECK(pit_copy(&f[0], &host, NULL));
  const int sweeps = 3 * STEPS;
  for (int done = 0; done < sweeps; done++)
    stream_along(&f[1 - done % 2], &f[done % 2], VELOCITY_AXES + done % 3);
  PIT_CHECK(pit_copy(&host, &f[sweeps % 2], NULL));

  long wrong = 0;
  PIT_FOR6 (cells, vz, vy, vx, z, y, x) {
    const int index[] = {vz, vy, vx, z, y, x};
    wrong += !(fabs(PIT_AT(values, vz, vy, vx, z, y, x) / exact(&shape, index, STEPS) - 1) < 5e-3);
  }
  printf("%d sweeps of %lld cells on the %s, %ld wrong\n", sweeps, (long long)pit_count(&host),
         space == PIT_DEVICE ? "GPU" : "CPU", wrong);
  PIT_CHECK(pit_free(&host));
  for (int i = 0; i < 2; i++) PIT_CHECK(pit_free(&f[i]));
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
