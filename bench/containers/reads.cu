/* Where kernels should read from: textures or plain memory, and a pointer table in which space. */
#include "suites.h"

#include <math.h>

namespace {

constexpr bench_repeats repeats = {5, 4};

/* Writes `read(y, x)` to each cell. */
template <typename Read> __global__ void gather(pit_loop2 cells, pit_f32_2d out, Read read) {
  PIT_RESTRICT(out);
  PIT_FOR2 (cells, y, x) PIT_AT(out, y, x) = read(y, x);
}

/* Times contenders that write one array, and compares each result with the first one's. */
class contest {
public:
  contest(const char *suite_name, const char *case_name, int side, float allowed_error)
      : suite(suite_name), tolerance(allowed_error) {
    snprintf(name, sizeof name, "%s, %d x %d", case_name, side, side);
    PIT_CHECK(pit_alloc(&result, PIT_DEVICE, PIT_F32, PIT_DIMS(side, side), nullptr));
    PIT_CHECK(PIT_BIND(&out, &result));
    PIT_CHECK(pit_loop2_over(&cells, result.shape));
  }
  ~contest() { PIT_CHECK(pit_free(&result)); }

  template <typename Read> void enter(const char *contender, Read read) {
    time(contender, [&] { gather<<<PIT_GRID(cells), PIT_BLOCK(cells)>>>(cells, out, read); });
  }

  template <typename Launch> void time(const char *contender, Launch launch) {
    const float zero = 0;
    PIT_CHECK(pit_fill(&result, PIT_F32, &zero, nullptr));
    bench_record(suite, name, contender, bench_gpu_seconds(launch, nullptr, repeats),
                 2 * pit_count(&result) * (int64_t)sizeof(float));
    float found[CHECKED];
    const float *middle = &PIT_AT(out, PIT_EXTENT(out, 0) / 2 + 1, 0);
    BENCH_CUDA(cudaMemcpy(found, middle, sizeof found, cudaMemcpyDeviceToHost));
    if (entries++ == 0) memcpy(expected, found, sizeof found);
    for (int x = 0; x < CHECKED; x++)
      if (!(fabsf(found[x] - expected[x]) <= tolerance))
        bench_fail("%s: %s gives %g, not %g", name, contender, found[x], expected[x]);
  }

