/* Turns a kernel body into a CUDA kernel. */
#ifndef PIT_KERNELS_DEFINE_H
#define PIT_KERNELS_DEFINE_H

#include "kernel.h"

/* Lets a body index its arguments where they lie, without a copy for each thread. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define PIT_IN_PLACE
#else
#define PIT_IN_PLACE __grid_constant__
#endif

/* `bounds` is a __launch_bounds__, or empty. */
#define PIT_DEFINE_KERNEL(name, Arguments, body, variant, bounds)                                  \
  static_assert(sizeof(Arguments) <= 4096, "older drivers take 4 KiB of parameters");              \
  static __global__ void bounds pit_##name(const PIT_IN_PLACE Arguments arguments) {               \
    extern __shared__ __align__(128) unsigned char shared[];                                       \
    const pit_thread at = {blockIdx.x, threadIdx.x, gridDim.x, blockDim.x, shared};                \
    for (uint32_t phase = 0; body(&arguments, at, phase, variant); phase++) __syncthreads();       \
  }

#define PIT_KERNEL_ADDRESS(name, Arguments, body, variant)                                         \
  reinterpret_cast<const void *>(pit_##name),

/* In the order of PIT_REDUCE_KERNELS. */
extern "C" const void *pit_reduce_function(int number);

#endif
