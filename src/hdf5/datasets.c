/* A dataset is a store for io/blocks.h: HDF5 moves each block, and undoes filters and byte order.
 */
#include "device/device.h"
#include "hdf5/direct.h"
#include "hdf5/room.h"
#include "hdf5/types.h"
#include "io/blocks.h"
#include "plan/whole_dst.h"

#include <fenv.h>
#include <ndpitch/hdf5.h>
#include <ndpitch/memory.h>
#include <string.h>

/* Below this, finding out whether a read can bypass HDF5 takes longer than it saves. */
enum { DIRECT_READ_BYTES = 512 << 10 };

typedef struct {
  hid_t handle, memory_type;
  pit_stored stored; /* Its offset is 0 unless the file holds all its elements in one run. */
} dataset;

static void close_dataset(const dataset *set) {
  pit_h5_close(&set->memory_type);
  pit_h5_close(&set->handle);
}

/* Declares a dataset that is closed when it goes out of scope. */
#define DATASET(name)                                                                              \
  __attribute__((cleanup(close_dataset)))                                                          \
  dataset name = {.handle = H5I_INVALID_HID, .memory_type = H5I_INVALID_HID}

/* The body of a public call. HDF5 would print its failures unless told not to, and round in the
 * caller's floating-point mode. */
#define HDF5_OPERATION(name, work)                                                                 \
  pit_status status;                                                                               \
  fenv_t callers;                                                                                  \
  fegetenv(&callers);                                                                              \
  fesetenv(FE_DFL_ENV);                                                                            \
  pit_trace_begin(__func__);                                                                       \
  H5E_BEGIN_TRY { status = pit_name_path(name, work); }                                            \
  H5E_END_TRY;                                                                                     \
  fesetenv(&callers);                                                                              \
  pit_trace_end();                                                                                 \
  return pit_named(__func__, status)

typedef struct {
  hsize_t at[H5S_MAX_RANK];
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
  int rank;
  sizes extents;
  PIT_H5_TRY(rank = H5Sget_simple_extent_dims(space, extents.at, NULL));
  if (rank == 0 && H5Sget_simple_extent_type(space) == H5S_NULL)
    return pit_fail(PIT_ERROR_SHAPE, "expected a dataset with a shape, found a null dataspace");
  if (rank > PIT_MAX_RANK)
    return pit_fail(PIT_ERROR_SHAPE, "expected a rank from 0 to %d, found %d", PIT_MAX_RANK, rank);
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
  PIT_TRY(pit_check_shape(&stored->shape, stored->dtype));
  stored->offset_bytes = pit_h5_run_offset_bytes(set->handle, stored);
  if (stored->offset_bytes > 0) return PIT_OK; /* A copy of the properties takes microseconds. */
  PIT_H5_OPEN(properties, H5Dget_create_plist(set->handle));
  if (H5Pget_layout(properties) == H5D_CHUNKED) {
    sizes chunk = {{0}};
    PIT_H5_TRY(H5Pget_chunk(properties, stored->shape.rank, chunk.at));
    stored->chunk = to_dims(&chunk, stored->shape.rank);
  }
  return PIT_OK;
}

static pit_status open_dataset(dataset *set, hid_t location, const char *name,
                               const pit_array *view) {
  PIT_REQUIRE(name);
  PIT_H5_TRY(set->handle = H5Dopen2(location, name, H5P_DEFAULT));
  return inspect(set, view);
}

static pit_status move_selection(const pit_box_store *store, hid_t in_memory, hid_t in_file,
                                 int64_t count, char *buffer) {
  const dataset *set = store->context;
  if (store->writes) {
    PIT_H5_TRY(H5Dwrite(set->handle, set->memory_type, in_memory, in_file, H5P_DEFAULT, buffer));
    return PIT_OK;
  }
  /* HDF5 writes neither a struct's padding nor, with no fill value, elements that were never set.
   */
  if (PIT_DTYPE_KIND(set->stored.dtype) == PIT_KIND_OPAQUE || set->stored.offset_bytes == 0)
    memset(buffer, 0, (size_t)(count * set->stored.item_bytes));
  PIT_H5_TRY(H5Dread(set->handle, set->memory_type, in_memory, in_file, H5P_DEFAULT, buffer));
  return PIT_OK;
}

