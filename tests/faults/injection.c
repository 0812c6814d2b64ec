#include "injection.h"

#include "support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/stat.h>

enum { MAX_BLOCKS = 256 };

/* The library's workers allocate too. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool active;
static fault coming;
static void *blocks[MAX_BLOCKS];
static int block_count, descriptor_count;

static const char *const cuda_prefixes[FAULT_KINDS] = {
    [CUDA_CALL] = "cuda", [DEVICE_MEMORY] = "cudaMalloc", [PINNED_MEMORY] = "cudaHostAlloc"};

void start_fault(fault next) {
  if (cuda_prefixes[next.kind]) double_fail(cuda_prefixes[next.kind], next.skip, next.count);
  pthread_mutex_lock(&lock);
  coming = next;
  active = true;
  pthread_mutex_unlock(&lock);
}

fault stop_fault(void) {
  pthread_mutex_lock(&lock);
  active = false;
  fault left = coming;
  pthread_mutex_unlock(&lock);
  if (cuda_prefixes[left.kind]) double_failures_left(&left.skip, &left.count);
  double_stop_failing();
  return left;
}

int held_blocks(void) { return block_count; }
int held_descriptors(void) { return descriptor_count; }

bool fails(fault_kind kind, int error) {
  pthread_mutex_lock(&lock);
  bool failing = active && coming.kind == kind && coming.count > 0 && coming.skip-- <= 0;
  coming.count -= failing;
  pthread_mutex_unlock(&lock);
  if (failing) errno = error;
  return failing;
}

static void *hold(void *block) {
  pthread_mutex_lock(&lock);
  if (active && block && block_count < MAX_BLOCKS) blocks[block_count++] = block;
  pthread_mutex_unlock(&lock);
  return block;
}

static void *forget(void *block) {
  pthread_mutex_lock(&lock);
  for (int i = 0; i < block_count; i++)
    if (blocks[i] == block) blocks[i] = blocks[--block_count];
  pthread_mutex_unlock(&lock);
  return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
#define WRAP(type, name, parameters)                                                               \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters

#define WRAP_ALLOCATOR(name, parameters, arguments)                                                \
  WRAP(void *, name, parameters) {                                                                 \
    return fails(HOST_MEMORY, ENOMEM) ? NULL : hold(__real_##name arguments);                      \
  }

WRAP_ALLOCATOR(malloc, (size_t size), (size))
WRAP_ALLOCATOR(calloc, (size_t count, size_t size), (count, size))
WRAP_ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP_ALLOCATOR(reallocarray, (void *old, size_t count, size_t size), (forget(old), count, size))

WRAP(void, free, (void *block)) { __real_free(forget(block)); }

WRAP(FILE *, open_memstream, (char **text, size_t *size)) {
  return fails(HOST_MEMORY, ENOMEM) ? NULL : __real_open_memstream(text, size);
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*body)(void *), void *context)) {
  return fails(THREAD_START, 0) ? EAGAIN : __real_pthread_create(thread, attributes, body, context);
}

#define WRAP_FILE_CALL(type, name, parameters, arguments)                                          \
  WRAP(type, name, parameters) { return fails(FILE_CALL, ENOSPC) ? -1 : __real_##name arguments; }

/* Meson builds with 64-bit offsets, which renames some calls. Reads and writes are always short, as
 * the last write before a disk fills is. */
WRAP_FILE_CALL(ssize_t, pread64, (int file, void *bytes, size_t size, off_t offset),
               (file, bytes, size > 64 ? size / 2 : size, offset))
WRAP_FILE_CALL(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off_t offset),
               (file, bytes, size > 64 ? size / 2 : size, offset))
WRAP_FILE_CALL(int, fallocate64, (int file, int mode, off_t offset, off_t size),
               (file, mode, offset, size))
WRAP_FILE_CALL(int, fstat64, (int file, struct stat *about), (file, about))
WRAP_FILE_CALL(int, linkat, (int at, const char *from, int to_at, const char *to, int flags),
               (at, from, to_at, to, flags))
WRAP_FILE_CALL(int, rename, (const char *from, const char *to), (from, to))

/* The test needs no data to reach the disk, and would spend its time waiting for that. */
int __wrap_fsync(int file) { return fails(FILE_CALL, ENOSPC) || file < 0 ? -1 : 0; }

WRAP(int, open64, (const char *path, int flags, ...)) {
  va_list arguments;
  va_start(arguments, flags);
  mode_t mode = flags & O_WRONLY ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  int file = fails(FILE_CALL, ENOSPC) ? -1 : __real_open64(path, flags, mode);
  descriptor_count += active && file >= 0;
  return file;
}

WRAP(int, close, (int file)) {
  descriptor_count -= active;
  return __real_close(file) != 0 || fails(FILE_CALL, ENOSPC) ? -1 : 0;
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
