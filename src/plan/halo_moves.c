/* A halo fill as copies between views, axis by axis. */
#include "array/array.h"
#include "plan/halo.h"

/* Ghosts `gap` to `gap + count` outside one edge, and their sources. Those start `depth` cells
 * inside that edge, and go `step` cells deeper for each ghost. */
typedef struct {
  int64_t gap, count, depth, step;
} ghost_run;

/* The longest run from `gap` that reads only the interior and the ghosts before it. Once those hold
 * a whole period, runs double, so a very wide halo takes few of them. */
static ghost_run next_run(pit_boundary boundary, int64_t extent, int64_t halo, int64_t gap) {
  if (boundary == PIT_CLAMP || boundary == PIT_CONSTANT) return (ghost_run){0, halo, 0, 0};
  int64_t skipped = boundary == PIT_REFLECT;
  if (boundary != PIT_PERIODIC && gap == 0)
    return (ghost_run){0, pit_min(halo, extent - skipped), skipped, 1};
  int64_t period = boundary == PIT_PERIODIC ? extent : 2 * (extent - skipped);
  int64_t shift = (extent + gap) / period * period;
  return (ghost_run){gap, pit_min(halo - gap, shift), shift - 1 - gap, -1};
}

/* `known` is what has values so far, but along `axis` it starts at index 0. */
static bool move_of_run(pit_move *move, const pit_halo_job *job, const pit_array *known, int axis,
                        int side, ghost_run run) {
  const int64_t stride = known->stride_bytes[axis], inward = side == 0 ? stride : -stride;
  char *edge = pit_offset(known->data, side * (job->array->shape.at[axis] - 1) * stride);
  pit_array dst = *known;
  dst.shape.at[axis] = run.count;
  pit_array src = dst;
  dst.data = pit_offset(edge, -(run.gap + 1) * inward);
  dst.stride_bytes[axis] = -inward;
  src.data = pit_offset(edge, run.depth * inward);
  src.stride_bytes[axis] = run.step * inward;
  if (job->boundaries[axis][side] == PIT_CONSTANT)
    src = (pit_array){.data = (void *)job->values[axis][side], .dtype = dst.dtype};
  return pit_move_between(move, &dst, &src);
}

/* The sides that take a constant, or else those that copy. */
static pit_status fill_sides(const pit_halo_job *job, const pit_array *known, int axis, bool fills,
                             pit_halo_sink sink) {
  const int64_t extent = job->array->shape.at[axis], halo = job->array->halo[axis];
  for (int64_t gaps[2] = {0, 0};;) {
    pit_move moves[2];
    int count = 0;
    for (int side = 0; side < 2; side++) {
      pit_boundary boundary = job->boundaries[axis][side];
      if (gaps[side] == pit_filled_width(job, axis, side) || (boundary == PIT_CONSTANT) != fills)
        continue;
      ghost_run run = next_run(boundary, extent, halo, gaps[side]);
      gaps[side] += run.count;
      count += move_of_run(&moves[count], job, known, axis, side, run);
    }
    if (count == 0) return PIT_OK;
    PIT_TRY(sink.take(sink.context, moves, count, fills));
  }
}

/* Gives an axis `extent` cells, starting `shift` cells later than before. */
static void move_range(pit_array *known, int axis, int64_t shift, int64_t extent) {
  known->data = pit_offset(known->data, shift * known->stride_bytes[axis]);
  known->shape.at[axis] = extent;
}

pit_status pit_plan_halo_moves(const pit_halo_job *job, pit_halo_sink sink) {
  const pit_array *array = job->array;
  pit_array known = *array;
  for (int axis = 0; axis < array->shape.rank; axis++) {
    int64_t low = pit_filled_width(job, axis, 0), high = pit_filled_width(job, axis, 1);
    move_range(&known, axis, low - array->halo[axis], pit_full_extent(array, axis) - low - high);
  }
  for (int axis = 0; axis < array->shape.rank; axis++) {
    move_range(&known, axis, array->halo[axis] - pit_filled_width(job, axis, 0), 0);
    PIT_TRY(fill_sides(job, &known, axis, false, sink));
    PIT_TRY(fill_sides(job, &known, axis, true, sink));
    move_range(&known, axis, -(int64_t)array->halo[axis], pit_full_extent(array, axis));
  }
  return PIT_OK;
}
