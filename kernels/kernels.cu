/* The kernels that move data. */
#include "define.h"

/* Launch bounds, of which 0 sets none. Where a multiprocessor holds 2048 threads, tiles and weaves
 * need them all, and one register more than 32 would cost a quarter. So does joining records, which
 * waits for memory at each narrow column. The other kernels for records would spill from fewer
 * than 40. */
template <typename Arguments> constexpr int most_threads = 0;
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
template <> constexpr int most_threads<pit_tile_arguments> = 512;
template <> constexpr int most_threads<pit_records_arguments> = 256;
template <> constexpr int most_threads<pit_weave_arguments> = 512;
#endif
template <typename Arguments, pit_kernel kernel>
constexpr int fewest_blocks = most_threads<Arguments> == 512      ? 4
                              : most_threads<Arguments> == 0      ? 0
                              : kernel == PIT_KERNEL_JOIN_RECORDS ? 8
                                                                  : 6;

#define DEFINE_KERNEL(name, Arguments, body, variant)                                              \
  PIT_DEFINE_KERNEL(                                                                               \
      name, Arguments, body, variant,                                                              \
      __launch_bounds__(most_threads<Arguments>, (fewest_blocks<Arguments, PIT_KERNEL_##name>)))
PIT_MOVE_KERNELS(DEFINE_KERNEL)

const void *pit_kernel_function(pit_kernel kernel) {
  static const void *const functions[] = {PIT_MOVE_KERNELS(PIT_KERNEL_ADDRESS)};
  const int count = sizeof functions / sizeof functions[0];
  return kernel < count ? functions[kernel] : pit_reduce_function(kernel - count);
}
