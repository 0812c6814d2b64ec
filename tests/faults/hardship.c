/* The tours on a GPU that is full, and then on one that a kernel's fault has ended. The second
 * test must be the last of its process. */
#include "io/files.h"
#include "parking.h"

static const setting on_device = {PIT_DEVICE, PIT_HOST, 0, NULL, "tour"};

#ifdef TEST_GPU
enum { MAX_BLOCKS = 8192, ROOM_BYTES = 256 << 20 };

static void *blocks[MAX_BLOCKS];
static int block_count, refusals;

static size_t free_bytes(void) {
  size_t left_bytes, total_bytes;
  ASSERT_CUDA(cudaMemGetInfo(&left_bytes, &total_bytes));
  return left_bytes;
}

static void fill_gpu(const attempt *next) {
  (void)next;
  ASSERT_OK(pit_trim());
  for (size_t size_bytes = ROOM_BYTES / 2; size_bytes >= 512; size_bytes /= 4)
    while (cudaMalloc(&blocks[block_count], size_bytes) == cudaSuccess)
      ASSERT(++block_count < MAX_BLOCKS);
  ASSERT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
}

/* The call after a refusal finds room. */
static bool has_room;

static void fill_unless_refused(const attempt *next) {
  if (!has_room) fill_gpu(next);
}

static void empty_gpu(const attempt *made, pit_status status) {
  if (status != PIT_OK && (status != PIT_ERROR_MEMORY || has_room))
    FAIL("%s: %s", made->code, pit_last_error());
  ASSERT_CUDA(cudaPeekAtLastError());
  while (block_count > 0) ASSERT_CUDA(cudaFree(blocks[--block_count]));
  has_room = status != PIT_OK;
  refusals += has_room;
}

TEST(every_call_works_or_is_refused_on_a_full_gpu) {
  static const trouble full = {fill_unless_refused, empty_gpu};
  pit_array array = allocated(PIT_DEVICE, PIT_F32, PIT_DIMS(9), NULL);
  ASSERT_OK(pit_fill(&array, PIT_F32, &(float){1.5F}, NULL)); /* One launch loads every kernel. */
  ASSERT_OK(pit_free(&array));
  void *ballast;
  ASSERT_CUDA(cudaMalloc(&ballast, free_bytes() - ROOM_BYTES));
  enter_scratch();
  current_trouble = &full;
  for (const tour *chosen = tours; chosen < tours + tour_count; chosen++) chosen->run(&on_device);
  current_trouble = NULL;
  ASSERT(refusals > 0);
  assert_nothing_is_held();
  leave_scratch();

  /* What the pool keeps for later does not stand in the way of an ordinary array. */
  const pit_dims most = PIT_DIMS((int64_t)free_bytes() / 4 * 3);
  ASSERT_OK(pit_alloc_async(&array, PIT_U8, most, NULL, NULL));
  ASSERT_OK(pit_free_async(&array, NULL));
  ASSERT_OK(pit_alloc(&array, PIT_DEVICE, PIT_U8, most, NULL));
  ASSERT_OK(pit_free(&array));
  ASSERT_CUDA(cudaFree(ballast));
}

static void end_the_gpu(void) {
  pit_array nowhere = {.dtype = PIT_F32, .space = PIT_DEVICE, .data = (void *)256};
  ASSERT_OK(pit_fill(&nowhere, PIT_F32, &(float){1.5F}, NULL));
  ASSERT_REFUSED(pit_sync(NULL), PIT_ERROR_CUDA, "illegal memory access");
}
#else
static void end_the_gpu(void) { double_fail("cuda", 0, INT64_MAX); }
#endif

/* A call that saves or writes device memory must not seem to have worked. */
static bool expect_cuda_error(const attempt *made, pit_status status) {
  bool needs_gpu = made->path || (made->array && made->array->space != PIT_HOST);
  bool is_reported = status == PIT_ERROR_CUDA || status == PIT_ERROR_MEMORY;
  if (status == PIT_OK ? needs_gpu : !is_reported || !strstr(pit_last_error(), ": cu"))
    FAIL("%s: status %d, \"%s\"", made->code, status, pit_last_error());
  return false;
}

TEST(every_call_reports_a_kernels_fault_and_host_work_goes_on) {
  static parked_tour *parked[1000];
  int count = 0;
  enter_scratch();
  for (const tour *chosen = tours; chosen < tours + tour_count; chosen++)
    for (int64_t calls = 0;
         chosen->kind != LARGE && (parked[count] = park(chosen, on_device, calls)); calls++)
      ASSERT(++count < COUNT_OF(parked));
  pit_array array = allocated(PIT_DEVICE, PIT_F32, PIT_DIMS(9), NULL);
  end_the_gpu();
  while (count > 0) resume(parked[--count], expect_cuda_error);
  ASSERT_REFUSED(pit_free(&array), PIT_ERROR_CUDA, "pit_free");
  ASSERT(!array.data);
  for (const tour *chosen = tours; chosen < tours + tour_count; chosen++)
    if (chosen->kind != NEEDS_GPU) chosen->run(&(setting){.name = "host"});
  leave_scratch();
}
