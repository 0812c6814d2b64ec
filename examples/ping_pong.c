/* How do I keep an array on the GPU for 1000 launches? Upload once, swap levels, download once.
 * nvcc compiles this file for the GPU and the CPU; a C compiler, for the CPU alone. */
#include <ndpitch/ndpitch.h>

enum { SIDE = 1000, STEPS = 1000 };

/* Each step moves the field down and to the right, around the edges, and adds each column's gain.
 */
static PIT_HOST_DEVICE void drift(pit_loop2 cells, pit_i32_2d next, pit_const_i32_2d now,
                                  pit_const_i32_1d gain) {
  PIT_FOR2 (cells, y, x)
    PIT_AT(next, y, x) =
        PIT_AT(now, (y > 0 ? y : SIDE) - 1, (x > 0 ? x : SIDE) - 1) + PIT_AT(gain, x);
}

#ifdef __CUDACC__
__device__ int32_t device_gains[SIDE];
__constant__ pit_const_i32_1d published_gain; /* So it need not be a parameter. */

__global__ void drift_kernel(pit_loop2 cells, pit_i32_2d next, pit_const_i32_2d now) {
  drift(cells, next, now, published_gain);
}
#endif

static pit_status step(void *host_gain, const pit_levels *levels, pit_stream stream) {
  pit_i32_2d next;
  pit_const_i32_2d now;
  pit_loop2 cells;
  PIT_CHECK(PIT_BIND(&next, &levels->level[PIT_NEXT]));
  PIT_CHECK(PIT_BIND(&now, &levels->level[PIT_NOW]));
  PIT_CHECK(pit_loop2_over(&cells, PIT_DIMS(SIDE, SIDE)));
#ifdef __CUDACC__
  if (levels->level[PIT_NOW].space == PIT_DEVICE) {
    drift_kernel<<<PIT_GRID(cells), PIT_BLOCK(cells), 0, stream>>>(cells, next, now);
    return PIT_OK;
  }
#endif
  (void)stream;
  drift(cells, next, now, *(const pit_const_i32_1d *)host_gain);
  return PIT_OK;
}

int main(void) {
  const pit_space space = pit_device_count() > 0 ? PIT_DEVICE : PIT_HOST;
  static int32_t field[SIDE][SIDE], gains[SIDE];
  for (int x = 0; x < SIDE; x++) gains[x] = x;
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++) field[y][x] = y * SIDE + x;

  pit_array host, host_gains;
  pit_const_i32_1d gain;
  PIT_CHECK(pit_wrap(&host, field, PIT_HOST, PIT_I32, PIT_DIMS(SIDE, SIDE), NULL));
  PIT_CHECK(pit_wrap(&host_gains, gains, PIT_HOST, PIT_I32, PIT_DIMS(SIDE), NULL));
  PIT_CHECK(PIT_BIND(&gain, &host_gains));
#ifdef __CUDACC__
  if (space == PIT_DEVICE) {
    pit_array symbol;
    PIT_CHECK(PIT_WRAP_SYMBOL(&symbol, device_gains, PIT_I32, PIT_DIMS(SIDE)));
    PIT_CHECK(pit_copy(&symbol, &host_gains, NULL));
    PIT_CHECK(PIT_BIND(&gain, &symbol));
    PIT_CHECK(PIT_PUBLISH(published_gain, &gain, NULL));
  }
#endif

  pit_levels levels;
  PIT_CHECK(pit_levels_alloc(&levels, 2, space, PIT_I32, host.shape, NULL));
  PIT_CHECK(pit_copy(&levels.level[PIT_NOW], &host, NULL));
  PIT_CHECK(pit_levels_replay(&levels, step, &gain, sizeof gain, STEPS, NULL));
  PIT_CHECK(pit_copy(&host, &levels.level[PIT_NOW], NULL));
  PIT_CHECK(pit_levels_free(&levels));

  /* Every value has gone round once, through every column. */
  int mistakes = 0;
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++) mistakes += field[y][x] != y * SIDE + x + SIDE * (SIDE - 1) / 2;
  printf("%d steps in %s memory: %d mistakes\n", STEPS, pit_space_name(space), mistakes);
  return mistakes != 0;
}
