/* The pitch policy: where the elements of a new array go. */
#ifndef PIT_ARRAY_LAYOUT_H
#define PIT_ARRAY_LAYOUT_H

#include <ndpitch/memory.h>
#include <stdbool.h>

/* A layout, and how to ask the driver for it. */
typedef struct {
  pit_layout layout;
  pit_dims order;
  bool driver_pitch;  /* `layout` has the pitch that the driver is expected to give */
  int64_t row_bytes;  /* with the halo, and at least the minimum pitch */
  int64_t rows;       /* of the whole array, halo included */
  int64_t plane_rows; /* along the second-fastest axis */
  int64_t lead_bytes; /* before the first row, so that its element 0 is aligned */
  /* The padding after each row, as far as its sector ends, that may be set to zero at any time.
   * There is none if the caller chose the pitch or had it poisoned, or if ghost cells lie there. */
  int64_t spare_bytes;
} pit_row_plan;

/* The defaults in place of NULL. */
static inline const pit_alloc_options *pit_options(const pit_alloc_options *options) {
  static const pit_alloc_options defaults;
  return options ? options : &defaults;
}

/* `options` is not NULL. */
pit_status pit_choose_rows(pit_row_plan *rows, pit_space space, pit_dtype dtype,
                           const pit_dims *shape, const pit_alloc_options *options);

/* Sets the strides, offset and size that follow from a pitch. */
pit_status pit_set_pitch(pit_row_plan *rows, int64_t pitch_bytes);

#endif
