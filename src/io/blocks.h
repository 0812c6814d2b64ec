/* Moves a box of a dense C-order file to or from any view, one bounded block at a time. A block
 * passes through host memory in the file's order, and pit_copy does the rest. */
#ifndef PIT_IO_BLOCKS_H
#define PIT_IO_BLOCKS_H

#include "io/file.h"

/* The elements of a file. */
typedef struct {
  int64_t offset_bytes;
  pit_dims shape;
  int64_t item_bytes;
  pit_dtype dtype; /* once decoded; never larger than `item_bytes` */
} pit_stored;

/* Where stored elements come from. `decode` turns adjacent ones into their dtype, in place. */
typedef struct {
  int descriptor;
  void (*decode)(const void *context, char *elements, int64_t count);
  const void *context;
} pit_source;

/* Fills `dst` from the box at `start`, which lies inside the file. */
pit_status pit_blocks_read(const pit_array *dst, const pit_source *source, const pit_stored *stored,
                           const pit_dims *start, pit_stream stream);

/* `src` has the file's shape. */
pit_status pit_blocks_write(const pit_output *output, const pit_stored *stored,
                            const pit_array *src, pit_stream stream);

#endif
