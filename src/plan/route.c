#include "plan/route.h"

#include "array/array.h"
#include "plan/overlap.h"

/* A copy that lies among a group's others is compared with each, so such groups stay small. */
enum { PAIRWISE_COPIES = 64 };

static bool on_host(const pit_array *array) {
  return array->space == PIT_HOST || array->space == PIT_PINNED;
}

static pit_route choose_route(const pit_array *dst, const pit_array *src, bool overlaps) {
  pit_route route = {.overlaps = overlaps};
  bool pageable = dst->space == PIT_HOST || src->space == PIT_HOST;
  bool in_device = dst->space == PIT_DEVICE || src->space == PIT_DEVICE;
  /* Pageable memory can overlap only managed memory that was wrapped as PIT_HOST. */
  if ((on_host(dst) && on_host(src)) || (pageable && overlaps && !in_device)) {
    route.carrier =
        dst->space == PIT_HOST && src->space == PIT_HOST ? PIT_BY_CPU : PIT_BY_CPU_IN_TURN;
    return route;
  }
  bool dst_works = dst->space == PIT_DEVICE || (!on_host(dst) && src->space != PIT_DEVICE);
  route.device = route.src_device = dst_works ? dst->device : src->device;
  route.link = on_host(dst) ? PIT_LINK_DST : on_host(src) ? PIT_LINK_SRC : PIT_LINK_NONE;
  route.carrier = !pageable ? PIT_BY_GPU : on_host(dst) ? PIT_BY_DOWNLOAD : PIT_BY_UPLOAD;
  if (dst->space == PIT_DEVICE && src->space == PIT_DEVICE && dst->device != src->device)
    route = (pit_route){PIT_BY_PEERS, PIT_LINK_SRC, dst->device, src->device, false};
  route.overlaps = overlaps && route.carrier == PIT_BY_GPU;
  return route;
}

static bool moves_nothing(const pit_move *move) {
  if (move->dst != move->src || pit_move_converts(move)) return false;
  for (int axis = 1; axis < move->rank; axis++)
    if (move->axes[axis].dst_stride != move->axes[axis].src_stride) return false;
  return true;
}

pit_status pit_group_of(pit_group *group, pit_move *move, const pit_array *dst,
                        const pit_array *src) {
  PIT_TRY(pit_named("destination", pit_check_writable(dst)));
  PIT_TRY(pit_named("source", pit_check_array(src)));
  PIT_TRY(pit_check_same_shape(dst, src));
  PIT_TRY(pit_check_conversion(dst->dtype, src->dtype));
  *group = (pit_group){.moves = move};
  if (!pit_move_between(move, dst, src)) return PIT_OK;
  PIT_TRY(pit_check_distinct_dst(move));
  if (moves_nothing(move)) return PIT_OK;
  group->count = 1;
  pit_move_span(move, PIT_DST, &group->low[PIT_DST], &group->high[PIT_DST]);
  pit_move_span(move, PIT_SRC, &group->low[PIT_SRC], &group->high[PIT_SRC]);
  bool near =
      group->low[PIT_DST] < group->high[PIT_SRC] && group->low[PIT_SRC] < group->high[PIT_DST];
  group->route = choose_route(dst, src, near && pit_sides_may_meet(move, PIT_DST, move, PIT_SRC));
  return PIT_OK;
}

static bool same_route(const pit_route *a, const pit_route *b) {
  return a->carrier == b->carrier && a->link == b->link && a->device == b->device &&
         a->src_device == b->src_device && !a->overlaps && !b->overlaps;
}

static bool may_meet(const pit_group *group, pit_side side, const pit_group *next,
                     pit_side next_side) {
  if (group->high[side] <= next->low[next_side] || next->high[next_side] <= group->low[side])
    return false;
  if (group->count > PAIRWISE_COPIES) return true;
  for (int64_t copy = 0; copy < group->count; copy++)
    if (pit_sides_may_meet(&group->moves[copy], side, next->moves, next_side)) return true;
  return false;
}

bool pit_group_absorb(pit_group *group, const pit_group *next) {
  if (!same_route(&group->route, &next->route) || may_meet(group, PIT_DST, next, PIT_DST))
    return false;
  /* The two sides of a transfer are different memories, however their addresses interleave. */
  if (!pit_is_pageable_transfer(&group->route) &&
      (may_meet(group, PIT_DST, next, PIT_SRC) || may_meet(group, PIT_SRC, next, PIT_DST)))
    return false;
  group->count++;
  for (int side = PIT_DST; side <= PIT_SRC; side++) {
    group->low[side] = pit_min(group->low[side], next->low[side]);
    group->high[side] = pit_max(group->high[side], next->high[side]);
  }
  return true;
}
