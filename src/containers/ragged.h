/* What the parts of the ragged array share. */
#ifndef PIT_CONTAINERS_RAGGED_H
#define PIT_CONTAINERS_RAGGED_H

#include <ndpitch/ragged.h>

/* That it was allocated and not freed. `ragged` may be NULL. */
pit_status pit_check_ragged(const pit_ragged *ragged);

/* The layout of a valid ragged array, over the host's copy of its index. */
pit_ragged_layout pit_ragged_host_layout(const pit_ragged *ragged);

#endif
