/* The arrays of bench-grids. A case's name describes it fully, since peers.py rebuilds it from
 * that: "sum f32 (512,512,512) halo 2 dense over (0,2)". */
#ifndef BENCH_GRIDS_GRID_H
#define BENCH_GRIDS_GRID_H

#include "bench.h"

#include <ndpitch/ndpitch.h>
#include <stdbool.h>

enum { NAME_BYTES = 128 };

typedef struct {
  pit_dtype dtype;
  pit_dims shape;
  int halo;     /* on every axis */
  bool pitched; /* as pit_alloc lays it out; else the middle of a dense array */
} grid_layout;

/* A grid, and a copy of it on the host as it was made. Every cell holds a number from 1 to 251. */
typedef struct {
  pit_array owner, cells;
  pit_array first;
  pit_stream stream;
} grid;

grid grid_new(const grid_layout *layout, pit_space space, pit_stream stream);
void grid_free(grid *made);

/* What grid_new put at an index of the interior. */
double grid_first_value(const grid *made, const pit_dims *index);

/* One element of any array, once the stream is done. */
double read_value(const pit_array *array, pit_dims index, pit_stream stream);

int64_t count_of(const pit_dims *shape);

/* `axes` may be NULL. */
void name_case(char name[NAME_BYTES], const char *operation, const grid_layout *layout,
               const pit_dims *axes);

/* The time of a call that works on `made`, and moves about `bytes`. */
double time_call(bench_call call, void *context, const grid *made, int64_t bytes);

void bench_halos(const char *suite, pit_space space, pit_stream stream);
void bench_reductions(const char *suite, pit_space space, pit_stream stream);

#endif
