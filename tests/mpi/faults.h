/* Makes this rank's calls fail, and counts what it holds. The linker wraps the calls. */
#ifndef TESTS_MPI_FAULTS_H
#define TESTS_MPI_FAULTS_H

#include "array/error.h"

#include <stdbool.h>

typedef enum { ALLOCATION, SYSTEM_CALL, FILE_CALL, CUDA_CALL, FAULT_KINDS } fault_kind;

/* Of the coming calls of one kind, `skip` pass and the next fails. */
void start_failing(fault_kind kind, int64_t skip);

/* Whether one did. */
bool stop_failing(void);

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
