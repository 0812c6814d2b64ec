/* The work of each case, written once. `AT(array, indices...)` is the form of indexing under test,
 * and the cell is (z, y, x), or (a, b, c, z, y, x) at rank 6. */
#ifndef PIT_BENCH_INDEX_STENCILS_H
#define PIT_BENCH_INDEX_STENCILS_H

#define SEVEN_POINT(AT)                                                                            \
  AT(out, z, y, x) = 0.4f * AT(in, z, y, x) +                                                      \
                     0.1f * (AT(in, z - 1, y, x) + AT(in, z + 1, y, x) + AT(in, z, y - 1, x) +     \
                             AT(in, z, y + 1, x) + AT(in, z, y, x - 1) + AT(in, z, y, x + 1))

#define THREE_IN_ROW(AT, z, y)                                                                     \
  (0.25f * AT(in, z, y, x - 1) + 0.5f * AT(in, z, y, x) + 0.25f * AT(in, z, y, x + 1))
#define NINE_IN_PLANE(AT, z, side, middle)                                                         \
  ((side)*THREE_IN_ROW(AT, z, y - 1) + (middle)*THREE_IN_ROW(AT, z, y) +                           \
   (side)*THREE_IN_ROW(AT, z, y + 1))
#define TWENTY_SEVEN_POINT(AT)                                                                     \
  AT(out, z, y, x) = NINE_IN_PLANE(AT, z - 1, 0.05f, 0.1f) + NINE_IN_PLANE(AT, z, 0.15f, 0.2f) +   \
                     NINE_IN_PLANE(AT, z + 1, 0.08f, 0.14f)

#define TWELVE_POINT(AT)                                                                           \
  AT(out, a, b, c, z, y, x) = (AT(in, a - 1, b, c, z, y, x) + AT(in, a + 1, b, c, z, y, x) +       \
                               AT(in, a, b - 1, c, z, y, x) + AT(in, a, b + 1, c, z, y, x) +       \
                               AT(in, a, b, c - 1, z, y, x) + AT(in, a, b, c + 1, z, y, x) +       \
                               AT(in, a, b, c, z - 1, y, x) + AT(in, a, b, c, z + 1, y, x) +       \
                               AT(in, a, b, c, z, y - 1, x) + AT(in, a, b, c, z, y + 1, x) +       \
                               AT(in, a, b, c, z, y, x - 1) + AT(in, a, b, c, z, y, x + 1)) *      \
                              (1.0f / 12)

#define FIVE_POINT(AT)                                                                             \
  AT(out, y, x) = 0.6f * AT(in, y, x) + 0.1f * (AT(in, y - 1, x) + AT(in, y + 1, x) +              \
                                                AT(in, y, x - 1) + AT(in, y, x + 1))

#define THREE_POINT_DOWN(AT)                                                                       \
  AT(out, y, x) = 0.5f * AT(in, y, x) + 0.25f * (AT(in, y - 1, x) + AT(in, y + 1, x))

/* Lattice Boltzmann: pull 19 populations from the neighbours, then relax them (BGK). */
/* clang-format off */
#define D3Q19_VELOCITIES(each, AT)                                                                 \
  each(AT, 0, 0, 0, 0, 3)                                                                          \
  each(AT, 1, 0, 0, 1, 18)   each(AT, 2, 0, 0, -1, 18)   each(AT, 3, 0, 1, 0, 18)                  \
  each(AT, 4, 0, -1, 0, 18)  each(AT, 5, 1, 0, 0, 18)    each(AT, 6, -1, 0, 0, 18)                 \
  each(AT, 7, 0, 1, 1, 36)   each(AT, 8, 0, -1, -1, 36)  each(AT, 9, 0, 1, -1, 36)                 \
  each(AT, 10, 0, -1, 1, 36) each(AT, 11, 1, 0, 1, 36)   each(AT, 12, -1, 0, -1, 36)               \
  each(AT, 13, 1, 0, -1, 36) each(AT, 14, -1, 0, 1, 36)  each(AT, 15, 1, 1, 0, 36)                 \
  each(AT, 16, -1, -1, 0, 36) each(AT, 17, 1, -1, 0, 36) each(AT, 18, -1, 1, 0, 36)
/* clang-format on */
#define D3Q19_PULL(AT, q, dz, dy, dx, inverse_weight)                                              \
  const float f##q = AT(in, q, z - (dz), y - (dy), x - (dx));                                      \
  density += f##q, uz += (dz)*f##q, uy += (dy)*f##q, ux += (dx)*f##q;
#define D3Q19_RELAX(AT, q, dz, dy, dx, inverse_weight)                                             \
  const float u##q = 3 * ((dz)*uz + (dy)*uy + (dx)*ux);                                            \
  AT(out, q, z, y, x) =                                                                            \
      0.4f * f##q + 0.6f / (inverse_weight)*density * (rest + u##q + 0.5f * u##q * u##q);
#define D3Q19(AT)                                                                                  \
  do {                                                                                             \
    float density = 0, uz = 0, uy = 0, ux = 0;                                                     \
    D3Q19_VELOCITIES(D3Q19_PULL, AT)                                                               \
    const float volume = 1 / density;                                                              \
    uz *= volume, uy *= volume, ux *= volume;                                                      \
    const float rest = 1 - 1.5f * (uz * uz + uy * uy + ux * ux);                                   \
    D3Q19_VELOCITIES(D3Q19_RELAX, AT)                                                              \
  } while (0)

#endif
