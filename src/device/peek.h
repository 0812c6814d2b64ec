/* A few bytes from a GPU, which need not stand idle while the CPU waits for them. */
#ifndef PIT_DEVICE_PEEK_H
#define PIT_DEVICE_PEEK_H

#include "device/device.h"

typedef struct {
  void *dst;       /* on the host */
  const void *src; /* on the device */
  int64_t size_bytes;
  int device;
  /* Adds work to the stream, behind the read. It leases no staging memory. */
  pit_status (*meanwhile)(const void *context);
  const void *context;
} pit_peek;

/* Returns when the bytes are there, without waiting for the added work. */
pit_status pit_device_peek(const pit_peek *peek, pit_stream stream);

#endif
