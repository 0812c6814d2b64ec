/* The benchmark's own kernels. */
#ifndef BENCH_COPY_GPU_H
#define BENCH_COPY_GPU_H

#include "cases.h"

PIT_BEGIN_C

/* These two count as their namesakes in pattern.h do, and wait for the device. */
int64_t gpu_check_elements(const copy_case *item, uint8_t *arena);
int64_t gpu_restore_words(uint8_t *arena, byte_range range);

/* The kernel that a user would write for aligned rows: one thread for every 16 bytes. */
void gpu_probe_copy(const pit_array *dst, const pit_array *src, pit_stream stream);

PIT_END_C

#endif
