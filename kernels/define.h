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

/* From sm_90 on, a kernel may start while the one before it in the stream still runs (see
 * device/launch.c). It must come here before it touches global memory. */
static __device__ __forceinline__ void pit_await_turn() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* The first phase that touches global memory. */
template <typename Arguments> constexpr uint32_t pit_first_global_phase = 0;
template <> constexpr uint32_t pit_first_global_phase<pit_tile_arguments> = 1;
template <> constexpr uint32_t pit_first_global_phase<pit_weave_arguments> = 1;

/* `bounds` is a __launch_bounds__, or empty. */
#define PIT_DEFINE_KERNEL(name, Arguments, body, variant, bounds)                                  \
  static_assert(sizeof(Arguments) <= 4096, "older drivers take 4 KiB of parameters");              \
  static __global__ void bounds pit_##name(const PIT_IN_PLACE Arguments arguments) {               \
    extern __shared__ __align__(128) unsigned char shared[];                                       \
    const pit_thread at = {blockIdx.x, threadIdx.x, gridDim.x, blockDim.x, shared};                \
    uint32_t phase = 0;                                                                            \
    for (; phase != pit_first_global_phase<Arguments>; phase++) {                                  \
      body(&arguments, at, phase, variant);                                                        \
      __syncthreads();                                                                             \
    }                                                                                              \
    pit_await_turn();                                                                              \
    for (; body(&arguments, at, phase, variant); phase++) __syncthreads();                         \
  }

#define PIT_KERNEL_ADDRESS(name, Arguments, body, variant)                                         \
  reinterpret_cast<const void *>(pit_##name),

/* In the order of PIT_REDUCE_KERNELS. */
extern "C" const void *pit_reduce_function(int number);

#endif
