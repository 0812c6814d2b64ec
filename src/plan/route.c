#include "plan/route.h"

#include "array/array.h"
#include "array/registry.h"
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
    route = (pit_route){.carrier = PIT_BY_PEERS,
                        .link = PIT_LINK_SRC,
                        .device = dst->device,
                        .src_device = src->device};
  route.to_constant = dst->flags & PIT_MAY_BE_CONSTANT;
  route.overlaps = overlaps && route.carrier == PIT_BY_GPU && !route.to_constant;
  return route;
}

static bool moves_nothing(const pit_move *move) {
  if (move->dst != move->src || pit_move_converts(move)) return false;
  for (int axis = 1; axis < move->rank; axis++)
    if (move->axes[axis].dst_stride != move->axes[axis].src_stride) return false;
  return true;
}

/* The group has its move and its spans. */
static void route_group(pit_group *group, const pit_array *dst, const pit_array *src) {
  const pit_move *move = group->moves;
  if (moves_nothing(move)) return;
  group->count = 1;
  bool near =
      group->low[PIT_DST] < group->high[PIT_SRC] && group->low[PIT_SRC] < group->high[PIT_DST];
  group->route = choose_route(dst, src, near && pit_sides_may_meet(move, PIT_DST, move, PIT_SRC));
  group->route.in_place = group->route.overlaps && pit_works_in_place(&group->route, move);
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
  pit_move_span(move, PIT_DST, &group->low[PIT_DST], &group->high[PIT_DST]);
  pit_move_span(move, PIT_SRC, &group->low[PIT_SRC], &group->high[PIT_SRC]);
  route_group(group, dst, src);
  return PIT_OK;
}

/* Whether an array is as valid as `known`, and lies like it at another address. */
static bool is_shifted(const pit_array *array, const pit_array *known) {
  if (!array->data || array->shape.rank != known->shape.rank || array->dtype != known->dtype ||
      array->space != known->space || array->flags != known->flags)
    return false;
  for (int axis = 0; axis < known->shape.rank; axis++)
    if (array->shape.at[axis] != known->shape.at[axis] || array->halo[axis] != known->halo[axis] ||
        array->stride_bytes[axis] != known->stride_bytes[axis])
      return false;
  return array->allocation == known->allocation || pit_registry_check(array->allocation) == PIT_OK;
}

pit_status pit_next_group_of(pit_group *group, pit_move *move, const pit_array *dst,
                             const pit_array *src) {
  const pit_group *before = group - 1;
  if (before->count == 0 || !is_shifted(dst, dst - 1) || !is_shifted(src, src - 1))
    return pit_group_of(group, move, dst, src);
  const int64_t shift_bytes[] = {[PIT_DST] = pit_address(dst->data) - pit_address(dst[-1].data),
                                 [PIT_SRC] = pit_address(src->data) - pit_address(src[-1].data)};
  pit_move_assign(move, before->moves);
  move->dst = pit_offset(move->dst, shift_bytes[PIT_DST]);
  move->src = pit_offset(move->src, shift_bytes[PIT_SRC]);
  group->moves = move;
  group->count = 0;
  for (int side = PIT_DST; side <= PIT_SRC; side++) {
    group->low[side] = before->low[side] + shift_bytes[side];
    group->high[side] = before->high[side] + shift_bytes[side];
  }
  route_group(group, dst, src);
  return PIT_OK;
}

static bool same_route(const pit_route *a, const pit_route *b) {
  return a->carrier == b->carrier && a->link == b->link && a->device == b->device &&
         a->src_device == b->src_device && !a->overlaps && !b->overlaps && !a->to_constant &&
         !b->to_constant;
}

static bool spans_meet(const pit_group *group, pit_side side, const pit_group *next,
                       pit_side next_side) {
  return group->low[side] < next->high[next_side] && next->low[next_side] < group->high[side];
}

/* `copies` are the group's own, one by one. */
static bool may_meet(const pit_group *group, const pit_group *copies, pit_side side,
                     pit_side next_side) {
  const pit_group *next = &copies[group->count];
  if (!spans_meet(group, side, next, next_side)) return false;
  if (group->count > PAIRWISE_COPIES) return true;
  for (const pit_group *copy = copies; copy < next; copy++)
    if (spans_meet(copy, side, next, next_side) &&
        pit_sides_may_meet(copy->moves, side, next->moves, next_side))
      return true;
  return false;
}

