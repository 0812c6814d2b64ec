/* The store of a dense file, in which a box is a number of equal runs of adjacent bytes. */
#include "host/attempts.h"
#include "io/blocks.h"

#include <string.h>

/* One thread copies from the page cache at a fraction of the memory's speed. */
enum { TASK_BYTES = 256 << 10 };

typedef struct {
  int64_t count, size_bytes;
  int rank; /* The axes before this one number the runs. */
  const pit_stored *stored;
  const pit_dims *start, *shape;
} runs;

static runs find_runs(const pit_stored *stored, const pit_dims *start, const pit_dims *shape) {
  int rank = shape->rank;
  int64_t run_items = 1;
  for (bool whole = true; whole && rank > 0;) {
    run_items *= shape->at[--rank];
    whole = shape->at[rank] == stored->shape.at[rank];
  }
  return (runs){pit_shape_count(shape) / run_items,
                run_items * stored->item_bytes,
                rank,
                stored,
                start,
                shape};
}

static int64_t run_offset_bytes(const runs *box, int64_t run) {
  int64_t offset_bytes = box->stored->offset_bytes, stride_bytes = box->stored->item_bytes;
  for (int axis = box->shape->rank - 1; axis >= 0; axis--) {
    offset_bytes += box->start->at[axis] * stride_bytes;
    if (axis < box->rank) {
      offset_bytes += run % box->shape->at[axis] * stride_bytes;
      run /= box->shape->at[axis];
    }
    stride_bytes *= box->stored->shape.at[axis];
  }
  return offset_bytes;
}

typedef struct {
  runs box;
  const pit_source *source;
  char *buffer;
} reading;

static pit_status read_share(const void *context, int64_t task) {
  const reading *work = context;
  const runs *box = &work->box;
  const pit_source *source = work->source;
  int64_t stop = pit_min((task + 1) * TASK_BYTES, box->count * box->size_bytes);
  for (int64_t start = task * TASK_BYTES, size_bytes; start < stop; start += size_bytes) {
    int64_t skipped_bytes = start % box->size_bytes;
    size_bytes = pit_min(box->size_bytes - skipped_bytes, stop - start);
    int64_t offset_bytes = run_offset_bytes(box, start / box->size_bytes) + skipped_bytes;
    if (offset_bytes + size_bytes <= source->start_bytes)
      memcpy(work->buffer + start, source->start + offset_bytes, (size_t)size_bytes);
    else
      PIT_TRY(pit_input_read(source->descriptor, work->buffer + start, size_bytes, offset_bytes));
  }
  return PIT_OK;
}

static pit_status read_runs(const pit_box_store *store, const pit_dims *start,
                            const pit_dims *shape, char *buffer) {
  const pit_source *source = store->context;
  const reading work = {find_runs(store->stored, start, shape), source, buffer};
  PIT_TRY(pit_parallel_try(read_share, &work,
                           pit_ceil_div(work.box.count * work.box.size_bytes, TASK_BYTES)));
  if (source->decode) source->decode(source->context, buffer, pit_shape_count(shape));
  return PIT_OK;
}

static pit_status write_runs(const pit_box_store *store, const pit_dims *start,
                             const pit_dims *shape, char *buffer) {
  const runs box = find_runs(store->stored, start, shape);
  for (int64_t run = 0; run < box.count; run++)
    PIT_TRY(pit_output_write(store->context, buffer + run * box.size_bytes, box.size_bytes,
                             run_offset_bytes(&box, run)));
  return PIT_OK;
}

pit_status pit_blocks_read(const pit_array *dst, const pit_source *source, const pit_stored *stored,
                           const pit_dims *start, pit_stream stream) {
  const pit_box_store store = {.stored = stored, .move = read_runs, .context = source};
  return pit_blocks_stream(dst, &store, start, stream);
}

pit_status pit_blocks_write(const pit_output *output, const pit_stored *stored,
                            const pit_array *src, pit_stream stream) {
  const pit_box_store store = {.stored = stored,
                               .writes = true,
                               .in_file_order = output->in_place,
                               .move = write_runs,
                               .context = output};
  return pit_blocks_stream(src, &store, &(pit_dims){.rank = src->shape.rank}, stream);
}
