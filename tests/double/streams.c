/* Streams and events. Work stays queued until something waits for it. */
#include "runtime.h"

/* A poller gets "not ready" this many times, and then the work runs, so that it makes progress. */
enum { PATIENCE = 100 };

/* The end of the first `count` pieces of work of a stream. Streams are never deleted. */
typedef struct {
  queue *stream;
  int64_t count;
} point;

struct CUevent_st {
  cudaEvent_t next;
  int device;
  point recorded;
  cudaGraph_t capture;
};

queue *all_queues;
static cudaEvent_t all_events;
static queue *legacy[DOUBLE_MAX_DEVICES];
static _Thread_local queue *per_thread[DOUBLE_MAX_DEVICES];

/* A destroyed stream is used again once it is idle. It keeps its counts, so points in it hold. */
static queue *new_queue(bool blocking) {
  queue *stream = all_queues;
  while (stream && !(stream->created && stream->destroyed && !stream->first)) stream = stream->next;
  if (!stream) {
    stream = new_zeroed(sizeof *stream);
    stream->next = all_queues;
    all_queues = stream;
  }
  stream->device = runtime_device;
  stream->blocking = blocking;
  stream->created = stream->destroyed = false;
  return stream;
}

queue *find_queue(cudaStream_t stream) {
  bind_context();
  if (!stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread) {
    queue **implicit = &(stream == cudaStreamPerThread ? per_thread : legacy)[runtime_device];
    if (!*implicit || (*implicit)->destroyed) *implicit = new_queue(stream == cudaStreamPerThread);
    return *implicit;
  }
  if (stream->destroyed) runtime_violation("a stream was used after its destruction");
  return stream;
}

bool is_legacy(const queue *stream) { return stream == legacy[stream->device]; }

static point end_of(queue *stream) { return (point){stream, stream->queued}; }
static bool is_reached(point at) { return !at.stream || at.stream->done >= at.count; }

static void reach(point at) {
  while (!is_reached(at)) {
    work *item = at.stream->first;
    at.stream->first = item->next;
    item->run(item->arguments, at.stream->device);
    close_memory();
    free(item);
    at.stream->done++;
    runtime_counters.pending--;
  }
}

work *new_work(void (*run)(void *, int), const void *arguments, size_t size_bytes) {
  work *item = new_zeroed(sizeof *item + size_bytes);
  item->run = run;
  item->size_bytes = size_bytes;
  if (arguments) memcpy(item->arguments, arguments, size_bytes);
  return item;
}

static void append(queue *stream, work *item) {
  *(stream->first ? &stream->last->next : &stream->first) = item;
  stream->last = item;
  stream->queued++;
  runtime_counters.pending++;
}

static void run_wait(void *at, int device) {
  (void)device;
  reach(*(point *)at);
}

static void append_wait(queue *stream, point at) {
  if (!is_reached(at)) append(stream, new_work(run_wait, &at, sizeof at));
}

/* The legacy stream and the blocking streams of its device wait for each other. */
static cudaError_t join_implicitly(queue *stream) {
  TRY(check_legacy_use(stream));
  if (stream->blocking && legacy[stream->device])
    append_wait(stream, end_of(legacy[stream->device]));
  for (queue *other = all_queues; other && is_legacy(stream); other = other->next)
    if (other->blocking && other->device == stream->device) append_wait(stream, end_of(other));
  return cudaSuccess;
}

cudaError_t runtime_enqueue(queue *stream, work *item) {
  if (stream->capture) return capture_work(stream->capture, item);
  cudaError_t error = join_implicitly(stream);
  if (error) {
    free(item);
    return error;
  }
  append(stream, item);
  if (double_settings.eager) reach(end_of(stream));
  return cudaSuccess;
}

static cudaError_t prepare_wait(queue *stream) {
  if (stream->capture)
    return runtime_invalidate(stream->capture, cudaErrorStreamCaptureUnsupported);
  return is_legacy(stream) ? join_implicitly(stream) : cudaSuccess;
}

cudaError_t finish_queue(queue *stream) {
  TRY(prepare_wait(stream));
  runtime_counters.waits++;
  reach(end_of(stream));
  trim_pools(stream->device);
  return cudaSuccess;
}

/* Newest stream first, against the order in which work tends to be issued. */
void finish_device(int device) {
  for (queue *stream = all_queues; stream; stream = stream->next)
    if (stream->device == device) reach(end_of(stream));
}