/* The two sides of a transfer are different memories, however their addresses interleave. */
static bool next_may_depend(const pit_group *group, const pit_group *copies) {
  return may_meet(group, copies, PIT_DST, PIT_DST) ||
         (!pit_is_pageable_transfer(&group->route) &&
          (may_meet(group, copies, PIT_DST, PIT_SRC) || may_meet(group, copies, PIT_SRC, PIT_DST)));
}

typedef struct {
  int64_t low, high;
} span;

/* By the bytes in which their starts differ, lowest first; qsort would take longer than all other
 * work on the list. There is room for as many again after the spans. Gives the half with the
 * result. */
static const span *sort_by_start(span *spans, int64_t count) {
  enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
  span *from = spans, *to = spans + count;
  uint64_t differing = 0;
  for (int64_t next = 1; next < count; next++) differing |= (uint64_t)(from[next].low ^ from->low);
  for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
    if ((differing >> shift) % DIGITS == 0) continue;
    int64_t places[DIGITS + 1] = {0};
    for (int64_t next = 0; next < count; next++)
      places[((uint64_t)from[next].low >> shift) % DIGITS + 1]++;
    for (int digit = 1; digit < DIGITS; digit++) places[digit] += places[digit - 1];
    for (int64_t next = 0; next < count; next++)
      to[places[((uint64_t)from[next].low >> shift) % DIGITS]++] = from[next];
    span *sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

/* The spans are in order and apart. */
static bool meets_any(const span *spans, int64_t count, int64_t low, int64_t high) {
  if (high <= spans->low || spans[count - 1].high <= low) return false;
  for (int64_t half; (half = count / 2) > 0; count -= half)
    if (spans[half].low < high) spans += half;
  return low < spans->high;
}

/* Whether no copy's destination has an address between the ends of any other operand. */
static bool all_lie_apart(const pit_group *copies, int64_t count) {
  span *room = reallocarray(NULL, (size_t)count, 2 * sizeof *room);
  if (!room) return false;
  for (int64_t copy = 0; copy < count; copy++)
    room[copy] = (span){copies[copy].low[PIT_DST], copies[copy].high[PIT_DST]};
  const span *written = sort_by_start(room, count);
  bool apart = true, one_memory = !pit_is_pageable_transfer(&copies->route);
  for (int64_t copy = 1; copy < count && apart; copy++)
    apart = written[copy - 1].high <= written[copy].low;
  for (int64_t copy = 0; copy < count && apart && one_memory; copy++)
    apart = !meets_any(written, count, copies[copy].low[PIT_SRC], copies[copy].high[PIT_SRC]);
  free(room);
  return apart;
}

static void absorb(pit_group *group, const pit_group *next) {
  group->count++;
  for (int side = PIT_DST; side <= PIT_SRC; side++) {
    group->low[side] = pit_min(group->low[side], next->low[side]);
    group->high[side] = pit_max(group->high[side], next->high[side]);
  }
}

/* Joins copies on one route. `groups` may be where they are, or lie before them. A long list in no
 * order of addresses is sorted, once, to see whether it can be a single group. */
static int64_t join_on_route(pit_group *groups, const pit_group *copies, int64_t count) {
  int64_t made = 0;
  for (int64_t first = 0; first < count; first += groups[made++].count) {
    pit_group group = copies[first];
    while (first + group.count < count && !next_may_depend(&group, &copies[first]))
      absorb(&group, &copies[first + group.count]);
    if (first == 0 && group.count > PAIRWISE_COPIES && group.count < count &&
        all_lie_apart(copies, count))
      while (group.count < count) absorb(&group, &copies[group.count]);
    groups[made] = group;
  }
  return made;
}

int64_t pit_join_groups(pit_group *groups, int64_t count) {
  int64_t made = 0;
  for (int64_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && same_route(&groups[first].route, &groups[end].route)) end++;
    made += join_on_route(groups + made, groups + first, end - first);
  }
  return made;
}
