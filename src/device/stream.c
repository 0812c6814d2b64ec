/* Waiting for streams, and order between them. With no GPU there is nothing to wait for. */
#include "device/lane.h"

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

static pit_status place(const pit_lane *lane, pit_fence *fence) {
  if (!*fence) PIT_TRY(PIT_CUDA(cudaEventCreateWithFlags(fence, cudaEventDisableTiming)));
  return PIT_CUDA(cudaEventRecord(*fence, lane->stream));
}

pit_status pit_fence_place(pit_fence *fence, pit_stream stream) {
  if (pit_device_count() == 0) return PIT_OK;
  PIT_IN_LANE(PIT_ANY_DEVICE, &stream, place(&lane, fence));
}

static pit_status wait_for_fence(pit_lane *lane, pit_fence fence) {
  PIT_TRY(pit_lane_relax(lane));
  return PIT_CUDA(cudaEventSynchronize(fence));
}

pit_status pit_fence_wait(pit_fence fence) {
  if (!fence) return PIT_OK;
  PIT_IN_LANE(PIT_ANY_DEVICE, NULL, wait_for_fence(&lane, fence));
}

static pit_status destroy(pit_fence fence) {
  PIT_IN_LANE(PIT_ANY_DEVICE, NULL, PIT_CUDA(cudaEventDestroy(fence)));
}

void pit_fence_destroy(pit_fence fence) {
  if (fence) destroy(fence);
}

static pit_status join(pit_stream stream, pit_fence fence) {
  PIT_IN_LANE(PIT_ANY_DEVICE, &stream, PIT_CUDA(cudaStreamWaitEvent(lane.stream, fence, 0)));
}

pit_status pit_device_hand_over(pit_stream later, pit_stream earlier) {
  if (later == earlier || pit_device_count() == 0) return PIT_OK;
  pit_fence fence = NULL;
  pit_status status = pit_fence_place(&fence, earlier);
  if (status == PIT_OK) status = join(later, fence);
  pit_fence_destroy(fence);
  return status;
}
