#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_NAME_TRIES = 1000, PERMISSION_BITS = 0777 };

static pit_status fail_errno(const char *action) {
  return pit_fail(PIT_ERROR_IO, "cannot %s: %s", action, strerror(errno));
}

static pit_status measure_input(int descriptor, int64_t *size_bytes) {
  struct stat file;
  if (fstat(descriptor, &file) != 0) return fail_errno("examine the file");
  if (!S_ISREG(file.st_mode))
    return pit_fail(PIT_ERROR_IO, "expected a regular file, found %s",
                    S_ISDIR(file.st_mode) ? "a directory" : "a pipe or a device");
  *size_bytes = file.st_size;
  return PIT_OK;
}

pit_status pit_input_open(int *descriptor, int64_t *size_bytes, const char *path) {
  /* Without O_NONBLOCK a pipe would hang here, before it can be refused. */
  int opened = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  if (opened < 0) return fail_errno("open the file");
  pit_status status = measure_input(opened, size_bytes);
  if (status == PIT_OK)
    *descriptor = opened;
  else
    close(opened);
  return status;
}

pit_status pit_input_read(int descriptor, void *bytes, int64_t size_bytes, int64_t offset_bytes) {
  for (int64_t done = 0; done < size_bytes;) {
    ssize_t count =
        pread(descriptor, (char *)bytes + done, (size_t)(size_bytes - done), offset_bytes + done);
    if (count < 0 && errno != EINTR) return fail_errno("read");
    if (count == 0)
      return pit_fail(PIT_ERROR_FORMAT,
                      "truncated: expected %" PRId64 " bytes or more, found at most %" PRId64,
                      offset_bytes + size_bytes, offset_bytes + done);
    done += pit_max(count, 0);
  }
  return PIT_OK;
}

/* Sets `path` to `name` as seen from the directory that holds `path`. */
static pit_status move_beside(char path[PATH_MAX], const char *name) {
  const char *slash = strrchr(path, '/');
  size_t kept = slash && name[0] != '/' ? (size_t)(slash - path) + 1 : 0;
  if (kept + strlen(name) >= PATH_MAX)
    return pit_fail(PIT_ERROR_IO, "expected a path of less than %d bytes, found %zu", PATH_MAX,
                    kept + strlen(name));
  memcpy(path + kept, name, strlen(name) + 1);
  return PIT_OK;
}

/* Renaming onto a symbolic link would replace the link. realpath will not do, since the file at the
 * end may not exist yet. */
static pit_status follow_links(char target[PATH_MAX], const char *path) {
  target[0] = 0;
  PIT_TRY(move_beside(target, path));
  for (int links = 0; links <= MAX_LINKS; links++) {
    char next[PATH_MAX + 1] = {0};
    if (readlink(target, next, PATH_MAX) < 0) return PIT_OK;
    PIT_TRY(move_beside(target, next));
  }
  return pit_fail(PIT_ERROR_IO, "expected at most %d symbolic links, found more", MAX_LINKS);
}

/* Links the open file to a new name beside the target, or if there is none creates it there.
 * mkstemp would ignore the umask and the directory's default permissions. */
