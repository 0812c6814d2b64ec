/* The mistakes that array libraries are known to make, each with its right answer. */
#include "common.h"

static const pit_alloc_options driver_pitch = {.pitch = PIT_PITCH_DRIVER};
static const pit_alloc_options dense_rows = {.pitch = PIT_PITCH_DENSE};

/* Through a new array in `space` and back, against the reference each way. */
static void check_there_and_back(pit_space space, pit_dtype dtype, pit_dims shape,
                                 const pit_alloc_options *options) {
  watched memory;
  pit_array host = dense_view(&memory, PIT_HOST, dtype, shape);
  pit_array there = allocated(space, dtype, shape, options);
  check_array_copy(&there, host);
  check_array_copy(&host, there);
  ASSERT_OK(pit_free(&there));
  watch_end(&memory);
}

TEST_SPACES(a_pitch_counts_bytes) {
  static const int widths[] = {1, 127, 128, 129};
  for (int i = 0; i < COUNT_OF(widths); i++) {
    check_there_and_back(space, PIT_F32, PIT_DIMS(5, widths[i]), NULL);
    check_there_and_back(space, PIT_F32, PIT_DIMS(5, widths[i]), &driver_pitch);
  }
}

TEST_SPACES(an_element_need_not_divide_the_pitch) {
  static const int widths[] = {42, 50, 100, 140};
  for (int i = 0; i < COUNT_OF(widths); i++)
    check_there_and_back(space, PIT_OPAQUE(12), PIT_DIMS(3, 7, widths[i]), &driver_pitch);
}

TEST_SPACES(a_box_keeps_the_strides_of_its_parent) {
  pit_array cube = iota(space, PIT_I32, PIT_DIMS(8, 8, 8), NULL), box;
  ASSERT_OK(pit_box(&box, &cube, PIT_DIMS(2, 1, 3), PIT_DIMS(5, 4, 7)));
  ASSERT_EQ(value_at(&box, PIT_DIMS(0, 0, 0)), 139);
  ASSERT_EQ(value_at(&box, PIT_DIMS(2, 2, 3)), 286);
  ASSERT_OK(pit_free(&cube));

  pit_array parent = iota(space, PIT_I32, PIT_DIMS(3, 4, 5, 6), NULL), packed;
  int64_t values[2 * 2 * 3 * 3], sum = 0;
  ASSERT_OK(pit_box(&box, &parent, PIT_DIMS(1, 1, 1, 2), PIT_DIMS(3, 3, 4, 5)));
  ASSERT_OK(pit_wrap(&packed, values, PIT_HOST, PIT_I64, PIT_DIMS(2, 2, 3, 3), NULL));
  ASSERT_OK(pit_copy(&packed, &box, NULL));
  for (int i = 0; i < COUNT_OF(values); i++) sum += values[i];
  ASSERT_EQ(sum, 8640);
  ASSERT_OK(pit_free(&parent));
}

TEST_PAIRS(the_stride_of_an_axis_of_length_1_is_ignored) {
  const pit_dims shapes[] = {PIT_DIMS(1, 60), PIT_DIMS(60, 1), PIT_DIMS(6, 1, 10)};
  static const int64_t strides[] = {0, -7, 3, INT64_MAX, INT64_MIN};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    trial copy = dense_trial(TO, FROM, PIT_F32, shapes[i]);
    char dense[PIT_TEXT_BYTES];
    snprintf(dense, sizeof dense, "%s", note_copy(&copy.dst, &copy.src));
    for (int k = 0; k < COUNT_OF(strides); k++) {
      copy.dst.stride_bytes[i > 0] = strides[k];
      copy.src.stride_bytes[i > 0] = RANDOM_OF(strides);
      ck_assert_str_eq(note_copy(&copy.dst, &copy.src), dense);
      poison(&copy.to);
      check_copy(&copy.to, copy.dst, &copy.from, copy.src);
    }
    end_trial(&copy);
  }
}

TEST_SPACES(extents_may_pass_the_limits_of_a_grid) {
  trial copy = dense_trial(space, space, PIT_U8, PIT_DIMS(65536, 2, 3));
  check_copy(&copy.to, copy.dst, &copy.from, flipped(flipped(copy.src, 1), 2));
  end_trial(&copy);
  copy.dst = dense_view(&copy.to, space, PIT_F16, PIT_DIMS(2, 2097121));
  copy.src = dense_view(&copy.from, space, PIT_F16, PIT_DIMS(2097121, 2));
  check_copy(&copy.to, copy.dst, &copy.from, transposed(copy.src));
  end_trial(&copy);
}

