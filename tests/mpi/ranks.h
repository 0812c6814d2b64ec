/* For test programs that run under mpirun. Every rank runs every test and draws the same random
 * numbers, until `diverge`. A failure on one rank ends them all. */
#ifndef TESTS_MPI_RANKS_H
#define TESTS_MPI_RANKS_H

#include "mpi/sizes.h"
#include "support/support.h"

#include <ndpitch/mpi.h>

extern int my_rank, rank_count;

/* From here to the end of the case, each rank draws its own numbers. */
void diverge(void);

/* Buffers and messages so small that little arrays take many rounds; or the usual ones. */
void choose_sizes(bool tiny);

/* After `diverge`: this rank may or may not share memory, and may claim a CUDA-aware MPI where MPI
 * can read the double's device memory. */
void choose_random_paths(void);

/* Chosen, given or cut unevenly, often with ranks that get nothing. Borrows `cuts`. */
enum { MAX_TEST_RANKS = 64 };
typedef int64_t cut_table[PIT_MAX_RANK][MAX_TEST_RANKS + 1];
pit_mpi_decomposition random_parts(pit_dims shape, cut_table cuts);

pit_mpi_decomposition chosen_parts(pit_dims shape);

/* Random bits in a new dense host array, the same on every rank before `diverge`. */
pit_array random_whole(pit_dtype dtype, pit_dims shape);

bool has_block(const pit_mpi_decomposition *parts);

/* This rank's part of a global array, found without the library's views. */
pit_array part_of(const pit_array *whole, const pit_mpi_decomposition *parts);

/* A block in watched memory, with a random layout. */
typedef struct {
  watched memory;
  pit_array array;
} test_block;

test_block random_block(const pit_mpi_decomposition *parts, pit_space space, pit_dtype dtype);

/* Expect the block to hold its part of `whole`; or make it so. */
void expect_part(const test_block *block, const pit_array *whole,
                 const pit_mpi_decomposition *parts);
void store_part(const test_block *block, const pit_array *whole,
                const pit_mpi_decomposition *parts);

/* Waits, compares and frees. */
void check_and_free(test_block *block);

/* A new folder that all ranks know, and the path of a file to be made in it. */
typedef struct {
  char name[64], path[512];
} test_folder;

test_folder make_folder(void);

/* Fails if anything but the file is left. */
void remove_folder(const test_folder *folder);

static inline pit_space random_space(void) { return (pit_space)random_between(0, SPACE_COUNT - 1); }

#endif
