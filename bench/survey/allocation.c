/* Allocating and freeing. */
#include "survey.h"
#ifdef BENCH_HAVE_CUDA
#include "bench_gpu.h"
#endif

/* Zeroed memory, as the library's is. If `waits`, the zeros are there for every stream before it is
 * used, and no GPU works on it when it is freed. */
static void allocate_by_hand(const setting *at, int64_t size_bytes, bool waits) {
  if (at->to == PIT_HOST) {
    void *volatile kept = list_of(size_bytes, 1);
    free(kept);
    return;
  }
#ifdef BENCH_HAVE_CUDA
  pit_array block = {.space = at->to};
  size_t size = (size_t)size_bytes;
  BENCH_CUDA(at->to == PIT_PINNED   ? cudaMallocHost(&block.data, size)
             : at->to == PIT_DEVICE ? cudaMalloc(&block.data, size)
                                    : cudaMallocManaged(&block.data, size, cudaMemAttachGlobal));
  raw_clear(&block, size_bytes, at->stream);
  if (waits && on_gpu(at->to)) raw_wait(at->stream);
  if (waits) BENCH_CUDA(cudaDeviceSynchronize());
  BENCH_CUDA(at->to == PIT_PINNED ? cudaFreeHost(block.data) : cudaFree(block.data));
#endif
  (void)waits;
}

static void allocate(setting *at, const void *details) {
  (void)details;
  pit_dims shape = odd_shape(3, at->size_bytes / (int64_t)sizeof(float));
  pit_array array;
  pit_layout padded;
  PIT_CHECK(pit_layout_of(&padded, at->to, PIT_F32, shape, NULL));
  TIME (at, 0) {
    PIT_CHECK(pit_alloc(&array, at->to, PIT_F32, shape, NULL));
    PIT_CHECK(pit_free(&array));
  }
  TIME_PEER (at, "allocate and clear") allocate_by_hand(at, at->size_bytes, false);
  TIME_PEER (at, CAREFUL) allocate_by_hand(at, padded.size_bytes, true);
  at->name = "allocate from the pool";
  if (at->to == PIT_DEVICE)
    TIME (at, 4 * element_count(&shape)) {
      PIT_CHECK(pit_alloc_async(&array, PIT_F32, shape, NULL, at->stream));
      PIT_CHECK(pit_free_async(&array, at->stream));
    }
}

static void check_padding(setting *at, const void *details) {
  (void)details;
  pit_array array = {0};
  pit_dims shape = PIT_DIMS(at->size_bytes / 1000, 250);
  TIME (at, 0) {
    PIT_CHECK(pit_free(&array));
    PIT_CHECK(pit_alloc(&array, at->to, PIT_F32, shape, &(pit_alloc_options){.poison_padding = 1}));
  }
  TIME_CALL(at, "check padding", pit_check_padding(&array, at->stream));
  PIT_CHECK(pit_free(&array));
}

/* With one field for each 4 KB. */
static void allocate_fields(setting *at, const void *details) {
  (void)details;
  enum { NAME_ROOM = 24 };
  int64_t count = at->size_bytes / (4 * KB) + 1;
  pit_field *fields = list_of(count, sizeof *fields);
  char(*names)[NAME_ROOM] = list_of(count, NAME_ROOM);
  for (int64_t i = 0; i < count; i++) {
    snprintf(names[i], NAME_ROOM, "f%lld", (long long)i);
    fields[i] = (pit_field){names[i], 4 * (count - 1 - i), PIT_F32, {0}};
  }
  pit_records table;
  TIME (at, 0) {
    PIT_CHECK(pit_records_alloc(&table, at->to, &(pit_record_type){fields, count, 4 * count, 0},
                                PIT_SOA, PIT_DIMS(1)));
    PIT_CHECK(pit_records_free(&table));
  }
  free(names);
  free(fields);
}

/* Each trim has a block of the pool to give back. */
static void trim(setting *at, const void *details) {
  (void)details;
  pit_array array;
  TIME (at, 0) {
    PIT_CHECK(pit_alloc_async(&array, PIT_U8, PIT_DIMS(at->size_bytes), NULL, at->stream));
    PIT_CHECK(pit_free_async(&array, at->stream));
    PIT_CHECK(pit_trim());
  }
}

const entry allocation_entries[] = {
    {"allocate", allocate, EACH_SPACE, GB, NULL},
    {"allocate with poisoned padding", check_padding, WITHIN, GB, NULL},
    {"allocate a field for each 4 KB", allocate_fields, ON_HOST, 4 * MB, NULL},
    {"allocate from the pool and trim", trim, ON_DEVICE, KB, NULL},
    {0},
};
