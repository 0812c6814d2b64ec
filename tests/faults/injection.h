/* Makes the library's calls of CUDA and of the C library fail. The linker wraps the latter. */
#ifndef TESTS_FAULTS_INJECTION_H
#define TESTS_FAULTS_INJECTION_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  CUDA_CALL,
  DEVICE_MEMORY,
  PINNED_MEMORY,
  HOST_MEMORY,
  FILE_CALL,
  THREAD_START,
  FAULT_KINDS
} fault_kind;

typedef struct {
  fault_kind kind;
  int64_t skip;  /* the calls of that kind that pass first */
  int64_t count; /* the calls that then fail */
} fault;

void start_fault(fault next);

/* Gives what is left of the fault. */
fault stop_fault(void);

/* For a wrapper: whether this call is to fail. If so, `errno` is `error`. */
bool fails(fault_kind kind, int error);

/* Blocks of memory and file descriptors that were taken during a fault, and are still held. */
int held_blocks(void);
int held_descriptors(void);

#endif
