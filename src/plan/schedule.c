#include "plan/schedule.h"

#include "plan/limits.h"
#include "plan/overlap.h"

enum {
  SHORTEST_TOOTH_BYTES = 512, /* Memory is slow on shorter stretches. */
  SEGMENT_BYTES = 16 << 10,
  FEWEST_COMBS = 3,
  MOST_COMBS = PIT_SCHEDULE_PIECES - 4
};

/* ---- Cutting ---- */

/* Small boxes stay in the caches between their two legs; but a GPU's tiles are slow on them. */
static void cut_into_boxes(pit_schedule *schedule, const pit_move *move, bool on_cpu) {
  pit_pieces boxes;
  int64_t piece_bytes =
      pit_limits.scratch_piece_bytes / (on_cpu || pit_move_keeps_order(move) ? 4 : 1);
  do {
    pit_cut_evenly(&boxes, move, PIT_SRC, piece_bytes);
    piece_bytes *= 2;
  } while (boxes.count > PIT_SCHEDULE_PIECES);
  schedule->piece_count = (int)boxes.count;
  for (int piece = 0; piece < boxes.count; piece++)
    pit_piece(&schedule->pieces[piece], &boxes, piece);
}

static bool is_shift(const pit_move *move) {
  for (int axis = 1; axis < move->rank; axis++)
    if (move->axes[axis].dst_stride != move->axes[axis].src_stride) return false;
  return !pit_move_converts(move);
}

/* Comb `n` has indices n, n + count, ... of one axis. False if a comb covers its own source. */
static bool cut_into_combs(pit_schedule *schedule, const pit_move *move, int axis, int64_t count) {
  const pit_axis *along = &move->axes[axis];
  int64_t distance_bytes = pit_abs(pit_address(move->dst) - pit_address(move->src));
  int64_t steps = (distance_bytes + along->dst_stride / 2) / along->dst_stride;
  while (count < MOST_COMBS && pit_gcd(count, pit_max(steps, 1)) > 1) count++;
  schedule->piece_count = (int)pit_min(count, along->extent);
  for (int number = 0; number < schedule->piece_count; number++) {
    pit_move *comb = &schedule->pieces[number];
    *comb = *move;
    pit_move_narrow(comb, axis, number, pit_ceil_div(along->extent - number, count));
    comb->axes[axis].dst_stride = comb->axes[axis].src_stride = count * along->dst_stride;
    pit_move_canonicalise(comb);
  }
  return !pit_sides_may_meet(schedule->pieces, PIT_DST, schedule->pieces, PIT_SRC);
}

/* The run is seen as rows as long as the shift, and what is left over is one more piece. */
static bool comb_run(pit_schedule *schedule, const pit_move *move, int64_t count) {
  int64_t row_bytes = pit_abs(pit_address(move->dst) - pit_address(move->src));
  int64_t run_bytes = move->axes[0].extent, left_bytes = run_bytes % row_bytes;
  if (row_bytes < SHORTEST_TOOTH_BYTES || row_bytes > run_bytes || move->rank == PIT_MOVE_AXES)
    return false;
  pit_move rows = *move;
  rows.axes[0].extent = row_bytes;
  rows.axes[rows.rank++] = (pit_axis){run_bytes / row_bytes, row_bytes, row_bytes};
  if (!cut_into_combs(schedule, &rows, move->rank, count)) return false;
  if (left_bytes == 0) return true;
  pit_move *rest = &schedule->pieces[schedule->piece_count++];
  *rest = *move;
  pit_move_narrow(rest, 0, run_bytes - left_bytes, left_bytes);
  return true;
}

/* In a shift each comb covers the source of just one other, so only one waits in scratch memory.
 * More combs make that one smaller but take more launches; a square root balances the two. */
static bool cut_shift(pit_schedule *schedule, const pit_move *move) {
  int64_t size_bytes = pit_move_count(move), tooth_bytes = size_bytes, count = 1;
  while (count < MOST_COMBS && count * count * (pit_limits.scratch_piece_bytes / 16) < size_bytes)
    count++;
  if (count < FEWEST_COMBS || !is_shift(move)) return false;
  for (int axis = move->rank - 1; axis > 0; axis--) {
    tooth_bytes /= move->axes[axis].extent;
    if (tooth_bytes >= SHORTEST_TOOTH_BYTES && cut_into_combs(schedule, move, axis, count))
      return true;
  }
  return comb_run(schedule, move, count);
}

/* ---- Ordering ---- */

/* A bit for each piece, or for each slot. */
typedef uint64_t set;

static set only(int member) { return (set)1 << member; }

/* For each piece, those whose source it covers, which must be read before it is written. */
static void find_needs(set *needs, const pit_move *pieces, int count) {
  int64_t src_low[PIT_SCHEDULE_PIECES], src_high[PIT_SCHEDULE_PIECES], low, high;
  for (int reader = 0; reader < count; reader++)
    pit_move_span(&pieces[reader], PIT_SRC, &src_low[reader], &src_high[reader]);
  for (int writer = 0; writer < count; writer++) {
    pit_move_span(&pieces[writer], PIT_DST, &low, &high);
    needs[writer] = 0;
    for (int reader = 0; reader < count; reader++)
      if (low < src_high[reader] && src_low[reader] < high &&
          pit_sides_may_meet(&pieces[writer], PIT_DST, &pieces[reader], PIT_SRC))
        needs[writer] |= only(reader);
  }
}

