/* The frame of every view call: work on a copy, and publish it only on success. */
#ifndef PIT_ARRAY_VIEW_H
#define PIT_ARRAY_VIEW_H

#include "array/array.h"

static inline pit_status pit_view_begin(pit_array *view, const pit_array *out,
                                        const pit_array *array) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_array(array));
  *view = *array;
  if (out != array) view->flags &= ~(uint32_t)PIT_OWNER;
  return PIT_OK;
}

/* The body of a public view call. `change` is a call that edits the local `view`. */
#define PIT_VIEW(out, array, change)                                                               \
  pit_array view;                                                                                  \
  pit_status status = pit_view_begin(&view, out, array);                                           \
  if (status == PIT_OK) status = (change);                                                         \
  if (status == PIT_OK) *(out) = view;                                                             \
  return pit_named(__func__, status)

/* Removes one axis from a descriptor. */
static inline void pit_drop_axis(pit_array *view, int axis) {
  int last = --view->shape.rank;
  for (; axis < last; axis++) {
    view->shape.at[axis] = view->shape.at[axis + 1];
    view->stride_bytes[axis] = view->stride_bytes[axis + 1];
    view->halo[axis] = view->halo[axis + 1];
  }
  view->shape.at[last] = view->stride_bytes[last] = view->halo[last] = 0;
}

#endif
