/* Moves that leave a GPU: to and from pageable memory, and between two GPUs. Only the calling
 * thread calls CUDA. */
#include "device/launch.h"
#include "device/pipeline.h"
#include "device/staging.h"
#include "host/host.h"
#include "plan/limits.h"
#include "plan/loads.h"

#include <ndpitch/copy.h>

typedef struct {
  pit_load_cursor gpu_place, cpu_place;
  pit_move *legs;    /* room for one for each move */
  pit_stores stores; /* of the CPU's half */
  int peer;          /* the GPU that a download goes on to, or PIT_ANY_DEVICE for the host */
} transfer;

static int64_t next_bytes(const void *context) {
  const pit_load_cursor *place = &((const transfer *)context)->gpu_place;
  return place->move < place->end ? place->load_bytes : 0;
}

static pit_status launch_load(void *context, char *chunk, pit_lane *lane) {
  transfer *work = context;
  pit_side host = work->gpu_place.host_side;
  int64_t count = pit_next_load(work->legs, &work->gpu_place, chunk, pit_other_side(host));
  return pit_launch_moves(lane, work->legs, count, host == PIT_DST ? PIT_LINK_DST : PIT_LINK_SRC);
}

static pit_status launch_and_wait(pit_lane *lane, const pit_move *legs, int64_t count) {
  lane->stream = cudaStreamPerThread;
  pit_status status = pit_launch_moves(lane, legs, count, PIT_LINK_SRC);
  return pit_first_failure(status, PIT_CUDA(cudaStreamSynchronize(lane->stream)));
}

static pit_status hand_to_peer(int peer, const pit_move *legs, int64_t count) {
  PIT_IN_LANE(peer, NULL, launch_and_wait(&lane, legs, count));
}

static pit_status move_load(void *context, char *chunk) {
  transfer *work = context;
  int64_t count = pit_next_load(work->legs, &work->cpu_place, chunk, work->cpu_place.host_side);
  if (work->peer != PIT_ANY_DEVICE) return hand_to_peer(work->peer, work->legs, count);
  pit_host_move_many(work->legs, count, work->stores);
  return PIT_OK;
}

/* A few threads write a large download up to twice as fast past their caches. Many keep up with
 * the link through them. */
static bool drains_past_caches(const pit_move *moves, int64_t count, int threads) {
  enum { FEW_THREADS = 8 };
  int64_t size_bytes = 0;
  for (int64_t next = 0; next < count && threads <= FEW_THREADS; next++)
    size_bytes += pit_move_bytes(&moves[next], PIT_DST);
  return pit_outgrows_caches(size_bytes);
}

static pit_status stage(pit_lane *lane, const pit_route *route, const pit_move *moves,
                        int64_t count) {
  pit_move one_leg;
  transfer work = {.legs = count == 1 ? &one_leg : malloc((size_t)count * sizeof one_leg),
                   .peer = route->carrier == PIT_BY_PEERS ? route->device : PIT_ANY_DEVICE};
  if (!work.legs) { /* With no room to list them, they go one by one. */
    for (int64_t next = 0; next < count; next++) PIT_TRY(stage(lane, route, &moves[next], 1));
    return PIT_OK;
  }
  int threads = pit_get_threads();
  pit_begin_loads(&work.gpu_place, moves, count, pit_host_side(route), threads);
  work.cpu_place = work.gpu_place;
  bool uploads = route->carrier == PIT_BY_UPLOAD;
  /* The link reads lines that are dirty in the CPU's caches at half speed. */
  work.stores = uploads || drains_past_caches(moves, count, threads) ? PIT_STORES_STREAMED
                                                                     : PIT_STORES_CACHED;
  pit_pipeline loads = {next_bytes, move_load, launch_load, &work};
  pit_status status = uploads ? pit_pipe_to_gpu(&loads, lane) : pit_pipe_from_gpu(&loads, lane);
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
  /* Naming the direction spares CUDA a look-up, but only an upload's is known for certain. */
  PIT_TRY(pit_copy_with_cuda(&copy.arguments.copy,
                             uploads ? cudaMemcpyHostToDevice : cudaMemcpyDefault, lane->stream));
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

static pit_status reserve_chunk(const pit_group *group) {
  pit_load_cursor loads;
  pit_begin_loads(&loads, group->moves, group->count, pit_host_side(&group->route),
                  pit_get_threads());
  PIT_IN_LANE(group->route.src_device, NULL, pit_staging_reserve(&lane, loads.load_bytes));
}

static pit_status reserve_for_peers(pit_lane *lane, const pit_group *group) {
  if (reaches_sources(lane, group->route.src_device, group->moves, group->count)) return PIT_OK;
  return reserve_chunk(group);
}

pit_status pit_device_reserve(const pit_group *group) {
  if (pit_is_pageable_transfer(&group->route)) return reserve_chunk(group);
  if (group->route.carrier != PIT_BY_PEERS) return PIT_OK;
  PIT_IN_LANE(group->route.device, NULL, reserve_for_peers(&lane, group));
}
