#include "hdf5/calls.h"

#include <string.h>

/* The innermost entry comes first and names the cause; the rest say what it made fail. */
static herr_t record_innermost(unsigned depth, const H5E_error2_t *entry, void *unused) {
  (void)unused;
  if (depth == 0) pit_set_error("%s", entry->desc);
  return 0;
}

void pit_h5_set_error(const char *call) {
  pit_set_error("failed");
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, record_innermost, NULL);
  const char *name = strstr(call, "H5");
  pit_prefix_error("%.*s", (int)strcspn(name, "("), name);
}

pit_status pit_h5_file_descriptor(int *descriptor, hid_t file, hid_t access) {
  *descriptor = -1;
  if (H5Pget_driver(access) != H5FD_SEC2) return PIT_OK;
  void *handle;
  PIT_H5_TRY(H5Fget_vfd_handle(file, access, &handle));
  *descriptor = *(int *)handle;
  return PIT_OK;
}
