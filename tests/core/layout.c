/* The pitch policy, and the layouts that pit_alloc and pit_layout_of agree on. */
#include "common.h"

static pit_layout layout_of(pit_space space, pit_dtype dtype, pit_dims shape,
                            const pit_alloc_options *options) {
  pit_layout layout;
  ASSERT_OK(pit_layout_of(&layout, space, dtype, shape, options));
  return layout;
}

static int64_t rounded_up(int64_t bytes, int64_t unit) { return (bytes + unit - 1) / unit * unit; }

TEST(rows_get_the_widest_alignment_that_wastes_at_most_an_eighth) {
  for (int64_t row = 1; row <= 5000; row++) {
    int64_t host = row, device = row;
    for (int64_t unit = 2; unit <= 512; unit *= 2) {
      if (8 * (rounded_up(row, unit) - row) > row && (row < 128 || unit > 32)) continue;
      device = rounded_up(row, unit);
      if (unit <= 64) host = device;
    }
    note("rows of %" PRId64 " bytes", row);
    ASSERT_EQ(layout_of(PIT_HOST, PIT_U8, PIT_DIMS(3, row), NULL).pitch_bytes, host);
    ASSERT_EQ(layout_of(PIT_DEVICE, PIT_U8, PIT_DIMS(3, row), NULL).pitch_bytes, device);
  }
}

TEST(rows_with_ghost_cells_are_padded_to_a_sector) {
  const pit_alloc_options along = {.halo = PIT_DIMS(0, 2)}, across = {.halo = PIT_DIMS(2, 0)};
  for (int64_t row = 28; row <= 1100; row++) {
    const pit_layout layout = layout_of(PIT_DEVICE, PIT_F32, PIT_DIMS(3, row), &along);
    ASSERT_EQ(layout.pitch_bytes, rounded_up(4 * (row + 4), 32));
    ASSERT_EQ(layout.offset_bytes % 32, 0);
  }
  ASSERT_EQ(layout_of(PIT_DEVICE, PIT_F32, PIT_DIMS(3, 508), &along).alignment_bytes, 512);
  ASSERT_EQ(layout_of(PIT_DEVICE, PIT_F32, PIT_DIMS(3, 516), &across).pitch_bytes, 2304);
  ASSERT_EQ(layout_of(PIT_HOST, PIT_F32, PIT_DIMS(3, 512), &along).pitch_bytes, 2080);
}

TEST_SPACES(narrow_rows_are_not_padded) {
  ASSERT_EQ(layout_of(space, PIT_F32, PIT_DIMS(10000000, 3), NULL).size_bytes, 120000000);
  pit_array array = allocated(space, PIT_F32, PIT_DIMS(1000, 3), NULL);
  ASSERT_EQ(array.stride_bytes[0], 12);
#ifdef PIT_DOUBLE
  ASSERT(double_count().live_bytes[DOUBLE_DEVICE] < 13000);
#endif
  ASSERT_OK(pit_free(&array));
}

TEST(options_choose_the_pitch) {
  static const struct {
    pit_alloc_options options;
    int64_t host_bytes, device_bytes;
  } rules[] = {{{.pitch = PIT_PITCH_DRIVER}, 192, 512},
               {{.pitch = PIT_PITCH_DENSE}, 132, 132},
               {{.alignment_bytes = 1024}, 1024, 1024},
               {{.alignment_bytes = 8, .min_pitch_bytes = 201}, 208, 208},
               {{.pitch = PIT_PITCH_DENSE, .order = {2, {1, 0}}}, 28, 28},
               {{.pitch = PIT_PITCH_DENSE, .halo = {2, {1, 2}}}, 148, 148}};
  for (int i = 0; i < COUNT_OF(rules); i++) {
    const pit_alloc_options *options = &rules[i].options;
    ASSERT_EQ(layout_of(PIT_HOST, PIT_F32, PIT_DIMS(7, 33), options).pitch_bytes,
              rules[i].host_bytes);
    ASSERT_EQ(layout_of(PIT_DEVICE, PIT_F32, PIT_DIMS(7, 33), options).pitch_bytes,
              rules[i].device_bytes);
  }
}

static pit_alloc_options random_options(int rank) {
  pit_alloc_options options = {.pitch = (pit_pitch_rule)random_between(0, 2)};
  if (one_in(2)) options.order = random_permutation(rank);
  if (one_in(2)) options.halo.rank = rank;
  for (int axis = 0; axis < options.halo.rank; axis++) options.halo.at[axis] = random_between(0, 2);
  if (options.pitch == PIT_PITCH_AUTO && one_in(2))
    options.alignment_bytes = (int64_t)1 << random_between(0, 11);
  if (options.pitch != PIT_PITCH_DENSE && one_in(4))
    options.min_pitch_bytes = random_between(1, 700);
  return options;
}

