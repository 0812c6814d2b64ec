#include "ops/constant.h"

#include "device/device.h"
#include "plan/overlap.h"

#include <ndpitch/copy.h>
#include <ndpitch/memory.h>
#include <ndpitch/views.h>

static const pit_alloc_options dense = {.pitch = PIT_PITCH_DENSE, .skip_zeroing = 1};

/* A copy of CUDA's takes the run and one more axis, so the others are walked. */
static pit_status copy_by_planes(pit_move move, int device, pit_stream stream) {
  if (move.rank <= 2) {
    pit_launch launch = {.kernel = PIT_NO_KERNEL};
    pit_plan_cuda_copy(&launch, &move);
    return pit_device_launch(&launch, 1, device, stream);
  }
  const pit_axis outer = move.axes[--move.rank];
  for (int64_t index = 0; index < outer.extent; index++) {
    pit_move plane = move;
    plane.dst += index * outer.dst_stride;
    plane.src += index * outer.src_stride;
    PIT_TRY(copy_by_planes(plane, device, stream));
  }
  return PIT_OK;
}

/* `twin` stands for the destination's first byte, in memory with room for the same strides. */
static pit_status copy_through(char *twin, const pit_group *group, pit_stream stream) {
  pit_move there = *group->moves, back = there;
  there.dst = twin;
  PIT_TRY(pit_device_run(&group->route, &there, 1, stream));

  back.src = twin;
  back.src_dtype = back.dst_dtype;
  for (int axis = 0; axis < back.rank; axis++)
    back.axes[axis].src_stride = back.axes[axis].dst_stride;
  pit_move_canonicalise(&back);
  for (int axis = 2; axis < back.rank; axis++) { /* The longest axis saves the most calls. */
    const pit_axis other = back.axes[axis];
    if (other.extent <= back.axes[1].extent) continue;
    back.axes[axis] = back.axes[1];
    back.axes[1] = other;
  }
  return copy_by_planes(back, group->route.device, stream);
}

pit_status pit_copy_to_constant(const pit_group *group, pit_stream stream) {
  const pit_route *route = &group->route;
  const pit_move *move = group->moves;
  const bool is_one_run = move->rank == 1 && !pit_move_converts(move) &&
                          !pit_sides_may_meet(move, PIT_DST, move, PIT_SRC);
  if (is_one_run && route->carrier == PIT_BY_GPU)
    return copy_by_planes(*move, route->device, stream);
  /* An upload of one run is always a copy of CUDA's. */
  if (is_one_run && route->carrier == PIT_BY_UPLOAD) return pit_device_run(route, move, 1, stream);
  if (route->carrier != PIT_BY_GPU)
    PIT_TRY(pit_device_refuse_capture(stream, "a copy that involves the CPU or two GPUs"));

  char *twin;
  PIT_TRY(pit_named(
      "scratch memory",
      pit_scratch_take(&twin, group->high[PIT_DST] - group->low[PIT_DST], route->device, stream)));
  const pit_status status = copy_through(twin, group, stream);
  return pit_first_failure(status, pit_scratch_return(twin, route->device, stream));
}

static pit_status fill_through(const pit_array *scratch, const pit_array *dst, const void *element,
                               pit_stream stream) {
  PIT_TRY(pit_fill(scratch, dst->dtype, element, stream));
  return pit_copy(dst, scratch, stream);
}

pit_status pit_fill_constant(const pit_array *dst, const void *element, pit_stream stream) {
  pit_array scratch;
  PIT_TRY(pit_alloc_async(&scratch, dst->dtype, dst->shape, &dense, stream));
  const pit_status status = fill_through(&scratch, dst, element, stream);
  return pit_first_failure(status, pit_free_async(&scratch, stream));
}

/* Cells that no rule fills are written back as they were. */
static pit_status halo_fill_through(const pit_array *scratch, const pit_array *whole,
                                    const int32_t *halo, const pit_halo_rules *rules,
                                    pit_stream stream) {
  pit_dims widths = {.rank = whole->shape.rank};
  for (int axis = 0; axis < widths.rank; axis++) widths.at[axis] = halo[axis];
  pit_array interior;
  PIT_TRY(pit_interior(&interior, scratch, widths));
  PIT_TRY(pit_copy(scratch, whole, stream));
  PIT_TRY(pit_halo_fill_sides(&interior, rules, stream));
  return pit_copy(whole, scratch, stream);
}

pit_status pit_halo_fill_constant(const pit_array *array, const pit_halo_rules *rules,
                                  pit_stream stream) {
  pit_array whole, scratch;
  PIT_TRY(pit_with_halo(&whole, array));
  PIT_TRY(pit_alloc_async(&scratch, whole.dtype, whole.shape, &dense, stream));
  const pit_status status = halo_fill_through(&scratch, &whole, array->halo, rules, stream);
  return pit_first_failure(status, pit_free_async(&scratch, stream));
}
