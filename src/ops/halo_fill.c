/* Fills ghost cells by boundary rules. */
#include "array/array.h"
#include "device/device.h"
#include "host/host.h"
#include "ops/constant.h"
#include "plan/halo.h"
#include "plan/overlap.h"

static const char *const side_names[] = {"low", "high"};

static const pit_halo_rule *rule_of(const pit_halo_rules *rules, int axis, int side) {
  return side == 0 ? &rules->low[axis] : &rules->high[axis];
}

static pit_status check_boundary(pit_boundary boundary) {
  if (boundary >= PIT_LEAVE && boundary <= PIT_CONSTANT) return PIT_OK;
  return pit_fail(PIT_ERROR_ARGUMENT, "expected a boundary from %d to %d, found %d", PIT_LEAVE,
                  PIT_CONSTANT, boundary);
}

static pit_status choose_boundary(pit_boundary *chosen, const pit_halo_rule *rule,
                                  const pit_array *array, int axis) {
  PIT_TRY(check_boundary(rule->boundary));
  if (rule->boundary == PIT_CONSTANT && rule->value && rule->value_dtype != 0) {
    PIT_TRY(pit_named("value", pit_check_dtype(rule->value_dtype)));
    PIT_TRY(pit_check_conversion(array->dtype, rule->value_dtype));
  }
  *chosen = array->halo[axis] == 0 ? PIT_LEAVE : rule->boundary;
  if (*chosen == PIT_LEAVE || *chosen == PIT_CONSTANT) return PIT_OK;
  if (array->shape.at[axis] == 0)
    return pit_fail(PIT_ERROR_SHAPE, "expected an interior to fill the halo from, found extent 0");
  if (array->shape.at[axis] == 1) *chosen = PIT_CLAMP;
  return PIT_OK;
}

/* Counts the sides that are written, and those of them that take a constant. */
static pit_status choose_boundaries(pit_halo_job *job, const pit_halo_rules *rules, int *filled,
                                    int *constants) {
  for (int axis = 0; axis < job->array->shape.rank; axis++)
    for (int side = 0; side < 2; side++) {
      pit_boundary *chosen = &job->boundaries[axis][side];
      pit_status status = choose_boundary(chosen, rule_of(rules, axis, side), job->array, axis);
      if (status != PIT_OK) {
        pit_prefix_error("axis %d, %s side", axis, side_names[side]);
        return status;
      }
      *filled += *chosen != PIT_LEAVE;
      *constants += *chosen == PIT_CONSTANT;
    }
  return PIT_OK;
}

/* Constants are copied first, since one may be an element of the array. `room` is zeroed. */
static void keep_values(pit_halo_job *job, const pit_halo_rules *rules, char *room) {
  const pit_dtype dtype = job->array->dtype;
  for (int axis = 0; axis < job->array->shape.rank; axis++)
    for (int side = 0; side < 2; side++) {
      if (job->boundaries[axis][side] != PIT_CONSTANT) continue;
      const pit_halo_rule *rule = rule_of(rules, axis, side);
      pit_array kept = {.data = room, .dtype = dtype};
      pit_array given = {.data = (void *)rule->value,
                         .dtype = rule->value_dtype ? rule->value_dtype : dtype};
      pit_move move;
      if (rule->value && pit_move_between(&move, &kept, &given))
        pit_host_move(&move, PIT_STORES_CACHED);
      job->values[axis][side] = room;
      room += PIT_DTYPE_BYTES(dtype);
    }
}

static pit_status run_on_cpu(const void *context, const pit_move *moves, int count, bool fills) {
  (void)context, (void)fills;
  pit_host_move_many(moves, count, PIT_STORES_CACHED);
  return PIT_OK;
}

typedef struct {
  int device;
  pit_stream stream;
} gpu_queue;

static pit_status run_on_gpu(const void *context, const pit_move *moves, int count, bool fills) {
  const gpu_queue *queue = context;
  const pit_route route = {.carrier = PIT_BY_GPU,
                           .link = PIT_LINK_NONE,
                           .device = queue->device,
                           .src_device = queue->device};
  if (!fills) return pit_device_run(&route, moves, count, queue->stream);
  for (int next = 0; next < count; next++)
    PIT_TRY(pit_device_fill(&moves[next], queue->device, queue->stream));
  return PIT_OK;
}

static pit_status run_job(const pit_halo_job *job, pit_stream stream) {
  const pit_array *array = job->array;
  if (array->space == PIT_HOST || array->space == PIT_PINNED)
    return pit_plan_halo_moves(job, (pit_halo_sink){run_on_cpu, NULL});
  pit_launch launch;
  if (!pit_plan_halo_launch(&launch, job))
    return pit_plan_halo_moves(job,
                               (pit_halo_sink){run_on_gpu, &(gpu_queue){array->device, stream}});
  return pit_device_launch(&launch, 1, array->device, stream);
}

static pit_status run_with_values(pit_halo_job job, const pit_halo_rules *rules, int constants,
                                  pit_stream stream) {
  char small[2 * PIT_HALO_AXES * PIT_CHUNK_BYTES] = {0};
  size_t size_bytes = (size_t)(constants * PIT_DTYPE_BYTES(job.array->dtype));
  char *room = size_bytes <= sizeof small ? small : calloc(size_bytes, 1);
  if (!room) return pit_fail(PIT_ERROR_MEMORY, "no memory for %zu bytes of constants", size_bytes);
  keep_values(&job, rules, room);
  pit_status status = run_job(&job, stream);
  if (room != small) free(room);
  return status;
}

static pit_status fill_sides(const pit_array *array, const pit_halo_rules *rules,
                             pit_stream stream) {
  PIT_TRY(pit_check_writable(array));
  PIT_REQUIRE(rules);
  pit_halo_job job = {.array = array};
  int filled = 0, constants = 0;
  PIT_TRY(choose_boundaries(&job, rules, &filled, &constants));
  pit_array whole = *array;
  for (int axis = 0; axis < array->shape.rank; axis++)
    whole.shape.at[axis] = pit_full_extent(array, axis);
  pit_move cells;
  if (filled == 0 || !pit_move_between(&cells, &whole, &whole)) return PIT_OK;
  PIT_TRY(pit_check_distinct_dst(&cells));
  if (array->flags & PIT_MAY_BE_CONSTANT) return pit_halo_fill_constant(array, rules, stream);
  if (array->space == PIT_PINNED) PIT_TRY(pit_device_wait(stream));
  return run_with_values(job, rules, constants, stream);
}

pit_status pit_halo_fill_sides(const pit_array *array, const pit_halo_rules *rules,
                               pit_stream stream) {
  PIT_OPERATION(fill_sides(array, rules, stream));
}

static pit_status fill_all(const pit_array *array, pit_boundary boundary, pit_stream stream) {
  PIT_TRY(check_boundary(boundary));
  pit_halo_rules rules;
  for (int axis = 0; axis < PIT_MAX_RANK; axis++)
    rules.low[axis] = rules.high[axis] = (pit_halo_rule){.boundary = boundary};
  return fill_sides(array, &rules, stream);
}

pit_status pit_halo_fill(const pit_array *array, pit_boundary boundary, pit_stream stream) {
  PIT_OPERATION(fill_all(array, boundary, stream));
}
