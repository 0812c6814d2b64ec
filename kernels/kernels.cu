/* Turns each kernel body into a CUDA kernel. */
#include "kernel.h"

/* Lets a body index its arguments where they lie, without a copy for each thread. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define IN_PLACE
#else
#define IN_PLACE __grid_constant__
#endif

#define DEFINE_KERNEL(name, Arguments, body, variant)                                              \
  static_assert(sizeof(Arguments) <= 4096, "older drivers take 4 KiB of parameters");              \
  static __global__ void pit_##name(const IN_PLACE Arguments arguments) {                          \
    extern __shared__ __align__(128) unsigned char shared[];                                       \
    const pit_thread at = {blockIdx.x, threadIdx.x, gridDim.x, blockDim.x, shared};                \
    for (uint32_t phase = 0; body(&arguments, at, phase, variant); phase++) __syncthreads();       \
  }
PIT_KERNELS(DEFINE_KERNEL)

const void *pit_kernel_function(pit_kernel kernel) {
#define ADDRESS(name, Arguments, body, variant) reinterpret_cast<const void *>(pit_##name),
  static const void *const functions[] = {PIT_KERNELS(ADDRESS)};
  return functions[kernel];
}
