#include "containers/buffers.h"

#include "array/array.h"
#include "device/packed.h"
#include "host/buffers.h"

enum { CACHED_BYTES = 8 << 20 }; /* More would leave the caches before it is read. */

static pit_status run(const pit_buffered_rows *rows, bool uploads, pit_stream stream) {
  const pit_array *block = rows->block;
  int64_t element_bytes = PIT_DTYPE_BYTES(block->dtype);
  int64_t size_bytes = block->shape.at[0] * element_bytes;
  bool on_gpu = pit_gpu_works_on(block);
  bool streams = on_gpu ? uploads || size_bytes >= CACHED_BYTES
                        : size_bytes >= CACHED_BYTES && !rows->is_untouched;
  pit_buffer_exchange whole = {rows->layout, rows->buffers, element_bytes, uploads, streams};
  if (on_gpu) {
    pit_packed_block packed = {block->data, size_bytes, block->device, pit_exchange_bytes, &whole};
    return uploads ? pit_device_upload_packed(&packed, stream)
                   : pit_device_download_packed(&packed, stream);
  }
  if (block->space == PIT_PINNED) PIT_TRY(pit_device_wait(stream));
  pit_exchange_bytes(&whole, block->data, 0, size_bytes);
  return PIT_OK;
}

pit_status pit_upload_buffers(const pit_buffered_rows *rows, pit_stream stream) {
  return run(rows, true, stream);
}

pit_status pit_download_buffers(const pit_buffered_rows *rows, pit_stream stream) {
  return run(rows, false, stream);
}
