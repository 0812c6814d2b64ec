#include "plan/passes.h"

#include "plan/limits.h"

/* The narrower elements are the ones permuted, unless that would happen across the link. */
void pit_plan_passes(pit_passes *passes, const pit_move *move, pit_link link) {
  bool widens = move->axes[0].dst_stride > move->axes[0].src_stride;
  passes->converted = link == PIT_LINK_DST || (link == PIT_LINK_NONE && widens) ? PIT_DST : PIT_SRC;
  passes->link = link;
  pit_side permuted = pit_other_side(passes->converted);
  pit_cut_evenly(&passes->pieces, move, permuted, pit_limits.scratch_piece_bytes);
  passes->scratch_bytes = pit_piece_bytes(&passes->pieces, permuted);
}

pit_link pit_pass_move(pit_move *leg, const pit_passes *passes, int64_t turn, char *scratch) {
  bool first = turn % 2 == 0;
  pit_move piece;
  pit_piece(&piece, &passes->pieces, turn / 2);
  pit_move_leg(leg, &piece, first ? PIT_DST : PIT_SRC, scratch, passes->converted,
               pit_other_side(passes->converted));
  return passes->link == (first ? PIT_LINK_SRC : PIT_LINK_DST) ? passes->link : PIT_LINK_NONE;
}
