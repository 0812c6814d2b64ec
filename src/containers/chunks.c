/* Chunks are lent straight out of a ring of slots. A slot holds a batch of chunks, which travels as
 * one copy, and has a fence that tells when the stream is done with it.
 *
 * To reach a GPU in another layout, a batch would take scratch memory and a launch besides, and
 * three times as long to issue. So a long upload collects batches in a relay on the GPU first. */
#include "array/array.h"
#include "array/text.h"
#include "containers/record_transfer.h"
#include "device/device.h"
#include "plan/limits.h"
#include "plan/whole_dst.h"

#include <ndpitch/chunks.h>
#include <ndpitch/copy.h>
#include <ndpitch/memory.h>
#include <ndpitch/views.h>
#include <string.h>

/* One slot for the caller, one on the link, and one to absorb their jitter. An upload gains more
 * from a ring that fits the caller's cache. */
enum { SLOT_COUNT = 3, UPLOAD_SLOTS = 2, DEFAULT_BATCH_BYTES = 1 << 20, RELAY_BYTES = 16 << 20 };

typedef enum { UPLOAD, DOWNLOAD } direction;

struct pit_chunks {
  direction direction;
  pit_array view, ring, relay; /* The relay is zeroed where there is none. */
  pit_records table; /* If the rows are a table's, the view gives only their shape and space. */
  pit_stream stream;
  int64_t chunk_rows, batch_rows, slot_count;
  pit_fence fences[SLOT_COUNT];

  /* How many rows of this pass were lent, came back, had their copy issued, and left the relay. */
  int64_t lent, taken_back, queued, relayed;
  bool ended; /* The caller was told that there are no more. */
  pit_status status;
  pit_text failure; /* The caller's own calls may replace the thread's message before the end. */
};

static int64_t row_count(const pit_chunks *chunks) { return chunks->view.shape.at[0]; }

static int64_t ring_row(const pit_chunks *chunks, int64_t row) {
  return row % (chunks->slot_count * chunks->batch_rows);
}

/* Of the ring or the relay. */
static pit_array rows_of(const pit_array *own, int64_t first, int64_t count) {
  pit_array rows = *own;
  rows.data = pit_offset(own->data, first * own->stride_bytes[0]);
  rows.shape.at[0] = count;
  rows.flags = 0;
  return rows;
}

static pit_fence *fence_of(pit_chunks *chunks, int64_t row) {
  return &chunks->fences[ring_row(chunks, row) / chunks->batch_rows];
}

static pit_status refuse_capture(const pit_chunks *chunks) {
  if (chunks->view.space == PIT_HOST) return PIT_OK;
  return pit_device_refuse_capture(chunks->stream, "a replay would find other chunks in the ring");
}

static pit_status copy_rows(const pit_chunks *chunks, const pit_array *slot, int64_t start) {
  pit_array part;
  PIT_TRY(pit_slice(&part, &chunks->view, 0, start, start + slot->shape.at[0], 1));
  return chunks->direction == UPLOAD ? pit_copy(&part, slot, chunks->stream)
                                     : pit_copy(slot, &part, chunks->stream);
}

static pit_status copy_records(const pit_chunks *chunks, const pit_array *slot, int64_t start) {
  const pit_records *table = &chunks->table;
  PIT_TRY(pit_check_table(table));
  pit_record_end large = pit_end_of_table(table, table->count / row_count(chunks) * start);
  pit_record_end small = pit_end_of_structs(slot);
  bool uploads = chunks->direction == UPLOAD;
  return pit_transfer_records(uploads ? &large : &small, uploads ? &small : &large, &table->type,
                              pit_shape_count(&slot->shape), chunks->stream);
}

static pit_status copy_dense(const pit_chunks *chunks, const pit_array *rows, int64_t start) {
  return (chunks->table.type.fields ? copy_records : copy_rows)(chunks, rows, start);
}

static pit_status empty_relay(pit_chunks *chunks) {
  if (!chunks->relay.data || chunks->relayed == chunks->queued) return PIT_OK;
  const pit_array held = rows_of(&chunks->relay, 0, chunks->queued - chunks->relayed);
  PIT_TRY(refuse_capture(chunks));
  PIT_TRY(copy_dense(chunks, &held, chunks->relayed));
  chunks->relayed = chunks->queued;
  return PIT_OK;
}

