/* What a rank sends and receives, as views. Halos, redistribution and files all come down to this.
 */
#ifndef PIT_MPI_TRAFFIC_H
#define PIT_MPI_TRAFFIC_H

#include "mpi/collective.h"

typedef enum { PIT_OUT, PIT_IN, PIT_DIRECTIONS } pit_direction;

/* The nth piece that one rank sends to another is the nth that the other receives from it. The two
 * have one shape, with elements. A rank may be its own peer. */
typedef struct {
  int peer;
  int64_t number; /* in the order of adding */
  pit_array view;
  pit_dtype sent_dtype;
  pit_dims tile; /* what one round takes of it; set while planning */
} pit_piece;

typedef enum {
  PIT_KEEPS_ARRAYS,
  PIT_CHANGES_ARRAYS, /* Each step has other views of the same shapes. */
  PIT_RUNS_ONCE       /* Setting up must cost little. */
} pit_plan_life;

typedef struct {
  pit_piece *pieces[PIT_DIRECTIONS];
  int64_t count[PIT_DIRECTIONS];
  const pit_array *model[PIT_DIRECTIONS]; /* an array with the usual strides of the pieces */
  pit_array *kept; /* arrays that some pieces are views of, and that the plan will free */
  int64_t kept_count;
  bool is_halo; /* Many small pieces that convert nothing, not one large one for each peer. */
  pit_plan_life life;
} pit_traffic;

static inline pit_status pit_mpi_no_memory(void) {
  return pit_fail(PIT_ERROR_MEMORY, "no memory for the plan");
}

pit_status pit_traffic_add(pit_traffic *traffic, pit_direction direction, int peer,
                           const pit_array *view, pit_dtype sent_dtype);
void pit_traffic_free(pit_traffic *traffic);

/* Collective. Plans the traffic, unless `status` is a failure on some rank, and takes its memory.
 */
pit_status pit_traffic_plan(pit_mpi_plan **out, MPI_Comm comm, pit_traffic *traffic,
                            pit_status status);

/* Collective. The same, but it runs the plan once, and all ranks get one status. */
pit_status pit_traffic_run(MPI_Comm comm, pit_traffic *traffic, pit_status status,
                           pit_stream stream);

#endif
