/* Commits the fault that its argument names, on the GPU if nvcc compiled it. */
#define PIT_BOUNDS_CHECK
#include <ndpitch/ndpitch.h>

#ifdef __CUDACC__
__device__ __noinline__
#endif
    static void
    clear(pit_loop2 cells, pit_f32_2d field) {
  PIT_FOR2 (cells, y, x) PIT_AT(field, y, x) = 0;
}

#ifdef __CUDACC__
__global__
#endif
    static void
    commit(pit_loop2 cells, pit_f32_2d field, int reach, bool leaves, bool calls) {
  clear(cells, field);
  PIT_FOR2 (cells, y, x) {
    if (leaves && x == 1) return;
    if (calls) clear(cells, field);
    PIT_AT(field, y - reach, x) = 1;
  }
}

#ifdef __CUDACC__
static __global__ void call_from_sweep(pit_sweep sweep, pit_loop2 cells, pit_f32_2d field) {
  PIT_FOR_LINES (sweep, line) clear(cells, field);
}
#endif

int main(int count, char **words) {
  if (count != 2) return 2;
  static pit_alloc_options options;
  options.halo = PIT_DIMS(1, 0);
  pit_array array;
  pit_f32_2d field;
  pit_loop2 cells;
  pit_space space = PIT_HOST;
#ifdef __CUDACC__
  if (pit_device_count() == 0) return 77;
  space = PIT_DEVICE;
#endif
  PIT_CHECK(pit_alloc(&array, space, PIT_F32, PIT_DIMS(3, 2), &options));
  PIT_CHECK(PIT_BIND(&field, &array));
  PIT_CHECK(pit_loop2_over(&cells, array.shape));
  const int reach = strcmp(words[1], "bounds") == 0 ? 2 : 1;
  const bool leaves = strcmp(words[1], "return") == 0, calls = strcmp(words[1], "call") == 0;
  if (strcmp(words[1], "raw") == 0) PIT_BIND_RAW(&field, field.data, 8, (int64_t)1 << 31, 2);
#ifdef __CUDACC__
  commit<<<PIT_GRID(cells), PIT_BLOCK(cells)>>>(cells, field, reach, leaves, calls);
  pit_sweep sweep;
  PIT_CHECK(pit_sweep_along(&sweep, &array, 0));
  if (strcmp(words[1], "sweep") == 0)
    call_from_sweep<<<PIT_SWEEP_LAUNCH(sweep)>>>(sweep, cells, field);
  PIT_CHECK(pit_sync(NULL));
#else
  commit(cells, field, reach, leaves, calls);
#endif
  PIT_CHECK(pit_free(&array));
  return 0;
}
