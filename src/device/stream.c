/* Waiting for streams, and order between them. With no GPU there is nothing to wait for. */
#include "device/context.h"

pit_status pit_device_refuse_capture(pit_stream stream, const char *reason) {
  if (pit_device_count() == 0) return PIT_OK;
  PIT_IN_LANE(PIT_ANY_DEVICE, &stream, pit_lane_refuse_capture(&lane, reason));
}

static pit_status wait_for_stream(pit_lane *lane) {
  PIT_TRY(pit_lane_refuse_capture(lane, "a wait by the CPU"));
  PIT_TRY(pit_lane_relax(lane));
  return PIT_CUDA(cudaStreamSynchronize(lane->stream));
}

pit_status pit_device_wait(pit_stream stream) {
  if (pit_device_count() == 0) return PIT_OK;
  PIT_IN_LANE(PIT_ANY_DEVICE, &stream, wait_for_stream(&lane));
}

struct pit_fence_event {
  cudaEvent_t event;
  int device;
  uint64_t context;
};

static pit_status make(pit_fence *fence, int device, uint64_t context) {
  pit_fence made = malloc(sizeof *made);
  if (!made) return pit_fail(PIT_ERROR_MEMORY, "no memory for an event");
  *made = (struct pit_fence_event){.device = device, .context = context};
  pit_status status = PIT_CUDA(cudaEventCreateWithFlags(&made->event, cudaEventDisableTiming));
  if (status == PIT_OK)
    *fence = made;
  else
    free(made);
  return status;
}

/* An event can be recorded only in its own context. */
static pit_status place(pit_lane *lane, pit_fence *fence) {
  uint64_t context;
  PIT_TRY(pit_context_id(&context, lane));
  if (*fence && ((*fence)->context != context || (*fence)->device != lane->device)) {
    pit_fence_destroy(*fence);
    *fence = NULL;
  }
  if (!*fence) PIT_TRY(make(fence, lane->device, context));
  return PIT_CUDA(cudaEventRecord((*fence)->event, lane->stream));
}

pit_status pit_fence_place(pit_fence *fence, pit_stream stream) {
  if (pit_device_count() == 0) return PIT_OK;
  PIT_IN_LANE(PIT_ANY_DEVICE, &stream, place(&lane, fence));
}

static pit_status use_event(pit_lane *lane, pit_fence fence, bool destroys) {
  uint64_t context;
  PIT_TRY(pit_context_id(&context, lane));
  if (context != fence->context) return PIT_OK;
  if (destroys) return PIT_CUDA(cudaEventDestroy(fence->event));
  return PIT_CUDA(cudaEventSynchronize(fence->event));
}

static pit_status use_fence(pit_fence fence, bool destroys) {
  if (!fence) return PIT_OK;
  PIT_IN_LANE(fence->device, NULL, use_event(&lane, fence, destroys));
}

pit_status pit_fence_wait(pit_fence fence) { return use_fence(fence, false); }

void pit_fence_destroy(pit_fence fence) {
  use_fence(fence, true);
  free(fence);
}

static pit_status join(pit_stream stream, pit_fence fence) {
  PIT_IN_LANE(PIT_ANY_DEVICE, &stream, PIT_CUDA(cudaStreamWaitEvent(lane.stream, fence->event, 0)));
}

pit_status pit_device_hand_over(pit_stream later, pit_stream earlier) {
  if (later == earlier) return PIT_OK;
  pit_fence fence = NULL;
  pit_status status = pit_fence_place(&fence, earlier);
  if (status == PIT_OK && fence) status = join(later, fence);
  pit_fence_destroy(fence);
  return status;
}
