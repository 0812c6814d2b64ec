/* HDF5 updates a file's groups and indexes in place, so a disk that fills meanwhile ruins what the
 * file held before. These refuse a step that might not fit, before HDF5 takes it. */
#ifndef PIT_HDF5_ROOM_H
#define PIT_HDF5_ROOM_H

#include "hdf5/calls.h"
#include "io/blocks.h"

/* For a new dataset's description and name. */
pit_status pit_h5_check_room_for_name(hid_t location);

/* For a box of a dataset that is laid out as `stored` says. */
pit_status pit_h5_check_room_for_box(hid_t dataset, const pit_stored *stored, const pit_dims *start,
                                     const pit_dims *shape);

#endif
