/* Copies at the edge of being independent: one shared byte, a search that gives up, long lists. */
#include "common.h"
#include "plan/overlap.h"

enum { SPAN_BYTES = 1 << 15 };
static char bytes[SPAN_BYTES];

/* Any strides at all, from one of the first bytes on. */
static pit_array random_lattice(int64_t most_stride_bytes) {
  pit_dims shape = random_shape((int)random_between(1, 3), 150), strides = shape;
  for (int axis = 0; axis < shape.rank; axis++)
    strides.at[axis] = random_between(1, most_stride_bytes);
  pit_array view;
  ASSERT_OK(pit_wrap(&view, bytes + random_between(0, most_stride_bytes), PIT_HOST,
                     PIT_OPAQUE(random_between(1, 2)), shape, strides.at));
  return view;
}

/* Sets a view's bytes, and gives whether any of them had been set. */
static bool mark(const pit_array *view) {
  bool found = false;
  const size_t element_bytes = (size_t)PIT_DTYPE_BYTES(view->dtype);
  FOR_INDICES (index, view->shape) found |= !!memchr(naive_address(view, &index), 1, element_bytes);
  FOR_INDICES (index, view->shape) memset(naive_address(view, &index), 1, element_bytes);
  return found;
}

static bool may_meet(const pit_array *first, const pit_array *second) {
  pit_move moves[2];
  ASSERT(pit_move_between(&moves[0], first, first) && pit_move_between(&moves[1], second, second));
  return pit_sides_may_meet(&moves[0], PIT_DST, &moves[1], PIT_SRC);
}

TEST(views_that_share_a_byte_are_never_taken_to_be_apart) {
  FOR_CASES (4000) {
    const int64_t most_stride_bytes = one_in(2) ? 8 : 200;
    const pit_array first = random_lattice(most_stride_bytes);
    const pit_array second = random_lattice(most_stride_bytes);
    memset(bytes, 0, sizeof bytes);
    mark(&first);
    if (mark(&second)) ASSERT(may_meet(&first, &second) && may_meet(&second, &first));
  }
}

/* Steps of 1009 and 1013 bytes first coincide after far more of them than the search takes. */
TEST(a_search_that_gives_up_answers_with_caution) {
  static char wide[1 << 21];
  for (int64_t shift_bytes = 0; shift_bytes < 1009; shift_bytes++) {
    pit_array first, second;
    ASSERT_OK(pit_wrap(&first, wide, PIT_HOST, PIT_U8, PIT_DIMS(2000), &(int64_t){1009}));
    ASSERT_OK(
        pit_wrap(&second, wide + shift_bytes, PIT_HOST, PIT_U8, PIT_DIMS(2000), &(int64_t){1013}));
    ASSERT(may_meet(&first, &second));
  }
}

static void check_list(const watched *memory, const pit_array *dst, const pit_array *src,
                       int count) {
  for (int i = 0; i < count; i++) expect_copy(memory, &dst[i], memory, &src[i]);
  ASSERT_OK(pit_copy_many(dst, src, count, NULL));
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(memory);
}

/* The last copy reads or writes a row that one of the many before it wrote or read. */
TEST_SPACES(one_dependence_in_a_long_list_is_kept) {
  enum { MOST = 200 };
  static pit_array dst[MOST + 1], src[MOST + 1];
  FOR_CASES (40) {
    watched memory;
    const pit_array rows = dense_view(&memory, space, PIT_F32, PIT_DIMS(2 * MOST + 1, 5));
    const int count = (int)random_between(1, MOST);
    for (int i = 0; i < count; i++) {
      dst[i] = selected(rows, 0, i);
      src[i] = selected(rows, 0, MOST + i);
    }
    const int earlier = count - 1 - (int)random_between(0, count - 1) % 8;
    const int kind = (int)random_between(0, 2);
    dst[count] = src[count] = selected(rows, 0, (int64_t)2 * MOST);
    if (kind == 0)
      src[count] = dst[earlier];
    else
      dst[count] = kind == 1 ? dst[earlier] : src[earlier];
    check_list(&memory, dst, src, count + 1);
    watch_end(&memory);
  }
}

/* Their axes fill a launch's parameters before their number does. */
TEST_SPACES(a_list_may_hold_many_copies_of_high_rank) {
  enum { COPIES = 30, MOST_RANK = 9 };
  static pit_array dst[COPIES], src[COPIES];
  FOR_CASES (4) {
    watched memory;
    const pit_array rows = dense_view(&memory, space, PIT_I16, PIT_DIMS(2, COPIES, 1 << MOST_RANK));
    for (int i = 0; i < COPIES; i++) {
      const pit_dims cube = {(int)random_between(2, MOST_RANK), {2, 2, 2, 2, 2, 2, 2, 2, 2}};
      const pit_array pair = sliced(selected(rows, 1, i), 1, 0, naive_count(cube), 1);
      dst[i] = selected(pair, 0, 0);
      src[i] = selected(pair, 0, 1);
      ASSERT_OK(pit_reshape(&dst[i], &dst[i], cube));
      ASSERT_OK(pit_reshape(&src[i], &src[i], cube));
      src[i] = transposed(src[i]);
    }
    check_list(&memory, dst, src, COPIES);
    watch_end(&memory);
  }
}
