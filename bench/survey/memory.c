/* The operands' memory, plain copies of it, and the library's scratch memory. */
#include "survey.h"

#include "arenas.h"
#include "team.h"
#ifdef BENCH_HAVE_CUDA
#include "bench_gpu.h"

#include <cuda.h>
#include <dlfcn.h>
#endif

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ALIGNMENT_BYTES = 512 };

static struct {
  pit_array block;
  int64_t used_bytes;
} arenas_by_space[PIT_MANAGED + 1][2];

void grow_patterned(pit_array *block, pit_space space, int64_t size_bytes) {
  if (block->shape.at[0] >= size_bytes) return;
  size_bytes = round_up(size_bytes + size_bytes / 8, 4096);
  PIT_CHECK(pit_free(block));
  PIT_CHECK(pit_alloc(block, space, PIT_U8, PIT_DIMS(size_bytes),
                      &(pit_alloc_options){.skip_zeroing = 1, .alignment_bytes = 4096}));
  write_pattern(block);
#ifdef BENCH_HAVE_CUDA
  if (on_gpu(space)) bench_let_memory_settle();
#endif
}

void prepare_operands(pit_space space, int64_t size_bytes) {
  for (role side = SOURCE; side <= TARGET; side++) {
    arenas_by_space[space][side].used_bytes = 0;
    /* All but the largest cases may skip every other element. */
    grow_patterned(&arenas_by_space[space][side].block, space,
                   (size_bytes < GB ? 2 : 1) * size_bytes + MB);
  }
}

pit_array arena_of(pit_space space, role side, int64_t size_bytes) {
  pit_array start;
  PIT_CHECK(pit_slice(&start, &arenas_by_space[space][side].block, 0, 0, size_bytes, 1));
  return start;
}

pit_array operand_of(const setting *at, role side, pit_dtype dtype, pit_dims shape,
                     const pit_alloc_options *options) {
  pit_space space = side == SOURCE ? at->from : at->to;
  pit_layout layout;
  PIT_CHECK(pit_layout_of(&layout, space, dtype, shape, options));
  int64_t *used_bytes = &arenas_by_space[space][side].used_bytes;
  pit_array array = arena_of(space, side, *used_bytes + layout.size_bytes);
  PIT_CHECK(pit_wrap_layout(&array, (char *)array.data + *used_bytes, &layout));
  *used_bytes += round_up(layout.size_bytes, ALIGNMENT_BYTES);
  return array;
}

pit_array dense_operand(const setting *at, role side, pit_dtype dtype, pit_dims shape) {
  return operand_of(at, side, dtype, shape, &(pit_alloc_options){.pitch = PIT_PITCH_DENSE});
}

pit_dims odd_shape(int rank, int64_t count) {
  pit_dims shape = {.rank = rank};
  for (int axis = 0; axis < rank; axis++) {
    double side = pow((double)count, 1.0 / (rank - axis)) * (axis < rank - 1 ? 0.9 : 1);
    shape.at[axis] = (int64_t)side | 1;
    count /= shape.at[axis];
  }
  return shape;
}

void raw_copy(const pit_array *dst, const pit_array *src, int64_t size_bytes, pit_stream stream) {
#ifdef BENCH_HAVE_CUDA
  if (on_gpu(dst->space) || on_gpu(src->space)) {
    BENCH_CUDA(
        cudaMemcpyAsync(dst->data, src->data, (size_t)size_bytes, cudaMemcpyDefault, stream));
    return;
  }
#endif
  (void)stream;
  team_memcpy(dst->data, src->data, size_bytes);
}

static int64_t clear_share(const void *context, int64_t start, int64_t stop) {
  memset((char *)((const pit_array *)context)->data + start, 0, (size_t)(stop - start));
  return 0;
}

void raw_clear(const pit_array *dst, int64_t size_bytes, pit_stream stream) {
#ifdef BENCH_HAVE_CUDA
  if (on_gpu(dst->space)) {
    BENCH_CUDA(cudaMemsetAsync(dst->data, 0, (size_t)size_bytes, stream));
    return;
  }
#endif
  (void)stream;
  team_share_bytes(clear_share, dst, size_bytes);
}

