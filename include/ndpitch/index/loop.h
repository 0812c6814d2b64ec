/** @file
 *  What `PIT_FORn` is made of, and how to launch a kernel that uses it.
 *
 *  The body runs once for each cell, with constant indices. `continue` and `break` both end the
 *  current cell. In a kernel the cells are shared among all threads, whatever the grid and block,
 *  so every thread must reach the loop.
 */
#ifndef NDPITCH_INDEX_LOOP_H
#define NDPITCH_INDEX_LOOP_H

#include <ndpitch/index/bounds.h>
#include <ndpitch/index/view.h>
#include <ndpitch/index/walk.h>

/** The fastest number of blocks for a loop. Never 0, so an empty loop launches harmlessly. */
#define PIT_GRID(loop) pit_grid_blocks((loop).tiling.tiles)

/** The fastest number of threads in a block. */
#define PIT_BLOCK(loop) ((void)sizeof((loop).tiling), (unsigned)PIT_BLOCK_THREADS)

/** In place of `__global__`, for a kernel with blocks of at most `PIT_BLOCK` threads. Knowing that,
 *  nvcc spends registers on issuing the loads of a run together, up to 128 a thread. */
#define PIT_KERNEL __global__ __launch_bounds__(PIT_BLOCK_THREADS, 512 / PIT_BLOCK_THREADS)

PIT_INDEX_FUNCTION unsigned pit_grid_blocks(pit_u32 tiles) { return tiles > 0 ? tiles : 1; }

/* Runs the next statement once after a declaration, and takes its `break`. Here and below, `tag` is
 * a name that keeps the variables of nested loops apart. */
#define PIT_WITH(tag, ...)                                                                         \
  for (bool tag = true; tag; tag = false)                                                          \
    for (__VA_ARGS__; tag; tag = false)

/* Loops leave indices unused as a matter of course. */
#ifdef __cplusplus
#define PIT_MAYBE_UNUSED [[maybe_unused]]
#else
#define PIT_MAYBE_UNUSED __attribute__((unused))
#endif

#ifdef __CUDA_ARCH__
/* The body of a loop hides this with a 1. A loop in that body then belongs to its one thread. */
enum { pit_inside_loop = 0 };

PIT_INDEX_FUNCTION pit_loop_thread pit_this_thread(bool alone) {
  if (alone) return {0, 1, 0, 1};
  return {blockIdx.x + (pit_u64)gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z),
          (pit_u64)gridDim.x * (gridDim.y * gridDim.z),
          threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z),
          blockDim.x * blockDim.y * blockDim.z};
}

/* A loop in a function that a body calls cannot see `pit_inside_loop`, so it would share its cells
 * again and skip most. Each shared loop therefore signs the thread's slot, and looks at its end
 * whether another has signed since. Where it can see that none has, the compiler drops the look. */
class pit_nesting_watch {
public:
  __device__ __forceinline__ pit_nesting_watch(bool alone, pit_u32 serial, const char *in_file,
                                               int at_line)
      : is_shared(!alone), signature(serial << 16 ^ (pit_u32)at_line), file(in_file),
        line(at_line) {
    if (is_shared) slot() = signature;
  }

  __device__ __forceinline__ ~pit_nesting_watch() {
    if (is_shared && slot() != signature && pit_this_thread(false).lane < PIT_BLOCK_THREADS)
      PIT_FAIL_ASSERTION("no PIT_FOR in a function that this loop calls", file, line);
  }

private:
  /* Later threads get no cells. They have one slot between them, since a branch would cost loads.
   */
  static __device__ __forceinline__ pit_u32 &slot() {
    __shared__ pit_u32 slots[PIT_BLOCK_THREADS + 1];
    return slots[min(pit_this_thread(false).lane, (pit_u32)PIT_BLOCK_THREADS)];
  }

  bool is_shared;
  pit_u32 signature;
  const char *file;
  int line;
};

#define PIT_WATCH_NESTING(tag)                                                                     \
  PIT_WITH(pit_watched_##tag, const pit_nesting_watch pit_watch_##tag(pit_inside_loop, PIT_SERIAL, \
                                                                      __FILE__, __LINE__))

/* A thread that left early would drop its other cells unnoticed. In a loop that has no such exit,
 * the compiler removes this check. */
template <typename Walk> struct pit_guarded_walk {
  Walk walk;
  const char *file;
  int line;
  PIT_HOST_DEVICE ~pit_guarded_walk() {
    if (walk.is_in_run())
      PIT_STOP("%s:%d: return or goto left PIT_FOR in a kernel; use continue\n", file, line);
  }
};

/* The body is compiled for each form of run. For a full one it is unrolled without a branch between
 * cells, so that their loads can be shared and issued together. Shorter runs are a plain loop.
 * Where no view is restricted, stores hold loads back, and columns are faster than patches. */
#define PIT_FOR_THREAD(rank, index_type, loop, tag)                                                \
  PIT_WATCH_NESTING(tag)                                                                           \
  for (pit_guarded_walk<pit_loop_walk<pit_loop##rank, index_type, rank, PIT_IS_RESTRICTED>>        \
           pit_guard_##tag = {{loop, pit_this_thread(pit_inside_loop)}, __FILE__, __LINE__};       \
       pit_guard_##tag.walk.next_run(); pit_guard_##tag.walk.leave_run())                          \
  PIT_FOR_RUN(pit_guard_##tag.walk, pit_form_##tag, pit_chosen_##tag, pit_cell_##tag)
/* clang-format off */
#define PIT_FOR_RUN(walk, form, chosen, cell)                                                      \
  _Pragma("unroll") for (int form = 0; form < pit_run_forms; form++)                               \
  for (bool chosen = form == walk.run_form(); chosen; chosen = false)                              \
  _Pragma("unroll") for (int cell = 0;                                                             \
      cell < (form == pit_short_run ? walk.run_cells() : PIT_FULL_RUN); cell++)
/* clang-format on */
#define PIT_THREAD_INDEX(axis, tag) pit_guard_##tag.walk.index(axis, pit_cell_##tag, pit_form_##tag)
#else
#define PIT_FOR_AXIS(index_type, axis, tag)                                                        \
  for (index_type pit_index##axis##_##tag = pit_loop_##tag.start[axis];                            \
       pit_index##axis##_##tag < pit_loop_##tag.stop[axis]; pit_index##axis##_##tag++)
#endif

#endif
