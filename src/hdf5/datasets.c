/* A dataset is a store for io/blocks.h: HDF5 moves each block, and undoes filters and byte order.
 */
#include "device/device.h"
#include "hdf5/room.h"
#include "hdf5/types.h"
#include "io/blocks.h"
#include "plan/whole_dst.h"

#include <ndpitch/hdf5.h>
#include <ndpitch/memory.h>
#include <string.h>

typedef struct {
  hid_t handle, memory_type;
  pit_stored stored;
} dataset;

static void close_dataset(const dataset *set) {
  pit_h5_close(&set->memory_type);
  pit_h5_close(&set->handle);
}

/* Declares a dataset that is closed when it goes out of scope. */
#define DATASET(name)                                                                              \
  __attribute__((cleanup(close_dataset)))                                                          \
  dataset name = {.handle = H5I_INVALID_HID, .memory_type = H5I_INVALID_HID}

/* The body of a public call. HDF5 would print its failures unless told not to. */
#define HDF5_OPERATION(name, work)                                                                 \
  pit_status status;                                                                               \
  pit_trace_begin(__func__);                                                                       \
  H5E_BEGIN_TRY { status = pit_name_path(name, work); }                                            \
  H5E_END_TRY;                                                                                     \
  pit_trace_end();                                                                                 \
  return pit_named(__func__, status)

typedef struct {
  hsize_t at[PIT_MAX_RANK];
} sizes;

static sizes to_sizes(const pit_dims *dims) {
  sizes result = {{0}};
  for (int axis = 0; axis < dims->rank; axis++) result.at[axis] = (hsize_t)dims->at[axis];
  return result;
}

static pit_dims to_dims(const sizes *numbers, int rank) {
  pit_dims dims = {.rank = rank};
  for (int axis = 0; axis < rank; axis++)
    dims.at[axis] = numbers->at[axis] > INT64_MAX ? INT64_MAX : (int64_t)numbers->at[axis];
  return dims;
}

static pit_status read_shape(pit_dims *shape, hid_t handle) {
  PIT_H5_OPEN(space, H5Dget_space(handle));
  if (H5Sget_simple_extent_type(space) == H5S_NULL)
    return pit_fail(PIT_ERROR_SHAPE, "expected a dataset with a shape, found a null dataspace");
  int rank;
  PIT_H5_TRY(rank = H5Sget_simple_extent_ndims(space));
  if (rank > PIT_MAX_RANK)
    return pit_fail(PIT_ERROR_SHAPE, "expected a rank from 0 to %d, found %d", PIT_MAX_RANK, rank);
  sizes extents;
  PIT_H5_TRY(H5Sget_simple_extent_dims(space, extents.at, NULL));
  *shape = to_dims(&extents, rank);
  return PIT_OK;
}

/* Fills in the rest of a dataset that has its handle, for a transfer with `view` or NULL. */
static pit_status inspect(dataset *set, const pit_array *view) {
  pit_stored *stored = &set->stored;
  PIT_TRY(read_shape(&stored->shape, set->handle));
  PIT_H5_OPEN(type, H5Dget_type(set->handle));
  PIT_TRY(pit_h5_type_in_memory(&set->memory_type, &stored->dtype, type, view));
  stored->item_bytes = PIT_DTYPE_BYTES(stored->dtype);
  PIT_H5_OPEN(properties, H5Dget_create_plist(set->handle));
  if (H5Pget_layout(properties) == H5D_CHUNKED) {
    sizes chunk = {{0}};
    PIT_H5_TRY(H5Pget_chunk(properties, stored->shape.rank, chunk.at));
    stored->chunk = to_dims(&chunk, stored->shape.rank);
  }
  return pit_check_shape(&stored->shape, stored->dtype);
}

static pit_status open_dataset(dataset *set, hid_t location, const char *name,
                               const pit_array *view) {
  PIT_REQUIRE(name);
  PIT_H5_TRY(set->handle = H5Dopen2(location, name, H5P_DEFAULT));
  return inspect(set, view);
}

