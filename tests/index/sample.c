/* Uses every header-only form at the highest rank of its include tree, which is 9. It is C, C++ and
 * CUDA at once. test_compiling.py also injects misuse. */
#include <ndpitch/index.h>

typedef struct {
  float x, y, z;
} point;
PIT_DEFINE_VIEWS(point, point);

#ifndef MISUSE
#define MISUSE
#endif

static PIT_HOST_DEVICE int count_right(void) {
  float memory[3 * 2][8] = {{0}};
  pit_f32_9d field;
  pit_const_f32_2d rows;
  pit_loop9 cells;
  const pit_i64 start[9] = {0}, stop[9] = {3, 1, 1, 1, 1, 1, 1, 2, 5};
  if (!pit_loop9_init(&cells, start, stop)) return 0;
  PIT_BIND_RAW(&field, memory[0], sizeof memory[0], 3, 1, 1, 1, 1, 1, 1, 2, 5);
  PIT_BIND_RAW(&rows, memory[0], sizeof memory[0], 6, 5);
  PIT_FOR9 (cells, a, b, c, d, e, f, z, y, x) {
    PIT_AT(field, a, b, c, d, e, f, z, y, x) = (float)(100 * a + 10 * y + x);
  }
  PIT_STORE(field, PIT_LOAD(rows, 5, 4), 0, 0, 0, 0, 0, 0, 0, 0, 4);
  MISUSE;
  pit_i64 z, y, x;
  pit_unravel3(pit_radix3_of(3, 2, 5), 28, &z, &y, &x);
  PIT_RESTRICT(field);
  PIT_RESTRICT(rows);
  return ((int)PIT_AT(rows, 0, 4) == 214) + ((int)PIT_ROW2(rows.data, 32, 3)[2] == 112) +
         ((int)PIT_ELEMENT3(rows.data, 32, 2, z, y, x) == 213);
}

#ifdef __cplusplus
PIT_HOST_DEVICE pit_const_point_strided_2d as_const(pit_point_strided_2d view);
PIT_HOST_DEVICE pit_const_point_strided_2d as_const(pit_point_strided_2d view) { return view; }
#endif

#ifdef __CUDACC__
__global__ void kernel(int *right) { *right = count_right(); }
#else
int main(void) { return count_right() != 3; }
#endif
