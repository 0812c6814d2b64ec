#include "bench_gpu.h"

#include <threads.h>

void bench_check_cuda(cudaError_t error, const char *file, int line) {
  if (error != cudaSuccess) bench_fail("%s:%d: %s", file, line, cudaGetErrorString(error));
}

void bench_require_gpu(void) {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0) return;
  fputs("skipped: no GPU\n", stderr);
  exit(77);
}

void bench_let_memory_settle(void) {
  static size_t last_free_bytes;
  size_t free_bytes, total_bytes;
  BENCH_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
  if (free_bytes != last_free_bytes) thrd_sleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
  last_free_bytes = free_bytes;
}

double bench_gpu_seconds(bench_call call, void *context, cudaStream_t stream,
                         bench_repeats repeats) {
  bench_check_repeats(repeats);
  bench_let_memory_settle();
  cudaEvent_t marks[BENCH_MAX_SAMPLES + 1] = {0};
  for (int i = 0; i <= repeats.samples; i++) BENCH_CUDA(cudaEventCreate(&marks[i]));

  /* Nothing waits until the end, so the GPU never idles while the next call is enqueued. */
  call(context);
  BENCH_CUDA(cudaEventRecord(marks[0], stream));
  for (int sample = 1; sample <= repeats.samples; sample++) {
    for (int i = 0; i < repeats.calls; i++) call(context);
    BENCH_CUDA(cudaEventRecord(marks[sample], stream));
  }
  BENCH_CUDA(cudaGetLastError());
  BENCH_CUDA(cudaStreamSynchronize(stream));

  double seconds[BENCH_MAX_SAMPLES];
  for (int sample = 0; sample < repeats.samples; sample++) {
    float milliseconds = 0;
    BENCH_CUDA(cudaEventElapsedTime(&milliseconds, marks[sample], marks[sample + 1]));
    seconds[sample] = 1e-3 * milliseconds / repeats.calls;
  }
  for (int i = 0; i <= repeats.samples; i++) BENCH_CUDA(cudaEventDestroy(marks[i]));
  return bench_median(seconds, repeats.samples);
}

typedef struct {
  void *dst, *src;
  size_t capacity_bytes, size_bytes;
  cudaStream_t stream;
} dense_copy;

static void run_dense_copy(void *context) {
  const dense_copy *copy = context;
  BENCH_CUDA(cudaMemcpyAsync(copy->dst, copy->src, copy->size_bytes, cudaMemcpyDeviceToDevice,
                             copy->stream));
}

/* Grows with room to spare, since cases of similar sizes follow each other. */
static void grow(dense_copy *copy) {
  BENCH_CUDA(cudaFree(copy->dst));
  BENCH_CUDA(cudaFree(copy->src));
  copy->capacity_bytes = copy->size_bytes + copy->size_bytes / 2;
  BENCH_CUDA(cudaMalloc(&copy->dst, copy->capacity_bytes));
  BENCH_CUDA(cudaMalloc(&copy->src, copy->capacity_bytes));
  BENCH_CUDA(cudaMemsetAsync(copy->src, 0x5a, copy->capacity_bytes, copy->stream));
}

double bench_dense_copy_seconds(int64_t traffic_bytes, cudaStream_t stream, bench_repeats repeats) {
  static dense_copy copy;
  /* Whole pages, so that a ragged end cannot put CUDA on a slower path and flatter the rest. */
  const size_t page_bytes = 4096;
  copy.size_bytes = ((size_t)traffic_bytes / 2 + page_bytes - 1) / page_bytes * page_bytes;
  copy.stream = stream;
  if (copy.size_bytes > copy.capacity_bytes) grow(&copy);
  return bench_gpu_seconds(run_dense_copy, &copy, stream, repeats);
}
