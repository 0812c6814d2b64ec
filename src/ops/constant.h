/* Writes to arrays that may be __constant__. CUDA lets only its copy calls write those, so kernels
 * work in scratch memory, and copies bring the elements over. */
#ifndef PIT_OPS_CONSTANT_H
#define PIT_OPS_CONSTANT_H

#include "plan/route.h"

#include <ndpitch/halo.h>

/* The group has one move, which may overlap. */
pit_status pit_copy_to_constant(const pit_group *group, pit_stream stream);

/* These take what the public calls have checked. `element` has the dtype of `dst`. */
pit_status pit_fill_constant(const pit_array *dst, const void *element, pit_stream stream);
pit_status pit_halo_fill_constant(const pit_array *array, const pit_halo_rules *rules,
                                  pit_stream stream);

#endif
