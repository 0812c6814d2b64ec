// Sweeps along every axis beside a dense copy: the vlasov example's advection, and an ADI solve.
#include "../../examples/vlasov.h"
#include "bench_gpu.h"

#include <initializer_list>
#include <ndpitch/ndpitch.h>

static const bench_repeats repeats = {5, 2};

DEFINE_ADVECT(f32, float)

// Solves a tridiagonal system with constant coefficients in place, as its two bidiagonal factors.
template <typename Lines> static PIT_HOST_DEVICE void solve(const pit_sweep *sweep, Lines field) {
  PIT_FOR_LINES (*sweep, line) {
    const auto u = PIT_LINE(field, line);
    PIT_TYPE_OF(*u.data) last = 0;
    for (int i = 0; i < pit_line_length(line); i++)
      PIT_AT(u, i) = last = 0.75f * PIT_AT(u, i) + 0.25f * last;
    for (int i = pit_line_length(line) - 1; i >= 0; i--)
      PIT_AT(u, i) = last = 0.75f * PIT_AT(u, i) + 0.25f * last;
  }
}

// A kind of work binds its arrays, and then runs on the CPU or in a kernel.
#define DEFINE_ADVECTION(name)                                                                     \
  struct advection_##name {                                                                        \
    pit_##name##_lines next;                                                                       \
    pit_const_##name##_lines now;                                                                  \
    void bind(pit_sweep *sweep, const pit_array *out, const pit_array *in) {                       \
      PIT_CHECK(PIT_BIND_OUTPUT_LINES(&next, sweep, out));                                         \
      PIT_CHECK(PIT_BIND_LINES(&now, sweep, in));                                                  \
    }                                                                                              \
    PIT_HOST_DEVICE void run(const pit_sweep *sweep) const {                                       \
      advect_##name(sweep, next, now, {(sweep->axis + 3) % 6, -2.6, 0.23});                        \
    }                                                                                              \
  }
DEFINE_ADVECTION(f32);
DEFINE_ADVECTION(f64);

template <typename Lines> struct implicit_step {
  Lines field;
  void bind(pit_sweep *sweep, const pit_array *out, const pit_array *in) {
    PIT_CHECK(pit_copy(out, in, nullptr));
    PIT_CHECK(PIT_BIND_LINES(&field, sweep, out));
  }
  PIT_HOST_DEVICE void run(const pit_sweep *sweep) const { solve(sweep, field); }
};

template <typename Work> __global__ void kernel(pit_sweep sweep, Work work) { work.run(&sweep); }

template <typename Real> __global__ void scatter(pit_loop1 all, Real *values) {
  PIT_FOR1 (all, i) {
    values[i] = 0.5f + (float)((uint32_t)i * 2654435761u >> 8) / 16777216;
  }
}

static pit_array dense_on_host(const pit_array &array, pit_dtype dtype) {
  pit_alloc_options options = {};
  options.pitch = PIT_PITCH_DENSE;
  pit_array host;
  PIT_CHECK(pit_alloc(&host, PIT_HOST, dtype, array.shape, &options));
  PIT_CHECK(pit_copy(&host, &array, nullptr));
  return host;
}

// Repeats the work on the CPU for a box of whole lines, which spans the pitch.
template <typename Work>
static void check(const char *title, pit_array out, pit_array in, int axis) {
  pit_dims start = {in.shape.rank, {}}, stop = in.shape;
  for (int other = 0; other < stop.rank - 1; other++)
    if (other != axis) stop.at[other] = 3;
  PIT_CHECK(pit_box(&in, &in, start, stop));
  PIT_CHECK(pit_box(&out, &out, start, stop));
  pit_array given = dense_on_host(in, in.dtype), result = dense_on_host(in, in.dtype);
  pit_sweep sweep;
  Work work;
  PIT_CHECK(pit_sweep_along(&sweep, &result, axis));
  work.bind(&sweep, &result, &given);
  work.run(&sweep);
  pit_array expected = dense_on_host(result, PIT_F64), found = dense_on_host(out, PIT_F64);
  for (int64_t i = 0; i < pit_count(&found); i++)
    if (!(fabs(((double *)found.data)[i] - ((double *)expected.data)[i]) < 1e-5))
      bench_fail("%s: the GPU's result differs from the CPU's", title);
  for (pit_array *array : {&given, &result, &expected, &found}) PIT_CHECK(pit_free(array));
}