static pit_status queue_batch(pit_chunks *chunks, const pit_array *slot) {
  if (!chunks->relay.data) return copy_dense(chunks, slot, chunks->queued);
  if (chunks->queued - chunks->relayed == chunks->relay.shape.at[0]) PIT_TRY(empty_relay(chunks));
  const pit_array room =
      rows_of(&chunks->relay, chunks->queued - chunks->relayed, slot->shape.at[0]);
  return pit_copy(&room, slot, chunks->stream);
}

/* Issues the copies of the rows before `stop`. */
static pit_status queue_until(pit_chunks *chunks, int64_t stop) {
  while (chunks->queued < stop) {
    int64_t start = chunks->queued, count = pit_min(chunks->batch_rows, stop - start);
    const pit_array slot = rows_of(&chunks->ring, ring_row(chunks, start), count);
    PIT_TRY(refuse_capture(chunks));
    PIT_TRY(queue_batch(chunks, &slot));
    /* Without a fence, only waiting now keeps the slot safe. */
    if (chunks->ring.space != PIT_HOST &&
        pit_fence_place(fence_of(chunks, start), chunks->stream) != PIT_OK)
      PIT_TRY(pit_sync(chunks->stream));
    chunks->queued += count;
  }
  return PIT_OK;
}

/* Between two batches: the slot just left is sent or refilled, and the next one is waited for. */
static pit_status change_slot(pit_chunks *chunks) {
  int64_t ahead = chunks->direction == DOWNLOAD ? chunks->slot_count * chunks->batch_rows : 0;
  PIT_TRY(queue_until(chunks, pit_min(chunks->lent + ahead, row_count(chunks))));
  if (chunks->lent == row_count(chunks) || !*fence_of(chunks, chunks->lent)) return PIT_OK;
  PIT_TRY(refuse_capture(chunks));
  return pit_fence_wait(*fence_of(chunks, chunks->lent));
}

static pit_status lend(pit_chunks *chunks, pit_host_chunk *chunk) {
  PIT_REQUIRE(chunk);
  if (chunks->ended)
    return pit_fail(
        PIT_ERROR_RANGE,
        "expected pit_chunks_finish after the last chunk, found the start of another pass");
  int64_t start = chunks->taken_back = chunks->lent;
  if (start % chunks->batch_rows == 0 || start == row_count(chunks)) PIT_TRY(change_slot(chunks));
  int64_t count = pit_min(chunks->chunk_rows, row_count(chunks) - start);
  chunks->ended = count == 0;
  if (chunks->ended) return empty_relay(chunks);
  PIT_TRY(pit_registry_check(chunks->ring.allocation)); /* A reset of the device frees it. */
  chunk->array = rows_of(&chunks->ring, ring_row(chunks, start), count);
  /* So that a copy to or from the chunk is complete before the chunk comes back. */
  chunk->array.space = PIT_HOST;
  chunk->start = start;
  chunk->count = count;
  chunks->lent += count;
  return PIT_OK;
}

int pit_chunks_next(pit_chunks *chunks, pit_host_chunk *chunk) {
  if (chunk) *chunk = (pit_host_chunk){0};
  if (!chunks || chunks->status != PIT_OK) return 0;
  chunks->status = pit_named(__func__, lend(chunks, chunk));
  if (chunks->status == PIT_OK) return chunk->count > 0;
  pit_append(&chunks->failure, "%s", pit_last_error());
  return 0;
}

static pit_status end_pass(pit_chunks *chunks) {
  if (chunks->status != PIT_OK) return pit_fail(chunks->status, "%s", chunks->failure.characters);
  if (chunks->direction == DOWNLOAD) return PIT_OK;
  const bool complete = chunks->lent == row_count(chunks);
  PIT_TRY(queue_until(chunks, complete ? chunks->lent : chunks->taken_back));
  PIT_TRY(empty_relay(chunks));
  if (complete) return PIT_OK;
  return pit_fail(PIT_ERROR_RANGE, "expected %" PRId64 " rows, but the upload ended after %" PRId64,
                  row_count(chunks), chunks->taken_back);
}

