/* Lists of copies: run at once, or kept with their launches to be run again. */
#include "array/registry.h"
#include "device/device.h"
#include "host/attempts.h"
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

/* Threads share a long list, whose descriptors alone are megabytes to read. */
enum { TASK_COPIES = 1024 };

typedef struct {
  const pit_array *dst, *src;
  int64_t count;
  pit_group *groups;
  pit_move *moves;
} copy_list;

static pit_status check_copies(const void *context, int64_t task) {
  const copy_list *list = context;
  const int64_t first = task * TASK_COPIES, stop = pit_min(first + TASK_COPIES, list->count);
  for (int64_t copy = first; copy < stop; copy++) {
    pit_status status = (copy == first ? pit_group_of : pit_next_group_of)(
        &list->groups[copy], &list->moves[copy], &list->dst[copy], &list->src[copy]);
    if (status == PIT_OK) continue;
    pit_prefix_error("copy %" PRId64, copy);
    return status;
  }
  return PIT_OK;
}

/* Gives the number of copies that are left. */
static int64_t drop_empty_copies(const copy_list *list) {
  int64_t kept = 0;
  for (int64_t copy = 0; copy < list->count; copy++) {
    if (list->groups[copy].count == 0) continue;
    if (kept != copy) {
      pit_move_assign(&list->moves[kept], &list->moves[copy]);
      list->groups[kept] = list->groups[copy];
      list->groups[kept].moves = &list->moves[kept];
    }
    kept++;
  }
  return kept;
}

/* `groups` has room for `count`. */
static pit_status list_stages(pit_plan *plan, pit_group *groups, const pit_array *dst,
                              const pit_array *src, int64_t count) {
  const copy_list list = {dst, src, count, groups, plan->moves};
  PIT_TRY(pit_parallel_try(check_copies, &list, pit_ceil_div(count, TASK_COPIES)));
  int64_t listed = pit_join_groups(groups, drop_empty_copies(&list));
  if (!(plan->stages = list_of(listed, sizeof *plan->stages))) return pit_no_room_to_plan(count);
  for (; plan->stage_count < listed; plan->stage_count++)
    plan->stages[plan->stage_count] = (pit_stage){.group = groups[plan->stage_count]};
  return PIT_OK;
}

static pit_status make_stages(pit_plan *plan, const pit_array *dst, const pit_array *src,
                              int64_t count) {
  if (count < 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a count of 0 or more, found %" PRId64, count);
  if (count == 0) return PIT_OK;
  PIT_REQUIRE(dst);
  PIT_REQUIRE(src);
  plan->moves = list_of(count, sizeof *plan->moves);
  pit_group *groups = list_of(count, sizeof *groups);
  pit_status status = plan->moves && groups ? list_stages(plan, groups, dst, src, count)
                                            : pit_no_room_to_plan(count);
  free(groups);
  return status;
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

/* Launches through scratch or staging memory depend on its address, which differs at each run. */
static bool has_fixed_launches(const pit_group *group) {
  if (group->route.carrier != PIT_BY_GPU || group->route.overlaps || group->route.to_constant)
    return false;
  for (int64_t move = 0; move < group->count; move++)
    if (pit_wants_two_passes(&group->moves[move], group->route.link)) return false;
  return true;
}

/* Neighbours are often views of one allocation. */
static void note_allocations(pit_plan *plan, const pit_array *arrays, int64_t count) {
  for (int64_t copy = 0; copy < count; copy++)
    if (copy == 0 || arrays[copy].allocation != arrays[copy - 1].allocation)
      plan->allocations[plan->allocation_count++] = arrays[copy].allocation;
}

static pit_status prepare(pit_plan *plan, const pit_array *dst, const pit_array *src,
                          int64_t count) {
  PIT_TRY(make_stages(plan, dst, src, count));
  plan->allocations = list_of(count, 2 * sizeof *plan->allocations);
  if (!plan->allocations) return pit_no_room_to_plan(count);
  note_allocations(plan, dst, count);
  note_allocations(plan, src, count);
  for (int64_t number = 0; number < plan->stage_count; number++) {
    pit_stage *stage = &plan->stages[number];
    if (has_fixed_launches(&stage->group)) PIT_TRY(pit_keep_launches(stage, false));
  }
  return PIT_OK;
}

static pit_status create(pit_plan **out, const pit_array *dst, const pit_array *src,
                         int64_t count) {
  PIT_REQUIRE(out);
  pit_plan *plan = calloc(1, sizeof *plan);
  if (!plan) return pit_no_room_to_plan(count);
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
