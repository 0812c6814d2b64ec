/* The way back from a deep copy, whose block kernels may have changed. */
#include "containers/deep.h"
#include "device/device.h"
#include "host/pool.h"

#include <ndpitch/copy.h>

/* A deep copy as it is now, in host memory and with host pointers. */
typedef struct {
  const pit_deep *deep;
  pit_array image, structs;
} snapshot;

/* Kernels may have written anything, so nothing is followed out of the block. */
static pit_status relocate_member(void *context, int64_t share, char *element,
                                  const pit_pointer_member *member) {
  (void)share;
  const snapshot *taken = context;
  const char *pointer = pit_member_pointer(element, member);
  if (!pointer) return PIT_OK;
  uint64_t size_bytes = (uint64_t)taken->image.shape.at[0];
  uint64_t start_bytes = (uintptr_t)pointer - (uintptr_t)taken->deep->block.data;
  if (start_bytes > size_bytes || start_bytes < (uint64_t)pit_dense_bytes(&taken->structs))
    return pit_fail(PIT_ERROR_RANGE,
                    "expected NULL or a pointer into the copy's contents, found %p",
                    (const void *)pointer);
  pit_set_member_pointer(element, member, (char *)taken->image.data + start_bytes);
  int64_t items, room = (int64_t)(size_bytes - start_bytes) / member->item_bytes;
  return pit_member_items(&items, element, member, pit_min(room, pit_member_limit(member)));
}

/* The image is the caller's to free. */
static pit_status take_snapshot(snapshot *taken, const pit_deep *src, pit_stream stream) {
  PIT_REQUIRE(src);
  PIT_TRY(pit_check_array(&src->block));
  taken->deep = src;
  PIT_TRY(pit_alloc_image(&taken->image, src->block.shape.at[0]));
  PIT_TRY(pit_copy(&taken->image, &src->block, stream));
  PIT_TRY(pit_structs_in(&taken->structs, &taken->image, &src->structs));
  return pit_visit_members(&taken->structs, src->members, src->member_count, relocate_member,
                           taken);
}

static pit_status duplicate(pit_deep *out, pit_space space, const pit_deep *src,
                            pit_stream stream) {
  snapshot taken = {0};
  pit_status status = take_snapshot(&taken, src, stream);
  if (status == PIT_OK)
    status = pit_make_deep(out, space, &taken.structs, src->members, src->member_count, stream);
  pit_free(&taken.image);
  return status;
}

pit_status pit_deep_clone(pit_deep *out, pit_space space, const pit_deep *src, pit_stream stream) {
  PIT_OPERATION(duplicate(out, space, src, stream));
}

/* Contents that are bound for one of the caller's buffers. */
typedef struct {
  char *buffer;
  const char *contents;
  int64_t size_bytes;
  const char *element;
  const pit_pointer_member *member;
} parcel;

/* Everything is listed and checked before any buffer is written. */
typedef struct {
  snapshot taken;
  pit_array own, own_copy; /* the caller's structs, dense, and their owner if they were copied */
  const int64_t *capacities;
  parcel *parcels;
  size_t parcel_count;
  bool shares_buffers;
} delivery;

