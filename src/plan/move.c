#include "plan/move.h"

static void count_bytes_unless_converting(pit_move *move) {
  if (pit_move_converts(move)) return;
  move->axes[0] = (pit_axis){move->axes[0].extent * PIT_DTYPE_BYTES(move->dst_dtype), 1, 1};
  move->dst_dtype = move->src_dtype = PIT_U8;
}

/* Also drops axes of extent 1, and reverses those that run backwards in the destination. */
static void sort_by_dst_stride(pit_move *move) {
  int kept = 1;
  for (int next = 1; next < move->rank; next++) {
    pit_axis axis = move->axes[next];
    if (axis.extent == 1) continue;
    if (axis.dst_stride < 0) {
      move->dst += (axis.extent - 1) * axis.dst_stride;
      move->src += (axis.extent - 1) * axis.src_stride;
      axis = (pit_axis){axis.extent, -axis.dst_stride, -axis.src_stride};
    }
    int place = kept++;
    for (; place > 1 && move->axes[place - 1].dst_stride > axis.dst_stride; place--)
      move->axes[place] = move->axes[place - 1];
    move->axes[place] = axis;
  }
  move->rank = kept;
}

static void merge_contiguous_axes(pit_move *move) {
  int last = 0;
  for (int next = 1; next < move->rank; next++) {
    pit_axis *inner = &move->axes[last];
    pit_axis outer = move->axes[next];
    if (outer.dst_stride == inner->extent * inner->dst_stride &&
        outer.src_stride == inner->extent * inner->src_stride)
      inner->extent *= outer.extent;
    else
      move->axes[++last] = outer;
  }
  move->rank = last + 1;
}

void pit_move_canonicalise(pit_move *move) {
  count_bytes_unless_converting(move);
  sort_by_dst_stride(move);
  merge_contiguous_axes(move);
}

bool pit_move_between(pit_move *move, const pit_array *dst, const pit_array *src) {
  move->dst = dst->data;
  move->src = src->data;
  move->dst_dtype = dst->dtype;
  move->src_dtype = src->dtype;
  move->axes[0] = (pit_axis){1, PIT_DTYPE_BYTES(dst->dtype), PIT_DTYPE_BYTES(src->dtype)};
  move->rank = 1;
  for (int axis = dst->shape.rank - 1; axis >= 0; axis--) {
    if (dst->shape.at[axis] == 0) return false;
    move->axes[move->rank++] =
        (pit_axis){dst->shape.at[axis], dst->stride_bytes[axis], src->stride_bytes[axis]};
  }
  pit_move_canonicalise(move);
  return true;
}

static int64_t slowness(const pit_axis *axis, pit_side side) {
  int64_t stride = pit_axis_stride(axis, side);
  return stride == 0 ? INT64_MAX : pit_abs(stride);
}

void pit_move_order(const pit_move *move, pit_side side, int order[PIT_MOVE_AXES]) {
  order[0] = 0;
  for (int axis = 1; axis < move->rank; axis++) {
    int64_t key = slowness(&move->axes[axis], side);
    int place = axis;
    for (; place > 1 && slowness(&move->axes[order[place - 1]], side) > key; place--)
      order[place] = order[place - 1];
    order[place] = axis;
  }
}

bool pit_move_keeps_order(const pit_move *move) {
  for (int axis = 2; axis < move->rank; axis++)
    if (slowness(&move->axes[axis], PIT_SRC) < slowness(&move->axes[axis - 1], PIT_SRC))
      return false;
  return true;
}

int64_t pit_move_contiguous_bytes(const pit_move *move, pit_side side) {
  int order[PIT_MOVE_AXES];
  pit_move_order(move, side, order);
  int64_t bytes = pit_axis_stride(&move->axes[0], side);
  for (int place = 0; place < move->rank; place++) {
    const pit_axis *axis = &move->axes[order[place]];
    if (pit_abs(pit_axis_stride(axis, side)) != bytes) break;
    bytes *= axis->extent;
  }
  return bytes;
}

static int64_t first_address(const pit_move *move, pit_side side) {
  return pit_address(side == PIT_DST ? move->dst : move->src);
}

void pit_move_span(const pit_move *move, pit_side side, int64_t *low, int64_t *high) {
  *low = first_address(move, side);
  *high = *low + pit_axis_stride(&move->axes[0], side);
  for (int axis = 0; axis < move->rank; axis++) {
    int64_t reach = (move->axes[axis].extent - 1) * pit_axis_stride(&move->axes[axis], side);
    *(reach < 0 ? low : high) += reach;
  }
}

int64_t pit_move_address_bits(const pit_move *move, pit_side side) {
  int64_t bits = first_address(move, side);
  for (int axis = 1; axis < move->rank; axis++) bits |= pit_axis_stride(&move->axes[axis], side);
  return bits;
}
