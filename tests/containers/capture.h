/* Graphs in the tests of containers. */
#ifndef TESTS_CONTAINERS_CAPTURE_H
#define TESTS_CONTAINERS_CAPTURE_H

#include "core/common.h"

#ifdef TEST_CUDA
static inline void begin_capture(pit_stream stream) {
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

/* Ends the capture, which must still be valid, and launches its graph `times` times. */
static inline void replay_capture(pit_stream stream, int times) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  ASSERT_CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  for (int time = 0; time < times; time++) ASSERT_CUDA(cudaGraphLaunch(executable, stream));
  ASSERT_CUDA(cudaStreamSynchronize(stream));
  ASSERT_CUDA(cudaGraphExecDestroy(executable));
  ASSERT_CUDA(cudaGraphDestroy(graph));
}
#endif

#endif
