/* The benchmarks of ndpitch-mpi. Every rank runs every case; rank 0 prints. */
#ifndef BENCH_MPI_CASES_H
#define BENCH_MPI_CASES_H

#include "bench.h"

#include <ndpitch/mpi.h>
#include <stdbool.h>

/* A periodic cube with a halo on every axis; only faces are exchanged. */
typedef struct {
  pit_dtype dtype;
  int64_t side, halo;
} halo_case;

void time_host_halo(halo_case which);
void time_device_halo(halo_case which);

/* A cube's pencils along axis `from` become pencils along `to`. With `permutes` the two axes also
 * change places in memory, as an FFT wants. */
typedef struct {
  pit_dtype dtype;
  int64_t side;
  int from, to;
  bool permutes;
} transpose_case;

void time_transpose(transpose_case which);

static inline const char *size_class(int64_t side) { return side >= 256 ? "large" : "small"; }

/* One case on this rank. Each contender's call fills `result`. */
typedef struct {
  const char *suite;
  char name[96];
  const pit_array *result;
  int64_t size_bytes; /* that arrive at this rank */
  pit_array first_result;
} contest;

/* Times a collective call on the slowest rank, and compares its result with the first one's. */
void compete(contest *game, const char *contender, bench_call call, void *context);

void run_plan(void *plan);

/* Times the plan as the last contender, and frees it and the contest. */
void finish_contest(contest *game, pit_mpi_plan *plan);

/* A block in C order with dense rows, as a code without ndpitch has it, full of distinct values. */
pit_array numbered_block(const pit_mpi_decomposition *parts, pit_space space, pit_dtype dtype,
                         int64_t halo);

/* The committed subarray type of a box in a dense array of rank 3. */
MPI_Datatype subarray_type(pit_dtype dtype, pit_dims whole, pit_mpi_block box);

MPI_Datatype element_type(pit_dtype dtype);

#endif
