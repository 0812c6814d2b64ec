/* One semi-Lagrangian sweep of a distribution f(vz, vy, vx, z, y, x), for the GPU and the CPU. */
#ifndef EXAMPLES_VLASOV_H
#define EXAMPLES_VLASOV_H

#include <math.h>
#include <ndpitch/sweep.h>

/* Each line moves by `first + slope * its index on axis` cells. */
typedef struct {
  int axis;
  double first, slope;
} displacement;

/* Periodic, with cubic interpolation. A window of four values slides round the line. */
#define DEFINE_ADVECT(name, real)                                                                  \
  static inline PIT_HOST_DEVICE void advect_##name(                                                \
      const pit_sweep *sweep, pit_##name##_lines next, pit_const_##name##_lines now,               \
      displacement by) {                                                                           \
    PIT_FOR_LINES (*sweep, line) {                                                                 \
      pit_##name##_line out = PIT_LINE(next, line);                                                \
      pit_const_##name##_line in = PIT_LINE(now, line);                                            \
      PIT_RESTRICT(out);                                                                           \
      PIT_RESTRICT(in);                                                                            \
      const int length = pit_line_length(line);                                                    \
      const double origin = -(by.first + by.slope * pit_line_index(line, by.axis));                \
      const real t = (real)(origin - floor(origin));                                               \
      const real inner = t * (t - 1) / 2, outer = (t + 1) * (t - 2) / 2;                           \
      const real weight[] = {inner * (2 - t) * (real)(1. / 3), outer * (t - 1), -outer * t,        \
                             inner * (t + 1) * (real)(1. / 3)};                                    \
      int from = pit_periodic((int)floor(origin) - 1, length);                                     \
      real a = PIT_AT(in, from);                                                                   \
      real b = PIT_AT(in, from = pit_periodic_next(from, length));                                 \
      real c = PIT_AT(in, from = pit_periodic_next(from, length));                                 \
      for (int i = 0; i < length; i++) {                                                           \
        const real d = PIT_AT(in, from = pit_periodic_next(from, length));                         \
        PIT_AT(out, i) = weight[0] * a + weight[1] * b + weight[2] * c + weight[3] * d;            \
        a = b, b = c, c = d;                                                                       \
      }                                                                                            \
    }                                                                                              \
  }

DEFINE_ADVECT(f64, double)

#endif
