#include "device/launch.h"

#include "device/pool.h"
#include "plan/passes.h"
#include "plan/tile.h"

/* More shared memory than this must be asked for. */
enum { PLAIN_SHARED_BYTES = 48 << 10 };

static pit_status copy_with_cuda(const pit_cuda_copy *copy, cudaStream_t stream) {
  if (copy->rows == 1)
    return PIT_CUDA(
        cudaMemcpyAsync(copy->dst, copy->src, (size_t)copy->row_bytes, cudaMemcpyDefault, stream));
  return PIT_CUDA(cudaMemcpy2DAsync(copy->dst, (size_t)copy->dst_pitch_bytes, copy->src,
                                    (size_t)copy->src_pitch_bytes, (size_t)copy->row_bytes,
                                    (size_t)copy->rows, cudaMemcpyDefault, stream));
}

pit_status pit_launch_now(const pit_lane *lane, const pit_launch *launch) {
  if (launch->kernel == PIT_NO_KERNEL) return copy_with_cuda(&launch->arguments.copy, lane->stream);
  const void *function = pit_kernel_function(launch->kernel);
  if (launch->shared_bytes > PLAIN_SHARED_BYTES)
    PIT_TRY(PIT_CUDA(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          PIT_TILE_SHARED_BYTES)));
  dim3 grid = {launch->blocks, 1, 1}, block = {launch->threads, 1, 1};
  void *arguments[] = {(void *)&launch->arguments};
  return PIT_CUDA(
      cudaLaunchKernel(function, grid, block, arguments, launch->shared_bytes, lane->stream));
}

static pit_status launch_now(void *lane, const pit_launch *launch) {
  return pit_launch_now(lane, launch);
}

static pit_status launch_in_one_pass(pit_lane *lane, const pit_move *moves, int64_t count,
                                     pit_link link) {
  return pit_plan_launches(moves, count, link, (pit_launch_sink){launch_now, lane});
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
  pit_status returned = pit_pool_return(scratch, lane);
  return status != PIT_OK ? status : returned;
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

pit_status pit_device_fill(const pit_move *move, int device, pit_stream stream) {
  PIT_IN_LANE(device, &stream, pit_plan_fill(move, (pit_launch_sink){launch_now, &lane}));
}

pit_status pit_device_processors(int *count, int device) {
  PIT_IN_LANE(device, NULL,
              PIT_CUDA(cudaDeviceGetAttribute(count, cudaDevAttrMultiProcessorCount, device)));
}
