/* Lists of copies: run at once, or kept with their launches to be run again. */
#include "array/registry.h"
#include "device/device.h"
#include "ops/run.h"

#include <ndpitch/copy.h>

struct pit_plan {
  pit_move *moves;
  pit_stage *stages;
  int64_t stage_count;
  uint64_t *allocations; /* of every array, to notice one that was freed */
  int64_t allocation_count;
};

static void clear(pit_plan *plan) {
  for (int64_t stage = 0; stage < plan->stage_count; stage++) free(plan->stages[stage].launches);
  free(plan->moves);
  free(plan->stages);
  free(plan->allocations);
}

static void *list_of(int64_t count, size_t item_bytes) {
  return reallocarray(NULL, (size_t)pit_max(count, 1), item_bytes);
}

static pit_status no_room(int64_t count) {
  return pit_fail(PIT_ERROR_MEMORY, "no memory to plan %" PRId64 " copies", count);
}

static pit_status make_stages(pit_plan *plan, const pit_array *dst, const pit_array *src,
                              int64_t count) {
  if (count < 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a count of 0 or more, found %" PRId64, count);
  if (count == 0) return PIT_OK;
  PIT_REQUIRE(dst);
  PIT_REQUIRE(src);
  pit_move *move = plan->moves = list_of(count, sizeof *plan->moves);
  plan->stages = list_of(count, sizeof *plan->stages);
  if (!plan->moves || !plan->stages) return no_room(count);
  for (int64_t copy = 0; copy < count; copy++) {
    pit_group next;
    pit_status status = pit_group_of(&next, move, &dst[copy], &src[copy]);
    if (status != PIT_OK) {
      pit_prefix_error("copy %" PRId64, copy);
      return status;
    }
    if (next.count == 0) continue;
    move++;
    if (plan->stage_count == 0 ||
        !pit_group_absorb(&plan->stages[plan->stage_count - 1].group, &next))
      plan->stages[plan->stage_count++] = (pit_stage){.group = next};
  }
  return PIT_OK;
}

static pit_status copy_many(const pit_array *dst, const pit_array *src, int64_t count,
                            pit_stream stream) {
  pit_plan plan = {0};
  pit_status status = make_stages(&plan, dst, src, count);
  if (status == PIT_OK) status = pit_run_stages(plan.stages, plan.stage_count, stream);
  clear(&plan);
  return status;
}

pit_status pit_copy_many(const pit_array *dst, const pit_array *src, int64_t count,
                         pit_stream stream) {
  PIT_OPERATION(copy_many(dst, src, count, stream));
}

static pit_status keep_launch(void *context, const pit_launch *launch) {
  pit_stage *stage = context;
  int64_t count = stage->launch_count;
  if ((count & (count - 1)) == 0) { /* The room doubles at each power of two. */
    pit_launch *launches =
        reallocarray(stage->launches, (size_t)pit_max(2 * count, 1), sizeof *launches);
    if (!launches) return no_room(stage->group.count);
    stage->launches = launches;
  }
  stage->launches[stage->launch_count++] = *launch;
  return PIT_OK;
}

/* Launches through scratch or staging memory depend on its address, which differs at each run. */
static bool has_fixed_launches(const pit_group *group) {
  if (group->route.carrier != PIT_BY_GPU || group->route.overlaps) return false;
  for (int64_t move = 0; move < group->count; move++)
    if (pit_wants_two_passes(&group->moves[move], group->route.link)) return false;
  return true;
}

static pit_status prepare(pit_plan *plan, const pit_array *dst, const pit_array *src,
                          int64_t count) {
  PIT_TRY(make_stages(plan, dst, src, count));
  plan->allocations = list_of(count, 2 * sizeof *plan->allocations);
  if (!plan->allocations) return no_room(count);
  for (int64_t copy = 0; copy < count; copy++) {
    plan->allocations[plan->allocation_count++] = dst[copy].allocation;
    plan->allocations[plan->allocation_count++] = src[copy].allocation;
  }
  for (int64_t number = 0; number < plan->stage_count; number++) {
    pit_stage *stage = &plan->stages[number];
    if (has_fixed_launches(&stage->group))
      PIT_TRY(pit_plan_launches(stage->group.moves, stage->group.count, stage->group.route.link,
                                (pit_launch_sink){keep_launch, stage}));
  }
  return PIT_OK;
}

static pit_status create(pit_plan **out, const pit_array *dst, const pit_array *src,
                         int64_t count) {
  PIT_REQUIRE(out);
  pit_plan *plan = calloc(1, sizeof *plan);
  if (!plan) return no_room(count);
  pit_status status = prepare(plan, dst, src, count);
  if (status == PIT_OK)
    *out = plan;
  else
    pit_plan_destroy(plan);
  return status;
}

pit_status pit_plan_create(pit_plan **out, const pit_array *dst, const pit_array *src,
                           int64_t count) {
  return pit_named(__func__, create(out, dst, src, count));
}

static pit_status run(const pit_plan *plan, pit_stream stream) {
  PIT_REQUIRE(plan);
  for (int64_t array = 0; array < plan->allocation_count; array++)
    PIT_TRY(pit_registry_check(plan->allocations[array]));
  return pit_run_stages(plan->stages, plan->stage_count, stream);
}

pit_status pit_plan_run(const pit_plan *plan, pit_stream stream) {
  PIT_OPERATION(run(plan, stream));
}

void pit_plan_destroy(pit_plan *plan) {
  if (plan) clear(plan);
  free(plan);
}
