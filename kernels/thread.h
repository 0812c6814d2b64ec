/* What every kernel body is written with, as C for the test double and as CUDA for the GPU. */
#ifndef PIT_KERNELS_THREAD_H
#define PIT_KERNELS_THREAD_H

#include <ndpitch/index/gpu.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define PIT_INLINE static __host__ __device__ __forceinline__
#else
#define PIT_INLINE static inline
#endif

#ifdef __CUDA_ARCH__
#define PIT_UNROLL _Pragma("unroll")
#else
#define PIT_UNROLL
#endif

enum { PIT_WARP_THREADS = 32 };

/* Where a thread is. Grids and blocks have one dimension. */
typedef struct {
  uint32_t block, thread;
  uint32_t blocks, threads;
  unsigned char *shared; /* the block's dynamic shared memory, aligned to 16 bytes */
} pit_thread;

#endif
