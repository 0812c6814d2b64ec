/** @file
 *  DLPack 1.x, both ways and without copying. Include it yourself: it needs DLPack's header. */
#ifndef NDPITCH_DLPACK_H
#define NDPITCH_DLPACK_H

#include <dlpack/dlpack.h>
#include <ndpitch/types.h>

#if !defined(DLPACK_MAJOR_VERSION) || DLPACK_MAJOR_VERSION != 1
#error "ndpitch needs the header of DLPack 1.x"
#endif

PIT_BEGIN_C

/** `*out` borrows the memory of a tensor. The lanes of a vector type become a last axis. */
PIT_API pit_status pit_wrap_dltensor(pit_array *out, const DLTensor *tensor);

/** `*out` takes over a tensor, with its read-only flag; `pit_free` calls the deleter.
 *  A refused tensor is still the caller's to delete. */
PIT_API pit_status pit_from_dlpack(pit_array *out, DLManagedTensorVersioned *tensor);

/** The same for a tensor of DLPack 0.x, which is taken to be writable. */
PIT_API pit_status pit_from_dlpack_legacy(pit_array *out, DLManagedTensor *tensor);

/** Describes `array`, without its halo, as a tensor whose deleter must be called once.
 *
 *  With a NULL `owner` the tensor borrows the memory. Otherwise `owner` is the array that owns it,
 *  which may be `array`; it becomes a view, and the deleter frees the memory. Refused for opaque
 *  elements, and for strides that are no multiple of the element. */
PIT_API pit_status pit_to_dlpack(DLManagedTensorVersioned **out, const pit_array *array,
                                 pit_array *owner);

/** The same for a consumer of DLPack 0.x. Refused for a read-only array. */
PIT_API pit_status pit_to_dlpack_legacy(DLManagedTensor **out, const pit_array *array,
                                        pit_array *owner);

/** Makes the later work of `consumer` wait for what `stream` holds now. The CPU does not wait. */
PIT_API pit_status pit_hand_over(pit_stream consumer, pit_stream stream);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_hand_over, (pit_stream consumer, pit_stream stream),
               (consumer ? consumer : (pit_stream)2, stream))
#define pit_hand_over pit_hand_over_per_thread
#endif

PIT_END_C

#endif
