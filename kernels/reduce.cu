/* The kernels that reduce. Only they need CUB, which is slow to compile. */
#define PIT_WITH_CUB
#include "define.h"

constexpr int resident_blocks(int variant) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
  if (PIT_RESIDENT_BLOCKS(variant) > 4) return 4; /* Its multiprocessors hold 1024 threads. */
#endif
  return PIT_RESIDENT_BLOCKS(variant);
}

#define DEFINE_KERNEL(name, Arguments, body, variant)                                              \
  PIT_DEFINE_KERNEL(name, Arguments, body, variant,                                                \
                    __launch_bounds__(PIT_REDUCE_THREADS, resident_blocks(variant)))
PIT_REDUCE_KERNELS(DEFINE_KERNEL)

const void *pit_reduce_function(int number) {
  static const void *const functions[] = {PIT_REDUCE_KERNELS(PIT_KERNEL_ADDRESS)};
  return functions[number];
}
