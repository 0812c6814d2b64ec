#include "ops/run.h"

#include "device/device.h"
#include "host/host.h"
#include "ops/constant.h"
#include "plan/schedule.h"

/* Where scratch memory can be: on each GPU, and then on the host. */
enum { HOST = PIT_MAX_DEVICES, PLACES };

static int place_of(const pit_route *route) {
  return pit_on_cpu(route) ? HOST : route->device & (PIT_MAX_DEVICES - 1);
}

static pit_status keep_launch(void *context, const pit_launch *launch) {
  pit_stage *stage = context;
  int64_t count = stage->launch_count;
  if ((count & (count - 1)) == 0) { /* The room doubles at each power of two. */
    pit_launch *launches =
        reallocarray(stage->launches, (size_t)pit_max(2 * count, 1), sizeof *launches);
    if (!launches) return pit_no_room_to_plan(stage->group.count);
    stage->launches = launches;
  }
  stage->launches[stage->launch_count++] = *launch;
  return PIT_OK;
}

pit_status pit_keep_launches(pit_stage *stage, bool for_table) {
  return pit_plan_launches(stage->group.moves, stage->group.count, stage->group.route.link,
                           for_table, (pit_launch_sink){keep_launch, stage});
}

static pit_status run_moves(const pit_route *route, const pit_move *moves, int64_t count,
                            pit_stream stream) {
  if (!pit_on_cpu(route)) return pit_device_run(route, moves, count, stream);
  pit_host_move_many(moves, count, PIT_STORES_BY_SIZE);
  return PIT_OK;
}

pit_status pit_enqueue(void *queue, const pit_launch *launch) {
  const pit_queue *target = queue;
  return pit_device_launch(launch, 1, target->device, target->stream);
}

/* It allocates nothing, since an earlier stage may have overwritten its own source by now. */
static pit_status run_in_place(const pit_group *group, const pit_move *move, pit_stream stream) {
  pit_queue queue = {group->route.device, stream};
  return pit_plan_in_place(move, (pit_launch_sink){pit_enqueue, &queue});
}

static pit_status run_overlapping(const pit_group *group, char *scratch, pit_stream stream) {
  if (group->route.in_place) return run_in_place(group, group->moves, stream);
  pit_schedule schedule;
  pit_schedule_overlap(&schedule, group->moves, &group->route);
  for (int turn = 0; turn < schedule.turn_count; turn++) {
    pit_move leg;
    pit_turn_move(&leg, &schedule, turn, scratch);
    PIT_TRY(schedule.turns[turn].way == PIT_ONTO_ITSELF
                ? run_in_place(group, &leg, stream)
                : run_moves(&group->route, &leg, 1, stream));
  }
  return PIT_OK;
}

/* `scratch` is read only for a stage that overlaps. */
static pit_status run_each(const pit_stage *stages, int64_t count, char *const *scratch,
                           pit_stream stream) {
  for (const pit_stage *stage = stages; stage < stages + count; stage++) {
    const pit_group *group = &stage->group;
    const pit_route *route = &group->route;
    if (route->carrier == PIT_BY_CPU_IN_TURN) PIT_TRY(pit_device_wait(stream));
    if (stage->launches)
      PIT_TRY(pit_device_launch(stage->launches, stage->launch_count, route->device, stream));
    else if (route->to_constant)
      PIT_TRY(pit_copy_to_constant(group, stream));
    else if (route->overlaps && scratch)
      PIT_TRY(run_overlapping(group, scratch[place_of(route)], stream));
    else
      PIT_TRY(run_moves(route, group->moves, group->count, stream));
  }
  return PIT_OK;
}

static pit_status take_scratch(char **memory, int64_t size_bytes, int place, pit_stream stream) {
  pit_status status = PIT_OK;
  if (place != HOST)
    status = pit_scratch_take(memory, size_bytes, place, stream);
  else if (!(*memory = malloc((size_t)size_bytes + PIT_SLOT_ALIGNMENT)))
    status = pit_fail(PIT_ERROR_MEMORY, "out of memory");
  if (status != PIT_OK)
    pit_prefix_error("%" PRId64 " bytes of scratch memory, since the arrays overlap", size_bytes);
  return status;
}

static pit_status run_with_scratch(const pit_stage *stages, int64_t count, pit_stream stream) {
  int64_t size_bytes[PLACES] = {0};
  for (const pit_stage *stage = stages; stage < stages + count; stage++) {
    if (!stage->group.route.overlaps || stage->group.route.in_place) continue;
    pit_schedule schedule;
    pit_schedule_overlap(&schedule, stage->group.moves, &stage->group.route);
    int64_t *most = &size_bytes[place_of(&stage->group.route)];
    *most = pit_max(*most, schedule.scratch_bytes);
  }
  char *scratch[PLACES] = {NULL};
  pit_status status = PIT_OK;
  for (int place = 0; place < PLACES && status == PIT_OK; place++)
    if (size_bytes[place] > 0)
      status = take_scratch(&scratch[place], size_bytes[place], place, stream);
  /* Not aligned_alloc: glibc does not reuse its blocks for the same request. */
  char *on_heap = scratch[HOST];
  if (on_heap) scratch[HOST] += -pit_address(on_heap) & (PIT_SLOT_ALIGNMENT - 1);
  if (status == PIT_OK) status = run_each(stages, count, scratch, stream);
  for (int device = 0; device < HOST; device++) {
    pit_status returned =
        scratch[device] ? pit_scratch_return(scratch[device], device, stream) : PIT_OK;
    if (status == PIT_OK) status = returned;
  }
  free(on_heap);
  return status;
}

pit_status pit_run_stages(const pit_stage *stages, int64_t count, pit_stream stream) {
  bool overlaps = false, uses_cuda = false, one_gpu = true;
  for (const pit_stage *stage = stages; stage < stages + count; stage++) {
    const pit_route *route = &stage->group.route;
    overlaps |= route->overlaps;
    uses_cuda |= route->carrier != PIT_BY_CPU;
    one_gpu &= route->carrier == PIT_BY_GPU && route->device == stages->group.route.device;
  }
  /* A single stage makes its own refusal in time. */
  if (count > 1 && uses_cuda && !one_gpu)
    PIT_TRY(pit_device_refuse_capture(stream, "copies that involve the CPU or several GPUs"));
  /* Once a stage has overwritten something, a lack of memory would lose it. */
  for (int64_t next = 0; (count > 1 || overlaps) && next < (one_gpu ? 1 : count); next++) {
    const pit_group *group = &stages[next].group;
    if (pit_on_cpu(&group->route)) continue;
    PIT_TRY(pit_device_load_kernels(group->route.device));
    if (next > 0) PIT_TRY(pit_device_reserve(group));
  }
  return overlaps ? run_with_scratch(stages, count, stream) : run_each(stages, count, NULL, stream);
}
