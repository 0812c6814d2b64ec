/* The way back from a deep copy, whose block kernels may have changed. */
#include "containers/deep.h"
#include "device/device.h"
#include "host/pool.h"

#include <ndpitch/copy.h>

/* A deep copy as it is now, in host memory and with host pointers. */
typedef struct {
  const pit_deep *deep;
  pit_array image, structs; /* Of a block in PIT_HOST, the image holds only the structs. */
  char *block;
} snapshot;

/* Kernels may have written anything, so nothing is followed out of the block. */
static pit_status relocate_member(void *context, const pit_member_place *at) {
  const snapshot *taken = context;
  const pit_pointer_member *member = at->member;
  const char *pointer = pit_member_pointer(at->element, member);
  if (!pointer) return PIT_OK;
  uint64_t size_bytes = (uint64_t)taken->deep->block.shape.at[0];
  uint64_t start_bytes = (uintptr_t)pointer - (uintptr_t)taken->deep->block.data;
  if (start_bytes > size_bytes || start_bytes < (uint64_t)pit_dense_bytes(&taken->structs))
    return pit_fail(PIT_ERROR_RANGE,
                    "expected NULL or a pointer into the copy's contents, found %p",
                    (const void *)pointer);
  pit_set_member_pointer(at->element, member, taken->block + start_bytes);
  int64_t items, room = (int64_t)(size_bytes - start_bytes) / member->item_bytes;
  return pit_member_items(&items, at->element, member, pit_min(room, pit_member_limit(member)));
}

/* The image is the caller's to free. */
static pit_status take_snapshot(snapshot *taken, const pit_deep *src, pit_stream stream) {
  PIT_REQUIRE(src);
  PIT_TRY(pit_check_array(&src->block));
  const bool on_host = src->block.space == PIT_HOST;
  pit_array copied = src->block;
  if (on_host) copied.shape.at[0] = pit_dense_bytes(&src->structs);
  PIT_TRY(pit_alloc_image(&taken->image, copied.shape.at[0]));
  PIT_TRY(pit_copy(&taken->image, &copied, stream));
  taken->deep = src;
  taken->block = on_host ? src->block.data : taken->image.data;
  PIT_TRY(pit_structs_in(&taken->structs, &taken->image, &src->structs));
  return pit_visit_members(&taken->structs, src, relocate_member, taken);
}

static pit_status duplicate(pit_deep *out, pit_space space, const pit_deep *src,
                            pit_stream stream) {
  snapshot taken = {0};
  pit_status status = take_snapshot(&taken, src, stream);
  if (status == PIT_OK)
    status = pit_make_deep(out, space, &taken.structs, &taken.image, src->members,
                           src->member_count, stream);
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
  int64_t number; /* as in pit_member_place */
} parcel;

/* The addresses that some buffers span, one after another. All zero before the first. */
typedef struct {
  _Alignas(64) int64_t low; /* in a cache line of its own */
  int64_t high;
  bool steps_back;
} trail;

/* Everything is listed and checked before any buffer is written. */
typedef struct {
  trail shares[PIT_MOST_SHARES];
  snapshot taken;
  pit_array own, own_copy; /* the caller's structs, dense, and their owner if they were copied */
  const int64_t *capacities;
  pit_array list; /* owns the parcels */
  parcel *parcels;
  int64_t parcel_count;
  bool shares_buffers;
} delivery;

static void extend(trail *known, const trail *next) {
  if (next->high == 0) return;
  known->steps_back |= next->steps_back || next->low < known->high;
  if (known->high == 0) known->low = next->low;
  known->high = next->high;
}

/* Writing there would change contents that are still to be read. */
static pit_status check_outside_copy(const parcel *next, const pit_array *block) {
  int64_t start_bytes = pit_address(next->buffer) - pit_address(block->data);
  if (start_bytes + next->size_bytes <= 0 || start_bytes >= block->shape.at[0] ||
      next->size_bytes == 0 || next->buffer == next->contents)
    return PIT_OK;
  return pit_fail(PIT_ERROR_OVERLAP, "expected a buffer outside the deep copy, found one inside");
}

