/* Running a plan. A rank that fails still sends its next messages, tagged so, and nobody hangs.
 * Such a message is a link's last of the step, so a failing pit_mpi_begin waits for no pit_mpi_end.
 */
#include "mpi/plan.h"
#include "mpi/sizes.h"

#include <stdatomic.h>

enum { TAG_DATA, TAG_FAILED };

static pit_status post_link(pit_mpi_plan *plan, int64_t round, int number, pit_direction direction,
                            int tag) {
  const pit_mpi_link *link = &plan->links[number];
  if (link->failed) return PIT_OK;
  char *data = pit_mpi_mailbox(plan, link, direction, plan->slot).data;
  int64_t left_bytes =
      link->shared[direction] ? 0 : pit_mpi_link_bytes(plan, link, direction, round);
  do {
    int size_bytes = (int)pit_min(left_bytes, pit_mpi_sizes.message_bytes);
    /* After a failure a CUDA-aware MPI may be unable to read the buffer, and would abort. */
    int count = tag == TAG_FAILED ? 0 : size_bytes;
    void *buffer = count > 0 ? data : NULL;
    MPI_Request *request = &plan->requests[plan->request_count];
    if (direction == PIT_IN)
      PIT_TRY(PIT_MPI(MPI_Irecv(buffer, count, MPI_BYTE, link->peer, tag, plan->comm, request)));
    else
      PIT_TRY(PIT_MPI(MPI_Isend(buffer, count, MPI_BYTE, link->peer, tag, plan->comm, request)));
    plan->request_count++;
    data = pit_offset(data, size_bytes);
    left_bytes -= size_bytes;
  } while (left_bytes > 0);
  return PIT_OK;
}

/* Sends go first, since a peer is waiting for them. */
static pit_status post(pit_mpi_plan *plan, int64_t round, int tag) {
  atomic_thread_fence(memory_order_release);
  plan->request_count = 0;
  for (int link = 0; link < plan->link_count; link++)
    PIT_TRY(post_link(plan, round, link, PIT_OUT, tag));
  plan->send_count = plan->request_count;
  for (int link = 0; link < plan->link_count; link++) {
    PIT_TRY(post_link(plan, round, link, PIT_IN, MPI_ANY_TAG));
    plan->links[link].failed |= tag == TAG_FAILED;
  }
  return PIT_OK;
}

/* Afterwards the outbox is full. */
static pit_status pack(pit_mpi_plan *plan, int64_t round, pit_stream stream) {
  if (plan->pulls && plan->traffic.count[PIT_OUT] > 0) /* No copy here would notice a freed one. */
    return pit_check_array(&plan->traffic.pieces[PIT_OUT]->view);
  PIT_TRY(pit_mpi_run_copies(plan, round, PIT_PACK, plan->slot, stream));
  return plan->uses_stream && plan->link_count > 0 ? pit_sync(stream) : PIT_OK;
}

/* Any message, even of failure, lets its receiver overwrite the last one's slot. The GPU may have
 * been unpacking that on another stream. */
static pit_status send_round(pit_mpi_plan *plan, int64_t round, pit_status status,
                             pit_stream stream) {
  if (status == PIT_OK) status = pack(plan, round, stream);
  status = pit_first_failure(pit_fence_wait(plan->unpacked), status);
  return pit_first_failure(post(plan, round, status == PIT_OK ? TAG_DATA : TAG_FAILED), status);
}

/* What the GPU has yet to read of the messages lies before the fence, or else is waited for. */
static pit_status unpack(pit_mpi_plan *plan, int64_t round, int slot, pit_stream stream) {
  pit_status status = pit_mpi_run_copies(plan, round, PIT_UNPACK, slot, stream);
  if (!plan->sides[PIT_IN].on_gpu || plan->link_count == 0) return status;
  if (status == PIT_OK) status = pit_fence_place(&plan->unpacked, stream);
  return status == PIT_OK ? PIT_OK : pit_first_failure(pit_sync(stream), status);
}

