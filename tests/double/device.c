/* Devices: their number, attributes and peers. */
#include "runtime.h"

static bool peers[DOUBLE_MAX_DEVICES][DOUBLE_MAX_DEVICES];

static bool exists(int device) { return device >= 0 && device < double_settings.device_count; }

bool peer_is_enabled(int device, int peer) { return peers[device][peer]; }

/* A context's number is 0 until it is made, and again after a reset. */
static unsigned long long context_ids[DOUBLE_MAX_DEVICES];
static _Thread_local bool has_context;

void bind_context(void) {
  static unsigned long long last_id;
  if (context_ids[runtime_device] == 0) context_ids[runtime_device] = ++last_id;
  has_context = true;
}

static int cuCtxGetId(void *context, unsigned long long *id) {
  enum { INVALID_CONTEXT = 201, CONTEXT_IS_DESTROYED = 709 };
  BEGIN(false);
  if (context || !has_context) return INVALID_CONTEXT;
  if (context_ids[runtime_device] == 0) return CONTEXT_IS_DESTROYED;
  *id = context_ids[runtime_device];
  return 0;
}

/* Nothing reads a tensor map here, so it only has to be written. */
static int cuTensorMapEncodeTiled(void *map, int data_type, uint32_t rank, void *data,
                                  const uint64_t *extents, const uint64_t *strides,
                                  const uint32_t *tile, const uint32_t *steps, int interleave,
                                  int swizzle, int promotion, int fill) {
  (void)data_type, (void)rank, (void)data, (void)extents, (void)strides, (void)tile, (void)steps;
  (void)interleave, (void)swizzle, (void)promotion, (void)fill;
  memset(map, GARBAGE, 128);
  return 0;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **function, unsigned version,
                                             unsigned long long flags, void *result) {
  BEGIN_OR_FAIL();
  void (*found)(void) = NULL;
  if (strcmp(symbol, "cuCtxGetId") == 0) found = (void (*)(void))cuCtxGetId;
  if (strcmp(symbol, "cuTensorMapEncodeTiled") == 0) found = (void (*)(void))cuTensorMapEncodeTiled;
  if (!found || version < 12000 || flags != cudaEnableDefault || result)
    runtime_violation("this use of %s is not modelled", symbol);
  memcpy(function, &found, sizeof found);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
  BEGIN(false);
  if (!injected) *count = double_settings.device_count;
  return injected;
}

cudaError_t cudaGetDevice(int *device) {
  BEGIN(false);
  if (!injected) *device = runtime_device;
  return injected;
}

cudaError_t cudaSetDevice(int device) {
  BEGIN(false);
  TRY(injected);
  REQUIRE(exists(device), cudaErrorInvalidDevice);
  runtime_device = device;
  bind_context();
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
  BEGIN(true);
  TRY(check_device_wait(runtime_device));
  runtime_counters.waits++;
  finish_device(runtime_device);
  trim_pools(runtime_device);
  return injected;
}

cudaError_t cudaDeviceReset(void) {
  BEGIN_OR_FAIL();
  finish_device(runtime_device);
  reset_queues(runtime_device);
  reset_memory(runtime_device);
  reset_pools(runtime_device);
  reset_kernels(runtime_device);
  context_ids[runtime_device] = 0;
  for (int peer = 0; peer < DOUBLE_MAX_DEVICES; peer++)
    peers[runtime_device][peer] = peers[peer][runtime_device] = false;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  BEGIN_OR_FAIL();
  REQUIRE(exists(device), cudaErrorInvalidDevice);
  switch (attribute) {
  case cudaDevAttrMaxPitch: *value = (int)double_settings.max_pitch_bytes; break;
  case cudaDevAttrMultiProcessorCount: *value = 4; break;
  case cudaDevAttrL2CacheSize: *value = 1 << 20; break;
  case cudaDevAttrComputeCapabilityMajor: *value = double_settings.compute_capability; break;
  case cudaDevAttrConcurrentManagedAccess:
    *value = double_settings.concurrent_managed_access;
    break;
  case cudaDevAttrMaxSharedMemoryPerBlockOptin: *value = MAX_SHARED_BYTES; break;
  case cudaDevAttrMemoryPoolsSupported: *value = double_settings.memory_pools; break;
  default: return texture_attribute(value, attribute);
  }
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  BEGIN_OR_FAIL();
  REQUIRE(exists(device) && exists(peer), cudaErrorInvalidDevice);
  *can = double_settings.peer_access && device != peer;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  BEGIN_OR_FAIL();
  TRY(check_unsafe_call());
  REQUIRE(flags == 0, cudaErrorInvalidValue);
  REQUIRE(exists(peer) && peer != runtime_device, cudaErrorInvalidDevice);
  REQUIRE(double_settings.peer_access, cudaErrorPeerAccessUnsupported);
  REQUIRE(!peers[runtime_device][peer], cudaErrorPeerAccessAlreadyEnabled);
  peers[runtime_device][peer] = true;
  return cudaSuccess;
}
