#include "device/pool.h"

#include "device/context.h"

pit_status pit_pool_take(void **memory, int64_t size_bytes, pit_lane *lane) {
  cudaMemPool_t pool;
  PIT_TRY(pit_context_pool(&pool, lane));
  if (pool)
    return PIT_CUDA(cudaMallocFromPoolAsync(memory, (size_t)size_bytes, pool, lane->stream));
  PIT_TRY(pit_lane_refuse_capture(lane, "an allocation on a GPU without memory pools"));
  return PIT_CUDA(cudaMalloc(memory, (size_t)size_bytes));
}

pit_status pit_pool_return(void *memory, pit_lane *lane) {
  cudaMemPool_t pool;
  PIT_TRY(pit_context_pool(&pool, lane));
  if (pool) return PIT_CUDA(cudaFreeAsync(memory, lane->stream));
  pit_status waited = PIT_CUDA(cudaStreamSynchronize(lane->stream));
  if (waited != PIT_ERROR_CAPTURE) PIT_TRY(PIT_CUDA(cudaFree(memory)));
  return waited;
}

pit_status pit_scratch_take(char **memory, int64_t size_bytes, int device, pit_stream stream) {
  PIT_IN_LANE(device, &stream, pit_pool_take((void **)memory, size_bytes, &lane));
}

static pit_status return_at_once(char *memory, int device) {
  PIT_IN_LANE(device, NULL, pit_pool_return(memory, &lane));
}

pit_status pit_scratch_return(char *memory, int device, pit_stream stream) {
  pit_lane lane;
  pit_status entered = pit_lane_enter(&lane, device, &stream);
  if (entered == PIT_OK) return pit_lane_leave(&lane, pit_pool_return(memory, &lane));
  /* Where the stream cannot be used, a wait takes the place of its order. */
  if (pit_lane_leave(&lane, entered) != PIT_ERROR_CAPTURE &&
      pit_device_drain(device) != PIT_ERROR_CAPTURE)
    return_at_once(memory, device);
  return entered;
}
