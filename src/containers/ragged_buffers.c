/* Between a ragged array and one host buffer for each row. The block is dense and the buffers are
 * many, so the host's threads share it by bytes and no buffer needs a plan of its own. */
#include "array/array.h"
#include "containers/ragged.h"
#include "device/packed.h"
#include "host/attempts.h"
#include "host/host.h"
#include "host/pool.h"

#include <ndpitch/copy.h>

enum {
  TASK_BYTES = 64 << 10,
  TASK_CHECKS = 32 << 10,
  PARALLEL_TASKS = 8,       /* For fewer, waking threads takes longer than the work. */
  STREAMED_RUN_BYTES = 512, /* A shorter run is mostly partial cache lines. */
  CACHED_BYTES = 8 << 20    /* More would leave the caches before it is read. */
};

typedef struct {
  pit_ragged_layout layout;
  const pit_array *values;
  int64_t element_bytes;
  void *const *buffers;
  bool uploads;
  bool streams; /* There is too much for the caches, or a GPU reads it next. */
} exchange;

/* Some bytes of the block, and where the CPU finds them. */
typedef struct {
  const exchange *whole;
  char *memory;
  int64_t start_bytes, size_bytes;
} window;

static void copy_run(char *dst, const char *src, int64_t size_bytes, bool streams) {
  if (!streams || size_bytes < STREAMED_RUN_BYTES) {
    memcpy(dst, src, (size_t)size_bytes);
    return;
  }
  pit_move move = {dst, src, PIT_U8, PIT_U8, 1, {{size_bytes, 1, 1}}};
  pit_host_move(&move, PIT_STORES_STREAMED);
}

/* Moves the bytes of one row and its padding that lie in the window. */
static void exchange_row(const window *part, int64_t row) {
  const exchange *whole = part->whole;
  int64_t row_start = whole->layout.starts[row] * whole->element_bytes - part->start_bytes;
  int64_t row_end = row_start + pit_ragged_length(whole->layout, row) * whole->element_bytes;
  int64_t next_start = whole->layout.starts[row + 1] * whole->element_bytes - part->start_bytes;
  int64_t first = pit_max(row_start, 0);
  int64_t end = pit_max(first, pit_min(row_end, part->size_bytes));
  if (first < end) {
    char *packed = part->memory + first, *own = (char *)whole->buffers[row] + (first - row_start);
    copy_run(whole->uploads ? packed : own, whole->uploads ? own : packed, end - first,
             whole->streams);
  }
  int64_t padding_bytes = pit_min(next_start, part->size_bytes) - end;
  if (whole->uploads && padding_bytes > 0) memset(part->memory + end, 0, (size_t)padding_bytes);
}

static void run_task(const void *context, int64_t task) {
  const window *load = context;
  const exchange *whole = load->whole;
  const int64_t *starts = whole->layout.starts;
  int64_t skipped_bytes = task * TASK_BYTES;
  window part = {whole, load->memory + skipped_bytes, load->start_bytes + skipped_bytes,
                 pit_min(TASK_BYTES, load->size_bytes - skipped_bytes)};
  int64_t row =
      pit_ragged_search(starts, whole->layout.rows, part.start_bytes / whole->element_bytes);
  for (; starts[row] * whole->element_bytes < part.start_bytes + part.size_bytes; row++)
    exchange_row(&part, row);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): an upload writes it. */
static void exchange_load(const void *whole, char *memory, int64_t start_bytes,
                          int64_t size_bytes) {
  window load = {whole, memory, start_bytes, size_bytes};
  int64_t tasks = pit_ceil_div(size_bytes, TASK_BYTES);
  pit_parallel_for(run_task, &load, tasks, tasks < PARALLEL_TASKS ? 1 : pit_get_threads());
}

static pit_status check_buffer(const exchange *whole, int64_t row) {
  const pit_array *values = whole->values;
  int64_t length = pit_ragged_length(whole->layout, row);
  int64_t buffer = pit_address(whole->buffers[row]), block = pit_address(values->data);
  if (length == 0) return PIT_OK;
  if (buffer == 0)
    return pit_fail(PIT_ERROR_ARGUMENT,
                    "row %" PRId64 ": expected a buffer of %" PRId64 " elements, found NULL", row,
                    length);
  if (buffer < block + values->shape.at[0] * whole->element_bytes &&
      block < buffer + length * whole->element_bytes)
    return pit_fail(PIT_ERROR_OVERLAP,
                    "row %" PRId64 ": expected a buffer outside the ragged array, found one inside",
                    row);
  return PIT_OK;
}

static pit_status check_share(const void *context, int64_t task) {
  const exchange *whole = context;
  int64_t stop = pit_min((task + 1) * TASK_CHECKS, whole->layout.rows);
  for (int64_t row = task * TASK_CHECKS; row < stop; row++) PIT_TRY(check_buffer(whole, row));
  return PIT_OK;
}

static pit_status run(const pit_ragged *ragged, void *const *buffers, int64_t count, bool uploads,
                      pit_stream stream) {
  PIT_TRY(pit_check_ragged(ragged));
  if (count != ragged->rows)
    return pit_fail(PIT_ERROR_SHAPE, "expected %" PRId64 " buffers, one a row, found %" PRId64,
                    ragged->rows, count);
  if (count == 0) return PIT_OK;
  PIT_REQUIRE(buffers);
  const pit_array *values = &ragged->values;
  int64_t element_bytes = PIT_DTYPE_BYTES(values->dtype);
  int64_t size_bytes = values->shape.at[0] * element_bytes;
  bool on_gpu = pit_gpu_works_on(values);
  exchange whole = {pit_ragged_host_layout(ragged),
                    values,
                    element_bytes,
                    buffers,
                    uploads,
                    size_bytes >= CACHED_BYTES || (uploads && on_gpu)};
  PIT_TRY(pit_parallel_try(check_share, &whole, pit_ceil_div(count, TASK_CHECKS)));

  if (on_gpu) {
    pit_packed_block block = {values->data, size_bytes, values->device, exchange_load, &whole};
    return uploads ? pit_device_upload_packed(&block, stream)
                   : pit_device_download_packed(&block, stream);
  }
  if (values->space == PIT_PINNED) PIT_TRY(pit_device_wait(stream));
  exchange_load(&whole, values->data, 0, size_bytes);
  return PIT_OK;
}

pit_status pit_ragged_upload(const pit_ragged *dst, const void *const *buffers, int64_t count,
                             pit_stream stream) {
  PIT_OPERATION(run(dst, (void *const *)buffers, count, true, stream));
}

pit_status pit_ragged_download(void *const *buffers, int64_t count, const pit_ragged *src,
                               pit_stream stream) {
  PIT_OPERATION(run(src, buffers, count, false, stream));
}
