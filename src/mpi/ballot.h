/* One reduction that finds out whether all ranks are well and have the same arguments. It has one
 * size in every call, so ranks that are in different calls still meet. A small global sum rides
 * along, and then costs no more trips than a bare MPI_Allreduce. */
#ifndef PIT_MPI_BALLOT_H
#define PIT_MPI_BALLOT_H

#include "array/text.h"
#include "terms.h"

#include <ndpitch/mpi.h>

enum { PIT_CARGO_WORDS = 8 };

typedef struct {
  int64_t words[PIT_CARGO_WORDS];
  pit_fold fold; /* The largest is that of signed integers. */
  bool flag;     /* set if any rank's is */
} pit_mpi_cargo;

/* Collective. `*cargo` is folded over the ranks, and means something only if they are unanimous. */
pit_status pit_mpi_vote(bool *unanimous, pit_mpi_cargo *cargo, MPI_Comm comm, pit_status status,
                        const pit_text *arguments);

#endif
