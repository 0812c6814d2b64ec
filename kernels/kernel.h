/* The boundary between the C runtime and the kernels. */
#ifndef PIT_KERNELS_KERNEL_H
#define PIT_KERNELS_KERNEL_H

/* A kernel takes one struct by value, and is written as a function
 *
 *   bool body(const Arguments *arguments, pit_thread at, uint32_t phase, int variant)
 *
 * that never waits for another thread. Phases count from 0. Between two of them lies a barrier,
 * which registers do not cross. The body returns whether another phase follows, the same in every
 * thread of a block. On the GPU a loop adds __syncthreads(); the test double runs the same body
 * on the CPU, thread by thread.
 *
 * PIT_KERNELS lists X(name, Arguments, body, variant) for each kernel. */
#include "kernel_list.h"

typedef enum {
#define PIT_KERNEL_ID(name, Arguments, body, variant) PIT_KERNEL_##name,
  PIT_KERNELS(PIT_KERNEL_ID)
#undef PIT_KERNEL_ID
      PIT_KERNEL_COUNT
} pit_kernel;

#ifdef __cplusplus
extern "C"
#endif
    /* The function to hand to cudaLaunchKernel. */
    const void *
    pit_kernel_function(pit_kernel kernel);

#endif
