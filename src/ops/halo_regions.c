/* Views of ghost and edge cells, and their copies to and from one buffer. */
#include "array/view.h"
#include "device/device.h"

#include <ndpitch/copy.h>
#include <ndpitch/halo.h>

typedef enum { GHOST_CELLS, EDGE_CELLS } cell_kind;

static pit_status narrow_to_side(pit_array *view, int axis, int64_t side, cell_kind kind) {
  const int64_t extent = view->shape.at[axis], halo = view->halo[axis];
  if (side < PIT_SIDE_LOW || side > PIT_SIDE_WHOLE)
    return pit_fail(PIT_ERROR_ARGUMENT, "axis %d: expected a side from %d to %d, found %" PRId64,
                    axis, PIT_SIDE_LOW, PIT_SIDE_WHOLE, side);
  int64_t start = side == PIT_SIDE_WHOLE ? -halo : 0, count = extent - 2 * start;
  if (side == PIT_SIDE_LOW || side == PIT_SIDE_HIGH) {
    if (kind == EDGE_CELLS && halo > extent)
      return pit_fail(PIT_ERROR_RANGE,
                      "axis %d: expected an extent of at least the halo, %" PRId64
                      ", found %" PRId64,
                      axis, halo, extent);
    int64_t depth = kind == EDGE_CELLS ? halo : 0;
    start = side == PIT_SIDE_LOW ? depth - halo : extent - depth;
    count = halo;
  }
  if (count > 0) view->data = pit_offset(view->data, start * view->stride_bytes[axis]);
  view->shape.at[axis] = count;
  view->halo[axis] = 0;
  return PIT_OK;
}

static pit_status narrow_to_direction(pit_array *view, const pit_dims *direction, cell_kind kind) {
  PIT_TRY(pit_check_rank("direction", direction, view->shape.rank));
  for (int axis = 0; axis < direction->rank; axis++)
    PIT_TRY(narrow_to_side(view, axis, direction->at[axis], kind));
  return PIT_OK;
}

pit_status pit_halo_ghosts(pit_array *out, const pit_array *array, pit_dims direction) {
  PIT_VIEW(out, array, narrow_to_direction(&view, &direction, GHOST_CELLS));
}

pit_status pit_halo_edges(pit_array *out, const pit_array *array, pit_dims direction) {
  PIT_VIEW(out, array, narrow_to_direction(&view, &direction, EDGE_CELLS));
}

static pit_status check_components(const pit_array *cells, const pit_halo_region *region) {
  if (region->component_count == 0) return PIT_OK;
  if (region->component_count < 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected 0 or more components, found %d",
                    region->component_count);
  PIT_REQUIRE(region->components);
  const int axis = region->component_axis;
  PIT_TRY(pit_check_axis(cells, axis));
  if (region->direction.at[axis] != PIT_SIDE_NONE)
    return pit_fail(PIT_ERROR_ARGUMENT, "axis %d has components: expected side 0, found %" PRId64,
                    axis, region->direction.at[axis]);
  for (int next = 0; next < region->component_count; next++)
    if (region->components[next] < 0 || region->components[next] >= cells->shape.at[axis])
      return pit_fail(PIT_ERROR_RANGE, "expected a component in [0, %" PRId64 "), found %" PRId64,
                      cells->shape.at[axis], region->components[next]);
  return PIT_OK;
}

/* The parts of some regions: each chosen component is one, or else the whole region. */
typedef struct {
  pit_array *views; /* NULL to count only */
  int64_t count, elements;
} part_list;

static pit_status add_region(part_list *parts, const pit_array *array,
                             const pit_halo_region *region, cell_kind kind) {
  pit_array cells = *array;
  PIT_TRY(narrow_to_direction(&cells, &region->direction, kind));
  PIT_TRY(check_components(&cells, region));
  for (int next = 0; next < pit_max(region->component_count, 1); next++) {
    pit_array part = cells;
    if (region->component_count > 0) {
      int64_t stride = cells.stride_bytes[region->component_axis];
      part.data = pit_offset(cells.data, region->components[next] * stride);
      part.shape.at[region->component_axis] = 1;
    }
    if (!pit_add(&parts->elements, parts->elements, pit_shape_count(&part.shape)))
      return pit_fail(PIT_ERROR_OVERFLOW, "the number of elements does not fit 64 bits");
    if (parts->views) parts->views[parts->count] = part;
    parts->count++;
  }
  return PIT_OK;
}

