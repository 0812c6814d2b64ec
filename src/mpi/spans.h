/* A halo exchange along one axis. Every cell of a block, ghosts included, has a source on the axis;
 * in several dimensions the source is found axis by axis. So any ghost comes straight from the rank
 * that holds it, in one step, however thin the blocks between them are. */
#ifndef PIT_MPI_SPANS_H
#define PIT_MPI_SPANS_H

#include "mpi/decomposition.h"

typedef enum {
  PIT_SPAN_INTERIOR, /* its own source */
  PIT_SPAN_LEFT,     /* outside the global array and left alone, so also its own source */
  PIT_SPAN_COPIED,
  PIT_SPAN_CONSTANT
} pit_span_kind;

/* Adjacent cells of one block, whose sources are evenly spaced in one block. */
typedef struct {
  pit_span_kind kind;
  int side;                     /* 1 if it lies past the end of the global array */
  int64_t dst_place, dst_start; /* Starts are indices of the blocks. */
  int64_t src_place, src_start, src_step;
  int64_t count;
} pit_span;

typedef struct {
  const pit_mpi_decomposition *parts;
  int axis;
  int64_t halo;
  pit_boundary boundaries[2];
} pit_halo_line;

/* The longest span of block `place` from the global `index`. The block is not empty. */
pit_span pit_span_from(const pit_halo_line *line, int64_t place, int64_t index);

#endif
