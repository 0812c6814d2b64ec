/* HDF5 reads on one thread, at a fraction of the memory's speed. Where a file holds a dataset just
 * as memory would, the reader of .npy files can take its place. */
#ifndef PIT_HDF5_DIRECT_H
#define PIT_HDF5_DIRECT_H

#include "hdf5/calls.h"
#include "io/blocks.h"

/* Where the elements of a dataset start in its file; 0 unless all of them are there, in one run. */
int64_t pit_h5_run_offset_bytes(hid_t dataset, const pit_stored *stored);

/* For a dataset with such a run, a descriptor that reads the same bytes as H5Dread into
 * `memory_type` would give; or else -1. It belongs to HDF5. */
pit_status pit_h5_direct_descriptor(int *descriptor, hid_t dataset, hid_t memory_type,
                                    const pit_stored *stored);

#endif
