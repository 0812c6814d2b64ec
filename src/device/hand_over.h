/* Order between two streams of the application's. */
#ifndef PIT_DEVICE_HAND_OVER_H
#define PIT_DEVICE_HAND_OVER_H

#include "device/device.h"

/* Makes `later` wait for the work that `earlier` has now. They may be on different devices. */
pit_status pit_device_hand_over(pit_stream later, pit_stream earlier);

#endif