/* Also gives the snapshot's struct the caller's pointer. */
static pit_status list_parcel(void *context, int64_t share, char *element,
                              const pit_pointer_member *member) {
  (void)share;
  const delivery *work = context;
  const pit_deep *deep = work->taken.deep;
  int64_t offset_bytes = element - (char *)work->taken.structs.data;
  const char *own = (char *)work->own.data + offset_bytes;
  char *buffer = pit_member_pointer(own, member), *contents = pit_member_pointer(element, member);
  if (!buffer != !contents)
    return pit_fail(PIT_ERROR_ARGUMENT,
                    "expected NULL on both sides or on neither, found it only in the %s; "
                    "pit_deep_clone takes any change",
                    buffer ? "copy" : "destination");
  int64_t items, room = work->capacities ? work->capacities[member - deep->members] : 0;
  if (room < 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a capacity of 0 or more, found %" PRId64, room);
  if (room == 0) PIT_TRY(pit_member_items(&room, own, member, PIT_MAX_BYTES));
  PIT_TRY(pit_member_items(&items, element, member, pit_min(room, PIT_MAX_BYTES)));
  pit_set_member_pointer(element, member, buffer);
  int64_t number = offset_bytes / PIT_DTYPE_BYTES(work->own.dtype) * deep->member_count;
  work->parcels[number + (member - deep->members)] =
      (parcel){buffer, contents, items * member->item_bytes, element, member};
  return PIT_OK;
}

static int by_buffer(const void *first, const void *second) {
  int64_t a = pit_address(((const parcel *)first)->buffer);
  int64_t b = pit_address(((const parcel *)second)->buffer);
  return (a > b) - (a < b);
}

/* Drops the empty parcels. Buffers from one allocator or one block are often in order already. */
static void sort_parcels(delivery *work, int64_t listed) {
  bool sorted = true;
  parcel *kept = work->parcels;
  for (const parcel *next = work->parcels; next < work->parcels + listed; next++) {
    if (next->size_bytes == 0) continue;
    sorted = sorted && (kept == work->parcels || by_buffer(kept - 1, next) <= 0);
    if (kept != next) *kept = *next;
    kept++;
  }
  work->parcel_count = (size_t)(kept - work->parcels);
  if (!sorted) qsort(work->parcels, work->parcel_count, sizeof(parcel), by_buffer);
}

/* Structs that share a buffer must agree on what it holds, or one's change would be lost. */
static pit_status check_agreement(delivery *work) {
  const parcel *farthest = work->parcels;
  for (size_t number = 1; number < work->parcel_count; number++) {
    const parcel *next = &work->parcels[number];
    int64_t skipped_bytes = pit_address(next->buffer) - pit_address(farthest->buffer);
    int64_t shared_bytes = pit_min(farthest->size_bytes - skipped_bytes, next->size_bytes);
    work->shares_buffers |= shared_bytes > 0;
    if (shared_bytes > 0 &&
        memcmp(farthest->contents + skipped_bytes, next->contents, (size_t)shared_bytes) != 0) {
      pit_set_error("it shares a buffer with another, but their copies now differ; "
                    "pit_deep_clone keeps both");
      pit_name_member(&work->taken.structs, next->element, next->member);
      return PIT_ERROR_OVERLAP;
    }
    if (shared_bytes < next->size_bytes) farthest = next;
  }
  return PIT_OK;
}

/* Contents that are the same are not written, so string literals may stay in place. */
static void write_parcel(const parcel *next) {
  size_t size_bytes = (size_t)next->size_bytes;
  int difference = next->member->kind == PIT_POINTS_TO_STRING
                       ? strncmp(next->buffer, next->contents, size_bytes)
                       : memcmp(next->buffer, next->contents, size_bytes);
  if (difference != 0) memcpy(next->buffer, next->contents, size_bytes);
}

enum { TASK_PARCELS = 1024 };

static void write_parcels(const void *context, int64_t task) {
  const delivery *work = context;
  int64_t stop = pit_min((task + 1) * TASK_PARCELS, (int64_t)work->parcel_count);
  for (int64_t number = task * TASK_PARCELS; number < stop; number++)
    write_parcel(&work->parcels[number]);
}

static pit_status check_destination(const pit_array *structs, const pit_array *arrived) {
  PIT_TRY(pit_check_same_dtype(arrived->dtype, structs->dtype));
  pit_move move;
  pit_group group;
  return pit_group_of(&group, &move, structs, arrived);
}

static pit_status deliver(delivery *work, const pit_array *structs, const pit_deep *src,
                          pit_stream stream) {
  PIT_TRY(pit_check_cpu_reads(structs));
  PIT_TRY(take_snapshot(&work->taken, src, stream));
  const pit_array *arrived = &work->taken.structs;
  PIT_TRY(check_destination(structs, arrived));
  PIT_TRY(pit_make_dense(&work->own, &work->own_copy, structs, stream));
  int64_t most_parcels = pit_shape_count(&arrived->shape) * src->member_count;
  work->parcels = reallocarray(NULL, (size_t)most_parcels + 1, sizeof(parcel));
  if (!work->parcels)
    return pit_fail(PIT_ERROR_MEMORY, "no memory to list %" PRId64 " buffers", most_parcels);
  PIT_TRY(pit_visit_members(arrived, src->members, src->member_count, list_parcel, work));
  sort_parcels(work, most_parcels);
  PIT_TRY(check_agreement(work));
  PIT_TRY(pit_copy(structs, arrived, stream));
  if (structs->space == PIT_MANAGED) PIT_TRY(pit_device_wait(stream));
  pit_parallel_for(write_parcels, work, pit_ceil_div((int64_t)work->parcel_count, TASK_PARCELS),
                   work->shares_buffers ? 1 : pit_get_threads());
  return PIT_OK;
}

static pit_status copy_back(const pit_array *structs, const int64_t *capacities,
                            const pit_deep *src, pit_stream stream) {
  delivery work = {.capacities = capacities};
  pit_status status = deliver(&work, structs, src, stream);
  free(work.parcels);
  pit_free(&work.own_copy);
  pit_free(&work.taken.image);
  return status;
}

pit_status pit_deep_copy_back(const pit_array *structs, const int64_t *capacities,
                              const pit_deep *src, pit_stream stream) {
  PIT_OPERATION(copy_back(structs, capacities, src, stream));
}
