/* How many threads host work may use. */
#include "array/error.h"
#include "host/pool.h"

#include <ndpitch/copy.h>

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* 0 until it is set or first needed. */
static atomic_int thread_count;

int pit_processor_count(void) {
#ifdef CPU_COUNT_S
  cpu_set_t allowed[8]; /* One set holds 1024 processors, and the kernel refuses too few. */
  if (sched_getaffinity(getpid(), sizeof allowed, allowed) == 0)
    return CPU_COUNT_S(sizeof allowed, allowed);
#endif
  return (int)pit_max(1, sysconf(_SC_NPROCESSORS_ONLN));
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