static pit_status list_parts(part_list *parts, const pit_array *array,
                             const pit_halo_region *regions, int64_t region_count, cell_kind kind) {
  PIT_TRY(pit_check_array(array));
  if (region_count < 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected 0 or more regions, found %" PRId64, region_count);
  if (region_count > 0) PIT_REQUIRE(regions);
  for (int64_t next = 0; next < region_count; next++) {
    pit_status status = add_region(parts, array, &regions[next], kind);
    if (status == PIT_OK) continue;
    pit_prefix_error("region %" PRId64, next);
    return status;
  }
  return PIT_OK;
}

static pit_status packed_count(int64_t *count, const pit_array *array,
                               const pit_halo_region *regions, int64_t region_count) {
  PIT_REQUIRE(count);
  part_list parts = {0};
  PIT_TRY(list_parts(&parts, array, regions, region_count, GHOST_CELLS));
  *count = parts.elements;
  return PIT_OK;
}

pit_status pit_halo_packed_count(int64_t *count, const pit_array *array,
                                 const pit_halo_region *regions, int64_t region_count) {
  return pit_named(__func__, packed_count(count, array, regions, region_count));
}

static pit_status check_buffer(const pit_array *buffer, int64_t elements) {
  PIT_TRY(pit_check_array(buffer));
  if (buffer->shape.rank != 1)
    return pit_fail(PIT_ERROR_SHAPE, "expected rank 1, found %d", buffer->shape.rank);
  if (buffer->shape.at[0] < elements)
    return pit_fail(PIT_ERROR_SHAPE, "expected at least %" PRId64 " elements, found %" PRId64,
                    elements, buffer->shape.at[0]);
  return PIT_OK;
}

/* Lays the parts end to end in the buffer. */
static void lay_out_slots(pit_array *slots, const pit_array *buffer, const part_list *parts) {
  void *start = buffer->data;
  for (int64_t part = 0; part < parts->count; part++) {
    pit_array *slot = &slots[part];
    *slot = *buffer;
    slot->data = start;
    slot->shape = parts->views[part].shape;
    slot->halo[0] = 0;
    int64_t stride = pit_shape_count(&slot->shape) > 0 ? buffer->stride_bytes[0] : 0;
    for (int axis = slot->shape.rank - 1; axis >= 0; axis--) {
      slot->stride_bytes[axis] = stride;
      stride *= slot->shape.at[axis];
    }
    start = pit_offset(start, stride);
  }
}

/* Edge cells go to the buffer; ghost cells come from it. */
static pit_status exchange(const pit_array *array, const pit_array *buffer,
                           const pit_halo_region *regions, int64_t region_count, cell_kind kind,
                           pit_stream stream) {
  part_list sizes = {0};
  PIT_TRY(list_parts(&sizes, array, regions, region_count, kind));
  PIT_TRY(pit_named("buffer", check_buffer(buffer, sizes.elements)));
  if (sizes.count == 0) return PIT_OK;
  part_list parts = {.views = reallocarray(NULL, (size_t)sizes.count, 2 * sizeof(pit_array))};
  if (!parts.views)
    return pit_fail(PIT_ERROR_MEMORY, "no memory to plan %" PRId64 " copies", sizes.count);
  pit_array *slots = parts.views + sizes.count;
  pit_status status = list_parts(&parts, array, regions, region_count, kind);
  if (status == PIT_OK) {
    lay_out_slots(slots, buffer, &parts);
    status = kind == EDGE_CELLS ? pit_copy_many(slots, parts.views, parts.count, stream)
                                : pit_copy_many(parts.views, slots, parts.count, stream);
  }
  free(parts.views);
  return status;
}

pit_status pit_halo_pack(const pit_array *buffer, const pit_array *array,
                         const pit_halo_region *regions, int64_t region_count, pit_stream stream) {
  PIT_OPERATION(exchange(array, buffer, regions, region_count, EDGE_CELLS, stream));
}

pit_status pit_halo_unpack(const pit_array *array, const pit_array *buffer,
                           const pit_halo_region *regions, int64_t region_count,
                           pit_stream stream) {
  PIT_OPERATION(exchange(array, buffer, regions, region_count, GHOST_CELLS, stream));
}
