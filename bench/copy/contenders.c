#include "contenders.h"

#include "bench.h"
#include "team.h"

#include <ndpitch/copy.h>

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

static void run_memcpy(const trial *work) {
  team_memcpy(work->dst->data, work->src->data,
              work->dst->shape.at[0] * PIT_DTYPE_BYTES(work->dst->dtype));
}

const contender with_memcpy = {BENCH_MEMCPY, make_contiguous, run_memcpy};
