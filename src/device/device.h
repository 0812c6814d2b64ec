/* The GPU as the rest of the library sees it. Every call leaves the current device and the caller's
 * CUDA error state as found. */
#ifndef PIT_DEVICE_DEVICE_H
#define PIT_DEVICE_DEVICE_H

#include "array/error.h"
#include "array/layout.h"
#include "array/registry.h"
#include "plan/route.h"

enum { PIT_MAX_DEVICES = 64 };

/* Brackets a public call, so that profilers show it by name. */
PIT_PRIVATE_API void pit_trace_begin(const char *name);
PIT_PRIVATE_API void pit_trace_end(void);

/* The body of a public call that evaluates `work`: traces it, and names it in a failure. */
#define PIT_OPERATION(work)                                                                        \
  pit_trace_begin(__func__);                                                                       \
  pit_status outcome = (work);                                                                     \
  pit_trace_end();                                                                                 \
  return pit_named(__func__, outcome)

/* Refuses, with `reason` in the message, when `stream` is being captured into a graph. */
PIT_PRIVATE_API pit_status pit_device_refuse_capture(pit_stream stream, const char *reason);

/* Waits for a stream so that the CPU may touch what it worked on. Refused during capture. */
pit_status pit_device_wait(pit_stream stream);

/* A point in a stream that the host can wait for. NULL is one that was never placed; like one that
 * a reset of its device destroyed, it counts as reached. */
typedef struct pit_fence_event *pit_fence;

/* Places `*fence` at the end of `stream`, making it if it is NULL. */
PIT_PRIVATE_API pit_status pit_fence_place(pit_fence *fence, pit_stream stream);
PIT_PRIVATE_API pit_status pit_fence_wait(pit_fence fence);
PIT_PRIVATE_API void pit_fence_destroy(pit_fence fence);

/* Makes `later` wait for the work that `earlier` has now. They may be on different devices. */
pit_status pit_device_hand_over(pit_stream later, pit_stream earlier);

/* Sets the device and the context of a block that is about to be allocated. */
pit_status pit_device_place(pit_block *block);

/* Allocates a placed block of CUDA's or the pool's; the driver may change the pitch of `rows`. */
pit_status pit_device_allocate(pit_block *block, pit_row_plan *rows, pit_stream stream);

/* Zeroes memory of a GPU's: in the order of `*stream`, or before returning if that is NULL. */
pit_status pit_device_zero(const pit_block *block, const pit_stream *stream);

/* Waits until no GPU uses memory of this device's. Only after PIT_ERROR_CAPTURE may one still: any
 * other failure is that of work which has ended. */
pit_status pit_device_drain(int device);

/* Frees a drained block; or, in the order of `stream`, one from the pool. */
pit_status pit_device_release(const pit_block *block, pit_stream stream);

/* Checks that the array's first and last bytes are in its space, and sets its device. */
pit_status pit_device_verify(pit_array *array);

/* Memory that is usable on `stream` from here until it is returned. */
pit_status pit_scratch_take(char **memory, int64_t size_bytes, int device, pit_stream stream);
pit_status pit_scratch_return(char *memory, int device, pit_stream stream);

pit_status pit_device_trim(void);

/* Loads the kernels now, which the first launch would do, and which takes memory. */
pit_status pit_device_load_kernels(int device);

/* Makes the staging memory that running the group will need, if any. */
pit_status pit_device_reserve(const pit_group *group);

/* Runs a group that involves a GPU. No move overlaps. */
pit_status pit_device_run(const pit_route *route, const pit_move *moves, int64_t count,
                          pit_stream stream);

pit_status pit_device_launch(const pit_launch *launches, int64_t count, int device,
                             pit_stream stream);

pit_status pit_device_fill(const pit_move *move, int device, pit_stream stream);

/* The number of multiprocessors, for launches that should fill a GPU exactly. */
pit_status pit_device_processors(int *count, int device);

#endif
