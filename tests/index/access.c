/* Loops and element access against the naive reference, on the CPU or the GPU. */
#include "kernels.h"
#include "support/support.h"

static pit_array allocate(pit_dtype dtype, pit_dims shape, pit_alloc_options options) {
  pit_array array;
  ASSERT_OK(pit_alloc(&array, WORK_SPACE, dtype, shape, &options));
  return array;
}

/* The box may reach one cell into the halo. */
static void check_visits(pit_dims shape, pit_dims start, pit_dims stop, launch how) {
  pit_dims halo = shape, extents = shape;
  for (int axis = 0; axis < shape.rank; axis++) {
    halo.at[axis] = start.at[axis] < 0 || stop.at[axis] > shape.at[axis];
    extents.at[axis] = stop.at[axis] - start.at[axis];
  }
  pit_array counts = allocate(PIT_I32, shape, (pit_alloc_options){.halo = halo}), box;
  watched memory = watch_array(&counts);
  pit_array expected = expected_view(&memory, &counts);
  box = expected;
  box.shape = extents;
  box.data = naive_address(&expected, &start);
  naive_fill(&box, PIT_I32, &(int32_t){1});
  count_visits(&counts, start, stop, how);
  ASSERT_AS_EXPECTED(&memory);
  watch_end(&memory);
  ASSERT_OK(pit_free(&counts));
}

static const launch launches[] = {
    {{0}, {0}}, {{1, 1, 1}, {33, 1, 1}}, {{3, 2, 2}, {8, 4, 3}}, {{5000, 1, 1}, {1024, 1, 1}}};

TEST(any_launch_visits_each_cell_of_a_box_once) {
  FOR_CASES (200) {
    pit_dims shape = random_shape((int)random_between(1, 6), 5000), start = shape, stop = shape;
    for (int axis = 0; axis < shape.rank; axis++) {
      start.at[axis] = random_between(-1, shape.at[axis] / 2);
      stop.at[axis] = random_between(shape.at[axis] / 2 + 1, shape.at[axis] + 1);
    }
    check_visits(shape, start, stop, RANDOM_OF(launches));
  }
}

TEST(long_axes_are_visited_once) {
  const pit_dims shapes[] = {PIT_DIMS(65536, 2, 3), PIT_DIMS(2097121, 2),
                             PIT_DIMS(1100003),     PIT_DIMS(103, 77, 141),
                             PIT_DIMS(1031, 1033),  PIT_DIMS(5, 7, 211, 150)};
  for (int i = 0; i < COUNT_OF(shapes); i++)
    check_visits(shapes[i], (pit_dims){shapes[i].rank, {0}}, shapes[i], launches[i % 2 * 2]);
}

TEST(empty_loops_do_nothing) {
  check_visits(PIT_DIMS(2, 4, 3), PIT_DIMS(0, 1, 0), PIT_DIMS(2, 1, 3), launches[0]);
  pit_array empty = allocate(PIT_F32, PIT_DIMS(2, 0, 3), (pit_alloc_options){0});
  number_f32(&empty);
  ASSERT_OK(pit_free(&empty));
}

static void check_numbering(void (*write)(const pit_array *), const watched *memory,
                            const pit_array *view) {
  pit_array expected = expected_view(memory, view);
  float n = 0;
  FOR_INDICES (index, view->shape) *(float *)naive_address(&expected, &index) = n++;
  write(view);
  ASSERT_AS_EXPECTED(memory);
}

TEST(pitched_views_leave_padding_and_neighbours) {
  const int widths[] = {1, 127, 128, 129};
  for (int i = 0; i < COUNT_OF(widths); i++) {
    pit_array array = allocate(PIT_F32, PIT_DIMS(5, 7, widths[i]),
                               (pit_alloc_options){.pitch = PIT_PITCH_DRIVER});
    watched memory = watch_array(&array);
    poison(&memory);
    check_numbering(number_f32, &memory, &array);
    pit_array box;
    ASSERT_OK(pit_box(&box, &array, PIT_DIMS(1, 2, widths[i] / 2), PIT_DIMS(4, 6, widths[i])));
    check_numbering(number_f32, &memory, &box);
    ASSERT_OK(pit_flip(&box, &box, 1));
    check_numbering(number_f32, &memory, &box);
    watch_end(&memory);
    ASSERT_OK(pit_free(&array));
  }
}

TEST(whatever_binds_is_addressed_rightly) {
  int pitched = 0;
  FOR_CASES (300) {
    watched memory;
    pit_array view = random_view(&memory, WORK_SPACE, PIT_F32, random_shape(3, 300));
    pit_f32_3d rows;
    pit_f32_strided_3d any;
    if (PIT_BIND(&any, &view) != PIT_OK) {
      ASSERT_REFUSED(PIT_BIND(&any, &view), PIT_ERROR_LAYOUT, "aligned to 4");
    } else {
      check_numbering(number_strided_f32, &memory, &view);
      poison(&memory);
      if (PIT_BIND(&rows, &view) == PIT_OK) {
        check_numbering(number_f32, &memory, &view);
        pitched++;
      }
    }
    watch_end(&memory);
  }
  ASSERT(pitched > 0 || cases_are_reduced());
}

TEST(raw_macros_take_elements_that_do_not_divide_the_pitch) {
  const int widths[] = {42, 50, 100, 140};
  for (int i = 0; i < COUNT_OF(widths); i++) {
    pit_array array = allocate(PIT_OPAQUE(sizeof(point)), PIT_DIMS(5, widths[i]),
                               (pit_alloc_options){.pitch = PIT_PITCH_DRIVER});
    watched memory = watch_array(&array);
    pit_array expected = expected_view(&memory, &array);
    float n = 0;
    FOR_INDICES (index, array.shape) {
      *(point *)naive_address(&expected, &index) =
          (point){n++, (float)index.at[0], (float)index.at[1]};
    }
    number_raw_points(&array);
    ASSERT_AS_EXPECTED(&memory);
    watch_end(&memory);
    ASSERT_OK(pit_free(&array));
  }
}

TEST(loops_nest_and_break_ends_one_cell) {
  pit_array sums = allocate(PIT_I32, PIT_DIMS(3, 40), (pit_alloc_options){0});
  sum_nested(&sums);
  FOR_INDICES (index, sums.shape) ASSERT_EQ(value_at(&sums, index), 21 + index.at[1]);
  ASSERT_OK(pit_free(&sums));
}

static pit_array random_rows(watched *memory, pit_dtype dtype, pit_dims shape) {
  int64_t size = PIT_DTYPE_BYTES(dtype), skipped_bytes = one_in(2) ? 0 : size;
  int64_t pitch_bytes = one_in(2) ? 528 : size * shape.at[1];
  *memory = watch_new(WORK_SPACE, skipped_bytes + 2 * pitch_bytes + size * shape.at[1]);
  pit_array rows;
  ASSERT_OK(
      pit_wrap_pitched(&rows, memory->data + skipped_bytes, WORK_SPACE, dtype, shape, pitch_bytes));
  return rows;
}

TEST(vectors_are_exact_at_any_alignment_and_tail) {
  FOR_CASES (200) {
    pit_dtype dtype = one_in(2) ? PIT_U8 : PIT_F32;
    pit_dims shape = PIT_DIMS(3, one_in(4) ? 129 : random_between(1, 70));
    watched to, from;
    pit_array dst = random_rows(&to, dtype, shape), src = random_rows(&from, dtype, shape);
    expect_copy(&to, &dst, &from, &src);
    copy_vectors(&dst, &src);
    ASSERT_AS_EXPECTED(&to);
    watch_end(&to);
    watch_end(&from);
  }
}
