/* What the examples that run on both the GPU and the CPU do about kernels. */
#ifndef EXAMPLES_LAUNCH_H
#define EXAMPLES_LAUNCH_H

#include <ndpitch/types.h>

#ifdef __CUDACC__
static inline pit_space best_space(void) { return pit_device_count() > 0 ? PIT_DEVICE : PIT_HOST; }

static inline void check_launch(void) {
  const cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) return;
  fprintf(stderr, "cannot launch a kernel: %s\n", cudaGetErrorString(error));
  exit(EXIT_FAILURE);
}
#else
static inline pit_space best_space(void) { return PIT_HOST; }
#endif

#endif