static pit_status finish(pit_chunks *chunks) {
  PIT_REQUIRE(chunks);
  pit_status status = end_pass(chunks);
  chunks->lent = chunks->taken_back = chunks->queued = chunks->relayed = 0;
  chunks->ended = false;
  chunks->status = PIT_OK;
  chunks->failure.characters[0] = 0;
  return status;
}

pit_status pit_chunks_finish(pit_chunks *chunks) { return pit_named(__func__, finish(chunks)); }

void pit_chunks_destroy(pit_chunks *chunks) {
  if (!chunks) return;
  /* Freeing a pinned ring waits by itself. */
  if (chunks->ring.space == PIT_HOST && pit_gpu_works_on(&chunks->view))
    pit_device_drain(chunks->view.device);
  pit_discard(&chunks->ring);
  pit_discard(&chunks->relay);
  for (int slot = 0; slot < SLOT_COUNT; slot++)
    if (chunks->fences[slot]) pit_fence_destroy(chunks->fences[slot]);
  free(chunks);
}

static pit_status check_view(const pit_array *view, pit_dtype chunk_dtype, direction direction) {
  if (view->shape.rank == 0) return pit_fail(PIT_ERROR_SHAPE, "expected rank 1 or more, found 0");
  PIT_TRY(pit_check_dtype(chunk_dtype));
  PIT_TRY(pit_check_shape(&view->shape, chunk_dtype));
  if (direction == DOWNLOAD) return pit_check_conversion(chunk_dtype, view->dtype);
  PIT_TRY(pit_check_conversion(view->dtype, chunk_dtype));
  return pit_check_whole_dst(view);
}

static bool keeps_layout(const pit_chunks *chunks) {
  const pit_array *view = &chunks->view, *ring = &chunks->ring;
  if (chunks->table.type.fields) return chunks->table.layout == PIT_AOS;
  return view->dtype == ring->dtype && memcmp(view->stride_bytes, ring->stride_bytes,
                                              (size_t)view->shape.rank * sizeof(int64_t)) == 0;
}

/* Where there is no room for one, batches go directly. So they do on the per-thread stream, which
 * would not keep the relay's turns in order if the uploader changed threads. */
static void allocate_relay(pit_chunks *chunks) {
  enum { FEWEST_BATCHES = 4, PER_THREAD_STREAM = 2 };
  const int64_t batch_bytes = pit_max(chunks->batch_rows * chunks->ring.stride_bytes[0], 1);
  const int64_t batches =
      pit_min(RELAY_BYTES / batch_bytes, row_count(chunks) / chunks->batch_rows);
  if (chunks->direction != UPLOAD || !pit_gpu_works_on(&chunks->view) || keeps_layout(chunks) ||
      batches < FEWEST_BATCHES || pit_address(chunks->stream) == PER_THREAD_STREAM)
    return;
  pit_dims shape = chunks->ring.shape;
  shape.at[0] = batches * chunks->batch_rows;
  const pit_alloc_options dense = {.pitch = PIT_PITCH_DENSE, .skip_zeroing = 1};
  if (pit_alloc(&chunks->relay, PIT_DEVICE, chunks->ring.dtype, shape, &dense) == PIT_OK &&
      chunks->relay.device != chunks->view.device)
    pit_discard(&chunks->relay);
}

