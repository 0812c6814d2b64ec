/* Poisoned padding: a pattern that is written at allocation and must still be there later. */
#ifndef PIT_OPS_POISON_H
#define PIT_OPS_POISON_H

#include <ndpitch/memory.h>

/* In the order of `*stream`, or before returning if that is NULL. `layout` has its `data`. */
pit_status pit_poison_padding(const pit_layout *layout, const pit_stream *stream);

/* Fails, saying where, if the poisoned padding of a live allocation was written. */
pit_status pit_inspect_padding(uint64_t handle, pit_stream stream);

#endif
