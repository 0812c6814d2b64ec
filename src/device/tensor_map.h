#ifndef PIT_DEVICE_TENSOR_MAP_H
#define PIT_DEVICE_TENSOR_MAP_H

#include "plan/tensor_map.h"

/* Has the driver encode a plan, on `device` or with a negative one on the current device. */
pit_status pit_device_encode_tensor_map(struct CUtensorMap_st *out, const pit_tensor_plan *plan,
                                        int device);

#endif
