/* Steers the CUDA test double, a runtime that runs on the CPU and forgives nothing.
 *
 * Work runs only when the rules force it to, so a missing wait gives wrong data. New memory holds
 * garbage and has its exact size; under AddressSanitizer the CPU cannot touch device memory. What
 * CUDA reports as an error is reported alike, and what CUDA leaves undefined aborts. */
#ifndef TESTS_DOUBLE_DOUBLE_H
#define TESTS_DOUBLE_DOUBLE_H

#include <stdbool.h>
#include <stdint.h>

enum { DOUBLE_MAX_DEVICES = 2 };

/* Change these before the test's first CUDA call; `eager` may change between calls. */
typedef struct {
  int device_count;       /* 0 stands for a missing driver */
  int compute_capability; /* the major number */
  bool peer_access, memory_pools, concurrent_managed_access;
  bool eager; /* run work at once instead of as late as allowed */
  int64_t pitch_alignment_bytes, max_pitch_bytes;
  int64_t capacity_bytes; /* of each kind of memory */
} double_machine;

extern double_machine double_settings;

typedef enum {
  DOUBLE_DEVICE,
  DOUBLE_PINNED,
  DOUBLE_MANAGED,
  DOUBLE_POOLED,
  DOUBLE_MEMORY_KINDS
} double_memory;

typedef struct {
  int64_t live_bytes[DOUBLE_MEMORY_KINDS], peak_bytes[DOUBLE_MEMORY_KINDS];
  int64_t pool_idle_bytes; /* freed, but kept by a pool */
  int64_t live_events, live_streams;
  int64_t calls, allocations, launches, transfers, waits;
  int64_t pending;  /* work that has not run */
  int64_t failures; /* made by double_fail */
} double_counters;

double_counters double_count(void);

/* Lowers the peaks to what is live. */
void double_reset_peaks(void);

/* How often a function whose name starts with `prefix` has been called. */
int64_t double_calls(const char *prefix);

/* Of the coming calls whose names start with `prefix`, lets `skip` pass and the next `count` fail.
 * A wait or a release that fails still does its job, as when it reports earlier work's failure.
 * Calls that only read or set the thread's own state never fail. */
void double_fail(const char *prefix, int64_t skip, int64_t count);
void double_failures_left(int64_t *skip, int64_t *count);
static inline void double_stop_failing(void) { double_fail("", 0, 0); }

/* The name of the kernel with this pit_kernel number, and how often it was launched. */
const char *double_kernel_name(int kernel);
int64_t double_kernel_launches(int kernel);

#endif
