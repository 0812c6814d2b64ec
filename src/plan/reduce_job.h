/* A reduction in canonical form. */
#ifndef PIT_PLAN_REDUCE_JOB_H
#define PIT_PLAN_REDUCE_JOB_H

#include "array/numbers.h"
#include "terms.h"

typedef struct {
  int64_t extent;
  int64_t src_strides[2], dst_stride; /* bytes */
} pit_job_axis;

/* Fastest first in the first source, with no two that can be merged. Never empty. */
typedef struct {
  int rank;
  pit_job_axis at[PIT_MAX_RANK + 1];
} pit_job_axes;

/* Stream s of the recipe starts at src[s % 2], plus one number from stream 2 on. A recipe with one
 * stream has the same source twice. No extent is 0, and `dst` overlaps no source. */
typedef struct {
  char *dst;
  const char *src[2];
  pit_recipe recipe;
  pit_job_axes kept, reduced;
  int64_t real_offset; /* On a GPU, CROSS_PRODUCT also writes each real part, this many bytes on. */
} pit_reduce_job;

/* Starts with one element in each array. */
void pit_begin_job(pit_reduce_job *job, const pit_recipe *recipe, void *dst, const void *a,
                   const void *b);

/* Adds an axis to `job->kept` or `job->reduced`. */
void pit_add_job_axis(pit_reduce_job *job, pit_job_axes *axes, pit_job_axis axis);

/* Brings the job into canonical form once it has all its axes. */
void pit_end_job(pit_reduce_job *job);

static inline int64_t pit_axes_count(const pit_job_axes *axes) {
  int64_t count = 1;
  for (int axis = 0; axis < axes->rank; axis++) count *= axes->at[axis].extent;
  return count;
}

/* Whether `axis` runs faster than `other` in the first source. */
bool pit_is_faster(const pit_job_axis *axis, const pit_job_axis *other);

/* Of all axes: the kept ones, and then the reduced ones. NULL after the last. */
const pit_job_axis *pit_job_axis_at(const pit_reduce_job *job, int place);

/* The addresses that one source's elements take are [*low, *high). */
void pit_job_span(const pit_reduce_job *job, int side, int64_t *low, int64_t *high);

/* Whether the second source has the first one's elements, in their order. */
bool pit_has_one_source(const pit_reduce_job *job);

bool pit_has_aligned_results(const pit_reduce_job *job);

/* Keeps `extent` indices of one of the job's axes, from `start`. */
void pit_narrow_job(pit_reduce_job *job, pit_job_axis *axis, int64_t start, int64_t extent);

/* A job may run in parts, each over some of the reduced elements. Their results then lie this far
 * apart in scratch memory. */
static inline int64_t pit_part_bytes(const pit_reduce_job *job) {
  return pit_axes_count(&job->kept) * (int64_t)sizeof(uint64_t) * (job->real_offset != 0 ? 2 : 1);
}

/* Starts a job that reduces partial results of `job` to its destination. */
void pit_begin_merge(pit_reduce_job *merge, const pit_reduce_job *job, const char *scratch);

/* Turns `job` into one that writes the first part's results to `scratch`, and makes `merge` the job
 * that reduces the results of all parts to the destination. */
void pit_divert_job(pit_reduce_job *job, pit_reduce_job *merge, char *scratch, int64_t parts);

#endif
