/* A save is killed before each of its writes in turn, or finds the disk full at one size after
 * another. What the file held survives. The program defines the C library's calls below, so that
 * libhdf5 makes them too. */
#include "containers/tables.h"
#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef HAVE_HDF5
#include <ndpitch/hdf5.h>
#endif

enum { OLD_COUNT = 300, NEW_COUNT = 3000 };

static int64_t steps_left = -1, room_bytes = INT64_MAX;
static bool can_reserve = true;

static void take_step(void) {
  if (steps_left-- == 0) raise(SIGKILL);
}

static int fail_with(int error) {
  errno = error;
  return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset) {
  take_step();
  if (offset >= room_bytes) return fail_with(ENOSPC);
  if ((int64_t)size > room_bytes - offset) size = (size_t)(room_bytes - offset);
  return syscall(SYS_pwrite64, file, bytes, size, offset);
}

/* Its name in a libhdf5 that was built without asking for 64-bit offsets. */
__typeof__(pwrite64) plain_pwrite __asm__("pwrite") __attribute__((alias("pwrite64")));

int fallocate64(int file, int mode, off64_t offset, off64_t size) {
  take_step();
  if (!can_reserve) return fail_with(EOPNOTSUPP);
  if (size > room_bytes - offset) return fail_with(ENOSPC);
  return (int)syscall(SYS_fallocate, file, mode, offset, size);
}

int fstatvfs64(int file, struct statvfs64 *disk) {
  struct stat about;
  if (fstat(file, &about) != 0) return -1;
  *disk = (struct statvfs64){.f_blocks = INT64_MAX, .f_frsize = 1};
  disk->f_bfree = disk->f_bavail = (fsblkcnt64_t)(room_bytes - about.st_size);
  return 0;
}

