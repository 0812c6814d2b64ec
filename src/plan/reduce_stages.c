#include "plan/reduce_stages.h"

#include "plan/limits.h"
#include "reduce_layout.h"

enum { SHORT_EXTENT = 64, CPU_ROW_BYTES = 512, GPU_ROW_BYTES = 8 << 10, FEWEST_STEPS = 16 };

/* The fastest axes, which fill adjacent bytes of both sources. */
typedef struct {
  int kept_rank, reduced_rank;
  int64_t size_bytes;
  int64_t reduced_count; /* of its elements, for each output */
  int64_t repeats;       /* the extent of the next reduced axis, if that is cut into rows; else 1 */
  int64_t width;         /* the repeats in a row */
} period;

static const pit_job_axis *fastest_axis(const pit_reduce_job *job) {
  return pit_is_faster(job->kept.at, job->reduced.at) ? job->kept.at : job->reduced.at;
}

static int64_t fastest_bytes(const pit_reduce_job *job) {
  return fastest_axis(job)->extent * PIT_DTYPE_BYTES(job->recipe.dtypes[0]);
}

/* For each partial result, to repay its merging. The longer the fastest axis, the less is gained.
 */
static int64_t fewest_steps(const pit_reduce_job *job) {
  return pit_max(FEWEST_STEPS, fastest_bytes(job));
}

static bool has_stride(const pit_job_axes *axes, int place, int64_t stride_bytes) {
  return place < axes->rank && axes->at[place].src_strides[0] == stride_bytes &&
         axes->at[place].src_strides[1] == stride_bytes;
}

/* It ends at a gap, at a long reduced axis, or once it is a row itself. */
static period find_period(const pit_reduce_job *job, bool on_gpu) {
  const int64_t row_bytes = on_gpu ? GPU_ROW_BYTES : CPU_ROW_BYTES;
  period found = {0, 0, PIT_DTYPE_BYTES(job->recipe.dtypes[0]), 1, 1, 1};
  while (found.size_bytes < row_bytes && found.repeats == 1) {
    const pit_job_axis *reduced = &job->reduced.at[found.reduced_rank];
    if (has_stride(&job->kept, found.kept_rank, found.size_bytes)) {
      found.size_bytes *= job->kept.at[found.kept_rank++].extent;
    } else if (!has_stride(&job->reduced, found.reduced_rank, found.size_bytes)) {
      break;
    } else if (reduced->extent > SHORT_EXTENT) {
      found.repeats = reduced->extent;
    } else {
      found.size_bytes *= reduced->extent;
      found.reduced_count *= reduced->extent;
      found.reduced_rank++;
    }
  }
  /* Doubled, and with the repeats that are left over, it must still leave enough steps. */
  const int64_t steps = pit_axes_count(&job->reduced) / found.reduced_count;
  while (found.width * found.size_bytes < row_bytes && 2 * found.width <= found.repeats &&
         4 * found.width * fewest_steps(job) <= steps)
    found.width *= 2;
  return found;
}

/* The repeats that are left over have results of their own, after those of the rows. */
static int64_t held_repeats(period part) { return part.width + part.repeats % part.width; }

/* A GPU needs rows only to load narrow elements in packs, and sums halves well without. Its two
 * more launches must be repaid. */
static bool lacks_rows(const pit_reduce_job *job, bool on_gpu) {
  const pit_dtype dtype = job->recipe.dtypes[0];
  const int64_t row_bytes = fastest_bytes(job);
  if (!on_gpu) return fastest_axis(job)->extent <= SHORT_EXTENT && row_bytes < CPU_ROW_BYTES / 2;
  return row_bytes < PIT_PACK_BYTES && PIT_DTYPE_BYTES(dtype) <= 2 &&
         !(pit_is_float(dtype) && job->recipe.term == PIT_TERM_REAL) &&
         pit_axes_count(&job->kept) * pit_axes_count(&job->reduced) >= 16 * pit_limits.tile_bytes;
}

