/* Timing on the GPU. Exists only in builds with CUDA, which define BENCH_HAVE_CUDA. */
#ifndef BENCH_BENCH_GPU_H
#define BENCH_BENCH_GPU_H

#include "bench.h"

#include <cuda_runtime_api.h>

/* Ends the program if a call to CUDA fails. */
#define BENCH_CUDA(call) bench_check_cuda(call, __FILE__, __LINE__)

PIT_BEGIN_C

void bench_check_cuda(cudaError_t error, const char *file, int line);

/* Exits with 77, which means "skipped", if there is no GPU. */
void bench_require_gpu(void);

/* Waits if memory was freed or allocated: for some milliseconds, everything runs up to 15% slower.
 */
void bench_let_memory_settle(void);

/* The time of one call, between events on the stream that the call enqueues its work on. */
double bench_gpu_seconds(bench_call call, void *context, cudaStream_t stream,
                         bench_repeats repeats);

/* The time of the yardstick for work that reads plus writes `traffic_bytes`: a dense device copy of
 * half as many bytes. Its buffers are its own, and are kept for the next call. */
double bench_dense_copy_seconds(int64_t traffic_bytes, cudaStream_t stream, bench_repeats repeats);

PIT_END_C

#ifdef __cplusplus
/* The same for a lambda. */
template <typename Work>
double bench_gpu_seconds(Work work, cudaStream_t stream, bench_repeats repeats) {
  return bench_gpu_seconds([](void *context) { (*static_cast<Work *>(context))(); }, &work, stream,
                           repeats);
}
#endif

#endif
