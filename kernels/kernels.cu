/* The kernels that move data. */
#include "define.h"

/* Launch bounds, of which 0 sets none. */
struct bounds {
  int most_threads, fewest_blocks;
};

template <typename Arguments> constexpr bool is_tile = false;
template <> constexpr bool is_tile<pit_tile_arguments> = true;

/* Where a multiprocessor holds 2048 threads, tiles need them all, and one register more than 32
 * would cost a quarter. Joining records gains more from 40, which keep its loads in flight. */
template <typename Arguments> constexpr bounds bounds_of([[maybe_unused]] pit_kernel kernel) {
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
  if (is_tile<Arguments>) return {512, 4};
  if (kernel == PIT_KERNEL_JOIN_RECORDS) return {256, 6};
#endif
  return {0, 0};
}

#define DEFINE_KERNEL(name, Arguments, body, variant)                                              \
  PIT_DEFINE_KERNEL(name, Arguments, body, variant,                                                \
                    __launch_bounds__(bounds_of<Arguments>(PIT_KERNEL_##name).most_threads,        \
                                      bounds_of<Arguments>(PIT_KERNEL_##name).fewest_blocks))
PIT_MOVE_KERNELS(DEFINE_KERNEL)

const void *pit_kernel_function(pit_kernel kernel) {
  static const void *const functions[] = {PIT_MOVE_KERNELS(PIT_KERNEL_ADDRESS)};
  const int count = sizeof functions / sizeof functions[0];
  return kernel < count ? functions[kernel] : pit_reduce_function(kernel - count);
}