TEST_PAIRS(empty_arrays_are_ordinary) {
  pit_array dst = allocated(TO, PIT_F32, PIT_DIMS(2, 0, 3), NULL);
  pit_array src = allocated(FROM, PIT_F64, dst.shape, NULL);
  ASSERT_EQ(pit_count(&dst), 0);
  ASSERT_OK(pit_fill(&dst, PIT_F32, &(float){1}, NULL));
  ASSERT_OK(pit_copy(&dst, &src, NULL));
  ASSERT_OK(pit_free(&dst));
  ASSERT_OK(pit_free(&src));
  trial copy = dense_trial(TO, FROM, PIT_F32, PIT_DIMS(2, 4, 3));
  check_copy(&copy.to, sliced(copy.dst, 1, 2, 2, 1), &copy.from, sliced(copy.src, 1, 4, 4, 1));
  check_fill(&copy.to, sliced(copy.dst, 1, 2, 2, 1), PIT_F32);
  end_trial(&copy);
}

TEST_PAIRS(vectors_follow_addresses_and_strides) {
  pit_array src = iota(FROM, PIT_F32, PIT_DIMS(9, 129), &dense_rows);
  pit_array dst = allocated(TO, PIT_F32, PIT_DIMS(9, 128), NULL);
  check_array_copy(&dst, sliced(src, 1, 0, 128, 1));
  check_array_copy(&dst, sliced(src, 1, 1, 129, 1));
  ASSERT_OK(pit_free(&dst));
  ASSERT_OK(pit_free(&src));
}

TEST_SPACES(a_fill_is_no_memset) {
  pit_array array = allocated(space, PIT_F32, PIT_DIMS(7, 130), &driver_pitch);
  watched memory = watch_array(&array);
  poison(&memory);
  pit_array twin = expected_view(&memory, &array);
  naive_fill(&twin, PIT_F32, &(float){1});
  ASSERT_OK(pit_fill(&array, PIT_F64, &(double){1}, NULL));
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(&memory);
  ASSERT(value_at(&array, PIT_DIMS(6, 129)) == 1);
  watch_end(&memory);
  ASSERT_OK(pit_free(&array));
}

TEST_PAIRS(no_fast_path_skips_the_shape_check) {
  trial copy = dense_trial(TO, FROM, PIT_F32, PIT_DIMS(2, 3));
  pit_array flat, empty_dst = sliced(copy.dst, 0, 0, 0, 1),
                  empty_src = sliced(copy.src, 1, 0, 0, 1);
  ASSERT_OK(pit_reshape(&flat, &copy.src, PIT_DIMS(6)));
  ASSERT_REFUSED(pit_copy(&copy.dst, &flat, NULL), PIT_ERROR_SHAPE, "expected rank 2, found 1");
  ASSERT_REFUSED(pit_copy(&empty_dst, &empty_src, NULL), PIT_ERROR_SHAPE, "axis 0");
  end_trial(&copy);
}

TEST_PAIRS(any_view_crosses_between_spaces) {
  trial copy = dense_trial(TO, FROM, PIT_F32, PIT_DIMS(11, 11, 11));
  pit_array repeated, row = selected(selected(copy.src, 0, 3), 0, 4);
  ASSERT_OK(pit_broadcast(&repeated, &row, copy.dst.shape));
  const pit_array views[][2] = {
      {copy.dst, repeated},
      {copy.dst, flipped(copy.src, 0)},
      {flipped(copy.dst, 0), copy.src},
      {selected(selected(copy.dst, 2, 5), 1, 2), row},
      {selected(copy.dst, 0, 1), selected(copy.src, 2, 10)},
      {sliced(copy.dst, 2, 10, -1, -3), sliced(copy.src, 2, 1, 9, 2)},
      {copy.dst, transposed(copy.src)},
  };
  for (int i = 0; i < COUNT_OF(views); i++)
    check_copy(&copy.to, views[i][0], &copy.from, views[i][1]);
  end_trial(&copy);
}

TEST_SPACES(familiar_overlaps_read_the_source_first) {
  watched memory;
  pit_array a = dense_view(&memory, space, PIT_I32, PIT_DIMS(90, 90));
  for (int pass = 0; pass < 2; pass++) {
    check_copy(&memory, sliced(a, 0, 2, 90, 1), &memory, sliced(a, 0, 0, 88, 1));
    check_copy(&memory, sliced(a, 1, 0, 88, 1), &memory, sliced(a, 1, 2, 90, 1));
    check_copy(&memory, a, &memory, transposed(a));
    check_copy(&memory, a, &memory, flipped(a, 0));
    check_copy(&memory, a, &memory, a);
    lower_limits();
  }
  watch_end(&memory);
}

TEST_SPACES(interleaved_views_do_not_overlap) {
  watched memory;
  pit_array a = dense_view(&memory, space, PIT_I32, PIT_DIMS(90, 3));
  const pit_array views[][2] = {{selected(a, 1, 0), selected(a, 1, 2)},
                                {sliced(a, 0, 0, 90, 2), sliced(a, 0, 1, 90, 2)}};
  for (int i = 0; i < COUNT_OF(views); i++) {
    ASSERT(!strstr(note_copy(&views[i][0], &views[i][1]), "overlap"));
    check_copy(&memory, views[i][0], &memory, views[i][1]);
  }
  watch_end(&memory);
}
