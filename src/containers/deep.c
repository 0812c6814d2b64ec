/* Deep copies. The block is built or checked as an image in host memory, and moves in one copy. */
#include "containers/members.h"
#include "device/device.h"

#include <ndpitch/copy.h>

enum { BLOCK_ALIGNMENT = 256 };

static const pit_alloc_options unzeroed_block = {.alignment_bytes = BLOCK_ALIGNMENT,
                                                 .skip_zeroing = 1};

/* Structs like those of `model`, dense at the start of `block`. */
static pit_status structs_in(pit_array *structs, const pit_array *block, const pit_array *model) {
  *structs = (pit_array){.data = block->data,
                         .shape = model->shape,
                         .dtype = model->dtype,
                         .space = block->space,
                         .device = block->device,
                         .allocation = block->allocation};
  return pit_set_c_strides(structs, 0);
}

static int64_t dense_bytes(const pit_array *structs) {
  return pit_shape_count(&structs->shape) * PIT_DTYPE_BYTES(structs->dtype);
}

static pit_status check_cpu_reads(const pit_array *structs) {
  PIT_TRY(pit_check_array(structs));
  if (structs->space != PIT_DEVICE) return PIT_OK;
  return pit_fail(PIT_ERROR_SPACE, "expected structs that the CPU can read, found device memory; "
                                   "pit_deep_clone copies from there");
}

/* `*dense` is the structs themselves if it can be, and otherwise a copy that `*owner` owns. */
static pit_status make_dense(pit_array *dense, pit_array *owner, const pit_array *structs,
                             pit_stream stream) {
  PIT_TRY(structs_in(dense, structs, structs));
  size_t stride_list_bytes = (size_t)structs->shape.rank * sizeof(int64_t);
  if (structs->space == PIT_HOST &&
      memcmp(dense->stride_bytes, structs->stride_bytes, stride_list_bytes) == 0)
    return PIT_OK;
  PIT_TRY(pit_alloc(owner, PIT_HOST, PIT_U8, PIT_DIMS(dense_bytes(structs)), &unzeroed_block));
  PIT_TRY(structs_in(dense, owner, structs));
  return pit_copy(dense, structs, stream);
}

/* ---- There ---- */

/* One pass measures the block, and a second with an image fills it. */
typedef struct {
  int64_t used_bytes;
  char *image, *block;
} packing;

static pit_status pack_member(void *context, char *element, const pit_pointer_member *member) {
  packing *work = context;
  const char *contents = pit_member_pointer(element, member);
  if (!contents) return PIT_OK;
  int64_t items;
  PIT_TRY(pit_member_items(&items, element, member, pit_member_limit(member)));
  int64_t alignment_bytes = pit_alignment(member->item_bytes, BLOCK_ALIGNMENT);
  int64_t start_bytes = (work->used_bytes + alignment_bytes - 1) & -alignment_bytes;
  work->used_bytes = start_bytes + pit_max(items, member->capacity) * member->item_bytes;
  if (work->used_bytes > PIT_MAX_BYTES)
    return pit_fail(PIT_ERROR_OVERFLOW, "the copy passes the limit of %" PRId64 " bytes",
                    PIT_MAX_BYTES);
  if (!work->image) return PIT_OK;
  memcpy(work->image + start_bytes, contents, (size_t)(items * member->item_bytes));
  pit_set_member_pointer(element, member, work->block + start_bytes);
  return PIT_OK;
}

/* `made` has its members. Its block and `*image` are the caller's to free. */
static pit_status pack(pit_deep *made, pit_array *image, pit_space space, const pit_array *dense,
                       pit_stream stream) {
  packing work = {.used_bytes = dense_bytes(dense)};
  PIT_TRY(pit_visit_members(dense, made->members, made->member_count, pack_member, &work));
  pit_dims size = PIT_DIMS(work.used_bytes);
  pit_alloc_options options = {.alignment_bytes = BLOCK_ALIGNMENT,
                               .skip_zeroing = space != PIT_HOST};
  PIT_TRY(pit_alloc(&made->block, space, PIT_U8, size, &options));
  PIT_TRY(structs_in(&made->structs, &made->block, dense));
  if (space != PIT_HOST) PIT_TRY(pit_alloc(image, PIT_HOST, PIT_U8, size, NULL));

  const pit_array *on_host = space == PIT_HOST ? &made->block : image;
  pit_array structs;
  PIT_TRY(structs_in(&structs, on_host, dense));
  PIT_TRY(pit_copy(&structs, dense, stream));
  work = (packing){dense_bytes(dense), on_host->data, made->block.data};
  PIT_TRY(pit_visit_members(&structs, made->members, made->member_count, pack_member, &work));
  return pit_copy(&made->block, on_host, stream);
}

static pit_status copy(pit_deep *out, pit_space space, const pit_array *structs,
                       const pit_pointer_member *members, int member_count, pit_stream stream) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_space(space));
  PIT_TRY(check_cpu_reads(structs));
  PIT_TRY(pit_check_members(members, member_count, PIT_DTYPE_BYTES(structs->dtype)));
  if (space != PIT_HOST) PIT_TRY(pit_device_refuse_capture(stream, "a deep copy"));
  pit_deep made = {.member_count = member_count};
  for (int member = 0; member < member_count; member++) made.members[member] = members[member];

  pit_array dense, dense_owner = {0}, image = {0};
  pit_status status = make_dense(&dense, &dense_owner, structs, stream);
  if (status == PIT_OK) status = pack(&made, &image, space, &dense, stream);
  if (status == PIT_OK)
    *out = made;
  else
    pit_free(&made.block);
  pit_free(&image);
  pit_free(&dense_owner);
  return status;
}

