/* Launches that copy between a cudaArray and memory. */
#ifndef PIT_PLAN_SURFACES_H
#define PIT_PLAN_SURFACES_H

#include "plan/launch.h"

/* Whether each row of `view`, which has the shape of the cudaArray or of a slab, is one run. */
bool pit_has_texel_rows(const pit_array *view, pit_cuda_array_form form);

/* For such a view, of the array's dtype, and the slab from index `start` of its axis 0. */
void pit_plan_surface_copy(pit_launch *launch, const pit_cuda_array *array, int64_t start,
                           const pit_array *view, bool writes_array);

void pit_plan_surface_zeros(pit_launch *launch, const pit_cuda_array *array);

#endif
