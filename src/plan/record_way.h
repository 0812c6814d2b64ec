/* Which kernels a move of records gets. */
#ifndef PIT_PLAN_RECORD_WAY_H
#define PIT_PLAN_RECORD_WAY_H

#include "plan/record_move.h"

enum {
  /* So much of each struct in the smallest batch fits the shared memory that needs no asking. */
  PIT_MAX_BATCHED_BYTES = 1024,
  PIT_SECTION_BYTES = 128
};

typedef struct {
  /* By columns, records go in batches if they can, and else directly. */
  enum { PIT_BY_COLUMNS, PIT_BY_SECTIONS, PIT_BY_WEAVE, PIT_BY_TEAMS } method;
  /* What was found on the way, for the last three. */
  int64_t widest_stretch_bytes;
  bool has_narrow_words; /* The fields move in words of under two and a half bytes, on average. */
  bool has_ragged_tiles; /* Columns share sectors in them. */
} pit_record_way;

pit_record_way pit_choose_record_way(const pit_record_move *move);

#endif
