#include "device/packed.h"

#include "device/pipeline.h"
#include "plan/limits.h"

typedef struct {
  const pit_packed_block *block;
  bool uploads;
  int64_t visited_bytes, carried_bytes;
} progress;

/* Several loads, so that the CPU and the link work at the same time, but none too small to share
 * among threads. */
static int64_t load_bytes(const pit_packed_block *block, int64_t start_bytes) {
  enum { LOADS_WANTED = 5 };
  int64_t share_bytes = pit_round_up(pit_ceil_div(block->size_bytes, LOADS_WANTED), PIT_MIB);
  return pit_min(pit_min(share_bytes, pit_limits.staging_piece_bytes),
                 block->size_bytes - start_bytes);
}

static int64_t next_bytes(const void *context) {
  const progress *work = context;
  return load_bytes(work->block, work->carried_bytes);
}

static pit_status visit(void *context, char *chunk) {
  progress *work = context;
  int64_t size_bytes = load_bytes(work->block, work->visited_bytes);
  work->block->visit(work->block->context, chunk, work->visited_bytes, size_bytes);
  work->visited_bytes += size_bytes;
  return PIT_OK;
}

static pit_status carry(void *context, char *chunk, pit_lane *lane) {
  progress *work = context;
  char *part = work->block->memory + work->carried_bytes;
  int64_t size_bytes = next_bytes(work);
  work->carried_bytes += size_bytes;
  return PIT_CUDA(cudaMemcpyAsync(work->uploads ? part : chunk, work->uploads ? chunk : part,
                                  (size_t)size_bytes, cudaMemcpyDefault, lane->stream));
}

static pit_status run(pit_lane *lane, const pit_packed_block *block, bool uploads) {
  PIT_TRY(pit_lane_refuse_capture(lane,
                                  uploads ? "a copy from host buffers" : "a copy to host buffers"));
  pit_pipeline loads = {next_bytes, visit, carry, &(progress){block, uploads, 0, 0}};
  return uploads ? pit_pipe_to_gpu(&loads, lane) : pit_pipe_from_gpu(&loads, lane);
}

pit_status pit_device_upload_packed(const pit_packed_block *block, pit_stream stream) {
  PIT_IN_LANE(block->device, &stream, run(&lane, block, true));
}

pit_status pit_device_download_packed(const pit_packed_block *block, pit_stream stream) {
  PIT_IN_LANE(block->device, &stream, run(&lane, block, false));
}
