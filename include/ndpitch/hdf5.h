/** @file
 *  HDF5 datasets, to and from any view in any space, in bounded memory. Link `ndpitch-hdf5`.
 *
 *  `location` is an open file or group, and `name` a path from there. Elements are converted as by
 *  `pit_copy`, in the order of `stream`. Only a fault of the file or the GPU can leave a
 * destination partly written. Calls from several threads need a thread-safe libhdf5. */
#ifndef NDPITCH_HDF5_H
#define NDPITCH_HDF5_H

#include <hdf5.h>
#include <ndpitch/types.h>

PIT_BEGIN_C

/** The shape of a dataset, and the dtype that it loads as. */
PIT_API pit_status pit_hdf5_info(pit_dims *shape, pit_dtype *dtype, hid_t location,
                                 const char *name);

/** Allocates an array of the dataset's shape and dtype, and fills it. It is complete on return, and
 *  `*out` owns it until `pit_free`. On failure `*out` is unchanged. */
PIT_API pit_status pit_hdf5_load(pit_array *out, hid_t location, const char *name, pit_space space);

/** Reads a dataset into a view of the same shape. */
PIT_API pit_status pit_hdf5_read(const pit_array *dst, hid_t location, const char *name,
                                 pit_stream stream);

/** Reads the box of the shape of `dst` whose first index is `start`. */
PIT_API pit_status pit_hdf5_read_box(const pit_array *dst, hid_t location, const char *name,
                                     pit_dims start, pit_stream stream);

/** Makes a dataset, and the groups above it. `properties` is `H5P_DEFAULT`, or a dataset creation
 *  property list that asks for chunks or compression. A name that exists is refused. */
PIT_API pit_status pit_hdf5_create(hid_t location, const char *name, pit_dtype dtype,
                                   pit_dims shape, hid_t properties);

/** Makes such a dataset from `array`, without its halo. It gets its name only once it is whole. */
PIT_API pit_status pit_hdf5_save(hid_t location, const char *name, const pit_array *array,
                                 hid_t properties, pit_stream stream);

/** Writes `src` to the box of an existing dataset whose first index is `start`. */
PIT_API pit_status pit_hdf5_write_box(hid_t location, const char *name, pit_dims start,
                                      const pit_array *src, pit_stream stream);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_hdf5_read,
               (const pit_array *dst, hid_t location, const char *name, pit_stream stream),
               (dst, location, name, stream))
PIT_PER_THREAD(pit_hdf5_read_box,
               (const pit_array *dst, hid_t location, const char *name, pit_dims start,
                pit_stream stream),
               (dst, location, name, start, stream))
PIT_PER_THREAD(pit_hdf5_save,
               (hid_t location, const char *name, const pit_array *array, hid_t properties,
                pit_stream stream),
               (location, name, array, properties, stream))
PIT_PER_THREAD(pit_hdf5_write_box,
               (hid_t location, const char *name, pit_dims start, const pit_array *src,
                pit_stream stream),
               (location, name, start, src, stream))
#define pit_hdf5_read pit_hdf5_read_per_thread
#define pit_hdf5_read_box pit_hdf5_read_box_per_thread
#define pit_hdf5_save pit_hdf5_save_per_thread
#define pit_hdf5_write_box pit_hdf5_write_box_per_thread
#endif

PIT_END_C

#endif
