/* device/process.h in a build without CUDA. */
#include "device/process.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

pit_status pit_device_select(int device) { return PIT_ERROR_NO_DEVICE; }
pit_status pit_device_pin(void *memory, int64_t size_bytes) { return PIT_ERROR_NO_DEVICE; }
pit_status pit_device_unpin(void *memory) { return PIT_ERROR_NO_DEVICE; }

/* NOLINTEND(misc-unused-parameters) */
