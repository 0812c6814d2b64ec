/* The sizes of buffers and messages. They are variables so that tests can reach every path with
 * small arrays; nothing else writes them. */
#ifndef PIT_MPI_SIZES_H
#define PIT_MPI_SIZES_H

#include <stdint.h>

typedef struct {
  int64_t host_round_bytes;  /* What each thread of a rank packs in a round: it stays cached. */
  int64_t gpu_round_bytes;   /* The same where a GPU is involved, and each round waits for it. */
  int64_t near_part_bytes;   /* A piece is cut no smaller, when all ranks share memory. */
  int64_t far_part_bytes;    /* The same when they do not. */
  int64_t streamed_bytes;    /* A step that writes this much bypasses the caches. */
  int64_t unstaged_bytes;    /* Up to here a GPU packs a halo straight into pinned memory. */
  int64_t shared_once_bytes; /* A single step of this size sets up shared memory. */
  int64_t lasting_bytes;     /* A scatter or gather with larger buffers is not kept. */
  int64_t kept_copies;       /* Rounds past so many copies are planned as they come. */
  int64_t message_bytes;     /* MPI counts in int, so more than this goes in several messages. */
  int64_t file_bytes;        /* What a rank reads or writes at a time. */
} pit_mpi_size_table;

extern pit_mpi_size_table pit_mpi_sizes;

#endif
