/* Copies to shared memory that a thread starts and later waits for. Until that wait, their place
 * holds garbage; a barrier alone does not complete them. */
#include "runtime.h"

#include "words.h"

typedef struct {
  unsigned char *shared;
  pit_chunk value;
  int bytes;
} fetch;

typedef struct {
  fetch *at;
  size_t count, room;
} fetch_list;

static fetch_list in_flight[MAX_THREADS];

uint32_t running_thread;

/* Takes back what the plain-C twin of a fetch has just written. */
void pit_double_delay_fetch(unsigned char *shared, int bytes) {
  fetch_list *own = &in_flight[running_thread];
  if (own->count == own->room) {
    own->room = 2 * own->room + 8;
    fetch *larger = new_zeroed(own->room * sizeof *larger);
    if (own->at) memcpy(larger, own->at, own->count * sizeof *larger);
    free(own->at);
    own->at = larger;
  }
  fetch *added = &own->at[own->count++];
  *added = (fetch){.shared = shared, .bytes = bytes};
  memcpy(&added->value, shared, (size_t)bytes);
  memset(shared, GARBAGE, (size_t)bytes);
}

void pit_double_await_fetches(void) {
  fetch_list *own = &in_flight[running_thread];
  for (const fetch *next = own->at; own->count > 0; next++, own->count--)
    memcpy(next->shared, &next->value, (size_t)next->bytes);
}

void drop_fetches(uint32_t threads) {
  for (uint32_t thread = 0; thread < threads; thread++) in_flight[thread].count = 0;
}
