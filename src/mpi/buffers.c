/* The memory that messages pass through. */
#include "mpi/plan.h"
#include "mpi/sizes.h"

#include <string.h>

#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

/* Tells a peer where it may read its messages. */
typedef struct {
  pit_segment_name name;
  int64_t offset_bytes;
} invitation;

typedef struct {
  invitation invitations[PIT_DIRECTIONS];
} greeting;

static pit_status read_switch(bool *on, const char *name) {
  const char *text = getenv(name);
  if (!text || !text[0]) return PIT_OK;
  *on = strcmp(text, "1") == 0;
  if (*on || strcmp(text, "0") == 0) return PIT_OK;
  return pit_fail(PIT_ERROR_ARGUMENT, "%s: expected 0 or 1, found '%s'", name, text);
}

static bool mpi_takes_device_memory(void) {
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

/* A single step must be large, and need no memory pinned for a GPU. */
static bool repays_sharing(const pit_mpi_plan *plan) {
  const pit_traffic *traffic = &plan->traffic;
  if (traffic->life != PIT_RUNS_ONCE) return true;
  int64_t size_bytes = 0;
  for (int direction = 0; direction < PIT_DIRECTIONS; direction++)
    for (int64_t number = 0; number < traffic->count[direction]; number++) {
      const pit_piece *piece = &traffic->pieces[direction][number];
      size_bytes += pit_shape_count(&piece->view.shape) * PIT_DTYPE_BYTES(piece->sent_dtype);
    }
  return !plan->uses_stream && size_bytes >= pit_mpi_sizes.shared_once_bytes;
}

pit_status pit_mpi_choose_paths(pit_mpi_plan *plan) {
  bool aware = mpi_takes_device_memory(), shares = true;
  PIT_TRY(read_switch(&aware, "NDPITCH_MPI_CUDA_AWARE"));
  PIT_TRY(read_switch(&shares, "NDPITCH_MPI_SHARED_MEMORY"));
  plan->may_share = shares && repays_sharing(plan);
  for (int direction = 0; direction < PIT_DIRECTIONS; direction++)
    plan->sides[direction].direct = aware && plan->sides[direction].on_gpu;
  return PIT_OK;
}

pit_status pit_mpi_swap_with_peers(pit_mpi_plan *plan, const void *sent, void *received,
                                   int item_bytes, int64_t stride_bytes) {
  MPI_Request *request = plan->requests;
  for (int link = 0; link < plan->link_count; link++) {
    int peer = plan->links[link].peer;
    PIT_TRY(PIT_MPI(MPI_Irecv(pit_offset(received, link * stride_bytes), item_bytes, MPI_BYTE, peer,
                              0, plan->comm, request++)));
    PIT_TRY(PIT_MPI(MPI_Isend(pit_offset(sent, link * stride_bytes), item_bytes, MPI_BYTE, peer, 0,
                              plan->comm, request++)));
  }
  return PIT_MPI(MPI_Waitall(2 * plan->link_count, plan->requests, plan->statuses));
}

static pit_status invite_peers(pit_mpi_plan *plan, greeting *greetings, bool may_accept) {
  for (int link = 0; link < plan->link_count; link++)
    if (plan->links[link].piece_count[PIT_OUT] > 0)
      greetings[link].invitations[PIT_OUT] =
          (invitation){plan->outbox.name, plan->links[link].offset_bytes[PIT_OUT]};
  PIT_TRY(pit_mpi_swap_with_peers(plan, &greetings->invitations[PIT_OUT],
                                  &greetings->invitations[PIT_IN], sizeof(invitation),
                                  sizeof *greetings));
  for (int number = 0; may_accept && number < plan->link_count; number++) {
    pit_mpi_link *link = &plan->links[number];
    const invitation *received = &greetings[number].invitations[PIT_IN];
    pit_segment_open(&link->peer_memory, &received->name);
    link->peer_offset_bytes = received->offset_bytes;
    link->shared[PIT_IN] = link->peer_memory.memory != NULL;
  }
  return pit_mpi_swap_with_peers(plan, &plan->links->shared[PIT_IN], &plan->links->shared[PIT_OUT],
                                 sizeof(bool), sizeof *plan->links);
}

static pit_status share(pit_mpi_plan *plan, greeting *greetings) {
  const pit_mpi_side *out = &plan->sides[PIT_OUT], *in = &plan->sides[PIT_IN];
  if (plan->may_share && !out->direct && out->size_bytes > 0)
    pit_segment_create(&plan->outbox, PIT_SLOTS * out->size_bytes);
  pit_status status = invite_peers(plan, greetings, plan->may_share && !in->direct);
  if (out->on_gpu) pit_segment_pin(&plan->outbox);
  for (int link = 0; in->on_gpu && link < plan->link_count; link++)
    pit_segment_pin(&plan->links[link].peer_memory);
  return status;
}

static bool needs_host_buffer(const pit_mpi_plan *plan, pit_direction direction) {
  if (plan->sides[direction].direct) return false;
  if (direction == PIT_OUT) return !plan->outbox.memory;
  for (int link = 0; link < plan->link_count; link++)
    if (plan->links[link].piece_count[PIT_IN] > 0 && !plan->links[link].shared[PIT_IN]) return true;
  return false;
}

/* A small halo's kernels reach across the link themselves, which saves starting two transfers. */
static bool needs_device_buffer(const pit_mpi_plan *plan, const pit_mpi_side *side) {
  bool small = plan->traffic.is_halo && side->size_bytes <= pit_mpi_sizes.unstaged_bytes;
  return side->direct || (side->on_gpu && !small);
}

static pit_status allocate(pit_mpi_plan *plan) {
  for (pit_direction direction = 0; direction < PIT_DIRECTIONS; direction++) {
    pit_mpi_side *side = &plan->sides[direction];
    pit_dims shape = PIT_DIMS(side->size_bytes);
    if (side->size_bytes == 0) continue;
    if (needs_device_buffer(plan, side))
      PIT_TRY(pit_alloc(&side->device, PIT_DEVICE, PIT_U8, shape, NULL));
    if (needs_host_buffer(plan, direction))
      PIT_TRY(pit_alloc(&side->host, side->on_gpu ? PIT_PINNED : PIT_HOST, PIT_U8, shape, NULL));
  }
  return PIT_OK;
}

pit_status pit_mpi_connect(pit_mpi_plan *plan) {
  greeting *greetings = calloc((size_t)plan->link_count + 1, sizeof *greetings);
  pit_status status = pit_mpi_all(plan->comm, greetings ? PIT_OK : pit_mpi_no_memory());
  if (status == PIT_OK) status = pit_mpi_all(plan->comm, share(plan, greetings));
  free(greetings);
  PIT_TRY(status);
  return pit_mpi_all(plan->comm, allocate(plan));
}

void pit_mpi_disconnect(pit_mpi_plan *plan) {
  for (int direction = 0; direction < PIT_DIRECTIONS; direction++) {
    pit_discard(&plan->sides[direction].device);
    pit_discard(&plan->sides[direction].host);
  }
  pit_segment_close(&plan->outbox);
  for (int link = 0; link < plan->link_count; link++)
    pit_segment_close(&plan->links[link].peer_memory);
}

static pit_mpi_place in_segment(const pit_segment *segment, int slot, int64_t offset_bytes) {
  return (pit_mpi_place){segment->memory + slot * (segment->name.size_bytes / PIT_SLOTS) +
                             offset_bytes,
                         segment->pinned ? PIT_PINNED : PIT_HOST};
}

static pit_mpi_place in_buffer(const pit_array *buffer, int64_t offset_bytes) {
  return (pit_mpi_place){pit_offset(buffer->data, offset_bytes), buffer->space};
}

pit_mpi_place pit_mpi_mailbox(const pit_mpi_plan *plan, const pit_mpi_link *link,
                              pit_direction direction, int slot) {
  if (plan->may_trade && link->shared[PIT_OUT] && link->shared[PIT_IN] && slot == 1) {
    direction = direction == PIT_OUT ? PIT_IN : PIT_OUT;
    slot = 0;
  }
  const pit_mpi_side *side = &plan->sides[direction];
  if (direction == PIT_OUT && plan->outbox.memory)
    return in_segment(&plan->outbox, slot, link->offset_bytes[PIT_OUT]);
  if (direction == PIT_IN && link->shared[PIT_IN])
    return in_segment(&link->peer_memory, slot, link->peer_offset_bytes);
  return in_buffer(side->direct ? &side->device : &side->host, link->offset_bytes[direction]);
}

pit_mpi_place pit_mpi_packed(const pit_mpi_plan *plan, const pit_mpi_link *link,
                             pit_direction direction, int slot) {
  const pit_mpi_side *side = &plan->sides[direction];
  return side->device.data ? in_buffer(&side->device, link->offset_bytes[direction])
                           : pit_mpi_mailbox(plan, link, direction, slot);
}
