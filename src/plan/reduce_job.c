#include "plan/reduce_job.h"

void pit_begin_job(pit_reduce_job *job, const pit_recipe *recipe, void *dst, const void *a,
                   const void *b) {
  job->dst = dst;
  job->src[0] = a;
  job->src[1] = b;
  job->recipe = *recipe;
  job->kept.rank = job->reduced.rank = 0;
  job->real_offset = 0;
}

static int64_t slowness(const pit_job_axis *axis) {
  return axis->src_strides[0] == 0 ? INT64_MAX : axis->src_strides[0];
}

bool pit_is_faster(const pit_job_axis *axis, const pit_job_axis *other) {
  return slowness(axis) < slowness(other);
}

const pit_job_axis *pit_job_axis_at(const pit_reduce_job *job, int place) {
  if (place < job->kept.rank) return &job->kept.at[place];
  return place < job->kept.rank + job->reduced.rank ? &job->reduced.at[place - job->kept.rank]
                                                    : NULL;
}

void pit_job_span(const pit_reduce_job *job, int side, int64_t *low, int64_t *high) {
  *low = pit_address(job->src[side]);
  *high = *low + PIT_DTYPE_BYTES(job->recipe.dtypes[side]);
  const pit_job_axis *axis;
  for (int place = 0; (axis = pit_job_axis_at(job, place)); place++)
    *(axis->src_strides[side] < 0 ? low : high) += (axis->extent - 1) * axis->src_strides[side];
}

bool pit_has_one_source(const pit_reduce_job *job) {
  const pit_job_axis *axis;
  for (int place = 0; (axis = pit_job_axis_at(job, place)); place++)
    if (axis->src_strides[0] != axis->src_strides[1]) return false;
  return job->src[0] == job->src[1] && job->recipe.dtypes[0] == job->recipe.dtypes[1];
}

bool pit_has_aligned_results(const pit_reduce_job *job) {
  int64_t bits = pit_address(job->dst);
  for (int axis = 0; axis < job->kept.rank; axis++) bits |= job->kept.at[axis].dst_stride;
  return bits % PIT_DTYPE_BYTES(job->recipe.dst_dtype) == 0;
}

void pit_narrow_job(pit_reduce_job *job, pit_job_axis *axis, int64_t start, int64_t extent) {
  job->dst += start * axis->dst_stride;
  job->src[0] += start * axis->src_strides[0];
  job->src[1] += start * axis->src_strides[1];
  axis->extent = extent;
}

void pit_add_job_axis(pit_reduce_job *job, pit_job_axes *axes, pit_job_axis axis) {
  if (axis.extent == 1) return;
  if (axis.src_strides[0] < 0) {
    pit_narrow_job(job, &axis, axis.extent - 1, axis.extent);
    axis =
        (pit_job_axis){axis.extent, {-axis.src_strides[0], -axis.src_strides[1]}, -axis.dst_stride};
  }
  int place = axes->rank++;
  for (; place > 0 && pit_is_faster(&axis, &axes->at[place - 1]); place--)
    axes->at[place] = axes->at[place - 1];
  axes->at[place] = axis;
}

static bool continues(const pit_job_axis *outer, const pit_job_axis *inner) {
  return outer->src_strides[0] == inner->extent * inner->src_strides[0] &&
         outer->src_strides[1] == inner->extent * inner->src_strides[1] &&
         outer->dst_stride == inner->extent * inner->dst_stride;
}

static void merge_axes(pit_job_axes *axes) {
  if (axes->rank == 0) axes->at[0] = (pit_job_axis){.extent = 1};
  int last = 0;
  for (int next = 1; next < axes->rank; next++) {
    if (continues(&axes->at[next], &axes->at[last]))
      axes->at[last].extent *= axes->at[next].extent;
    else
      axes->at[++last] = axes->at[next];
  }
  axes->rank = last + 1;
}

void pit_end_job(pit_reduce_job *job) {
  merge_axes(&job->kept);
  merge_axes(&job->reduced);
}

static pit_term merging_term(const pit_recipe *recipe) {
  const bool real = recipe->wide == PIT_F64;
  if (recipe->term == PIT_TERM_LOW || recipe->term == PIT_TERM_INTEGER_LOW) return recipe->term;
  if (pit_fold_of(recipe->term) != PIT_KEEP_LARGEST) return real ? PIT_TERM_REAL : PIT_TERM_INTEGER;
  return real ? PIT_TERM_HIGH : PIT_TERM_INTEGER_HIGH;
}

void pit_begin_merge(pit_reduce_job *merge, const pit_reduce_job *job, const char *scratch) {
  const pit_dtype result = pit_result_dtype(&job->recipe);
  const pit_recipe recipe = {
      merging_term(&job->recipe), result, {result, result}, job->recipe.dst_dtype};
  pit_begin_job(merge, &recipe, job->dst, scratch, scratch);
}

void pit_divert_job(pit_reduce_job *job, pit_reduce_job *merge, char *scratch, int64_t parts) {
  pit_begin_merge(merge, job, scratch);
  int64_t stride = sizeof(uint64_t);
  if (job->real_offset != 0) {
    pit_add_job_axis(merge, &merge->kept, (pit_job_axis){2, {stride, stride}, job->real_offset});
    job->real_offset = stride;
    stride *= 2;
  }
  for (pit_job_axis *axis = job->kept.at; axis < job->kept.at + job->kept.rank; axis++) {
    pit_add_job_axis(merge, &merge->kept,
                     (pit_job_axis){axis->extent, {stride, stride}, axis->dst_stride});
    axis->dst_stride = stride;
    stride *= axis->extent;
  }
  pit_add_job_axis(merge, &merge->reduced, (pit_job_axis){parts, {stride, stride}, 0});
  pit_end_job(merge);
  job->dst = scratch;
  job->recipe.dst_dtype = pit_result_dtype(&job->recipe);
}