static pit_status allocate_ring(pit_chunks *chunks, pit_dtype dtype, int64_t batch_bytes) {
  int64_t rows = pit_max(row_count(chunks), 1);
  chunks->chunk_rows = pit_min(chunks->chunk_rows, rows);
  pit_dims shape = chunks->view.shape;
  shape.at[0] = pit_min(chunks->chunk_rows, row_count(chunks));
  int64_t chunk_bytes = pit_max(pit_shape_count(&shape) * PIT_DTYPE_BYTES(dtype), 1);
  int64_t chunk_count = pit_ceil_div(rows, chunks->chunk_rows);
  chunks->batch_rows =
      chunks->chunk_rows * pit_min(pit_max(batch_bytes / chunk_bytes, 1), chunk_count);

  const pit_alloc_options dense = {.pitch = PIT_PITCH_DENSE};
  /* CUDA takes a small upload from ordinary memory at once, so the next pass need not wait. */
  const bool is_small_upload =
      chunks->direction == UPLOAD && pit_gpu_works_on(&chunks->view) &&
      chunks->batch_rows >= rows &&
      pit_shape_count(&chunks->view.shape) * PIT_DTYPE_BYTES(dtype) <= pit_limits.unstaged_bytes;
  if (chunks->view.space != PIT_HOST && !is_small_upload) {
    chunks->slot_count = pit_min(chunks->direction == UPLOAD ? UPLOAD_SLOTS : SLOT_COUNT,
                                 pit_ceil_div(rows, chunks->batch_rows));
    shape.at[0] = pit_min(chunks->slot_count * chunks->batch_rows, row_count(chunks));
    pit_status status = pit_alloc(&chunks->ring, PIT_PINNED, dtype, shape, &dense);
    if (status != PIT_ERROR_MEMORY) return status;
  }
  /* A copy is done with ordinary memory when it returns, so one slot is enough. */
  chunks->slot_count = 1;
  shape.at[0] = pit_min(chunks->batch_rows, row_count(chunks));
  return pit_alloc(&chunks->ring, PIT_HOST, dtype, shape, &dense);
}

/* `table` may be NULL. */
static pit_status create(pit_chunks **out, direction direction, const pit_array *view,
                         const pit_records *table, int64_t chunk_rows,
                         const pit_chunks_options *options, pit_stream stream) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_array(view));
  pit_dtype dtype = options && options->dtype ? options->dtype : view->dtype;
  int64_t batch_bytes =
      options && options->batch_bytes ? options->batch_bytes : DEFAULT_BATCH_BYTES;
  if (chunk_rows < 1)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected chunks of 1 row or more, found %" PRId64,
                    chunk_rows);
  if (batch_bytes < 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected batch_bytes of 0 or more, found %" PRId64,
                    batch_bytes);
  PIT_TRY(check_view(view, dtype, direction));

  pit_chunks *chunks = malloc(sizeof *chunks);
  if (!chunks) return pit_fail(PIT_ERROR_MEMORY, "cannot allocate %zu bytes", sizeof *chunks);
  *chunks = (pit_chunks){
      .direction = direction, .view = *view, .stream = stream, .chunk_rows = chunk_rows};
  if (table) chunks->table = *table;
  pit_status status = refuse_capture(chunks);
  if (status == PIT_OK) status = allocate_ring(chunks, dtype, batch_bytes);
  if (status != PIT_OK) {
    free(chunks);
    return status;
  }
  allocate_relay(chunks);
  *out = chunks;
  return PIT_OK;
}

pit_status pit_uploader_create(pit_chunks **out, const pit_array *dst, int64_t chunk_rows,
                               const pit_chunks_options *options, pit_stream stream) {
  return pit_named(__func__, create(out, UPLOAD, dst, NULL, chunk_rows, options, stream));
}

pit_status pit_downloader_create(pit_chunks **out, const pit_array *src, int64_t chunk_rows,
                                 const pit_chunks_options *options, pit_stream stream) {
  return pit_named(__func__, create(out, DOWNLOAD, src, NULL, chunk_rows, options, stream));
}

static pit_status create_for_table(pit_chunks **out, direction direction, const pit_records *table,
                                   int64_t chunk_rows, const pit_chunks_options *options,
                                   pit_stream stream) {
  PIT_TRY(pit_check_table(table));
  pit_array structs = table->memory;
  structs.shape = table->shape;
  PIT_TRY(pit_set_c_strides(&structs, 0));
  return create(out, direction, &structs, table, chunk_rows, options, stream);
}

pit_status pit_records_uploader_create(pit_chunks **out, const pit_records *dst, int64_t chunk_rows,
                                       const pit_chunks_options *options, pit_stream stream) {
  return pit_named(__func__, create_for_table(out, UPLOAD, dst, chunk_rows, options, stream));
}

pit_status pit_records_downloader_create(pit_chunks **out, const pit_records *src,
                                         int64_t chunk_rows, const pit_chunks_options *options,
                                         pit_stream stream) {
  return pit_named(__func__, create_for_table(out, DOWNLOAD, src, chunk_rows, options, stream));
}