static pit_status move_box(const pit_box_store *store, const pit_dims *start, const pit_dims *shape,
                           char *buffer) {
  const dataset *set = store->context;
  const sizes first = to_sizes(start), count = to_sizes(shape);
  PIT_H5_OPEN(in_memory, H5Screate_simple(shape->rank, count.at, NULL));
  PIT_H5_OPEN(in_file, H5Dget_space(set->handle));
  if (shape->rank > 0)
    PIT_H5_TRY(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, first.at, NULL, count.at, NULL));
  if (store->writes) {
    PIT_TRY(pit_h5_check_room_for_box(set->handle, &set->stored, start, shape));
    PIT_H5_TRY(H5Dwrite(set->handle, set->memory_type, in_memory, in_file, H5P_DEFAULT, buffer));
    return PIT_OK;
  }
  /* HDF5 writes neither a struct's padding nor, with no fill value, elements that were never set.
   * A dataset with an offset has all of its elements in the file. */
  if (PIT_DTYPE_KIND(set->stored.dtype) == PIT_KIND_OPAQUE ||
      H5Dget_offset(set->handle) == HADDR_UNDEF)
    memset(buffer, 0, (size_t)(pit_shape_count(shape) * set->stored.item_bytes));
  PIT_H5_TRY(H5Dread(set->handle, set->memory_type, in_memory, in_file, H5P_DEFAULT, buffer));
  return PIT_OK;
}

/* The box at `start`, or the whole dataset if that is NULL. */
static pit_status transfer(const pit_array *view, const dataset *set, const pit_dims *start,
                           bool writes, pit_stream stream) {
  const pit_stored *stored = &set->stored;
  PIT_TRY(pit_check_file_box(writes ? "src" : "dst", view, &stored->shape, start));
  PIT_TRY(writes ? pit_check_conversion(stored->dtype, view->dtype)
                 : pit_check_conversion(view->dtype, stored->dtype));
  const pit_box_store store = {
      .stored = stored, .writes = writes, .exact = true, .move = move_box, .context = set};
  PIT_TRY(pit_blocks_stream(view, &store, start ? start : &(pit_dims){.rank = stored->shape.rank},
                            stream));
  /* Otherwise cached chunks would reach the disk at the close, where a failure goes unseen. */
  if (writes) PIT_H5_TRY(H5Dflush(set->handle));
  return PIT_OK;
}

static pit_status describe(pit_dims *shape, pit_dtype *dtype, hid_t location, const char *name) {
  PIT_REQUIRE(shape);
  PIT_REQUIRE(dtype);
  DATASET(set);
  PIT_TRY(open_dataset(&set, location, name, NULL));
  *shape = set.stored.shape;
  *dtype = set.stored.dtype;
  return PIT_OK;
}

pit_status pit_hdf5_info(pit_dims *shape, pit_dtype *dtype, hid_t location, const char *name) {
  HDF5_OPERATION(name, describe(shape, dtype, location, name));
}

static pit_status load(pit_array *out, hid_t location, const char *name, pit_space space) {
  PIT_REQUIRE(out);
  DATASET(set);
  PIT_TRY(open_dataset(&set, location, name, NULL));
  pit_array array;
  PIT_TRY(pit_alloc(&array, space, set.stored.dtype, set.stored.shape, NULL));
  return pit_end_load(out, &array, transfer(&array, &set, NULL, false, NULL));
}

pit_status pit_hdf5_load(pit_array *out, hid_t location, const char *name, pit_space space) {
  HDF5_OPERATION(name, load(out, location, name, space));
}

static pit_status read_box(const pit_array *dst, hid_t location, const char *name,
                           const pit_dims *start, pit_stream stream) {
  PIT_TRY(pit_named("dst", pit_check_whole_dst(dst)));
  DATASET(set);
  PIT_TRY(open_dataset(&set, location, name, dst));
  return transfer(dst, &set, start, false, stream);
}

