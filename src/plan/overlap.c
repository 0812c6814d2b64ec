#include "plan/overlap.h"

#include "array/error.h"

/* Unsure about two sides costs scratch memory; unsure about one destination is a refusal. */
enum { MEETING_STEPS = 256, DISTINCT_STEPS = 1 << 20, MAX_TERMS = 2 * PIT_MOVE_AXES + 1 };

/* All values of: the sum over terms of step * (0 to most). Steps are positive and rise. */
typedef struct {
  int count;
  struct {
    int64_t step, most;
    int64_t reach, grain; /* of this term and those before it: largest sum, common divisor */
  } terms[MAX_TERMS];
  int64_t steps_left;
} sum;

static void add_term(sum *terms, int64_t step, int64_t most) {
  if (step == 0 || most == 0) return;
  int place = terms->count++;
  for (; place > 0 && terms->terms[place - 1].step > step; place--)
    terms->terms[place] = terms->terms[place - 1];
  terms->terms[place].step = step;
  terms->terms[place].most = most;
}

/* Folds each term into the one before it when together they leave no gap. */
static void simplify(sum *terms) {
  int kept = 0;
  for (int next = 0; next < terms->count; next++) {
    int64_t step = terms->terms[next].step, most = terms->terms[next].most;
    int64_t inner = kept > 0 ? terms->terms[kept - 1].step : 0;
    if (inner != 0 && step % inner == 0 && step / inner <= terms->terms[kept - 1].most + 1)
      terms->terms[kept - 1].most += step / inner * most;
    else
      terms->terms[kept++] = terms->terms[next];
  }
  terms->count = kept;
  for (int64_t term = 0, reach = 0, grain = 0; term < kept; term++) {
    terms->terms[term].reach = reach += terms->terms[term].step * terms->terms[term].most;
    terms->terms[term].grain = grain = pit_gcd(grain, terms->terms[term].step);
  }
}

/* A first term of step 1 is a window of bytes; the others must land in it on their common grain. */
static bool grain_allows(const sum *terms, int count, int64_t target) {
  if (count < 2 || terms->terms[0].step != 1) return target % terms->terms[count - 1].grain == 0;
  int64_t grain = 0;
  for (int term = 1; term < count; term++) grain = pit_gcd(grain, terms->terms[term].step);
  return target % grain <= terms->terms[0].most;
}

static bool may_reach(sum *terms, int count, int64_t target) {
  if (count == 0) return target == 0;
  if (target < 0 || target > terms->terms[count - 1].reach) return false;
  if (!grain_allows(terms, count, target)) return false;
  int64_t step = terms->terms[count - 1].step,
          below = count > 1 ? terms->terms[count - 2].reach : 0;
  int64_t last = pit_min(terms->terms[count - 1].most, target / step);
  for (int64_t index = pit_ceil_div(pit_max(target - below, 0), step); index <= last; index++)
    if (--terms->steps_left < 0 || may_reach(terms, count - 1, target - index * step)) return true;
  return false;
}

static int64_t run_bytes(const pit_move *move, pit_side side) {
  return move->axes[0].extent * pit_axis_stride(&move->axes[0], side);
}

static void add_side(sum *terms, const pit_move *move, pit_side side) {
  add_term(terms, 1, run_bytes(move, side) - 1);
  for (int axis = 1; axis < move->rank; axis++)
    add_term(terms, pit_abs(pit_axis_stride(&move->axes[axis], side)), move->axes[axis].extent - 1);
}

/* Counted up from the first's lowest byte and down from the second's highest, a shared byte makes
 * the two distances add up to the gap between those ends. */
bool pit_sides_may_meet(const pit_move *first, pit_side first_side, const pit_move *second,
                        pit_side second_side) {
  int64_t first_low, first_high, second_low, second_high;
  pit_move_span(first, first_side, &first_low, &first_high);
  pit_move_span(second, second_side, &second_low, &second_high);
  if (first_high <= second_low || second_high <= first_low) return false;
  sum terms = {.steps_left = MEETING_STEPS};
  add_side(&terms, first, first_side);
  add_side(&terms, second, second_side);
  simplify(&terms);
  return may_reach(&terms, terms.count, second_high - 1 - first_low);
}

/* Whether two indices that differ on `axis`, and agree on all slower axes, may share a byte. */
static bool axis_may_collide(const pit_move *move, int axis, int64_t inner_reach, bool *unsure) {
  const pit_axis *outer = &move->axes[axis];
  sum terms = {.steps_left = DISTINCT_STEPS};
  add_term(&terms, 1, 2 * (run_bytes(move, PIT_DST) - 1));
  for (int inner = 1; inner < axis; inner++)
    add_term(&terms, move->axes[inner].dst_stride, 2 * (move->axes[inner].extent - 1));
  add_term(&terms, outer->dst_stride, outer->extent - 2);
  simplify(&terms);
  bool may = may_reach(&terms, terms.count, inner_reach - outer->dst_stride);
  *unsure = terms.steps_left < 0;
  return may;
}

pit_status pit_check_distinct_dst(const pit_move *move) {
  int64_t reach = run_bytes(move, PIT_DST) - 1;
  for (int axis = 1; axis < move->rank; axis++) {
    int64_t stride = move->axes[axis].dst_stride;
    bool unsure = false;
    if (stride <= reach && axis_may_collide(move, axis, reach, &unsure))
      return pit_fail(PIT_ERROR_OVERLAP,
                      "the destination %s itself: a stride of %" PRId64
                      " bytes steps within %" PRId64 " bytes of faster axes",
                      unsure ? "may overlap" : "overlaps", stride, reach + 1);
    reach += (move->axes[axis].extent - 1) * stride;
  }
  return PIT_OK;
}
