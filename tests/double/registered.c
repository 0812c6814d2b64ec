/* The caller's own memory, page-locked. */
#include "runtime.h"

/* A pinned allocation whose data is the caller's; its own block is empty. */
cudaError_t cudaHostRegister(void *memory, size_t size, unsigned flags) {
  BEGIN_OR_FAIL();
  bind_context();
  TRY(check_unsafe_call());
  REQUIRE(memory && size > 0 && flags <= cudaHostRegisterPortable, cudaErrorInvalidValue);
  if (find_allocation(memory)) runtime_violation("%p is known to CUDA already", memory);
  allocation *pinned;
  TRY(new_allocation(&pinned, DOUBLE_PINNED, runtime_device, 0));
  pinned->data = memory;
  pinned->size_bytes = size;
  runtime_counters.live_bytes[DOUBLE_PINNED] += (int64_t)size;
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *memory) {
  BEGIN(true);
  TRY(check_unsafe_call());
  allocation *pinned = find_allocation(memory);
  if (!pinned || pinned->data != memory) runtime_violation("%p was not registered", memory);
  delete_allocation(pinned);
  return injected;
}
