#include "faults.h"

#include "ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

void (*around_file_calls)(void);
bool seems_finalized;

static int64_t mappings, communicators;

static bool file_call_fails(void) { return fails(FILE_CALL, ENOSPC); }

static int watched_file_call(int result) {
  if (around_file_calls) around_file_calls();
  return result;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
int __real_memfd_create(const char *name, unsigned flags);
int __wrap_memfd_create(const char *name, unsigned flags) {
  return file_call_fails() ? -1 : __real_memfd_create(name, flags);
}

int __real_ftruncate64(int file, off_t size);
int __wrap_ftruncate64(int file, off_t size) {
  return file_call_fails() ? -1 : __real_ftruncate64(file, size);
}

void *__real_mmap64(void *at, size_t size, int access, int flags, int file, off_t offset);
void *__wrap_mmap64(void *at, size_t size, int access, int flags, int file, off_t offset) {
  void *memory =
      file_call_fails() ? MAP_FAILED : __real_mmap64(at, size, access, flags, file, offset);
  mappings += memory != MAP_FAILED;
  return memory;
}

int __real_munmap(void *memory, size_t size);
int __wrap_munmap(void *memory, size_t size) {
  mappings--;
  return __real_munmap(memory, size);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* MPI's calls are replaced through its profiling interface. */

int MPI_File_open(MPI_Comm comm, const char *name, int mode, MPI_Info info, MPI_File *file) {
  return file_call_fails() ? MPI_ERR_IO : PMPI_File_open(comm, name, mode, info, file);
}

int MPI_File_read_at(MPI_File file, MPI_Offset offset, void *data, int count, MPI_Datatype type,
                     MPI_Status *status) {
  if (file_call_fails()) return MPI_ERR_IO;
  return PMPI_File_read_at(file, offset, data, count - file_call_fails(), type, status);
}

/* On a full disk Open MPI reports success, with a short count. */
int MPI_File_write_at(MPI_File file, MPI_Offset offset, const void *data, int count,
                      MPI_Datatype type, MPI_Status *status) {
  if (watched_file_call(file_call_fails())) return MPI_ERR_NO_SPACE;
  count -= file_call_fails();
  return watched_file_call(PMPI_File_write_at(file, offset, data, count, type, status));
}

int MPI_File_sync(MPI_File file) {
  return watched_file_call(file_call_fails() ? MPI_ERR_IO : PMPI_File_sync(file));
}

int MPI_File_close(MPI_File *file) {
  int result = PMPI_File_close(file);
  return file_call_fails() ? MPI_ERR_IO : result;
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
  holdings now = {held_blocks(), 0, mappings, communicators, 0, gpu.live_events};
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
