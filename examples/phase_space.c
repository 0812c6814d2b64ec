/* Sums a 5D distribution f(species, y, x, vy, vx) over its species into a 4D array.
 * The first is a typed view of a pit_array. The second is the program's own cudaMallocPitch
 * pointer, indexed by raw macros. */
#include <ndpitch/ndpitch.h>

enum { SPECIES = 3, NY = 10, NX = 12, NVY = 17, NVX = 33, ROWS = NY * NX * NVY };

/* Whole numbers, so that the sums are exact and every cell differs. */
static PIT_HOST_DEVICE double density(int species, int y, int x, int vy, int vx) {
  return 1e8 * species + 1e6 * y + 1e4 * x + 1e2 * vy + vx;
}

static PIT_HOST_DEVICE void populate(pit_loop5 cells, pit_f64_5d f) {
  PIT_FOR5 (cells, s, y, x, vy, vx) {
    PIT_AT(f, s, y, x, vy, vx) = density(s, y, x, vy, vx);
  }
}

static PIT_HOST_DEVICE void add_species(pit_loop4 cells, double *total, size_t pitch_bytes,
                                        pit_f64_5d f) {
  PIT_FOR4 (cells, y, x, vy, vx) {
    double sum = 0;
    for (int s = 0; s < PIT_EXTENT(f, 0); s++) sum += PIT_AT(f, s, y, x, vy, vx);
    PIT_ELEMENT4(total, pitch_bytes, NX, NVY, y, x, vy, vx) = sum;
  }
}

/* Wraps the bare pointer to fetch it, and compares each cell with its expected value. */
static long count_wrong(double *total, size_t pitch_bytes, pit_space space) {
  pit_array wrapped, host;
  pit_const_f64_4d result;
  pit_loop4 cells;
  const pit_dims shape = PIT_DIMS(NY, NX, NVY, NVX);
  PIT_CHECK(pit_wrap_pitched(&wrapped, total, space, PIT_F64, shape, (int64_t)pitch_bytes));
  PIT_CHECK(pit_alloc(&host, PIT_HOST, PIT_F64, shape, NULL));
  PIT_CHECK(pit_copy(&host, &wrapped, NULL));
  PIT_CHECK(PIT_BIND(&result, &host));
  PIT_CHECK(pit_loop4_over(&cells, shape));
  long wrong = 0;
  PIT_FOR4 (cells, y, x, vy, vx) {
    double expected = 0;
    for (int s = 0; s < SPECIES; s++) expected += density(s, y, x, vy, vx);
    wrong += PIT_AT(result, y, x, vy, vx) != expected;
  }
  PIT_CHECK(pit_free(&host));
  return wrong;
}

static long run_on_cpu(pit_loop5 all, pit_loop4 cells, pit_f64_5d f) {
  static double total[ROWS][NVX + 7];
  populate(all, f);
  add_species(cells, (double *)total, sizeof total[0], f);
  return count_wrong((double *)total, sizeof total[0], PIT_HOST);
}

#ifdef __CUDACC__
__global__ void populate_kernel(pit_loop5 cells, pit_f64_5d f) { populate(cells, f); }

__global__ void add_species_kernel(pit_loop4 cells, double *total, size_t pitch_bytes,
                                   pit_f64_5d f) {
  add_species(cells, total, pitch_bytes, f);
}

static void check_cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "phase_space: %s\n", cudaGetErrorString(error));
  exit(EXIT_FAILURE);
}

static long run_on_gpu(pit_loop5 all, pit_loop4 cells, pit_f64_5d f) {
  double *total;
  size_t pitch_bytes;
  check_cuda(cudaMallocPitch(&total, &pitch_bytes, NVX * sizeof(double), ROWS));
  populate_kernel<<<PIT_GRID(all), PIT_BLOCK(all)>>>(all, f);
  add_species_kernel<<<PIT_GRID(cells), PIT_BLOCK(cells)>>>(cells, total, pitch_bytes, f);
  check_cuda(cudaGetLastError());
  long wrong = count_wrong(total, pitch_bytes, PIT_DEVICE);
  check_cuda(cudaFree(total));
  return wrong;
}
#endif

int main(void) {
  long (*run)(pit_loop5, pit_loop4, pit_f64_5d) = run_on_cpu;
#ifdef __CUDACC__
  if (pit_device_count() > 0) run = run_on_gpu;
#endif
  const pit_space space = run == run_on_cpu ? PIT_HOST : PIT_DEVICE;
  pit_array distribution;
  pit_f64_5d f;
  pit_loop5 all;
  pit_loop4 cells;
  PIT_CHECK(pit_alloc(&distribution, space, PIT_F64, PIT_DIMS(SPECIES, NY, NX, NVY, NVX), NULL));
  PIT_CHECK(PIT_BIND(&f, &distribution));
  PIT_CHECK(pit_loop5_over(&all, distribution.shape));
  PIT_CHECK(pit_loop4_over(&cells, PIT_DIMS(NY, NX, NVY, NVX)));
  const long wrong = run(all, cells, f);
  PIT_CHECK(pit_free(&distribution));
  printf("%d cells on the %s, %ld wrong\n", ROWS * NVX, space == PIT_HOST ? "CPU" : "GPU", wrong);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
