/* An upload, 1000 steps of a five-point stencil on 1000 x 1000 floats, and a download.
 * Contenders share the hand-written kernel, unless their name says otherwise. */
#include "suites.h"

namespace {

constexpr int SIDE = 1000, STEPS = 1000;
constexpr size_t ROW_BYTES = SIDE * sizeof(float), FIELD_BYTES = SIDE * ROW_BYTES;
constexpr bench_repeats repeats = {9, 1};

struct job {
  float *first, *last;
  cudaStream_t stream;
  float *pitched[2];
  size_t pitch_bytes;
  pit_levels levels;
  pit_loop2 inner;
  pit_status (*advance)(job *);
  bool uses_loop_macro;
};

__global__ void relax_by_hand(float *__restrict__ out, const float *__restrict__ in, int pitch) {
  int x = 1 + blockIdx.x * blockDim.x + threadIdx.x, y = 1 + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= SIDE - 1 || y >= SIDE - 1) return;
  int at = y * pitch + x;
  out[at] = 0.25f * (in[at - pitch] + in[at + pitch] + in[at - 1] + in[at + 1]);
}

__global__ void relax(pit_loop2 cells, pit_f32_2d out, pit_const_f32_2d in) {
  PIT_RESTRICT(out);
  PIT_RESTRICT(in);
  PIT_FOR2 (cells, y, x)
    PIT_AT(out, y, x) = 0.25f * (PIT_AT(in, y - 1, x) + PIT_AT(in, y + 1, x) +
                                 PIT_AT(in, y, x - 1) + PIT_AT(in, y, x + 1));
}

void launch_by_hand(float *out, const float *in, size_t pitch_bytes, cudaStream_t stream) {
  const dim3 block(128, 2), grid((SIDE - 2 + 127) / 128, (SIDE - 2 + 1) / 2);
  relax_by_hand<<<grid, block, 0, stream>>>(out, in, (int)(pitch_bytes / sizeof(float)));
}

void run_by_hand(void *context) {
  job &work = *static_cast<job *>(context);
  BENCH_CUDA(cudaMemcpy2DAsync(work.pitched[0], work.pitch_bytes, work.first, ROW_BYTES, ROW_BYTES,
                               SIDE, cudaMemcpyHostToDevice, work.stream));
  for (int step = 0; step < STEPS; step++)
    launch_by_hand(work.pitched[1 - step % 2], work.pitched[step % 2], work.pitch_bytes,
                   work.stream);
  BENCH_CUDA(cudaMemcpy2DAsync(work.last, ROW_BYTES, work.pitched[STEPS % 2], work.pitch_bytes,
                               ROW_BYTES, SIDE, cudaMemcpyDeviceToHost, work.stream));
  BENCH_CUDA(cudaStreamSynchronize(work.stream));
}

pit_status step(void *context, const pit_levels *levels, pit_stream stream) {
  const job &work = *static_cast<job *>(context);
  pit_f32_2d out;
  pit_const_f32_2d in;
  PIT_CHECK(PIT_BIND(&out, &levels->level[PIT_NEXT]));
  PIT_CHECK(PIT_BIND(&in, &levels->level[PIT_NOW]));
  if (work.uses_loop_macro)
    relax<<<PIT_GRID(work.inner), PIT_BLOCK(work.inner), 0, stream>>>(work.inner, out, in);
  else
    launch_by_hand(out.data, in.data, out.layout.pitch_bytes, stream);
  return PIT_OK;
}

pit_status advance_by_swaps(job *work) {
  for (int done = 0; done < STEPS; done++) {
    step(work, &work->levels, work->stream);
    PIT_CHECK(pit_levels_swap(&work->levels, work->stream));
  }
  return PIT_OK;
}

/* The graph is captured and built anew in each run. */
pit_status advance_by_graph(job *work) {
  return pit_levels_replay(&work->levels, step, work, sizeof *work, STEPS, work->stream);
}

void run_with_levels(void *context) {
  job &work = *static_cast<job *>(context);
  pit_array first, last;
  PIT_CHECK(pit_wrap(&first, work.first, PIT_HOST, PIT_F32, PIT_DIMS(SIDE, SIDE), nullptr));
  PIT_CHECK(pit_wrap(&last, work.last, PIT_HOST, PIT_F32, first.shape, nullptr));
  PIT_CHECK(pit_copy(&work.levels.level[PIT_NOW], &first, work.stream));
  PIT_CHECK(work.advance(&work));
  PIT_CHECK(pit_copy(&last, &work.levels.level[PIT_NOW], work.stream));
}

void record(job &work, const char *contender, bench_call call, const float *expected) {
  work.last = static_cast<float *>(bench_calloc(FIELD_BYTES, 1));
  bench_record("steps", "1000 steps on 1000 x 1000", contender,
               bench_clock_seconds(call, &work, repeats), 0);
  if (!expected) return;
  if (memcmp(work.last, expected, FIELD_BYTES) != 0) bench_fail("%s: other values", contender);
  free(work.last);
}

} // namespace

void bench_steps(void) {
  job work = {};
  work.first = static_cast<float *>(bench_calloc(FIELD_BYTES, 1));
  for (int y = 1; y < SIDE - 1; y++)
    for (int x = 1; x < SIDE - 1; x++) work.first[y * SIDE + x] = (float)((x * 7 + y * 13) % 101);
  BENCH_CUDA(cudaStreamCreate(&work.stream));
  for (float *&level : work.pitched) {
    BENCH_CUDA(cudaMallocPitch(&level, &work.pitch_bytes, ROW_BYTES, SIDE));
    BENCH_CUDA(cudaMemset(level, 0, work.pitch_bytes * SIDE));
  }
  PIT_CHECK(pit_levels_alloc(&work.levels, 2, PIT_DEVICE, PIT_F32, PIT_DIMS(SIDE, SIDE), nullptr));
  PIT_CHECK(pit_loop2_over_box(&work.inner, PIT_DIMS(1, 1), PIT_DIMS(SIDE - 1, SIDE - 1)));

  record(work, "by hand", run_by_hand, nullptr);
  float *expected = work.last;
  work.advance = advance_by_swaps;
  record(work, BENCH_NDPITCH, run_with_levels, expected);
  work.advance = advance_by_graph;
  record(work, "ndpitch, with a graph", run_with_levels, expected);
  work.uses_loop_macro = true;
  record(work, "ndpitch, with a graph and PIT_FOR2", run_with_levels, expected);
  work.advance = advance_by_swaps;
  record(work, "ndpitch, with PIT_FOR2", run_with_levels, expected);

  PIT_CHECK(pit_levels_free(&work.levels));
  for (float *level : work.pitched) BENCH_CUDA(cudaFree(level));
  BENCH_CUDA(cudaStreamDestroy(work.stream));
  free(expected);
  free(work.first);
}
