#include "mpi/collective.h"

#include <limits.h>
#include <string.h>

pit_status pit_mpi_status(int error, const char *call) {
  if (error == MPI_SUCCESS) return PIT_OK;
  char cause[MPI_MAX_ERROR_STRING] = "";
  int length;
  MPI_Error_string(error, cause, &length);
  bool in_file = strncmp(call, "MPI_File", strlen("MPI_File")) == 0;
  return pit_fail(in_file ? PIT_ERROR_IO : PIT_ERROR_MPI, "%.*s: %s", (int)strcspn(call, "("), call,
                  cause);
}

bool pit_mpi_is_running(void) {
  int started, finished;
  MPI_Initialized(&started);
  MPI_Finalized(&finished);
  return started && !finished;
}

pit_status pit_mpi_check_comm(MPI_Comm comm) {
  int joins_groups;
  if (!pit_mpi_is_running())
    return pit_fail(PIT_ERROR_MPI, "expected a call between MPI_Init and MPI_Finalize");
  if (comm == MPI_COMM_NULL)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a communicator, found MPI_COMM_NULL");
  PIT_TRY(PIT_MPI(MPI_Comm_test_inter(comm, &joins_groups)));
  if (!joins_groups) return PIT_OK;
  return pit_fail(PIT_ERROR_ARGUMENT, "expected an intracommunicator, found an intercommunicator");
}

pit_status pit_mpi_first_failure(MPI_Comm comm, pit_status status) {
  int rank;
  PIT_TRY(PIT_MPI(MPI_Comm_rank(comm, &rank)));
  int failed = status == PIT_OK ? INT_MAX : rank;
  PIT_TRY(PIT_MPI(MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, comm)));
  if (failed == INT_MAX) return PIT_OK;
  struct {
    pit_status status;
    pit_text message;
  } failure = {.status = status};
  pit_append(&failure.message, "%s", pit_last_error());
  PIT_TRY(PIT_MPI(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, failed, comm)));
  return pit_fail(failure.status, "MPI rank %d: %s", failed, failure.message.characters);
}

pit_status pit_mpi_compare(MPI_Comm comm, pit_status status, const pit_text *arguments,
                           pit_mpi_cargo *cargo) {
  bool unanimous;
  PIT_TRY(pit_mpi_vote(&unanimous, cargo, comm, status, arguments));
  if (unanimous) return PIT_OK;
  pit_text first = *arguments;
  PIT_TRY(PIT_MPI(MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, comm)));
  if (status == PIT_OK && strcmp(first.characters, arguments->characters) != 0)
    status = pit_fail(PIT_ERROR_ARGUMENT, "expected what rank 0 has, [%s], found [%s]",
                      first.characters, arguments->characters);
  return pit_mpi_first_failure(comm, status);
}

pit_status pit_mpi_agree(MPI_Comm comm, pit_status status) {
  PIT_TRY(pit_named(__func__, pit_mpi_check_comm(comm)));
  return pit_mpi_first_failure(comm, status);
}

void pit_mpi_append_dims(pit_text *text, const char *name, const pit_dims *dims) {
  pit_append(text, " %s ", name);
  pit_append_tuple(text, dims->at, (int)pit_min(dims->rank, PIT_MAX_RANK));
}

void pit_mpi_append_dtype(pit_text *text, pit_dtype dtype) {
  pit_append(text, " %s", pit_dtype_name(dtype));
  if (PIT_DTYPE_KIND(dtype) == PIT_KIND_OPAQUE)
    pit_append(text, "(%" PRId64 ")", PIT_DTYPE_BYTES(dtype));
}
