/* Loads a volume from a .npy file in the page cache. The yardstick reads the same bytes into one
 * host buffer and hands them to cudaMemcpy, which neither pads nor transposes. */
#include "bench_gpu.h"

#include <ndpitch/ndpitch.h>
#include <unistd.h>

enum { SIDE = 400 };

static const int64_t size_bytes = (int64_t)SIDE * SIDE * SIDE * (int64_t)sizeof(float);
static const bench_repeats repeats = {.samples = 3, .calls = 1};

/* NumPy's layout: the magic string, version 1.0, and a header of 118 bytes. */
static FILE *make_file(char path[64], const char *fortran_order) {
  FILE *file = tmpfile();
  if (!file) bench_fail("cannot make a temporary file");
  snprintf(path, 64, "/proc/self/fd/%d", fileno(file));
  char header[118];
  snprintf(header, sizeof header, "{'descr': '<f4', 'fortran_order': %s, 'shape': (%d, %d, %d)}",
           fortran_order, SIDE, SIDE, SIDE);
  fprintf(file, "\x93NUMPY%c%c%c%c%-117s\n", 1, 0, 118, 0, header);
  float row[SIDE];
  for (int x = 0; x < SIDE; x++) row[x] = (float)x;
  for (int i = 0; i < SIDE * SIDE; i++) fwrite(row, sizeof row, 1, file);
  if (fflush(file) != 0 || ferror(file)) bench_fail("cannot write a temporary file");
  return file;
}

static void load_by_hand(void *context) {
  void *host = malloc((size_t)size_bytes), *device;
  if (!host || pread(fileno(context), host, (size_t)size_bytes, 128) != size_bytes)
    bench_fail("cannot read the file");
  BENCH_CUDA(cudaMalloc(&device, (size_t)size_bytes));
  BENCH_CUDA(cudaMemcpy(device, host, (size_t)size_bytes, cudaMemcpyHostToDevice));
  BENCH_CUDA(cudaFree(device));
  free(host);
}

static void load(void *path) {
  pit_array array;
  PIT_CHECK(pit_npy_load(&array, path, PIT_DEVICE));
  PIT_CHECK(pit_free(&array));
}

static void compare(const char *name, const char *fortran_order) {
  char path[64];
  FILE *file = make_file(path, fortran_order);
  bench_record("files", name, "read and cudaMemcpy",
               bench_clock_seconds(load_by_hand, file, repeats), size_bytes);
  bench_record("files", name, BENCH_NDPITCH, bench_clock_seconds(load, path, repeats), size_bytes);
  fclose(file);
}

int main(void) {
  bench_require_gpu();
  compare("400^3 f32, C order", "False");
  compare("400^3 f32, Fortran order", "True");
  return 0;
}
