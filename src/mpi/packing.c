/* Packing, staging and unpacking, as plans of copies between views. */
#include "mpi/boxes.h"
#include "mpi/plan.h"
#include "mpi/sizes.h"

/* The copies of one round, phase and slot. */
typedef struct {
  const pit_mpi_plan *plan;
  int64_t round;
  pit_mpi_phase phase;
  pit_direction direction;
  int slot;
  pit_array *near, *far; /* the side towards the user's array, and the side towards the peer */
  int64_t count;
} copy_list;

static pit_status add_pieces(copy_list *list, const pit_mpi_link *link) {
  pit_mpi_place place = pit_mpi_packed(list->plan, link, list->direction, list->slot);
  for (int64_t number = 0; number < link->piece_count[list->direction]; number++) {
    const pit_piece *piece = &link->pieces[list->direction][number];
    pit_mpi_block box;
    int64_t size_bytes = pit_mpi_round_part(&box, list->plan, piece, list->round);
    if (size_bytes == 0) continue;
    PIT_TRY(pit_mpi_view(&list->near[list->count], &piece->view, &box));
    PIT_TRY(pit_mpi_wrap_ordered(&list->far[list->count++], place.data, place.space,
                                 piece->sent_dtype, &box.shape, &list->plan->order));
    place.data += size_bytes;
  }
  return PIT_OK;
}

static void add_pulled_piece(copy_list *list, const pit_mpi_link *link) {
  if (list->direction == PIT_OUT || list->round > 0 || link->piece_count[PIT_IN] == 0) return;
  list->near[list->count] = link->pieces[PIT_IN]->view;
  list->far[list->count++] = link->pulled;
}

static pit_status add_own_pieces(copy_list *list) {
  const pit_mpi_link *self = &list->plan->self;
  for (int64_t number = 0; number < self->piece_count[PIT_IN]; number++) {
    const pit_piece *piece = &self->pieces[PIT_IN][number];
    pit_mpi_block box;
    if (pit_mpi_round_part(&box, list->plan, piece, list->round) == 0) continue;
    PIT_TRY(pit_mpi_view(&list->near[list->count], &piece->view, &box));
    PIT_TRY(pit_mpi_view(&list->far[list->count++], &self->pieces[PIT_OUT][number].view, &box));
  }
  return PIT_OK;
}

static bool continues(const pit_array *bytes, pit_mpi_place place) {
  return bytes->space == place.space && pit_offset(bytes->data, bytes->shape.at[0]) == place.data;
}

/* Transfers between the GPU's buffer and the mailboxes. Those of the outbox adjoin, and merge. */
static pit_status add_staging(copy_list *list) {
  const pit_mpi_plan *plan = list->plan;
  int64_t first = list->count;
  for (int link = 0; link < plan->link_count; link++) {
    int64_t size_bytes = pit_mpi_link_bytes(plan, &plan->links[link], list->direction, list->round);
    pit_mpi_place near = pit_mpi_packed(plan, &plan->links[link], list->direction, list->slot);
    pit_mpi_place far = pit_mpi_mailbox(plan, &plan->links[link], list->direction, list->slot);
    if (size_bytes == 0 || near.data == far.data) continue;
    int64_t last = list->count - 1;
    if (list->direction == PIT_OUT && last >= first && continues(&list->far[last], far)) {
      list->near[last].shape.at[0] = list->far[last].shape.at[0] += size_bytes;
      continue;
    }
    pit_dims shape = PIT_DIMS(size_bytes);
    PIT_TRY(pit_wrap(&list->near[list->count], near.data, near.space, PIT_U8, shape, NULL));
    PIT_TRY(pit_wrap(&list->far[list->count++], far.data, far.space, PIT_U8, shape, NULL));
  }
  return PIT_OK;
}

static pit_status add_all_pieces(copy_list *list) {
  const pit_mpi_plan *plan = list->plan;
  for (int link = 0; list->phase != PIT_KEEP && link < plan->link_count; link++) {
    if (plan->pulls)
      add_pulled_piece(list, &plan->links[link]);
    else
      PIT_TRY(add_pieces(list, &plan->links[link]));
  }
  bool keeps = list->phase == (plan->traffic.is_halo ? PIT_UNPACK : PIT_KEEP);
  return keeps ? add_own_pieces(list) : PIT_OK;
}