pit_status pit_hdf5_read(const pit_array *dst, hid_t location, const char *name,
                         pit_stream stream) {
  HDF5_OPERATION(name, read_box(dst, location, name, NULL, stream));
}

pit_status pit_hdf5_read_box(const pit_array *dst, hid_t location, const char *name, pit_dims start,
                             pit_stream stream) {
  HDF5_OPERATION(name, read_box(dst, location, name, &start, stream));
}

/* Until this, the file does not say that it has grown: a process that was killed would leave
 * indexes that point past its end. Gives `status`, or else the flush's failure. */
static pit_status flush_file(hid_t location, pit_status status) {
  if (H5Fflush(location, H5F_SCOPE_LOCAL) >= 0 || status != PIT_OK) return status;
  pit_h5_set_error("H5Fflush");
  return PIT_ERROR_IO;
}

static pit_status write_box(hid_t location, const char *name, const pit_dims *start,
                            const pit_array *src, pit_stream stream) {
  PIT_TRY(pit_named("src", pit_check_array(src)));
  DATASET(set);
  PIT_TRY(open_dataset(&set, location, name, src));
  return flush_file(location, transfer(src, &set, start, true, stream));
}

pit_status pit_hdf5_write_box(hid_t location, const char *name, pit_dims start,
                              const pit_array *src, pit_stream stream) {
  HDF5_OPERATION(name, write_box(location, name, &start, src, stream));
}

/* HDF5 drops a dataset that is closed without a name, so a failure leaves nothing behind.
 * `contents` may be NULL. */
static pit_status create(hid_t location, const char *name, pit_dtype dtype, const pit_dims *shape,
                         hid_t properties, const pit_array *contents, pit_stream stream) {
  PIT_REQUIRE(name);
  PIT_TRY(pit_check_dtype(dtype));
  PIT_TRY(pit_check_shape(shape, dtype));
  if (H5Lexists(location, name, H5P_DEFAULT) > 0)
    return pit_fail(PIT_ERROR_IO, "expected a new name, found one that exists");
  PIT_H5_HANDLE(type);
  PIT_TRY(pit_h5_type_of_dtype(&type, dtype));
  const sizes extents = to_sizes(shape);
  PIT_H5_OPEN(space, H5Screate_simple(shape->rank, extents.at, NULL));
  PIT_TRY(pit_h5_check_room_for_name(location));
  DATASET(set);
  PIT_H5_TRY(set.handle = H5Dcreate_anon(location, type, space, properties, H5P_DEFAULT));
  PIT_TRY(inspect(&set, NULL));
  if (contents) PIT_TRY(transfer(contents, &set, NULL, true, stream));
  PIT_H5_OPEN(link, H5Pcreate(H5P_LINK_CREATE));
  PIT_H5_TRY(H5Pset_create_intermediate_group(link, 1));
  PIT_H5_TRY(H5Pset_char_encoding(link, H5T_CSET_UTF8));
  PIT_TRY(pit_h5_check_room_for_name(location));
  PIT_H5_TRY(H5Olink(set.handle, location, name, link, H5P_DEFAULT));
  return flush_file(location, PIT_OK);
}

pit_status pit_hdf5_create(hid_t location, const char *name, pit_dtype dtype, pit_dims shape,
                           hid_t properties) {
  HDF5_OPERATION(name, create(location, name, dtype, &shape, properties, NULL, NULL));
}

static pit_status save(hid_t location, const char *name, const pit_array *array, hid_t properties,
                       pit_stream stream) {
  PIT_TRY(pit_named("array", pit_check_array(array)));
  return create(location, name, array->dtype, &array->shape, properties, array, stream);
}

pit_status pit_hdf5_save(hid_t location, const char *name, const pit_array *array, hid_t properties,
                         pit_stream stream) {
  HDF5_OPERATION(name, save(location, name, array, properties, stream));
}
