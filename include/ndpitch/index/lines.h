/** @file
 *  What a sweep knows about its lines and arrays. Applications use `ndpitch/sweep.h`.
 *
 *  A thread takes a whole line. Lines are numbered with the fastest other axis first, and a block
 *  takes a *bundle* of consecutive ones. A *staged* bundle is worked on in shared memory. */
#ifndef NDPITCH_INDEX_LINES_H
#define NDPITCH_INDEX_LINES_H

#include <ndpitch/index/divide.h>
#include <ndpitch/index/gpu.h>

/** The most arrays that one sweep can bind. */
#define PIT_SWEEP_MAX_ARRAYS 8

enum { PIT_SWEEP_AXES = 16, PIT_SWEEP_THREADS = 128 };
enum { PIT_LINES_READ = 1, PIT_LINES_WRITTEN = 2 };

typedef struct {
  char *data;
  pit_i64 step_bytes; /* Along a line. */
  /* From line to line: the other axes, fastest first, merged where this array's strides allow. */
  pit_i64 stride_bytes[PIT_SWEEP_AXES - 1];
  pit_divisor32 radix[PIT_SWEEP_AXES - 1];
  pit_i32 radix_count;
  pit_i32 element_bytes, halo, access;
  pit_i32 is_along_pitch;
  pit_u32 span; /* The elements of a line with its halo, or along the pitch with `padding`. */
  /* A sector that is written in part must be read too. So a result's rows go on with zeros, as far
   * as the array has spare elements there; failing that, their ends are prefetched. */
  pit_u32 spare, padding, prefetches;
  pit_u32 span_reciprocal; /* 2^32 / span, rounded up: exact for the elements of a bundle. */
  /* Across the pitch, a thread moves `share` elements of one column: a line, or padding. */
  pit_divisor32 columns, row_columns;
  pit_u32 share;
  /* In a block's shared memory: each line's offset from `data`, and the lines themselves. */
  pit_u32 table_bytes, tile_bytes, tile_pitch_bytes;
} pit_sweep_array;

/** All lines along one axis, and the arrays bound to them. Kernels take it by value. */
typedef struct pit_sweep {
  pit_i32 rank, axis, length, array_count;
  pit_u32 lines;
  pit_u32 bundle_lines;
  pit_u32 blocks, block_threads;
  pit_u32 shared_bytes;                   /* 0 when lines are not staged. */
  pit_i32 other_axis[PIT_SWEEP_AXES - 1]; /* Fastest first. */
  /* By axis: a line's index is its number / `faster_lines` % `indices`. */
  pit_divisor32 faster_lines[PIT_SWEEP_AXES], indices[PIT_SWEEP_AXES];
  pit_sweep_array arrays[PIT_SWEEP_MAX_ARRAYS];
} pit_sweep;

/** One line, as `PIT_FOR_LINES` declares it. */
typedef struct {
  const pit_sweep *sweep;
  pit_u32 number;
  pit_u32 lane;
  bool is_staged;
  char *bundle; /* The block's shared memory. */
} pit_line;

/* The bytes from an array's `data` to element 0 of a line. */
PIT_INDEX_FUNCTION pit_i64 pit_line_offset(const pit_sweep_array *array, pit_u32 number) {
  pit_i64 offset_bytes = 0;
  PIT_NO_UNROLL
  for (int place = 0; place < array->radix_count; place++)
    offset_bytes += pit_split32(&number, array->radix[place]) * array->stride_bytes[place];
  return offset_bytes;
}

PIT_INDEX_FUNCTION char *pit_staged_line(const pit_sweep_array *array, char *bundle, pit_u32 lane) {
  return bundle + (array->tile_bytes + lane * array->tile_pitch_bytes);
}

/* Element 0 of a line of the array bound as number `slot`. */
PIT_INDEX_FUNCTION void *pit_line_data(pit_line line, pit_i32 slot) {
  const pit_sweep_array *array = &line.sweep->arrays[slot];
  if (!line.is_staged) return array->data + pit_line_offset(array, line.number);
  return pit_staged_line(array, line.bundle, line.lane) + array->halo * array->element_bytes;
}

#endif
