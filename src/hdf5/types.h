/* Element types, with h5py's conventions for bool, half precision and complex numbers. Whatever a
 * call returns, the caller closes the handle if it was set. */
#ifndef PIT_HDF5_TYPES_H
#define PIT_HDF5_TYPES_H

#include "hdf5/calls.h"

/* The type under which a valid dtype is stored. bf16 is widened to f32, as in .npy files. */
pit_status pit_h5_type_of_dtype(hid_t *type, pit_dtype dtype);

/* The dtype that a stored type loads as, and the type that HDF5 is to convert it to for that.
 * Long doubles are opaque, unless a `view` of numbers takes part; it may be NULL. */
pit_status pit_h5_type_in_memory(hid_t *type, pit_dtype *dtype, hid_t stored,
                                 const pit_array *view);

#endif
