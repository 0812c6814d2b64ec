/* How many threads host work may use, and where they run. */
#include "array/error.h"
#include "host/pool.h"

#include <ndpitch/copy.h>

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* 0 until it is set or first needed. */
static atomic_int thread_count;

/* One cpu_set_t holds 1024 processors, and the kernel refuses a mask that is too short. */
typedef cpu_set_t processor_mask[8];

static bool get_process_mask(processor_mask mask) {
  return sched_getaffinity(getpid(), sizeof(processor_mask), mask) == 0;
}

int pit_processor_count(void) {
  processor_mask mask;
  return get_process_mask(mask) ? CPU_COUNT_S(sizeof mask, mask) : 1;
}

void pit_use_all_processors(void) {
  processor_mask mask;
  if (get_process_mask(mask)) sched_setaffinity(0, sizeof mask, mask);
}

static int default_thread_count(void) {
  const char *text = getenv("NDPITCH_THREADS");
  char *end = NULL;
  long count = text ? strtol(text, &end, 10) : 0;
  if (count < 1 || *end != '\0') count = pit_processor_count();
  return (int)pit_min(count, PIT_MAX_THREADS);
}

pit_status pit_set_threads(int count) {
  if (count < 0 || count > PIT_MAX_THREADS)
    return pit_fail(PIT_ERROR_ARGUMENT, "pit_set_threads: expected 0 to %d threads, found %d",
                    PIT_MAX_THREADS, count);
  atomic_store(&thread_count, count);
  return PIT_OK;
}

int pit_get_threads(void) {
  int count = atomic_load_explicit(&thread_count, memory_order_relaxed);
  if (count != 0) return count;
  int found = default_thread_count();
  return atomic_compare_exchange_strong(&thread_count, &count, found) ? found : count;
}
