#include "device/launch.h"

#include "device/context.h"
#include "device/pool.h"
#include "plan/passes.h"
#include "plan/tile.h"

enum {
  PLAIN_SHARED_BYTES = 48 << 10, /* More shared memory than this must be asked for. */
  AWAITING_PTX_VERSION = 90      /* as in kernels/define.h */
};

pit_status pit_copy_with_cuda(const pit_cuda_copy *copy, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
  if (copy->rows == 1)
    return PIT_CUDA(cudaMemcpyAsync(copy->dst, copy->src, (size_t)copy->row_bytes, kind, stream));
  return PIT_CUDA(cudaMemcpy2DAsync(copy->dst, (size_t)copy->dst_pitch_bytes, copy->src,
                                    (size_t)copy->src_pitch_bytes, (size_t)copy->row_bytes,
                                    (size_t)copy->rows, kind, stream));
}

/* A kernel that starts early hides its launch behind the end of the one before. In a graph that
 * would take a kind of edge that some of CUDA's graph calls refuse. Kernels that the driver
 * makes from the PTX of an older GPU do not wait for their turn. Surfaces are coherent only from
 * one whole kernel to the next. */
static pit_status may_start_early(bool *early, pit_kernel kernel, int ptx_version,
                                  const pit_lane *lane) {
  bool captured;
  *early = ptx_version >= AWAITING_PTX_VERSION &&
           (kernel < PIT_KERNEL_TO_SURFACE_1 || kernel > PIT_KERNEL_FROM_SURFACE_4);
  if (!*early) return PIT_OK;
  PIT_TRY(pit_lane_is_captured(&captured, lane));
  *early = !captured;
  return PIT_OK;
}

pit_status pit_launch_now(pit_lane *lane, const pit_launch *launch) {
  if (launch->kernel == PIT_NO_KERNEL)
    return pit_copy_with_cuda(&launch->arguments.copy, cudaMemcpyDefault, lane->stream);
  int ptx_version;
  PIT_TRY(pit_context_kernels(&ptx_version, lane));
  const void *function = pit_kernel_function(launch->kernel);
  if (launch->shared_bytes > PLAIN_SHARED_BYTES)
    PIT_TRY(PIT_CUDA(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          PIT_TILE_SHARED_BYTES)));
  bool early;
  PIT_TRY(may_start_early(&early, launch->kernel, ptx_version, lane));
  cudaLaunchAttribute start_early = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                     .val.programmaticStreamSerializationAllowed = 1};
  cudaLaunchConfig_t config = {.gridDim = {launch->blocks, 1, 1},
                               .blockDim = {launch->threads, 1, 1},
                               .dynamicSmemBytes = launch->shared_bytes,
                               .stream = lane->stream,
                               .attrs = &start_early,
                               .numAttrs = early};
  void *arguments[] = {(void *)&launch->arguments};
  return PIT_CUDA(cudaLaunchKernelExC(&config, function, arguments));
}

static pit_status launch_now(void *lane, const pit_launch *launch) {
  return pit_launch_now(lane, launch);
}

static pit_status launch_in_one_pass(pit_lane *lane, const pit_move *moves, int64_t count,
                                     pit_link link) {
  return pit_plan_launches(moves, count, link, false, (pit_launch_sink){launch_now, lane});
}

/* Without scratch memory, one slower pass does the work of both. */
static pit_status launch_in_two_passes(pit_lane *lane, const pit_move *move, pit_link link) {
  pit_passes passes;
  pit_plan_passes(&passes, move, link);
  void *scratch;
  pit_status status = pit_pool_take(&scratch, passes.scratch_bytes, lane);
  if (status != PIT_OK) return launch_in_one_pass(lane, move, 1, link);
  for (int64_t turn = 0; turn < 2 * passes.pieces.count && status == PIT_OK; turn++) {
    pit_move leg;
    pit_link leg_link = pit_pass_move(&leg, &passes, turn, scratch);
    status = launch_in_one_pass(lane, &leg, 1, leg_link);
  }
  return pit_first_failure(status, pit_pool_return(scratch, lane));
}

pit_status pit_launch_moves(pit_lane *lane, const pit_move *moves, int64_t count, pit_link link) {
  int64_t done = 0;
  for (int64_t next = 0; next < count; next++) {
    if (!pit_wants_two_passes(&moves[next], link)) continue;
    PIT_TRY(launch_in_one_pass(lane, moves + done, next - done, link));
    PIT_TRY(launch_in_two_passes(lane, &moves[next], link));
    done = next + 1;
  }
  return launch_in_one_pass(lane, moves + done, count - done, link);
}

static pit_status launch_each(pit_lane *lane, const pit_launch *launches, int64_t count) {
  for (int64_t next = 0; next < count; next++) PIT_TRY(pit_launch_now(lane, &launches[next]));
  return PIT_OK;
}

pit_status pit_device_launch(const pit_launch *launches, int64_t count, int device,
                             pit_stream stream) {
  PIT_IN_LANE(device, &stream, launch_each(&lane, launches, count));
}

static pit_status fill(pit_lane *lane, const pit_move *move) {
  if (!pit_is_brief_memset(move)) return pit_plan_fill(move, (pit_launch_sink){launch_now, lane});
  return PIT_CUDA(
      cudaMemsetAsync(move->dst, *move->src, (size_t)pit_move_count(move), lane->stream));
}

pit_status pit_device_fill(const pit_move *move, int device, pit_stream stream) {
  PIT_IN_LANE(device, &stream, fill(&lane, move));
}

pit_status pit_device_processors(int *count, int device) {
  PIT_IN_LANE(device, NULL,
              PIT_CUDA(cudaDeviceGetAttribute(count, cudaDevAttrMultiProcessorCount, device)));
}
