/* A D3Q19 lattice Boltzmann solver in a periodic box, for the GPU and the CPU.
 * ndpitch-gen writes lattice.h, with DIST and the dist_ functions, from lattice.toml. */
#ifndef EXAMPLES_LATTICE_BOLTZMANN_H
#define EXAMPLES_LATTICE_BOLTZMANN_H

#include "lattice.h"
#include "launch.h"

#include <math.h>
#include <ndpitch/ndpitch.h>

enum { Q = 19, X = 0, Y = 1, Z = 2 };
#define VISCOSITY 0.04f
#define PEAK_SPEED 0.01f

/* Unrolled, a loop over directions has constant velocities and keeps the populations in registers.
 */
#ifdef __CUDA_ARCH__
#define FOR_DIRECTIONS(q) _Pragma("unroll") for (int q = 0; q < Q; q++)
#else
#define FOR_DIRECTIONS(q) for (int q = 0; q < Q; q++)
#endif

static inline PIT_HOST_DEVICE int velocity(int q, int axis) {
  const int table[3][Q] = {{0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0},
                           {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1},
                           {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1}};
  return table[axis][q];
}

typedef struct {
  float density, u[3];
} fluid;

static inline PIT_HOST_DEVICE float equilibrium(int q, fluid cell) {
  float along = 0, square = 0;
  for (int axis = 0; axis < 3; axis++) {
    if (velocity(q, axis) != 0) along += (float)velocity(q, axis) * cell.u[axis];
    square += cell.u[axis] * cell.u[axis];
  }
  const float weight = q == 0 ? 1.f / 3 : q < 7 ? 1.f / 18 : 1.f / 36;
  return weight * cell.density * (1 - 1.5f * square + along * (3 + 4.5f * along));
}

static inline PIT_HOST_DEVICE fluid moments(const float f[Q]) {
  fluid cell = {0, {0, 0, 0}};
  FOR_DIRECTIONS(q) {
    cell.density += f[q];
    for (int axis = 0; axis < 3; axis++)
      if (velocity(q, axis) != 0) cell.u[axis] += (float)velocity(q, axis) * f[q];
  }
  const float volume = 1 / cell.density;
  for (int axis = 0; axis < 3; axis++) cell.u[axis] *= volume;
  return cell;
}

/* The halo makes z and y periodic. In x the index wraps, because ghost cells along the pitch would
 * cost each row two more sectors of memory. */
static inline PIT_HOST_DEVICE void stream_and_collide(dist_loop cells, dist_view next,
                                                      dist_const_view now) {
  PIT_RESTRICT(next);
  PIT_RESTRICT(now);
  const int last = DIST_EXTENT(now, x) - 1;
  DIST_FOR (cells, z, y, x) {
    const int from_x[] = {x == last ? 0 : x + 1, x, x == 0 ? last : x - 1};
    float f[Q];
    FOR_DIRECTIONS(q)
    f[q] = DIST(now, q, z - velocity(q, Z), y - velocity(q, Y), from_x[1 + velocity(q, X)]);
    const fluid cell = moments(f);
    FOR_DIRECTIONS(q)
    DIST(next, q, z, y, x) = f[q] + (equilibrium(q, cell) - f[q]) * (1 / (3 * VISCOSITY + 0.5f));
  }
}

#ifdef __CUDACC__
static PIT_KERNEL void step_kernel(dist_loop cells, dist_view next, dist_const_view now) {
  stream_and_collide(cells, next, now);
}
#endif

static inline void step(const pit_array *next, const pit_array *now) {
  dist_view out;
  dist_const_view in;
  dist_loop cells;
  PIT_CHECK(dist_bind(&out, next));
  PIT_CHECK(dist_const_bind(&in, now));
  PIT_CHECK(dist_loop_over(&cells, next));
  PIT_CHECK(pit_halo_fill(now, PIT_PERIODIC, NULL));
#ifdef __CUDACC__
  if (next->space == PIT_DEVICE) {
    step_kernel<<<PIT_GRID(cells), PIT_BLOCK(cells)>>>(cells, out, in);
    check_launch();
    return;
  }
#endif
  stream_and_collide(cells, out, in);
}

/* A Taylor-Green vortex in the plane of x and the diagonal of y and z, so that it crosses every
 * face. It keeps its form, and its speed decays as exp(-3 viscosity k^2 t). */
static inline fluid vortex(int extent, int steps, int z, int y, int x) {
  const float k = 6.2831853f / (float)extent, across = k * (float)(y + z), along = k * (float)x;
  const float speed = PEAK_SPEED * expf(-3 * VISCOSITY * k * k * (float)steps);
  const float sideways = -speed / 2 * cosf(along) * sinf(across);
  const float pressure = speed * speed * (cosf(2 * along) / 4 + cosf(2 * across) / 8);
  const fluid cell = {1 + 3 * pressure, {speed * sinf(along) * cosf(across), sideways, sideways}};
  return cell;
}

/* Fills a cube with the equilibrium populations of the vortex at time 0. */
static inline void start_vortex(const pit_array *populations) {
  const int extent = (int)populations->shape.at[DIST_AXIS(x)];
  pit_array host;
  dist_view f;
  dist_loop cells;
  PIT_CHECK(dist_alloc(&host, PIT_HOST, extent, extent, extent));
  PIT_CHECK(dist_bind(&f, &host));
  PIT_CHECK(dist_loop_over(&cells, &host));
  DIST_FOR (cells, z, y, x) {
    const fluid cell = vortex(extent, 0, z, y, x);
    FOR_DIRECTIONS(q) DIST(f, q, z, y, x) = equilibrium(q, cell);
  }
  PIT_CHECK(pit_copy(populations, &host, NULL));
  PIT_CHECK(pit_free(&host));
}

/* The distance of the velocity field from the exact one, over the size of the exact one. */
static inline double vortex_error(const pit_array *populations, int steps) {
  const int extent = (int)populations->shape.at[DIST_AXIS(x)];
  pit_array host;
  dist_const_view found;
  dist_loop cells;
  PIT_CHECK(dist_alloc(&host, PIT_HOST, extent, extent, extent));
  PIT_CHECK(pit_copy(&host, populations, NULL));
  PIT_CHECK(dist_const_bind(&found, &host));
  PIT_CHECK(dist_loop_over(&cells, &host));
  double distance = 0, size = 0;
  DIST_FOR (cells, z, y, x) {
    float f[Q];
    FOR_DIRECTIONS(q) f[q] = DIST(found, q, z, y, x);
    const fluid cell = moments(f), exact = vortex(extent, steps, z, y, x);
    for (int axis = 0; axis < 3; axis++) {
      distance += pow(cell.u[axis] - exact.u[axis], 2);
      size += pow(exact.u[axis], 2);
    }
  }
  PIT_CHECK(pit_free(&host));
  return sqrt(distance / size);
}

#define VORTEX_TOLERANCE 0.03

#endif
