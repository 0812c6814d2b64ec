#include "containers/owners.h"

#include <ndpitch/memory.h>

pit_status pit_free_together(pit_array *const *arrays, int count) {
  pit_status last = PIT_OK;
  for (int next = 0; next < count; next++) {
    pit_status status = pit_free(arrays[next]);
    if (arrays[next]->dtype != 0) return status;
    if (status != PIT_OK) last = status;
  }
  return last;
}