template <typename Work, typename Real>
static void measure(const char *suite, const char *name, pit_dims shape,
                    pit_pitch_rule pitch = PIT_PITCH_AUTO) {
  const pit_dtype dtype = sizeof(Real) == 4 ? PIT_F32 : PIT_F64;
  pit_alloc_options options = {};
  options.pitch = pitch;
  pit_array in, out;
  PIT_CHECK(pit_alloc(&in, PIT_DEVICE, dtype, shape, &options));
  PIT_CHECK(pit_alloc(&out, PIT_DEVICE, dtype, shape, &options));
  pit_loop1 all;
  PIT_CHECK(pit_loop1_over(&all, PIT_DIMS(shape.at[0] * in.stride_bytes[0] / sizeof(Real))));
  scatter<<<PIT_GRID(all), PIT_BLOCK(all)>>>(all, (Real *)in.data);
  const int64_t bytes = 2 * (int64_t)sizeof(Real) * pit_count(&in);
  const double plain_copy_seconds =
      bench_gpu_seconds([&] { PIT_CHECK(pit_copy(&out, &in, nullptr)); }, nullptr, repeats);
  for (int axis = 0; axis < shape.rank; axis++) {
    char title[100];
    snprintf(title, sizeof title, "%s %s axis %d", pit_dtype_name(dtype), name, axis);
    pit_sweep sweep;
    Work work;
    PIT_CHECK(pit_sweep_along(&sweep, &out, axis));
    work.bind(&sweep, &out, &in);
    const auto launch = [&] { kernel<<<PIT_SWEEP_LAUNCH(sweep)>>>(sweep, work); };
    launch();
    check<Work>(title, out, in, axis);
    bench_record(suite, title, BENCH_NDPITCH, bench_gpu_seconds(launch, nullptr, repeats), bytes);
    bench_record(suite, title, "pit_copy", plain_copy_seconds, bytes);
    bench_record(suite, title, BENCH_DENSE_COPY, bench_dense_copy_seconds(bytes, nullptr, repeats),
                 bytes);
  }
  PIT_CHECK(pit_free(&in));
  PIT_CHECK(pit_free(&out));
}

int main() {
  bench_require_gpu();
  const struct {
    const char *name;
    pit_dims shape;
    pit_pitch_rule pitch;
  } spaces[] = {{"16^6", PIT_DIMS(16, 16, 16, 16, 16, 16), PIT_PITCH_AUTO},
                {"24^6", PIT_DIMS(24, 24, 24, 24, 24, 24), PIT_PITCH_AUTO},
                {"16^3 x 32^3", PIT_DIMS(16, 16, 16, 32, 32, 32), PIT_PITCH_AUTO},
                {"(21,22,23,19,25,27) dense", PIT_DIMS(21, 22, 23, 19, 25, 27), PIT_PITCH_DENSE},
                {"(21,22,23,19,25,27) padded", PIT_DIMS(21, 22, 23, 19, 25, 27), PIT_PITCH_AUTO}};
  for (const auto &space : spaces) {
    measure<advection_f64, double>("sweeps", space.name, space.shape, space.pitch);
    measure<advection_f32, float>("sweeps", space.name, space.shape, space.pitch);
  }
  measure<implicit_step<pit_f64_lines>, double>("adi", "256^3", PIT_DIMS(256, 256, 256));
  measure<implicit_step<pit_f32_lines>, float>("adi", "512^3", PIT_DIMS(512, 512, 512));
}
