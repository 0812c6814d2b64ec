#include "io/blocks.h"

#include <ndpitch/copy.h>
#include <ndpitch/memory.h>
#include <ndpitch/views.h>

enum {
  BLOCK_BYTES = 8 << 20,
  /* A disk gives whole pages, so skipping less than one only adds system calls. */
  PAGE_BYTES = 4096,
  /* A block covers this much of the view's fastest axes, even if they are the file's slowest. */
  VIEW_RUN_BYTES = 512,
  BUFFER_ALIGNMENT_BYTES = 64
};

typedef struct {
  const pit_array *view;
  const pit_stored *stored;
  pit_dims start; /* of the view in the file */
  int cut_rank;   /* The axes from this one on are so small that a block holds all of them. */
  pit_dims step;  /* the shape of a full block */
  pit_dims at;    /* of the current block in the view */
  char *buffer;
} walk;

/* The current block. It is a box of the file, and so a number of equal runs of adjacent bytes. */
typedef struct {
  pit_dims start, shape; /* in the file */
  int64_t run_count, run_bytes;
  int run_rank;           /* The axes before this one number the runs. */
  pit_array part, staged; /* the elements that the view wants: there, and in the buffer */
} block;

/* The unvisited axis with the smallest stride, or -1. */
static int next_fastest_axis(const pit_array *view, const bool visited[PIT_MAX_RANK]) {
  int fastest = -1;
  for (int axis = 0; axis < view->shape.rank; axis++) {
    if (visited[axis] || view->stride_bytes[axis] == 0) continue;
    if (fastest < 0 || pit_abs(view->stride_bytes[axis]) < pit_abs(view->stride_bytes[fastest]))
      fastest = axis;
  }
  return fastest;
}

/* Without this, a block of a large file in the other order would be a few elements of every row. */
static void cover_view_run(walk *walk) {
  bool visited[PIT_MAX_RANK] = {false};
  int64_t run_bytes = pit_max(PIT_DTYPE_BYTES(walk->view->dtype), walk->stored->item_bytes);
  while (run_bytes < VIEW_RUN_BYTES) {
    int axis = next_fastest_axis(walk->view, visited);
    if (axis < 0) return;
    visited[axis] = true;
    int64_t extent = pit_min(walk->view->shape.at[axis], pit_ceil_div(VIEW_RUN_BYTES, run_bytes));
    if (axis < walk->cut_rank) walk->step.at[axis] = extent;
    run_bytes *= extent;
  }
}

static void choose_step(walk *walk, bool in_file_order) {
  const pit_stored *stored = walk->stored;
  walk->step = stored->shape;
  walk->cut_rank = stored->shape.rank;
  for (int64_t slab_bytes = stored->item_bytes; walk->cut_rank > 0; walk->cut_rank--) {
    slab_bytes *= stored->shape.at[walk->cut_rank - 1];
    if (slab_bytes > PAGE_BYTES) break;
  }
  for (int axis = 0; axis < walk->cut_rank; axis++) walk->step.at[axis] = 1;
  if (!in_file_order) cover_view_run(walk);
  for (int axis = walk->cut_rank - 1; axis >= 0; axis--) {
    int64_t index_bytes = pit_shape_count(&walk->step) / walk->step.at[axis] * stored->item_bytes;
    int64_t room = pit_max(BLOCK_BYTES / index_bytes, walk->step.at[axis]);
    walk->step.at[axis] = pit_min(room, walk->view->shape.at[axis]);
  }
}

/* The view has elements. After success the caller frees the buffer. */
static pit_status begin_walk(walk *walk, bool in_file_order) {
  choose_step(walk, in_file_order);
  walk->at.rank = walk->step.rank;
  int64_t size_bytes =
      pit_round_up(pit_shape_count(&walk->step) * walk->stored->item_bytes, BUFFER_ALIGNMENT_BYTES);
  walk->buffer = aligned_alloc(BUFFER_ALIGNMENT_BYTES, (size_t)size_bytes);
  if (walk->buffer) return PIT_OK;
  return pit_fail(PIT_ERROR_MEMORY, "cannot allocate a buffer of %" PRId64 " bytes", size_bytes);
}

static bool advance(walk *walk) {
  for (int axis = walk->cut_rank - 1; axis >= 0; axis--) {
    walk->at.at[axis] += walk->step.at[axis];
    if (walk->at.at[axis] < walk->view->shape.at[axis]) return true;
    walk->at.at[axis] = 0;
  }
  return false;
}

