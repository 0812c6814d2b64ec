/* Makes a sweep: numbers its lines, and checks and describes its arrays. */
#include "plan/sweep.h"
#include "array/array.h"
#include "array/bind.h"
#include "array/registry.h"
#include "plan/overlap.h"

#include <ndpitch/sweep.h>

/* By rising stride, so that neighbouring lines are neighbours in memory. Broadcast axes go last. */
static void order_other_axes(pit_sweep *sweep, const pit_array *like) {
  uint64_t key[PIT_MAX_RANK];
  int count = 0;
  for (int axis = sweep->rank - 1; axis >= 0; axis--) {
    if (axis == sweep->axis) continue;
    key[axis] = like->shape.at[axis] > 1 ? (uint64_t)pit_abs(like->stride_bytes[axis]) - 1 : 0;
    int place = count++;
    for (; place > 0 && key[sweep->other_axis[place - 1]] > key[axis]; place--)
      sweep->other_axis[place] = sweep->other_axis[place - 1];
    sweep->other_axis[place] = axis;
  }
}

static pit_status check_extents(const pit_array *like, int swept_axis) {
  for (int axis = 0; axis < like->shape.rank; axis++)
    if (pit_full_extent(like, axis) > INT32_MAX)
      return pit_fail(PIT_ERROR_OVERFLOW, "axis %d: expected an extent below 2^31, found %" PRId64,
                      axis, pit_full_extent(like, axis));
  int64_t lines = pit_shape_count(&like->shape) / pit_max(like->shape.at[swept_axis], 1);
  if (lines <= INT32_MAX) return PIT_OK;
  return pit_fail(PIT_ERROR_OVERFLOW, "expected fewer than 2^31 lines, found %" PRId64, lines);
}

static pit_status sweep_along(pit_sweep *out, const pit_array *like, int axis) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_array(like));
  PIT_TRY(pit_check_axis(like, axis));
  PIT_TRY(check_extents(like, axis));
  *out = (pit_sweep){.rank = like->shape.rank, .axis = axis};
  out->length = (int32_t)like->shape.at[axis];
  out->lines = pit_shape_count(&like->shape) > 0;
  out->faster_lines[axis] = out->indices[axis] = pit_divisor32_of(1);
  order_other_axes(out, like);
  for (int place = 0; place < out->rank - 1; place++) {
    int other = out->other_axis[place];
    out->indices[other] = pit_divisor32_of((int32_t)like->shape.at[other]);
    /* An empty axis keeps its true extent, for comparing shapes. */
    out->indices[other].value = (uint32_t)like->shape.at[other];
    out->faster_lines[other] = pit_divisor32_of((int32_t)out->lines);
    out->lines *= out->indices[other].value;
  }
  pit_plan_sweep(out);
  return PIT_OK;
}

pit_status pit_sweep_along(pit_sweep *out, const pit_array *like, int axis) {
  return pit_named(__func__, sweep_along(out, like, axis));
}

static pit_dims shape_of(const pit_sweep *sweep) {
  pit_dims shape = {.rank = sweep->rank};
  for (int axis = 0; axis < sweep->rank; axis++)
    shape.at[axis] = axis == sweep->axis ? sweep->length : (int64_t)sweep->indices[axis].value;
  return shape;
}

static void merge_other_axes(pit_sweep_array *lines, const pit_sweep *sweep,
                             const pit_array *array) {
  for (int place = 0; place < sweep->rank - 1 && sweep->lines > 0; place++) {
    int axis = sweep->other_axis[place], last = lines->radix_count - 1;
    int64_t extent = array->shape.at[axis], stride_bytes = array->stride_bytes[axis];
    if (extent == 1) continue;
    if (last >= 0 && stride_bytes == lines->stride_bytes[last] * lines->radix[last].value)
      extent *= lines->radix[last].value;
    else
      lines->stride_bytes[last = lines->radix_count++] = stride_bytes;
    lines->radix[last] = pit_divisor32_of((int32_t)extent);
  }
}

/* The spare padding after each of a view's rows: none unless they are its allocation's rows. */
static int64_t spare_bytes(const pit_array *view) {
  pit_block block;
  pit_allocation whole;
  if (view->allocation == 0 || pit_registry_find(&block, view->allocation) != PIT_OK ||
      block.spare_bytes == 0 || pit_registry_read(&whole, view->allocation) != PIT_OK)
    return 0;
  const int64_t pitch_bytes = whole.layout.pitch_bytes;
  const int64_t element_bytes = PIT_DTYPE_BYTES(view->dtype);
  int64_t row_bytes = 0;
  for (int axis = 0; axis < view->shape.rank; axis++) {
    if (view->shape.at[axis] == 1 || view->stride_bytes[axis] % pitch_bytes == 0) continue;
    if (view->stride_bytes[axis] != element_bytes || row_bytes > 0) return 0;
    row_bytes = view->shape.at[axis] * element_bytes;
  }
  const int64_t start_bytes = pit_address(view->data) - pit_address(whole.layout.array.data);
  return row_bytes == block.row_bytes && start_bytes % pitch_bytes == 0 ? block.spare_bytes : 0;
}