/* A process's end loses nothing that it wrote, so there is no need to wait for the disk. */
int fsync(int file) {
  (void)file;
  take_step();
  return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A format saves `count` numbers under one name, and gives the count of those that it finds there.
 */
typedef struct {
  const char *name;
  pit_status (*save)(int64_t count);
  int64_t (*check)(void);
  int in_place_writes; /* At the end of a save, libhdf5 updates its indexes in so many writes. */
} format;

static int64_t check_numbers(pit_array *array) {
  int64_t count = array->shape.at[0];
  for (int64_t i = 0; i < count; i++) ASSERT_EQ(value_at(array, PIT_DIMS(i)), i);
  return count;
}

static int64_t check_and_free(pit_array *array) {
  int64_t count = check_numbers(array);
  ASSERT_OK(pit_free(array));
  return count;
}

static pit_status save_npy(int64_t count) {
  pit_array array = iota(PIT_HOST, PIT_F64, PIT_DIMS(count), NULL);
  pit_status status = pit_npy_save("file", &array, NULL);
  ASSERT_OK(pit_free(&array));
  return status;
}

static int64_t check_npy(void) {
  pit_array array;
  ASSERT_OK(pit_npy_load(&array, "file", PIT_HOST));
  return check_and_free(&array);
}

static pit_status save_records(int64_t count) {
  pit_records table;
  pit_array masses, numbers = iota(PIT_HOST, PIT_F64, PIT_DIMS(count), NULL);
  ASSERT_OK(pit_records_alloc(&table, PIT_HOST, &padded_type, PIT_SOA, numbers.shape));
  ASSERT_OK(pit_records_field(&masses, &table, "mass"));
  ASSERT_OK(pit_copy(&masses, &numbers, NULL));
  pit_status status = pit_records_save("file", &table, NULL);
  ASSERT_OK(pit_records_free(&table));
  ASSERT_OK(pit_free(&numbers));
  return status;
}

static int64_t check_records(void) {
  pit_records table;
  pit_array masses;
  ASSERT_OK(pit_records_load(&table, "file", PIT_HOST, NULL, PIT_AOS));
  ASSERT_OK(pit_records_field(&masses, &table, "mass"));
  int64_t count = check_numbers(&masses);
  ASSERT_OK(pit_records_free(&table));
  return count;
}

#ifdef HAVE_HDF5
/* The new numbers join the old ones in the file. A child leaves it open, as if it were then killed.
 */
static pit_status save_dataset(int64_t count, hsize_t chunk_count, bool as_box) {
  hid_t file = count == OLD_COUNT ? H5Fcreate("file", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)
                                  : H5Fopen("file", H5F_ACC_RDWR, H5P_DEFAULT);
  hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
  ASSERT(file >= 0 && (chunk_count == 0 || H5Pset_chunk(properties, 1, &chunk_count) == 0));
  pit_array array = iota(PIT_HOST, PIT_F64, PIT_DIMS(count), NULL);
  if (as_box && count == OLD_COUNT)
    ASSERT_OK(pit_hdf5_create(file, "old", PIT_F64, PIT_DIMS(NEW_COUNT), properties));
  pit_status status = as_box ? pit_hdf5_write_box(file, "old", PIT_DIMS(0), &array, NULL)
                             : pit_hdf5_save(file, count == OLD_COUNT ? "old" : "group/new", &array,
                                             properties, NULL);
  if (count == OLD_COUNT || status != PIT_OK) ASSERT_EQ(H5Fclose(file), 0);
  H5Pclose(properties);
  ASSERT_OK(pit_free(&array));
  return status;
}

static pit_status save_hdf5(int64_t count) { return save_dataset(count, 0, false); }
static pit_status save_hdf5_chunks(int64_t count) { return save_dataset(count, 200, false); }
static pit_status save_hdf5_box(int64_t count) { return save_dataset(count, 40, true); }

/* New numbers are in a dataset of their own, or follow the old ones where those have room. */
static int64_t check_hdf5(void) {
  pit_array array;
  hid_t file = H5Fopen("file", H5F_ACC_RDONLY, H5P_DEFAULT);
  ASSERT(file >= 0);
  ASSERT_OK(pit_hdf5_load(&array, file, "old", PIT_HOST));
  if (value_at(&array, PIT_DIMS(array.shape.at[0] - 1)) == 0)
    ASSERT_OK(pit_slice(&array, &array, 0, 0, OLD_COUNT, 1));
  int64_t count = check_and_free(&array);
  if (H5Lexists(file, "group", H5P_DEFAULT) != 0) {
    ASSERT_OK(pit_hdf5_load(&array, file, "group/new", PIT_HOST));
    count = check_and_free(&array);
  }
  ASSERT_EQ(H5Fclose(file), 0);
  return count;
}
#endif

static const format formats[] = {
    {"npy", save_npy, check_npy, 0},
    {"records", save_records, check_records, 0},
#ifdef HAVE_HDF5
    {"HDF5", save_hdf5, check_hdf5, 6},
    {"chunked HDF5", save_hdf5_chunks, check_hdf5, 8},
    {"HDF5 box", save_hdf5_box, check_hdf5, 8},
#endif
};

/* Saves over the old file in a child, which `prepare` puts in trouble. Gives how the child ended.
 */
static int save_in_child(const format *chosen, void (*prepare)(int64_t), int64_t amount) {
  note("%s, with %" PRId64, chosen->name, amount);
  ASSERT_OK(chosen->save(OLD_COUNT));
  pid_t child = fork();
  if (child == 0) {
    prepare(amount);
    _exit((int)chosen->save(NEW_COUNT));
  }
  int ending;
  ASSERT_EQ(waitpid(child, &ending, 0), child);
  return ending;
}

static void allow_steps(int64_t count) { steps_left = count; }

TEST_EACH(a_killed_save_leaves_the_old_data_or_the_new, number, COUNT_OF(formats)) {
  const format *chosen = &formats[number];
  enter_scratch();
  bool has_unnamed_files = close(open(".", O_WRONLY | O_TMPFILE, 0600)) == 0;
  int64_t steps = 0;
  while (save_in_child(chosen, allow_steps, steps) == SIGKILL) ASSERT(++steps < 200);
  ASSERT_EQ(chosen->check(), NEW_COUNT);
  ASSERT(steps > chosen->in_place_writes);
  for (steps -= chosen->in_place_writes; steps-- > 0;) {
    ASSERT_EQ(save_in_child(chosen, allow_steps, steps), SIGKILL);
    int64_t count = chosen->check();
    ASSERT(count == OLD_COUNT || count == NEW_COUNT);
  }
  if (has_unnamed_files) ASSERT_EQ(count_entries(), 1);
  leave_scratch();
}

static int64_t old_bytes(void) {
  struct stat about;
  ASSERT_EQ(stat("file", &about), 0);
  return about.st_size;
}

static void leave_room(int64_t size_bytes) { room_bytes = old_bytes() + size_bytes; }

static void leave_room_unseen(int64_t size_bytes) {
  leave_room(size_bytes);
  can_reserve = false;
}

/* Passing this limit raises a signal, which would otherwise be one more kill. */
static void limit_files(int64_t size_bytes) {
  signal(SIGXFSZ, SIG_IGN);
  rlim_t limit = (rlim_t)(old_bytes() + size_bytes);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit}), 0);
}

TEST_EACH(a_full_disk_is_reported_and_leaves_the_old_data, variant, 3 * COUNT_OF(formats)) {
  static void (*const ways[])(int64_t) = {leave_room, leave_room_unseen, limit_files};
  const format *chosen = &formats[variant / 3];
  enter_scratch();
  int64_t room = 0;
  for (int ending; (ending = save_in_child(chosen, ways[variant % 3], room)) != 0;
       room += 701 + room / 4) {
    ASSERT_EQ(ending, W_EXITCODE(PIT_ERROR_IO, 0));
    ASSERT_EQ(chosen->check(), OLD_COUNT);
    ASSERT_EQ(count_entries(), 1);
  }
  ASSERT(room > 0);
  ASSERT_EQ(chosen->check(), NEW_COUNT);
  leave_scratch();
}
