/* Stream-ordered memory, for code that is already in a lane. */
#ifndef PIT_DEVICE_POOL_H
#define PIT_DEVICE_POOL_H

#include "device/lane.h"

pit_status pit_pool_take(void **memory, int64_t size_bytes, pit_lane *lane);
pit_status pit_pool_return(void *memory, pit_lane *lane);

#endif
