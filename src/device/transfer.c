/* Moves that leave a GPU: to and from pageable memory, and between two GPUs. The CPU's threads work
 * on one pinned chunk while the link carries another. Only the calling thread calls CUDA. */
#include "device/launch.h"
#include "device/staging.h"
#include "host/host.h"
#include "plan/limits.h"
#include "plan/loads.h"

#include <ndpitch/copy.h>

enum { DOWNLOADS_AHEAD = 3 };

typedef struct {
  pit_lane *lane;
  pit_load_cursor cursor;
  pit_move *legs;    /* room for one for each move */
  pit_stores stores; /* into the chunks of an upload */
  int peer;          /* the GPU that a download goes on to, or PIT_ANY_DEVICE for the host */
} transfer;

static bool has_more(const transfer *work) { return work->cursor.move < work->cursor.end; }

/* Starts the GPU's half of the next load. */
static pit_status launch_load(transfer *work, pit_staging_chunk *chunk) {
  pit_side host = work->cursor.host_side;
  int64_t count = pit_next_load(work->legs, &work->cursor, chunk->memory, pit_other_side(host));
  pit_status status = pit_launch_moves(work->lane, work->legs, count,
                                       host == PIT_DST ? PIT_LINK_DST : PIT_LINK_SRC);
  pit_status marked = pit_staging_mark(chunk, work->lane);
  return status != PIT_OK ? status : marked;
}

static pit_status upload(transfer *work) {
  while (has_more(work)) {
    pit_staging_chunk *chunk;
    PIT_TRY(pit_staging_lease(&chunk, work->lane, work->cursor.load_bytes, true));
    pit_load_cursor cursor = work->cursor;
    int64_t count = pit_next_load(work->legs, &cursor, chunk->memory, PIT_SRC);
    pit_host_move_many(work->legs, count, work->stores);
    pit_status status = launch_load(work, chunk);
    pit_staging_return(chunk);
    PIT_TRY(status);
  }
  return PIT_OK;
}

static pit_status launch_and_wait(pit_lane *lane, const pit_move *legs, int64_t count) {
  lane->stream = cudaStreamPerThread;
  pit_status status = pit_launch_moves(lane, legs, count, PIT_LINK_SRC);
  pit_status waited = PIT_CUDA(cudaStreamSynchronize(lane->stream));
  return status != PIT_OK ? status : waited;
}

static pit_status hand_to_peer(int peer, const pit_move *legs, int64_t count) {
  PIT_IN_LANE(peer, NULL, launch_and_wait(&lane, legs, count));
}

static pit_status drain(const transfer *work, pit_load_cursor *cursor,
                        const pit_staging_chunk *chunk) {
  PIT_TRY(PIT_CUDA(cudaEventSynchronize(chunk->event)));
  int64_t count = pit_next_load(work->legs, cursor, chunk->memory, PIT_DST);
  if (work->peer != PIT_ANY_DEVICE) return hand_to_peer(work->peer, work->legs, count);
  pit_host_move_many(work->legs, count, PIT_STORES_CACHED);
  return PIT_OK;
}

static pit_status download(transfer *work) {
  pit_staging_chunk *ring[DOWNLOADS_AHEAD];
  pit_load_cursor drained = work->cursor;
  int64_t started = 0, finished = 0;
  pit_status status = PIT_OK;
  while (finished < started || (status == PIT_OK && has_more(work))) {
    pit_staging_chunk *chunk = NULL;
    if (status == PIT_OK && has_more(work) && started - finished < DOWNLOADS_AHEAD)
      status = pit_staging_lease(&chunk, work->lane, work->cursor.load_bytes, started == finished);
    if (chunk) {
      ring[started++ % DOWNLOADS_AHEAD] = chunk;
      status = launch_load(work, chunk);
    } else if (finished < started) {
      chunk = ring[finished++ % DOWNLOADS_AHEAD];
      if (status == PIT_OK) status = drain(work, &drained, chunk);
      pit_staging_return(chunk);
    }
  }
  return status;
}

