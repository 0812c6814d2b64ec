/* The part of a .npy file before its elements. */
#ifndef PIT_IO_NPY_HEADER_H
#define PIT_IO_NPY_HEADER_H

#include "io/npy_type.h"

/* An open file whose header is valid and whose elements are all there. */
typedef struct {
  int descriptor;
  pit_dims shape;
  bool fortran_order;
  pit_npy_type type;
  int64_t data_offset_bytes;
  char *text; /* holds the names of the fields */
} pit_npy_file;

/* Close `*file` even on failure. */
pit_status pit_npy_open(pit_npy_file *file, const char *path);
void pit_npy_close(pit_npy_file *file);

/* Enough for every shape and dtype. */
enum { PIT_NPY_WRITTEN_HEADER_BYTES = 512 };

/* Writes the header of a C-order file, and gives its size. */
int64_t pit_npy_format_header(char header[PIT_NPY_WRITTEN_HEADER_BYTES], pit_dtype dtype,
                              const pit_dims *shape);

#endif
