#include "bench.h"

#include <inttypes.h>
#include <stdarg.h>
#include <time.h>

double bench_now_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int compare_doubles(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

double bench_median(double *values, int count) {
  qsort(values, (size_t)count, sizeof *values, compare_doubles);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void bench_check_repeats(bench_repeats repeats) {
  if (repeats.samples < 1 || repeats.samples > BENCH_MAX_SAMPLES || repeats.calls < 1)
    bench_fail("expected 1 to %d samples of at least 1 call, found %d of %d", BENCH_MAX_SAMPLES,
               repeats.samples, repeats.calls);
}

double bench_clock_seconds(bench_call call, void *context, bench_repeats repeats) {
  bench_check_repeats(repeats);
  double seconds[BENCH_MAX_SAMPLES];
  call(context);
  for (int sample = 0; sample < repeats.samples; sample++) {
    double start = bench_now_seconds();
    for (int i = 0; i < repeats.calls; i++) call(context);
    seconds[sample] = (bench_now_seconds() - start) / repeats.calls;
  }
  return bench_median(seconds, repeats.samples);
}

void bench_record(const char *suite, const char *case_name, const char *contender, double seconds,
                  int64_t bytes) {
  printf("%s\t%s\t%s\t%.6e\t%" PRId64 "\n", suite, case_name, contender, seconds, bytes);
  fflush(stdout);
}

void bench_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  exit(EXIT_FAILURE);
}
