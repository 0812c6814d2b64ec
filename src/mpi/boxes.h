/* Boxes of an index space, and cutting one into tiles of bounded size. */
#ifndef PIT_MPI_BOXES_H
#define PIT_MPI_BOXES_H

#include "mpi/collective.h"

/* False if they share no index. */
bool pit_mpi_intersect(pit_mpi_block *shared, const pit_mpi_block *a, const pit_mpi_block *b);

/* Whether two valid arrays share a byte, or a bounded search cannot tell. */
bool pit_mpi_may_overlap(const pit_array *a, const pit_array *b);

/* `*out` borrows the elements of `array` that lie in `box`. */
pit_status pit_mpi_view(pit_array *out, const pit_array *array, const pit_mpi_block *box);

/* As pit_wrap, for a dense array whose axes lie in `order`, from the slowest. */
pit_status pit_mpi_wrap_ordered(pit_array *out, void *data, pit_space space, pit_dtype dtype,
                                const pit_dims *shape, const pit_dims *order);

/* 0, 1, 2, ... */
pit_dims pit_mpi_c_order(int rank);

/* Entry `i` is entry `axes->at[i]` of `dims`. */
pit_dims pit_mpi_permuted(const pit_dims *dims, const pit_dims *axes);

/* The shape of tiles with at most `max_count` elements, or one, in a `shape` that has elements.
 * Axes are cut in `order`, but the two `spared` ones only when nothing else is left, and then
 * evenly. With none spared, tiles are runs of an array that is dense in that order. */
pit_dims pit_mpi_choose_tile(const pit_dims *shape, int64_t max_count, const pit_dims *order,
                             const int64_t spared[2]);

int64_t pit_mpi_tile_count(const pit_dims *shape, const pit_dims *tile);

/* Tiles are numbered in `order`. False past the last. */
bool pit_mpi_find_tile(pit_mpi_block *box, const pit_dims *shape, const pit_dims *tile,
                       const pit_dims *order, int64_t number);

#endif
