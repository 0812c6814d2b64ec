#include "contenders.h"

#include "bench.h"
#include "team.h"

#include <ndpitch/copy.h>
#include <string.h>

/* Below this, waking the threads costs more than they save. */
static const int64_t threaded_bytes = 2 * MEBIBYTE;

static void run_ndpitch(const trial *work) {
  if (work->item->operation == FILL)
    PIT_CHECK(pit_fill(work->dst, work->dst->dtype, &work->item->fill_bits, work->stream));
  else if (work->item->operation == COPY_MANY)
    PIT_CHECK(pit_copy_many(work->dst, work->src, work->count, work->stream));
  else
    PIT_CHECK(pit_copy(work->dst, work->src, work->stream));
}

const contender with_ndpitch = {BENCH_NDPITCH, NULL, run_ndpitch};

bool make_contiguous(copy_case *item) {
  int64_t count = element_count(&item->shape);
  item->shape = PIT_DIMS(count);
  item->dst.stride_bytes[0] = item->src.stride_bytes[0] = PIT_DTYPE_BYTES(item->dst.dtype);
  return item->operation == COPY && item->dst.dtype == item->src.dtype;
}

static int64_t copy_share(const void *context, int64_t start, int64_t stop) {
  const trial *work = context;
  memcpy((char *)work->dst->data + start, (const char *)work->src->data + start,
         (size_t)(stop - start));
  return 0;
}

static void run_memcpy(const trial *work) {
  int64_t size_bytes = work->dst->shape.at[0] * PIT_DTYPE_BYTES(work->dst->dtype);
  if (size_bytes < threaded_bytes)
    copy_share(work, 0, size_bytes);
  else
    team_sum(copy_share, work, size_bytes);
}

const contender with_memcpy = {BENCH_MEMCPY, make_contiguous, run_memcpy};
