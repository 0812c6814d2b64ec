#include "ops/fused.h"

#include "array/array.h"
#include "device/device.h"
#include "ops/run.h"

#include <ndpitch/copy.h>
#include <string.h>

struct pit_fused {
  pit_stores stores;
  pit_stage stage;       /* without launches on the CPU */
  pit_array table;       /* zeroed unless a launch has several batches */
  uint64_t *allocations; /* to notice one that was freed */
  int64_t allocation_count;
  pit_move moves[];
};

static bool is_on(const pit_array *array, int device) {
  return pit_gpu_works_on(array) && array->device == device;
}

static bool suits_gpu(const pit_array *dst, const pit_array *src, int device) {
  if (dst->dtype != src->dtype || dst->flags & PIT_MAY_BE_CONSTANT) return false;
  if (dst->space == PIT_PINNED) return is_on(src, device);
  return is_on(dst, device) && (src->space == PIT_PINNED || is_on(src, device));
}

/* Takes the first batches out of the stage, as many as a table holds, and gives their number. */
static int take_batches(pit_stage *stage, pit_batch_arguments *batches, pit_launch *joint) {
  pit_table_arguments *table = &joint->arguments.table;
  memset(table->first_block, 0xff, sizeof table->first_block);
  int taken = 0;
  int64_t kept = 0;
  for (const pit_launch *next = stage->launches; next < stage->launches + stage->launch_count;
       next++) {
    if (next->kernel != PIT_KERNEL_BATCH || taken == PIT_TABLE_BATCHES) {
      stage->launches[kept++] = *next;
      continue;
    }
    table->first_block[taken] = joint->blocks;
    batches[taken++] = next->arguments.batch;
    joint->blocks += next->blocks;
  }
  stage->launch_count = kept;
  return taken;
}

/* Replaces batches by one launch that reads them from device memory. */
static pit_status join_batches(pit_fused *fused, pit_batch_arguments *batches, bool *fits) {
  pit_stage *stage = &fused->stage;
  pit_launch joint = {.kernel = PIT_KERNEL_TABLE, .threads = PIT_ROWS_THREADS};
  int count = take_batches(stage, batches, &joint);
  pit_array host;
  PIT_TRY(pit_wrap(&host, batches, PIT_HOST, PIT_U8, PIT_DIMS(count * sizeof *batches), NULL));
  PIT_TRY(pit_alloc(&fused->table, PIT_DEVICE, PIT_U8, host.shape, NULL));
  /* The current device need not be the arrays'. */
  *fits = is_on(&fused->table, stage->group.route.device);
  PIT_TRY(pit_copy(&fused->table, &host, NULL));
  joint.arguments.table.batches = fused->table.data;
  stage->launches[stage->launch_count++] = joint;
  return pit_sync(NULL);
}

static pit_status plan_launches(pit_fused *fused, bool *fits) {
  PIT_TRY(pit_keep_launches(&fused->stage, true));
  size_t batch_count = 0;
  for (int64_t launch = 0; launch < fused->stage.launch_count; launch++)
    batch_count += fused->stage.launches[launch].kernel == PIT_KERNEL_BATCH;
  if (batch_count <= 1) return PIT_OK;
  pit_batch_arguments *batches = calloc(batch_count, sizeof *batches);
  pit_status status =
      batches ? join_batches(fused, batches, fits) : pit_no_room_to_plan(fused->stage.group.count);
  free(batches);
  return status;
}

static void remember(pit_fused *fused, const pit_array *array) {
  for (int64_t known = 0; known < fused->allocation_count; known++)
    if (fused->allocations[known] == array->allocation) return;
  fused->allocations[fused->allocation_count++] = array->allocation;
}

static pit_status prepare(pit_fused *fused, const pit_array *dst, const pit_array *src,
                          bool *fits) {
  const int64_t count = fused->stage.group.count;
  fused->allocations = calloc((size_t)count, 2 * sizeof *fused->allocations);
  if (!fused->allocations) return pit_no_room_to_plan(count);
  bool on_cpu = true, on_gpu = true;
  for (int64_t copy = 0; copy < count; copy++) {
    on_cpu &= dst[copy].space == PIT_HOST && src[copy].space == PIT_HOST;
    on_gpu &= suits_gpu(&dst[copy], &src[copy], fused->stage.group.route.device);
    pit_move_between(&fused->moves[copy], &dst[copy], &src[copy]);
    remember(fused, &dst[copy]);
    remember(fused, &src[copy]);
  }
  *fits = on_cpu || on_gpu;
  return on_gpu ? plan_launches(fused, fits) : PIT_OK;
}

pit_status pit_fused_create(pit_fused **out, const pit_array *dst, const pit_array *src,
                            int64_t count, pit_stores stores) {
  if (count == 0) return PIT_OK;
  pit_fused *fused = malloc(sizeof *fused + (size_t)count * sizeof *fused->moves);
  if (!fused) return pit_no_room_to_plan(count);
  int device = (dst->space == PIT_PINNED ? src : dst)->device;
  *fused =
      (pit_fused){.stores = stores,
                  .stage.group = {.route.device = device, .moves = fused->moves, .count = count}};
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
  const pit_stage *stage = &fused->stage;
  if (stage->launches)
    return pit_device_launch(stage->launches, stage->launch_count, stage->group.route.device,
                             stream);
  pit_host_move_many(fused->moves, stage->group.count, fused->stores);
  return PIT_OK;
}

void pit_fused_destroy(pit_fused *fused) {
  if (!fused) return;
  pit_discard(&fused->table);
  free(fused->stage.launches);
  free(fused->allocations);
  free(fused);
}
