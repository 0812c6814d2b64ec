/* Tours at random, for a long time. On a GPU, nothing else may use its memory meanwhile. */
#include "io/files.h"
#include "tour.h"

#include <malloc.h>

typedef struct {
  int64_t heap_bytes, device_bytes;
} usage;

static usage measure_usage(void) {
  struct mallinfo2 heap = mallinfo2();
  usage now = {(int64_t)(heap.uordblks + heap.hblkhd), 0};
#ifdef PIT_DOUBLE
  double_counters counters = double_count();
  now.device_bytes = counters.pool_idle_bytes + counters.live_events + counters.live_streams;
  for (int kind = 0; kind < DOUBLE_MEMORY_KINDS; kind++)
    now.device_bytes += counters.live_bytes[kind];
#else
  size_t free_bytes, total_bytes;
  ASSERT_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
  now.device_bytes = (int64_t)(total_bytes - free_bytes);
#endif
  return now;
}

static usage take_random_tours(int64_t calls) {
  for (int64_t end = attempts_made + calls; attempts_made < end;) {
    const tour *chosen = &tours[random_between(0, tour_count - 1)];
    if (chosen->kind != LARGE)
      take_tour(chosen, (setting){any_space(), any_space(), 0, NULL, "soak"});
  }
  ASSERT_OK(pit_trim());
  return measure_usage();
}

/* Ten thousand calls, or with TEST_PERCENT=10000 a million. CUDA loads kernels and grows its own
 * heaps as they are first needed, so memory is measured after a start. */
TEST(memory_stays_flat) {
  enum { SLACK_BYTES = 256 << 10 };
  enter_scratch();
  pit_array
      anchors[SPACE_COUNT]; /* CUDA is much slower to allocate in a space that it has emptied. */
  for (int space = 0; space < SPACE_COUNT; space++)
    anchors[space] = allocated(space, PIT_U8, PIT_SCALAR, NULL);
  usage first = take_random_tours(5000), last = first;
  FOR_CASES (10) last = take_random_tours(1000);
  printf("after %" PRId64 " calls: heap %+" PRId64 " bytes, device %+" PRId64 " bytes\n",
         attempts_made, last.heap_bytes - first.heap_bytes, last.device_bytes - first.device_bytes);
  ASSERT(last.heap_bytes <= first.heap_bytes + SLACK_BYTES);
  ASSERT(last.device_bytes <= first.device_bytes);
  for (int space = 0; space < SPACE_COUNT; space++) ASSERT_OK(pit_free(&anchors[space]));
  assert_nothing_is_held();
  leave_scratch();
}
