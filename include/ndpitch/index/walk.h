/** @file
 *  One thread's way through a tiled loop. Plain C++, so that the host can replay any launch. */
#ifndef NDPITCH_INDEX_WALK_H
#define NDPITCH_INDEX_WALK_H

#include <ndpitch/index/tiling.h>

#ifdef __cplusplus
/* A thread's place in its launch, with all dimensions flattened. */
struct pit_loop_thread {
  pit_u64 block, blocks;
  pit_u32 lane, lanes;
};

/* The shape of a run. The two full ones are known to the compiler. At rank 2 a patch is a column of
 * adjacent rows. */
enum { pit_short_run, pit_full_column, pit_full_patch, pit_run_forms };

/* A launch with PIT_GRID and PIT_BLOCK gives each thread one run. In a smaller one, threads take
 * several in turn; in a larger one, some take none. Without `takes_patches`, the threads of a stack
 * of patches take one column of it each. */
template <typename Loop, typename Index, int rank, bool takes_patches> class pit_loop_walk {
public:
  PIT_HOST_DEVICE pit_loop_walk(const Loop &whole, pit_loop_thread self)
      : loop(whole), thread(self), lane(self.lane),
        tile(self.lane < whole.tiling.lanes ? self.block : whole.tiling.tiles) {
    tile = narrowed(tile);
  }

  /* Moves to this thread's next run, which may be empty. False when there is none. */
  PIT_HOST_DEVICE bool next_run() {
    in_run = tile < loop.tiling.tiles;
    if (in_run) place_run();
    return in_run;
  }

  PIT_HOST_DEVICE void leave_run() {
    lane += thread.lanes;
    if (lane < loop.tiling.lanes) return;
    lane = thread.lane;
    tile = takes_patches ? (pit_u32)(tile + narrowed(thread.blocks)) : tile + thread.blocks;
  }

  PIT_HOST_DEVICE bool is_in_run() const { return in_run; }
  PIT_HOST_DEVICE pit_i32 run_cells() const { return count; }

  PIT_HOST_DEVICE int run_form() const {
    if (count < PIT_FULL_RUN) return pit_short_run;
    const bool is_patch = rank == 2 ? loop.tiling.height.value == 1 : rank > 2 && rows > 1;
    return takes_patches && is_patch ? pit_full_patch : pit_full_column;
  }

  /* The index on `axis` of cell number `cell` in a run of this `form`. */
  PIT_HOST_DEVICE Index index(int axis, pit_i32 cell, int form) const {
    if (rank <= 2) {
      const pit_i32 step = form == pit_full_patch ? 1 : (pit_i32)loop.tiling.height.value;
      return first[axis] + (axis == 0 ? cell * step : 0);
    }
    pit_i32 across = form == pit_full_patch ? PIT_PATCH_ROWS : form == pit_full_column ? 1 : rows;
    pit_i32 plane = across == 1 ? cell : cell >= across;
    return first[axis] + (axis == run_axis ? plane : axis == rank - 2 ? cell - plane * across : 0);
  }

private:
  static constexpr int run_axis = PIT_RUN_AXIS(rank);

  /* A patch has use for every register, so its walk counts tiles in 32 bits. */
  PIT_HOST_DEVICE pit_u64 narrowed(pit_u64 tiles) const {
    if (!takes_patches) return tiles;
    return tiles < loop.tiling.tiles ? (pit_u32)tiles : loop.tiling.tiles;
  }

  /* Unsigned, because an idle thread's index may lie past the largest int. */
  PIT_HOST_DEVICE pit_i32 advanced(int axis, pit_u32 steps) const {
    return (pit_i32)((pit_u32)loop.start[axis] + steps);
  }

  PIT_HOST_DEVICE void place_run() {
    const pit_tiling &tiling = loop.tiling;
    pit_u32 band = (pit_u32)tile, row_in_tile = lane;
    bool inside = true;
    if (rank > 1) {
      pit_u32 x = pit_split32(&band, tiling.tiles_across) * tiling.width.value +
                  pit_split32(&row_in_tile, tiling.width);
      inside = x < (pit_u32)(loop.stop[rank - 1] - loop.start[rank - 1]);
      first[rank - 1] = advanced(rank - 1, x);
    }
    count = rank > 2 ? place_across_planes(band * tiling.height.value + row_in_tile)
                     : place_down_rows(band, row_in_tile);
    if (!inside) count = 0;
  }

  /* The run's cells are neighbours, which lets the compiler share their loads. */
  PIT_HOST_DEVICE pit_i32 place_across_planes(pit_u32 row) {
    bool inside = row < loop.tiling.rows;
    for (int axis = rank - 2; axis >= 0; axis--) {
      pit_u32 step = axis > 0 ? pit_split32(&row, loop.radix[axis]) : row;
      first[axis] = advanced(axis, step * (pit_u32)pit_run_span(&loop.tiling, rank, axis));
    }
    if (!inside) return 0;
    const int y = rank > 2 ? rank - 2 : 0;
    if (takes_patches || loop.tiling.patch_rows == 1) {
      if (takes_patches) rows = span_left(y, loop.tiling.patch_rows);
      return span_left(run_axis, loop.tiling.run) * rows;
    }
    pit_u32 level = ((pit_u32)first[run_axis] - (pit_u32)loop.start[run_axis]) % PIT_FULL_RUN;
    first[run_axis] = (pit_i32)((pit_u32)first[run_axis] - level);
    if (span_left(y, PIT_PATCH_ROWS) <= (pit_i32)level / 2) return 0;
    first[y] += (pit_i32)level / 2;
    return span_left(run_axis, PIT_FULL_RUN);
  }

  /* How much of `span` is inside the loop; none for a patch that only completes a stack. */
  PIT_HOST_DEVICE pit_i32 span_left(int axis, pit_i32 span) const {
    pit_i32 left = (pit_i32)((pit_u32)loop.stop[axis] - (pit_u32)first[axis]);
    return left < 0 ? 0 : left < span ? left : span;
  }

  /* The run's cells are a tile's height apart, which keeps a warp's narrow rows adjacent. */
  PIT_HOST_DEVICE pit_i32 place_down_rows(pit_u32 band, pit_u32 row_in_tile) {
    const pit_tiling &tiling = loop.tiling;
    pit_u32 band_rows = tiling.height.value * (pit_u32)tiling.run;
    pit_i64 row = loop.start[0] + (pit_i64)band * band_rows + row_in_tile;
    pit_i64 left = loop.stop[0] - row;
    first[0] = (Index)row;
    if (left >= band_rows) return tiling.run;
    return left > 0 ? (pit_i32)pit_quotient32((pit_u32)left - 1, tiling.height) + 1 : 0;
  }

  const Loop loop;
  const pit_loop_thread thread;
  pit_u32 lane;
  pit_u64 tile;
  Index first[rank] = {};
  pit_i32 count = 0, rows = 1; /* of this run: its cells, and those in one plane */
  bool in_run = false;
};
#endif

#endif
