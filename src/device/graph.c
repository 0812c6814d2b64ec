#include "device/graph.h"

#include "device/context.h"

static pit_status capture_on(cudaStream_t own, cudaGraph_t *graph, pit_graph_body *body,
                             const void *context) {
  PIT_TRY(PIT_CUDA(cudaStreamBeginCapture(own, cudaStreamCaptureModeThreadLocal)));
  pit_status status = body(context, own);
  cudaError_t ended = cudaStreamEndCapture(own, graph);
  PIT_TRY(status);
  PIT_TRY(pit_cuda_status(ended, "cudaStreamEndCapture"));
  size_t nodes;
  PIT_TRY(PIT_CUDA(cudaGraphGetNodes(*graph, NULL, &nodes)));
  if (nodes > 0) return PIT_OK;
  return pit_fail(PIT_ERROR_ARGUMENT, "expected work on the stream that the function was given, "
                                      "found none: a launch failed, or went to another stream");
}

/* On a stream of its own, since the legacy stream cannot be captured. */
static pit_status build(cudaGraphExec_t *executable, pit_graph_body *body, const void *context) {
  cudaStream_t own;
  cudaGraph_t graph = NULL;
  PIT_TRY(PIT_CUDA(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking)));
  pit_context_begin_capture();
  pit_status status = capture_on(own, &graph, body, context);
  status = pit_first_failure(status, pit_context_end_capture());
  if (status == PIT_OK) status = PIT_CUDA(cudaGraphInstantiateWithFlags(executable, graph, 0));
  if (graph) cudaGraphDestroy(graph);
  cudaStreamDestroy(own);
  return status;
}

static pit_status replay(const pit_lane *lane, pit_graph_body *body, const void *context,
                         int64_t times) {
  PIT_TRY(pit_lane_refuse_capture(lane, "the launch of another graph"));
  cudaGraphExec_t executable;
  PIT_TRY(build(&executable, body, context));
  pit_status status = PIT_OK;
  for (int64_t time = 0; time < times && status == PIT_OK; time++)
    status = PIT_CUDA(cudaGraphLaunch(executable, lane->stream));
  cudaGraphExecDestroy(executable); /* CUDA keeps it until its launches are done. */
  return status;
}

pit_status pit_device_replay(pit_graph_body *body, const void *context, int64_t times, int device,
                             pit_stream stream) {
  PIT_IN_LANE(device, &stream, replay(&lane, body, context, times));
}
