/* bench-alloc: allocating and freeing a pitched array from the pool, against CUDA's calls. */
#include "bench_gpu.h"

#include <inttypes.h>
#include <ndpitch/ndpitch.h>

typedef struct {
  int64_t height, width;
  cudaStream_t stream;
} matrix;

static void cycle_pooled(void *context) {
  const matrix *size = context;
  pit_array array;
  PIT_CHECK(pit_alloc_async(&array, PIT_F32, PIT_DIMS(size->height, size->width),
                            &(pit_alloc_options){.skip_zeroing = 1}, size->stream));
  PIT_CHECK(pit_free_async(&array, size->stream));
}

static void cycle_driver(void *context) {
  const matrix *size = context;
  void *data = NULL;
  size_t pitch_bytes = 0;
  BENCH_CUDA(cudaMallocPitch(&data, &pitch_bytes, (size_t)size->width * sizeof(float),
                             (size_t)size->height));
  BENCH_CUDA(cudaFree(data));
}

int main(void) {
  bench_require_gpu();
  cudaStream_t stream = NULL;
  BENCH_CUDA(cudaStreamCreate(&stream));
  for (int64_t side = 250; side <= 4000; side *= 4) {
    matrix size = {side, side + 1, stream};
    char name[64];
    snprintf(name, sizeof name, "f32 (%" PRId64 ",%" PRId64 ")", size.height, size.width);
    bench_record("alloc", name, BENCH_NDPITCH,
                 bench_clock_seconds(cycle_pooled, &size, (bench_repeats){5, 200}), 0);
    BENCH_CUDA(cudaStreamSynchronize(stream));
    bench_record("alloc", name, "cudaMallocPitch",
                 bench_clock_seconds(cycle_driver, &size, (bench_repeats){5, 10}), 0);
  }
  return EXIT_SUCCESS;
}
