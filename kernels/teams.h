/* Folds one total from each thread of a warp or a block: with CUB, or its twin in the test double.
 */
#ifndef PIT_KERNELS_TEAMS_H
#define PIT_KERNELS_TEAMS_H

#include "terms.h"
#include "thread.h"

enum { PIT_REDUCE_THREADS = 256 };

#ifdef PIT_WITH_CUB
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

struct pit_folder {
  pit_fold fold;
  __device__ uint64_t operator()(uint64_t a, uint64_t b) const { return pit_fold_in(fold, a, b); }
};
#elif defined(PIT_DOUBLE)
/* Keeps a thread's total. Gives those of its whole team once the last has come, and NULL before. */
const uint64_t *pit_double_gather(uint32_t thread, uint32_t team, uint64_t total);
#endif

/* `team` is PIT_WARP_THREADS or PIT_REDUCE_THREADS. Every thread of the block calls this once. True
 * in the one thread of each team whose
 * `*total` is now the team's. */
PIT_INLINE bool pit_fold_team(uint64_t *total, pit_fold fold, pit_thread at, uint32_t team) {
#if defined(PIT_WITH_CUB) && defined(__CUDA_ARCH__)
  using Warp = cub::WarpReduce<uint64_t>;
  using Block = cub::BlockReduce<uint64_t, PIT_REDUCE_THREADS>;
  __shared__ typename Warp::TempStorage warps[PIT_REDUCE_THREADS / PIT_WARP_THREADS];
  __shared__ typename Block::TempStorage block;
  if (team == PIT_REDUCE_THREADS)
    *total = Block(block).Reduce(*total, pit_folder{fold});
  else
    *total = Warp(warps[at.thread / PIT_WARP_THREADS]).Reduce(*total, pit_folder{fold});
  return (at.thread & (team - 1)) == 0;
#elif defined(PIT_DOUBLE)
  const uint64_t *totals = pit_double_gather(at.thread, team, *total);
  if (!totals) return false;
  *total = 0;
  for (uint32_t member = 0; member < team; member++)
    *total = pit_fold_in(fold, *total, totals[member]);
  return true;
#else
  (void)total, (void)fold, (void)at, (void)team;
  return false; /* Only reduce.cu and the double run this. */
#endif
}

#endif