static cudaError_t query(point at) {
  static int refusals;
  if (!is_reached(at) && ++refusals % PATIENCE == 0) reach(at);
  return is_reached(at) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  BEGIN_OR_FAIL();
  REQUIRE(flags <= cudaStreamNonBlocking, cudaErrorInvalidValue);
  *stream = new_queue(flags == cudaStreamDefault);
  (*stream)->created = true;
  runtime_counters.live_streams++;
  return cudaSuccess;
}

static void destroy_queue(queue *stream) {
  if (stream->created && !stream->destroyed) runtime_counters.live_streams--;
  stream->destroyed = true;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  BEGIN(true);
  REQUIRE(find_queue(stream)->created, cudaErrorInvalidResourceHandle);
  destroy_queue(stream);
  return injected;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  BEGIN(true);
  TRY(finish_queue(find_queue(stream)));
  return injected;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  BEGIN_OR_FAIL();
  TRY(prepare_wait(find_queue(stream)));
  return query(end_of(find_queue(stream)));
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
  BEGIN_OR_FAIL();
  const queue *asked = find_queue(stream);
  if (asked->capture) return runtime_invalidate(asked->capture, cudaErrorStreamCaptureUnsupported);
  *device = asked->device;
  return cudaSuccess;
}

typedef struct {
  cudaHostFn_t function;
  void *data;
} host_call;

static void run_host_call(void *arguments, int device) {
  (void)device;
  const host_call *call = arguments;
  call->function(call->data);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  BEGIN_OR_FAIL();
  host_call call = {function, data};
  return runtime_enqueue(find_queue(stream), new_work(run_host_call, &call, sizeof call));
}

/* The link that leads to a live event. */
static cudaEvent_t *find_event(cudaEvent_t event) {
  for (cudaEvent_t *link = &all_events; *link; link = &(*link)->next)
    if (*link == event) return link;
  runtime_violation("an event was used before its creation or after its destruction");
}

static void delete_event(cudaEvent_t *link) {
  cudaEvent_t event = *link;
  *link = event->next;
  free(event);
  runtime_counters.live_events--;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  BEGIN_OR_FAIL();
  REQUIRE(flags <= (cudaEventBlockingSync | cudaEventDisableTiming), cudaErrorInvalidValue);
  *event = new_zeroed(sizeof **event);
  **event = (struct CUevent_st){.next = all_events, .device = runtime_device};
  all_events = *event;
  runtime_counters.live_events++;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  BEGIN(true);
  delete_event(find_event(event));
  return injected;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  BEGIN_OR_FAIL();
  queue *into = find_queue(stream);
  REQUIRE((*find_event(event))->device == into->device, cudaErrorInvalidResourceHandle);
  if (!into->capture) TRY(join_implicitly(into));
  event->capture = into->capture;
  event->recorded = end_of(into);
  return cudaSuccess;
}

static cudaError_t check_not_captured(cudaEvent_t event) {
  if (!(*find_event(event))->capture) return check_unsafe_call();
  if (event->recorded.stream->capture != event->capture) return cudaErrorInvalidValue;
  return runtime_invalidate(event->capture, cudaErrorCapturedEvent);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  BEGIN_OR_FAIL();
  TRY(check_not_captured(event));
  return query(event->recorded);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  BEGIN(true);
  TRY(check_not_captured(event));
  runtime_counters.waits++;
  reach(event->recorded);
  return injected;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  BEGIN_OR_FAIL();
  queue *waiter = find_queue(stream);
  REQUIRE(flags == 0, cudaErrorInvalidValue);
  if ((*find_event(event))->capture != waiter->capture) {
    if (!waiter->capture) runtime_violation("captures that span streams are not modelled");
    return runtime_invalidate(waiter->capture, cudaErrorStreamCaptureIsolation);
  }
  if (waiter->capture) return cudaSuccess;
  TRY(join_implicitly(waiter));
  append_wait(waiter, event->recorded);
  return cudaSuccess;
}

void reset_queues(int device) {
  for (queue *stream = all_queues; stream; stream = stream->next)
    if (stream->device == device) destroy_queue(stream);
  for (cudaEvent_t *link = &all_events; *link;) {
    if ((*link)->device == device)
      delete_event(link);
    else
      link = &(*link)->next;
  }
}
