#include "plan/surfaces.h"

#include "array/array.h"

#include <string.h>

static int row_axis_of(pit_cuda_array_form form) { return form == PIT_ARRAY_2D ? 0 : 1; }

/* 0 if a row is not one run. */
static int64_t run_bytes_of(const pit_array *view, pit_cuda_array_form form) {
  int64_t run_bytes = PIT_DTYPE_BYTES(view->dtype);
  for (int axis = view->shape.rank - 1; axis > row_axis_of(form); axis--) {
    if (view->shape.at[axis] > 1 && view->stride_bytes[axis] != run_bytes) return 0;
    run_bytes *= view->shape.at[axis];
  }
  return run_bytes;
}

bool pit_has_texel_rows(const pit_array *view, pit_cuda_array_form form) {
  return run_bytes_of(view, form) > 0;
}

static int64_t stride_of(const pit_array *view, int axis) {
  return axis >= 0 && view->shape.at[axis] > 1 ? view->stride_bytes[axis] : 0;
}

/* A brick covers 1 KiB or ends a row, so CUDA's largest arrays have fewer than 2^31 of them. */
void pit_plan_surface_copy(pit_launch *launch, const pit_cuda_array *array, int64_t start,
                           const pit_array *view, bool writes_array) {
  const int row_axis = row_axis_of(array->form);
  const int64_t run_bytes = run_bytes_of(view, array->form), height = view->shape.at[row_axis];
  const int64_t row_stride = stride_of(view, row_axis),
                plane_stride = stride_of(view, row_axis - 1);
  const int64_t stride_bits = row_stride | plane_stride;
  const int64_t grain = (pit_address(view->data) | stride_bits | run_bytes) % 4 == 0 ? 4 : 1;
  const pit_row_parts parts = writes_array ? pit_split_row(NULL, run_bytes)
                                           : pit_largest_parts(view->data, stride_bits, run_bytes);
  const int64_t edge_slots = pit_round_up(parts.edge_bytes / grain, PIT_BRICK_SLOTS);
  const int64_t across =
      pit_ceil_div(edge_slots + parts.body_bytes / PIT_CHUNK_BYTES, PIT_BRICK_SLOTS);
  const int64_t bands = pit_ceil_div(height, PIT_BRICK_ROWS);
  const int64_t bricks = across * bands * (row_axis > 0 ? view->shape.at[0] : 1);
  int64_t low, high;
  pit_array_span(view, &low, &high);
  const pit_surface_arguments arguments = {
      .rows = {.dst = view->data,
               .src_span = {(uintptr_t)(pit_address(view->data) + low),
                            (uintptr_t)(pit_address(view->data) + high)},
               .run_bytes = run_bytes,
               .slots = (uint32_t)bricks,
               .row_slots = pit_radix_of(across),
               .edge_slots = (uint8_t)edge_slots},
      .row_stride = row_stride,
      .plane_stride = plane_stride,
      .surface = {array->surface, array->form},
      .first_row = row_axis == 0 ? (uint32_t)start : 0,
      .first_plane = row_axis == 0 ? 0 : (uint32_t)start,
      .height = (uint32_t)height,
      .bands = pit_radix_of(bands)};
  launch->kernel =
      (writes_array ? PIT_KERNEL_TO_SURFACE_1 : PIT_KERNEL_FROM_SURFACE_1) + (grain == 4);
  launch->blocks = (uint32_t)pit_ceil_div(bricks, PIT_ROWS_THREADS / PIT_BRICK_THREADS);
  launch->threads = PIT_ROWS_THREADS;
  launch->shared_bytes = 0;
  memcpy(&launch->arguments, &arguments, sizeof arguments);
}

void pit_plan_surface_zeros(pit_launch *launch, const pit_cuda_array *array) {
  pit_array nothing = {.shape = array->shape, .dtype = array->dtype};
  (void)pit_set_c_strides(&nothing, 0); /* The shape has been checked. */
  pit_plan_surface_copy(launch, array, 0, &nothing, true);
}