static void assert_strides_nest(const pit_array *array, const pit_layout *layout,
                                const pit_alloc_options *options) {
  int64_t expected = PIT_DTYPE_BYTES(array->dtype);
  for (int place = array->shape.rank - 1; place >= 0; place--) {
    int axis = options->order.rank ? (int)options->order.at[place] : place;
    ASSERT_EQ(array->halo[axis], options->halo.at[axis]);
    ASSERT_EQ(array->stride_bytes[axis], expected);
    ASSERT_EQ(layout->array.stride_bytes[axis], expected);
    expected *= array->shape.at[axis] + 2 * options->halo.at[axis];
    if (place < array->shape.rank - 1) continue;
    ASSERT(layout->pitch_bytes >= expected && layout->pitch_bytes >= options->min_pitch_bytes);
    expected = layout->pitch_bytes;
  }
}

TEST_SPACES(allocations_are_aligned_zeroed_and_as_foretold) {
  FOR_CASES (80) {
    pit_dims shape = random_shape((int)random_between(0, 4), 400);
    pit_alloc_options options = random_options(shape.rank);
    pit_dtype dtype = random_plain_dtype();
    pit_layout layout = layout_of(space, dtype, shape, &options);
    pit_array array = allocated(space, dtype, shape, &options);
    note("%" PRId64 " bytes, pitch %" PRId64 ", alignment %" PRId64 ", offset %" PRId64,
         layout.size_bytes, layout.pitch_bytes, layout.alignment_bytes, layout.offset_bytes);
    ASSERT(array.space == space && array.dtype == dtype && array.flags == PIT_OWNER);
    ASSERT(layout.alignment_bytes >= options.alignment_bytes);
    ASSERT_EQ((uintptr_t)array.data % (uintptr_t)layout.alignment_bytes, 0);
    ASSERT_EQ(layout.pitch_bytes % layout.alignment_bytes, 0);
    assert_strides_nest(&array, &layout, &options);

    watched elements = watch_array(&array);
    watched block = {space, (char *)array.data - layout.offset_bytes,
                     calloc((size_t)layout.size_bytes, 1), layout.size_bytes, false};
    ASSERT(block.data <= elements.data);
    ASSERT(elements.data + elements.size_bytes <= block.data + block.size_bytes);
    /* The driver's block is whole rows, so it may lack some padding after the last one. */
    block.size_bytes -= block.size_bytes % layout.alignment_bytes;
    int64_t used_bytes = elements.data + elements.size_bytes - block.data;
    if (block.size_bytes < used_bytes) block.size_bytes = used_bytes;
    ASSERT_AS_EXPECTED(&block);
    poison(&block); /* so that memory which is handed out again is not zero by luck */
    watch_end(&block);
    watch_end(&elements);
    ASSERT_OK(pit_free(&array));
  }
}

TEST_SPACES(a_layout_can_be_laid_over_other_memory) {
  pit_alloc_options options = {.halo = PIT_DIMS(1, 2), .alignment_bytes = 64};
  pit_layout layout = layout_of(space, PIT_F32, PIT_DIMS(5, 9), &options);
  watched memory = watch_new(space, layout.size_bytes);
  pit_array array, whole;
  ASSERT_REFUSED(pit_wrap_layout(&array, memory.data + 4, &layout), PIT_ERROR_LAYOUT, "64");
  ASSERT_OK(pit_wrap_layout(&array, memory.data, &layout));
  ASSERT_OK(pit_with_halo(&whole, &array));
  ASSERT_EQ(pit_count(&whole), 7 * 13);
  check_fill(&memory, whole, PIT_F32);
  ASSERT_REFUSED(pit_free(&array), PIT_ERROR_OWNERSHIP, "wrapped");
  watch_end(&memory);
}

#ifdef PIT_DOUBLE
TEST_EACH(the_drivers_pitch_is_asked_for_and_believed, variant, 3) {
  double_settings.pitch_alignment_bytes = 256 << variant;
  pit_alloc_options options = {.pitch = PIT_PITCH_DRIVER};
  pit_array volume = iota(PIT_DEVICE, PIT_I32, PIT_DIMS(2, 3, 5), &options);
  pit_array other = iota(PIT_DEVICE, PIT_I32, PIT_DIMS(2, 3, 4, 5), &options);
  ASSERT_EQ(double_calls("cudaMalloc3D"), 1);
  ASSERT_EQ(double_calls("cudaMallocPitch"), 1);
  ASSERT_EQ(volume.stride_bytes[1], 256 << variant);
  ASSERT_EQ(other.stride_bytes[0], 3 * 4 * (256 << variant));
  ASSERT_EQ(value_at(&other, PIT_DIMS(1, 2, 3, 4)), 119);
  ASSERT_OK(pit_free(&volume));
  ASSERT_OK(pit_free(&other));
}
#endif
