/* A redistribution in one copy instead of two: where every source lies in shared memory, each rank
 * reads its pieces from its peers' own arrays. */
#include "mpi/plan.h"

/* A piece, as its sender sees it. */
typedef struct {
  pit_segment_name name;
  int64_t offset_bytes, stride_bytes[PIT_MAX_RANK];
} offer;

typedef struct {
  offer made, received;
} offers;

static bool make_offer(offer *made, const pit_mpi_link *link) {
  if (link->piece_count[PIT_OUT] == 0) return true;
  const pit_array *view = &link->pieces[PIT_OUT]->view;
  pit_segment segment = pit_segment_holding(view->data);
  *made = (offer){segment.name, pit_address(view->data) - pit_address(segment.memory), {0}};
  for (int axis = 0; axis < view->shape.rank; axis++)
    made->stride_bytes[axis] = view->stride_bytes[axis];
  return segment.memory != NULL;
}

static bool take_offer(pit_mpi_link *link, const offer *received) {
  if (link->piece_count[PIT_IN] == 0) return true;
  const pit_piece *piece = link->pieces[PIT_IN];
  pit_segment_open(&link->peer_memory, &received->name);
  return link->peer_memory.memory &&
         pit_wrap_const(&link->pulled, link->peer_memory.memory + received->offset_bytes, PIT_HOST,
                        piece->sent_dtype, piece->view.shape, received->stride_bytes) == PIT_OK;
}

static pit_status agree_on_all(int *holds, MPI_Comm comm) {
  return PIT_MPI(MPI_Allreduce(MPI_IN_PLACE, holds, 1, MPI_INT, MPI_LAND, comm));
}

static pit_status trade_offers(pit_mpi_plan *plan, offers *list) {
  int possible = list && plan->may_share && !plan->uses_stream;
  for (int link = 0; possible && link < plan->link_count; link++)
    possible = make_offer(&list[link].made, &plan->links[link]);
  PIT_TRY(agree_on_all(&possible, plan->comm));
  if (!possible || !list) return PIT_OK;
  PIT_TRY(pit_mpi_swap_with_peers(plan, &list->made, &list->received, sizeof(offer), sizeof *list));
  for (int link = 0; possible && link < plan->link_count; link++)
    possible = take_offer(&plan->links[link], &list[link].received);
  PIT_TRY(agree_on_all(&possible, plan->comm));
  plan->pulls = possible;
  return PIT_OK;
}

pit_status pit_mpi_try_pulling(pit_mpi_plan *plan) {
  if (plan->traffic.is_halo || plan->traffic.life != PIT_KEEPS_ARRAYS) return PIT_OK;
  offers *list = calloc((size_t)plan->link_count + 1, sizeof *list);
  pit_status status = trade_offers(plan, list);
  free(list);
  for (int link = 0; !plan->pulls && link < plan->link_count; link++)
    pit_segment_close(&plan->links[link].peer_memory);
  return status;
}
