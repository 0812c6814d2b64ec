// The manual's first example.
#include <ndpitch/ndpitch.h>

__global__ void smooth(pit_loop3 cells, pit_f32_3d out, pit_const_f32_3d in) {
  PIT_FOR3 (cells, z, y, x)
    PIT_AT(out, z, y, x) = (PIT_AT(in, z - 1, y, x) + PIT_AT(in, z + 1, y, x)) / 2;
}

void smooth_file(cudaStream_t stream) {
  pit_array host, u, v;
  pit_alloc_options options = {.halo = PIT_DIMS(1, 1, 1)};
  PIT_CHECK(pit_npy_load(&host, "field.npy", PIT_HOST));
  PIT_CHECK(pit_alloc(&u, PIT_DEVICE, PIT_F32, host.shape, &options));
  PIT_CHECK(pit_alloc(&v, PIT_DEVICE, PIT_F32, host.shape, &options));
  PIT_CHECK(pit_copy(&u, &host, stream));

  pit_f32_3d out;
  pit_const_f32_3d in;
  pit_loop3 cells;
  PIT_CHECK(PIT_BIND(&out, &v));
  PIT_CHECK(PIT_BIND(&in, &u));
  PIT_CHECK(pit_loop3_over(&cells, v.shape));
  smooth<<<PIT_GRID(cells), PIT_BLOCK(cells), 0, stream>>>(cells, out, in);
}
