/* Deep copies. The block is built or checked as an image in host memory, and moves in one copy. */
#include "containers/deep.h"

#include "device/device.h"
#include "host/host.h"

#include <ndpitch/copy.h>

enum { BLOCK_ALIGNMENT = 256, LARGE_CONTENTS_BYTES = 1 << 20 };

pit_status pit_alloc_image(pit_array *image, int64_t size_bytes) {
  return pit_alloc(image, PIT_HOST, PIT_U8, PIT_DIMS(size_bytes),
                   &(pit_alloc_options){.alignment_bytes = BLOCK_ALIGNMENT, .skip_zeroing = 1});
}

pit_status pit_structs_in(pit_array *structs, const pit_array *block, const pit_array *model) {
  *structs = (pit_array){.data = block->data,
                         .shape = model->shape,
                         .dtype = model->dtype,
                         .space = block->space,
                         .device = block->device,
                         .allocation = block->allocation};
  return pit_set_c_strides(structs, 0);
}

pit_status pit_check_cpu_reads(const pit_array *structs) {
  PIT_TRY(pit_check_array(structs));
  if (structs->space != PIT_DEVICE) return PIT_OK;
  return pit_fail(PIT_ERROR_SPACE, "expected structs that the CPU can read, found device memory; "
                                   "pit_deep_clone copies from there");
}

pit_status pit_make_dense(pit_array *dense, pit_array *owner, const pit_array *structs,
                          pit_stream stream) {
  PIT_TRY(pit_structs_in(dense, structs, structs));
  size_t stride_list_bytes = (size_t)structs->shape.rank * sizeof(int64_t);
  if (structs->space == PIT_HOST &&
      memcmp(dense->stride_bytes, structs->stride_bytes, stride_list_bytes) == 0)
    return PIT_OK;
  PIT_TRY(pit_alloc_image(owner, pit_dense_bytes(structs)));
  PIT_TRY(pit_structs_in(dense, owner, structs));
  return pit_copy(dense, structs, stream);
}

/* One pass measures each share's contents, and a second with an image fills them in. */
typedef struct {
  struct {
    _Alignas(64) int64_t used_bytes; /* in a cache line of its own */
  } shares[PIT_MOST_SHARES];
  char *image, *block;
} packing;

static pit_status check_size(int64_t size_bytes) {
  if (size_bytes <= PIT_MAX_BYTES) return PIT_OK;
  return pit_fail(PIT_ERROR_OVERFLOW, "the copy passes the limit of %" PRId64 " bytes",
                  PIT_MAX_BYTES);
}

static pit_status pack_member(void *context, int64_t share, char *element,
                              const pit_pointer_member *member) {
  packing *work = context;
  const char *contents = pit_member_pointer(element, member);
  if (!contents) return PIT_OK;
  int64_t items, *used_bytes = &work->shares[share].used_bytes;
  PIT_TRY(pit_member_items(&items, element, member, pit_member_limit(member)));
  int64_t alignment_bytes = pit_alignment(member->item_bytes, BLOCK_ALIGNMENT);
  int64_t start_bytes = (*used_bytes + alignment_bytes - 1) & -alignment_bytes;
  *used_bytes = start_bytes + pit_max(items, member->capacity) * member->item_bytes;
  if (!work->image) return check_size(*used_bytes);
  int64_t size_bytes = items * member->item_bytes;
  if (size_bytes < LARGE_CONTENTS_BYTES)
    memcpy(work->image + start_bytes, contents, (size_t)size_bytes);
  else
    pit_host_move(
        &(pit_move){work->image + start_bytes, contents, PIT_U8, PIT_U8, 1, {{size_bytes, 1, 1}}},
        PIT_STORES_BY_SIZE);
  pit_set_member_pointer(element, member, work->block + start_bytes);
  return PIT_OK;
}

/* Measures the block, and leaves each share at its start. The first follows the structs directly.
 */
static pit_status lay_out(int64_t *size_bytes, packing *work, const pit_deep *made,
                          const pit_array *dense) {
  work->shares[0].used_bytes = pit_dense_bytes(dense);
  PIT_TRY(pit_visit_members(dense, made->members, made->member_count, pack_member, work));
  *size_bytes = work->shares[0].used_bytes;
  work->shares[0].used_bytes = pit_dense_bytes(dense);
  for (int64_t share = 1; share < pit_share_count(dense); share++) {
    int64_t start_bytes = pit_round_up(*size_bytes, BLOCK_ALIGNMENT);
    *size_bytes = start_bytes + work->shares[share].used_bytes;
    work->shares[share].used_bytes = start_bytes;
    PIT_TRY(check_size(*size_bytes));
  }
  return PIT_OK;
}

/* `made` has its members. Its block and `*image` are the caller's to free. */
static pit_status pack(pit_deep *made, pit_array *image, pit_space space, const pit_array *dense,
                       pit_stream stream) {
  packing work = {.image = NULL};
  pit_dims size = {.rank = 1};
  PIT_TRY(lay_out(&size.at[0], &work, made, dense));
  pit_alloc_options options = {.alignment_bytes = BLOCK_ALIGNMENT,
                               .skip_zeroing = space != PIT_HOST};
  PIT_TRY(pit_alloc(&made->block, space, PIT_U8, size, &options));
  PIT_TRY(pit_structs_in(&made->structs, &made->block, dense));
  if (space != PIT_HOST) PIT_TRY(pit_alloc(image, PIT_HOST, PIT_U8, size, NULL));

  const pit_array *on_host = space == PIT_HOST ? &made->block : image;
  pit_array structs;
  PIT_TRY(pit_structs_in(&structs, on_host, dense));
  PIT_TRY(pit_copy(&structs, dense, stream));
  work.image = on_host->data;
  work.block = made->block.data;
  PIT_TRY(pit_visit_members(&structs, made->members, made->member_count, pack_member, &work));
  return pit_copy(&made->block, on_host, stream);
}

pit_status pit_make_deep(pit_deep *out, pit_space space, const pit_array *structs,
                         const pit_pointer_member *members, int member_count, pit_stream stream) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_space(space));
  PIT_TRY(pit_check_cpu_reads(structs));
  PIT_TRY(pit_check_members(members, member_count, PIT_DTYPE_BYTES(structs->dtype)));
  if (space != PIT_HOST) PIT_TRY(pit_device_refuse_capture(stream, "a deep copy"));
  pit_deep made = {.member_count = member_count};
  for (int member = 0; member < member_count; member++) made.members[member] = members[member];

  pit_array dense, dense_owner = {0}, image = {0};
  pit_status status = pit_make_dense(&dense, &dense_owner, structs, stream);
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
  PIT_OPERATION(pit_make_deep(out, space, structs, members, member_count, stream));
}

static pit_status release(pit_deep *deep) {
  PIT_REQUIRE(deep);
  pit_status status = pit_free(&deep->block);
  if (deep->block.dtype == 0) *deep = (pit_deep){0};
  return status;
}

pit_status pit_deep_free(pit_deep *deep) { return pit_named(__func__, release(deep)); }
