/* Makes shared memory and MPI-IO fail too, as a FILE_CALL, and counts what a rank holds. */
#ifndef TESTS_MPI_FAULTS_H
#define TESTS_MPI_FAULTS_H

#include "faults/injection.h"

/* If set, it is called before and after each write and flush of MPI-IO. */
extern void (*around_file_calls)(void);

/* What MPI_Finalized says. */
extern bool seems_finalized;

typedef struct {
  int64_t blocks, descriptors, mappings, communicators, gpu_bytes, events;
} holdings;

holdings count_holdings(void);
void assert_holdings(holdings expected);

#endif
