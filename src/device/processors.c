#include "device/processors.h"

#include "device/lane.h"

pit_status pit_device_processors(int *count, int device) {
  PIT_IN_LANE(device, NULL,
              PIT_CUDA(cudaDeviceGetAttribute(count, cudaDevAttrMultiProcessorCount, device)));
}
