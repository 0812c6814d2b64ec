/* What the library keeps on each device. It is made on first use, and forgotten when
 * cudaDeviceReset has destroyed it. */
#ifndef PIT_DEVICE_CONTEXT_H
#define PIT_DEVICE_CONTEXT_H

#include "device/lane.h"

/* Names this life of the lane's device; never 0. Relaxes the lane. */
pit_status pit_context_id(uint64_t *id, pit_lane *lane);

/* Whether the library has ever asked for the device's context. */
bool pit_context_was_used(int device);

/* Waits for the current device, but never during one of the library's own captures, which the other
 * two calls bracket. The end is refused if a wait was, even one whose failure nobody passed on. */
pit_status pit_context_wait(void);
void pit_context_begin_capture(void);
pit_status pit_context_end_capture(void);

/* Loads every kernel, and gives the PTX version that they were built from. CUDA would load each at
 * its first launch, which on a full GPU fails, perhaps halfway through a copy that has overwritten
 * its source. */
pit_status pit_context_kernels(int *ptx_version, pit_lane *lane);

/* A stream that waits for no other. */
pit_status pit_context_stream(cudaStream_t *stream, pit_lane *lane);

/* The pool that keeps freed memory for the next allocation; NULL on a GPU without pools. */
pit_status pit_context_pool(cudaMemPool_t *pool, pit_lane *lane);

/* Gives the pool's unused memory back to the device. */
pit_status pit_context_trim(pit_lane *lane);

/* The same after a wait for the device, for an allocation that failed. Whether to try it again. */
bool pit_context_make_room(pit_lane *lane);

#endif