int64_t pit_stage_bytes(const pit_reduce_job *job, bool on_gpu) {
  const int64_t steps = pit_axes_count(&job->reduced);
  if (steps < FEWEST_STEPS || !lacks_rows(job, on_gpu)) return 0;
  const period part = find_period(job, on_gpu);
  const int64_t results = part.reduced_count * held_repeats(part); /* for each output */
  if (part.kept_rank == 0 || results == 1 || steps / fewest_steps(job) < results) return 0;
  const int64_t all_results = pit_axes_count(&job->kept) * results, result_bytes = sizeof(uint64_t);
  return all_results <= pit_limits.scratch_piece_bytes / result_bytes ? all_results * result_bytes
                                                                      : 0;
}

typedef struct {
  pit_reduce_job *first, *merge;
  int64_t stride_bytes; /* in scratch memory, of the next axis */
} stage_pair;

/* The first stage keeps an axis, and the second has `extent` indices of it in `merged`. */
static void pass_axis(stage_pair *pair, pit_job_axes *merged, pit_job_axis axis, int64_t extent) {
  const int64_t stride = pair->stride_bytes;
  pit_add_job_axis(pair->merge, merged, (pit_job_axis){extent, {stride, stride}, axis.dst_stride});
  axis.dst_stride = stride;
  pit_add_job_axis(pair->first, &pair->first->kept, axis);
  pair->stride_bytes *= extent;
}

/* `first` takes either the whole rows, or the repeats that are left over. */
static void plan_pair(pit_reduce_job *first, pit_reduce_job *merge, const pit_reduce_job *job,
                      period part, char *scratch, bool takes_rest) {
  const int64_t rows = part.repeats / part.width, row_bytes = part.width * part.size_bytes;
  const int64_t skipped_bytes = takes_rest ? rows * row_bytes : 0;
  pit_begin_merge(merge, job, scratch);
  pit_begin_job(first, &job->recipe, scratch, job->src[0] + skipped_bytes,
                job->src[1] + skipped_bytes);
  first->recipe.dst_dtype = pit_result_dtype(&job->recipe);
  stage_pair pair = {first, merge, sizeof(uint64_t)};
  const pit_job_axis *kept = job->kept.at, *reduced = job->reduced.at;
  for (int place = 0; place < part.kept_rank + part.reduced_rank; place++) {
    const bool is_kept = reduced == job->reduced.at + part.reduced_rank ||
                         (kept < job->kept.at + part.kept_rank && pit_is_faster(kept, reduced));
    const pit_job_axis axis = is_kept ? *kept++ : *reduced++;
    pass_axis(&pair, is_kept ? &merge->kept : &merge->reduced, axis, axis.extent);
  }
  const pit_job_axis row = {
      takes_rest ? part.repeats % part.width : part.width, {part.size_bytes, part.size_bytes}, 0};
  if (takes_rest) first->dst += part.width * pair.stride_bytes;
  pass_axis(&pair, &merge->reduced, row, held_repeats(part));
  for (; kept < job->kept.at + job->kept.rank; kept++)
    pass_axis(&pair, &merge->kept, *kept, kept->extent);
  if (!takes_rest)
    pit_add_job_axis(first, &first->reduced, (pit_job_axis){rows, {row_bytes, row_bytes}, 0});
  for (reduced += part.repeats > 1; reduced < job->reduced.at + job->reduced.rank; reduced++)
    pit_add_job_axis(first, &first->reduced, *reduced);
  pit_end_job(first);
  pit_end_job(merge);
}

int pit_plan_stages(pit_reduce_job stages[PIT_STAGE_JOBS], const pit_reduce_job *job, bool on_gpu,
                    char *scratch) {
  const period part = find_period(job, on_gpu);
  const int firsts = part.repeats % part.width == 0 ? 1 : 2;
  for (int first = 0; first < firsts; first++)
    plan_pair(&stages[first], &stages[firsts], job, part, scratch, first > 0);
  return firsts + 1;
}
