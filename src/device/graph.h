/* Work that is enqueued once and run many times. */
#ifndef PIT_DEVICE_GRAPH_H
#define PIT_DEVICE_GRAPH_H

#include "device/device.h"

typedef pit_status pit_graph_body(const void *context, pit_stream stream);

/* Captures what `body` enqueues on the stream that it is given, and runs that `times` times in the
 * order of `stream`. Refused while `stream` is itself being captured, and if `body` enqueues
 * nothing. */
pit_status pit_device_replay(pit_graph_body *body, const void *context, int64_t times, int device,
                             pit_stream stream);

#endif
