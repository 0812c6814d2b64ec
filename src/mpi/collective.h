/* Keeping ranks in step. Between two collective calls a rank may fail alone; it then goes on to the
 * next agreement, which all ranks leave with one status. */
#ifndef PIT_MPI_COLLECTIVE_H
#define PIT_MPI_COLLECTIVE_H

#include "array/array.h"
#include "mpi/ballot.h"

#include <ndpitch/mpi.h>

/* Translates a result of MPI's; `call` is its text, of which the message takes the name. */
pit_status pit_mpi_status(int error, const char *call);
#define PIT_MPI(call) pit_mpi_status(call, #call)

/* At other times MPI aborts on almost any call. */
bool pit_mpi_is_running(void);

/* That MPI is running, and that `comm` is an intracommunicator. */
pit_status pit_mpi_check_comm(MPI_Comm comm);

/* Collective: the failure of the lowest rank that has one. */
pit_status pit_mpi_first_failure(MPI_Comm comm, pit_status status);

/* The same; a rank also fails if its `arguments` are not those of rank 0. On success `*cargo` has
 * been folded over the ranks. */
pit_status pit_mpi_compare(MPI_Comm comm, pit_status status, const pit_text *arguments,
                           pit_mpi_cargo *cargo);

/* These let analysers see that a rank's own failure never ends in success. */
static inline pit_status pit_mpi_all(MPI_Comm comm, pit_status status) {
  return pit_first_failure(pit_mpi_first_failure(comm, status), status);
}
static inline pit_status pit_mpi_all_alike(MPI_Comm comm, pit_status status,
                                           const pit_text *arguments) {
  return pit_first_failure(pit_mpi_compare(comm, status, arguments, &(pit_mpi_cargo){0}), status);
}

static inline pit_status pit_mpi_require(const void *pointer, const char *name) {
  return pointer ? PIT_OK : pit_fail(PIT_ERROR_ARGUMENT, "%s is NULL", name);
}

/* Append " name (4, 5, 6)" and " f32". The values need not be valid. */
void pit_mpi_append_dims(pit_text *text, const char *name, const pit_dims *dims);
void pit_mpi_append_dtype(pit_text *text, pit_dtype dtype);

#endif
