/* In a file that chose per-thread streams, stream NULL is the thread's own. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM 1
#include "common.h"

/* The legacy stream cannot be captured, so work that went there would spoil the graph. */
TEST(null_is_the_per_thread_stream) {
  trial copy = dense_trial(PIT_DEVICE, PIT_DEVICE, PIT_F32, PIT_DIMS(20, 30));
  pit_array pooled;
  pit_plan *plan;
  cudaGraph_t graph;
  ASSERT_OK(pit_plan_create(&plan, &copy.dst, &copy.src, 1));
  ASSERT_CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  ASSERT_OK(pit_alloc_async(&pooled, PIT_F32, copy.src.shape, NULL, NULL));
  ASSERT_OK(pit_fill(&copy.src, PIT_F32, &(float){1}, NULL));
  ASSERT_OK(pit_copy(&pooled, &copy.src, NULL));
  ASSERT_OK(pit_copy_many(&copy.dst, &pooled, 1, NULL));
  ASSERT_OK(pit_plan_run(plan, NULL));
  ASSERT_OK(pit_free_async(&pooled, NULL));
  ASSERT_REFUSED(pit_sync(NULL), PIT_ERROR_CAPTURE, "captured");
  ASSERT_CUDA(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  ASSERT_CUDA(cudaGraphDestroy(graph));
  pit_plan_destroy(plan);
  end_trial(&copy);
}