static pit_status take_name(pit_output *output, mode_t mode) {
  static atomic_uint serial;
  char path[PATH_MAX];
  char open_file[32];
  snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", output->descriptor);
  memcpy(path, output->target, sizeof path);
  for (int tries = 0; tries < MAX_NAME_TRIES; tries++) {
    char name[64];
    snprintf(name, sizeof name, ".ndpitch-%d-%u.tmp", (int)getpid(), atomic_fetch_add(&serial, 1));
    PIT_TRY(move_beside(path, name));
    int result =
        output->descriptor >= 0
            ? linkat(AT_FDCWD, open_file, AT_FDCWD, path, AT_SYMLINK_FOLLOW)
            : (output->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (result >= 0) {
      memcpy(output->temporary, path, sizeof path);
      return PIT_OK;
    }
    if (errno != EEXIST) break;
  }
  return fail_errno("create a temporary file in its directory");
}

pit_status pit_output_name(pit_output *output) {
  return output->temporary[0] ? PIT_OK : take_name(output, 0);
}

/* A file without a name vanishes if the process is killed. Not every file system has those, and
 * naming one later takes /proc. */
static pit_status create_temporary(pit_output *output, mode_t mode) {
  char directory[PATH_MAX];
  memcpy(directory, output->target, sizeof directory);
  PIT_TRY(move_beside(directory, "."));
  output->temporary[0] = 0;
  output->descriptor = access("/proc/self/fd", X_OK) == 0
                           ? open(directory, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode)
                           : -1;
  return output->descriptor >= 0 ? PIT_OK : take_name(output, mode);
}

static void copy_access_list(const pit_output *output) {
  static const char key[] = "system.posix_acl_access";
  char list[4096];
  ssize_t size_bytes = getxattr(output->target, key, list, sizeof list);
  if (size_bytes > 0)
    fsetxattr(output->descriptor, key, list, (size_t)size_bytes, 0);
  else
    fremovexattr(output->descriptor, key);
}

/* As far as the user and the file system may: where a step fails, the file stays more private. */
static void copy_permissions(const pit_output *output, const struct stat *old) {
  mode_t mode = old->st_mode & PERMISSION_BITS;
  if (fchown(output->descriptor, old->st_uid, old->st_gid) == 0 ||
      fchown(output->descriptor, (uid_t)-1, old->st_gid) == 0)
    copy_access_list(output);
  else
    mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3; /* Another group gets what anyone gets. */
  fchmod(output->descriptor, mode);
}

/* Finds a full disk at once, on the file systems that can tell. */
static pit_status reserve(int descriptor, int64_t size_bytes) {
  if (fallocate(descriptor, 0, 0, size_bytes) == 0) return PIT_OK;
  if (errno != ENOSPC && errno != EDQUOT && errno != EFBIG) return PIT_OK;
  return pit_fail(PIT_ERROR_IO, "cannot write %" PRId64 " bytes: %s", size_bytes, strerror(errno));
}

/* A file without a name, reached through /proc/self/fd, cannot be replaced either. */
static bool is_replaceable(const struct stat *file) {
  return S_ISREG(file->st_mode) && file->st_nlink > 0;
}

pit_status pit_output_open(pit_output *output, const char *path, int64_t size_bytes) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (!exists && (errno != ENOENT || !path[0])) return fail_errno("examine the file");
  output->in_place = exists && !is_replaceable(&old);
  if (output->in_place) {
    output->descriptor = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
    return output->descriptor < 0 ? fail_errno("open the file") : PIT_OK;
  }
  /* A rename asks only the directory, and would get round a file's write protection. */
  if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0) return fail_errno("write");
  PIT_TRY(follow_links(output->target, path));
  PIT_TRY(create_temporary(output, exists ? 0600 : 0666));
  if (exists) copy_permissions(output, &old);
  pit_status status = reserve(output->descriptor, size_bytes);
  return status == PIT_OK ? PIT_OK : pit_output_close(output, status);
}

pit_status pit_output_write(const pit_output *output, const void *bytes, int64_t size_bytes,
                            int64_t offset_bytes) {
  for (int64_t done = 0; done < size_bytes;) {
    const char *rest = (const char *)bytes + done;
    size_t rest_bytes = (size_t)(size_bytes - done);
    ssize_t count = output->in_place
                        ? write(output->descriptor, rest, rest_bytes)
                        : pwrite(output->descriptor, rest, rest_bytes, offset_bytes + done);
    if (count < 0 && errno != EINTR) return fail_errno("write");
    done += pit_max(count, 0);
  }
  return PIT_OK;
}

/* Makes the rename last. The file has been replaced by now, so nothing here is a failure. */
static void flush_directory(char path[PATH_MAX]) {
  if (move_beside(path, ".") != PIT_OK) return;
  int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory < 0) return;
  fsync(directory);
  close(directory);
}

pit_status pit_output_close(pit_output *output, pit_status status) {
  if (status == PIT_OK && !output->in_place && fsync(output->descriptor) != 0)
    status = fail_errno("flush to the disk");
  if (status == PIT_OK && !output->in_place) status = pit_output_name(output);
  if (close(output->descriptor) != 0 && status == PIT_OK) status = fail_errno("finish writing");
  if (output->in_place) return status;
  if (status == PIT_OK && rename(output->temporary, output->target) != 0)
    status = fail_errno("replace the file");
  if (status == PIT_OK)
    flush_directory(output->target);
  else if (output->temporary[0])
    unlink(output->temporary);
  return status;
}
