/* Transfers of a dense block whose host side the caller makes, or uses, inside the pinned chunks.
 */
#ifndef PIT_DEVICE_PACKED_H
#define PIT_DEVICE_PACKED_H

#include "device/device.h"

typedef struct {
  char *memory; /* device or managed */
  int64_t size_bytes;
  int device;
  /* Writes, or for a download reads, these bytes of the block at `chunk`. */
  void (*visit)(const void *context, char *chunk, int64_t start_bytes, int64_t size_bytes);
  const void *context;
} pit_packed_block;

/* Each has made all its visits when it returns. */
pit_status pit_device_upload_packed(const pit_packed_block *block, pit_stream stream);
pit_status pit_device_download_packed(const pit_packed_block *block, pit_stream stream);

#endif
