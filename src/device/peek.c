#include "device/peek.h"

#include "device/launch.h"
#include "device/staging.h"
#include "plan/rows.h"

#include <string.h>

/* A kernel holds up the next one for less time than CUDA's copy would. */
static pit_status peek_through(pit_staging_chunk *chunk, const pit_peek *peek, pit_lane *lane) {
  const pit_move read = {chunk->memory, peek->src, PIT_U8, PIT_U8, 1, {{peek->size_bytes, 1, 1}}};
  pit_launch launch;
  pit_plan_copy_rows(&launch, &read, PIT_LINK_DST);
  const pit_status launched = pit_launch_now(lane, &launch);
  PIT_TRY(pit_first_failure(launched, pit_staging_mark(chunk, lane)));
  PIT_TRY(peek->meanwhile(peek->context));
  PIT_TRY(PIT_CUDA(cudaEventSynchronize(chunk->event)));
  memcpy(peek->dst, chunk->memory, (size_t)peek->size_bytes);
  return PIT_OK;
}

static pit_status peek_in_lane(const pit_peek *peek, pit_lane *lane) {
  pit_staging_chunk *chunk;
  PIT_TRY(pit_staging_lease(&chunk, lane, peek->size_bytes, true));
  const pit_status status = peek_through(chunk, peek, lane);
  pit_staging_return(chunk);
  return status;
}

pit_status pit_device_peek(const pit_peek *peek, pit_stream stream) {
  PIT_IN_LANE(peek->device, &stream, peek_in_lane(peek, &lane));
}