/* A GPU's single launch only copies rows, and a redistribution may need its tiles. */
static pit_status plan_round(pit_mpi_copies *out, const pit_mpi_plan *plan, int64_t round,
                             pit_mpi_phase phase, int slot) {
  bool sends = phase == PIT_PACK;
  copy_list list = {plan,
                    round,
                    phase,
                    sends ? PIT_OUT : PIT_IN,
                    slot,
                    plan->views,
                    plan->views + plan->view_count,
                    0};
  const pit_array *dst = sends ? list.far : list.near, *src = sends ? list.near : list.far;
  if (plan->traffic.is_halo || !plan->uses_stream) {
    PIT_TRY(add_all_pieces(&list));
    PIT_TRY(pit_fused_create(&out->fused, dst, src, list.count,
                             sends ? PIT_STORES_BY_SIZE : plan->stores));
    list.count = 0;
  }
  if (phase == PIT_UNPACK) PIT_TRY(add_staging(&list));
  if (!out->fused) PIT_TRY(add_all_pieces(&list));
  if (sends) PIT_TRY(add_staging(&list));
  return list.count > 0 ? pit_plan_create(&out->rest, dst, src, list.count) : PIT_OK;
}

pit_status pit_mpi_plan_copies(pit_mpi_plan *plan) {
  const int64_t *piece_count = plan->traffic.count;
  plan->view_count = pit_max(piece_count[PIT_OUT], piece_count[PIT_IN]) + plan->link_count + 1;
  plan->views = calloc((size_t)plan->view_count, 2 * sizeof *plan->views);
  if (!plan->views) return pit_mpi_no_memory();
  if (plan->traffic.life != PIT_KEEPS_ARRAYS) return PIT_OK;
  int64_t kept = plan->round_count;
  if (!plan->traffic.is_halo)
    kept = pit_min(kept, pit_max(pit_mpi_sizes.kept_copies / plan->view_count, 1));
  plan->copies = calloc((size_t)kept, sizeof *plan->copies);
  if (!plan->copies) return pit_mpi_no_memory();
  plan->kept_round_count = kept;
  for (int64_t round = 0; round < kept; round++)
    for (pit_mpi_phase phase = 0; phase < PIT_PHASES; phase++)
      for (int slot = 0; slot < PIT_SLOTS; slot++)
        PIT_TRY(plan_round(&plan->copies[round][phase][slot], plan, round, phase, slot));
  return PIT_OK;
}

static pit_status run(const pit_mpi_copies *copies, pit_mpi_phase phase, pit_stream stream) {
  if (copies->rest && phase != PIT_PACK) PIT_TRY(pit_plan_run(copies->rest, stream));
  if (copies->fused) PIT_TRY(pit_fused_run(copies->fused, stream));
  return copies->rest && phase == PIT_PACK ? pit_plan_run(copies->rest, stream) : PIT_OK;
}

static void destroy(pit_mpi_copies *copies) {
  pit_fused_destroy(copies->fused);
  pit_plan_destroy(copies->rest);
}

pit_status pit_mpi_run_copies(const pit_mpi_plan *plan, int64_t round, pit_mpi_phase phase,
                              int slot, pit_stream stream) {
  if (round < plan->kept_round_count) return run(&plan->copies[round][phase][slot], phase, stream);
  pit_mpi_copies copies = {0};
  pit_status status = plan_round(&copies, plan, round, phase, slot);
  if (status == PIT_OK) status = run(&copies, phase, stream);
  destroy(&copies);
  return status;
}

void pit_mpi_destroy_copies(pit_mpi_plan *plan) {
  for (int64_t round = 0; round < plan->kept_round_count; round++)
    for (int phase = 0; phase < PIT_PHASES; phase++)
      for (int slot = 0; slot < PIT_SLOTS; slot++) destroy(&plan->copies[round][phase][slot]);
  free(plan->copies);
  free(plan->views);
}
