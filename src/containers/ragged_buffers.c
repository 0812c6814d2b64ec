/* Between a ragged array and one host buffer for each row. */
#include "array/array.h"
#include "containers/buffers.h"
#include "containers/ragged.h"
#include "device/device.h"
#include "host/attempts.h"

enum { TASK_CHECKS = 32 << 10 };

static pit_status check_buffer(const pit_buffered_rows *rows, int64_t row) {
  const pit_array *values = rows->block;
  const int64_t element_bytes = PIT_DTYPE_BYTES(values->dtype);
  int64_t length = pit_ragged_length(rows->layout, row);
  int64_t buffer = pit_address(rows->buffers[row]), block = pit_address(values->data);
  if (length == 0) return PIT_OK;
  if (buffer == 0)
    return pit_fail(PIT_ERROR_ARGUMENT,
                    "row %" PRId64 ": expected a buffer of %" PRId64 " elements, found NULL", row,
                    length);
  if (buffer < block + values->shape.at[0] * element_bytes &&
      block < buffer + length * element_bytes)
    return pit_fail(PIT_ERROR_OVERLAP,
                    "row %" PRId64 ": expected a buffer outside the ragged array, found one inside",
                    row);
  return PIT_OK;
}

static pit_status check_share(const void *context, int64_t task) {
  const pit_buffered_rows *rows = context;
  int64_t stop = pit_min((task + 1) * TASK_CHECKS, rows->layout.rows);
  for (int64_t row = task * TASK_CHECKS; row < stop; row++) PIT_TRY(check_buffer(rows, row));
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
  const pit_buffered_rows rows = {&ragged->values, pit_ragged_host_layout(ragged), buffers, false};
  PIT_TRY(pit_parallel_try(check_share, &rows, pit_ceil_div(count, TASK_CHECKS)));
  return (uploads ? pit_upload_buffers : pit_download_buffers)(&rows, stream);
}

pit_status pit_ragged_upload(const pit_ragged *dst, const void *const *buffers, int64_t count,
                             pit_stream stream) {
  PIT_OPERATION(run(dst, (void *const *)buffers, count, true, stream));
}

pit_status pit_ragged_download(void *const *buffers, int64_t count, const pit_ragged *src,
                               pit_stream stream) {
  PIT_OPERATION(run(src, buffers, count, false, stream));
}
