// Replays launches thread by thread on the CPU: each must visit every cell exactly once.
#include <ndpitch/index.h>

#include <algorithm>
#include <random>
#include <vector>

static pit_i64 below(pit_i64 limit) {
  static std::mt19937 engine; // NOLINT(cert-msc32-c,cert-msc51-cpp): failures must repeat.
  return static_cast<pit_i64>(engine() % limit);
}

template <typename Index, int rank, bool takes_patches, typename Loop>
static bool walk_covers(const Loop &loop, pit_i64 cells, pit_u64 blocks, pit_u32 lanes) {
  std::vector<int> visits(cells);
  for (pit_u64 thread = 0; thread < blocks * lanes; thread++) {
    pit_loop_walk<Loop, Index, rank, takes_patches> walk(
        loop, {thread / lanes, blocks, pit_u32(thread % lanes), lanes});
    for (; walk.next_run(); walk.leave_run())
      for (int cell = 0; cell < walk.run_cells(); cell++) {
        pit_i64 position = 0;
        for (int axis = 0; axis < rank; axis++) {
          pit_i64 index = walk.index(axis, cell, walk.run_form());
          if (index < loop.start[axis] || index >= loop.stop[axis]) return false;
          position = position * (loop.stop[axis] - loop.start[axis]) + index - loop.start[axis];
        }
        visits[position]++;
      }
  }
  return std::count(visits.begin(), visits.end(), 1) == cells;
}

template <typename Index, int rank, typename Loop>
static bool covers(const Loop &loop, pit_i64 cells, pit_u64 blocks, pit_u32 lanes) {
  return walk_covers<Index, rank, true>(loop, cells, blocks, lanes) &&
         walk_covers<Index, rank, false>(loop, cells, blocks, lanes);
}

template <typename Index, int rank, typename Loop>
static bool replays(bool (*init)(Loop *, const pit_i64 *, const pit_i64 *)) {
  for (int round = 0; round < 100; round++) {
    pit_i64 start[rank], stop[rank], extent[rank], cells = 1;
    std::fill_n(extent, rank, 1);
    for (pit_i64 wanted = round < 6 ? 1100000 : below(3000); cells < wanted;) {
      pit_i64 &grown = extent[below(rank)], added = 1 + below(grown);
      cells += cells / grown * added;
      grown += added;
    }
    for (int axis = 0; axis < rank; axis++) {
      stop[axis] = below(8) == 0 ? PIT_INT32_MAX : below(100) - 50;
      start[axis] = stop[axis] - extent[axis];
    }
    Loop loop;
    if (init(&loop, start, stop) &&
        covers<Index, rank>(loop, cells, PIT_GRID(loop), PIT_BLOCK(loop)) &&
        covers<Index, rank>(loop, cells, 1 + below(20), 1 + below(400)))
      continue;
    fprintf(stderr, "rank %d, round %d: cells were missed or repeated\n", rank, round);
    return false;
  }
  return true;
}

// Patches, whole and cut short along either axis.
static bool replays_patches() {
  for (pit_i64 rows = 128; rows < 128 + PIT_PATCH_ROWS; rows++) {
    const pit_i64 start[] = {-1, -2, -3}, stop[] = {rows, rows - 2, 67};
    pit_loop3 loop;
    if (!pit_loop3_init(&loop, start, stop) || loop.tiling.patch_rows != PIT_PATCH_ROWS ||
        !covers<pit_i32, 3>(loop, (rows + 1) * rows * 70, PIT_GRID(loop), PIT_BLOCK(loop)))
      return false;
  }
  return true;
}

int main() {
  return !(replays_patches() && replays<pit_i64, 1>(pit_loop1_init) &&
           replays<pit_i32, 2>(pit_loop2_init) && replays<pit_i32, 3>(pit_loop3_init) &&
           replays<pit_i32, 5>(pit_loop5_init));
}
