/* Calling libhdf5: its failures become statuses, and its handles are closed with their scope. */
#ifndef PIT_HDF5_CALLS_H
#define PIT_HDF5_CALLS_H

#include "array/error.h"

#include <hdf5.h>

/* Records the cause from HDF5's error stack, which its next call would clear. */
void pit_h5_set_error(const char *call);

/* `call` gives a negative number on failure; it may be an assignment. */
#define PIT_H5_TRY(call)                                                                           \
  do {                                                                                             \
    if ((call) < 0) return pit_h5_set_error(#call), PIT_ERROR_IO;                                  \
  } while (0)

static inline void pit_h5_close(const hid_t *handle) {
  if (*handle >= 0) H5Idec_ref(*handle);
}

/* Declares a handle that is closed when it goes out of scope. */
#define PIT_H5_HANDLE(name) __attribute__((cleanup(pit_h5_close))) hid_t name = H5I_INVALID_HID

/* The same, with the result of `call`. */
#define PIT_H5_OPEN(name, call)                                                                    \
  PIT_H5_HANDLE(name);                                                                             \
  PIT_H5_TRY(name = call)

/* The descriptor of a file with these access properties, or -1: only the default driver is known
 * to keep one ordinary file. */
pit_status pit_h5_file_descriptor(int *descriptor, hid_t file, hid_t access);

#endif
