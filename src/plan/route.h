/* Who carries out a copy, and which copies may go together. */
#ifndef PIT_PLAN_ROUTE_H
#define PIT_PLAN_ROUTE_H

#include "plan/in_place.h"

typedef enum {
  PIT_BY_CPU,         /* PIT_HOST on both sides: no stream, no CUDA */
  PIT_BY_CPU_IN_TURN, /* the CPU, once the stream has caught up */
  PIT_BY_GPU,         /* one GPU reaches both sides */
  PIT_BY_UPLOAD,      /* from pageable memory, through pinned chunks */
  PIT_BY_DOWNLOAD,    /* to pageable memory, likewise */
  PIT_BY_PEERS        /* between two GPUs */
} pit_carrier;

typedef struct {
  pit_carrier carrier;
  pit_link link;
  int32_t device;     /* that does the work; between peers, the destination's */
  int32_t src_device; /* between peers */
  bool overlaps;      /* only on the CPU, or on one GPU */
  bool in_place;      /* It overlaps, but needs no scratch memory. */
  bool to_constant;   /* No kernel may write the destination. Then `overlaps` is not set. */
} pit_route;

static inline bool pit_on_cpu(const pit_route *route) {
  return route->carrier == PIT_BY_CPU || route->carrier == PIT_BY_CPU_IN_TURN;
}

static inline bool pit_is_pageable_transfer(const pit_route *route) {
  return route->carrier == PIT_BY_UPLOAD || route->carrier == PIT_BY_DOWNLOAD;
}

/* Whether pit_plan_in_place takes a move that overlaps. */
static inline bool pit_works_in_place(const pit_route *route, const pit_move *move) {
  return route->carrier == PIT_BY_GPU && route->link == PIT_LINK_NONE && pit_fits_in_place(move);
}

/* The side that lies in pinned chunks in the order of its own memory. */
static inline pit_side pit_host_side(const pit_route *route) {
  return route->carrier == PIT_BY_UPLOAD ? PIT_SRC : PIT_DST;
}

/* Copies on one route that may run in any order. One that overlaps, or goes to constant memory, is
 * alone. */
typedef struct {
  pit_route route;
  const pit_move *moves;
  int64_t count;
  int64_t low[2], high[2]; /* the addresses that each side touches, over all moves */
} pit_group;

/* Checks a copy and makes a group of it, which borrows `move`. The group is empty when there is
 * nothing to do. */
pit_status pit_group_of(pit_group *group, pit_move *move, const pit_array *dst,
                        const pit_array *src);

/* The same for a copy in a list, where `dst[-1]` and `src[-1]` made `group[-1]`. What follows from
 * the layouts is taken from there, if they are the same. */
pit_status pit_next_group_of(pit_group *group, pit_move *move, const pit_array *dst,
                             const pit_array *src);

/* Joins neighbouring groups of one copy each, whose moves follow each other in memory, where none
 * can write what another touches. Gives the number of groups that are left, at the start. */
int64_t pit_join_groups(pit_group *groups, int64_t count);

#endif
