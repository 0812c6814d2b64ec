/* Tensor maps in a build without CUDA. */
#include "array/error.h"
#include "device/tensor_map.h"

pit_status pit_device_encode_tensor_map(struct CUtensorMap_st *out, const pit_tensor_plan *plan,
                                        int device) {
  (void)out, (void)plan, (void)device;
  return pit_fail(PIT_ERROR_NO_DEVICE, "tensor maps need a build of ndpitch with CUDA");
}