pit_status pit_deep_copy(pit_deep *out, pit_space space, const pit_array *structs,
                         const pit_pointer_member *members, int member_count, pit_stream stream) {
  PIT_OPERATION(copy(out, space, structs, members, member_count, stream));
}

static pit_status release(pit_deep *deep) {
  PIT_REQUIRE(deep);
  PIT_TRY(pit_free(&deep->block));
  *deep = (pit_deep){0};
  return PIT_OK;
}

pit_status pit_deep_free(pit_deep *deep) { return pit_named(__func__, release(deep)); }

/* ---- And back ---- */

/* A deep copy as it is now, in host memory and with host pointers. */
typedef struct {
  const pit_deep *deep;
  pit_array image, structs;
} snapshot;

/* Kernels may have written anything, so nothing is followed out of the block. */
static pit_status relocate_member(void *context, char *element, const pit_pointer_member *member) {
  const snapshot *taken = context;
  const char *pointer = pit_member_pointer(element, member);
  if (!pointer) return PIT_OK;
  uint64_t size_bytes = (uint64_t)taken->image.shape.at[0];
  uint64_t start_bytes = (uintptr_t)pointer - (uintptr_t)taken->deep->block.data;
  if (start_bytes > size_bytes || start_bytes < (uint64_t)dense_bytes(&taken->structs))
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
  PIT_TRY(pit_alloc(&taken->image, PIT_HOST, PIT_U8, src->block.shape, &unzeroed_block));
  PIT_TRY(pit_copy(&taken->image, &src->block, stream));
  PIT_TRY(structs_in(&taken->structs, &taken->image, &src->structs));
  return pit_visit_members(&taken->structs, src->members, src->member_count, relocate_member,
                           taken);
}

static pit_status duplicate(pit_deep *out, pit_space space, const pit_deep *src,
                            pit_stream stream) {
  snapshot taken = {0};
  pit_status status = take_snapshot(&taken, src, stream);
  if (status == PIT_OK)
    status = copy(out, space, &taken.structs, src->members, src->member_count, stream);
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
} delivery;

/* Also gives the snapshot's struct the caller's pointer. */
static pit_status list_parcel(void *context, char *element, const pit_pointer_member *member) {
  delivery *work = context;
  const char *own = (char *)work->own.data + (element - (char *)work->taken.structs.data);
  char *buffer = pit_member_pointer(own, member), *contents = pit_member_pointer(element, member);
  if (!buffer != !contents)
    return pit_fail(PIT_ERROR_ARGUMENT,
                    "expected NULL on both sides or on neither, found it only in the %s; "
                    "pit_deep_clone takes any change",
                    buffer ? "copy" : "destination");
  int64_t items, room = work->capacities ? work->capacities[member - work->taken.deep->members] : 0;
  if (room < 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a capacity of 0 or more, found %" PRId64, room);
  if (room == 0) PIT_TRY(pit_member_items(&room, own, member, PIT_MAX_BYTES));
  PIT_TRY(pit_member_items(&items, element, member, pit_min(room, PIT_MAX_BYTES)));
  pit_set_member_pointer(element, member, buffer);
  if (buffer && items > 0)
    work->parcels[work->parcel_count++] =
        (parcel){buffer, contents, items * member->item_bytes, element, member};
  return PIT_OK;
}

static int by_buffer(const void *first, const void *second) {
  int64_t a = pit_address(((const parcel *)first)->buffer);
  int64_t b = pit_address(((const parcel *)second)->buffer);
  return (a > b) - (a < b);
}

/* Structs that share a buffer must agree on what it holds, or one's change would be lost. */
static pit_status check_agreement(delivery *work) {
  qsort(work->parcels, work->parcel_count, sizeof(parcel), by_buffer);
  const parcel *farthest = work->parcels;
  for (size_t number = 1; number < work->parcel_count; number++) {
    const parcel *next = &work->parcels[number];
    int64_t skipped_bytes = pit_address(next->buffer) - pit_address(farthest->buffer);
    int64_t shared_bytes = pit_min(farthest->size_bytes - skipped_bytes, next->size_bytes);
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

static pit_status check_destination(const pit_array *structs, const pit_array *arrived) {
  if (structs->dtype != arrived->dtype)
    return pit_fail(PIT_ERROR_DTYPE,
                    "expected %s elements of %" PRId64 " bytes, found %s of %" PRId64,
                    pit_dtype_name(arrived->dtype), PIT_DTYPE_BYTES(arrived->dtype),
                    pit_dtype_name(structs->dtype), PIT_DTYPE_BYTES(structs->dtype));
  pit_move move;
  pit_group group;
  return pit_group_of(&group, &move, structs, arrived);
}

static pit_status deliver(delivery *work, const pit_array *structs, const pit_deep *src,
                          pit_stream stream) {
  PIT_TRY(check_cpu_reads(structs));
  PIT_TRY(take_snapshot(&work->taken, src, stream));
  const pit_array *arrived = &work->taken.structs;
  PIT_TRY(check_destination(structs, arrived));
  PIT_TRY(make_dense(&work->own, &work->own_copy, structs, stream));
  int64_t most_parcels = pit_shape_count(&arrived->shape) * src->member_count;
  work->parcels = reallocarray(NULL, (size_t)most_parcels + 1, sizeof(parcel));
  if (!work->parcels)
    return pit_fail(PIT_ERROR_MEMORY, "no memory to list %" PRId64 " buffers", most_parcels);
  PIT_TRY(pit_visit_members(arrived, src->members, src->member_count, list_parcel, work));
  PIT_TRY(check_agreement(work));
  PIT_TRY(pit_copy(structs, arrived, stream));
  if (structs->space == PIT_MANAGED) PIT_TRY(pit_device_wait(stream));
  for (size_t number = 0; number < work->parcel_count; number++)
    write_parcel(&work->parcels[number]);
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
