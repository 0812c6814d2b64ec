/* One .npy file for all ranks. */
#include "device/device.h"
#include "io/file.h"
#include "mpi/runs.h"
#include "plan/whole_dst.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Collective. A path may be longer than a text, so it is compared in parts. */
static pit_status agree_on_path(MPI_Comm comm, const char *call, const char *path) {
  enum { PART_BYTES = PIT_TEXT_BYTES / 2 };
  pit_status status = pit_mpi_require(path, "path");
  for (size_t done = 0;; done += PART_BYTES) {
    pit_text part = {""};
    if (path) pit_append(&part, "%s %.*s", call, PART_BYTES, path + done);
    PIT_TRY(pit_mpi_all_alike(comm, status, &part));
    if (strlen(path + done) < PART_BYTES) return PIT_OK;
  }
}

static void append_header(pit_text *text, pit_dtype dtype, const pit_dims *shape, bool fortran) {
  pit_append(text, "a file in %s order of", fortran ? "Fortran" : "C");
  pit_mpi_append_dtype(text, dtype);
  pit_mpi_append_dims(text, "shape", shape);
}

static pit_status info(pit_npy_header *out, const char *path, MPI_Comm comm) {
  PIT_TRY(pit_mpi_check_comm(comm));
  PIT_TRY(agree_on_path(comm, "info", path));
  pit_npy_header header;
  pit_status status = pit_mpi_require(out, "out");
  if (status == PIT_OK) status = pit_npy_info(&header, path);
  pit_text found = {""};
  if (status == PIT_OK) append_header(&found, header.dtype, &header.shape, header.fortran_order);
  PIT_TRY(pit_mpi_all_alike(comm, status, &found));
  *out = header;
  return PIT_OK;
}

pit_status pit_mpi_npy_info(pit_npy_header *out, const char *path, MPI_Comm comm) {
  return pit_named(__func__, info(out, path, comm));
}

static pit_status check_read(pit_text *arguments, const pit_array *block,
                             const pit_mpi_decomposition *parts, pit_npy_file *file) {
  PIT_TRY(pit_named("block", pit_mpi_check_block(block, parts)));
  PIT_TRY(pit_named("block", pit_check_whole_dst(block)));
  PIT_TRY(pit_npy_type_read_as(&file->type, block->dtype));
  append_header(arguments, pit_npy_type_decoded(&file->type), &file->shape, file->fortran_order);
  pit_append(arguments, " and %" PRId64 " bytes an element, into", file->type.item_bytes);
  pit_mpi_append_dtype(arguments, block->dtype);
  pit_mpi_append_parts(arguments, parts);
  return pit_named("decomposition", pit_check_same_shape(&(pit_array){.shape = file->shape},
                                                         &(pit_array){.shape = parts->shape}));
}

static pit_status read_file(const pit_array *block, const pit_mpi_decomposition *parts,
                            const char *path, pit_stream stream) {
  PIT_TRY(pit_mpi_check_collective(parts));
  PIT_TRY(agree_on_path(parts->comm, "read", path));
  pit_npy_file file;
  pit_text arguments = {""};
  pit_status status = pit_npy_open(&file, path);
  if (status == PIT_OK) status = check_read(&arguments, block, parts, &file);
  status = pit_mpi_all_alike(parts->comm, status, &arguments);
  if (status == PIT_OK) status = pit_mpi_read_runs(block, parts, &file, stream);
  pit_npy_close(&file);
  return pit_named(path, status);
}

pit_status pit_mpi_npy_read(const pit_array *block, const pit_mpi_decomposition *parts,
                            const char *path, pit_stream stream) {
  PIT_OPERATION(read_file(block, parts, path, stream));
}

/* What rank 0 has made, and the others write to. */
typedef struct {
  char path[PATH_MAX];
  int64_t data_offset_bytes;
} temporary_file;

/* Opening a pipe would wait for its reader, so this comes first. */
static pit_status check_replaceable(const char *path) {
  struct stat old;
  if (stat(path, &old) != 0 || (S_ISREG(old.st_mode) && old.st_nlink > 0)) return PIT_OK;
  return pit_fail(PIT_ERROR_IO, "expected a regular file, or none, found %s",
                  S_ISDIR(old.st_mode) ? "a directory" : "a pipe or a device");
}

/* After success `pit_output_close` must follow. */
static pit_status create(pit_output *output, temporary_file *made, const char *path,
                         pit_dtype dtype, const pit_dims *shape) {
  PIT_TRY(check_replaceable(path));
  PIT_TRY(pit_npy_create(output, &made->data_offset_bytes, path, dtype, NULL, shape));
  pit_status status = pit_output_name(output);
  if (status != PIT_OK) return pit_output_close(output, status);
  memcpy(made->path, output->temporary, sizeof made->path);
  return PIT_OK;
}

static pit_status fill(temporary_file *made, pit_dtype dtype, const pit_array *block,
                       const pit_mpi_decomposition *parts, pit_stream stream) {
  PIT_TRY(PIT_MPI(MPI_Bcast(made, sizeof *made, MPI_BYTE, 0, parts->comm)));
  int descriptor = open(made->path, O_WRONLY | O_CLOEXEC);
  pit_status status = PIT_OK;
  if (descriptor < 0)
    status = pit_fail(PIT_ERROR_IO, "cannot open %s, which rank 0 made: %s", made->path,
                      strerror(errno));
  status = pit_mpi_all(parts->comm, status);
  if (status == PIT_OK)
    status = pit_mpi_write_runs(descriptor, made->data_offset_bytes, dtype, block, parts, stream);
  if (descriptor >= 0) close(descriptor);
  return status;
}

static pit_status replace(const char *path, const pit_array *block,
                          const pit_mpi_decomposition *parts, pit_stream stream) {
  pit_dtype dtype = pit_npy_saved_dtype(block->dtype);
  pit_output output;
  temporary_file made = {0};
  bool leads = parts->rank == 0;
  PIT_TRY(pit_mpi_all(parts->comm,
                      leads ? create(&output, &made, path, dtype, &parts->shape) : PIT_OK));
  pit_status filled = fill(&made, dtype, block, parts, stream);
  pit_status closed = leads ? pit_output_close(&output, filled) : PIT_OK;
  /* Even after a failure, no rank returns before the temporary file is gone. */
  return pit_first_failure(pit_mpi_all(parts->comm, filled == PIT_OK ? closed : PIT_OK), filled);
}

static pit_status save(const char *path, const pit_array *block, const pit_mpi_decomposition *parts,
                       pit_stream stream) {
  PIT_TRY(pit_mpi_check_collective(parts));
  PIT_TRY(agree_on_path(parts->comm, "save", path));
  pit_status status = pit_named("block", pit_mpi_check_block(block, parts));
  pit_text arguments = {"save"};
  if (status == PIT_OK) pit_mpi_append_dtype(&arguments, block->dtype);
  pit_mpi_append_parts(&arguments, parts);
  PIT_TRY(pit_mpi_all_alike(parts->comm, status, &arguments));
  return pit_named(path, replace(path, block, parts, stream));
}

pit_status pit_mpi_npy_save(const char *path, const pit_array *block,
                            const pit_mpi_decomposition *parts, pit_stream stream) {
  PIT_OPERATION(save(path, block, parts, stream));
}
