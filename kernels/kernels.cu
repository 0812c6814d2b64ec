/* The kernels that move data. */
#include "define.h"

/* Launch bounds, of which 0 sets none. Where a multiprocessor holds 2048 threads, tiles and weaves
 * need them all, and one register more than 32 would cost a quarter. So does joining records, which
 * waits for memory at each narrow column. The other kernels for records would spill from fewer
 * than 40, or 48 if they move rows. */
struct launch_bounds {
  int threads, blocks;
};
template <typename Arguments, pit_kernel kernel> constexpr launch_bounds bounds = {0, 0};
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
template <pit_kernel kernel> constexpr launch_bounds bounds<pit_tile_arguments, kernel> = {512, 4};
template <pit_kernel kernel> constexpr launch_bounds bounds<pit_weave_arguments, kernel> = {512, 4};
template <pit_kernel kernel> constexpr launch_bounds bounds<pit_wide_arguments, kernel> = {256, 6};
template <pit_kernel kernel>
constexpr launch_bounds bounds<pit_records_arguments, kernel> =
    kernel == PIT_KERNEL_JOIN_RECORDS  ? launch_bounds{256, 8}
    : kernel == PIT_KERNEL_RECORD_ROWS ? launch_bounds{256, 5}
    : kernel == PIT_KERNEL_GATHER_RECORDS || kernel == PIT_KERNEL_SCATTER_RECORDS
        ? launch_bounds{PIT_LIST_THREADS, 3}
        : launch_bounds{256, 6};
#endif

#define DEFINE_KERNEL(name, Arguments, body, variant)                                              \
  PIT_DEFINE_KERNEL(name, Arguments, body, variant,                                                \
                    __launch_bounds__((bounds<Arguments, PIT_KERNEL_##name>.threads),              \
                                      (bounds<Arguments, PIT_KERNEL_##name>.blocks)))
PIT_MOVE_KERNELS(DEFINE_KERNEL)

const void *pit_kernel_function(pit_kernel kernel) {
  static const void *const functions[] = {PIT_MOVE_KERNELS(PIT_KERNEL_ADDRESS)};
  const int count = sizeof functions / sizeof functions[0];
  return kernel < count ? functions[kernel] : pit_reduce_function(kernel - count);
}
