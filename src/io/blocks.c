#include "io/blocks.h"

#include "device/loan.h"
#include "host/pages.h"
#include "plan/limits.h"

#include <ndpitch/copy.h>
#include <ndpitch/memory.h>

enum {
  BLOCK_BYTES = 8 << 20,
  /* From a GPU, one block arrives while the last is written, and both stay in the cache. */
  DOWNLOAD_BYTES = 2 << 20,
  /* A disk gives whole pages, so skipping less than one only adds system calls. */
  PAGE_BYTES = 4096,
  /* A block covers this much of the view's fastest axes, even if they are the file's slowest. */
  VIEW_RUN_BYTES = 512,
  /* HDF5 keeps some kilobytes for each chunk that a block touches. */
  BLOCK_CHUNKS = 1024,
  BUFFER_ALIGNMENT_BYTES = 64
};

typedef struct {
  const pit_array *view;
  const pit_stored *stored;
  pit_dims start; /* of the view in the file */
  int cut_rank;   /* The axes from this one on are so small that a block holds all of them. */
  pit_dims step;  /* the shape of a full block */
  pit_dims at;    /* of the current block in the view */
} walk;

typedef struct {
  pit_dims start, shape;  /* in the file */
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

static int64_t chunk_extent(const walk *walk, int axis) {
  return walk->stored->chunk.rank > 0 ? walk->stored->chunk.at[axis] : 1;
}

static void choose_step(walk *walk, const pit_box_store *store, int64_t limit_bytes) {
  const pit_stored *stored = walk->stored;
  walk->step = stored->shape;
  walk->at.rank = stored->shape.rank;
  walk->cut_rank = stored->shape.rank;
  for (int64_t slab_bytes = stored->item_bytes; !store->exact && walk->cut_rank > 0;
       walk->cut_rank--) {
    slab_bytes *= stored->shape.at[walk->cut_rank - 1];
    if (slab_bytes > PAGE_BYTES) break;
  }
  for (int axis = 0; axis < walk->cut_rank; axis++)
    walk->step.at[axis] = pit_min(chunk_extent(walk, axis), walk->view->shape.at[axis]);
  if (stored->chunk.rank > 0)
    limit_bytes =
        pit_min(limit_bytes, BLOCK_CHUNKS * pit_shape_count(&walk->step) * stored->item_bytes);
  else if (!store->in_file_order)
    cover_view_run(walk);
  for (int axis = walk->cut_rank - 1; axis >= 0; axis--) {
    int64_t index_bytes = pit_shape_count(&walk->step) / walk->step.at[axis] * stored->item_bytes;
    int64_t room = limit_bytes / index_bytes;
    if (room < walk->view->shape.at[axis]) room -= room % chunk_extent(walk, axis);
    walk->step.at[axis] = pit_min(pit_max(room, walk->step.at[axis]), walk->view->shape.at[axis]);
  }
}

static int64_t buffer_bytes(const walk *walk) {
  return pit_round_up(pit_shape_count(&walk->step) * walk->stored->item_bytes,
                      BUFFER_ALIGNMENT_BYTES);
}

/* The view's share of the current block. It ends with a chunk, so that none is decoded twice. */
static int64_t current_extent(const walk *walk, int axis) {
  int64_t left = walk->view->shape.at[axis] - walk->at.at[axis];
  if (left <= walk->step.at[axis]) return left;
  return walk->step.at[axis] -
         (walk->start.at[axis] + walk->at.at[axis]) % chunk_extent(walk, axis);
}

static bool advance(walk *walk) {
  for (int axis = walk->cut_rank - 1; axis >= 0; axis--) {
    walk->at.at[axis] += current_extent(walk, axis);
    if (walk->at.at[axis] < walk->view->shape.at[axis]) return true;
    walk->at.at[axis] = 0;
  }
  return false;
}

static void find_current_block(block *block, const walk *walk, char *buffer) {
  pit_array *part = &block->part, *staged = &block->staged;
  *part = *walk->view;
  *staged = (pit_array){.data = buffer, .dtype = walk->stored->dtype, .space = PIT_HOST};
  block->start = block->shape = walk->step;
  int64_t stride_bytes = PIT_DTYPE_BYTES(staged->dtype);
  for (int axis = part->shape.rank - 1; axis >= 0; axis--) {
    int64_t first = walk->start.at[axis] + walk->at.at[axis];
    bool cut = axis < walk->cut_rank;
    part->data = pit_offset(part->data, walk->at.at[axis] * part->stride_bytes[axis]);
    part->shape.at[axis] = current_extent(walk, axis);
    block->start.at[axis] = cut ? first : 0;
    if (cut)
      block->shape.at[axis] = part->shape.at[axis];
    else
      staged->data = pit_offset(staged->data, first * stride_bytes);
    staged->stride_bytes[axis] = stride_bytes;
    stride_bytes *= block->shape.at[axis];
  }
  staged->shape = part->shape;
}

/* Whether the view's part of a block is just what the buffer would hold. */
static bool needs_no_buffer(const block *block, const pit_stored *stored) {
  const pit_array *part = &block->part;
  int64_t stride_bytes = stored->item_bytes;
  for (int axis = part->shape.rank - 1; axis >= 0; axis--) {
    int64_t extent = block->shape.at[axis];
    if (part->shape.at[axis] != extent || (extent > 1 && part->stride_bytes[axis] != stride_bytes))
      return false;
    stride_bytes *= extent;
  }
  return part->space == PIT_HOST && part->dtype == stored->dtype &&
         stored->item_bytes == PIT_DTYPE_BYTES(stored->dtype) &&
         pit_address(part->data) % pit_alignment(stored->item_bytes, _Alignof(max_align_t)) == 0;
}

static pit_status move_block(const walk *walk, const pit_box_store *store, char *buffer,
                             pit_stream stream) {
  block block;
  find_current_block(&block, walk, buffer);
  if (needs_no_buffer(&block, walk->stored))
    return store->move(store, &block.start, &block.shape, block.part.data);
  if (store->writes) PIT_TRY(pit_copy(&block.staged, &block.part, stream));
  PIT_TRY(store->move(store, &block.start, &block.shape, buffer));
  return store->writes ? PIT_OK : pit_copy(&block.part, &block.staged, stream);
}

static pit_status move_blocks(walk *walk, const pit_box_store *store, pit_stream stream) {
  /* Not aligned_alloc: glibc does not reuse its blocks for the same request. */
  char *memory = malloc((size_t)buffer_bytes(walk) + BUFFER_ALIGNMENT_BYTES);
  if (!memory)
    return pit_fail(PIT_ERROR_MEMORY, "cannot allocate a buffer of %" PRId64 " bytes",
                    buffer_bytes(walk));
  char *buffer = pit_offset(memory, -pit_address(memory) & (BUFFER_ALIGNMENT_BYTES - 1));
  pit_status status;
  do {
    status = move_block(walk, store, buffer, stream);
  } while (status == PIT_OK && advance(walk));
  free(memory);
  return status;
}

static pit_status start_download(block *block, const walk *walk, char *pinned, pit_stream stream) {
  find_current_block(block, walk, pinned);
  block->staged.space = PIT_PINNED;
  return pit_copy(&block->staged, &block->part, stream);
}

/* `pinned` has room for two blocks. */
static pit_status write_downloads(walk *walk, const pit_box_store *store, char *pinned,
                                  pit_stream stream) {
  char *const buffers[] = {pinned, pinned + buffer_bytes(walk)};
  block blocks[2];
  PIT_TRY(start_download(&blocks[0], walk, buffers[0], stream));
  for (int now = 0;; now = !now) {
    PIT_TRY(pit_device_wait(stream));
    const bool has_next = advance(walk);
    if (has_next) PIT_TRY(start_download(&blocks[!now], walk, buffers[!now], stream));
    PIT_TRY(store->move(store, &blocks[now].start, &blocks[now].shape, buffers[now]));
    if (!has_next) return PIT_OK;
  }
}

pit_status pit_blocks_stream(const pit_array *view, const pit_box_store *store,
                             const pit_dims *start, pit_stream stream) {
  if (pit_shape_count(&view->shape) == 0) return PIT_OK;
  walk walk = {.view = view, .stored = store->stored, .start = *start};
  const bool downloads = store->writes && view->space == PIT_DEVICE;
  choose_step(&walk, store, downloads ? DOWNLOAD_BYTES : BLOCK_BYTES);
  const int64_t size_bytes = buffer_bytes(&walk);
  pit_loan loan = {.memory = NULL};
  if (downloads && size_bytes > pit_limits.unstaged_bytes &&
      size_bytes <= PIT_LARGE_CHUNK_BYTES / 2)
    PIT_TRY(pit_loan_take(&loan, 2 * size_bytes, view->device, stream));
  if (!loan.memory) return move_blocks(&walk, store, stream);
  const pit_status status = write_downloads(&walk, store, loan.memory, stream);
  return pit_first_failure(status, pit_loan_return(&loan, stream));
}

pit_status pit_check_file_box(const char *name, const pit_array *view, const pit_dims *whole,
                              const pit_dims *start) {
  PIT_TRY(pit_check_rank(name, &view->shape, whole->rank));
  if (!start) return pit_named(name, pit_check_same_shape(&(pit_array){.shape = *whole}, view));
  PIT_TRY(pit_check_rank("start", start, whole->rank));
  for (int axis = 0; axis < whole->rank; axis++)
    if (start->at[axis] < 0 || start->at[axis] > whole->at[axis] - view->shape.at[axis])
      return pit_fail(PIT_ERROR_RANGE,
                      "axis %d: expected a box within the file's extent %" PRId64 ", found %" PRId64
                      " elements from index %" PRId64,
                      axis, whole->at[axis], view->shape.at[axis], start->at[axis]);
  return PIT_OK;
}

pit_status pit_begin_load(pit_array *array, pit_space space, pit_dtype dtype,
                          const pit_dims *shape) {
  PIT_TRY(pit_alloc(array, space, dtype, *shape, NULL));
  int64_t low, high;
  if (space == PIT_HOST && pit_array_span(array, &low, &high)) pit_touch_pages(array->data, high);
  return PIT_OK;
}

pit_status pit_end_load(pit_array *out, pit_array *array, pit_status status) {
  if (status == PIT_OK && array->space != PIT_HOST) status = pit_sync(NULL);
  if (status == PIT_OK)
    *out = *array;
  else
    pit_discard(array);
  return status;
}
