/* Runs copies with each table of host kernels, not only the best. */
#ifndef TESTS_HOST_INSTRUCTION_SETS_H
#define TESTS_HOST_INSTRUCTION_SETS_H

#include "host/kernels.h"

enum { INSTRUCTION_SETS = 2 };

/* The portable kernels, then the best that this processor runs. */
const pit_host_kernels *kernels_of(int instruction_set);

/* Copies on this thread, in two random ranges of blocks. Gives the strategy's name. */
const char *copy_with(const pit_host_kernels *kernels, bool streams, const pit_array *dst,
                      const pit_array *src);

#endif
