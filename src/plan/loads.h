/* Packs transfers into chunk loads. In a chunk, elements lie as on the host, in its order and its
 * dtype, so the CPU only gathers and the GPU permutes and converts. */
#ifndef PIT_PLAN_LOADS_H
#define PIT_PLAN_LOADS_H

#include "plan/pieces.h"

/* How far a transfer has come. It is copied to list the same load twice. */
typedef struct {
  const pit_move *move, *end;
  int64_t piece;
  pit_side host_side;
  int64_t load_bytes; /* the most in one load */
} pit_load_cursor;

/* Whether a transfer is one where CUDA's own copy beats staging. */
bool pit_is_left_to_cuda(const pit_move *move, pit_side host_side, int threads);

void pit_begin_loads(pit_load_cursor *cursor, const pit_move *moves, int64_t count,
                     pit_side host_side, int threads);

/* Lists the next load's legs between `chunk` and side `kept`, and advances. Gives their number,
 * which is at most that of the moves. */
int64_t pit_next_load(pit_move *legs, pit_load_cursor *cursor, char *chunk, pit_side kept);

#endif
