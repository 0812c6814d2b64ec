/* The ways to carry out a case: ndpitch, its rivals and the yardsticks. */
#ifndef BENCH_COPY_CONTENDERS_H
#define BENCH_COPY_CONTENDERS_H

#include "cases.h"

/* A case as arrays. There is one pair, or for `COPY_MANY` one for each index of axis 0. */
typedef struct {
  const copy_case *item;
  pit_array *dst, *src;
  int64_t count;
  pit_stream stream;
} trial;

typedef struct {
  const char *name;
  /* Says whether it can do the case, and may change its own copy of it first. NULL takes any. */
  bool (*adapt)(copy_case *item);
  /* Does the work, or enqueues it. Ends the program if it cannot. */
  void (*run)(const trial *work);
} contender;

extern const contender with_ndpitch, with_memcpy;
extern const contender with_cuda_link, with_cuda_1d, with_cuda_2d, with_cuda_3d, with_cuda_memset,
    with_probe;

/* Makes both sides one run of the same number of elements. */
bool make_contiguous(copy_case *item);

#endif
