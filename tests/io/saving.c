/* What saving does to the file that was there. tests/faults has the saves that fail midway. */
#include "files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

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

TEST(a_refusal_keeps_the_old_file) {
  enter_scratch();
  write_file("a.npy", "old", 3);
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
