// Compiled as C++ for the CPU, where staged blocks are replayed, and by nvcc for the GPU.
#include "kernels.h"

// NOLINTBEGIN(misc-non-private-member-variables-in-classes): bodies are bags of handles.
// NOLINTBEGIN(bugprone-sizeof-expression): misreads PIT_RANK in a template.
namespace {

template <typename Lines, typename ConstLines> struct mix_lines {
  Lines out, sums;
  ConstLines in;
  PIT_HOST_DEVICE void operator()(pit_line line) const {
    const auto to = PIT_LINE(out, line), running = PIT_LINE(sums, line);
    const auto from = PIT_LINE(in, line);
    const int length = pit_line_length(line), halo = (int)running.layout.halo[0];
    int tag = 0;
    for (int axis = 0; axis < line.sweep->rank; axis++)
      tag += (axis + 1) * pit_line_index(line, axis);
    for (int i = 0; i < length; i++)
      PIT_AT(to, i) = PIT_AT(from, length - 1 - i + from.layout.halo[0]) + tag;
    for (int i = 1 - halo; i < length + halo; i++) PIT_AT(running, i) += PIT_AT(running, i - 1);
  }
};

struct reverse_lines {
  pit_c128_lines lines;
  PIT_HOST_DEVICE void operator()(pit_line line) const {
    const pit_c128_line u = PIT_LINE(lines, line);
    for (int low = 0, high = pit_line_length(line) - 1; low < high; low++, high--) {
      const pit_complex_double kept = PIT_AT(u, low);
      PIT_AT(u, low) = PIT_AT(u, high);
      PIT_AT(u, high) = kept;
    }
  }
};

template <typename Body> PIT_HOST_DEVICE void each_line(const pit_sweep &sweep, const Body &body) {
  PIT_FOR_LINES (sweep, line) {
    body(line);
    if (pit_line_index(line, 0) % 2 == 0) break;
  }
}

#ifdef __CUDACC__
template <typename Body> PIT_KERNEL void kernel(pit_sweep sweep, Body body) {
  each_line(sweep, body);
}

template <typename Body> void run(const pit_sweep &sweep, Body body, launch_kind how) {
  if (how == AS_PLANNED) kernel<<<PIT_SWEEP_LAUNCH(sweep)>>>(sweep, body);
  if (how == FEW_BLOCKS)
    kernel<<<dim3(1, 2), sweep.block_threads, sweep.shared_bytes>>>(sweep, body);
  if (how == NO_SHARED_MEMORY) kernel<<<3, 64>>>(sweep, body);
  if (how == ODD_BLOCK) kernel<<<sweep.blocks, dim3(5, 7), sweep.shared_bytes>>>(sweep, body);
  if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) abort();
}
#else
template <typename Body> void run(const pit_sweep &sweep, Body body, launch_kind how) {
  if (how != AS_PLANNED || sweep.shared_bytes == 0) return each_line(sweep, body);
  char *bundle = static_cast<char *>(malloc(sweep.shared_bytes));
  for (pit_u32 first = 0; first < sweep.lines; first += sweep.bundle_lines) {
    const auto block = [&](auto phase) {
      for (pit_u32 lane = 0; lane < PIT_SWEEP_THREADS; lane++)
        phase(pit_bundle_lane{&sweep, bundle, first, sweep.bundle_lines, lane});
    };
    block([](pit_bundle_lane self) { self.locate(); });
    block([](pit_bundle_lane self) { self.move<true>(); });
    block([&](pit_bundle_lane self) {
      if (self.has_line()) body(self.line(true));
    });
    block([](pit_bundle_lane self) { self.move<false>(); });
  }
  free(bundle);
}
#endif

template <typename Lines, typename ConstLines>
bool mix(const pit_array *out, const pit_array *in, const pit_array *sums, int axis,
         launch_kind how) {
  pit_sweep sweep;
  mix_lines<Lines, ConstLines> body;
  PIT_CHECK(pit_sweep_along(&sweep, out, axis));
  PIT_CHECK(PIT_BIND_OUTPUT_LINES(&body.out, &sweep, out));
  PIT_CHECK(PIT_BIND_LINES(&body.in, &sweep, in));
  PIT_CHECK(PIT_BIND_LINES(&body.sums, &sweep, sums));
  run(sweep, body, how);
  return sweep.shared_bytes > 0;
}

} // namespace
// NOLINTEND(bugprone-sizeof-expression)
// NOLINTEND(misc-non-private-member-variables-in-classes)

#define DEFINE_SWEEP(name)                                                                         \
  bool sweep_##name(const pit_array *out, const pit_array *in, const pit_array *sums, int axis,    \
                    launch_kind how) {                                                             \
    return mix<pit_##name##_lines, pit_const_##name##_lines>(out, in, sums, axis, how);            \
  }
DEFINE_SWEEP(u8)
DEFINE_SWEEP(u32)
DEFINE_SWEEP(u64)

void reverse_c128(const pit_array *array, int axis, launch_kind how) {
  pit_sweep sweep;
  reverse_lines body;
  PIT_CHECK(pit_sweep_along(&sweep, array, axis));
  PIT_CHECK(PIT_BIND_LINES(&body.lines, &sweep, array));
  run(sweep, body, how);
}
