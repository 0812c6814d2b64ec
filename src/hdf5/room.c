#include "hdf5/room.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
  METADATA_BYTES = 1 << 20, /* A group's list of names may double at once. */
  INDEX_ENTRY_BYTES = 512   /* for a chunk of the highest rank, in a half-empty node */
};

/* How far a file of this size can grow, as far as the system tells. */
static int64_t room_bytes(int descriptor, int64_t size_bytes) {
  uint64_t room = INT64_MAX;
  struct statvfs disk;
  struct rlimit limit;
  if (fstatvfs(descriptor, &disk) == 0 && disk.f_blocks > 0)
    room = (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
  if (room > INT64_MAX) room = INT64_MAX;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur > INT64_MAX) return (int64_t)room;
  return pit_min((int64_t)room, pit_max((int64_t)limit.rlim_cur - size_bytes, 0));
}

static pit_status check_room(hid_t object, int64_t size_bytes) {
  PIT_H5_OPEN(file, H5Iget_file_id(object));
  PIT_H5_OPEN(access, H5Fget_access_plist(file));
  int descriptor;
  hsize_t promised_bytes;
  struct stat about;
  PIT_TRY(pit_h5_file_descriptor(&descriptor, file, access));
  if (descriptor < 0) return PIT_OK;
  PIT_H5_TRY(H5Fget_filesize(file, &promised_bytes));
  if (fstat(descriptor, &about) != 0) return PIT_OK;
  size_bytes += METADATA_BYTES + pit_max((int64_t)promised_bytes - about.st_size, 0);
  int64_t found_bytes = room_bytes(descriptor, about.st_size);
  if (size_bytes <= found_bytes) return PIT_OK;
  return pit_fail(PIT_ERROR_IO,
                  "expected room for the file to grow by %" PRId64 " bytes, found %" PRId64,
                  size_bytes, found_bytes);
}

pit_status pit_h5_check_room_for_name(hid_t location) { return check_room(location, 0); }

/* A dataset without chunks gets all its space at its first write. */
pit_status pit_h5_check_room_for_box(hid_t dataset, const pit_stored *stored, const pit_dims *start,
                                     const pit_dims *shape) {
  if (stored->chunk.rank == 0)
    return stored->offset_bytes > 0 || H5Dget_storage_size(dataset) > 0
               ? PIT_OK
               : check_room(dataset, pit_shape_count(&stored->shape) * stored->item_bytes);
  int64_t chunks = 1, chunk_bytes = pit_shape_count(&stored->chunk) * stored->item_bytes;
  for (int axis = 0; axis < shape->rank; axis++)
    chunks *= pit_ceil_div(start->at[axis] % stored->chunk.at[axis] + shape->at[axis],
                           stored->chunk.at[axis]);
  size_t cached_bytes;
  PIT_H5_OPEN(access, H5Dget_access_plist(dataset));
  PIT_H5_TRY(H5Pget_chunk_cache(access, NULL, &cached_bytes, NULL));
  int64_t waiting_bytes =
      pit_min((int64_t)cached_bytes, pit_shape_count(&stored->shape) * stored->item_bytes);
  return check_room(dataset, chunks * (chunk_bytes + INDEX_ENTRY_BYTES) + waiting_bytes);
}
