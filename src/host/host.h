/* Runs moves on the CPU. Nothing here fails: without threads or memory it runs more slowly. */
#ifndef PIT_HOST_HOST_H
#define PIT_HOST_HOST_H

#include "plan/move.h"

/* What becomes of the bytes written. */
typedef enum {
  PIT_STORES_BY_SIZE,  /* Streamed when the move is too large for the caches. */
  PIT_STORES_CACHED,   /* They are read again soon. */
  PIT_STORES_STREAMED, /* The move is a piece of something large: bypass the caches. */
} pit_stores;

/* Whether a destination of this size would leave the caches before it could be read. */
static inline bool pit_outgrows_caches(int64_t dst_bytes) { return dst_bytes >= 16 * PIT_MIB; }

/* The move is canonical, and its sides do not overlap. */
void pit_host_move(const pit_move *move, pit_stores stores);

/* Moves that may run in any order, spread over the threads. */
void pit_host_move_many(const pit_move *moves, int64_t count, pit_stores stores);

/* The strategy, the vector width and the block that a move gets, as one line. */
void pit_host_explain(char *text, size_t size_bytes, const pit_move *move);

#endif
