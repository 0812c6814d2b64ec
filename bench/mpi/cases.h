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
  bool padded; /* Rows have pit_alloc's own pitch, and are not dense. */
} halo_case;

void time_host_halo(halo_case which);

/* All ranks share one GPU, and only exchange; or also launch a kernel in each step, as a solver
 * does. */
void time_device_halo(halo_case which);
void time_device_step(halo_case which);

/* Rank 0 has the GPU to itself, and its neighbours' blocks are on the host. */
void time_device_alone(halo_case which);

/* A cube's pencils along axis `from` become pencils along `to`. With `permutes` the two axes also
 * change places in memory, as an FFT wants. */
typedef struct {
  pit_dtype dtype;
  int64_t side;
  int from, to;
  bool permutes;
} transpose_case;

void time_transpose(transpose_case which);

/* An f32 cube is summed, gathered and scattered; or saved and read. */
void time_collectives(int64_t side);
void time_files(int64_t side);

static inline const char *size_class(int64_t side) { return side >= 256 ? "large" : "small"; }

enum { MAX_CONTENDERS = 8 };

typedef struct {
  const char *name;
  bench_call call; /* collective */
  void *context;
  bool is_limit; /* It does less than the job, to show what the hardware allows. */
} contender;

/* One case on this rank. Each contender's call fills `result`. */
typedef struct {
  const char *suite;
  char name[96];
  const pit_array *result;
  int64_t size_bytes; /* that arrive at this rank */
  bench_call after;   /* NULL, or work that follows every call and is timed with it */
  void *after_context;
} contest;

/* Checks that the contenders' results are the first one's, and times each on its slowest rank. */
void compete(const contest *game, const contender *contenders, int count);

void run_plan(void *plan);

/* A block in C order, full of distinct values. Unless `padded` its rows are dense, as a code
 * without ndpitch has them. */
pit_array numbered_block(const pit_mpi_decomposition *parts, pit_space space, pit_dtype dtype,
                         int64_t halo, bool padded);

/* The committed subarray type of a box in a dense array of rank 3. */
MPI_Datatype subarray_type(pit_dtype dtype, pit_dims whole, pit_mpi_block box);

MPI_Datatype element_type(pit_dtype dtype);

#endif
