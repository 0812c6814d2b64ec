/* Memory that ranks of one node share. MPI's own shared windows will not do: their failure on one
 * rank can leave the others waiting, and here a failure only means that messages carry the data.
 * A segment is an anonymous file, so it needs no room in /dev/shm and cannot outlive a crash. */
#ifndef PIT_MPI_SEGMENT_H
#define PIT_MPI_SEGMENT_H

#include <stdbool.h>
#include <stdint.h>

/* How another process finds a segment. Zeroed for none. */
typedef struct {
  int32_t process, descriptor;
  uint64_t key[2]; /* random, so that a process of that number on another node does not match */
  int64_t size_bytes;
} pit_segment_name;

typedef struct {
  char *memory; /* NULL for none */
  pit_segment_name name;
  bool made_here, pinned;
} pit_segment;

/* Each does nothing if it cannot. */
void pit_segment_create(pit_segment *segment, int64_t size_bytes);
void pit_segment_open(pit_segment *segment, const pit_segment_name *name);
void pit_segment_pin(pit_segment *segment);
void pit_segment_close(pit_segment *segment);

/* The segment of `pit_mpi_shared_allocator` that holds an address; else a zeroed one. */
pit_segment pit_segment_holding(const void *address);

#endif
