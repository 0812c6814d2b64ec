/* Compiled as C for the CPU, and by nvcc for the GPU. */
#include "kernels.h"

#ifdef __CUDACC__
#define KERNEL static __global__
#define RUN_AS(how, kernel, loop, ...)                                                             \
  do {                                                                                             \
    dim3 grid(how.grid[0], how.grid[1], how.grid[2]);                                              \
    dim3 block(how.block[0], how.block[1], how.block[2]);                                          \
    if (grid.x == 0) grid = PIT_GRID(loop), block = PIT_BLOCK(loop);                               \
    kernel<<<grid, block>>>(loop, __VA_ARGS__);                                                    \
    if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) abort();      \
  } while (0)
#else
#define KERNEL static
#define RUN_AS(how, kernel, loop, ...) ((void)how, kernel(loop, __VA_ARGS__))
#endif

static const launch usual = {{0, 0, 0}, {0, 0, 0}};

/* Binds `array` to a view of this type, and runs the kernel over its shape. */
#define RUN_OVER(rank, view_type, kernel, array)                                                   \
  do {                                                                                             \
    view_type view;                                                                                \
    pit_loop##rank cells;                                                                          \
    PIT_CHECK(PIT_BIND(&view, array));                                                             \
    PIT_CHECK(pit_loop##rank##_over(&cells, (array)->shape));                                      \
    RUN_AS(usual, kernel, cells, view);                                                            \
  } while (0)

#ifdef __CUDACC__
#define ADD_ONE(element) atomicAdd(&(element), 1)
#else
#define ADD_ONE(element) ((element)++)
#endif

#define DEFINE_VISIT(rank, ...)                                                                    \
  KERNEL void visit##rank(pit_loop##rank cells, pit_i32_##rank##d counts) {                        \
    PIT_FOR##rank(cells, __VA_ARGS__) ADD_ONE(PIT_AT(counts, __VA_ARGS__));                        \
  }                                                                                                \
  static void count##rank(const pit_array *counts, pit_dims start, pit_dims stop, launch how) {    \
    pit_i32_##rank##d view;                                                                        \
    pit_loop##rank cells;                                                                          \
    PIT_CHECK(PIT_BIND(&view, counts));                                                            \
    PIT_CHECK(pit_loop##rank##_over_box(&cells, start, stop));                                     \
    RUN_AS(how, visit##rank, cells, view);                                                         \
  }
DEFINE_VISIT(1, x)
DEFINE_VISIT(2, y, x)
DEFINE_VISIT(3, z, y, x)
DEFINE_VISIT(4, c, z, y, x)
DEFINE_VISIT(5, b, c, z, y, x)
DEFINE_VISIT(6, a, b, c, z, y, x)

void count_visits(const pit_array *counts, pit_dims start, pit_dims stop, launch how) {
  void (*by_rank[])(const pit_array *, pit_dims, pit_dims, launch) = {count1, count2, count3,
                                                                      count4, count5, count6};
  by_rank[counts->shape.rank - 1](counts, start, stop, how);
}

#define POSITION(view) (((int64_t)z * PIT_EXTENT(view, 1) + y) * PIT_EXTENT(view, 2) + x)

KERNEL void number(pit_loop3 cells, pit_f32_3d out) {
  PIT_FOR3 (cells, z, y, x) {
    PIT_AT(out, z, y, x) = (float)POSITION(out);
  }
}
void number_f32(const pit_array *rank3) { RUN_OVER(3, pit_f32_3d, number, rank3); }

KERNEL void number_strided(pit_loop3 cells, pit_f32_strided_3d out) {
  PIT_FOR3 (cells, z, y, x) {
    PIT_AT(out, z, y, x) = (float)POSITION(out);
  }
}
void number_strided_f32(const pit_array *rank3) {
  RUN_OVER(3, pit_f32_strided_3d, number_strided, rank3);
}

KERNEL void number_points(pit_loop1 all, point *base, int64_t pitch_bytes, pit_radix2 radix) {
  PIT_FOR1 (all, n) {
    int64_t y, x;
    pit_unravel2(radix, n, &y, &x);
    const point value = {(float)n, (float)y, (float)x};
    PIT_ELEMENT2(base, pitch_bytes, y, x) = value;
  }
}
void number_raw_points(const pit_array *rank2) {
  pit_loop1 all;
  PIT_CHECK(pit_loop1_over(&all, PIT_DIMS(pit_count(rank2))));
  RUN_AS(usual, number_points, all, (point *)rank2->data, rank2->stride_bytes[0],
         pit_radix2_of(rank2->shape.at[0], rank2->shape.at[1]));
}

KERNEL void nest(pit_loop2 cells, pit_i32_2d out) {
  const pit_i64 start[] = {0, 1}, stop[] = {2, 4};
  pit_loop2 window;
  if (!pit_loop2_init(&window, start, stop)) return;
  PIT_FOR2 (cells, y, x) {
    int sum = x;
    PIT_FOR2 (window, j, i) {
      sum += 3 * j + i;
      if (i > 0) break;
      sum = -1;
    }
    PIT_AT(out, y, x) = sum;
    if (sum > 0) continue;
    PIT_AT(out, y, x) = -1;
  }
}
void sum_nested(const pit_array *i32_rank2) { RUN_OVER(2, pit_i32_2d, nest, i32_rank2); }

#define DEFINE_COPY(name)                                                                          \
  KERNEL void move_##name(pit_loop2 vectors, pit_##name##_2d out, pit_const_##name##_2d in) {      \
    PIT_FOR2 (vectors, y, v)                                                                       \
      PIT_STORE(out, PIT_LOAD(in, y, v *PIT_LANES(in)), y, v *PIT_LANES(out));                     \
  }                                                                                                \
  static void copy_##name(pit_loop2 vectors, const pit_array *dst, const pit_array *src) {         \
    pit_##name##_2d out;                                                                           \
    pit_const_##name##_2d in;                                                                      \
    PIT_CHECK(PIT_BIND(&out, dst));                                                                \
    PIT_CHECK(PIT_BIND(&in, src));                                                                 \
    RUN_AS(usual, move_##name, vectors, out, in);                                                  \
  }
DEFINE_COPY(u8)
DEFINE_COPY(f32)

void copy_vectors(const pit_array *dst, const pit_array *src) {
  pit_loop2 vectors;
  PIT_CHECK(pit_loop2_over_vectors(&vectors, dst));
  (dst->dtype == PIT_U8 ? copy_u8 : copy_f32)(vectors, dst, src);
}

KERNEL void mark1(pit_loop1 cells, pit_u8_1d out) {
  PIT_FOR1 (cells, x) {
    PIT_AT(out, x) = mark_of(x);
  }
}
KERNEL void mark3(pit_loop3 cells, pit_u8_3d out) {
  PIT_FOR3 (cells, z, y, x) {
    PIT_AT(out, z, y, x) = mark_of(POSITION(out));
  }
}
void mark_bytes(const pit_array *bytes) {
  if (bytes->shape.rank == 1)
    RUN_OVER(1, pit_u8_1d, mark1, bytes);
  else
    RUN_OVER(3, pit_u8_3d, mark3, bytes);
}
