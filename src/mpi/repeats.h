/* Scatters and gathers that a communicator has seen before. Planning one takes longer than running
 * it, so from the second call on the plan is kept, and only its arrays change. */
#ifndef PIT_MPI_REPEATS_H
#define PIT_MPI_REPEATS_H

#include "mpi/traffic.h"

/* Collective. As pit_traffic_run, for arrays that are in host memory on every rank. All ranks have
 * the same `key`, which settles the peers, shapes and dtypes of the pieces. */
pit_status pit_traffic_repeat(MPI_Comm comm, const pit_text *key, pit_traffic *traffic,
                              pit_status status);

#endif
