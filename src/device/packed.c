#include "device/packed.h"

#include "device/staging.h"
#include "plan/limits.h"

/* Several loads, so that the CPU and the link work at the same time, but none too small to share
 * among threads. */
static int64_t load_bytes(const pit_packed_block *block, int64_t start_bytes) {
  enum { LOADS_WANTED = 5 };
  int64_t share_bytes = pit_round_up(pit_ceil_div(block->size_bytes, LOADS_WANTED), PIT_MIB);
  return pit_min(pit_min(share_bytes, pit_limits.staging_piece_bytes),
                 block->size_bytes - start_bytes);
}

static pit_status carry(pit_lane *lane, pit_staging_chunk *chunk, void *dst, const void *src,
                        int64_t size_bytes) {
  PIT_TRY(PIT_CUDA(cudaMemcpyAsync(dst, src, (size_t)size_bytes, cudaMemcpyDefault, lane->stream)));
  return pit_staging_mark(chunk, lane);
}

static pit_status upload(pit_lane *lane, const pit_packed_block *block) {
  PIT_TRY(pit_lane_refuse_capture(lane, "a copy from host buffers"));
  for (int64_t start = 0, size; (size = load_bytes(block, start)) > 0; start += size) {
    pit_staging_chunk *chunk;
    PIT_TRY(pit_staging_lease(&chunk, lane, size, true));
    block->visit(block->context, chunk->memory, start, size);
    pit_status status = carry(lane, chunk, block->memory + start, chunk->memory, size);
    pit_staging_return(chunk);
    PIT_TRY(status);
  }
  return PIT_OK;
}

pit_status pit_device_upload_packed(const pit_packed_block *block, pit_stream stream) {
  PIT_IN_LANE(block->device, &stream, upload(&lane, block));
}

/* Starts the load at `start_bytes` on its way, if there is one and a chunk for it. */
static pit_status request(pit_staging_chunk **chunk, pit_lane *lane, const pit_packed_block *block,
                          int64_t start_bytes, bool patient) {
  int64_t size_bytes = load_bytes(block, start_bytes);
  if (size_bytes > 0) PIT_TRY(pit_staging_lease(chunk, lane, size_bytes, patient));
  if (!*chunk) return PIT_OK;
  return carry(lane, *chunk, (*chunk)->memory, block->memory + start_bytes, size_bytes);
}

static pit_status download(pit_lane *lane, const pit_packed_block *block) {
  PIT_TRY(pit_lane_refuse_capture(lane, "a copy to host buffers"));
  pit_staging_chunk *ahead = NULL;
  pit_status status = PIT_OK;
  for (int64_t start = 0, size; status == PIT_OK && (size = load_bytes(block, start)) > 0;
       start += size) {
    pit_staging_chunk *chunk = ahead;
    ahead = NULL;
    if (!chunk) status = request(&chunk, lane, block, start, true);
    if (!chunk) break;
    if (status == PIT_OK) status = request(&ahead, lane, block, start + size, false);
    if (status == PIT_OK) status = PIT_CUDA(cudaEventSynchronize(chunk->event));
    if (status == PIT_OK) block->visit(block->context, chunk->memory, start, size);
    pit_staging_return(chunk);
  }
  if (ahead) pit_staging_return(ahead);
  return status;
}

pit_status pit_device_download_packed(const pit_packed_block *block, pit_stream stream) {
  PIT_IN_LANE(block->device, &stream, download(&lane, block));
}
