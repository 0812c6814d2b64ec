/* The life of a plan. */
#include "mpi/plan.h"

pit_status pit_traffic_add(pit_traffic *traffic, pit_direction direction, int peer,
                           const pit_array *view, pit_dtype sent_dtype) {
  int64_t count = traffic->count[direction];
  if ((count & (count - 1)) == 0) { /* The room doubles at each power of two. */
    pit_piece *pieces =
        reallocarray(traffic->pieces[direction], (size_t)pit_max(2 * count, 1), sizeof *pieces);
    if (!pieces) return pit_mpi_no_memory();
    traffic->pieces[direction] = pieces;
  }
  traffic->pieces[direction][traffic->count[direction]++] =
      (pit_piece){peer, count, *view, sent_dtype, view->shape};
  return PIT_OK;
}

void pit_traffic_free(pit_traffic *traffic) {
  for (int direction = 0; direction < PIT_DIRECTIONS; direction++) free(traffic->pieces[direction]);
  for (int64_t array = 0; array < traffic->kept_count; array++) pit_discard(&traffic->kept[array]);
  free(traffic->kept);
}

static pit_status prepare(pit_mpi_plan *plan, MPI_Comm comm) {
  PIT_TRY(PIT_MPI(MPI_Comm_dup(comm, &plan->comm)));
  PIT_TRY(PIT_MPI(MPI_Comm_set_errhandler(plan->comm, MPI_ERRORS_RETURN)));
  pit_status status = pit_mpi_make_links(plan);
  PIT_TRY(pit_mpi_all(comm, status == PIT_OK ? pit_mpi_choose_paths(plan) : status));
  PIT_TRY(pit_mpi_try_pulling(plan));
  PIT_TRY(pit_mpi_schedule(plan));
  PIT_TRY(pit_mpi_connect(plan));
  return pit_mpi_all(comm, pit_mpi_plan_copies(plan));
}

pit_status pit_traffic_plan(pit_mpi_plan **out, MPI_Comm comm, pit_traffic *traffic,
                            pit_status status) {
  pit_mpi_plan *plan = malloc(sizeof *plan);
  if (plan)
    *plan = (pit_mpi_plan){.comm = MPI_COMM_NULL, .traffic = *traffic};
  else
    pit_traffic_free(traffic);
  if (status == PIT_OK) status = plan ? pit_mpi_require(out, "out") : pit_mpi_no_memory();
  status = pit_mpi_all(comm, status);
  if (status == PIT_OK) status = prepare(plan, comm);
  if (status == PIT_OK)
    *out = plan;
  else
    pit_mpi_plan_destroy(plan);
  return status;
}

pit_status pit_traffic_run(MPI_Comm comm, pit_traffic *traffic, pit_status status,
                           pit_stream stream) {
  pit_mpi_plan *plan;
  traffic->life = PIT_RUNS_ONCE;
  /* A step makes this refusal on one rank alone, and the others would wait for it. */
  for (int direction = 0; status == PIT_OK && direction < PIT_DIRECTIONS; direction++)
    if (traffic->model[direction] && traffic->model[direction]->space != PIT_HOST)
      status = pit_device_refuse_capture(stream, "an exchange through MPI");
  PIT_TRY(pit_traffic_plan(&plan, comm, traffic, status));
  status = pit_mpi_agreed_step(plan, PIT_OK, stream);
  pit_mpi_plan_destroy(plan);
  return status;
}

void pit_mpi_plan_destroy(pit_mpi_plan *plan) {
  if (!plan) return;
  bool running = pit_mpi_is_running();
  if (running && plan->begun) pit_mpi_finish(plan, PIT_ERROR_MPI, NULL);
  pit_fence_wait(plan->unpacked); /* The GPU may still be reading a peer's outbox. */
  pit_fence_destroy(plan->unpacked);
  pit_mpi_destroy_copies(plan);
  pit_mpi_disconnect(plan);
  if (running && plan->comm != MPI_COMM_NULL) MPI_Comm_free(&plan->comm);
  pit_traffic_free(&plan->traffic);
  free(plan->links);
  free(plan->requests);
  free(plan->statuses);
  free(plan);
}
