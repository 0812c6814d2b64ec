/* The CPU's half of a move between a dense block and one buffer for each of its rows. */
#ifndef PIT_HOST_BUFFERS_H
#define PIT_HOST_BUFFERS_H

#include "array/numbers.h"

#include <ndpitch/ragged.h>

typedef struct {
  pit_ragged_layout layout;
  void *const *buffers;
  int64_t element_bytes;
  bool uploads; /* It fills the block, and zeroes the padding between its rows. */
  bool streams; /* It writes past the caches. */
} pit_buffer_exchange;

/* Does a pit_buffer_exchange for these bytes of its block, which the CPU finds at `memory`. */
void pit_exchange_bytes(const void *exchange, char *memory, int64_t start_bytes,
                        int64_t size_bytes);

#endif
