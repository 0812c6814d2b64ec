/* One copy, one fill, and waiting for them. */
#include "array/array.h"
#include "device/device.h"
#include "host/host.h"
#include "ops/constant.h"
#include "ops/run.h"
#include "plan/overlap.h"

#include <ndpitch/copy.h>
#include <string.h>

static pit_status copy(const pit_array *dst, const pit_array *src, pit_stream stream) {
  pit_move move;
  pit_stage stage = {.launches = NULL};
  PIT_TRY(pit_group_of(&stage.group, &move, dst, src));
  return pit_run_stages(&stage, stage.group.count, stream);
}

pit_status pit_copy(const pit_array *dst, const pit_array *src, pit_stream stream) {
  PIT_OPERATION(copy(dst, src, stream));
}

static void convert_value(char *element, pit_dtype dtype, const void *value,
                          pit_dtype value_dtype) {
  if (dtype == value_dtype) {
    memcpy(element, value, (size_t)PIT_DTYPE_BYTES(dtype));
    return;
  }
  const pit_move conversion = {
      element,     value, dtype,
      value_dtype, 1,     {{1, PIT_DTYPE_BYTES(dtype), PIT_DTYPE_BYTES(value_dtype)}}};
  pit_host_move(&conversion, PIT_STORES_CACHED);
}

/* `element` has room for one of the destination's. */
static pit_status fill_through(const pit_array *dst, pit_dtype value_dtype, const void *value,
                               char *element, pit_stream stream) {
  pit_array src = {.data = element, .shape = dst->shape, .dtype = dst->dtype};
  pit_move move;
  if (!pit_move_between(&move, dst, &src)) return PIT_OK;
  PIT_TRY(pit_check_distinct_dst(&move));
  if (dst->space == PIT_PINNED) PIT_TRY(pit_device_wait(stream));

  convert_value(element, dst->dtype, value, value_dtype);
  if (dst->flags & PIT_MAY_BE_CONSTANT) return pit_fill_constant(dst, element, stream);
  if (pit_gpu_works_on(dst)) return pit_device_fill(&move, dst->device, stream);
  if (pit_is_brief_memset(&move))
    memset(move.dst, *element, (size_t)pit_move_count(&move));
  else
    pit_host_move(&move, PIT_STORES_BY_SIZE);
  return PIT_OK;
}

/* The value is copied first, since it may be one of the destination's own elements. */
static pit_status fill(const pit_array *dst, pit_dtype value_dtype, const void *value,
                       pit_stream stream) {
  PIT_TRY(pit_check_writable(dst));
  PIT_TRY(pit_named("value", pit_check_dtype(value_dtype)));
  PIT_REQUIRE(value);
  PIT_TRY(pit_check_conversion(dst->dtype, value_dtype));
  char small[PIT_PATTERN_BYTES];
  size_t element_bytes = (size_t)PIT_DTYPE_BYTES(dst->dtype);
  char *element = element_bytes <= sizeof small ? small : malloc(element_bytes);
  if (!element)
    return pit_fail(PIT_ERROR_MEMORY, "no memory for a value of %zu bytes", element_bytes);
  pit_status status = fill_through(dst, value_dtype, value, element, stream);
  if (element != small) free(element);
  return status;
}

pit_status pit_fill(const pit_array *dst, pit_dtype value_dtype, const void *value,
                    pit_stream stream) {
  PIT_OPERATION(fill(dst, value_dtype, value, stream));
}

pit_status pit_sync(pit_stream stream) { PIT_OPERATION(pit_device_wait(stream)); }