static pit_status note_failed_peers(pit_mpi_plan *plan, pit_status status) {
  for (int message = plan->send_count; message < plan->request_count; message++) {
    if (plan->statuses[message].MPI_TAG != TAG_FAILED) continue;
    int peer = plan->statuses[message].MPI_SOURCE;
    for (int link = 0; link < plan->link_count; link++)
      plan->links[link].failed |= plan->links[link].peer == peer;
    if (status == PIT_OK) status = pit_fail(PIT_ERROR_MPI, "the step failed on MPI rank %d", peer);
  }
  return status;
}

static pit_status receive_round(pit_mpi_plan *plan, int64_t round, pit_status status,
                                pit_stream stream) {
  int slot = plan->slot;
  plan->slot = (slot + 1) % PIT_SLOTS;
  if (status == PIT_OK) status = pit_mpi_run_copies(plan, round, PIT_KEEP, slot, stream);
  PIT_TRY(PIT_MPI(MPI_Waitall(plan->request_count, plan->requests, plan->statuses)));
  atomic_thread_fence(memory_order_acquire);
  PIT_TRY(note_failed_peers(plan, status));
  return unpack(plan, round, slot, stream);
}

pit_status pit_mpi_finish(pit_mpi_plan *plan, pit_status status, pit_stream stream) {
  plan->begun = false;
  for (int64_t round = 0; round < plan->round_count; round++) {
    if (round > 0) status = send_round(plan, round, status, stream);
    status = receive_round(plan, round, status, stream);
  }
  return status;
}

/* A capture is refused before any message, since a CUDA-aware MPI would break it. A stream that
 * CUDA cannot examine, as after a kernel's fault, is no refusal but the step's `*failure`. */
static pit_status check_call(pit_status *failure, const pit_mpi_plan *plan, bool begins,
                             pit_stream stream) {
  PIT_REQUIRE(plan);
  PIT_TRY(pit_mpi_check_comm(plan->comm));
  if (plan->begun == begins)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected %s first: %s step is in flight",
                    begins ? "pit_mpi_end" : "pit_mpi_begin", begins ? "a" : "no");
  if (plan->uses_stream && *failure == PIT_OK)
    *failure = pit_device_refuse_capture(stream, "an exchange through MPI");
  return *failure == PIT_ERROR_CAPTURE ? *failure : PIT_OK;
}

static pit_status begin(pit_mpi_plan *plan, pit_status status, pit_stream stream) {
  PIT_TRY(check_call(&status, plan, true, stream));
  plan->begun = true;
  plan->begun_on = stream;
  for (int link = 0; link < plan->link_count; link++) plan->links[link].failed = false;
  status = send_round(plan, 0, status, stream);
  return status == PIT_OK ? PIT_OK : pit_mpi_finish(plan, status, stream);
}

static pit_status end(pit_mpi_plan *plan, pit_stream stream) {
  pit_status status = PIT_OK;
  PIT_TRY(check_call(&status, plan, false, stream));
  /* A rank without peers has not waited for its sources yet. */
  if (status == PIT_OK && plan->uses_stream && plan->link_count == 0 && stream != plan->begun_on)
    status = pit_sync(plan->begun_on);
  return pit_mpi_finish(plan, status, stream);
}

static pit_status step(pit_mpi_plan *plan, pit_status status, pit_stream stream) {
  PIT_TRY(begin(plan, status, stream));
  return pit_mpi_finish(plan, PIT_OK, stream);
}

pit_status pit_mpi_agreed_step(pit_mpi_plan *plan, pit_status status, pit_stream stream) {
  status = step(plan, status, stream);
  int failed = status != PIT_OK;
  PIT_TRY(PIT_MPI(MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_LOR, plan->comm)));
  if (!failed) return PIT_OK;
  /* The ranks that only heard of a failure must not hide its cause. */
  PIT_TRY(pit_mpi_all(plan->comm, status == PIT_ERROR_MPI ? PIT_OK : status));
  return pit_mpi_all(plan->comm, status);
}

pit_status pit_mpi_begin(pit_mpi_plan *plan, pit_stream stream) {
  PIT_OPERATION(begin(plan, PIT_OK, stream));
}

pit_status pit_mpi_end(pit_mpi_plan *plan, pit_stream stream) { PIT_OPERATION(end(plan, stream)); }

pit_status pit_mpi_run(pit_mpi_plan *plan, pit_stream stream) {
  PIT_OPERATION(step(plan, PIT_OK, stream));
}
