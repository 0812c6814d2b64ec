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
  PIT_TRY(PIT_CUDA(cudaStreamSynchronize(lane->stream)));
  return PIT_CUDA(cudaFree(memory));
}

pit_status pit_scratch_take(char **memory, int64_t size_bytes, int device, pit_stream stream) {
  PIT_IN_LANE(device, &stream, pit_pool_take((void **)memory, size_bytes, &lane));
}

pit_status pit_scratch_return(char *memory, int device, pit_stream stream) {
  PIT_IN_LANE(device, &stream, pit_pool_return(memory, &lane));
}