static pit_status move_box(const pit_box_store *store, const pit_dims *start, const pit_dims *shape,
                           char *buffer) {
  const dataset *set = store->context;
  if (store->writes) PIT_TRY(pit_h5_check_room_for_box(set->handle, &set->stored, start, shape));
  int64_t count = pit_shape_count(shape);
  /* Such a dataset cannot have grown meanwhile, as one in chunks or a virtual one can. */
  if (set->stored.offset_bytes > 0 && count == pit_shape_count(&set->stored.shape))
    return move_selection(store, H5S_ALL, H5S_ALL, count, buffer);
  const sizes first = to_sizes(start), extents = to_sizes(shape);
  PIT_H5_OPEN(in_memory, H5Screate_simple(shape->rank, extents.at, NULL));
  PIT_H5_OPEN(in_file, H5Dget_space(set->handle));
  if (shape->rank > 0)
    PIT_H5_TRY(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, first.at, NULL, extents.at, NULL));
  return move_selection(store, in_memory, in_file, count, buffer);
}

/* The box at `start`, or the whole dataset if that is NULL. */
static pit_status transfer(const pit_array *view, const dataset *set, const pit_dims *start,
                           bool writes, pit_stream stream) {
  const pit_stored *stored = &set->stored;
  PIT_TRY(pit_check_file_box(writes ? "src" : "dst", view, &stored->shape, start));
  PIT_TRY(writes ? pit_check_conversion(stored->dtype, view->dtype)
                 : pit_check_conversion(view->dtype, stored->dtype));
  const pit_dims first = start ? *start : (pit_dims){.rank = stored->shape.rank};
  pit_source source = {.descriptor = -1};
  if (!writes && stored->offset_bytes > 0 &&
      pit_shape_count(&view->shape) * stored->item_bytes >= DIRECT_READ_BYTES)
    PIT_TRY(pit_h5_direct_descriptor(&source.descriptor, set->handle, set->memory_type, stored));
  if (source.descriptor >= 0) return pit_blocks_read(view, &source, stored, &first, stream);
  const pit_box_store store = {
      .stored = stored, .writes = writes, .exact = true, .move = move_box, .context = set};
  return pit_blocks_stream(view, &store, &first, stream);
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
  PIT_TRY(pit_begin_load(&array, space, set.stored.dtype, &set.stored.shape));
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
 * indexes that point past its end. A link may have led from the caller's file to another, so it is
 * the dataset's that is flushed. Gives `status`, or else the flush's failure. */
static pit_status flush_file(const dataset *set, pit_status status) {
  if (H5Fflush(set->handle, H5F_SCOPE_LOCAL) >= 0 || status != PIT_OK) return status;
  pit_h5_set_error("H5Fflush");
  return PIT_ERROR_IO;
}

static pit_status write_box(hid_t location, const char *name, const pit_dims *start,
                            const pit_array *src, pit_stream stream) {
  PIT_TRY(pit_named("src", pit_check_array(src)));
  DATASET(set);
  PIT_TRY(open_dataset(&set, location, name, src));
  return flush_file(&set, transfer(src, &set, start, true, stream));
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
  /* Cached chunks could still fail to reach the disk. */
  if (contents) PIT_H5_TRY(H5Dflush(set.handle));
  PIT_H5_OPEN(link, H5Pcreate(H5P_LINK_CREATE));
  PIT_H5_TRY(H5Pset_create_intermediate_group(link, 1));
  PIT_H5_TRY(H5Pset_char_encoding(link, H5T_CSET_UTF8));
  PIT_TRY(pit_h5_check_room_for_name(location));
  PIT_H5_TRY(H5Olink(set.handle, location, name, link, H5P_DEFAULT));
  return flush_file(&set, PIT_OK);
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
