/* What a process needs to work beside others: a GPU of its own, and memory that they share. */
#ifndef PIT_DEVICE_PROCESS_H
#define PIT_DEVICE_PROCESS_H

#include "array/error.h"

/* Makes one of the devices that exist this thread's current one, and leaves it so. */
PIT_PRIVATE_API pit_status pit_device_select(int device);

/* Page-locks whole pages, for every device. */
PIT_PRIVATE_API pit_status pit_device_pin(void *memory, int64_t size_bytes);

/* No GPU uses the memory any more. */
PIT_PRIVATE_API pit_status pit_device_unpin(void *memory);

#endif
