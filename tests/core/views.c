/* Each view is checked by the addresses of its elements. */
#include "common.h"

static pit_array random_array(watched *memory, bool with_halo) {
  pit_dims shape = random_shape((int)random_between(1, 5), 600), halo = {shape.rank, {0}};
  pit_array array = random_view(memory, PIT_HOST, PIT_F32, shape);
  for (int axis = 0; axis < shape.rank && with_halo; axis++)
    halo.at[axis] = random_between(0, (shape.at[axis] - 1) / 2);
  ASSERT_OK(pit_interior(&array, &array, halo));
  return array;
}

static int random_axis(const pit_array *array) {
  return (int)random_between(0, array->shape.rank - 1);
}

static int64_t random_index(const pit_array *array, int axis) {
  return random_between(-array->halo[axis], array->shape.at[axis] + array->halo[axis] - 1);
}

TEST(slices_step_either_way_and_reach_into_the_halo) {
  FOR_CASES (300) {
    watched memory;
    pit_array array = random_array(&memory, true);
    int axis = random_axis(&array);
    int64_t start = random_index(&array, axis), last = random_index(&array, axis), count = 0;
    int64_t direction = last < start ? -1 : 1, step = direction * random_between(1, 4);
    pit_array view = sliced(array, axis, start, last + direction, step);
    for (int64_t at = start; at * direction <= last * direction; at += step) count++;
    for (int other = 0; other < array.shape.rank; other++) {
      ASSERT_EQ(view.shape.at[other], other == axis ? count : array.shape.at[other]);
      ASSERT_EQ(view.halo[other], other == axis ? 0 : array.halo[other]);
    }
    FOR_INDICES (index, view.shape) {
      pit_dims source = index;
      source.at[axis] = start + step * index.at[axis];
      ASSERT(naive_address(&view, &index) == naive_address(&array, &source));
    }
    watch_end(&memory);
  }
}

TEST(boxes_reach_into_the_halo_and_have_none) {
  FOR_CASES (100) {
    watched memory;
    pit_array array = random_array(&memory, true), view;
    pit_dims start = array.shape, stop = array.shape;
    for (int axis = 0; axis < start.rank; axis++) {
      start.at[axis] = random_index(&array, axis);
      stop.at[axis] = random_between(start.at[axis] + 1, array.shape.at[axis] + array.halo[axis]);
    }
    ASSERT_OK(pit_box(&view, &array, start, stop));
    ASSERT(view.data == naive_address(&array, &start));
    for (int axis = 0; axis < start.rank; axis++) {
      ASSERT_EQ(view.shape.at[axis], stop.at[axis] - start.at[axis]);
      ASSERT(view.halo[axis] == 0 && view.stride_bytes[axis] == array.stride_bytes[axis]);
    }
    watch_end(&memory);
  }
}

TEST(axes_are_flipped_permuted_and_selected_with_their_halos) {
  FOR_CASES (200) {
    watched memory;
    pit_array array = random_array(&memory, true), permuted;
    int rank = array.shape.rank, axis = random_axis(&array);
    pit_dims axes = random_permutation(rank), index = array.shape;
    for (int i = 0; i < rank; i++) index.at[i] = random_index(&array, i);
    pit_array reversed = flipped(array, axis), face = selected(array, axis, index.at[axis]);
    ASSERT_OK(pit_permute(&permuted, &array, axes));

    pit_dims in_reversed = index, in_permuted = index, in_face = {0};
    in_reversed.at[axis] = array.shape.at[axis] - 1 - index.at[axis];
    for (int i = 0; i < rank; i++) {
      in_permuted.at[i] = index.at[axes.at[i]];
      ASSERT_EQ(permuted.shape.at[i], array.shape.at[axes.at[i]]);
      ASSERT_EQ(permuted.halo[i], array.halo[axes.at[i]]);
      ASSERT_EQ(reversed.halo[i], array.halo[i]);
      if (i == axis) continue;
      ASSERT(face.shape.at[in_face.rank] == array.shape.at[i] &&
             face.halo[in_face.rank] == array.halo[i]);
      in_face.at[in_face.rank++] = index.at[i];
    }
    ASSERT_EQ(face.shape.rank, rank - 1);
    ASSERT(naive_address(&reversed, &in_reversed) == naive_address(&array, &index));
    ASSERT(naive_address(&permuted, &in_permuted) == naive_address(&array, &index));
    ASSERT(naive_address(&face, &in_face) == naive_address(&array, &index));
    watch_end(&memory);
  }
}

