/* Deep copies. The block is a ragged array of bytes, whose rows are the structs, with their new
 * pointers, and then the contents of each member. */
#include "containers/deep.h"

#include "containers/buffers.h"
#include "device/device.h"
#include "host/pages.h"

#include <ndpitch/copy.h>

enum { BLOCK_ALIGNMENT = 256 };

static pit_status alloc_bytes(pit_array *bytes, pit_space space, int64_t size_bytes) {
  return pit_alloc(bytes, space, PIT_U8, PIT_DIMS(size_bytes),
                   &(pit_alloc_options){.alignment_bytes = BLOCK_ALIGNMENT, .skip_zeroing = 1});
}

pit_status pit_alloc_image(pit_array *image, int64_t size_bytes) {
  PIT_TRY(alloc_bytes(image, PIT_HOST, size_bytes));
  pit_touch_pages(image->data, size_bytes);
  return PIT_OK;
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

/* Bytes of the block, and how many of them come from the caller. */
typedef struct {
  _Alignas(64) int64_t used_bytes; /* in a cache line of its own */
  int64_t filled_bytes;
  uintptr_t origin; /* Where the caller has the share's start, going by the latest contents. */
  bool scattered;   /* Earlier contents gave another origin. */
} tally;

/* One pass lists the rows, counting from the start of their share. A second moves them to where the
 * share then lies. */
typedef struct {
  tally shares[PIT_MOST_SHARES];
  const pit_deep *made;
  pit_array structs;
  pit_i64 *starts, *offsets;
  void **contents;
} packing;

static pit_status check_size(int64_t size_bytes) {
  if (size_bytes <= PIT_MAX_BYTES) return PIT_OK;
  return pit_fail(PIT_ERROR_OVERFLOW, "the copy passes the limit of %" PRId64 " bytes",
                  PIT_MAX_BYTES);
}

static pit_status list_row(void *context, const pit_member_place *at) {
  packing *work = context;
  const pit_pointer_member *member = at->member;
  tally *share = &work->shares[at->share];
  int64_t items, row = 1 + at->number;
  PIT_TRY(pit_member_items(&items, at->element, member, pit_member_limit(member)));
  work->contents[row] = pit_member_pointer(at->element, member);
  work->starts[row] = share->used_bytes;
  work->offsets[row] = share->filled_bytes;
  if (!work->contents[row]) return PIT_OK;
  int64_t alignment_bytes = pit_alignment(member->item_bytes, BLOCK_ALIGNMENT);
  work->starts[row] = (share->used_bytes + alignment_bytes - 1) & -alignment_bytes;
  share->used_bytes = work->starts[row] + pit_max(items, member->capacity) * member->item_bytes;
  share->filled_bytes += items * member->item_bytes;
  const uintptr_t origin = (uintptr_t)work->contents[row] - (uintptr_t)work->starts[row];
  share->scattered |= share->origin != 0 && share->origin != origin;
  share->origin = origin;
  return check_size(share->used_bytes);
}

static pit_status place_row(void *context, const pit_member_place *at) {
  const packing *work = context;
  int64_t row = 1 + at->number;
  work->starts[row] += work->shares[at->share].used_bytes;
  work->offsets[row] += work->shares[at->share].filled_bytes;
  if (work->contents[row])
    pit_set_member_pointer(at->element, at->member,
                           (char *)work->made->block.data + work->starts[row]);
  return PIT_OK;
}

/* Measures the block, and leaves in each share what lies before it. The first has the structs. */
static pit_status lay_out(tally *total, packing *work) {
  work->shares[0].used_bytes = work->shares[0].filled_bytes = pit_dense_bytes(&work->structs);
  work->starts[0] = work->offsets[0] = 0;
  work->contents[0] = work->structs.data;
  PIT_TRY(pit_visit_members(&work->structs, work->made, list_row, work));
  *total = work->shares[0];
  work->shares[0].used_bytes = work->shares[0].filled_bytes = 0;
  for (int64_t share = 1; share < pit_share_count(&work->structs); share++) {
    const tally own = work->shares[share];
    total->used_bytes = pit_round_up(total->used_bytes, BLOCK_ALIGNMENT);
    work->shares[share].used_bytes = total->used_bytes;
    work->shares[share].filled_bytes = total->filled_bytes;
    total->used_bytes += own.used_bytes;
    total->filled_bytes += own.filled_bytes;
    PIT_TRY(check_size(total->used_bytes));
  }
  return PIT_OK;
}

/* Whether the image has all contents just where a new block would. */
static bool lies_in_place(const packing *work, const pit_array *image, int64_t size_bytes) {
  for (const tally *share = work->shares; share < work->shares + PIT_MOST_SHARES; share++)
    if (share->scattered ||
        (share->origin != 0 &&
         share->origin != (uintptr_t)image->data + (uintptr_t)share->used_bytes))
      return false;
  return size_bytes == image->shape.at[0];
}

static pit_status clear_spare_room(void *context, const pit_member_place *at) {
  (void)context;
  const pit_pointer_member *member = at->member;
  char *contents = pit_member_pointer(at->element, member);
  int64_t items;
  if (!contents || member->capacity == 0) return PIT_OK;
  PIT_TRY(pit_member_items(&items, at->element, member, member->capacity));
  memset(contents + items * member->item_bytes, 0,
         (size_t)((member->capacity - items) * member->item_bytes));
  return PIT_OK;
}

static pit_status adopt(pit_deep *made, pit_array *image, const pit_array *structs) {
  made->block = *image;
  made->structs = *structs;
  *image = (pit_array){0};
  return pit_visit_members(structs, made, clear_spare_room, NULL);
}

/* `made` has its members. Its block and `*lists` are the caller's to free. */
static pit_status pack(pit_deep *made, pit_array *lists, pit_space space, const pit_array *structs,
                       pit_array *image, pit_stream stream) {
  const int64_t rows = 1 + pit_shape_count(&structs->shape) * made->member_count;
  const int64_t structs_bytes = pit_round_up(pit_dense_bytes(structs), sizeof(pit_i64));
  PIT_TRY(pit_alloc_image(lists, structs_bytes + 3 * (rows + 1) * (int64_t)sizeof(pit_i64)));
  packing work = {.made = made, .starts = pit_offset(lists->data, structs_bytes)};
  work.offsets = work.starts + rows + 1;
  work.contents = (void **)(work.offsets + rows + 1);
  PIT_TRY(pit_structs_in(&work.structs, lists, structs));
  PIT_TRY(pit_copy(&work.structs, structs, stream));

  tally total;
  PIT_TRY(lay_out(&total, &work));
  work.starts[rows] = total.used_bytes;
  work.offsets[rows] = total.filled_bytes;
  if (space == PIT_HOST && image && lies_in_place(&work, image, total.used_bytes))
    return adopt(made, image, structs);
  PIT_TRY(alloc_bytes(&made->block, space, total.used_bytes));
  PIT_TRY(pit_structs_in(&made->structs, &made->block, structs));
  PIT_TRY(pit_visit_members(&work.structs, made, place_row, &work));
  const pit_ragged_layout layout = {work.offsets, work.starts, rows, total.filled_bytes};
  return pit_upload_buffers(
      &(pit_buffered_rows){&made->block, layout, work.contents, space == PIT_HOST}, stream);
}

pit_status pit_make_deep(pit_deep *out, pit_space space, const pit_array *structs, pit_array *image,
                         const pit_pointer_member *members, int member_count, pit_stream stream) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_space(space));
  PIT_TRY(pit_check_cpu_reads(structs));
  PIT_TRY(pit_check_members(members, member_count, PIT_DTYPE_BYTES(structs->dtype)));
  if (space != PIT_HOST) PIT_TRY(pit_device_refuse_capture(stream, "a deep copy"));
  pit_deep made = {.member_count = member_count};
  for (int member = 0; member < member_count; member++) made.members[member] = members[member];

  pit_array lists = {0};
  pit_status status = pack(&made, &lists, space, structs, image, stream);
  if (status == PIT_OK)
    *out = made;
  else
    pit_discard(&made.block);
  pit_free(&lists);
  return status;
}

pit_status pit_deep_copy(pit_deep *out, pit_space space, const pit_array *structs,
                         const pit_pointer_member *members, int member_count, pit_stream stream) {
  PIT_OPERATION(pit_make_deep(out, space, structs, NULL, members, member_count, stream));
}

static pit_status release(pit_deep *deep) {
  PIT_REQUIRE(deep);
  pit_status status = pit_free(&deep->block);
  if (deep->block.dtype == 0) *deep = (pit_deep){0};
  return status;
}

pit_status pit_deep_free(pit_deep *deep) { return pit_named(__func__, release(deep)); }
