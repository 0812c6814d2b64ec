/* bench-grids [SUITE]: halo fills and reductions, on the GPU if there is one and on the CPU. */
#include "grid.h"

#ifdef BENCH_HAVE_CUDA
#include "bench_gpu.h"
#endif

#include <string.h>

static const struct {
  const char *name;
  void (*run)(const char *suite, pit_space space, pit_stream stream);
  pit_space space;
} suites[] = {{"halos", bench_halos, PIT_DEVICE},
              {"reductions", bench_reductions, PIT_DEVICE},
              {"host-halos", bench_halos, PIT_HOST},
              {"host-reductions", bench_reductions, PIT_HOST}};

int main(int argc, char **argv) {
  pit_stream stream = NULL;
  bool known = false;
  for (size_t next = 0; next < sizeof suites / sizeof *suites; next++) {
    if (argc > 2 || (argc == 2 && strcmp(argv[1], suites[next].name) != 0)) continue;
    known = true;
    if (suites[next].space == PIT_DEVICE && pit_device_count() == 0) {
      fprintf(stderr, "%s: skipped, no GPU\n", suites[next].name);
      continue;
    }
#ifdef BENCH_HAVE_CUDA
    if (suites[next].space == PIT_DEVICE && !stream) BENCH_CUDA(cudaStreamCreate(&stream));
#endif
    suites[next].run(suites[next].name, suites[next].space, stream);
  }
  if (!known) bench_fail("expected one of halos, reductions, host-halos, host-reductions");
  return EXIT_SUCCESS;
}
