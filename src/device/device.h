/* The GPU as the rest of the library sees it. Every call leaves the current device as found. */
#ifndef PIT_DEVICE_DEVICE_H
#define PIT_DEVICE_DEVICE_H

#include "plan/move.h"

/* Refuses, with `reason` in the message, when `stream` is being captured into a graph. */
pit_status pit_device_refuse_capture(pit_stream stream, const char *reason);

/* A point in a stream that the host can wait for. NULL is one that was never placed. */
typedef struct CUevent_st *pit_fence;

/* Places `*fence` at the end of `stream`, making it if it is NULL. */
pit_status pit_fence_place(pit_fence *fence, pit_stream stream);
pit_status pit_fence_wait(pit_fence fence);
void pit_fence_destroy(pit_fence fence);

#endif
