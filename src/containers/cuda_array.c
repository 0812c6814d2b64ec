/* cudaArrays, and copies between those and views. */
#include "containers/texels.h"
#include "plan/limits.h"
#include "plan/surfaces.h"
#include "plan/whole_dst.h"

#include <ndpitch/copy.h>
#include <ndpitch/views.h>

static int dimensions_of(pit_cuda_array_form form) { return form == PIT_ARRAY_2D ? 2 : 3; }

static pit_status allocate(pit_cuda_array *out, pit_cuda_array_form form, pit_dtype dtype,
                           const pit_dims *shape) {
  PIT_REQUIRE(out);
  if (form < PIT_ARRAY_2D || form > PIT_ARRAY_LAYERED)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a PIT_ARRAY_ form, found %d", form);
  pit_texels texels;
  pit_block block = {.space = PIT_DEVICE};
  PIT_TRY(pit_texels_of(&texels, dtype, shape, dimensions_of(form)));
  PIT_TRY(pit_device_make_array(&block, &texels, form == PIT_ARRAY_LAYERED));
  pit_cuda_array array = {block.memory, block.surface, *shape, dtype, form, block.device, 0};
  pit_status status = pit_device_zero_array(&array);
  if (status != PIT_OK) return pit_first_failure(status, pit_device_destroy_array(&block));
  PIT_TRY(pit_keep_object(&array.allocation, &block, pit_device_destroy_array));
  *out = array;
  return PIT_OK;
}

pit_status pit_cuda_array_alloc(pit_cuda_array *out, pit_cuda_array_form form, pit_dtype dtype,
                                pit_dims shape) {
  return pit_named(__func__, allocate(out, form, dtype, &shape));
}

static pit_status free_array(pit_cuda_array *array) {
  PIT_REQUIRE(array);
  pit_status status = pit_discard_object(&array->allocation, pit_device_destroy_array);
  if (array->allocation == 0) *array = (pit_cuda_array){0};
  return status;
}

pit_status pit_cuda_array_free(pit_cuda_array *array) {
  return pit_named(__func__, free_array(array));
}

pit_status pit_check_cuda_array(pit_texels *texels, const pit_cuda_array *array) {
  PIT_REQUIRE(array);
  if (!array->handle)
    return pit_fail(PIT_ERROR_ARGUMENT, "the cudaArray is zeroed: it was freed, or never made");
  PIT_TRY(pit_registry_check(array->allocation));
  return pit_texels_of(texels, array->dtype, &array->shape, dimensions_of(array->form));
}

typedef struct {
  const pit_cuda_array *array;
  bool writes_array;
  pit_stream stream;
} transfer;

/* The slab that starts at `start` of axis 0, and rows of the array's dtype on its GPU. */
static pit_status copy_rows(const transfer *work, int64_t start, const pit_array *rows) {
  pit_launch launch;
  pit_plan_surface_copy(&launch, work->array, start, rows, work->writes_array);
  return pit_device_launch(&launch, 1, work->array->device, work->stream);
}

/* pit_copy does the rest, a slab at a time. */
static pit_status copy_slabs(const transfer *work, const pit_array *view,
                             const pit_array *scratch) {
  int64_t extent = view->shape.at[0], step = scratch->shape.at[0];
  for (int64_t start = 0; start < extent; start += step) {
    int64_t count = pit_min(step, extent - start);
    pit_array part, staged;
    PIT_TRY(pit_slice(&part, view, 0, start, start + count, 1));
    PIT_TRY(pit_slice(&staged, scratch, 0, 0, count, 1));
    if (work->writes_array) PIT_TRY(pit_copy(&staged, &part, work->stream));
    PIT_TRY(copy_rows(work, start, &staged));
    if (!work->writes_array) PIT_TRY(pit_copy(&part, &staged, work->stream));
  }
  return PIT_OK;
}

static pit_status copy_through_scratch(const transfer *work, const pit_array *view) {
  pit_array scratch = {.shape = view->shape,
                       .dtype = work->array->dtype,
                       .space = PIT_DEVICE,
                       .device = work->array->device};
  PIT_TRY(pit_set_c_strides(&scratch, 0));
  int64_t fitting = pit_max(pit_limits.scratch_piece_bytes / scratch.stride_bytes[0], 1);
  if (fitting > PIT_BRICK_ROWS) fitting -= fitting % PIT_BRICK_ROWS;
  scratch.shape.at[0] = pit_min(scratch.shape.at[0], fitting);
  char *memory;
  PIT_TRY(pit_scratch_take(&memory, scratch.shape.at[0] * scratch.stride_bytes[0], scratch.device,
                           work->stream));
  scratch.data = memory;
  pit_status status = copy_slabs(work, view, &scratch);
  return pit_first_failure(status, pit_scratch_return(memory, scratch.device, work->stream));
}

static pit_status copy(const pit_cuda_array *array, const pit_array *view, bool writes_array,
                       pit_stream stream) {
  pit_texels texels;
  PIT_TRY(pit_check_cuda_array(&texels, array));
  PIT_TRY(writes_array ? pit_check_array(view) : pit_check_whole_dst(view));
  PIT_TRY(pit_check_same_shape(&(pit_array){.shape = array->shape}, view));
  if (writes_array)
    PIT_TRY(pit_check_conversion(array->dtype, view->dtype));
  else
    PIT_TRY(pit_check_conversion(view->dtype, array->dtype));
  if (view->space == PIT_HOST)
    PIT_TRY(pit_device_refuse_capture(stream, "a copy to or from PIT_HOST memory"));

  const transfer work = {array, writes_array, stream};
  const bool direct = pit_gpu_works_on(view) && view->device == array->device &&
                      view->dtype == array->dtype && pit_has_texel_rows(view, array->form) &&
                      (writes_array || !(view->flags & PIT_MAY_BE_CONSTANT));
  return direct ? copy_rows(&work, 0, view) : copy_through_scratch(&work, view);
}

pit_status pit_copy_to_cuda_array(const pit_cuda_array *dst, const pit_array *src,
                                  pit_stream stream) {
  PIT_OPERATION(copy(dst, src, true, stream));
}

pit_status pit_copy_from_cuda_array(const pit_array *dst, const pit_cuda_array *src,
                                    pit_stream stream) {
  PIT_OPERATION(copy(src, dst, false, stream));
}