/* The unwritten piece that needs the fewest further reads; of equals, one that is already held. */
static int cheapest(const set *needs, int count, set read, set written) {
  int best = 0, best_cost = INT32_MAX;
  for (int piece = 0; piece < count; piece++) {
    int cost = 2 * __builtin_popcountll(needs[piece] & ~read) + !(read & only(piece));
    if ((written & only(piece)) || cost >= best_cost) continue;
    best = piece;
    best_cost = cost;
  }
  return best;
}

static void add_turn(pit_schedule *schedule, int piece, uint8_t slot, pit_way way) {
  schedule->turns[schedule->turn_count++] = (pit_turn){(uint8_t)piece, slot, (uint8_t)way};
  if (way != PIT_INTO_SLOT) return;
  int64_t size_bytes = pit_move_bytes(&schedule->pieces[piece], PIT_SRC);
  schedule->slot_bytes =
      pit_max(schedule->slot_bytes, pit_round_up(size_bytes, PIT_SLOT_ALIGNMENT));
}

static void order_turns(pit_schedule *schedule) {
  set needs[PIT_SCHEDULE_PIECES];
  find_needs(needs, schedule->pieces, schedule->piece_count);
  set read = 0, written = 0, busy = 0, ever_busy = 0;
  uint8_t slot_of[PIT_SCHEDULE_PIECES] = {0};
  schedule->turn_count = 0;
  schedule->slot_bytes = 0;
  for (int done = 0; done < schedule->piece_count; done++) {
    int next = cheapest(needs, schedule->piece_count, read, written);
    for (set unread = needs[next] & ~read; unread != 0; unread &= unread - 1) {
      int piece = __builtin_ctzll(unread);
      slot_of[piece] = (uint8_t)__builtin_ctzll(~busy);
      ever_busy |= busy |= only(slot_of[piece]);
      add_turn(schedule, piece, slot_of[piece], PIT_INTO_SLOT);
    }
    bool held = (read | needs[next]) & only(next);
    if (held) busy &= ~only(slot_of[next]);
    add_turn(schedule, next, slot_of[next], held ? PIT_OUT_OF_SLOT : PIT_STRAIGHT);
    read |= needs[next] | only(next);
    written |= only(next);
  }
  schedule->scratch_bytes = __builtin_popcountll(ever_busy) * schedule->slot_bytes;
}

/* A short shift along a long run. Without their last few bytes, the seams, segments of the run lie
 * apart and move in place. Meanwhile the seams wait in scratch memory, with what is left over. */
static bool shift_segments(pit_schedule *schedule, const pit_move *move, const pit_route *route) {
  int64_t seam_bytes = pit_abs(pit_address(move->dst) - pit_address(move->src));
  int64_t run_bytes = move->axes[0].extent, count = pit_ceil_div(run_bytes, SEGMENT_BYTES);
  int64_t segment_bytes = run_bytes / count & -PIT_SECTOR_BYTES;
  if (!is_shift(move) || move->rank == PIT_MOVE_AXES || 8 * seam_bytes > segment_bytes ||
      pit_move_count(move) < pit_limits.scratch_piece_bytes / 4)
    return false;
  pit_move *bodies = &schedule->pieces[0], *seams = bodies + 1, *rest = bodies + 2;
  *rest = *bodies = *move;
  bodies->axes[bodies->rank++] =
      (pit_axis){run_bytes / segment_bytes, segment_bytes, segment_bytes};
  *seams = *bodies;
  pit_move_narrow(bodies, 0, 0, segment_bytes - seam_bytes);
  pit_move_narrow(seams, 0, segment_bytes - seam_bytes, seam_bytes);
  pit_move_narrow(rest, 0, run_bytes - run_bytes % segment_bytes, run_bytes % segment_bytes);
  pit_move_canonicalise(bodies);
  pit_move_canonicalise(seams);
  if (!pit_works_in_place(route, bodies)) return false;
  const int held = rest->axes[0].extent > 0 ? 2 : 1;
  schedule->piece_count = 1 + held;
  schedule->turn_count = 0;
  schedule->slot_bytes = 0;
  for (uint8_t slot = 0; slot < held; slot++) add_turn(schedule, 1 + slot, slot, PIT_INTO_SLOT);
  add_turn(schedule, 0, 0, PIT_ONTO_ITSELF);
  for (uint8_t slot = 0; slot < held; slot++) add_turn(schedule, 1 + slot, slot, PIT_OUT_OF_SLOT);
  schedule->scratch_bytes = held * schedule->slot_bytes;
  return true;
}

void pit_schedule_overlap(pit_schedule *schedule, const pit_move *move, const pit_route *route) {
  if (cut_shift(schedule, move)) {
    order_turns(schedule);
    /* Combs whose sides cannot be told apart would all be held. */
    if (schedule->scratch_bytes <= pit_move_count(move) / 2) return;
  }
  if (shift_segments(schedule, move, route)) return;
  cut_into_boxes(schedule, move, pit_on_cpu(route));
  order_turns(schedule);
}

/* A slot has the source's elements in the destination's order: one leg permutes, one converts. */
void pit_turn_move(pit_move *leg, const pit_schedule *schedule, int turn, char *scratch) {
  pit_turn taken = schedule->turns[turn];
  const pit_move *piece = &schedule->pieces[taken.piece];
  if (taken.way == PIT_STRAIGHT || taken.way == PIT_ONTO_ITSELF)
    *leg = *piece;
  else
    pit_move_leg(leg, piece, taken.way == PIT_OUT_OF_SLOT ? PIT_SRC : PIT_DST,
                 scratch + taken.slot * schedule->slot_bytes, PIT_DST, PIT_SRC);
}
