/* The memory that cases run in, and the check of what they wrote. */
#ifndef BENCH_COPY_ARENAS_H
#define BENCH_COPY_ARENAS_H

#include "cases.h"

PIT_BEGIN_C

/* One block of bytes for each of host, pinned and device memory. */
typedef struct {
  pit_array block[PIT_DEVICE + 1];
} arenas;

/* Fills a block of bytes, whose size is whole words. */
void write_pattern(const pit_array *block);

/* Allocates what the largest case needs in each space, and writes the pattern. */
arenas create_arenas(const case_list *list);
void destroy_arenas(arenas *memory);

/* One side of a case as an array. */
pit_array view_of(const arenas *memory, const placement *side, const pit_dims *shape);

/* After a case ran and its stream finished: how many elements are wrong, plus how many words
 * between and around them were written. Leaves the arenas ready for the next case. */
int64_t count_faults(const arenas *memory, const copy_case *item);

PIT_END_C

#endif
