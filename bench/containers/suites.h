/* Each suite measures its contenders, and fails if one gives a wrong result. */
#ifndef BENCH_CONTAINERS_SUITES_H
#define BENCH_CONTAINERS_SUITES_H

#include "bench_gpu.h"

#include <ndpitch/ndpitch.h>

PIT_BEGIN_C

void bench_buffers(void);
void bench_steps(void);
void bench_structs(void);
void bench_reads(void);

/* Zeroed host memory. */
void *bench_calloc(int64_t count, size_t item_bytes);

PIT_END_C

#endif
