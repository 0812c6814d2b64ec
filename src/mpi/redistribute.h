/* The traffic between two ways of spreading one index space over the ranks. */
#ifndef PIT_MPI_REDISTRIBUTE_H
#define PIT_MPI_REDISTRIBUTE_H

#include "mpi/decomposition.h"
#include "mpi/traffic.h"

/* Each rank holds one box or nothing, and no two hold the same index. */
typedef struct {
  bool (*find)(pit_mpi_block *box, const void *context, int rank);
  const void *context;
  const pit_array *array; /* this rank's box; NULL is fine if it has none */
} pit_spread;

/* `*parts` and `*block` are borrowed. */
pit_spread pit_spread_of(const pit_mpi_decomposition *parts, const pit_array *block);

/* Fills a zeroed `*traffic`, even in part on failure. The ranks are those of `parts`. */
pit_status pit_traffic_between(pit_traffic *traffic, const pit_spread *dst, const pit_spread *src,
                               pit_dtype src_dtype, const pit_mpi_decomposition *parts);

#endif
