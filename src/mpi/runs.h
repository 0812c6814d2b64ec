/* Moves a global array to or from a dense file in two phases. The file is cut into runs of bounded
 * size; in each turn every rank reads or writes one run, and a redistribution links the runs with
 * the blocks. So the file system sees long requests, however thin the blocks are. */
#ifndef PIT_MPI_RUNS_H
#define PIT_MPI_RUNS_H

#include "io/npy_header.h"
#include "mpi/decomposition.h"

/* Both are collective, on ranks that agree on the arguments and each have the file open. */
pit_status pit_mpi_read_runs(const pit_array *block, const pit_mpi_decomposition *parts,
                             const pit_npy_file *file, pit_stream stream);

/* The file is in C order. Afterwards every rank's part is on the disk. */
pit_status pit_mpi_write_runs(int descriptor, int64_t offset_bytes, pit_dtype dtype,
                              const pit_array *block, const pit_mpi_decomposition *parts,
                              pit_stream stream);

#endif
