/* The tour of .npy files. */
#include "tour.h"

TOUR(npy_files, ORDINARY) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s.npy", at->name);
  sample here = new_sample(at->space, PIT_I32, PIT_DIMS(30, 30), NULL);
  sample there = other_sample(at, PIT_I64, here.array.shape);
  pit_array turned = transposed(here.array), loaded = {0};
  pit_array corner = sliced(there.array, 0, 0, 5, 1);
  pit_npy_header header = {0};
  SAVE(path, pit_npy_save(path, &turned, at->stream));
  MAKE(header, pit_npy_info(&header, path));
  MAKE(loaded, pit_npy_load(&loaded, path, at->space));
  ASSERT_EQ(header.dtype, PIT_I32);
  ASSERT_EQ(value_at(&loaded, PIT_DIMS(29, 28)), value_at(&turned, PIT_DIMS(29, 28)));
  WRITE(&there.array, pit_npy_read(&there.array, path, at->stream));
  WRITE(&corner, pit_npy_read_box(&corner, path, PIT_DIMS(20, 0), at->stream));
  expect_sample(&there, there.array, &here, turned);
  expect_sample(&there, corner, &here, sliced(turned, 0, 20, 25, 1));
  check_sample(at, &there);
  RELEASE(pit_free(&loaded));
  release_sample(&here);
  release_sample(&there);
}
