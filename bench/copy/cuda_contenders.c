/* What a user of plain CUDA would call. */
#include "contenders.h"

#include "bench_gpu.h"
#include "gpu.h"

#include <ndpitch/cuda.h>

/* Pitched transfers of pageable memory can run at 0.2 GB/s, so they are timed on a slice. */
static const int64_t slice_bytes = 32 * MEBIBYTE, slice_rows = 65536;
static const uint8_t memset_byte = 0x5a;

/* Whether each copy of the case has `rank` axes, and rows of adjacent elements on both sides. */
static bool copies_rows(const copy_case *item, int rank) {
  int last = item->shape.rank - 1;
  int64_t element_bytes = PIT_DTYPE_BYTES(item->dst.dtype);
  return item->shape.rank == rank + (item->operation == COPY_MANY) && item->operation != FILL &&
         item->operation != COPY_IN_PLACE && item->dst.dtype == item->src.dtype &&
         item->dst.stride_bytes[last] == element_bytes &&
         item->src.stride_bytes[last] == element_bytes;
}

static bool takes_pitched(copy_case *item, int rank) {
  if (!copies_rows(item, rank)) return false;
  if (item->dst.space == PIT_HOST || item->src.space == PIT_HOST) {
    int64_t *extent = &item->shape.at[0];
    int64_t layer_bytes = traffic_bytes(item) / *extent;
    /* Wide rows are quick enough to time whole; a slice of them would come from the CPU's cache. */
    if (layer_bytes >= 1024) return true;
    if (*extent > slice_bytes / layer_bytes) *extent = slice_bytes / layer_bytes;
    if (*extent > slice_rows) *extent = slice_rows;
  }
  return true;
}

static size_t row_bytes(const pit_array *array) {
  return (size_t)(array->shape.at[array->shape.rank - 1] * PIT_DTYPE_BYTES(array->dtype));
}

/* Naming the direction spares CUDA a look-up of both pointers. */
static enum cudaMemcpyKind direction(const trial *work) {
  if (work->src->space != PIT_DEVICE) return cudaMemcpyHostToDevice;
  return work->dst->space == PIT_DEVICE ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost;
}

static bool takes_1d(copy_case *item) { return copies_rows(item, 1); }

static void run_1d(const trial *work) {
  for (int64_t i = 0; i < work->count; i++)
    BENCH_CUDA(cudaMemcpyAsync(work->dst[i].data, work->src[i].data, row_bytes(work->dst),
                               direction(work), work->stream));
}

const contender with_cuda_1d = {"cudaMemcpy", takes_1d, run_1d};
const contender with_cuda_link = {"contiguous link", make_contiguous, run_1d};

static bool takes_2d(copy_case *item) { return takes_pitched(item, 2); }

static void run_2d(const trial *work) {
  for (int64_t i = 0; i < work->count; i++) {
    const pit_array *dst = &work->dst[i], *src = &work->src[i];
    BENCH_CUDA(cudaMemcpy2DAsync(dst->data, (size_t)dst->stride_bytes[0], src->data,
                                 (size_t)src->stride_bytes[0], row_bytes(dst),
                                 (size_t)dst->shape.at[0], direction(work), work->stream));
  }
}

const contender with_cuda_2d = {"cudaMemcpy2D", takes_2d, run_2d};

static bool takes_3d(copy_case *item) { return takes_pitched(item, 3); }

static void run_3d(const trial *work) {
  for (int64_t i = 0; i < work->count; i++) {
    struct cudaMemcpy3DParms copy = {.kind = direction(work)};
    PIT_CHECK(pit_to_cuda_pitched(&copy.dstPtr, &copy.extent, &work->dst[i]));
    PIT_CHECK(pit_to_cuda_pitched(&copy.srcPtr, &copy.extent, &work->src[i]));
    BENCH_CUDA(cudaMemcpy3DAsync(&copy, work->stream));
  }
}

const contender with_cuda_3d = {"cudaMemcpy3D", takes_3d, run_3d};

/* It can only repeat one byte, so it gets an easier value than ndpitch does. */
static bool takes_memset(copy_case *item) {
  item->fill_bits = memset_byte * 0x01010101U;
  return item->operation == FILL && item->shape.rank == 2;
}

static void run_memset(const trial *work) {
  const pit_array *dst = work->dst;
  BENCH_CUDA(cudaMemset2DAsync(dst->data, (size_t)dst->stride_bytes[0], memset_byte, row_bytes(dst),
                               (size_t)dst->shape.at[0], work->stream));
}

const contender with_cuda_memset = {"cudaMemset2D", takes_memset, run_memset};

static bool takes_probe(copy_case *item) {
  int64_t bits = item->dst.offset_bytes | item->dst.stride_bytes[0] | item->src.offset_bytes |
                 item->src.stride_bytes[0] | item->shape.at[1] * item->dst.stride_bytes[1];
  return item->operation == COPY && copies_rows(item, 2) && bits % 16 == 0;
}

static void run_probe(const trial *work) { gpu_probe_copy(work->dst, work->src, work->stream); }

const contender with_probe = {"probe", takes_probe, run_probe};
