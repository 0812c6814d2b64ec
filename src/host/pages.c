#include "host/pages.h"

#include "host/pool.h"

#include <ndpitch/copy.h>

enum { PAGE_BYTES = 4 << 10, HUGE_PAGE_BYTES = 2 << 20, FEWEST_HUGE_PAGES = 4 };

typedef struct {
  char *memory;
  int64_t size_bytes;
} region;

static void touch_huge_page(const void *context, int64_t number) {
  const region *fresh = context;
  int64_t start_bytes =
      (-pit_address(fresh->memory) & (HUGE_PAGE_BYTES - 1)) + number * HUGE_PAGE_BYTES;
  int64_t stop_bytes = pit_min(start_bytes + HUGE_PAGE_BYTES, fresh->size_bytes);
  for (; start_bytes < stop_bytes; start_bytes += PAGE_BYTES) fresh->memory[start_bytes] = 0;
}

void pit_touch_pages(void *memory, int64_t size_bytes) {
  const int64_t count = size_bytes / HUGE_PAGE_BYTES;
  if (count >= FEWEST_HUGE_PAGES && pit_get_threads() > 1)
    pit_parallel_for(touch_huge_page, &(region){memory, size_bytes}, count, pit_get_threads());
}
