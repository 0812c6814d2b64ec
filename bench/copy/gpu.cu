#include "gpu.h"

#include "bench_gpu.h"
#include "pattern.h"

namespace {

constexpr int block_threads = 256;
/* Enough to fill any GPU; the threads loop over the rest. */
constexpr int check_blocks = 8192;

__device__ unsigned long long fault_count;

__global__ void check_kernel(const __grid_constant__ copy_case item, uint8_t *arena,
                             int64_t count) {
  unsigned long long wrong = 0;
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    wrong += check_elements(&item, arena, (uint32_t)i, (uint32_t)i + 1);
  if (wrong) atomicAdd(&fault_count, wrong);
}

__global__ void restore_kernel(uint8_t *arena, byte_range range) {
  unsigned long long wrong = 0;
  for (int64_t offset_bytes = range.start_bytes + 4 * (blockIdx.x * blockDim.x + threadIdx.x);
       offset_bytes < range.stop_bytes; offset_bytes += 4 * gridDim.x * blockDim.x)
    wrong += restore_word(arena, PIT_DEVICE, offset_bytes);
  if (wrong) atomicAdd(&fault_count, wrong);
}

__global__ void probe_kernel(uint4 *__restrict__ dst, size_t dst_pitch_words,
                             const uint4 *__restrict__ src, size_t src_pitch_words,
                             unsigned row_words, unsigned word_count) {
  unsigned word = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned row = word / row_words, column = word % row_words;
  if (word < word_count) dst[row * dst_pitch_words + column] = src[row * src_pitch_words + column];
}

int64_t take_fault_count() {
  unsigned long long count = 0, zero = 0;
  BENCH_CUDA(cudaGetLastError());
  BENCH_CUDA(cudaMemcpyFromSymbol(&count, fault_count, sizeof count));
  if (count) BENCH_CUDA(cudaMemcpyToSymbol(fault_count, &zero, sizeof zero));
  return (int64_t)count;
}

} // namespace

int64_t gpu_check_elements(const copy_case *item, uint8_t *arena) {
  check_kernel<<<check_blocks, block_threads>>>(*item, arena, element_count(&item->shape));
  return take_fault_count();
}

int64_t gpu_restore_words(uint8_t *arena, byte_range range) {
  restore_kernel<<<check_blocks, block_threads>>>(arena, range);
  return take_fault_count();
}

void gpu_probe_copy(const pit_array *dst, const pit_array *src, pit_stream stream) {
  unsigned row_words = dst->shape.at[1] * PIT_DTYPE_BYTES(dst->dtype) / sizeof(uint4);
  unsigned word_count = dst->shape.at[0] * row_words;
  probe_kernel<<<(word_count + block_threads - 1) / block_threads, block_threads, 0, stream>>>(
      static_cast<uint4 *>(dst->data), dst->stride_bytes[0] / sizeof(uint4),
      static_cast<const uint4 *>(src->data), src->stride_bytes[0] / sizeof(uint4), row_words,
      word_count);
}
