/* A reduction as the caller asked for it: its checks, and the jobs that compute it. */
#ifndef PIT_OPS_REDUCE_REQUEST_H
#define PIT_OPS_REDUCE_REQUEST_H

#include "array/error.h"
#include "plan/reduce_job.h"

#include <ndpitch/reduce.h>

/* The reductions of two arrays follow the public ones. */
enum { PIT_DOT = PIT_SUM_SQUARES + 1, PIT_MAX_DIFFERENCE };

typedef struct {
  pit_reduction reduction;
  const pit_array *dst;
  const pit_array *src[2]; /* the same twice for a reduction of one array */
} pit_request;

/* That it is one of the public ones. */
PIT_PRIVATE_API pit_status pit_check_reduction(pit_reduction reduction);

PIT_PRIVATE_API pit_status pit_check_request(const pit_request *request);

/* What a checked request computes in: f64, i64 or u64. */
PIT_PRIVATE_API pit_dtype pit_request_wide_dtype(const pit_request *request);

/* The jobs of a checked request whose sources have elements. Gives their number. */
int pit_request_jobs(pit_reduce_job jobs[2], const pit_request *request);

#endif
