/* Holds the double to CUDA's behaviour: the same assertions run on both. */
#include "support/support.h"

static cudaStream_t begin_capture(unsigned flags) {
  cudaStream_t stream;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, flags));
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  return stream;
}

static bool capture_survived(cudaStream_t stream) {
  cudaGraph_t graph;
  cudaError_t error = cudaStreamEndCapture(stream, &graph);
  if (error == cudaSuccess) ASSERT_CUDA(cudaGraphDestroy(graph));
  ASSERT_CUDA(cudaStreamDestroy(stream));
  cudaGetLastError();
  return error == cudaSuccess;
}

TEST(the_last_error_stays_until_it_is_taken) {
  void *memory;
  ASSERT_EQ(cudaMalloc(&memory, (size_t)1 << 44), cudaErrorMemoryAllocation);
  ASSERT_CUDA(cudaDeviceSynchronize());
  ASSERT_EQ(cudaPeekAtLastError(), cudaErrorMemoryAllocation);
  ASSERT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
  ASSERT_CUDA(cudaGetLastError());
}

TEST(waiting_spoils_a_capture) {
  cudaStream_t stream = begin_capture(cudaStreamNonBlocking);
  ASSERT_EQ(cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported);
  ASSERT(!capture_survived(stream));
  stream = begin_capture(cudaStreamNonBlocking);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
  ASSERT(!capture_survived(stream));
}

TEST_EACH(allocating_spoils_a_capture_unless_the_thread_is_relaxed, relaxed, 2) {
  enum cudaStreamCaptureMode mode =
      relaxed ? cudaStreamCaptureModeRelaxed : cudaStreamCaptureModeGlobal;
  void *memory = NULL;
  cudaStream_t stream = begin_capture(cudaStreamNonBlocking);
  ASSERT_CUDA(cudaThreadExchangeStreamCaptureMode(&mode));
  cudaError_t error = cudaMalloc(&memory, 100);
  ASSERT_CUDA(cudaThreadExchangeStreamCaptureMode(&mode));
  ASSERT_EQ(capture_survived(stream), relaxed);
  ASSERT_EQ(error, relaxed ? cudaSuccess : cudaErrorStreamCaptureUnsupported);
  ASSERT_CUDA(cudaFree(memory));
}

TEST_EACH(the_legacy_stream_spoils_only_the_capture_of_a_blocking_stream, blocking, 2) {
  watched memory = watch_new(PIT_DEVICE, 100);
  cudaStream_t stream = begin_capture(blocking ? cudaStreamDefault : cudaStreamNonBlocking);
  cudaError_t error = cudaMemsetAsync(memory.data, 0, 100, NULL);
  ASSERT_EQ(capture_survived(stream), !blocking);
  ASSERT_EQ(error, blocking ? cudaErrorStreamCaptureImplicit : cudaSuccess);
  ASSERT_CUDA(cudaDeviceSynchronize());
  watch_end(&memory);
}

TEST(a_pitch_below_the_width_is_refused) {
  watched memory = watch_new(PIT_DEVICE, 400);
  ASSERT_EQ(
      cudaMemcpy2DAsync(memory.data, 20, memory.data + 200, 10, 20, 3, cudaMemcpyDefault, NULL),
      cudaErrorInvalidPitchValue);
  ASSERT_EQ(cudaGetLastError(), cudaErrorInvalidPitchValue);
  ASSERT_AS_EXPECTED(&memory);
  watch_end(&memory);
}

#ifdef PIT_DOUBLE
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

TEST_EACH(work_runs_only_when_something_must_wait_for_it, blocking, 2) {
  watched memory = watch_new(PIT_DEVICE, 100);
  cudaStream_t stream;
  ASSERT_CUDA(
      cudaStreamCreateWithFlags(&stream, blocking ? cudaStreamDefault : cudaStreamNonBlocking));
  ASSERT_CUDA(cudaMemsetAsync(memory.data, 7, 100, stream));
  ASSERT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
  if (!blocking) {
    ASSERT_AS_EXPECTED(&memory);
    ASSERT_CUDA(cudaStreamSynchronize(stream));
  }
  memset(memory.expected, 7, 100);
  ASSERT_AS_EXPECTED(&memory);
  watch_end(&memory);
}

TEST(freeing_memory_that_work_still_needs_aborts) {
  pid_t child = fork();
  if (child == 0) {
    void *memory;
    close(STDERR_FILENO);
    cudaMalloc(&memory, 100);
    cudaMemsetAsync(memory, 0, 100, NULL);
    cudaFree(memory);
    _exit(cudaDeviceSynchronize());
  }
  int status;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  ASSERT(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}
#endif
