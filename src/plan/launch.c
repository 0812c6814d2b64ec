/* Cuts one copy, fill or reversal into as many launches as it needs. */
#include "plan/rows.h"
#include "plan/strategy.h"

#include <string.h>

enum { BRIEF_MEMSET_BYTES = 1024 };

void pit_halve_move(pit_move halves[2], const pit_move *move) {
  int axis = move->rank - 1;
  int64_t extent = move->axes[axis].extent, first = extent / 2;
  halves[0] = halves[1] = *move;
  pit_move_narrow(&halves[0], axis, 0, first);
  pit_move_narrow(&halves[1], axis, first, extent - first);
  pit_move_canonicalise(&halves[0]);
  pit_move_canonicalise(&halves[1]);
}

/* Plans one launch, and hands it on. False when the move is too large for one. */
typedef bool (*planner)(pit_status *status, const pit_move *move, pit_link link,
                        pit_launch_sink sink);

static bool copy_once(pit_status *status, const pit_move *move, pit_link link,
                      pit_launch_sink sink) {
  pit_launch launch;
  if (!pit_choose_strategy(&launch, move, link)) return false;
  *status = sink.take(sink.context, &launch);
  return true;
}

static bool fill_once(pit_status *status, const pit_move *move, pit_link link,
                      pit_launch_sink sink) {
  (void)link;
  pit_launch launch, bodies;
  if (!pit_plan_fill_rows(&launch, move)) return false;
  bool split = pit_split_fill(&bodies, &launch);
  *status = sink.take(sink.context, &launch);
  if (split && *status == PIT_OK) *status = sink.take(sink.context, &bodies);
  return true;
}

static pit_status plan_by_halves(planner once, const pit_move *move, pit_link link,
                                 pit_launch_sink sink) {
  pit_status status;
  if (once(&status, move, link, sink)) return status;
  pit_move halves[2];
  pit_halve_move(halves, move);
  PIT_TRY(plan_by_halves(once, &halves[0], link, sink));
  return plan_by_halves(once, &halves[1], link, sink);
}

pit_status pit_plan_alone(const pit_move *move, pit_link link, pit_launch_sink sink) {
  return plan_by_halves(copy_once, move, link, sink);
}

bool pit_is_brief_memset(const pit_move *move) {
  int64_t size_bytes = pit_move_count(move);
  return size_bytes <= BRIEF_MEMSET_BYTES &&
         pit_move_contiguous_bytes(move, PIT_DST) == size_bytes &&
         memcmp(move->src, move->src + 1, (size_t)move->axes[0].extent - 1) == 0;
}

pit_status pit_plan_fill(const pit_move *move, pit_launch_sink sink) {
  int64_t element_bytes = move->axes[0].extent;
  for (int64_t start = 0; start < element_bytes; start += PIT_PATTERN_BYTES) {
    pit_move part = *move;
    pit_move_narrow(&part, 0, start, pit_min(PIT_PATTERN_BYTES, element_bytes - start));
    PIT_TRY(plan_by_halves(fill_once, &part, PIT_LINK_NONE, sink));
  }
  return PIT_OK;
}

bool pit_is_reversal(const pit_move *move) {
  int64_t last_bytes = 0;
  for (const pit_axis *axis = &move->axes[1]; axis < &move->axes[move->rank]; axis++) {
    if (pit_abs(axis->src_stride) != axis->dst_stride) return false;
    if (axis->src_stride < 0) last_bytes += (axis->extent - 1) * axis->dst_stride;
  }
  return !pit_move_converts(move) && pit_address(move->src) - pit_address(move->dst) == last_bytes;
}

static bool swap_once(pit_status *status, const pit_move *move, pit_link link,
                      pit_launch_sink sink) {
  (void)link;
  pit_launch launch;
  if (!pit_plan_swap_rows(&launch, move)) return false;
  *status = sink.take(sink.context, &launch);
  return true;
}

/* The halves of the slowest reversed axis trade places. An index between them is left, in which
 * the faster axes are still to be reversed. */
pit_status pit_plan_reversal(const pit_move *move, pit_launch_sink sink) {
  pit_move rest = *move;
  for (int axis = move->rank - 1; axis > 0; axis--) {
    int64_t extent = move->axes[axis].extent;
    if (move->axes[axis].src_stride > 0) continue;
    pit_move half = rest;
    pit_move_narrow(&half, axis, 0, extent / 2);
    pit_move_canonicalise(&half);
    PIT_TRY(plan_by_halves(swap_once, &half, PIT_LINK_NONE, sink));
    if (extent % 2 == 0) break;
    pit_move_narrow(&rest, axis, extent / 2, 1);
  }
  return PIT_OK;
}
