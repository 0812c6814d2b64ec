/* Sharing out a node's GPUs and processors among its ranks. */
#include "device/process.h"
#include "mpi/collective.h"

#include <sched.h>
#include <unistd.h>

/* As many as the core's own masks hold. */
enum { MAX_PROCESSORS = 8 * CPU_SETSIZE };

static pit_status on_node(MPI_Comm comm, pit_status (*work)(MPI_Comm node, int *out), int *out) {
  PIT_TRY(pit_mpi_check_comm(comm));
  MPI_Comm node;
  PIT_TRY(PIT_MPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)));
  pit_status status = work(node, out);
  MPI_Comm_free(&node);
  return pit_mpi_all(comm, status);
}

static pit_status select_device(MPI_Comm node, int *device) {
  int rank, count = pit_device_count();
  PIT_TRY(PIT_MPI(MPI_Comm_rank(node, &rank)));
  *device = count > 0 ? rank % count : -1;
  return count > 0 ? pit_device_select(*device) : PIT_OK;
}

pit_status pit_mpi_choose_device(int *device, MPI_Comm comm) {
  int chosen = -1;
  PIT_TRY(pit_named(__func__, on_node(comm, select_device, &chosen)));
  if (device) *device = chosen;
  return PIT_OK;
}

/* A processor that four ranks may run on counts as a quarter for each. */
static pit_status count_share(MPI_Comm node, int *threads) {
  cpu_set_t mask[MAX_PROCESSORS / CPU_SETSIZE] = {0};
  sched_getaffinity(getpid(), sizeof mask, mask);
  int users[MAX_PROCESSORS];
  for (int cpu = 0; cpu < MAX_PROCESSORS; cpu++) users[cpu] = CPU_ISSET_S(cpu, sizeof mask, mask);
  PIT_TRY(PIT_MPI(MPI_Allreduce(MPI_IN_PLACE, users, MAX_PROCESSORS, MPI_INT, MPI_SUM, node)));
  double share = 1e-6; /* Three thirds must not round down to nothing. */
  for (int cpu = 0; cpu < MAX_PROCESSORS; cpu++)
    if (CPU_ISSET_S(cpu, sizeof mask, mask)) share += 1.0 / users[cpu];
  *threads = (int)pit_max((int)share, 1);
  return PIT_OK;
}

pit_status pit_mpi_share_processors(MPI_Comm comm) {
  int threads = 1;
  PIT_TRY(pit_named(__func__, on_node(comm, count_share, &threads)));
  return pit_set_threads((int)pit_min(threads, pit_get_threads()));
}
