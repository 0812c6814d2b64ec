/* Stream-ordered memory, which exists only between its two places in a stream. */
#include "runtime.h"

struct CUmemPoolHandle_st {
  cudaMemPool_t next;
  int device;
  uint64_t idle_bytes, threshold_bytes;
  bool destroyed;
};

static cudaMemPool_t all_pools;

static cudaMemPool_t live(cudaMemPool_t pool) {
  if (!pool || pool->destroyed) runtime_violation("a pool was used that does not exist");
  return pool;
}

static void set_idle(cudaMemPool_t pool, uint64_t idle_bytes) {
  runtime_counters.pool_idle_bytes += (int64_t)idle_bytes - (int64_t)pool->idle_bytes;
  pool->idle_bytes = idle_bytes;
}

static void trim(cudaMemPool_t pool, uint64_t keep_bytes) {
  if (pool->idle_bytes > keep_bytes) set_idle(pool, keep_bytes);
}

static void destroy(cudaMemPool_t pool) {
  trim(pool, 0);
  pool->destroyed = true;
}

void trim_pools(int device) {
  for (cudaMemPool_t pool = all_pools; pool; pool = pool->next)
    if (pool->device == device) trim(pool, pool->threshold_bytes);
}

void reset_pools(int device) {
  for (cudaMemPool_t pool = all_pools; pool; pool = pool->next)
    if (pool->device == device) destroy(pool);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties) {
  BEGIN_OR_FAIL();
  int device = properties->location.id;
  TRY(check_unsafe_call());
  REQUIRE(double_settings.memory_pools, cudaErrorNotSupported);
  REQUIRE(properties->allocType == cudaMemAllocationTypePinned &&
              properties->location.type == cudaMemLocationTypeDevice && device >= 0 &&
              device < double_settings.device_count,
          cudaErrorInvalidValue);
  *pool = new_zeroed(sizeof **pool);
  **pool = (struct CUmemPoolHandle_st){.next = all_pools, .device = device};
  all_pools = *pool;
  return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  BEGIN(true);
  destroy(live(pool));
  return injected;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void *value) {
  BEGIN_OR_FAIL();
  REQUIRE(attribute == cudaMemPoolAttrReleaseThreshold, cudaErrorInvalidValue);
  memcpy(&live(pool)->threshold_bytes, value, sizeof(uint64_t));
  return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep_bytes) {
  BEGIN(true);
  trim(live(pool), keep_bytes);
  return injected;
}

/* A graph's memory stays, since the graph may run again. */
void release_pooled(allocation *memory) {
  memory->usable = false;
  if (memory->in_graph) return;
  if (!memory->pool->destroyed)
    set_idle(memory->pool, memory->pool->idle_bytes + memory->size_bytes);
  delete_allocation(memory);
}

static void run_allocate(void *arguments, int device) {
  (void)device;
  allocation *memory = *(allocation **)arguments;
  memory->usable = true;
  memset(open_memory(memory->data, memory->size_bytes)->data, GARBAGE, memory->size_bytes);
}

static void run_free(void *arguments, int device) {
  (void)device;
  allocation *memory = find_allocation(*(void **)arguments);
  if (!memory || !memory->usable) runtime_violation("pooled memory was freed twice, or too early");
  release_pooled(memory);
}

cudaError_t cudaMallocFromPoolAsync(void **memory, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  BEGIN_OR_FAIL();
  queue *order = find_queue(stream);
  allocation *made = NULL;
  *memory = NULL;
  if (size == 0) return cudaSuccess;
  TRY(check_legacy_use(order));
  TRY(new_allocation(&made, DOUBLE_POOLED, live(pool)->device, size));
  made->pool = pool;
  made->in_graph = order->capture != NULL;
  if (made->in_graph)
    runtime_counters.live_bytes[DOUBLE_POOLED] -= (int64_t)size;
  else
    trim(pool, pool->idle_bytes > size ? pool->idle_bytes - size : 0);
  *memory = made->data;
  return runtime_enqueue(order, new_work(run_allocate, &made, sizeof(allocation *)));
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream) {
  BEGIN(true);
  queue *order = find_queue(stream);
  if (!memory) return injected;
  const allocation *found = find_allocation(memory);
  if (!found || found->data != memory || !found->pool)
    runtime_violation("%p did not come from a pool", memory);
  REQUIRE(!order->capture || found->in_graph, cudaErrorInvalidValue);
  TRY(runtime_enqueue(order, new_work(run_free, &memory, sizeof memory)));
  return injected;
}
