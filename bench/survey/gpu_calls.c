/* Calls that only a build with CUDA can make: symbols and tensor maps. */
#include "survey.h"

#include "bench_gpu.h"

#include <cuda.h>
#include <ndpitch/symbols.h>
#include <ndpitch/tensor_map.h>

/* In symbol.cu. It looks the variable up, as PIT_PUBLISH and PIT_WRAP_SYMBOL do each time. */
pit_symbol constant_symbol(const void **for_cuda);

static void use_symbol(setting *at, const void *details) {
  (void)details;
  const void *symbol;
  size_t size_bytes = constant_symbol(&symbol).size_bytes;
  pit_dims shape = PIT_DIMS(size_bytes / sizeof(float));
  pit_array variable, value = dense_operand(at, SOURCE, PIT_F32, shape);
  PIT_CHECK(pit_wrap_symbol(&variable, constant_symbol(&symbol), PIT_F32, shape));
  expect_copy(&variable, &value);
  TIME (at, 0) PIT_CHECK(pit_publish(constant_symbol(&symbol), value.data, at->stream));
  TIME_PEER (at, "cudaMemcpyToSymbol")
    BENCH_CUDA(cudaMemcpyToSymbolAsync(symbol, value.data, size_bytes, 0, cudaMemcpyHostToDevice,
                                       at->stream));
  TIME_CALL(at, "call PIT_WRAP_SYMBOL",
            pit_wrap_symbol(&variable, constant_symbol(&symbol), PIT_F32, shape));
}

static void make_tensor_map(setting *at, const void *details) {
  (void)details;
  int major;
  BENCH_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  if (major < 9 || CUDART_VERSION < 12050) return;
  pit_array image = operand_of(at, SOURCE, PIT_F32, PIT_DIMS(5, 128), NULL);
  _Alignas(128) CUtensorMap ours, theirs;
  TIME (at, 0) PIT_CHECK(pit_tensor_map(&ours, &image, PIT_DIMS(4, 32), NULL));
  __typeof__(cuTensorMapEncodeTiled) *encode;
  *(void **)&encode = driver_function("cuTensorMapEncodeTiled");
  TIME_PEER (at, "cuTensorMapEncodeTiled")
    if (encode(&theirs, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, image.data, (cuuint64_t[]){128, 5},
               (cuuint64_t[]){(cuuint64_t)image.stride_bytes[0]}, (cuuint32_t[]){32, 4},
               (cuuint32_t[]){1, 1}, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
      bench_fail("cuTensorMapEncodeTiled failed");
}

const entry gpu_call_entries[] = {
    {"call PIT_PUBLISH", use_symbol, UP, KB, NULL},
    {"call tensor_map", make_tensor_map, ON_DEVICE, KB, NULL},
    {0},
};
