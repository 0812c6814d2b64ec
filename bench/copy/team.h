/* The benchmark's own threads: as many as the library has by default, asleep between jobs. */
#ifndef BENCH_COPY_TEAM_H
#define BENCH_COPY_TEAM_H

#include <stdint.h>

typedef int64_t (*team_job)(const void *context, int64_t start, int64_t stop);

/* Splits 0 up to `count` evenly among the threads, and adds up what they return. */
int64_t team_sum(team_job job, const void *context, int64_t count);

/* The same for work on bytes, but on this thread alone where they are few. */
void team_share_bytes(team_job job, const void *context, int64_t size_bytes);

void team_memcpy(void *dst, const void *src, int64_t size_bytes);

#endif
