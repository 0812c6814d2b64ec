/* Freeing for callers that cannot report a refusal or try again. */
#include <ndpitch/memory.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct waiting {
  pit_array array;
  struct waiting *next;
} waiting;

static _Atomic(waiting *) postponed;

static void postpone(waiting *entry) {
  entry->next = postponed;
  while (!atomic_compare_exchange_weak(&postponed, &entry->next, entry)) continue;
}

static void free_postponed(void) {
  for (waiting *entry = atomic_exchange(&postponed, NULL), *next; entry; entry = next) {
    next = entry->next;
    if (pit_free(&entry->array) == PIT_ERROR_CAPTURE)
      postpone(entry);
    else
      free(entry);
  }
}

/* Only an array that calls CUDA anyway frees the others, since host work never does. */
void pit_discard(pit_array *array) {
  if (!array) return;
  const int uses_cuda = array->space != PIT_HOST;
  if (pit_free(array) == PIT_ERROR_CAPTURE) {
    waiting *entry = malloc(sizeof *entry);
    if (!entry) return;
    entry->array = *array;
    *array = (pit_array){0};
    postpone(entry);
  } else if (uses_cuda) {
    free_postponed();
  }
}
