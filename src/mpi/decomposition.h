/* The geometry of a decomposition. */
#ifndef PIT_MPI_DECOMPOSITION_H
#define PIT_MPI_DECOMPOSITION_H

#include "mpi/collective.h"

/* The first index of block `place` along an axis; for the place after the last, the extent. */
int64_t pit_mpi_cut(const pit_mpi_decomposition *parts, int axis, int64_t place);

/* The place of the block that holds an index of the axis. */
int64_t pit_mpi_place_of(const pit_mpi_decomposition *parts, int axis, int64_t index);

/* The place along each axis of a rank within the grid. */
pit_dims pit_mpi_places(const pit_mpi_decomposition *parts, int rank);

/* False for a rank that gets nothing, which the shape alone cannot tell when it has no axes. */
bool pit_mpi_find_block(pit_mpi_block *block, const pit_mpi_decomposition *parts, int rank);

/* That `parts` came from pit_mpi_decompose. Not collective. */
pit_status pit_mpi_check_parts(const pit_mpi_decomposition *parts);

/* The same, and that its communicator can be used: the start of a collective call. */
pit_status pit_mpi_check_collective(const pit_mpi_decomposition *parts);

/* That `rank`, an argument called `name`, is one of the communicator's. */
pit_status pit_mpi_check_member(const char *name, int rank, const pit_mpi_decomposition *parts);

/* That `array` is valid, and has the shape of this rank's block. */
pit_status pit_mpi_check_block(const pit_array *array, const pit_mpi_decomposition *parts);

/* Appends all that ranks must agree on. */
void pit_mpi_append_parts(pit_text *text, const pit_mpi_decomposition *parts);

#endif
