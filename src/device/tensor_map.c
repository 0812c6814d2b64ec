#include "device/tensor_map.h"

#include "device/context.h"

#include <string.h>

#if CUDART_VERSION >= 12050
typedef int (*encode_tiled)(void *map, int data_type, uint32_t rank, void *data,
                            const uint64_t *extent, const uint64_t *outer_stride_bytes,
                            const uint32_t *tile, const uint32_t *step, int interleave, int swizzle,
                            int l2_promotion, int fill);

static pit_status check_gpu(const pit_tensor_plan *plan, int device) {
  int major = 0, shared_bytes = 0;
  PIT_TRY(PIT_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device)));
  if (major < 9)
    return pit_fail(PIT_ERROR_NO_DEVICE, "expected compute capability 9 or later, found %d", major);
  PIT_TRY(PIT_CUDA(
      cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device)));
  uint64_t tile_bytes = plan->stride_bytes[0];
  for (uint32_t axis = 0; axis < plan->rank; axis++) tile_bytes *= plan->tile[axis];
  if (tile_bytes <= (uint64_t)shared_bytes) return PIT_OK;
  return pit_fail(PIT_ERROR_OVERFLOW,
                  "tile: expected at most the %d bytes of shared memory, found %" PRIu64,
                  shared_bytes, tile_bytes);
}

static pit_status encode(struct CUtensorMap_st *out, const pit_tensor_plan *plan, pit_lane *lane) {
  PIT_TRY(check_gpu(plan, lane->device));
  uint64_t context; /* The driver needs this thread to have one. */
  PIT_TRY(pit_context_id(&context, lane));
  encode_tiled call = NULL;
  PIT_TRY(PIT_CUDA(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&call, 12000,
                                                    cudaEnableDefault, NULL)));
  if (!call) return pit_fail(PIT_ERROR_CUDA, "the driver has no cuTensorMapEncodeTiled");
  static const uint32_t steps[PIT_TENSOR_MAX_RANK] = {1, 1, 1, 1, 1};
  _Alignas(128) char map[128];
  int result =
      call(map, plan->data_type, plan->rank, plan->data, plan->extent, plan->stride_bytes + 1,
           plan->tile, steps, 0, plan->swizzle, plan->l2_promotion, plan->fill);
  if (result != 0) return pit_fail(PIT_ERROR_CUDA, "cuTensorMapEncodeTiled: error %d", result);
  memcpy(out, map, sizeof map);
  return PIT_OK;
}
#else
static pit_status encode(struct CUtensorMap_st *out, const pit_tensor_plan *plan, pit_lane *lane) {
  (void)out, (void)plan, (void)lane;
  return pit_fail(PIT_ERROR_CUDA, "expected a build with CUDA 12.5 or later, found %d",
                  CUDART_VERSION);
}
#endif

pit_status pit_device_encode_tensor_map(struct CUtensorMap_st *out, const pit_tensor_plan *plan,
                                        int device) {
  PIT_IN_LANE(device < 0 ? PIT_ANY_DEVICE : device, NULL, encode(out, plan, &lane));
}
