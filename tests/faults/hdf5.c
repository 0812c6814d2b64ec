/* The tour of HDF5, on a file in memory. interrupted.c has the failures of its disk. */
#include "tour.h"

#include <ndpitch/hdf5.h>

static hid_t file_in_memory(const char *name) {
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(access, 1 << 14, false);
  hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access);
  ASSERT(H5Pclose(access) == 0 && file >= 0);
  return file;
}

/* A save that left a dataset behind could not be made again. */
TOUR(hdf5_files, ONE_THREAD) {
  hid_t file = file_in_memory(at->name);
  sample here = new_sample(at->space, PIT_I32, PIT_DIMS(30, 30), NULL);
  sample there = other_sample(at, PIT_I64, here.array.shape);
  pit_array turned = transposed(here.array), corner = sliced(there.array, 0, 0, 5, 1), loaded = {0};
  pit_dims shape = {0};
  pit_dtype dtype;
  CALL(pit_hdf5_save(file, "turned", &turned, H5P_DEFAULT, at->stream));
  CALL(pit_hdf5_create(file, "tall", PIT_I32, PIT_DIMS(32, 30), H5P_DEFAULT));
  CALL(pit_hdf5_write_box(file, "tall", PIT_DIMS(2, 0), &here.array, at->stream));
  MAKE(shape, pit_hdf5_info(&shape, &dtype, file, "tall"));
  MAKE(loaded, pit_hdf5_load(&loaded, file, "tall", at->space));
  ASSERT_EQ(shape.at[0], 32);
  ASSERT_EQ(value_at(&loaded, PIT_DIMS(31, 28)), value_at(&here.array, PIT_DIMS(29, 28)));
  WRITE(&there.array, pit_hdf5_read(&there.array, file, "turned", at->stream));
  WRITE(&corner, pit_hdf5_read_box(&corner, file, "tall", PIT_DIMS(2, 0), at->stream));
  expect_sample(&there, there.array, &here, turned);
  expect_sample(&there, corner, &here, sliced(here.array, 0, 0, 5, 1));
  check_sample(at, &there);
  ASSERT_EQ(H5Fget_obj_count(file, H5F_OBJ_ALL), 1);
  ASSERT_EQ(H5Fclose(file), 0);
  RELEASE(pit_free(&loaded));
  release_sample(&here);
  release_sample(&there);
}
