#include "device/context.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
  uint64_t id;
  cudaStream_t stream;
  cudaMemPool_t pool;
  bool pool_sought;
} context;

static context contexts[PIT_MAX_DEVICES];
static _Atomic uint64_t latest_ids[PIT_MAX_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

#if CUDART_VERSION >= 12050
/* The driver numbers contexts, and never uses a number again. */
static pit_status ask_driver(unsigned long long *id, pit_lane *lane) {
  typedef int (*get_id)(void *context, unsigned long long *id);
  static _Atomic(get_id) known;
  get_id get = known;
  if (get && get(NULL, id) == 0) return PIT_OK;
  PIT_TRY(pit_lane_relax(lane));
  if (!get) {
    PIT_TRY(PIT_CUDA(cudaGetDriverEntryPointByVersion("cuCtxGetId", (void **)&get, 12000,
                                                      cudaEnableDefault, NULL)));
    if (!get) return pit_fail(PIT_ERROR_CUDA, "the driver has no cuCtxGetId");
    known = get;
  }
  if (get(NULL, id) == 0) return PIT_OK;
  PIT_TRY(PIT_CUDA(cudaFree(NULL))); /* Gives this thread a context. */
  int result = get(NULL, id);
  return result == 0 ? PIT_OK : pit_fail(PIT_ERROR_CUDA, "cuCtxGetId: error %d", result);
}
#else
static pit_status ask_driver(unsigned long long *id, pit_lane *lane) {
  (void)lane;
  *id = 0;
  return PIT_OK;
}
#endif

static pit_status identify(uint64_t *id, pit_lane *lane) {
  unsigned long long drivers_id;
  PIT_TRY(ask_driver(&drivers_id, lane));
  *id = drivers_id + 1;
  if (latest_ids[lane->device] == *id) return PIT_OK;
  /* Before any new allocation can take the address of one that a reset freed. */
  pit_registry_note_reset(lane->device, *id);
  latest_ids[lane->device] = *id;
  return PIT_OK;
}

pit_status pit_context_id(uint64_t *id, pit_lane *lane) {
  PIT_TRY(pit_lane_relax(lane));
  return identify(id, lane);
}

/* Every launch comes here, so it takes no lock. Threads may load side by side. */
pit_status pit_context_kernels(int *ptx_version, pit_lane *lane) {
  static _Atomic uint64_t loaded_ids[PIT_MAX_DEVICES];
  static atomic_int ptx_versions[PIT_MAX_DEVICES];
  uint64_t id;
  PIT_TRY(identify(&id, lane));
  if (loaded_ids[lane->device] != id) {
    struct cudaFuncAttributes attributes;
    for (pit_kernel kernel = 0; kernel < PIT_KERNEL_COUNT; kernel++)
      PIT_TRY(pit_named("loading the kernels, which takes some free GPU memory",
                        PIT_CUDA(cudaFuncGetAttributes(&attributes, pit_kernel_function(kernel)))));
    ptx_versions[lane->device] = attributes.ptxVersion;
    loaded_ids[lane->device] = id;
  }
  *ptx_version = ptx_versions[lane->device];
  return PIT_OK;
}

pit_status pit_device_load_kernels(int device) {
  PIT_IN_LANE(device, NULL, pit_context_kernels(&(int){0}, &lane));
}

bool pit_context_was_used(int device) { return latest_ids[device] != 0; }

/* CUDA refuses a wait for the device while any thread captures a graph, and spoils that graph. */
static pthread_rwlock_t captures = PTHREAD_RWLOCK_INITIALIZER;
static _Thread_local int own_captures;
static _Thread_local bool missed_wait;

void pit_context_begin_capture(void) {
  if (own_captures++ > 0) return;
  pthread_rwlock_wrlock(&captures);
  missed_wait = false;
}

static pit_status refuse_wait(void) {
  missed_wait = true;
  return pit_fail(PIT_ERROR_CAPTURE,
                  "a stream is being captured, and a graph cannot hold a wait for the device");
}

pit_status pit_context_end_capture(void) {
  if (--own_captures == 0) pthread_rwlock_unlock(&captures);
  return missed_wait ? refuse_wait() : PIT_OK;
}

pit_status pit_context_wait(void) {
  /* The legacy stream tells of a blocking stream's capture. Of any other, CUDA tells only by
   * refusing the wait. */
  enum cudaStreamCaptureStatus unused;
  if (own_captures > 0 ||
      cudaStreamIsCapturing(cudaStreamLegacy, &unused) == cudaErrorStreamCaptureImplicit)
    return refuse_wait();
  pthread_rwlock_rdlock(&captures);
  pit_status status = PIT_CUDA(cudaDeviceSynchronize());
  pthread_rwlock_unlock(&captures);
  return status;
}

/* Runs `action` on the lane's context, under the lock, and gives a copy of the result. */
static pit_status visit(context *result, pit_lane *lane, pit_status (*action)(context *, int)) {
  uint64_t id;
  PIT_TRY(pit_context_id(&id, lane));
  pthread_mutex_lock(&lock);
  context *kept = &contexts[lane->device];
  if (kept->id != id) *kept = (context){.id = id};
  pit_status status = action(kept, lane->device);
  *result = *kept;
  pthread_mutex_unlock(&lock);
  return status;
}

static pit_status make_stream(context *kept, int device) {
  (void)device;
  cudaStream_t stream = kept->stream;
  if (!stream) PIT_TRY(PIT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)));
  kept->stream = stream;
  return PIT_OK;
}

pit_status pit_context_stream(cudaStream_t *stream, pit_lane *lane) {
  context found;
  PIT_TRY(visit(&found, lane, make_stream));
  *stream = found.stream;
  return PIT_OK;
}

static pit_status make_pool(context *kept, int device) {
  if (kept->pool_sought) return PIT_OK;
  int supported = 0;
  PIT_TRY(PIT_CUDA(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device)));
  if (supported && !kept->pool) {
    struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                          .location = {.type = cudaMemLocationTypeDevice}};
    properties.location.id = device;
    cudaMemPool_t pool;
    PIT_TRY(PIT_CUDA(cudaMemPoolCreate(&pool, &properties)));
    kept->pool = pool;
  }
  uint64_t keep_bytes = UINT64_MAX; /* By default a pool empties at every synchronisation. */
  if (supported)
    PIT_TRY(PIT_CUDA(
        cudaMemPoolSetAttribute(kept->pool, cudaMemPoolAttrReleaseThreshold, &keep_bytes)));
  kept->pool_sought = true;
  return PIT_OK;
}

pit_status pit_context_pool(cudaMemPool_t *pool, pit_lane *lane) {
  context found;
  PIT_TRY(visit(&found, lane, make_pool));
  *pool = found.pool;
  return PIT_OK;
}

static pit_status trim_pool(context *kept, int device) {
  (void)device;
  return kept->pool ? PIT_CUDA(cudaMemPoolTrimTo(kept->pool, 0)) : PIT_OK;
}

pit_status pit_context_trim(pit_lane *lane) {
  context found;
  return visit(&found, lane, trim_pool);
}

bool pit_context_make_room(pit_lane *lane) {
  context found;
  return visit(&found, lane, trim_pool) == PIT_OK && found.pool && pit_context_wait() == PIT_OK &&
         pit_context_trim(lane) == PIT_OK;
}
