/* Translates between descriptors and DLPack's tensors. Lifetimes are managed.c's business. */
#ifndef PIT_DLPACK_TENSOR_H
#define PIT_DLPACK_TENSOR_H

#include "array/array.h"

#include <ndpitch/dlpack.h>

pit_status pit_tensor_to_array(pit_array *out, const DLTensor *tensor);

/* The tensor's `shape` and `strides` already point to room for the array's axes. */
pit_status pit_tensor_from_array(DLTensor *tensor, const pit_array *array);

#endif