static pit_status stage(pit_lane *lane, const pit_route *route, const pit_move *moves,
                        int64_t count) {
  pit_move one_leg;
  transfer work = {.lane = lane,
                   .legs = count == 1 ? &one_leg : malloc((size_t)count * sizeof one_leg),
                   .peer = route->carrier == PIT_BY_PEERS ? route->device : PIT_ANY_DEVICE};
  if (!work.legs) return pit_fail(PIT_ERROR_MEMORY, "no memory to list %" PRId64 " copies", count);
  int threads = pit_get_threads();
  pit_begin_loads(&work.cursor, moves, count, pit_host_side(route), threads);
  /* The link reads lines that are dirty in the CPU's caches at half speed, but a few threads fill
   * chunks more slowly than that, and fastest through their caches. */
  work.stores = threads > 2 ? PIT_STORES_STREAMED : PIT_STORES_CACHED;
  pit_status status = route->carrier == PIT_BY_UPLOAD ? upload(&work) : download(&work);
  if (count > 1) free(work.legs);
  return status;
}

/* CUDA has taken a pageable source by the time its copy returns, but not a pinned one. */
static bool is_pageable(const void *address) {
  struct cudaPointerAttributes found;
  return cudaPointerGetAttributes(&found, address) == cudaSuccess &&
         found.type == cudaMemoryTypeUnregistered;
}

static pit_status transfer_pageable(pit_lane *lane, const pit_route *route, const pit_move *moves,
                                    int64_t count) {
  PIT_TRY(pit_lane_refuse_capture(lane, "a copy to or from PIT_HOST memory"));
  bool uploads = route->carrier == PIT_BY_UPLOAD;
  if (count > 1 || !pit_is_left_to_cuda(moves, pit_host_side(route), pit_get_threads()) ||
      (uploads && !is_pageable(moves->src)))
    return stage(lane, route, moves, count);
  PIT_TRY(pit_lane_relax(lane));
  pit_launch copy;
  pit_plan_cuda_copy(&copy, moves);
  PIT_TRY(pit_launch_now(lane, &copy));
  return uploads ? PIT_OK : PIT_CUDA(cudaStreamSynchronize(lane->stream));
}

/* Memory from a pool, or that the application mapped itself, stays out of a peer's reach. */
static bool reaches_sources(pit_lane *lane, int src_device, const pit_move *moves, int64_t count) {
  int possible = 0;
  if (pit_lane_relax(lane) != PIT_OK ||
      cudaDeviceCanAccessPeer(&possible, lane->device, src_device) != cudaSuccess || !possible)
    return false;
  cudaError_t error = cudaDeviceEnablePeerAccess(src_device, 0);
  if (error != cudaSuccess && error != cudaErrorPeerAccessAlreadyEnabled) return false;
  for (const pit_move *move = moves; move < moves + count; move++) {
    struct cudaPointerAttributes found;
    if (cudaPointerGetAttributes(&found, move->src) != cudaSuccess || !found.devicePointer)
      return false;
  }
  return true;
}

static pit_status stage_from_peer(const pit_route *route, const pit_move *moves, int64_t count,
                                  pit_stream stream) {
  PIT_IN_LANE(route->src_device, &stream, stage(&lane, route, moves, count));
}

static pit_status run(pit_lane *lane, const pit_route *route, const pit_move *moves,
                      int64_t count) {
  if (pit_is_pageable_transfer(route)) return transfer_pageable(lane, route, moves, count);
  if (route->carrier == PIT_BY_GPU || reaches_sources(lane, route->src_device, moves, count))
    return pit_launch_moves(lane, moves, count, route->link);
  PIT_TRY(pit_lane_refuse_capture(lane, "a copy between GPUs without peer access"));
  return stage_from_peer(route, moves, count, lane->stream);
}

pit_status pit_device_run(const pit_route *route, const pit_move *moves, int64_t count,
                          pit_stream stream) {
  PIT_IN_LANE(route->device, &stream, run(&lane, route, moves, count));
}
