/** @file
 *  Facts and hints that the library's kernels share with those built from these headers. */
#ifndef NDPITCH_INDEX_GPU_H
#define NDPITCH_INDEX_GPU_H

#include <ndpitch/index/base.h>

/** The unit in which a GPU's caches read and write its memory. */
enum { PIT_SECTOR_BYTES = 32 };

#ifdef __CUDA_ARCH__
#define PIT_NO_UNROLL _Pragma("unroll 1")
#else
#define PIT_NO_UNROLL
#endif

/* A sector that is written in part must be read from memory. Asking for it early is much faster
 * than leaving that to the cache. */
PIT_INDEX_FUNCTION void pit_prefetch(const char *address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#else
  (void)address;
#endif
}

#endif
