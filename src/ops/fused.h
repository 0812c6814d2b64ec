/* Thousands of copies planned once, as a few launches on one GPU or a single pass on the CPU.
 * Unlike a pit_plan it trusts its caller that they may run in any order, and owns device memory. */
#ifndef PIT_OPS_FUSED_H
#define PIT_OPS_FUSED_H

#include "host/host.h"

typedef struct pit_fused pit_fused;

/* The arrays are valid and have elements. `*out` is left alone unless all are in PIT_HOST, or else
 * nothing is converted and one GPU holds them all, but for one pinned side of any copy; and kernels
 * may write them. `stores` is for the CPU. */
PIT_PRIVATE_API pit_status pit_fused_create(pit_fused **out, const pit_array *dst,
                                            const pit_array *src, int64_t count, pit_stores stores);

/* Refused if one of the arrays was freed. */
PIT_PRIVATE_API pit_status pit_fused_run(const pit_fused *fused, pit_stream stream);

/* Waits for the GPU if it has to. NULL is fine. */
PIT_PRIVATE_API void pit_fused_destroy(pit_fused *fused);

#endif
