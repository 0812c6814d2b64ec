// Whole steps of the lattice_boltzmann example, halo fill included, beside a dense copy.
#include "../../examples/lattice_boltzmann.h"
#include "bench_gpu.h"

int main() {
  bench_require_gpu();
  const bench_repeats repeats = {9, 10};
  const int extent = 256;
  pit_array f[2];
  for (pit_array &array : f) PIT_CHECK(dist_alloc(&array, PIT_DEVICE, extent, extent, extent));
  start_vortex(&f[0]);
  int steps = 0;
  const auto advance = [&] {
    step(&f[1 - steps % 2], &f[steps % 2]);
    steps++;
  };
  const double seconds = bench_gpu_seconds(advance, nullptr, repeats);
  const int64_t bytes = 2 * (int64_t)sizeof(float) * pit_count(&f[0]);
  const double copy_seconds = bench_dense_copy_seconds(bytes, nullptr, repeats);
  const double error = vortex_error(&f[steps % 2], steps);
  if (!(error < 1e-3)) bench_fail("the vortex has a relative error of %g", error);
  bench_record("lattice", "D3Q19 f32 256^3", BENCH_NDPITCH, seconds, bytes);
  bench_record("lattice", "D3Q19 f32 256^3", BENCH_DENSE_COPY, copy_seconds, bytes);
  printf("# lattice_boltzmann: %.0f MLUPS\n", 1e-6 * pow(extent, 3) / seconds);
  for (pit_array &array : f) PIT_CHECK(pit_free(&array));
}