static void find_runs(block *block, const pit_stored *stored) {
  block->run_rank = block->shape.rank;
  int64_t run_items = 1;
  for (bool whole = true; whole && block->run_rank > 0;) {
    int axis = --block->run_rank;
    run_items *= block->shape.at[axis];
    whole = block->shape.at[axis] == stored->shape.at[axis];
  }
  block->run_bytes = run_items * stored->item_bytes;
  block->run_count = pit_shape_count(&block->shape) / run_items;
}

static pit_status current_block(block *block, const walk *walk) {
  pit_dims stop = walk->at, staged_start = walk->at, staged_stop = walk->at;
  block->start = block->shape = walk->step;
  for (int axis = 0; axis < stop.rank; axis++) {
    int64_t extent = pit_min(walk->step.at[axis], walk->view->shape.at[axis] - walk->at.at[axis]);
    int64_t first = walk->start.at[axis] + walk->at.at[axis];
    bool cut = axis < walk->cut_rank;
    block->start.at[axis] = cut ? first : 0;
    if (cut) block->shape.at[axis] = extent;
    stop.at[axis] += extent;
    staged_start.at[axis] = first - block->start.at[axis];
    staged_stop.at[axis] = staged_start.at[axis] + extent;
  }
  find_runs(block, walk->stored);
  PIT_TRY(pit_box(&block->part, walk->view, walk->at, stop));
  PIT_TRY(
      pit_wrap(&block->staged, walk->buffer, PIT_HOST, walk->stored->dtype, block->shape, NULL));
  return pit_box(&block->staged, &block->staged, staged_start, staged_stop);
}

static int64_t run_offset_bytes(const block *block, const pit_stored *stored, int64_t run) {
  int64_t offset_bytes = stored->offset_bytes, stride_bytes = stored->item_bytes;
  for (int axis = block->shape.rank - 1; axis >= 0; axis--) {
    offset_bytes += block->start.at[axis] * stride_bytes;
    if (axis < block->run_rank) {
      offset_bytes += run % block->shape.at[axis] * stride_bytes;
      run /= block->shape.at[axis];
    }
    stride_bytes *= stored->shape.at[axis];
  }
  return offset_bytes;
}

static pit_status read_block(const walk *walk, const pit_source *source, pit_stream stream) {
  block block;
  PIT_TRY(current_block(&block, walk));
  for (int64_t run = 0; run < block.run_count; run++)
    PIT_TRY(pit_input_read(source->descriptor, walk->buffer + run * block.run_bytes,
                           block.run_bytes, run_offset_bytes(&block, walk->stored, run)));
  source->decode(source->context, walk->buffer, pit_shape_count(&block.shape));
  return pit_copy(&block.part, &block.staged, stream);
}

static pit_status write_block(const walk *walk, const pit_output *output, pit_stream stream) {
  block block;
  PIT_TRY(current_block(&block, walk));
  PIT_TRY(pit_copy(&block.staged, &block.part, stream));
  for (int64_t run = 0; run < block.run_count; run++)
    PIT_TRY(pit_output_write(output, walk->buffer + run * block.run_bytes, block.run_bytes,
                             run_offset_bytes(&block, walk->stored, run)));
  return PIT_OK;
}

pit_status pit_blocks_read(const pit_array *dst, const pit_source *source, const pit_stored *stored,
                           const pit_dims *start, pit_stream stream) {
  if (pit_shape_count(&dst->shape) == 0) return PIT_OK;
  walk walk = {.view = dst, .stored = stored, .start = *start};
  PIT_TRY(begin_walk(&walk, false));
  pit_status status;
  do {
    status = read_block(&walk, source, stream);
  } while (status == PIT_OK && advance(&walk));
  free(walk.buffer);
  return status;
}

pit_status pit_blocks_write(const pit_output *output, const pit_stored *stored,
                            const pit_array *src, pit_stream stream) {
  if (pit_shape_count(&src->shape) == 0) return PIT_OK;
  walk walk = {.view = src, .stored = stored};
  PIT_TRY(begin_walk(&walk, output->in_place));
  pit_status status;
  do {
    status = write_block(&walk, output, stream);
  } while (status == PIT_OK && advance(&walk));
  free(walk.buffer);
  return status;
}
