/* Pinned memory on loan to a call that does slow work on the host between downloads. Whoever has a
 * loan must make no pageable transfer, which could wait for that very memory. */
#ifndef PIT_DEVICE_LOAN_H
#define PIT_DEVICE_LOAN_H

#include "device/device.h"

typedef struct {
  char *memory; /* NULL if none is to spare */
  void *chunk;
  int device;
} pit_loan;

/* Of at most PIT_LARGE_CHUNK_BYTES. Refused during capture. */
pit_status pit_loan_take(pit_loan *loan, int64_t size_bytes, int device, pit_stream stream);

/* For a loan with memory, which the work now in the stream may go on using. */
pit_status pit_loan_return(const pit_loan *loan, pit_stream stream);

#endif
