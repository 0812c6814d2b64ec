/* Timing and reporting for every benchmark program, in C or CUDA. Failures end the program.
 *
 * A measurement is one line on standard output, with tabs between its fields:
 *
 *     suite  case  contender  seconds  bytes
 *
 * `seconds` is the time of one call. `bytes` is the payload that the call reads plus what it
 * writes; for a transfer between host and device, what crosses the link; 0 where only the time
 * matters. Lines that start with '#' are remarks. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <ndpitch/types.h>

/* The report compares every other contender of a case with this one. */
#define BENCH_NDPITCH "ndpitch"
/* The report gives speeds as a percentage of one of these, where a case has it. */
#define BENCH_DENSE_COPY "dense copy"
#define BENCH_MEMCPY "memcpy"

#define BENCH_MAX_SAMPLES 64

PIT_BEGIN_C

/* Does the work once. On the GPU it only enqueues it. */
typedef void (*bench_call)(void *context);

/* After one call to warm up, the median of `samples` timings of `calls` back-to-back calls. */
typedef struct {
  int samples, calls;
} bench_repeats;

/* Reads a monotonic clock. */
double bench_now_seconds(void);

/* Sorts `values`. */
double bench_median(double *values, int count);

/* Fails unless there are 1 to `BENCH_MAX_SAMPLES` samples of at least one call. */
void bench_check_repeats(bench_repeats repeats);

/* The time of one call by the clock, for work that is complete when the call returns. */
double bench_clock_seconds(bench_call call, void *context, bench_repeats repeats);

/* Prints one measurement. No name may hold a tab or a line break. */
void bench_record(const char *suite, const char *case_name, const char *contender, double seconds,
                  int64_t bytes);

/* Prints a line on standard error and exits with a failure. */
__attribute__((format(printf, 1, 2), noreturn)) void bench_fail(const char *format, ...);

PIT_END_C

#endif
