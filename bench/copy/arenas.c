#include "arenas.h"

#include "bench.h"
#include "gpu.h"
#include "pattern.h"
#include "team.h"

#include <inttypes.h>
#include <ndpitch/memory.h>
#include <sys/mman.h>

static const int64_t huge_page_bytes = 2 * MEBIBYTE;

typedef struct {
  const pit_array *block;
  int64_t start_bytes;
  const copy_case *item;
} host_job;

static int64_t write_words(const void *context, int64_t start, int64_t stop) {
  const pit_array *block = context;
  uint32_t *words = block->data;
  pit_space space = block->space;
  for (int64_t i = start; i < stop; i++) words[i] = pattern_word(space, 4 * i);
  return 0;
}

static int64_t restore_words(const void *context, int64_t start, int64_t stop) {
  const host_job *job = context;
  int64_t wrong = 0;
  for (int64_t i = start; i < stop; i++)
    wrong += restore_word(job->block->data, job->block->space, job->start_bytes + 4 * i);
  return wrong;
}

static int64_t check_share(const void *context, int64_t start, int64_t stop) {
  const host_job *job = context;
  /* A copy of its own, which the compiler knows that no store to the arena changes. */
  copy_case item = *job->item;
  return check_elements(&item, job->block->data, (uint32_t)start, (uint32_t)stop);
}

/* Transfers get memory as from plain `malloc`. Work on the CPU alone gets huge pages where the
 * system has them, since NumPy asks for the same. */
static pit_array allocate_pageable(int64_t size_bytes, bool huge_pages) {
  void *data = aligned_alloc((size_t)huge_page_bytes, (size_t)size_bytes);
  if (!data) bench_fail("no host memory for %" PRId64 " bytes", size_bytes);
  if (huge_pages) madvise(data, (size_t)size_bytes, MADV_HUGEPAGE);
  pit_array block;
  PIT_CHECK(pit_wrap(&block, data, PIT_HOST, PIT_U8, PIT_DIMS(size_bytes), NULL));
  return block;
}

void write_pattern(const pit_array *block) {
#ifdef BENCH_HAVE_CUDA
  if (block->space == PIT_DEVICE || block->space == PIT_MANAGED) {
    gpu_restore_words(block->data, (byte_range){0, block->shape.at[0]});
    return;
  }
#endif
  team_sum(write_words, block, block->shape.at[0] / 4);
}

static void make_room(int64_t *sizes_bytes, const placement *side, const pit_dims *shape) {
  int64_t needed_bytes = round_up(guarded_range(side, shape).stop_bytes, huge_page_bytes);
  if (needed_bytes > sizes_bytes[side->space]) sizes_bytes[side->space] = needed_bytes;
}

arenas create_arenas(const case_list *list) {
  int64_t sizes_bytes[PIT_DEVICE + 1] = {0};
  for (int i = 0; i < list->count; i++) {
    make_room(sizes_bytes, &list->cases[i].dst, &list->cases[i].shape);
    make_room(sizes_bytes, &list->cases[i].src, &list->cases[i].shape);
  }
  arenas memory = {0};
  for (pit_space space = PIT_HOST; space <= PIT_DEVICE; space++) {
    if (sizes_bytes[space] == 0) continue;
    if (space == PIT_HOST)
      memory.block[space] = allocate_pageable(sizes_bytes[space], sizes_bytes[PIT_DEVICE] == 0);
    else
      PIT_CHECK(pit_alloc(&memory.block[space], space, PIT_U8, PIT_DIMS(sizes_bytes[space]),
                          &(pit_alloc_options){.skip_zeroing = 1}));
    write_pattern(&memory.block[space]);
  }
  return memory;
}

void destroy_arenas(arenas *memory) {
  free(memory->block[PIT_HOST].data);
  PIT_CHECK(pit_free(&memory->block[PIT_PINNED]));
  PIT_CHECK(pit_free(&memory->block[PIT_DEVICE]));
}

pit_array view_of(const arenas *memory, const placement *side, const pit_dims *shape) {
  pit_array view;
  PIT_CHECK(pit_wrap(&view, (char *)memory->block[side->space].data + side->offset_bytes,
                     side->space, side->dtype, *shape, side->stride_bytes));
  return view;
}

int64_t count_faults(const arenas *memory, const copy_case *item) {
  const pit_array *block = &memory->block[item->dst.space];
  byte_range range = guarded_range(&item->dst, &item->shape);
  int64_t count = element_count(&item->shape);
  if (count > UINT32_MAX) bench_fail("%s: too many elements to check", item->name);
#ifdef BENCH_HAVE_CUDA
  if (block->space == PIT_DEVICE) {
    int64_t wrong = gpu_check_elements(item, block->data);
    return wrong + gpu_restore_words(block->data, range);
  }
#endif
  host_job job = {block, range.start_bytes, item};
  int64_t wrong = team_sum(check_share, &job, count);
  return wrong + team_sum(restore_words, &job, (range.stop_bytes - range.start_bytes) / 4);
}
