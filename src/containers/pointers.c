/* Tables of typed views. Entries are bound in scratch memory, so a failure leaves no half table. */
#include "array/array.h"
#include "device/device.h"

#include <ndpitch/copy.h>
#include <ndpitch/pointers.h>

/* `*bound` owns the views, also after a failure. */
static pit_status bind_each(pit_array *bound, const pit_binder *binder, const pit_array *arrays,
                            int64_t count) {
  if (count < 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a count of 0 or more, found %" PRId64, count);
  if (count > 0) PIT_REQUIRE(arrays);
  PIT_TRY(pit_alloc(bound, PIT_HOST, PIT_OPAQUE(binder->view_bytes), PIT_DIMS(count), NULL));
  for (int64_t entry = 0; entry < count; entry++) {
    pit_status status =
        binder->bind(pit_offset(bound->data, entry * (int64_t)binder->view_bytes), binder->dtype,
                     binder->alignment_bytes, binder->is_mutable, &arrays[entry]);
    if (status == PIT_OK) continue;
    pit_prefix_error("array %" PRId64, entry);
    return status;
  }
  return PIT_OK;
}

/* Only kernels can read a table in device memory. */
static pit_status check_reach(pit_space space, const pit_array *arrays, int64_t count) {
  for (int64_t entry = 0; entry < count && space == PIT_DEVICE; entry++)
    if (arrays[entry].space == PIT_HOST && pit_shape_count(&arrays[entry].shape) > 0)
      return pit_fail(PIT_ERROR_SPACE,
                      "array %" PRId64 ": expected memory that kernels reach, found host memory",
                      entry);
  return PIT_OK;
}

static pit_status place(pit_array *table, pit_space space, const pit_array *bound,
                        pit_stream stream) {
  if (space != PIT_HOST) PIT_TRY(pit_device_refuse_capture(stream, "making a pointer table"));
  pit_array made;
  PIT_TRY(
      pit_alloc(&made, space, bound->dtype, bound->shape, &(pit_alloc_options){.skip_zeroing = 1}));
  pit_status status = pit_copy(&made, bound, stream);
  if (status == PIT_OK)
    *table = made;
  else
    pit_discard(&made);
  return status;
}

static pit_status make_table(pit_array *table, void *views, const pit_binder *binder,
                             pit_space space, const pit_array *arrays, int64_t count,
                             pit_stream stream) {
  PIT_REQUIRE(table);
  PIT_REQUIRE(views);
  pit_array bound = {0};
  pit_status status = bind_each(&bound, binder, arrays, count);
  if (status == PIT_OK) status = check_reach(space, arrays, count);
  if (status == PIT_OK) status = place(table, space, &bound, stream);
  if (status == PIT_OK) memcpy(views, &table->data, sizeof table->data);
  pit_free(&bound);
  return status;
}

pit_status pit_pointer_table(pit_array *table, void *views, pit_binder binder, pit_space space,
                             const pit_array *arrays, int64_t count, pit_stream stream) {
  PIT_OPERATION(make_table(table, views, &binder, space, arrays, count, stream));
}

static pit_status fill_table(int64_t *length, void *views, int64_t capacity,
                             const pit_binder *binder, const pit_array *arrays, int64_t count) {
  PIT_REQUIRE(length);
  if (count > capacity)
    return pit_fail(PIT_ERROR_OVERFLOW,
                    "expected at most the table's %" PRId64 " arrays, found %" PRId64
                    "; PIT_POINTER_TABLE takes any number",
                    capacity, count);
  pit_array bound = {0};
  pit_status status = bind_each(&bound, binder, arrays, count);
  if (status == PIT_OK) {
    memset(views, 0, (size_t)capacity * binder->view_bytes);
    if (bound.data) memcpy(views, bound.data, (size_t)count * binder->view_bytes);
    *length = count;
  }
  pit_free(&bound);
  return status;
}

pit_status pit_bind_table(int64_t *length, void *views, int64_t capacity, pit_binder binder,
                          const pit_array *arrays, int64_t count) {
  return pit_named("PIT_BIND_TABLE", fill_table(length, views, capacity, &binder, arrays, count));
}
