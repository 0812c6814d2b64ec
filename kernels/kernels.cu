/* The kernels that move data. */
#include "define.h"

#define DEFINE_KERNEL(name, Arguments, body, variant)                                              \
  PIT_DEFINE_KERNEL(name, Arguments, body, variant, )
PIT_MOVE_KERNELS(DEFINE_KERNEL)

const void *pit_kernel_function(pit_kernel kernel) {
  static const void *const functions[] = {PIT_MOVE_KERNELS(PIT_KERNEL_ADDRESS)};
  const int count = sizeof functions / sizeof functions[0];
  return kernel < count ? functions[kernel] : pit_reduce_function(kernel - count);
}
