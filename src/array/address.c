/* From an address to the element, ghost cell or padding that lies there. */
#include "array/array.h"
#include "array/registry.h"
#include "array/report.h"

/* How far from an array an address is still taken for a miss of it. */
#define NEAR_BYTES PIT_MIB

int64_t pit_lead_bytes(const pit_layout *layout) {
  int64_t lead_bytes = layout->offset_bytes;
  for (int axis = 0; axis < layout->array.shape.rank; axis++)
    lead_bytes -= layout->array.halo[axis] * layout->array.stride_bytes[axis];
  return lead_bytes;
}

/* The last cell that starts at or before `*rest_bytes`, counted from the first ghost cell. Leaves
 * the distance from that cell's start in `*rest_bytes`. */
static pit_dims cell_before(const pit_array *array, int64_t *rest_bytes) {
  int rank = array->shape.rank;
  pit_dims index = {rank, {0}};
  bool done[PIT_MAX_RANK] = {false};
  for (int place = 0; place < rank; place++) {
    int slowest = -1;
    for (int axis = 0; axis < rank; axis++)
      if (!done[axis] && (slowest < 0 || array->stride_bytes[axis] > array->stride_bytes[slowest]))
        slowest = axis;
    done[slowest] = true;
    int64_t stride_bytes = pit_max(array->stride_bytes[slowest], 1);
    int64_t steps =
        pit_min(pit_max(*rest_bytes, 0) / stride_bytes, pit_full_extent(array, slowest) - 1);
    *rest_bytes -= steps * stride_bytes;
    index.at[slowest] = steps - array->halo[slowest];
  }
  return index;
}

static void append_cell(pit_text *text, const pit_array *array, const pit_dims *index) {
  bool ghost = false;
  for (int axis = 0; axis < index->rank; axis++)
    ghost |= index->at[axis] < 0 || index->at[axis] >= array->shape.at[axis];
  pit_append(text, "%s ", ghost ? "ghost cell" : "element");
  pit_append_tuple(text, index->at, index->rank);
}

static void append_name(pit_text *text, const pit_allocation *allocation) {
  const pit_array *array = &allocation->layout.array;
  if (allocation->label[0]) {
    pit_append(text, "%s", allocation->label);
    return;
  }
  pit_append(text, "the %s ", pit_dtype_name(array->dtype));
  pit_append_tuple(text, array->shape.at, array->shape.rank);
  pit_append(text, " array");
}

void pit_append_place(pit_text *text, const pit_allocation *allocation, int64_t offset_bytes) {
  const pit_layout *layout = &allocation->layout;
  int64_t rest_bytes = offset_bytes - pit_lead_bytes(layout);
  pit_dims index = cell_before(&layout->array, &rest_bytes);
  int64_t past_bytes = rest_bytes - PIT_DTYPE_BYTES(layout->array.dtype);
  if (rest_bytes >= 0 && past_bytes < 0) {
    if (rest_bytes > 0) pit_append(text, "byte %" PRId64 " of ", rest_bytes);
    append_cell(text, &layout->array, &index);
    pit_append(text, " of ");
    append_name(text, allocation);
    return;
  }
  bool inside = offset_bytes >= 0 && offset_bytes < layout->size_bytes;
  pit_append(text, "%s ", inside ? "the padding of" : "outside");
  append_name(text, allocation);
  if (rest_bytes < 0)
    pit_append(text, ", %" PRId64 " bytes before ", -rest_bytes);
  else
    pit_append(text, ", %" PRId64 " bytes after ", past_bytes);
  append_cell(text, &layout->array, &index);
}

static pit_status deliver_place(char *buffer, size_t size_bytes, const pit_allocation *allocation,
                                int64_t offset_bytes) {
  pit_text text = {""};
  pit_append_place(&text, allocation, offset_bytes);
  return pit_deliver(buffer, size_bytes, &text);
}

static pit_status describe_offset(char *buffer, size_t size_bytes, const pit_layout *layout,
                                  int64_t offset_bytes) {
  PIT_REQUIRE(layout);
  PIT_TRY(pit_check_geometry(&layout->array));
  if (layout->size_bytes <= 0) return pit_fail(PIT_ERROR_RANGE, "the array is empty");
  if (offset_bytes < -PIT_MAX_BYTES || offset_bytes > PIT_MAX_BYTES)
    return pit_fail(PIT_ERROR_RANGE, "expected an offset within 64 TiB, found %" PRId64,
                    offset_bytes);
  return deliver_place(buffer, size_bytes, &(pit_allocation){.layout = *layout}, offset_bytes);
}

pit_status pit_describe_offset(char *text, size_t size_bytes, const pit_layout *layout,
                               int64_t offset_bytes) {
  return pit_named(__func__, describe_offset(text, size_bytes, layout, offset_bytes));
}

/* 0 for an address inside. */
static uint64_t distance_bytes(const pit_layout *layout, uintptr_t address) {
  uintptr_t first = (uintptr_t)pit_block_start(layout);
  uintptr_t last = first + (uintptr_t)layout->size_bytes - 1;
  return address < first ? first - address : address > last ? address - last : 0;
}

static pit_status describe_address(char *buffer, size_t size_bytes, const void *address) {
  pit_allocation next, nearest;
  uint64_t least_bytes = UINT64_MAX;
  for (uint32_t cursor = 0; least_bytes > 0 && pit_registry_next(&next, &cursor);) {
    uint64_t away_bytes = distance_bytes(&next.layout, (uintptr_t)address);
    if (next.layout.size_bytes == 0 || away_bytes >= least_bytes) continue;
    least_bytes = away_bytes;
    nearest = next;
  }
  if (least_bytes > NEAR_BYTES)
    return pit_fail(PIT_ERROR_RANGE, "no live array lies within 1 MiB of %p", address);
  return deliver_place(buffer, size_bytes, &nearest,
                       pit_address(address) - pit_address(pit_block_start(&nearest.layout)));
}

pit_status pit_describe_address(char *text, size_t size_bytes, const void *address) {
  return pit_named(__func__, describe_address(text, size_bytes, address));
}
