/* HDF5 in every space, against libhdf5's own reads and writes of whole datasets. */
#include "core/common.h"
#include "io/files.h"

#include <fenv.h>
#include <ndpitch/hdf5.h>

static hid_t file_in_memory(void) {
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(access, 1 << 20, false);
  hid_t file = H5Fcreate("in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access);
  H5Pclose(access);
  ASSERT(file >= 0);
  return file;
}

static void close_file(hid_t file) {
  ASSERT_EQ(H5Fget_obj_count(file, H5F_OBJ_ALL), 1);
  ASSERT_EQ(H5Fclose(file), 0);
}

static hid_t chunked(pit_dims chunk) {
  hsize_t extents[PIT_MAX_RANK];
  for (int axis = 0; axis < chunk.rank; axis++) extents[axis] = (hsize_t)chunk.at[axis];
  hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
  if (chunk.rank > 0) H5Pset_chunk(properties, chunk.rank, extents);
  return properties;
}

/* Writes one box of a dataset of random bits from a random view, and reads it into another. */
static void check_box(pit_space space, pit_dims whole, pit_dims chunk, pit_dims start,
                      pit_dims stop) {
  hid_t file = file_in_memory(), properties = chunked(chunk);
  ASSERT_OK(pit_hdf5_create(file, "a/b", PIT_I32, whole, properties));
  hid_t set = H5Dopen2(file, "a/b", H5P_DEFAULT);
  watched stored, from, to;
  pit_array box = dense_view(&stored, PIT_HOST, PIT_I32, whole);
  ASSERT_EQ(H5Dwrite(set, H5T_NATIVE_INT32, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.data), 0);
  ASSERT_OK(pit_box(&box, &box, start, stop));

  pit_array dst = random_view(&to, space, PIT_F64, box.shape);
  expect_copy(&to, &dst, &stored, &box);
  ASSERT_OK(pit_hdf5_read_box(&dst, file, "a/b", start, NULL));
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(&to);

  pit_array src = random_view(&from, space, PIT_I16, box.shape);
  expect_copy(&stored, &box, &from, &src);
  ASSERT_OK(pit_hdf5_write_box(file, "a/b", start, &src, NULL));
  ASSERT_EQ(H5Dread(set, H5T_NATIVE_INT32, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.data), 0);
  ASSERT_AS_EXPECTED(&stored);

  watch_end(&stored);
  watch_end(&from);
  watch_end(&to);
  H5Dclose(set);
  H5Pclose(properties);
  close_file(file);
}

TEST_SPACES(boxes_match_the_reference) {
  FOR_CASES (30) {
    pit_dims whole = random_shape((int)random_between(0, 4), 20000);
    pit_dims chunk = whole, start = whole, stop = whole;
    for (int axis = 0; axis < whole.rank; axis++) {
      chunk.at[axis] = random_between(1, one_in(2) ? whole.at[axis] : (whole.at[axis] + 9) / 10);
      start.at[axis] = random_between(0, whole.at[axis] / 3);
      stop.at[axis] -= random_between(0, whole.at[axis] / 3);
    }
    check_box(space, whole, one_in(3) ? PIT_SCALAR : chunk, start, stop);
  }
}

TEST(boxes_of_several_blocks_match_too) {
  pit_space space = SPACE_COUNT > 1 ? PIT_DEVICE : PIT_HOST;
  check_box(space, PIT_DIMS(41, 300, 203), PIT_SCALAR, PIT_DIMS(1, 2, 3), PIT_DIMS(41, 299, 200));
  check_box(space, PIT_DIMS(90, 70, 50), PIT_DIMS(3, 2, 4), PIT_DIMS(1, 3, 2),
            PIT_DIMS(89, 69, 49));
}

TEST_SPACES(a_saved_array_loads) {
  hid_t file = file_in_memory();
  pit_array array = iota(space, PIT_BF16, PIT_DIMS(3, 5), NULL), loaded;
  ASSERT_OK(pit_hdf5_save(file, "u", &array, H5P_DEFAULT, NULL));
  ASSERT_OK(pit_hdf5_load(&loaded, file, "u", space));
  ASSERT(loaded.dtype == PIT_F32 && loaded.space == space);
  FOR_INDICES (i, array.shape) ASSERT_EQ(value_at(&loaded, i), 5 * i.at[0] + i.at[1]);
  ASSERT_OK(pit_free(&array));
  ASSERT_OK(pit_free(&loaded));
  close_file(file);
}

static int filter_calls;

static size_t count_calls(unsigned flags, size_t value_count, const unsigned values[],
                          size_t size_bytes, size_t *capacity_bytes, void **buffer) {
  (void)flags, (void)value_count, (void)values, (void)capacity_bytes, (void)buffer;
  filter_calls++;
  return size_bytes;
}

TEST(each_chunk_is_filtered_once) {
  const H5Z_class2_t filter = {H5Z_CLASS_T_VERS, H5Z_FILTER_RESERVED, 1, 1, .filter = count_calls};
  ASSERT_EQ(H5Zregister(&filter), 0);
  /* The chunks are larger than HDF5's cache, and the box is several blocks that start inside one.
   */
  hid_t file = file_in_memory(), properties = chunked(PIT_DIMS(50, 90, 70));
  H5Pset_filter(properties, filter.id, 0, 0, NULL);
  pit_array array = allocated(PIT_HOST, PIT_F32, PIT_DIMS(150, 270, 210), NULL);
  filter_calls = 0;
  ASSERT_OK(pit_hdf5_save(file, "u", &array, properties, NULL));
  ASSERT_EQ(filter_calls, 27);
  ASSERT_OK(pit_box(&array, &array, PIT_DIMS(7, 5, 3), array.shape));
  ASSERT_OK(pit_hdf5_read_box(&array, file, "u", PIT_DIMS(7, 5, 3), NULL));
  ASSERT_EQ(filter_calls, 2 * 27);
  ASSERT_OK(pit_free(&array));
  H5Pclose(properties);
  close_file(file);
}

TEST(structs_keep_the_fields_of_a_compound_dataset) {
  struct particle {
    uint8_t tag;
    double mass;
  } cloud[2] = {{1, 2.5}, {3, -4}};
  hid_t file = file_in_memory(), space = H5Screate_simple(1, (hsize_t[]){2}, NULL);
  hid_t packed = H5Tcreate(H5T_COMPOUND, 9), masses = H5Tcreate(H5T_COMPOUND, sizeof(double));
  H5Tinsert(packed, "tag", 0, H5T_STD_U8BE);
  H5Tinsert(packed, "mass", 1, H5T_IEEE_F64BE);
  H5Tinsert(masses, "mass", 0, H5T_NATIVE_DOUBLE);
  hid_t set = H5Dcreate2(file, "cloud", packed, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  pit_array array;
  double found[2];
  ASSERT_OK(pit_wrap(&array, cloud, PIT_HOST, PIT_OPAQUE(sizeof *cloud), PIT_DIMS(2), NULL));
  ASSERT_OK(pit_hdf5_write_box(file, "cloud", PIT_DIMS(0), &array, NULL));
  ASSERT_EQ(H5Dread(set, masses, H5S_ALL, H5S_ALL, H5P_DEFAULT, found), 0);
  ASSERT(found[0] == 2.5 && found[1] == -4);
  H5Dclose(set);
  H5Tclose(masses);
  H5Tclose(packed);
  H5Sclose(space);
  close_file(file);
}

/* Members come in any order, one is left out, and one is half a float. */
TEST(a_compound_that_describes_a_struct_is_laid_out_as_that_struct) {
  typedef struct {
    int32_t unsaved, id;
    double x, y;
    uint16_t halves[2];
  } body;
  body sent = {1, 2, 3, 4, {0x3C00, 0xC000}}, found = {0};
  hid_t half = H5Tcopy(H5T_NATIVE_FLOAT), type = H5Tcreate(H5T_COMPOUND, sizeof(body));
  H5Tset_fields(half, 15, 10, 5, 0, 10);
  H5Tset_size(half, 2);
  H5Tset_ebias(half, 15);
  hid_t halves = H5Tarray_create2(half, 1, (hsize_t[]){2});
  H5Tinsert(type, "y", offsetof(body, y), H5T_NATIVE_DOUBLE);
  H5Tinsert(type, "x", offsetof(body, x), H5T_NATIVE_DOUBLE);
  H5Tinsert(type, "id", offsetof(body, id), H5T_NATIVE_INT32);
  H5Tinsert(type, "halves", offsetof(body, halves), halves);
  hid_t file = file_in_memory(), space = H5Screate(H5S_SCALAR);
  hid_t set = H5Dcreate2(file, "a", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  pit_array array;
  ASSERT_OK(pit_wrap(&array, &sent, PIT_HOST, PIT_OPAQUE(sizeof(body)), PIT_SCALAR, NULL));
  ASSERT_OK(pit_hdf5_write_box(file, "a", PIT_SCALAR, &array, NULL));
  ASSERT_EQ(H5Dread(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &found), 0);
  ASSERT(found.id == 2 && found.x == 3 && found.y == 4 && found.halves[1] == 0xC000);
  H5Dclose(set);
  H5Tclose(type);
  H5Tclose(halves);
  H5Tclose(half);
  H5Sclose(space);
  close_file(file);
}

TEST(refusals_change_nothing) {
  hid_t file = file_in_memory(), wrong_rank = chunked(PIT_DIMS(2));
  pit_array array = iota(PIT_HOST, PIT_F32, PIT_DIMS(3, 5), NULL), view;
  ASSERT_OK(pit_hdf5_create(file, "z", PIT_C64, array.shape, H5P_DEFAULT));
  ASSERT_OK(pit_hdf5_create(file, "u", PIT_U8, PIT_DIMS(4, 5), H5P_DEFAULT));
  ASSERT_REFUSED(pit_hdf5_save(file, "u", &array, H5P_DEFAULT, NULL), PIT_ERROR_IO, "exists");
  ASSERT_REFUSED(pit_hdf5_save(file, "v", &array, wrong_rank, NULL), PIT_ERROR_IO, "H5Dcreate");
  ASSERT_REFUSED(pit_hdf5_read(&array, file, "v", NULL), PIT_ERROR_IO, "'v' doesn't exist");
  ASSERT_REFUSED(pit_hdf5_read(&array, file, "z", NULL), PIT_ERROR_DTYPE, "c64");
  ASSERT_REFUSED(pit_hdf5_read(&array, file, "u", NULL), PIT_ERROR_SHAPE, "extent 4, found 3");
  ASSERT_REFUSED(pit_hdf5_read(&array, -1, "u", NULL), PIT_ERROR_IO, "H5Dopen2");
  ASSERT_REFUSED(pit_hdf5_read(&array, file, NULL, NULL), PIT_ERROR_ARGUMENT, "name");
  ASSERT_REFUSED(pit_hdf5_write_box(file, "u", PIT_DIMS(2, 0), &array, NULL), PIT_ERROR_RANGE,
                 "3 elements from index 2");
  ASSERT_REFUSED(pit_hdf5_create(file, "w", 0, array.shape, H5P_DEFAULT), PIT_ERROR_DTYPE, "");
  ASSERT_OK(pit_read_only(&view, &array));
  ASSERT_REFUSED(pit_hdf5_read_box(&view, file, "u", PIT_DIMS(0, 0), NULL), PIT_ERROR_READ_ONLY,
                 "dst");
  ASSERT_EQ(value_at(&array, PIT_DIMS(2, 4)), 14);
  ASSERT_OK(pit_free(&array));
  H5Pclose(wrong_rank);
  close_file(file);
}

#ifdef PIT_DOUBLE
TEST(a_save_that_fails_leaves_no_dataset) {
  hid_t file = file_in_memory();
  pit_array array = iota(PIT_DEVICE, PIT_F32, PIT_DIMS(3, 5), NULL);
  double_fail("cuda", 0, 1000);
  ASSERT_REFUSED(pit_hdf5_save(file, "u", &array, H5P_DEFAULT, NULL), PIT_ERROR_CUDA, "u: ");
  double_stop_failing();
  ASSERT_EQ(H5Lexists(file, "u", H5P_DEFAULT), 0);
  ASSERT_OK(pit_free(&array));
  close_file(file);
}
#endif

/* A dataset "a" of one number, in a stored type. */
static hid_t file_of_number(hid_t type, long double value) {
  hid_t file = file_in_memory(), space = H5Screate(H5S_SCALAR);
  hid_t set = H5Dcreate2(file, "a", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  ASSERT_EQ(H5Dwrite(set, H5T_NATIVE_LDOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value), 0);
  H5Dclose(set);
  H5Sclose(space);
  return file;
}

TEST(long_doubles_are_rounded_only_into_doubles) {
  hid_t file = file_of_number(H5T_NATIVE_LDOUBLE, 1 + 0x1p-60L);
  double value = 0;
  pit_array view;
  ASSERT_OK(pit_wrap(&view, &value, PIT_HOST, PIT_F32, PIT_SCALAR, NULL));
  ASSERT_REFUSED(pit_hdf5_read(&view, file, "a", NULL), PIT_ERROR_DTYPE, "f64 or c128");
  ASSERT_OK(pit_wrap(&view, &value, PIT_HOST, PIT_F64, PIT_SCALAR, NULL));
  fesetround(FE_UPWARD);
  ASSERT_OK(pit_hdf5_read(&view, file, "a", NULL));
  ASSERT_EQ(fegetround(), FE_UPWARD);
  fesetround(FE_TONEAREST);
  ASSERT(value == 1);
  close_file(file);
}

TEST(a_float_of_another_range_loads_wide_enough) {
  hid_t type = H5Tcopy(H5T_NATIVE_FLOAT);
  H5Tset_fields(type, 31, 20, 11, 0, 20);
  H5Tset_ebias(type, 1023);
  hid_t file = file_of_number(type, 0x1p300L);
  pit_array array;
  ASSERT_OK(pit_hdf5_load(&array, file, "a", PIT_HOST));
  ASSERT(value_at(&array, PIT_SCALAR) == 0x1p300);
  ASSERT_OK(pit_free(&array));
  H5Tclose(type);
  close_file(file);
}

enum { USER_BLOCK = 1, PAGE_BUFFER = 2, BIG_ENDIAN_TYPE = 4, ONLY_THE_START = 8, FILE_KINDS = 16 };

static hid_t file_of_kind(const char *path, int kind) {
  hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
  if (kind & USER_BLOCK) H5Pset_userblock(creation, 4096);
  if (kind & PAGE_BUFFER) {
    H5Pset_file_space_strategy(creation, H5F_FSPACE_STRATEGY_PAGE, false, 1);
    H5Pset_page_buffer_size(access, 1 << 20, 0, 0);
    H5Pset_sieve_buf_size(access, 0);
  }
  hid_t file = H5Fcreate(path, H5F_ACC_EXCL, creation, access);
  H5Pclose(creation);
  H5Pclose(access);
  return file;
}

static void check_read(hid_t file, const watched *stored, const pit_array *whole, pit_dims start) {
  watched to;
  pit_array box;
  ASSERT_OK(pit_box(&box, whole, start, whole->shape));
  pit_array dst = random_view(&to, (pit_space)random_between(0, SPACE_COUNT - 1),
                              one_in(2) ? PIT_I64 : PIT_F64, box.shape);
  expect_copy(&to, &dst, stored, &box);
  ASSERT_OK(pit_hdf5_read_box(&dst, file, "a", start, NULL));
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(&to);
  watch_end(&to);
}

/* Large reads may bypass HDF5, which holds back small writes and extends the file late. */
TEST_EACH(large_reads_from_a_disk_agree_with_hdf5, kind, FILE_KINDS) {
  enter_scratch();
  hid_t file = file_of_kind("a.h5", kind), space = H5Screate_simple(2, (hsize_t[]){230, 301}, NULL);
  hid_t set = H5Dcreate2(file, "a", kind & BIG_ENDIAN_TYPE ? H5T_STD_I64BE : H5T_STD_I64LE, space,
                         H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  watched stored;
  pit_array whole = dense_view(&stored, PIT_HOST, PIT_I64, PIT_DIMS(230, 301));
  if (kind & ONLY_THE_START)
    memset(stored.expected, 0, (size_t)stored.size_bytes);
  else
    ASSERT_EQ(H5Dwrite(set, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.expected), 0);
  random_bytes((int64_t *)stored.expected + 5 * 301, 9 * sizeof(int64_t));
  H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){5, 0}, NULL, (hsize_t[]){1, 9}, NULL);
  ASSERT_EQ(H5Dwrite(set, H5T_NATIVE_INT64, space, space, H5P_DEFAULT, stored.expected), 0);
  check_read(file, &stored, &whole, PIT_DIMS(0, 0));
  H5Dclose(set);
  H5Sclose(space);
  close_file(file);
  file = H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
  check_read(file, &stored, &whole, PIT_DIMS(2, 3));
  close_file(file);
  watch_end(&stored);
  leave_scratch();
}

TEST(elements_that_were_never_written_read_as_zero_after_a_user_block) {
  enter_scratch();
  hid_t file = file_of_kind("a.h5", USER_BLOCK), properties = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
  pit_array array = iota(PIT_HOST, PIT_I32, PIT_DIMS(5), NULL);
  ASSERT_OK(pit_hdf5_create(file, "a", PIT_I32, array.shape, properties));
  ASSERT_OK(pit_hdf5_read(&array, file, "a", NULL));
  FOR_INDICES (i, array.shape) ASSERT_EQ(value_at(&array, i), 0);
  ASSERT_OK(pit_free(&array));
  H5Pclose(properties);
  close_file(file);
  leave_scratch();
}

/* An image of the file is what a process would find after a kill. */
TEST(a_write_through_a_link_flushes_the_file_that_it_reaches) {
  enter_scratch();
  hid_t inner = file_of_kind("a.h5", 0), outer = file_of_kind("outer.h5", 0);
  pit_array array = iota(PIT_HOST, PIT_I32, PIT_DIMS(5000), NULL), loaded;
  ASSERT_OK(pit_hdf5_create(inner, "a", PIT_I32, array.shape, H5P_DEFAULT));
  ASSERT_EQ(H5Lcreate_external("a.h5", "a", outer, "link", H5P_DEFAULT, H5P_DEFAULT), 0);
  ASSERT_OK(pit_hdf5_write_box(outer, "link", PIT_DIMS(0), &array, NULL));
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(access, 1 << 20, false);
  int64_t size_bytes;
  char *image = read_file("a.h5", &size_bytes);
  H5Pset_file_image(access, image, (size_t)size_bytes);
  free(image);
  hid_t found = H5Fopen("image", H5F_ACC_RDONLY, access);
  ASSERT_OK(pit_hdf5_load(&loaded, found, "a", PIT_HOST));
  ASSERT_EQ(value_at(&loaded, PIT_DIMS(4999)), 4999);
  ASSERT_OK(pit_free(&loaded));
  ASSERT_OK(pit_free(&array));
  H5Pclose(access);
  close_file(found);
  close_file(outer);
  close_file(inner);
  leave_scratch();
}