static pit_sweep_array describe_lines(const pit_sweep *sweep, const pit_array *array, int access) {
  pit_sweep_array lines = {.data = array->data, .access = access};
  lines.element_bytes = (int32_t)PIT_DTYPE_BYTES(array->dtype);
  lines.halo = access & PIT_LINES_READ ? array->halo[sweep->axis] : 0;
  lines.span = (uint32_t)(sweep->length + 2 * lines.halo);
  lines.step_bytes = lines.span > 1 ? array->stride_bytes[sweep->axis] : 0;
  lines.is_along_pitch = pit_abs(lines.step_bytes) == lines.element_bytes;
  merge_other_axes(&lines, sweep, array);
  const int64_t fastest_bytes = lines.is_along_pitch ? lines.step_bytes : lines.stride_bytes[0];
  if (access == PIT_LINES_WRITTEN && fastest_bytes > 0 && fastest_bytes == lines.element_bytes)
    lines.spare = (uint32_t)(spare_bytes(array) / fastest_bytes);
  if (lines.is_along_pitch) lines.span += lines.spare;
  return lines;
}

/* The bytes of all lines with their halos, as both sides of a move. There is at least one line. */
static pit_move footprint(const pit_sweep_array *lines) {
  pit_array cells = {.shape = PIT_DIMS(lines->span), .stride_bytes = {lines->step_bytes}};
  cells.data = lines->data - lines->halo * lines->step_bytes;
  cells.dtype = PIT_OPAQUE(lines->element_bytes);
  for (int place = 0; place < lines->radix_count; place++) {
    cells.shape.at[cells.shape.rank] = lines->radix[place].value;
    cells.stride_bytes[cells.shape.rank++] = lines->stride_bytes[place];
  }
  pit_move move;
  pit_move_between(&move, &cells, &cells);
  return move;
}

/* Staged lines are copies, so a write would reach another array's elements late or never. */
static pit_status check_apart(const pit_sweep *sweep, const pit_sweep_array *added) {
  pit_move cells = footprint(added);
  if (added->access & PIT_LINES_WRITTEN) PIT_TRY(pit_check_distinct_dst(&cells));
  for (int slot = 0; slot < sweep->array_count; slot++) {
    if (!((added->access | sweep->arrays[slot].access) & PIT_LINES_WRITTEN)) continue;
    pit_move earlier = footprint(&sweep->arrays[slot]);
    if (pit_sides_may_meet(&cells, PIT_DST, &earlier, PIT_DST))
      return pit_fail(PIT_ERROR_OVERLAP,
                      "the array overlaps the sweep's array %d, and one of them is written; "
                      "to work in place, bind it once",
                      slot);
  }
  return PIT_OK;
}

static pit_status bind_lines(void *handle, pit_view_type type, int access, pit_sweep *sweep,
                             const pit_array *array) {
  PIT_REQUIRE(sweep);
  if (sweep->rank < 1 || sweep->rank > PIT_MAX_RANK)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a sweep from pit_sweep_along");
  if (sweep->array_count >= PIT_SWEEP_MAX_ARRAYS)
    return pit_fail(PIT_ERROR_OVERFLOW, "expected at most %d arrays in a sweep, found one more",
                    PIT_SWEEP_MAX_ARRAYS);
  type.rank = sweep->rank;
  PIT_TRY(pit_check_view(handle, type, array));
  PIT_TRY(pit_check_same_shape(&(pit_array){.shape = shape_of(sweep)}, array));
  PIT_TRY(check_extents(array, sweep->axis));
  pit_sweep_array added = describe_lines(sweep, array, access);
  if (sweep->lines > 0) PIT_TRY(check_apart(sweep, &added));
  memcpy(handle, &(pit_u8_lines){.slot = sweep->array_count}, sizeof(pit_u8_lines));
  sweep->arrays[sweep->array_count++] = added;
  pit_plan_sweep(sweep);
  return PIT_OK;
}

pit_status pit_sweep_bind(void *lines, pit_dtype dtype, int alignment_bytes, int access,
                          pit_sweep *sweep, const pit_array *array) {
  pit_view_type type = {0, dtype, alignment_bytes, (access & PIT_LINES_WRITTEN) != 0};
  return pit_named("PIT_BIND_LINES", bind_lines(lines, type, access, sweep, array));
}
