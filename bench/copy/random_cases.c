/* Permutes that no planner can have been tuned for. */
#include "cases.h"

#include <math.h>

enum { CASE_COUNT = 300, HIGHEST_RANK = 10, LARGEST_ELEMENT_BYTES = 16, BOXED_AXES = 3 };
static const int64_t least_bytes = 100000000;

/* From `low` to `high`, both included. POSIX fixes this generator, so a seed travels. */
static int64_t draw(unsigned short state[3], int64_t low, int64_t high) {
  return low + nrand48(state) % (high - low + 1);
}

/* Half are number types; half are structs of any size. */
static pit_dtype draw_dtype(unsigned short state[3]) {
  static const pit_dtype numbers[] = {PIT_U8, PIT_F16, PIT_F32, PIT_F64, PIT_C128};
  if (draw(state, 0, 1)) return numbers[draw(state, 0, LENGTH_OF(numbers) - 1)];
  int64_t size_bytes = draw(state, 1, LARGEST_ELEMENT_BYTES);
  return PIT_OPAQUE(size_bytes);
}

/* Extents of 2 or more that hold at least `count` elements, and less than twice as many. */
static pit_dims draw_shape(unsigned short state[3], int rank, int64_t count) {
  double weights[HIGHEST_RANK], total = 0;
  for (int axis = 0; axis < rank; axis++) total += weights[axis] = 0.05 + erand48(state);
  pit_dims shape = {.rank = rank};
  double spare = (double)count / pow(2, rank);
  int longest = 0;
  for (int axis = 0; axis < rank; axis++) {
    shape.at[axis] = lround(2 * pow(spare, weights[axis] / total));
    if (shape.at[axis] > shape.at[longest]) longest = axis;
  }
  shape.at[longest] = 1;
  int64_t others = element_count(&shape);
  shape.at[longest] = round_up(count, others) / others;
  return shape;
}

/* Any order but the identity. */
static pit_dims draw_axes(unsigned short state[3], int rank) {
  pit_dims axes = {.rank = rank};
  for (bool moved = false; !moved;) {
    for (int axis = 0; axis < rank; axis++) {
      int64_t other = draw(state, 0, axis);
      axes.at[axis] = axes.at[other];
      axes.at[other] = axis;
      moved |= other != axis;
    }
  }
  return axes;
}

/* One operand in three is a box of an array that is up to 4 cells larger along a few axes. */
static operand draw_operand(unsigned short state[3], pit_dtype dtype, pit_dims shape) {
  operand side = {.space = PIT_DEVICE, .dtype = dtype};
  if (draw(state, 0, 2)) return side;
  side.parent = shape;
  side.start.rank = shape.rank;
  for (int i = 0; i < BOXED_AXES; i++) {
    int64_t axis = draw(state, 0, shape.rank - 1);
    int64_t margin = draw(state, 1, shape.at[axis] < 16 ? 1 : 4);
    side.parent.at[axis] = shape.at[axis] + margin;
    side.start.at[axis] = draw(state, 0, margin);
  }
  return side;
}

void define_random(case_list *list) {
  unsigned short state[3] = {(unsigned short)list->seed, (unsigned short)(list->seed >> 16),
                             (unsigned short)(list->seed >> 32)};
  for (int i = 0; i < CASE_COUNT; i++) {
    int rank = (int)draw(state, 2, HIGHEST_RANK);
    pit_dtype dtype = draw_dtype(state);
    double count =
        (double)draw(state, least_bytes, 2 * least_bytes) / (double)PIT_DTYPE_BYTES(dtype);
    recipe move = {.shape = draw_shape(state, rank, (int64_t)ceil(count))};
    move.axes = draw_axes(state, rank);
    pit_dims permuted = move.shape;
    for (int axis = 0; axis < rank; axis++) permuted.at[axis] = move.shape.at[move.axes.at[axis]];
    move.src = draw_operand(state, dtype, move.shape);
    move.dst = draw_operand(state, dtype, permuted);
    add_case(list, &move);
  }
}
