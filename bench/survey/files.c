/* .npy and HDF5 files in the temporary folder, and so mostly in the page cache. The peers move the
 * same bytes between the file and one dense host buffer, and on to the GPU by `cudaMemcpy`. */
#include "survey.h"

#include <fcntl.h>
#include <unistd.h>
#ifdef BENCH_HAVE_HDF5
#include <ndpitch/hdf5.h>
#endif

typedef struct {
  char path[4096];
  pit_array src, dst, host; /* the last is the peers' buffer */
  int64_t size_bytes;
} subject;

static void name_file(char path[4096]) {
  const char *folder = getenv("TMPDIR");
  snprintf(path, 4096, "%s/bench-survey-XXXXXX", folder ? folder : "/tmp");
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
  made.host = on_gpu(at->to) ? arena_of(PIT_HOST, TARGET, made.size_bytes) : made.dst;
  return made;
}

static void fetch(const subject *it) {
  if (on_gpu(it->src.space)) raw_copy(&it->host, &it->src, it->size_bytes, NULL);
}

static void deliver(const subject *it) {
  if (on_gpu(it->dst.space)) raw_copy(&it->dst, &it->host, it->size_bytes, NULL);
}

/* As safe as the library's: on the disk before it takes the old file's place. */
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

static void use_npy(setting *at, const void *details) {
  (void)details;
  subject it = make_subject(at);
  PIT_CHECK(pit_npy_save(it.path, &it.src, at->stream));
  expect_copy(&it.dst, &it.src);
  TIME (at, 0) PIT_CHECK(pit_npy_read(&it.dst, it.path, at->stream));
  TIME_PEER (at, "read") read_by_hand(&it);
  at->name = "npy, read most of each row";
  pit_array box, wanted, loaded = {0};
  PIT_CHECK(pit_slice(&box, &it.dst, 2, 1, it.dst.shape.at[2], 1));
  PIT_CHECK(pit_slice(&wanted, &it.src, 2, 1, it.src.shape.at[2], 1));
  expect_copy(&box, &wanted);
  TIME (at, 0) PIT_CHECK(pit_npy_read_box(&box, it.path, PIT_DIMS(0, 0, 1), at->stream));
  TIME_PEER (at, "read") read_by_hand(&it);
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
  unlink(it.path);
}

static void use_records(setting *at, const void *details) {
  (void)details;
  char path[4096];
  name_file(path);
  pit_array structs;
  pit_records loaded = {0}, table = patterned_table(at, &structs, PIT_SOA, 5);
  TIME (at, 0) PIT_CHECK(pit_records_save(path, &table, at->stream));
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
  PIT_CHECK(pit_hdf5_write_box(file, "u", origin, &it.src, at->stream));
  at->name = "HDF5, read";
  expect_copy(&it.dst, &it.src);
  TIME (at, 0) PIT_CHECK(pit_hdf5_read(&it.dst, file, "u", at->stream));
  TIME_PEER (at, "H5Dread") {
    hid_t set = H5Dopen2(file, "u", H5P_DEFAULT);
    require(H5Dread(set, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, it.host.data));
    require(H5Dclose(set));
    deliver(&it);
  }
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
