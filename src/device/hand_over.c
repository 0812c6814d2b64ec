#include "device/hand_over.h"

#include "device/lane.h"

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
