// PIT_FOR and PIT_AT against kernels with one thread a cell, and the heat example against a copy.
#include "../../examples/heat.h"
#include "bench_gpu.h"
#include "peers.cuh"
#include "stencils.h"

static const bench_repeats repeats = {7, 3};

static unsigned blocks_for(int extent, unsigned block) { return (extent + block - 1) / block; }

// Each mapping gives a thread its cell, with a grid and block that suit the case.
struct wide_rows {
  static dim3 block(const int *) { return {128, 2}; }
  static dim3 grid(const int *extent, int rank) {
    return {blocks_for(extent[rank - 1], 128), blocks_for(extent[rank - 2], 2),
            rank > 2 ? unsigned(extent[rank - 3]) : 1};
  }
};
#define CELL_OF_wide_rows                                                                          \
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;  \
  [[maybe_unused]] const int z = blockIdx.z

struct narrow_rows {
  static dim3 block(const int *extent) { return {unsigned(extent[1]), 256u / extent[1]}; }
  static dim3 grid(const int *extent, int) { return blocks_for(extent[0], block(extent).y); }
};
#define CELL_OF_narrow_rows const int x = threadIdx.x, y = blockIdx.x * blockDim.y + threadIdx.y

struct six_axes {
  static dim3 block(const int *extent) { return {unsigned(extent[5]), 256u / extent[5]}; }
  static dim3 grid(const int *extent, int) {
    return {blocks_for(extent[4], block(extent).y), unsigned(extent[2] * extent[3]),
            unsigned(extent[0] * extent[1])};
  }
};
#define CELL_OF_six_axes                                                                           \
  CELL_OF_narrow_rows, z = blockIdx.y % sizes.extent[3], c = blockIdx.y / sizes.extent[3],         \
                       b = blockIdx.z % sizes.extent[1], a = blockIdx.z / sizes.extent[1]

template <typename Loop, typename Out, typename In>
static double time_loop(void (*kernel)(Loop, Out, In), Loop cells, const case_arrays &arrays) {
  Out out;
  In in;
  PIT_CHECK(PIT_BIND(&out, &arrays.found));
  PIT_CHECK(PIT_BIND(&in, &arrays.in));
  return bench_gpu_seconds([&] { kernel<<<PIT_GRID(cells), PIT_BLOCK(cells)>>>(cells, out, in); },
                           nullptr, repeats);
}

using peer_kernel = void (*)(float *, const float *, geometry);

template <typename Mapping>
static double time_peer(peer_kernel kernel, const pit_array &out, const pit_array &in) {
  const geometry sizes = geometry_of(&in);
  const dim3 grid = Mapping::grid(sizes.extent, in.shape.rank);
  const dim3 block = Mapping::block(sizes.extent);
  return bench_gpu_seconds(
      [&] { kernel<<<grid, block>>>((float *)out.data, (const float *)in.data, sizes); }, nullptr,
      repeats);
}

