/* .npy and HDF5 files in the temporary folder, and so mostly in the page cache. The bare peers move
 * as many bytes between the file and one dense host buffer, and on to the GPU by `cudaMemcpy`. The
 * careful ones also mind the format, and put each row in its place. */
#include "survey.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef BENCH_HAVE_HDF5
#include <ndpitch/hdf5.h>
#endif

enum { HEADER_BYTES = 128, TEXT_AT = 10 };
static const char header_start[TEXT_AT] = {
    '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - TEXT_AT, 0};

typedef struct {
  char path[4096];
  pit_array src, dst, host; /* the last is the peers' buffer */
  int64_t size_bytes;
} subject;

static const char *folder(void) {
  const char *chosen = getenv("TMPDIR");
  return chosen ? chosen : "/tmp";
}

static void name_file(char path[4096]) {
  snprintf(path, 4096, "%s/bench-survey-XXXXXX", folder());
  int file = mkstemp(path);
  if (file < 0 || close(file) != 0) bench_fail("cannot make the file %s", path);
}

static subject make_subject(const setting *at) {
  subject made;
  name_file(made.path);
  pit_dims shape = odd_shape(3, at->size_bytes / (int64_t)sizeof(float));
  /* In host memory the library and its peers get the same dense arrays. */
  pit_alloc_options options = {.pitch = on_gpu(at->to) ? PIT_PITCH_AUTO : PIT_PITCH_DENSE};
  made.src = operand_of(at, SOURCE, PIT_F32, shape, &options);
  made.dst = operand_of(at, TARGET, PIT_F32, shape, &options);
  made.size_bytes = pit_count(&made.src) * (int64_t)sizeof(float);
  if (on_gpu(at->to)) prepare_operands(PIT_HOST, at->size_bytes);
  made.host =
      on_gpu(at->to) ? dense_operand(&(setting){.to = PIT_HOST}, TARGET, PIT_F32, shape) : made.dst;
  return made;
}

static void fetch(const subject *it) {
  if (on_gpu(it->src.space)) raw_copy(&it->host, &it->src, it->size_bytes, NULL);
}

static void deliver(const subject *it) {
  if (on_gpu(it->dst.space)) raw_copy(&it->dst, &it->host, it->size_bytes, NULL);
}

static const void *fetch_rows(const subject *it) {
  if (!on_gpu(it->src.space)) return it->src.data;
  raw_copy_rows(&it->host, &it->src, NULL);
  return it->host.data;
}

static void deliver_rows(const subject *it) {
  if (on_gpu(it->dst.space)) raw_copy_rows(&it->dst, &it->host, NULL);
}

/* On the disk before it takes the old file's place. */
static void write_by_hand(const subject *it) {
  char path[4096];
  name_file(path);
  fetch(it);
  int file = open(path, O_WRONLY);
  if (file < 0 || write(file, it->host.data, (size_t)it->size_bytes) != it->size_bytes ||
      fsync(file) != 0 || close(file) != 0 || rename(path, it->path) != 0)
    bench_fail("cannot write %s", path);
}

static void read_by_hand(const subject *it) {
  int file = open(it->path, O_RDONLY);
  if (file < 0 || read(file, it->host.data, (size_t)it->size_bytes) != it->size_bytes ||
      close(file) != 0)
    bench_fail("cannot read %s", it->path);
  deliver(it);
}

static void format_header(char header[HEADER_BYTES], const pit_dims *shape) {
  memset(header, ' ', HEADER_BYTES);
  memcpy(header, header_start, TEXT_AT);
  header[TEXT_AT + snprintf(header + TEXT_AT, HEADER_BYTES - TEXT_AT,
                            "{'descr': '<f4', 'fortran_order': False, 'shape': (%" PRId64
                            ", %" PRId64 ", %" PRId64 "), }",
                            shape->at[0], shape->at[1], shape->at[2])] = ' ';
  header[HEADER_BYTES - 1] = '\n';
}

/* With a header and the old file's permissions, and so that the new name lasts too. */
static void save_with_care(const subject *it) {
  char path[4096], header[HEADER_BYTES];
  struct stat old;
  format_header(header, &it->src.shape);
  snprintf(path, sizeof path, "%s/bench-survey-XXXXXX", folder());
  int file = mkstemp(path), parent = open(folder(), O_RDONLY);
  if (file < 0 || parent < 0 || stat(it->path, &old) != 0 || fchmod(file, old.st_mode) != 0 ||
      write(file, header, HEADER_BYTES) != HEADER_BYTES ||
      write(file, fetch_rows(it), (size_t)it->size_bytes) != it->size_bytes || fsync(file) != 0 ||
      close(file) != 0 || rename(path, it->path) != 0 || fsync(parent) != 0 || close(parent) != 0)
    bench_fail("cannot write %s", path);
}

/* Only from a regular file whose header is the expected one, letter for letter. */
static void read_with_care(const subject *it, const pit_array *buffer) {
  char header[HEADER_BYTES], expected[HEADER_BYTES];
  struct stat about;
  format_header(expected, &buffer->shape);
  int file = open(it->path, O_RDONLY);
  if (file < 0 || fstat(file, &about) != 0 || !S_ISREG(about.st_mode) ||
      about.st_size < HEADER_BYTES + it->size_bytes ||
      read(file, header, HEADER_BYTES) != HEADER_BYTES ||
      memcmp(header, expected, HEADER_BYTES) != 0 ||
      read(file, buffer->data, (size_t)it->size_bytes) != it->size_bytes || close(file) != 0)
    bench_fail("cannot read %s", it->path);
}

/* The first reads of new pages are slower, whoever makes them. */
static void warm_page_cache(const subject *it) {
  for (int pass = 0; pass < 3; pass++) read_by_hand(it);
}

static void read_most_of_each_row(setting *at, const subject *it) {
  at->name = "npy, read most of each row";
  pit_array box, wanted, buffered;
  pit_array buffer = on_gpu(at->to) ? it->host : dense_operand(at, TARGET, PIT_F32, it->dst.shape);
  PIT_CHECK(pit_slice(&box, &it->dst, 2, 1, it->dst.shape.at[2], 1));
  PIT_CHECK(pit_slice(&wanted, &it->src, 2, 1, it->src.shape.at[2], 1));
  PIT_CHECK(pit_slice(&buffered, &buffer, 2, 1, buffer.shape.at[2], 1));
  expect_copy(&box, &wanted);
  TIME (at, 0) PIT_CHECK(pit_npy_read_box(&box, it->path, PIT_DIMS(0, 0, 1), at->stream));
  TIME_PEER (at, "read") read_by_hand(it);
  expect_copy(&box, &wanted);
  TIME_PEER (at, CAREFUL) {
    read_with_care(it, &buffer);
    raw_copy_rows(&box, &buffered, NULL);
  }
}

static void use_npy(setting *at, const void *details) {
  (void)details;
  subject it = make_subject(at);
  PIT_CHECK(pit_npy_save(it.path, &it.src, at->stream));
  warm_page_cache(&it);
  expect_copy(&it.dst, &it.src);
  TIME (at, 0) PIT_CHECK(pit_npy_read(&it.dst, it.path, at->stream));
  TIME_PEER (at, "read") read_by_hand(&it);
  expect_copy(&it.dst, &it.src);
  TIME_PEER (at, CAREFUL) {
    read_with_care(&it, &it.host);
    deliver_rows(&it);
  }
  read_most_of_each_row(at, &it);
  pit_npy_header header;
  if (at->size_bytes == KB) TIME_CALL(at, "npy, info", pit_npy_info(&header, it.path));
  pit_array loaded = {0};
  at->name = "npy, load";
  TIME (at, 0) {
    PIT_CHECK(pit_free(&loaded));
    PIT_CHECK(pit_npy_load(&loaded, it.path, at->to));
  }
  verify_equal(at, &loaded, &it.src);
  PIT_CHECK(pit_free(&loaded));
  unlink(it.path);
}

static void save_npy(setting *at, const void *details) {
  (void)details;
  subject it = make_subject(at);
  TIME (at, 0) PIT_CHECK(pit_npy_save(it.path, &it.src, at->stream));
  TIME_PEER (at, "write") write_by_hand(&it);
  TIME_PEER (at, CAREFUL) save_with_care(&it);
  unlink(it.path);
}

static void use_records(setting *at, const void *details) {
  (void)details;
  char path[4096];
  name_file(path);
  pit_array structs;
  pit_records loaded = {0}, table = patterned_table(at, &structs, PIT_SOA, 5);
  TIME (at, 0) PIT_CHECK(pit_records_save(path, &table, at->stream));
  pit_npy_field fields[5];
  if (at->size_bytes == KB) TIME_CALL(at, "npy, fields", pit_npy_fields(fields, 5, path));
  at->name = "npy, load records";
  TIME (at, 0) {
    PIT_CHECK(pit_records_free(&loaded));
    PIT_CHECK(pit_records_load(&loaded, path, at->to, &table.type, PIT_SOA));
  }
  verify_record(at, &loaded, table.count - 1, &structs, table.count - 1);
  PIT_CHECK(pit_records_free(&loaded));
  PIT_CHECK(pit_records_free(&table));
  unlink(path);
}

#ifdef BENCH_HAVE_HDF5
static void require(int64_t result) {
  if (result < 0) bench_fail("HDF5 failed");
}

/* H5S_ALL would overrun the buffer if the dataset were larger than expected. */
static hid_t open_with_care(hid_t file, const pit_dims *shape) {
  hid_t set = H5Dopen2(file, "u", H5P_DEFAULT), space = H5Dget_space(set), type = H5Dget_type(set);
  hsize_t extents[H5S_MAX_RANK];
  bool fits = H5Sget_simple_extent_dims(space, extents, NULL) == shape->rank &&
              H5Tget_class(type) == H5T_FLOAT;
  for (int axis = 0; axis < shape->rank && fits; axis++)
    fits = extents[axis] == (hsize_t)shape->at[axis];
  if (!fits || H5Tclose(type) < 0 || H5Sclose(space) < 0) bench_fail("found another dataset");
  return set;
}

static void read_hdf5(setting *at, const subject *it, hid_t file) {
  at->name = "HDF5, read";
  warm_page_cache(it);
  expect_copy(&it->dst, &it->src);
  TIME (at, 0) PIT_CHECK(pit_hdf5_read(&it->dst, file, "u", at->stream));
  TIME_PEER (at, "H5Dread") {
    hid_t set = H5Dopen2(file, "u", H5P_DEFAULT);
    require(H5Dread(set, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, it->host.data));
    require(H5Dclose(set));
    deliver(it);
  }
  expect_copy(&it->dst, &it->src);
  TIME_PEER (at, CAREFUL) {
    hid_t set = open_with_care(file, &it->dst.shape);
    require(H5Dread(set, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, it->host.data));
    require(H5Dclose(set));
    deliver_rows(it);
  }
}

static void use_whole_datasets(setting *at, const subject *it, hid_t file) {
  pit_array loaded = {0};
  pit_dims shape;
  pit_dtype dtype;
  at->name = "HDF5, save";
  TIME (at, 0) {
    require(H5Ldelete(file, "u", H5P_DEFAULT));
    PIT_CHECK(pit_hdf5_save(file, "u", &it->src, H5P_DEFAULT, at->stream));
  }
  if (at->size_bytes == KB) TIME_CALL(at, "HDF5, info", pit_hdf5_info(&shape, &dtype, file, "u"));
  at->name = "HDF5, load";
  TIME (at, 0) {
    PIT_CHECK(pit_free(&loaded));
    PIT_CHECK(pit_hdf5_load(&loaded, file, "u", at->to));
  }
  verify_equal(at, &loaded, &it->src);
  PIT_CHECK(pit_free(&loaded));
}

static void use_hdf5(setting *at, const void *details) {
  (void)details;
  subject it = make_subject(at);
  hid_t file = H5Fcreate(it.path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  PIT_CHECK(pit_hdf5_create(file, "u", PIT_F32, it.src.shape, H5P_DEFAULT));
  const pit_dims origin = PIT_DIMS(0, 0, 0);
  TIME (at, 0) PIT_CHECK(pit_hdf5_write_box(file, "u", origin, &it.src, at->stream));
  TIME_PEER (at, "H5Dwrite") {
    hid_t set = H5Dopen2(file, "u", H5P_DEFAULT);
    fetch(&it);
    require(H5Dwrite(set, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, it.host.data));
    require(H5Dclose(set));
  }
  TIME_PEER (at, CAREFUL) {
    hid_t set = open_with_care(file, &it.src.shape);
    require(H5Dwrite(set, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, fetch_rows(&it)));
    require(H5Fflush(file, H5F_SCOPE_LOCAL));
    require(H5Dclose(set));
  }
  read_hdf5(at, &it, file);
  use_whole_datasets(at, &it, file);
  require(H5Fclose(file));
  unlink(it.path);
}
#endif

const entry file_entries[] = {
    {"npy, save", save_npy, WITHIN, GB, NULL},
    {"npy, read", use_npy, WITHIN, GB, NULL},
    {"npy, save records", use_records, WITHIN, 4 * MB, NULL},
#ifdef BENCH_HAVE_HDF5
    {"HDF5, write", use_hdf5, WITHIN, GB, NULL},
#endif
    {0},
};
