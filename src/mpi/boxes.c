#include "mpi/boxes.h"

#include "plan/overlap.h"

bool pit_mpi_intersect(pit_mpi_block *shared, const pit_mpi_block *a, const pit_mpi_block *b) {
  *shared = *a;
  for (int axis = 0; axis < a->shape.rank; axis++) {
    int64_t stop =
        pit_min(a->start.at[axis] + a->shape.at[axis], b->start.at[axis] + b->shape.at[axis]);
    shared->start.at[axis] = pit_max(a->start.at[axis], b->start.at[axis]);
    shared->shape.at[axis] = stop - shared->start.at[axis];
    if (shared->shape.at[axis] <= 0) return false;
  }
  return true;
}

bool pit_mpi_may_overlap(const pit_array *a, const pit_array *b) {
  pit_move first, second;
  return pit_move_between(&first, a, a) && pit_move_between(&second, b, b) &&
         pit_sides_may_meet(&first, PIT_DST, &second, PIT_SRC);
}

pit_status pit_mpi_view(pit_array *out, const pit_array *array, const pit_mpi_block *box) {
  pit_dims stop = box->start;
  for (int axis = 0; axis < stop.rank; axis++) stop.at[axis] += box->shape.at[axis];
  return pit_box(out, array, box->start, stop);
}

pit_status pit_mpi_wrap_ordered(pit_array *out, void *data, pit_space space, pit_dtype dtype,
                                const pit_dims *shape, const pit_dims *order) {
  int64_t stride_bytes[PIT_MAX_RANK], stride = PIT_DTYPE_BYTES(dtype);
  for (int place = shape->rank - 1; place >= 0; place--) {
    stride_bytes[order->at[place]] = stride;
    stride *= shape->at[order->at[place]];
  }
  return pit_wrap(out, data, space, dtype, *shape, stride_bytes);
}

pit_dims pit_mpi_c_order(int rank) {
  pit_dims order = {.rank = rank};
  for (int axis = 0; axis < rank; axis++) order.at[axis] = axis;
  return order;
}

pit_dims pit_mpi_permuted(const pit_dims *dims, const pit_dims *axes) {
  pit_dims permuted = {.rank = axes->rank};
  for (int axis = 0; axis < axes->rank; axis++) permuted.at[axis] = dims->at[axes->at[axis]];
  return permuted;
}

/* Shortens one axis as far as is needed or possible, into parts of about equal length. */
static void shorten(pit_dims *tile, int64_t axis, int64_t max_count) {
  int64_t extent = tile->at[axis];
  int64_t room = pit_max(max_count / (pit_shape_count(tile) / extent), 1);
  tile->at[axis] = pit_ceil_div(extent, pit_ceil_div(extent, room));
}

pit_dims pit_mpi_choose_tile(const pit_dims *shape, int64_t max_count, const pit_dims *order,
                             const int64_t spared[2]) {
  pit_dims tile = *shape;
  for (int place = 0; place < tile.rank; place++) {
    int64_t axis = order->at[place];
    if (!spared || (axis != spared[0] && axis != spared[1])) shorten(&tile, axis, max_count);
  }
  while (spared && pit_shape_count(&tile) > pit_max(max_count, 1)) {
    int64_t *longer = &tile.at[spared[tile.at[spared[1]] > tile.at[spared[0]]]];
    *longer = pit_ceil_div(*longer, 2);
  }
  return tile;
}

int64_t pit_mpi_tile_count(const pit_dims *shape, const pit_dims *tile) {
  int64_t count = 1;
  for (int axis = 0; axis < shape->rank; axis++)
    count *= pit_ceil_div(shape->at[axis], tile->at[axis]);
  return count;
}

bool pit_mpi_find_tile(pit_mpi_block *box, const pit_dims *shape, const pit_dims *tile,
                       const pit_dims *order, int64_t number) {
  box->start = box->shape = *tile;
  for (int place = shape->rank - 1; place >= 0; place--) {
    int64_t axis = order->at[place], count = pit_ceil_div(shape->at[axis], tile->at[axis]);
    box->start.at[axis] = number % count * tile->at[axis];
    box->shape.at[axis] = pit_min(tile->at[axis], shape->at[axis] - box->start.at[axis]);
    number /= count;
  }
  return number == 0;
}