void raw_copy_rows(const pit_array *dst, const pit_array *src, pit_stream stream) {
  int last = dst->shape.rank - 1;
  size_t rows = 1, row_bytes = (size_t)(dst->shape.at[last] * PIT_DTYPE_BYTES(dst->dtype));
  for (int axis = 0; axis < last; axis++) rows *= (size_t)dst->shape.at[axis];
  size_t dst_pitch = (size_t)dst->stride_bytes[last - 1];
  size_t src_pitch = (size_t)src->stride_bytes[last - 1];
  if (dst_pitch == row_bytes && src_pitch == row_bytes) {
    raw_copy(dst, src, (int64_t)(rows * row_bytes), stream);
    return;
  }
#ifdef BENCH_HAVE_CUDA
  if (on_gpu(dst->space) || on_gpu(src->space)) {
    BENCH_CUDA(cudaMemcpy2DAsync(dst->data, dst_pitch, src->data, src_pitch, row_bytes, rows,
                                 cudaMemcpyDefault, stream));
    return;
  }
#endif
  for (size_t row = 0; row < rows; row++)
    memcpy((char *)dst->data + row * dst_pitch, (char *)src->data + row * src_pitch, row_bytes);
}

void raw_wait(pit_stream stream) {
#ifdef BENCH_HAVE_CUDA
  BENCH_CUDA(cudaStreamSynchronize(stream));
#endif
  (void)stream;
}

void *list_of(int64_t count, size_t item_bytes) {
  void *list = calloc((size_t)count, item_bytes);
  if (!list) bench_fail("no memory for %" PRId64 " items of %zu bytes", count, item_bytes);
  return list;
}

int64_t *shuffled(int64_t count, int64_t reach) {
  int64_t *numbers = list_of(count, sizeof *numbers);
  unsigned short state[3] = {1, 2, 3};
  for (int64_t i = 0; i < count; i++) {
    int64_t other = i - nrand48(state) % (i % reach + 1);
    numbers[i] = numbers[other];
    numbers[other] = i;
  }
  return numbers;
}

#ifdef BENCH_HAVE_CUDA
void *driver_function(const char *name) {
  void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  if (!function) bench_fail("the driver has no %s", name);
  return function;
}

/* The library's pool is the one that its stream-ordered arrays come from. Only the driver tells. */
static cudaMemPool_t find_pool(void) {
  __typeof__(cuPointerGetAttribute) *ask;
  *(void **)&ask = driver_function("cuPointerGetAttribute");
  pit_array probe;
  cudaMemPool_t pool = NULL;
  PIT_CHECK(pit_alloc_async(&probe, PIT_U8, PIT_DIMS(1), NULL, NULL));
  if (ask(&pool, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, (CUdeviceptr)probe.data) || !pool)
    bench_fail("cannot find the library's memory pool");
  PIT_CHECK(pit_free(&probe));
  return pool;
}
#endif

static int64_t take_pool_peak(void) {
  uint64_t peak_bytes = 0;
#ifdef BENCH_HAVE_CUDA
  static cudaMemPool_t pool;
  if (pit_device_count() == 0) return 0;
  if (!pool) pool = find_pool();
  BENCH_CUDA(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &peak_bytes));
  BENCH_CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &(uint64_t){0}));
#endif
  return (int64_t)peak_bytes;
}

/* How far the resident memory was above what it is now. 0 where Linux does not say. */
static int64_t take_resident_peak(void) {
  int64_t peak_kib = 0, now_kib = 0;
  char line[256];
  FILE *file = fopen("/proc/self/status", "r");
  if (!file) return 0;
  while (fgets(line, sizeof line, file)) {
    if (strncmp(line, "VmHWM:", 6) == 0) peak_kib = strtoll(line + 6, NULL, 10);
    if (strncmp(line, "VmRSS:", 6) == 0) now_kib = strtoll(line + 6, NULL, 10);
  }
  fclose(file);
  if (!(file = fopen("/proc/self/clear_refs", "w"))) return 0;
  fputs("5", file); /* Resets the peak. */
  return fclose(file) == 0 && peak_kib > now_kib ? 1024 * (peak_kib - now_kib) : 0;
}

int64_t take_scratch_peak(void) { return take_pool_peak() + take_resident_peak(); }
