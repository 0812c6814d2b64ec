/* What saving does to the file that was there. The program is linked with --wrap for the calls
 * below, so that each can fail as it would on a full or broken disk. */
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NONE, FALLOCATE, PWRITE, FSYNC, RENAME, CALL_COUNT, NOBODY = 65534 };
static int failing_call;

static int full_disk(void) {
  errno = ENOSPC;
  return -1;
}

/* Meson builds with 64-bit offsets, which renames two of them. */
int __real_fallocate64(int file, int mode, off_t offset, off_t size);
ssize_t __real_pwrite64(int file, const void *bytes, size_t size, off_t offset);
int __real_fsync(int file);
int __real_rename(const char *from, const char *to);

int __wrap_fallocate64(int file, int mode, off_t offset, off_t size) {
  return failing_call == FALLOCATE ? full_disk() : __real_fallocate64(file, mode, offset, size);
}

/* Always short, as the last write before a disk fills is. */
ssize_t __wrap_pwrite64(int file, const void *bytes, size_t size, off_t offset) {
  if (failing_call == PWRITE && offset > 128) return full_disk();
  return __real_pwrite64(file, bytes, (size + 1) / 2, offset);
}

int __wrap_fsync(int file) { return failing_call == FSYNC ? full_disk() : __real_fsync(file); }

int __wrap_rename(const char *from, const char *to) {
  return failing_call == RENAME ? full_disk() : __real_rename(from, to);
}

static pit_status save(const char *path) {
  pit_array array = iota(PIT_HOST, PIT_I32, PIT_DIMS(3, 5), NULL);
  pit_status status = pit_npy_save(path, &array, NULL);
  ASSERT_OK(pit_free(&array));
  return status;
}

static void check_new(const char *path) {
  pit_array array;
  ASSERT_OK(pit_npy_load(&array, path, PIT_HOST));
  ASSERT_EQ(value_at(&array, PIT_DIMS(2, 4)), 14);
  ASSERT_OK(pit_free(&array));
}

static void check_old(const char *path) {
  int64_t size_bytes;
  char *contents = read_file(path, &size_bytes);
  ck_assert_str_eq(contents, "old");
  free(contents);
}

static struct stat about(const char *path) {
  struct stat file;
  ASSERT_EQ(lstat(path, &file), 0);
  return file;
}

TEST(a_failure_at_any_step_keeps_the_old_file) {
  enter_scratch();
  write_file("a.npy", "old", 3);
  for (failing_call = FALLOCATE; failing_call < CALL_COUNT; failing_call++) {
    note("call %d", failing_call);
    ASSERT_REFUSED(save("a.npy"), PIT_ERROR_IO, "No space left");
    ASSERT_REFUSED(save("new.npy"), PIT_ERROR_IO, "No space left");
    check_old("a.npy");
    ASSERT_EQ(count_entries(), 1);
  }
  failing_call = NONE;
  ASSERT_REFUSED(pit_npy_save("a.npy", &(pit_array){0}, NULL), PIT_ERROR_ARGUMENT, "zeroed");
  check_old("a.npy");
  ASSERT_OK(save("a.npy"));
  check_new("a.npy");
  ASSERT_EQ(count_entries(), 1);
  leave_scratch();
}

TEST(links_are_followed_and_kept) {
  enter_scratch();
  ASSERT_EQ(mkdir("folder", 0700), 0);
  ASSERT_EQ(symlink("folder/second", "first"), 0);
  ASSERT_EQ(symlink("a.npy", "folder/second"), 0);
  for (int exists = 0; exists < 2; exists++) {
    if (exists) write_file("folder/a.npy", "old", 3);
    ASSERT_OK(save("first"));
    ASSERT(S_ISLNK(about("first").st_mode) && S_ISLNK(about("folder/second").st_mode));
    check_new("folder/a.npy");
  }
  ASSERT_EQ(symlink("loop", "loop"), 0);
  ASSERT_REFUSED(save("loop"), PIT_ERROR_IO, "symbolic links");
  leave_scratch();
}

TEST(permissions_are_kept_or_follow_the_umask) {
  enter_scratch();
  mode_t mask = umask(027);
  ASSERT_OK(save("a.npy"));
  ASSERT_EQ(about("a.npy").st_mode & 0777, 0640);
  ASSERT_EQ(chmod("a.npy", 0604), 0);
  bool given_away = chown("a.npy", NOBODY, NOBODY) == 0;
  ASSERT_OK(save("a.npy"));
  ASSERT_EQ(about("a.npy").st_mode & 0777, 0604);
  ASSERT_EQ(about("a.npy").st_uid, given_away ? NOBODY : geteuid());
  umask(mask);
  leave_scratch();
}

TEST(write_protection_is_respected) {
  enter_scratch();
  write_file("a.npy", "old", 3);
  ASSERT_EQ(chmod("a.npy", 0444) | chmod(".", 0777), 0);
  uid_t user = geteuid();
  if (user == 0) ASSERT_EQ(seteuid(NOBODY), 0); /* Nothing is protected from root. */
  pit_status status = save("a.npy");
  ASSERT_EQ(seteuid(user), 0);
  ASSERT_REFUSED(status, PIT_ERROR_IO, "cannot write: Permission denied");
  check_old("a.npy");
  leave_scratch();
}

TEST(a_pipe_is_written_and_not_replaced) {
  enter_scratch();
  ASSERT_EQ(mkfifo("pipe", 0600), 0);
  int reader = open("pipe", O_RDONLY | O_NONBLOCK);
  ASSERT_OK(save("pipe"));
  ASSERT(S_ISFIFO(about("pipe").st_mode));
  char bytes[512];
  write_file("a.npy", bytes, read(reader, bytes, sizeof bytes));
  close(reader);
  check_new("a.npy");
  leave_scratch();
}

TEST(bad_paths_leave_nothing_behind) {
  enter_scratch();
  ASSERT_REFUSED(save("."), PIT_ERROR_IO, "Is a directory");
  ASSERT_REFUSED(save(""), PIT_ERROR_IO, "No such file");
  ASSERT_REFUSED(save("absent/a.npy"), PIT_ERROR_IO, "No such file");
  ASSERT_REFUSED(save(NULL), PIT_ERROR_ARGUMENT, "path is NULL");
  ASSERT_EQ(count_entries(), 0);
  char longest[256] = {0};
  memset(longest, 'a', sizeof longest - 1);
  ASSERT_OK(save(longest));
  check_new(longest);
  leave_scratch();
}
