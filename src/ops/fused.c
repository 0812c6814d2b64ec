#include "ops/fused.h"

#include "device/device.h"
#include "plan/rows.h"

#include <ndpitch/copy.h>

struct pit_fused {
  pit_stores stores;
  int device;
  pit_launch *launch;    /* NULL on the CPU */
  pit_array table;       /* zeroed unless the launch has several batches */
  uint64_t *allocations; /* to notice one that was freed */
  int64_t allocation_count, move_count;
  pit_move moves[];
};

static pit_status no_room(int64_t count) {
  return pit_fail(PIT_ERROR_MEMORY, "no memory to plan %" PRId64 " copies", count);
}

static bool is_on(const pit_array *array, int device) {
  return (array->space == PIT_DEVICE || array->space == PIT_MANAGED) && array->device == device;
}

static bool suits_gpu(const pit_array *dst, const pit_array *src, int device) {
  return dst->dtype == src->dtype && is_on(dst, device) && is_on(src, device);
}

/* Fills `batches`, and `table` but for their address. Gives their number, or 0 for no fit. The last
 * is also left in the launch. */
static int fill_batches(const pit_fused *fused, pit_table_arguments *table,
                        pit_batch_arguments *batches) {
  pit_launch *batch = fused->launch, rows;
  pit_begin_batch(batch);
  int last = 0;
  int64_t blocks = 0;
  for (const pit_move *move = fused->moves; move < fused->moves + fused->move_count; move++) {
    if (!pit_plan_copy_rows(&rows, move, PIT_LINK_NONE) || blocks + rows.blocks > INT32_MAX)
      return 0;
    if (!pit_add_to_batch(batch, &rows)) {
      batches[last] = batch->arguments.batch;
      if (++last == PIT_TABLE_BATCHES) return 0;
      table->first_block[last] = (uint32_t)blocks;
      pit_begin_batch(batch);
      pit_add_to_batch(batch, &rows);
    }
    blocks += rows.blocks;
  }
  batches[last] = batch->arguments.batch;
  batch->blocks = (uint32_t)blocks;
  for (int unused = last + 1; unused < PIT_TABLE_BATCHES; unused++)
    table->first_block[unused] = UINT32_MAX;
  return last + 1;
}

static pit_status plan_launch(pit_fused *fused, pit_batch_arguments *batches, bool *fits) {
  pit_table_arguments table = {0};
  int count = fill_batches(fused, &table, batches);
  *fits = count > 0;
  if (count <= 1) return PIT_OK;
  pit_array host;
  PIT_TRY(pit_wrap(&host, batches, PIT_HOST, PIT_U8, PIT_DIMS(count * sizeof *batches), NULL));
  PIT_TRY(pit_alloc(&fused->table, PIT_DEVICE, PIT_U8, host.shape, NULL));
  *fits = is_on(&fused->table, fused->device); /* The current device need not be the arrays'. */
  PIT_TRY(pit_copy(&fused->table, &host, NULL));
  table.batches = fused->table.data;
  fused->launch->kernel = PIT_KERNEL_TABLE;
  fused->launch->arguments.table = table;
  return pit_sync(NULL);
}

static void remember(pit_fused *fused, const pit_array *array) {
  for (int64_t known = 0; known < fused->allocation_count; known++)
    if (fused->allocations[known] == array->allocation) return;
  fused->allocations[fused->allocation_count++] = array->allocation;
}

static pit_status prepare(pit_fused *fused, const pit_array *dst, const pit_array *src,
                          bool *fits) {
  const int64_t count = fused->move_count;
  fused->allocations = calloc((size_t)count, 2 * sizeof *fused->allocations);
  if (!fused->allocations) return no_room(count);
  fused->device = dst->device;
  bool on_cpu = true, on_gpu = true;
  for (int64_t copy = 0; copy < count; copy++) {
    on_cpu &= dst[copy].space == PIT_HOST && src[copy].space == PIT_HOST;
    on_gpu &= suits_gpu(&dst[copy], &src[copy], fused->device);
    pit_move_between(&fused->moves[copy], &dst[copy], &src[copy]);
    remember(fused, &dst[copy]);
    remember(fused, &src[copy]);
  }
  *fits = on_cpu;
  if (!on_gpu) return PIT_OK;
  fused->launch = malloc(sizeof *fused->launch);
  pit_batch_arguments *batches = calloc(PIT_TABLE_BATCHES, sizeof *batches);
  pit_status status = fused->launch && batches ? plan_launch(fused, batches, fits) : no_room(count);
  free(batches);
  return status;
}

pit_status pit_fused_create(pit_fused **out, const pit_array *dst, const pit_array *src,
                            int64_t count, pit_stores stores) {
  if (count == 0) return PIT_OK;
  pit_fused *fused = malloc(sizeof *fused + (size_t)count * sizeof *fused->moves);
  if (!fused) return no_room(count);
  *fused = (pit_fused){.stores = stores, .move_count = count};
  bool fits = false;
  pit_status status = prepare(fused, dst, src, &fits);
  if (status == PIT_OK && fits)
    *out = fused;
  else
    pit_fused_destroy(fused);
  return status;
}

pit_status pit_fused_run(const pit_fused *fused, pit_stream stream) {
  for (int64_t known = 0; known < fused->allocation_count; known++)
    PIT_TRY(pit_registry_check(fused->allocations[known]));
  if (fused->launch) return pit_device_launch(fused->launch, 1, fused->device, stream);
  pit_host_move_many(fused->moves, fused->move_count, fused->stores);
  return PIT_OK;
}

void pit_fused_destroy(pit_fused *fused) {
  if (!fused) return;
  pit_free(&fused->table);
  free(fused->launch);
  free(fused->allocations);
  free(fused);
}
