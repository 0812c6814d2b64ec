#include "array/error.h"
#include "device/processors.h"

pit_status pit_device_processors(int *count, int device) {
  *count = 0;
  return pit_fail(PIT_ERROR_NO_DEVICE, "this needs GPU %d, but ndpitch was built without CUDA",
                  device);
}
