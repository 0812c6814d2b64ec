/* Stands in for CUB's warp and block reductions. Threads run one at a time, so the last of a team
 * to arrive is given what the others left. */
#include "teams.h"

const uint64_t *pit_double_gather(uint32_t thread, uint32_t team, uint64_t total) {
  static uint64_t totals[PIT_REDUCE_THREADS];
  static uint32_t arrived[PIT_REDUCE_THREADS];
  const uint32_t first = thread - thread % team;
  totals[thread] = total;
  if (++arrived[first] < team) return NULL;
  arrived[first] = 0;
  return &totals[first];
}
