/* The part of a .npy file before its elements. */
#ifndef PIT_IO_NPY_HEADER_H
#define PIT_IO_NPY_HEADER_H

#include "io/file.h"
#include "io/npy_type.h"

#include <ndpitch/records.h>

enum { PIT_NPY_START_BYTES = 4096 }; /* Most headers, and small files, take one system call. */

/* An open file whose header is valid and whose elements are all there. */
typedef struct {
  int descriptor;
  pit_dims shape;
  bool fortran_order;
  pit_npy_type type;
  int64_t data_offset_bytes;
  char *text;                                   /* holds the names of the fields */
  unsigned char start[PIT_NPY_START_BYTES + 1]; /* the file's first bytes, and then zeros */
} pit_npy_file;

/* Close `*file` even on failure. */
PIT_PRIVATE_API pit_status pit_npy_open(pit_npy_file *file, const char *path);
PIT_PRIVATE_API void pit_npy_close(pit_npy_file *file);

/* Opens `*output` and writes the header of a C-order file. With a table's `record`, the elements
 * are its structs. After success `pit_output_close` must follow. */
PIT_PRIVATE_API pit_status pit_npy_create(pit_output *output, int64_t *data_offset_bytes,
                                          const char *path, pit_dtype dtype,
                                          const pit_record_type *record, const pit_dims *shape);

#endif
