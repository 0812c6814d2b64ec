#include "suites.h"

void *bench_calloc(int64_t count, size_t item_bytes) {
  void *memory = calloc((size_t)count + 1, item_bytes);
  if (!memory) bench_fail("out of memory");
  return memory;
}

int main(void) {
  bench_require_gpu();
  bench_buffers();
  bench_steps();
  bench_structs();
  bench_reads();
  return 0;
}