/* Also gives the snapshot's struct the caller's pointer. */
static pit_status list_parcel(void *context, const pit_member_place *at) {
  delivery *work = context;
  const pit_deep *deep = work->taken.deep;
  const pit_pointer_member *member = at->member;
  const char *own = (char *)work->own.data + (at->element - (char *)work->taken.structs.data);
  char *buffer = pit_member_pointer(own, member);
  const char *contents = pit_member_pointer(at->element, member);
  if (!buffer != !contents)
    return pit_fail(PIT_ERROR_ARGUMENT,
                    "expected NULL on both sides or on neither, found it only in the %s; "
                    "pit_deep_clone takes any change",
                    buffer ? "copy" : "destination");
  int64_t items, room = work->capacities ? work->capacities[member - deep->members] : 0;
  if (room < 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a capacity of 0 or more, found %" PRId64, room);
  if (room == 0) PIT_TRY(pit_member_items(&room, own, member, PIT_MAX_BYTES));
  PIT_TRY(pit_member_items(&items, at->element, member, pit_min(room, PIT_MAX_BYTES)));
  pit_set_member_pointer(at->element, member, buffer);
  parcel *listed = &work->parcels[at->number];
  *listed = (parcel){buffer, contents, items * member->item_bytes, at->number};
  if (items > 0)
    extend(&work->shares[at->share],
           &(trail){pit_address(buffer), pit_address(buffer) + listed->size_bytes, false});
  return deep->block.space == PIT_HOST ? check_outside_copy(listed, &deep->block) : PIT_OK;
}

/* Buffers from one allocator or one block often do. */
static bool follow_each_other(const delivery *work) {
  trail all = {0};
  for (int64_t share = 0; share < pit_share_count(&work->own); share++)
    extend(&all, &work->shares[share]);
  return !all.steps_back;
}

static int by_buffer(const void *first, const void *second) {
  int64_t a = pit_address(((const parcel *)first)->buffer);
  int64_t b = pit_address(((const parcel *)second)->buffer);
  return (a > b) - (a < b);
}

/* Drops the empty parcels. */
static void sort_parcels(delivery *work) {
  int64_t kept = 0;
  for (int64_t next = 0; next < work->parcel_count; next++)
    if (work->parcels[next].size_bytes > 0) work->parcels[kept++] = work->parcels[next];
  work->parcel_count = kept;
  qsort(work->parcels, (size_t)kept, sizeof(parcel), by_buffer);
}

/* Structs that share a buffer must agree on what it holds, or one's change would be lost. */
static pit_status check_agreement(delivery *work) {
  const parcel *farthest = work->parcels;
  for (int64_t number = 1; number < work->parcel_count; number++) {
    const parcel *next = &work->parcels[number];
    int64_t skipped_bytes = pit_address(next->buffer) - pit_address(farthest->buffer);
    int64_t shared_bytes = pit_min(farthest->size_bytes - skipped_bytes, next->size_bytes);
    work->shares_buffers |= shared_bytes > 0;
    if (shared_bytes > 0 &&
        memcmp(farthest->contents + skipped_bytes, next->contents, (size_t)shared_bytes) != 0) {
      pit_set_error("it shares a buffer with another, but their copies now differ; "
                    "pit_deep_clone keeps both");
      pit_name_member(&work->own.shape, work->taken.deep, next->number);
      return PIT_ERROR_OVERLAP;
    }
    if (shared_bytes < next->size_bytes) farthest = next;
  }
  return PIT_OK;
}

/* Contents that are the same are not written, so string literals may stay in place. */
static void write_parcel(const parcel *next, const pit_deep *deep) {
  size_t size_bytes = (size_t)next->size_bytes;
  if (size_bytes == 0) return;
  int difference = deep->members[next->number % deep->member_count].kind == PIT_POINTS_TO_STRING
                       ? strncmp(next->buffer, next->contents, size_bytes)
                       : memcmp(next->buffer, next->contents, size_bytes);
  if (difference != 0) memcpy(next->buffer, next->contents, size_bytes);
}

enum { TASK_PARCELS = 1024 };

static void write_parcels(const void *context, int64_t task) {
  const delivery *work = context;
  int64_t stop = pit_min((task + 1) * TASK_PARCELS, work->parcel_count);
  for (int64_t number = task * TASK_PARCELS; number < stop; number++)
    write_parcel(&work->parcels[number], work->taken.deep);
}

static pit_status read_own_structs(delivery *work, const pit_array *structs, pit_stream stream) {
  PIT_TRY(pit_structs_in(&work->own, structs, structs));
  size_t stride_list_bytes = (size_t)structs->shape.rank * sizeof(int64_t);
  if (structs->space == PIT_HOST &&
      memcmp(work->own.stride_bytes, structs->stride_bytes, stride_list_bytes) == 0)
    return PIT_OK;
  PIT_TRY(pit_alloc_image(&work->own_copy, pit_dense_bytes(structs)));
  PIT_TRY(pit_structs_in(&work->own, &work->own_copy, structs));
  return pit_copy(&work->own, structs, stream);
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
  PIT_TRY(read_own_structs(work, structs, stream));
  work->parcel_count = pit_shape_count(&arrived->shape) * src->member_count;
  PIT_TRY(pit_alloc_image(&work->list, work->parcel_count * (int64_t)sizeof(parcel)));
  work->parcels = work->list.data;
  PIT_TRY(pit_visit_members(arrived, src, list_parcel, work));
  if (!follow_each_other(work)) {
    sort_parcels(work);
    PIT_TRY(check_agreement(work));
  }
  PIT_TRY(pit_copy(structs, arrived, stream));
  if (structs->space == PIT_MANAGED) PIT_TRY(pit_device_wait(stream));
  pit_parallel_for(write_parcels, work, pit_ceil_div(work->parcel_count, TASK_PARCELS),
                   work->shares_buffers ? 1 : pit_get_threads());
  return PIT_OK;
}

static pit_status copy_back(const pit_array *structs, const int64_t *capacities,
                            const pit_deep *src, pit_stream stream) {
  delivery work = {.capacities = capacities};
  pit_status status = deliver(&work, structs, src, stream);
  pit_free(&work.list);
  pit_free(&work.own_copy);
  pit_free(&work.taken.image);
  return status;
}

pit_status pit_deep_copy_back(const pit_array *structs, const int64_t *capacities,
                              const pit_deep *src, pit_stream stream) {
  PIT_OPERATION(copy_back(structs, capacities, src, stream));
}
