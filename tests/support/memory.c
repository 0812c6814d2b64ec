/* Memory in every space, made, read and written without the library. */
#include "support/support.h"

static char *allocate(pit_space space, int64_t size_bytes) {
  void *memory = NULL;
  size_t size = size_bytes > 0 ? (size_t)size_bytes : 1;
  if (space == PIT_HOST) ASSERT_EQ(posix_memalign(&memory, 64, size), 0);
#ifdef TEST_CUDA
  if (space == PIT_PINNED) ASSERT_CUDA(cudaHostAlloc(&memory, size, cudaHostAllocPortable));
  if (space == PIT_DEVICE) ASSERT_CUDA(cudaMalloc(&memory, size));
  if (space == PIT_MANAGED) ASSERT_CUDA(cudaMallocManaged(&memory, size, cudaMemAttachGlobal));
#endif
  ASSERT(memory);
  return memory;
}

static void release(pit_space space, void *memory) {
  if (space == PIT_HOST) free(memory);
#ifdef TEST_CUDA
  if (space == PIT_PINNED) ASSERT_CUDA(cudaFreeHost(memory));
  if (space == PIT_DEVICE || space == PIT_MANAGED) ASSERT_CUDA(cudaFree(memory));
#endif
}

void read_bytes(void *host, const void *memory, pit_space space, int64_t size_bytes) {
  if (size_bytes == 0) return;
  if (space != PIT_DEVICE) memcpy(host, memory, (size_t)size_bytes);
#ifdef TEST_CUDA
  if (space == PIT_DEVICE)
    ASSERT_CUDA(cudaMemcpy(host, memory, (size_t)size_bytes, cudaMemcpyDeviceToHost));
#endif
}

void write_bytes(void *memory, pit_space space, const void *host, int64_t size_bytes) {
  if (size_bytes == 0) return;
  if (space != PIT_DEVICE) memcpy(memory, host, (size_t)size_bytes);
#ifdef TEST_CUDA
  if (space != PIT_DEVICE) return;
  ASSERT_CUDA(cudaMemcpy(memory, host, (size_t)size_bytes, cudaMemcpyHostToDevice));
  /* An upload from pageable memory may return before it has arrived. */
  ASSERT_CUDA(cudaStreamSynchronize(NULL));
#endif
}

watched watch_new(pit_space space, int64_t size_bytes) {
  watched memory = {space, allocate(space, size_bytes), allocate(PIT_HOST, size_bytes), size_bytes,
                    true};
  poison(&memory);
  return memory;
}

watched watch_array(const pit_array *array) {
  watched memory = {array->space, array->data, NULL, PIT_DTYPE_BYTES(array->dtype), false};
  for (int axis = 0; axis < array->shape.rank; axis++) {
    int64_t stride = array->stride_bytes[axis], halo = array->halo[axis];
    int64_t last = array->shape.at[axis] + halo - 1;
    if (last < -halo) return (watched){array->space, array->data, allocate(PIT_HOST, 0), 0, false};
    memory.data += (stride < 0 ? last : -halo) * stride;
    memory.size_bytes += (last + halo) * llabs(stride);
  }
  memory.expected = allocate(PIT_HOST, memory.size_bytes);
  read_bytes(memory.expected, memory.data, memory.space, memory.size_bytes);
  return memory;
}

void watch_end(watched *memory) {
  if (memory->owns_data) release(memory->space, memory->data);
  free(memory->expected);
  *memory = (watched){0};
}

void store_expected(const watched *memory) {
  write_bytes(memory->data, memory->space, memory->expected, memory->size_bytes);
}

void poison(const watched *memory) {
  random_bytes(memory->expected, memory->size_bytes);
  store_expected(memory);
}

pit_array expected_view(const watched *memory, const pit_array *view) {
  pit_array twin = *view;
  twin.data = memory->expected + ((char *)view->data - memory->data);
  twin.space = PIT_HOST;
  twin.device = 0;
  twin.flags = 0;
  twin.allocation = 0;
  return twin;
}

void expect_copy(const watched *to, const pit_array *dst, const watched *from,
                 const pit_array *src) {
  pit_array expected_dst = expected_view(to, dst), expected_src = expected_view(from, src);
  naive_copy(&expected_dst, &expected_src);
}

void assert_as_expected(const char *file, int line, const char *code, const watched *memory) {
  char *found = allocate(PIT_HOST, memory->size_bytes);
  read_bytes(found, memory->data, memory->space, memory->size_bytes);
  if (memcmp(found, memory->expected, (size_t)memory->size_bytes) == 0) {
    free(found);
    return;
  }
  int64_t first = 0, wrong = 0;
  for (int64_t at = memory->size_bytes - 1; at >= 0; at--) {
    if (found[at] == memory->expected[at]) continue;
    first = at;
    wrong++;
  }
  fail_test(file, line,
            "%s: %" PRId64 " of %" PRId64 " bytes differ; at %" PRId64 " expected %02x, found %02x",
            code, wrong, memory->size_bytes, first, (unsigned char)memory->expected[first],
            (unsigned char)found[first]);
}

pit_array iota(pit_space space, pit_dtype dtype, pit_dims shape, const pit_alloc_options *options) {
  pit_array array;
  ASSERT_OK(pit_alloc(&array, space, dtype, shape, options));
  watched memory = watch_array(&array);
  pit_array twin = expected_view(&memory, &array);
  int64_t number = 0;
  FOR_INDICES (index, shape) {
    naive_convert(naive_address(&twin, &index), dtype, &number, PIT_I64);
    number++;
  }
  store_expected(&memory);
  watch_end(&memory);
  return array;
}

double value_at(const pit_array *array, pit_dims index) {
  char element[sizeof(double)];
  double value;
  ASSERT_EQ(index.rank, array->shape.rank);
  ASSERT(naive_converts(PIT_F64, array->dtype));
  read_bytes(element, naive_address(array, &index), array->space, PIT_DTYPE_BYTES(array->dtype));
  naive_convert(&value, PIT_F64, element, array->dtype);
  return value;
}
