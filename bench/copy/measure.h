/* Times every contender on every case of a suite, and checks what each one wrote. */
#ifndef BENCH_COPY_MEASURE_H
#define BENCH_COPY_MEASURE_H

#include "contenders.h"

enum { MOST_RIVALS = 4 };

typedef struct {
  const char *name, *group, *summary;
  void (*define)(case_list *list);
  const contender *rivals[MOST_RIVALS]; /* Besides ndpitch and, within one GPU, the dense copy. */
  int threads;                          /* For ndpitch; 0 is its default. */
} suite;

typedef struct {
  int samples; /* 0 chooses by the kind of case. */
  bool explain;
  pit_stream stream;
} measure_options;

/* Returns how many results were wrong. Those are reported in place of their times. */
int measure_suite(const suite *which, const case_list *list, const measure_options *options);

#endif
