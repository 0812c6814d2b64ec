#include "kernels.h"

#include <cuda.h>

enum { MAX_TILE_BYTES = 8192 };

static __global__ void load(char *out, unsigned size_bytes, const __grid_constant__ CUtensorMap map,
                            int z, int y, int x) {
#if __CUDA_ARCH__ >= 900
  __shared__ alignas(1024) char tile[MAX_TILE_BYTES];
  __shared__ uint64_t arrival;
  const unsigned barrier = __cvta_generic_to_shared(&arrival), to = __cvta_generic_to_shared(tile);
  asm volatile("mbarrier.init.shared.b64 [%0], 1;\n"
               "fence.proxy.async;\n"
               "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;\n"
               "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
               "[%2], [%3, {%4, %5, %6}], [%0];" ::"r"(barrier),
               "r"(size_bytes), "r"(to), "l"(&map), "r"(x), "r"(y), "r"(z)
               : "memory");
  /* A wrong map would never deliver these bytes, so the wait is bounded. */
  unsigned done = 0;
  for (const long long start = clock64(); !done && clock64() - start < 1000000000;)
    asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0;"
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(barrier)
                 : "memory");
  if (!done) __trap();
  for (unsigned i = 0; i < size_bytes; i++) out[i] = tile[i];
#else
  __trap();
#endif
}

void load_tile(void *host, int size_bytes, const CUtensorMap *map, pit_dims corner) {
  char *out;
  if (size_bytes > MAX_TILE_BYTES || cudaMalloc(&out, size_bytes) != cudaSuccess) abort();
  load<<<1, 1>>>(out, size_bytes, *map, corner.at[0], corner.at[1], corner.at[2]);
  if (cudaGetLastError() || cudaMemcpy(host, out, size_bytes, cudaMemcpyDeviceToHost)) abort();
  cudaFree(out);
}