  pit_loop2 cells;
  pit_f32_2d out;

private:
  static constexpr int CHECKED = 1024;
  const char *suite;
  char name[96];
  float tolerance, expected[CHECKED];
  int entries = 0;
  pit_array result;
};

__device__ unsigned scramble(int y, int x) {
  unsigned bits = (unsigned)y * 0x9e3779b1u + (unsigned)x * 0x85ebca6bu;
  return (bits ^ bits >> 15) * 0x2c1b3c6du;
}

struct noise {
  __device__ float operator()(int y, int x) const { return (float)(scramble(y, x) >> 16) / 65536; }
};

/* ---- Textures. Sides are powers of two. ---- */

struct plain_source {
  pit_const_f32_2d in;
  __device__ float at(int y, int x) const { return __ldg(&PIT_AT(in, y, x)); }
  __device__ float between(float y, float x) const {
    int top = (int)y, left = (int)x;
    float down = y - top, across = x - left;
    float upper = at(top, left) + across * (at(top, left + 1) - at(top, left));
    float lower = at(top + 1, left) + across * (at(top + 1, left + 1) - at(top + 1, left));
    return upper + down * (lower - upper);
  }
};

struct texture_source {
  cudaTextureObject_t nearest, blended;
  __device__ float at(int y, int x) const { return tex2D<float>(nearest, x, y); }
  __device__ float between(float y, float x) const {
    return tex2D<float>(blended, x + 0.5f, y + 0.5f);
  }
};

enum pattern { ALIGNED, TRANSPOSED, RANDOM, INTERPOLATED };

template <pattern kind, typename Source> struct sampler {
  Source source;
  int side;
  __device__ float operator()(int y, int x) const {
    if (kind == ALIGNED) return source.at(y, x);
    if (kind == TRANSPOSED) return source.at(x, y);
    if (kind == RANDOM)
      return source.at(scramble(y, x) >> 16 & (side - 1), scramble(x, ~y) >> 16 & (side - 1));
    /* Turned by 30 degrees about the centre, and enlarged so as to stay inside. */
    float centre = 0.5f * side, down = y - centre, across = x - centre;
    return source.between(centre + 0.6f * down + 0.35f * across,
                          centre - 0.35f * down + 0.6f * across);
  }
};

struct sources {
  plain_source plain;
  texture_source pitched, arrayed;
};

template <pattern kind> void compare_sources(const char *name, const sources &all, int side) {
  /* A texture's weights have 8 fractional bits. */
  contest reads("textures", name, side, kind == INTERPOLATED ? 2.0f / 256 : 0);
  reads.enter("plain memory", sampler<kind, plain_source>{all.plain, side});
  reads.enter("pitched texture", sampler<kind, texture_source>{all.pitched, side});
  reads.enter("cudaArray", sampler<kind, texture_source>{all.arrayed, side});
}

pit_array noise_array(int side) {
  pit_array array;
  pit_f32_2d out;
  pit_loop2 cells;
  PIT_CHECK(pit_alloc(&array, PIT_DEVICE, PIT_F32, PIT_DIMS(side, side), nullptr));
  PIT_CHECK(PIT_BIND(&out, &array));
  PIT_CHECK(pit_loop2_over(&cells, array.shape));
  gather<<<PIT_GRID(cells), PIT_BLOCK(cells)>>>(cells, out, noise());
  return array;
}

void compare_textures(int side) {
  pit_array image = noise_array(side);
  pit_cuda_array tiled;
  PIT_CHECK(pit_cuda_array_alloc(&tiled, PIT_ARRAY_2D, PIT_F32, image.shape));
  PIT_CHECK(pit_copy_to_cuda_array(&tiled, &image, nullptr));
  pit_texture textures[4];
  for (int blends = 0; blends < 2; blends++) {
    pit_texture_options options = {};
    options.interpolate = blends;
    PIT_CHECK(pit_texture_over(&textures[blends], &image, &options));
    PIT_CHECK(pit_texture_over_cuda_array(&textures[2 + blends], &tiled, &options));
  }
  sources all = {
      {}, {textures[0].object, textures[1].object}, {textures[2].object, textures[3].object}};
  PIT_CHECK(PIT_BIND(&all.plain.in, &image));
  compare_sources<ALIGNED>("aligned", all, side);
  compare_sources<TRANSPOSED>("transposed", all, side);
  compare_sources<RANDOM>("random", all, side);
  compare_sources<INTERPOLATED>("interpolated", all, side);
  for (pit_texture &texture : textures) PIT_CHECK(pit_texture_free(&texture));
  PIT_CHECK(pit_cuda_array_free(&tiled));
  PIT_CHECK(pit_free(&image));
}

/* ---- Pointer tables ---- */

constexpr int ARRAYS = 64, ARRAY_SIDE = 512, RESULT_SIDE = 4096;
typedef PIT_SMALL_TABLE(pit_const_f32_2d, ARRAYS) small_table;
__constant__ small_table constant_table;

/* A warp reads along one array, or each of its threads reads from another. */
template <bool diverges> __device__ float pick(const pit_const_f32_2d *views, int y, int x) {
  const pit_const_f32_2d &view = views[(diverges ? x : y) % ARRAYS];
  return PIT_AT(view, y % ARRAY_SIDE, (diverges ? x / ARRAYS : x) % ARRAY_SIDE);
}

template <bool diverges> struct from_global {
  const pit_const_f32_2d *views;
  __device__ float operator()(int y, int x) const { return pick<diverges>(views, y, x); }
};

template <bool diverges> struct from_constant {
  __device__ float operator()(int y, int x) const {
    return pick<diverges>(constant_table.at, y, x);
  }
};

template <bool diverges>
__global__ void gather_by_value(pit_loop2 cells, pit_f32_2d out,
                                const __grid_constant__ small_table table) {
  PIT_RESTRICT(out);
  PIT_FOR2 (cells, y, x) PIT_AT(out, y, x) = pick<diverges>(table.at, y, x);
}

template <bool diverges>
void compare_spaces(const char *name, const pit_const_f32_2d *views, const small_table &table) {
  contest reads("tables", name, RESULT_SIDE, 0);
  reads.enter("global", from_global<diverges>{views});
  reads.enter("constant", from_constant<diverges>());
  reads.time("by value", [&] {
    gather_by_value<diverges>
        <<<PIT_GRID(reads.cells), PIT_BLOCK(reads.cells)>>>(reads.cells, reads.out, table);
  });
}

void compare_tables() {
  pit_array whole = noise_array(RESULT_SIDE), arrays[ARRAYS], global;
  for (int i = 0; i < ARRAYS; i++) {
    int y = i * ARRAY_SIDE / RESULT_SIDE * ARRAY_SIDE, x = i * ARRAY_SIDE % RESULT_SIDE;
    PIT_CHECK(
        pit_box(&arrays[i], &whole, PIT_DIMS(y, x), PIT_DIMS(y + ARRAY_SIDE, x + ARRAY_SIDE)));
  }
  const pit_const_f32_2d *views;
  small_table table;
  PIT_CHECK(PIT_POINTER_TABLE(&global, &views, PIT_DEVICE, arrays, ARRAYS, nullptr));
  PIT_CHECK(PIT_BIND_TABLE(&table, arrays, ARRAYS));
  PIT_CHECK(PIT_PUBLISH(constant_table, &table, nullptr));
  compare_spaces<false>("one array a warp", views, table);
  compare_spaces<true>("one array a thread", views, table);
  PIT_CHECK(pit_free(&global));
  PIT_CHECK(pit_free(&whole));
}

} // namespace

void bench_reads(void) {
  compare_textures(2048); /* With its result, this fits in an H100's L2 cache. */
  compare_textures(8192);
  compare_tables();
}
