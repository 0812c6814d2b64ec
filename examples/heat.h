/* One step of u' = 0.4 u + 0.1 (the six neighbours), with zero outside, for the GPU and the CPU. */
#ifndef EXAMPLES_HEAT_H
#define EXAMPLES_HEAT_H

#include <ndpitch/index.h>

/* 16 bytes at a time. The halo supplies the zeros in z and y. In x a test does, because
 * reading a halo there would fetch two more lines of memory for every row. */
static inline PIT_HOST_DEVICE void diffuse(pit_loop3 vectors, pit_f32_3d out, pit_const_f32_3d in) {
  enum { LANES = PIT_LANES(in) };
  PIT_RESTRICT(out);
  PIT_RESTRICT(in);
  PIT_FOR3 (vectors, z, y, vector) {
    const int x = vector * LANES;
    const pit_f32_vector below = PIT_LOAD(in, z - 1, y, x), above = PIT_LOAD(in, z + 1, y, x);
    const pit_f32_vector front = PIT_LOAD(in, z, y - 1, x), back = PIT_LOAD(in, z, y + 1, x);
    const pit_f32_vector here = PIT_LOAD(in, z, y, x);
    const float before = x > 0 ? PIT_AT(in, z, y, x - 1) : 0;
    const float after = x + LANES < PIT_EXTENT(in, 2) ? PIT_AT(in, z, y, x + LANES) : 0;
    const float row[] = {before, here.lane[0], here.lane[1], here.lane[2], here.lane[3], after};
    pit_f32_vector next;
    for (int i = 0; i < LANES; i++)
      next.lane[i] = 0.4f * here.lane[i] + 0.1f * (below.lane[i] + above.lane[i] + front.lane[i] +
                                                   back.lane[i] + row[i] + row[i + 2]);
    PIT_STORE(out, next, z, y, x);
  }
}

#ifdef __CUDACC__
__global__ void diffuse_kernel(pit_loop3 vectors, pit_f32_3d out, pit_const_f32_3d in) {
  diffuse(vectors, out, in);
}
#endif

#endif