#define DEFINE_CASE(name, WORK, Mapping, array_rank, loop_rank, ...)                               \
  template <template <typename, int> class Form>                                                   \
  __global__ void name##_peer(float *__restrict__ to, const float *__restrict__ from,              \
                              const __grid_constant__ geometry sizes) {                            \
    const Form<float, array_rank> out{to, sizes};                                                  \
    const Form<const float, array_rank> in{from, sizes};                                           \
    CELL_OF_##Mapping;                                                                             \
    if (x < sizes.extent[array_rank - 1] && y < sizes.extent[array_rank - 2]) WORK(CALL_AT);       \
  }                                                                                                \
  PIT_KERNEL void name##_ours(pit_loop##loop_rank cells, pit_f32_##array_rank##d out,              \
                              pit_const_f32_##array_rank##d in) {                                  \
    PIT_RESTRICT(out);                                                                             \
    PIT_RESTRICT(in);                                                                              \
    PIT_FOR##loop_rank(cells, __VA_ARGS__) WORK(PIT_AT);                                           \
  }                                                                                                \
  __global__ void name##_bare(pit_loop##loop_rank cells, pit_f32_##array_rank##d out,              \
                              pit_const_f32_##array_rank##d in) {                                  \
    PIT_FOR##loop_rank(cells, __VA_ARGS__) WORK(PIT_AT);                                           \
  }                                                                                                \
  static void name(const char *title, pit_dims shape, pit_dims halo) {                             \
    compare<Mapping>(                                                                              \
        title, shape, halo, pit_loop##loop_rank##_over, name##_ours, name##_bare,                  \
        {name##_peer<by_hand>, name##_peer<by_mdspan>, name##_peer<by_pitched_pointer>});          \
  }

struct peer_kernels {
  peer_kernel hand, mdspan, pitched_pointer;
};

// The loop covers the last axes of the array; the stencil itself indexes any others.
template <typename Mapping, typename Loop, typename Kernel>
static void compare(const char *title, pit_dims shape, pit_dims halo,
                    pit_status (*loop_over)(Loop *, pit_dims), Kernel ours, Kernel bare,
                    peer_kernels peers) {
  case_arrays arrays = arrays_create(PIT_DEVICE, shape, halo);
  Loop cells;
  pit_dims inner = {int32_t(sizeof cells.start / sizeof cells.start[0]), {}};
  memcpy(inner.at, shape.at + shape.rank - inner.rank, inner.rank * sizeof inner.at[0]);
  PIT_CHECK(loop_over(&cells, inner));
  bench_record("index", title, "hand-written",
               time_peer<Mapping>(peers.hand, arrays.expected, arrays.in), arrays.traffic_bytes);
  auto record = [&](const char *contender, double seconds) {
    arrays_check(&arrays, title, contender);
    arrays_poison(&arrays);
    bench_record("index", title, contender, seconds, arrays.traffic_bytes);
  };
  record(BENCH_NDPITCH, time_loop(ours, cells, arrays));
  record(BENCH_NDPITCH " without hints", time_loop(bare, cells, arrays));
  record("mdspan", time_peer<Mapping>(peers.mdspan, arrays.found, arrays.in));
  record("cudaPitchedPtr", time_peer<Mapping>(peers.pitched_pointer, arrays.found, arrays.in));
  arrays_destroy(&arrays);
}

DEFINE_CASE(seven_point, SEVEN_POINT, wide_rows, 3, 3, z, y, x)
DEFINE_CASE(twenty_seven_point, TWENTY_SEVEN_POINT, wide_rows, 3, 3, z, y, x)
DEFINE_CASE(d3q19, D3Q19, wide_rows, 4, 3, z, y, x)
DEFINE_CASE(twelve_point, TWELVE_POINT, six_axes, 6, 6, a, b, c, z, y, x)
DEFINE_CASE(five_point, FIVE_POINT, wide_rows, 2, 2, y, x)
DEFINE_CASE(three_point, THREE_POINT_DOWN, narrow_rows, 2, 2, y, x)

// The example has no halo in x, so its scalar twin tests for the ends of a row.
__global__ void heat_by_hand(float *__restrict__ to, const float *__restrict__ from,
                             const __grid_constant__ geometry sizes) {
  const by_hand<float, 3> out{to, sizes};
  const by_hand<const float, 3> in{from, sizes};
  CELL_OF_wide_rows;
  if (x >= sizes.extent[2] || y >= sizes.extent[1]) return;
  const float sides =
      (x > 0 ? in(z, y, x - 1) : 0) + (x + 1 < sizes.extent[2] ? in(z, y, x + 1) : 0);
  out(z, y, x) = 0.4f * in(z, y, x) + 0.1f * (in(z - 1, y, x) + in(z + 1, y, x) + in(z, y - 1, x) +
                                              in(z, y + 1, x) + sides);
}

static void heat(const char *title, pit_dims shape) {
  case_arrays arrays = arrays_create(PIT_DEVICE, shape, PIT_DIMS(1, 1, 0));
  const int64_t bytes = arrays.traffic_bytes;
  pit_loop3 vectors;
  PIT_CHECK(pit_loop3_over_vectors(&vectors, &arrays.in));
  bench_record("heat", title, "hand-written",
               time_peer<wide_rows>(heat_by_hand, arrays.expected, arrays.in), bytes);
  const double seconds = time_loop(diffuse_kernel, vectors, arrays);
  arrays_check(&arrays, title, BENCH_NDPITCH);
  bench_record("heat", title, BENCH_NDPITCH, seconds, bytes);
  bench_record("heat", title, BENCH_DENSE_COPY, bench_dense_copy_seconds(bytes, nullptr, repeats),
               bytes);
  arrays_destroy(&arrays);
}

int main() {
  bench_require_gpu();
  seven_point("3D 7-point 510^3", PIT_DIMS(510, 510, 510), PIT_DIMS(1, 1, 1));
  twenty_seven_point("3D 27-point 510^3", PIT_DIMS(510, 510, 510), PIT_DIMS(1, 1, 1));
  d3q19("D3Q19 254^3", PIT_DIMS(19, 254, 254, 254), PIT_DIMS(0, 1, 1, 1));
  twelve_point("6D 12-point 16^4 x 24 x 32", PIT_DIMS(16, 16, 16, 16, 24, 32),
               PIT_DIMS(1, 1, 1, 1, 1, 1));
  five_point("2D 5-point 11998^2", PIT_DIMS(11998, 11998), PIT_DIMS(1, 1));
  three_point("narrow rows 40000000 x 3", PIT_DIMS(40000000, 3), PIT_DIMS(1, 0));
  heat("512^3", PIT_DIMS(512, 512, 512));
  heat("510^3", PIT_DIMS(510, 510, 510));
}