TEST_SPACES(a_halo_is_the_rim_of_the_whole) {
  pit_array whole = iota(space, PIT_I32, PIT_DIMS(6, 9), NULL), inner, again;
  ASSERT_OK(pit_interior(&inner, &whole, PIT_DIMS(1, 2)));
  ASSERT(inner.shape.at[0] == 4 && inner.shape.at[1] == 5 && inner.halo[1] == 2);
  ASSERT_EQ(value_at(&inner, PIT_DIMS(0, 0)), 11);
  ASSERT_OK(pit_with_halo(&again, &inner));
  ASSERT(again.data == whole.data && pit_count(&again) == 54 && again.halo[1] == 0);
  ASSERT_OK(pit_free(&whole));
}

/* The same count, with its prime factors dealt out anew. */
static pit_dims random_reshaping(int64_t count) {
  pit_dims shape = {(int)random_between(1, 5), {1, 1, 1, 1, 1}};
  for (int64_t factor = 2; count > 1; factor++)
    for (; count % factor == 0; count /= factor)
      shape.at[random_between(0, shape.rank - 1)] *= factor;
  return shape;
}

/* Whether any strides give `addresses` in C order. Only those between neighbours can. */
static bool has_strides(char *const *addresses, pit_dims shape) {
  pit_array view = {.data = addresses[0], .shape = shape};
  int64_t number = 1;
  for (int axis = shape.rank - 1; axis >= 0; number *= shape.at[axis--])
    if (shape.at[axis] > 1) view.stride_bytes[axis] = addresses[number] - addresses[0];
  FOR_INDICES (index, shape)
    if (naive_address(&view, &index) != *addresses++) return false;
  return true;
}

TEST(a_reshape_succeeds_exactly_when_it_needs_no_copy) {
  FOR_CASES (1000) {
    watched memory;
    pit_array array = random_array(&memory, one_in(8)), view;
    char *addresses[600] = {NULL}, **next = addresses;
    FOR_INDICES (index, array.shape) *next++ = naive_address(&array, &index);
    pit_dims shape = random_reshaping(naive_count(array.shape));
    if (has_strides(addresses, shape)) {
      ASSERT_OK(pit_reshape(&view, &array, shape));
      next = addresses;
      FOR_INDICES (index, shape) ASSERT(naive_address(&view, &index) == *next++);
    } else {
      ASSERT_REFUSED(pit_reshape(&view, &array, shape), PIT_ERROR_LAYOUT, "copy");
    }
    watch_end(&memory);
  }
}

TEST_SPACES(a_broadcast_repeats_unit_axes_and_adds_leading_ones) {
  pit_array column = iota(space, PIT_I32, PIT_DIMS(3, 1), NULL), view;
  ASSERT_OK(pit_broadcast(&view, &column, PIT_DIMS(2, 3, 4)));
  ASSERT_EQ(pit_count(&view), 24);
  FOR_INDICES (index, view.shape) ASSERT_EQ(value_at(&view, index), index.at[1]);
  ASSERT_OK(pit_free(&column));
}

TEST_SPACES(elements_are_split_joined_and_taken_apart) {
  pit_array pairs = iota(space, PIT_F32, PIT_DIMS(3, 5, 2), NULL), joined, parts, imaginary;
  ASSERT_OK(pit_reinterpret(&joined, &pairs, PIT_C64));
  ASSERT(joined.shape.rank == 2 && joined.dtype == PIT_C64);
  ASSERT_OK(pit_member(&imaginary, &joined, 4, PIT_F32));
  ASSERT_EQ(value_at(&imaginary, PIT_DIMS(2, 3)), 27);
  ASSERT_OK(pit_reinterpret(&parts, &joined, PIT_F32));
  ASSERT_EQ(value_at(&parts, PIT_DIMS(1, 4, 0)), 18);
  ASSERT_OK(pit_reinterpret(&parts, &pairs, PIT_U32));
  ASSERT_EQ(value_at(&parts, PIT_DIMS(0, 0, 1)), 0x3f800000);
  ASSERT_OK(pit_flip(&pairs, &pairs, 2));
  ASSERT_REFUSED(pit_reinterpret(&parts, &pairs, PIT_C64), PIT_ERROR_LAYOUT, "found -4");
  ASSERT_OK(pit_free(&pairs));
}
