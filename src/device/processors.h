/* The size of a GPU, for launches that should fill it exactly. */
#ifndef PIT_DEVICE_PROCESSORS_H
#define PIT_DEVICE_PROCESSORS_H

#include <ndpitch/types.h>

/* The number of multiprocessors. */
pit_status pit_device_processors(int *count, int device);

#endif
