/* What the two directions of a deep copy share. */
#ifndef PIT_CONTAINERS_DEEP_H
#define PIT_CONTAINERS_DEEP_H

#include "containers/members.h"

/* Unzeroed host memory with the alignment of a block. */
pit_status pit_alloc_image(pit_array *image, int64_t size_bytes);

/* Structs like those of `model`, dense at the start of `block`. */
pit_status pit_structs_in(pit_array *structs, const pit_array *block, const pit_array *model);

static inline int64_t pit_dense_bytes(const pit_array *structs) {
  return pit_shape_count(&structs->shape) * PIT_DTYPE_BYTES(structs->dtype);
}

pit_status pit_check_cpu_reads(const pit_array *structs);

/* pit_deep_copy, without its name in the message. `image` is NULL, or starts with the dense
 * `structs`. If it already is the copy that is wanted, `*out` takes it over and it is zeroed. */
pit_status pit_make_deep(pit_deep *out, pit_space space, const pit_array *structs, pit_array *image,
                         const pit_pointer_member *members, int member_count, pit_stream stream);

#endif
