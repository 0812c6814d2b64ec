/* Moves a box of a C-order array in a file to or from any view, one bounded block at a time. A
 * block passes through host memory in the file's order, unless the view is such memory itself, and
 * pit_copy does the rest. */
#ifndef PIT_IO_BLOCKS_H
#define PIT_IO_BLOCKS_H

#include "io/file.h"

/* The elements of a file. */
typedef struct {
  int64_t offset_bytes;
  pit_dims shape;
  int64_t item_bytes;
  pit_dtype dtype; /* once decoded; never larger than `item_bytes` */
  pit_dims chunk;  /* of a file that is kept in chunks; else rank 0 */
} pit_stored;

/* A file of any format, which reads or writes one box at a time. */
typedef struct pit_box_store {
  const pit_stored *stored;
  bool writes;
  bool in_file_order; /* Boxes must come in the order of their offsets. */
  bool exact;         /* Boxes hold nothing but the view's elements. Chunks need this. */
  /* `buffer` has the box's elements, dense and decoded: before a write, and after a read. */
  pit_status (*move)(const struct pit_box_store *store, const pit_dims *start,
                     const pit_dims *shape, char *buffer);
  const void *context;
} pit_box_store;

/* Moves between `view` and the box at `start`, which lies inside the file. */
PIT_PRIVATE_API pit_status pit_blocks_stream(const pit_array *view, const pit_box_store *store,
                                             const pit_dims *start, pit_stream stream);

/* That `view`, called `name`, fits in `whole` from `start` on, or equals it if that is NULL. */
PIT_PRIVATE_API pit_status pit_check_file_box(const char *name, const pit_array *view,
                                              const pit_dims *whole, const pit_dims *start);

/* That long doubles in a file may be converted to or from `dtype`. They pass through doubles, so
 * other types could be rounded twice. */
static inline pit_status pit_check_rounded_dtype(pit_dtype dtype) {
  if (dtype == PIT_F64 || dtype == PIT_C128) return PIT_OK;
  return pit_fail(PIT_ERROR_DTYPE, "expected f64 or c128 for the file's long doubles, found %s",
                  pit_dtype_name(dtype));
}

/* A new array, which a read is about to fill. */
PIT_PRIVATE_API pit_status pit_begin_load(pit_array *array, pit_space space, pit_dtype dtype,
                                          const pit_dims *shape);

/* Ends the filling of a new array on the default stream: completes and publishes it, or frees it.
 */
PIT_PRIVATE_API pit_status pit_end_load(pit_array *out, pit_array *array, pit_status status);

/* The rest is for files that are dense from `offset_bytes` on. */

/* Where stored elements come from. `decode`, unless it is NULL, turns adjacent ones into their
 * dtype, in place. */
typedef struct {
  int descriptor;
  const unsigned char *start; /* as much of the first `start_bytes` as the file has */
  int64_t start_bytes;
  void (*decode)(const void *context, char *elements, int64_t count);
  const void *context;
} pit_source;

/* Fills `dst` from the box at `start`, which lies inside the file. */
PIT_PRIVATE_API pit_status pit_blocks_read(const pit_array *dst, const pit_source *source,
                                           const pit_stored *stored, const pit_dims *start,
                                           pit_stream stream);

/* `src` has the file's shape. */
pit_status pit_blocks_write(const pit_output *output, const pit_stored *stored,
                            const pit_array *src, pit_stream stream);

#endif
