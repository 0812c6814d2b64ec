#include "hdf5/direct.h"

#include <sys/stat.h>

static int64_t stored_bytes(const pit_stored *stored) {
  return pit_shape_count(&stored->shape) * stored->item_bytes;
}

/* After a user block, HDF5 1.10 gives an offset even for a dataset that has no storage yet. */
int64_t pit_h5_run_offset_bytes(hid_t dataset, const pit_stored *stored) {
  haddr_t offset_bytes = H5Dget_offset(dataset);
  if (offset_bytes > INT64_MAX) return 0;
  return H5Dget_storage_size(dataset) == (hsize_t)stored_bytes(stored) ? (int64_t)offset_bytes : 0;
}

pit_status pit_h5_direct_descriptor(int *descriptor, hid_t dataset, hid_t memory_type,
                                    const pit_stored *stored) {
  *descriptor = -1;
  PIT_H5_OPEN(type, H5Dget_type(dataset));
  if (H5Tequal(type, memory_type) <= 0) return PIT_OK;
  PIT_H5_OPEN(file, H5Iget_file_id(dataset));
  PIT_H5_OPEN(access, H5Fget_access_plist(file));
  int found;
  size_t page_buffer_bytes;
  unsigned intent;
  PIT_TRY(pit_h5_file_descriptor(&found, file, access));
  PIT_H5_TRY(H5Pget_page_buffer_size(access, &page_buffer_bytes, NULL, NULL));
  PIT_H5_TRY(H5Fget_intent(file, &intent));
  /* Recent writes may wait in the page buffer, or with another handle of this dataset. */
  if (found < 0 || page_buffer_bytes > 0 || ((intent & H5F_ACC_RDWR) && H5Dflush(dataset) < 0))
    return PIT_OK;
  /* The file need not have grown to the end of elements that were never written. */
  struct stat about;
  if (fstat(found, &about) == 0 && stored->offset_bytes <= about.st_size - stored_bytes(stored))
    *descriptor = found;
  return PIT_OK;
}
