#include "plan/schedule.h"

#include "plan/limits.h"
#include "plan/overlap.h"

/* A bit for each piece, or for each slot. */
typedef uint64_t set;

static set only(int member) { return (set)1 << member; }

/* The pieces that must be read before `number` is written: itself, and those that it covers. */
static set find_needs(const pit_pieces *pieces, int number) {
  set needs = only(number);
  pit_move writer, reader;
  pit_piece(&writer, pieces, number);
  for (int other = 0; other < pieces->count; other++) {
    pit_piece(&reader, pieces, other);
    if (pit_sides_may_meet(&writer, PIT_DST, &reader, PIT_SRC)) needs |= only(other);
  }
  return needs;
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

/* Gives the number of slots used. */
static int order_turns(pit_turn *turns, const set *needs, int count) {
  set read = 0, written = 0, busy = 0, ever_busy = 0;
  uint8_t slot_of[PIT_SCHEDULE_PIECES] = {0};
  for (int done = 0; done < count; done++) {
    int next = cheapest(needs, count, read, written);
    for (set unread = needs[next] & ~read; unread != 0; unread &= unread - 1) {
      int piece = __builtin_ctzll(unread);
      slot_of[piece] = (uint8_t)__builtin_ctzll(~busy);
      ever_busy |= busy |= only(slot_of[piece]);
      *turns++ = (pit_turn){(uint8_t)piece, slot_of[piece], false};
    }
    read |= needs[next];
    written |= only(next);
    busy &= ~only(slot_of[next]);
    *turns++ = (pit_turn){(uint8_t)next, slot_of[next], true};
  }
  return __builtin_popcountll(ever_busy);
}

void pit_schedule_overlap(pit_schedule *schedule, const pit_move *move) {
  pit_pieces *pieces = &schedule->pieces;
  int64_t piece_bytes = pit_limits.scratch_piece_bytes;
  do {
    pit_cut_evenly(pieces, move, PIT_SRC, piece_bytes);
    piece_bytes *= 2;
  } while (pieces->count > PIT_SCHEDULE_PIECES);
  set needs[PIT_SCHEDULE_PIECES] = {0};
  for (int piece = 0; piece < pieces->count; piece++) needs[piece] = find_needs(pieces, piece);
  int slots = order_turns(schedule->turns, needs, (int)pieces->count);
  schedule->slot_bytes = pit_round_up(pit_piece_bytes(pieces, PIT_SRC), PIT_SLOT_ALIGNMENT);
  schedule->scratch_bytes = slots * schedule->slot_bytes;
}

/* A slot has the source's elements in the destination's order: one leg permutes, one converts. */
void pit_turn_move(pit_move *leg, const pit_schedule *schedule, int turn, char *scratch) {
  pit_turn taken = schedule->turns[turn];
  pit_move piece;
  pit_piece(&piece, &schedule->pieces, taken.piece);
  pit_move_leg(leg, &piece, taken.writes ? PIT_SRC : PIT_DST,
               scratch + taken.slot * schedule->slot_bytes, PIT_DST, PIT_SRC);
}
