#include "device/pipeline.h"

#include "device/staging.h"

enum { DOWNLOADS_AHEAD = 3 };

static pit_status enqueue(const pit_pipeline *loads, pit_staging_chunk *chunk, pit_lane *lane) {
  pit_status status = loads->on_gpu(loads->context, chunk->memory, lane);
  return pit_first_failure(status, pit_staging_mark(chunk, lane));
}

pit_status pit_pipe_to_gpu(const pit_pipeline *loads, pit_lane *lane) {
  for (int64_t size_bytes; (size_bytes = loads->next_bytes(loads->context)) > 0;) {
    pit_staging_chunk *chunk;
    PIT_TRY(pit_staging_lease(&chunk, lane, size_bytes, true));
    pit_status status = loads->on_cpu(loads->context, chunk->memory);
    if (status == PIT_OK) status = enqueue(loads, chunk, lane);
    pit_staging_return(chunk);
    PIT_TRY(status);
  }
  return PIT_OK;
}

pit_status pit_pipe_from_gpu(const pit_pipeline *loads, pit_lane *lane) {
  pit_staging_chunk *ring[DOWNLOADS_AHEAD];
  pit_status status = PIT_OK;
  for (int64_t started = 0, finished = 0;;) {
    int64_t size_bytes = status == PIT_OK ? loads->next_bytes(loads->context) : 0;
    if (size_bytes == 0 && finished == started) return status;
    pit_staging_chunk *chunk = NULL;
    if (size_bytes > 0 && started - finished < DOWNLOADS_AHEAD)
      status = pit_staging_lease(&chunk, lane, size_bytes, started == finished);
    if (chunk) {
      ring[started++ % DOWNLOADS_AHEAD] = chunk;
      status = enqueue(loads, chunk, lane);
    } else if (finished < started) {
      chunk = ring[finished++ % DOWNLOADS_AHEAD];
      if (status == PIT_OK) status = PIT_CUDA(cudaEventSynchronize(chunk->event));
      if (status == PIT_OK) status = loads->on_cpu(loads->context, chunk->memory);
      pit_staging_return(chunk);
    }
  }
}
