/* Stream capture, what it forbids, and graphs, which are lists of work. */
#include "runtime.h"

#include <pthread.h>

struct CUgraph_st {
  work *first, *last;
  enum cudaStreamCaptureMode mode;
  pthread_t thread;
  bool invalid;
};

struct CUgraphExec_st {
  struct CUgraph_st graph;
};

static _Thread_local enum cudaStreamCaptureMode thread_mode;

cudaError_t runtime_invalidate(cudaGraph_t graph, cudaError_t error) {
  graph->invalid = true;
  return runtime_report(error);
}

cudaError_t capture_work(cudaGraph_t graph, work *item) {
  *(graph->first ? &graph->last->next : &graph->first) = item;
  graph->last = item;
  return runtime_report(graph->invalid ? cudaErrorStreamCaptureInvalidated : cudaSuccess);
}

/* The capture that work in `stream` would join without saying so, if any. */
static cudaGraph_t implicit_capture(const queue *stream) {
  for (queue *other = all_queues; other && is_legacy(stream); other = other->next)
    if (other->capture && other->blocking && other->device == stream->device) return other->capture;
  return NULL;
}

cudaError_t check_legacy_use(const queue *stream) {
  cudaGraph_t graph = implicit_capture(stream);
  return graph ? runtime_invalidate(graph, cudaErrorStreamCaptureImplicit) : cudaSuccess;
}

cudaError_t check_unsafe_call(void) {
  if (thread_mode == cudaStreamCaptureModeRelaxed) return cudaSuccess;
  for (queue *stream = all_queues; stream; stream = stream->next) {
    cudaGraph_t graph = stream->capture;
    if (!graph || graph->mode == cudaStreamCaptureModeRelaxed) continue;
    bool both_global =
        graph->mode == cudaStreamCaptureModeGlobal && thread_mode == cudaStreamCaptureModeGlobal;
    if (both_global || pthread_equal(graph->thread, pthread_self()))
      return runtime_invalidate(graph, cudaErrorStreamCaptureUnsupported);
  }
  return cudaSuccess;
}

cudaError_t check_device_wait(int device) {
  for (queue *stream = all_queues; stream; stream = stream->next)
    if (stream->capture && stream->device == device)
      return runtime_invalidate(stream->capture, cudaErrorStreamCaptureUnsupported);
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
  BEGIN(false);
  enum cudaStreamCaptureMode old = thread_mode;
  thread_mode = *mode;
  *mode = old;
  return injected;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  BEGIN_OR_FAIL();
  REQUIRE(!implicit_capture(find_queue(stream)), cudaErrorStreamCaptureImplicit);
  cudaGraph_t graph = find_queue(stream)->capture;
  *status = cudaStreamCaptureStatusNone;
  if (graph)
    *status = graph->invalid ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  BEGIN_OR_FAIL();
  queue *origin = find_queue(stream);
  REQUIRE(!is_legacy(origin), cudaErrorStreamCaptureUnsupported);
  REQUIRE(!origin->capture, cudaErrorIllegalState);
  origin->capture = new_zeroed(sizeof *origin->capture);
  origin->capture->mode = mode;
  origin->capture->thread = pthread_self();
  return cudaSuccess;
}

static void delete_graph(cudaGraph_t graph) {
  while (graph->first) {
    work *item = graph->first;
    graph->first = item->next;
    free(item);
  }
  free(graph);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  BEGIN(true);
  queue *origin = find_queue(stream);
  REQUIRE(origin->capture, cudaErrorIllegalState);
  *graph = origin->capture;
  origin->capture = NULL;
  if (!(*graph)->invalid && !injected) return cudaSuccess;
  delete_graph(*graph);
  *graph = NULL;
  return injected ? injected : runtime_report(cudaErrorStreamCaptureInvalidated);
}

static work *copy_work(const work *item) {
  return new_work(item->run, item->arguments, item->size_bytes);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  BEGIN_OR_FAIL();
  REQUIRE(graph && flags == 0, cudaErrorInvalidValue);
  *executable = new_zeroed(sizeof **executable);
  for (const work *item = graph->first; item; item = item->next)
    capture_work(&(*executable)->graph, copy_work(item));
  return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, void *nodes, size_t *count) {
  BEGIN_OR_FAIL();
  if (nodes) runtime_violation("a list of nodes is not modelled");
  *count = 0;
  for (const work *item = graph->first; item; item = item->next) ++*count;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  BEGIN_OR_FAIL();
  for (const work *item = executable->graph.first; item; item = item->next)
    TRY(runtime_enqueue(find_queue(stream), copy_work(item)));
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  BEGIN(true);
  delete_graph(&executable->graph);
  return injected;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  BEGIN(true);
  delete_graph(graph);
  return injected;
}
