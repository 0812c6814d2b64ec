#include "faults.h"

#include "ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>

void (*around_file_calls)(void);
bool seems_finalized;

static fault_kind failing;
static int64_t calls_left = -1, cuda_failures;
static bool failed;
static int64_t mappings, communicators;

/* Blocks that the C library allocates itself are freed here too, so a count would not do. */
static void *blocks[4096];
static int block_count;

void start_failing(fault_kind kind, int64_t skip) {
  failing = kind;
  calls_left = skip;
  if (kind == CUDA_CALL) double_fail("cuda", skip, 1);
}

bool stop_failing(void) {
  bool any = failed || double_count().failures > cuda_failures;
  double_stop_failing();
  cuda_failures = double_count().failures;
  calls_left = -1;
  failed = false;
  return any;
}

static bool fails(fault_kind kind) {
  if (kind != failing || calls_left < 0 || calls_left-- > 0) return false;
  errno = ENOSPC;
  return failed = true;
}

static void *remember(void *block) {
  ASSERT(block_count < COUNT_OF(blocks));
  if (block) blocks[block_count++] = block;
  return block;
}

static void forget(const void *block) {
  for (int at = block_count - 1; at >= 0; at--)
    if (blocks[at] == block) blocks[at] = blocks[--block_count];
}

static int watched_file_call(int result) {
  if (around_file_calls) around_file_calls();
  return result;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
#define WRAP(type, name, parameters)                                                               \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters

#define WRAP_SYSTEM_CALL(type, name, parameters, arguments)                                        \
  WRAP(type, name, parameters) { return fails(SYSTEM_CALL) ? -1 : __real_##name arguments; }

WRAP(void *, malloc, (size_t size)) {
  return fails(ALLOCATION) ? NULL : remember(__real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size)) {
  return fails(ALLOCATION) ? NULL : remember(__real_calloc(count, size));
}

WRAP(void *, reallocarray, (void *old, size_t count, size_t size)) {
  if (fails(ALLOCATION)) return NULL;
  forget(old);
  return remember(__real_reallocarray(old, count, size));
}

WRAP(void, free, (void *block)) {
  forget(block);
  __real_free(block);
}

WRAP(void *, mmap64, (void *at, size_t size, int access, int flags, int file, off_t offset)) {
  void *memory =
      fails(SYSTEM_CALL) ? MAP_FAILED : __real_mmap64(at, size, access, flags, file, offset);
  mappings += memory != MAP_FAILED;
  return memory;
}

WRAP(int, munmap, (void *memory, size_t size)) {
  mappings--;
  return __real_munmap(memory, size);
}

WRAP(int, open64, (const char *path, int flags, ...)) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return fails(SYSTEM_CALL) ? -1 : __real_open64(path, flags, mode);
}

WRAP_SYSTEM_CALL(int, memfd_create, (const char *name, unsigned flags), (name, flags))
WRAP_SYSTEM_CALL(int, ftruncate64, (int file, off_t size), (file, size))
WRAP_SYSTEM_CALL(int, fallocate64, (int file, int mode, off_t at, off_t size),
                 (file, mode, at, size))
WRAP_SYSTEM_CALL(ssize_t, pwrite64, (int file, const void *data, size_t size, off_t at),
                 (file, data, size, at))
WRAP_SYSTEM_CALL(int, fsync, (int file), (file))
WRAP_SYSTEM_CALL(int, rename, (const char *from, const char *to), (from, to))
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* MPI's calls are replaced through its profiling interface. */

int MPI_File_open(MPI_Comm comm, const char *name, int mode, MPI_Info info, MPI_File *file) {
  return fails(FILE_CALL) ? MPI_ERR_IO : PMPI_File_open(comm, name, mode, info, file);
}

int MPI_File_read_at(MPI_File file, MPI_Offset offset, void *data, int count, MPI_Datatype type,
                     MPI_Status *status) {
  if (fails(FILE_CALL)) return MPI_ERR_IO;
  return PMPI_File_read_at(file, offset, data, count - fails(FILE_CALL), type, status);
}

/* On a full disk Open MPI reports success, with a short count. */
int MPI_File_write_at(MPI_File file, MPI_Offset offset, const void *data, int count,
                      MPI_Datatype type, MPI_Status *status) {
  if (watched_file_call(fails(FILE_CALL))) return MPI_ERR_NO_SPACE;
  count -= fails(FILE_CALL);
  return watched_file_call(PMPI_File_write_at(file, offset, data, count, type, status));
}

int MPI_File_sync(MPI_File file) {
  return watched_file_call(fails(FILE_CALL) ? MPI_ERR_IO : PMPI_File_sync(file));
}

int MPI_File_close(MPI_File *file) {
  int result = PMPI_File_close(file);
  return fails(FILE_CALL) ? MPI_ERR_IO : result;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *made) {
  communicators++;
  return PMPI_Comm_dup(comm, made);
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made) {
  communicators++;
  return PMPI_Comm_split_type(comm, type, key, info, made);
}

int MPI_Comm_free(MPI_Comm *comm) {
  communicators--;
  return PMPI_Comm_free(comm);
}

int MPI_Finalized(int *flag) {
  *flag = seems_finalized;
  return MPI_SUCCESS;
}

holdings count_holdings(void) {
  ASSERT_OK(pit_trim());
  double_counters gpu = double_count();
  holdings now = {block_count, 0, mappings, communicators, 0, gpu.live_events};
  for (int descriptor = 0; descriptor < 128; descriptor++)
    now.descriptors += fcntl(descriptor, F_GETFD) >= 0;
  for (int kind = 0; kind < DOUBLE_MEMORY_KINDS; kind++) now.gpu_bytes += gpu.live_bytes[kind];
  return now;
}

void assert_holdings(holdings expected) {
  holdings now = count_holdings();
  ASSERT_EQ(now.blocks, expected.blocks);
  ASSERT_EQ(now.descriptors, expected.descriptors);
  ASSERT_EQ(now.mappings, expected.mappings);
  ASSERT_EQ(now.communicators, expected.communicators);
  ASSERT_EQ(now.gpu_bytes, expected.gpu_bytes);
  ASSERT_EQ(now.events, expected.events);
}
