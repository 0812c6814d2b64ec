#include "device/process.h"

#include "device/lane.h"

/* Outside a lane, which would put the old device back. */
pit_status pit_device_select(int device) { return PIT_CUDA(cudaSetDevice(device)); }

static pit_status pin(pit_lane *lane, void *memory, int64_t size_bytes) {
  PIT_TRY(pit_lane_relax(lane));
  return PIT_CUDA(cudaHostRegister(memory, (size_t)size_bytes, cudaHostRegisterPortable));
}

pit_status pit_device_pin(void *memory, int64_t size_bytes) {
  PIT_IN_LANE(PIT_ANY_DEVICE, NULL, pin(&lane, memory, size_bytes));
}

static pit_status unpin(pit_lane *lane, void *memory) {
  PIT_TRY(pit_lane_relax(lane));
  return PIT_CUDA(cudaHostUnregister(memory));
}

pit_status pit_device_unpin(void *memory) {
  PIT_IN_LANE(PIT_ANY_DEVICE, NULL, unpin(&lane, memory));
}
