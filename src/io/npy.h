/* What files of arrays and files of record tables share. */
#ifndef PIT_IO_NPY_H
#define PIT_IO_NPY_H

#include "io/npy_header.h"

/* Fills `dst` from the box at `start`, which lies inside the file. */
pit_status pit_npy_read_open(const pit_array *dst, const pit_npy_file *file, const pit_dims *start,
                             pit_stream stream);

#endif
