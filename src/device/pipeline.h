/* Loads that pass through pinned chunks: the CPU works on one while the link carries another. */
#ifndef PIT_DEVICE_PIPELINE_H
#define PIT_DEVICE_PIPELINE_H

#include "device/lane.h"

/* Each half is called once for every load, in order, and keeps its own place among them. */
typedef struct {
  /* The room that the GPU's next load needs; 0 after the last. */
  int64_t (*next_bytes)(const void *context);
  pit_status (*on_cpu)(void *context, char *chunk);
  pit_status (*on_gpu)(void *context, char *chunk, pit_lane *lane); /* only enqueues */
  void *context;
} pit_pipeline;

/* The CPU fills each chunk, and the GPU empties it. Returns once the last is enqueued. */
pit_status pit_pipe_to_gpu(const pit_pipeline *loads, pit_lane *lane);

/* The other way. Complete on return. */
pit_status pit_pipe_from_gpu(const pit_pipeline *loads, pit_lane *lane);

#endif
