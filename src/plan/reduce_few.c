#include "plan/reduce_few.h"

#include "plan/limits.h"

enum {
  MOST_ELEMENT_BYTES = 4,
  MOST_OUTPUT_BYTES = 40, /* of all its elements */
  MOST_PLANES = 15,       /* With more, or with longer rows, packs are faster. */
  MOST_ROW_ELEMENTS = 20,
  SMALL_TILE_BYTES = 8 << 10,
  LARGE_TILE_BYTES = 16 << 10,
  BLOCKS_WANTED = 1024
};

/* As in PIT_FEW_RESULTS, or 0. */
static pit_dtype written_dtype(const pit_recipe *recipe) {
  const pit_dtype to = recipe->dst_dtype;
  if (recipe->wide == PIT_F64) return pit_is_float(to) ? to : 0;
  const int kind = PIT_DTYPE_KIND(to);
  return kind == PIT_KIND_SIGNED || kind == PIT_KIND_UNSIGNED ? to - kind + PIT_KIND_UNSIGNED : 0;
}

static bool reads_one_stream(const pit_reduce_job *job) {
  if (pit_stream_count(job->recipe.term) == 1) return true;
  return job->recipe.term == PIT_TERM_INTEGER_PRODUCT && pit_has_one_source(job);
}

static bool has_rows(const pit_reduce_job *job) {
  const pit_job_axis *row = job->reduced.at;
  return row->src_strides[0] == PIT_DTYPE_BYTES(job->recipe.dtypes[0]) &&
         job->kept.at[0].src_strides[0] == row->extent * row->src_strides[0];
}

static int64_t output_bytes(const pit_reduce_job *job) {
  return pit_axes_count(&job->reduced) * PIT_DTYPE_BYTES(job->recipe.dtypes[0]);
}

bool pit_has_few_elements(const pit_reduce_job *job) {
  const pit_job_axis *outputs = job->kept.at, *steps = job->reduced.at;
  const int64_t bytes = PIT_DTYPE_BYTES(job->recipe.dtypes[0]);
  if (bytes > MOST_ELEMENT_BYTES || job->reduced.rank > 1 || outputs->extent < PIT_FEW_TURN ||
      output_bytes(job) > MOST_OUTPUT_BYTES ||
      pit_axes_count(&job->kept) * output_bytes(job) < pit_limits.tile_bytes)
    return false;
  const bool fits = has_rows(job)
                        ? steps->extent <= MOST_ROW_ELEMENTS
                        : outputs->src_strides[0] == bytes && steps->extent <= MOST_PLANES;
  return fits && reads_one_stream(job) && written_dtype(&job->recipe) != 0 &&
         pit_has_aligned_results(job);
}

static int64_t choose_tile(const pit_reduce_job *job) {
  const int64_t spread_bytes = pit_axes_count(&job->kept) * output_bytes(job) / BLOCKS_WANTED;
  const int64_t tile_bytes = pit_min(pit_max(spread_bytes, SMALL_TILE_BYTES), LARGE_TILE_BYTES);
  const int64_t turns = pit_max(tile_bytes / (PIT_FEW_TURN * output_bytes(job)), 1);
  return pit_min(turns * PIT_FEW_TURN, pit_round_up(job->kept.at[0].extent, PIT_FEW_TURN));
}

void pit_plan_few_elements(pit_launch *launch, const pit_reduce_job *job) {
  pit_reduce_arguments *arguments = &launch->arguments.reduce;
  const pit_job_axis *outputs = job->kept.at, *steps = job->reduced.at;
  const int64_t bytes = PIT_DTYPE_BYTES(job->recipe.dtypes[0]);
  const int64_t tile = choose_tile(job), tiles = pit_ceil_div(outputs->extent, tile);
  const int64_t runs = has_rows(job) ? 1 : steps->extent;
  /* Two runs share no chunk. */
  const int64_t pitch_bytes =
      tile * outputs->src_strides[0] + PIT_CHUNK_BYTES + steps->src_strides[0] % PIT_CHUNK_BYTES;
  int64_t low, high;
  pit_job_span(job, 0, &low, &high);
  arguments->few = (pit_few_layout){.span = {(uintptr_t)low, (uintptr_t)high},
                                    .run_stride = steps->src_strides[0],
                                    .runs = (uint32_t)runs,
                                    .output_bytes = (uint32_t)outputs->src_strides[0],
                                    .step_bytes = (uint32_t)(has_rows(job) ? bytes : pitch_bytes),
                                    .result = written_dtype(&job->recipe)};
  arguments->steps = (uint32_t)steps->extent;
  arguments->tile = pit_radix_of(tile);
  arguments->tiles = pit_radix_of(tiles);
  launch->kernel = PIT_KERNEL_FEW_ELEMENTS;
  launch->threads = PIT_FEW_THREADS;
  launch->blocks = (uint32_t)(pit_axes_count(&job->kept) / outputs->extent * tiles);
  launch->shared_bytes = (uint32_t)(runs * pitch_bytes + PIT_CHUNK_BYTES);
}
