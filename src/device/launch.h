/* Runs moves on one GPU, for code that is already in a lane. */
#ifndef PIT_DEVICE_LAUNCH_H
#define PIT_DEVICE_LAUNCH_H

#include "device/lane.h"

pit_status pit_copy_with_cuda(const pit_cuda_copy *copy, enum cudaMemcpyKind kind,
                              cudaStream_t stream);

pit_status pit_launch_now(pit_lane *lane, const pit_launch *launch);

/* The moves may run in any order, and the GPU reaches both their sides. */
pit_status pit_launch_moves(pit_lane *lane, const pit_move *moves, int64_t count, pit_link link);

#endif
