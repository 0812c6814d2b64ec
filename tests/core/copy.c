/* Single copies and fills of random views, against the naive reference. */
#include "common.h"

#ifdef PIT_DOUBLE
#include "kernel.h"
#endif

static pit_dims shape_within(int64_t size_bytes, pit_dtype dtype) {
  int64_t count = random_between(1, one_in(4) ? 300 : size_bytes) / PIT_DTYPE_BYTES(dtype);
  return random_shape(random_rank(), count + 1);
}

static void repeat_some_axes(pit_array *src) {
  for (int axis = 0; axis < src->shape.rank; axis++)
    if (one_in(2)) src->stride_bytes[axis] = 0;
}

/* Gives the library's explanation of the copy. */
static const char *check_random_copy(pit_space to, pit_space from, pit_dtype to_dtype,
                                     pit_dtype from_dtype, int64_t size_bytes) {
  randomise_limits();
  trial copy = random_trial(to, from, to_dtype, from_dtype, shape_within(size_bytes, to_dtype));
  if (one_in(10)) repeat_some_axes(&copy.src);
  check_copy(&copy.to, copy.dst, &copy.from, copy.src);
  const char *how = note_copy(&copy.dst, &copy.src);
  end_trial(&copy);
  return how;
}

TEST_PAIRS(plain_copies_match_the_reference) {
  FOR_CASES (60) {
    pit_dtype dtype = random_plain_dtype();
    check_random_copy(TO, FROM, dtype, dtype, 100000);
  }
}

TEST_PAIRS(converting_copies_match_the_reference) {
  FOR_CASES (25) {
    pit_dtype dtype = RANDOM_OF(numeric_dtypes);
    check_random_copy(TO, FROM, dtype, random_source_dtype(dtype), 30000);
  }
}

TEST_SPACES(fills_match_the_reference) {
  FOR_CASES (100) {
    randomise_limits();
    bool converts = one_in(3);
    pit_dtype dtype = converts ? RANDOM_OF(numeric_dtypes) : random_plain_dtype();
    watched memory;
    pit_array dst = random_view(&memory, space, dtype, shape_within(30000, dtype));
    check_fill(&memory, dst, converts ? random_source_dtype(dtype) : dtype);
    watch_end(&memory);
  }
}

TEST_PAIRS(megabytes_are_copied_under_the_usual_limits) {
  FOR_CASES (1) {
    pit_dtype dtype = one_in(2) ? PIT_C128 : PIT_OPAQUE(12);
    trial copy = dense_trial(TO, FROM, dtype, PIT_DIMS(random_between(500, 600), 7, 59));
    ASSERT_OK(pit_reshape(&copy.src, &copy.src, transposed(copy.src).shape));
    check_copy(&copy.to, copy.dst, &copy.from, transposed(copy.src));
    end_trial(&copy);
  }
}

TEST_PAIRS(the_largest_element_is_copied_and_filled) {
  pit_dtype dtype = PIT_OPAQUE(PIT_MAX_ELEMENT_BYTES / (cases_are_reduced() ? 128 : 1));
  trial copy = dense_trial(TO, FROM, dtype, PIT_DIMS(2));
  check_copy(&copy.to, copy.dst, &copy.from, flipped(copy.src, 0));
  if (TO == FROM) check_fill(&copy.to, copy.dst, dtype);
  end_trial(&copy);
}

TEST_SPACES(every_row_length_is_copied_at_every_offset) {
  trial copy = dense_trial(space, space, PIT_U8, PIT_DIMS(5, 128));
  for (int length = 1; length <= 80; length += cases_are_reduced() ? 13 : 1) {
    for (int offset = length % 4; offset < 32; offset += 4) {
      int64_t start = random_between(0, 31);
      pit_array dst = sliced(copy.dst, 1, offset, offset + length, 1);
      check_copy(&copy.to, dst, &copy.from, sliced(copy.src, 1, start, start + length, 1));
      check_fill(&copy.to, dst, PIT_U8);
    }
  }
  end_trial(&copy);
}

#ifdef TEST_CUDA
static const char *const strategies[] = {
    "strategy flat",      "strategy rows", "strategy tile", "strategy convert",        "two passes",
    "realigned by bytes", "peeled",        "whole vectors", "general converter",       "launches",
    "misaligned",         "trimmed",       "staged",        "strategy converting tile"};

/* Every pair of dtypes, laid out so that any kernel of its own applies. */
static void copy_between_all_dtypes(void) {
  for (int pair = 0; pair < COUNT_OF(numeric_dtypes) * COUNT_OF(numeric_dtypes); pair++) {
    pit_dtype to = numeric_dtypes[pair / COUNT_OF(numeric_dtypes)];
    pit_dtype from = numeric_dtypes[pair % COUNT_OF(numeric_dtypes)];
    if (!naive_converts(to, from)) continue;
    trial copy;
    copy.dst = dense_view(&copy.to, PIT_DEVICE, to, PIT_DIMS(9, 144));
    copy.src = dense_view(&copy.from, PIT_DEVICE, from, PIT_DIMS(9, 144));
    check_copy(&copy.to, copy.dst, &copy.from, flipped(copy.src, 0));
    check_copy(&copy.to, sliced(copy.dst, 1, 1, 140, 1), &copy.from,
               sliced(copy.src, 1, 3, 142, 1));
    if (to == from) check_fill(&copy.to, sliced(copy.dst, 1, 1, 140, 1), to);
    pit_limits.tile_bytes = 0;
    ASSERT_OK(pit_reshape(&copy.src, &copy.src, PIT_DIMS(144, 9)));
    check_copy(&copy.to, copy.dst, &copy.from, transposed(copy.src));
    restore_limits();
    end_trial(&copy);
  }
}

static void copy_a_batch(pit_dtype from) {
  enum { COPIES = 42 }; /* two odd ones for a batch, then a series */
  static pit_array dst[COPIES], src[COPIES];
  trial copy;
  copy.dst = dense_view(&copy.to, PIT_DEVICE, PIT_F32, PIT_DIMS(COPIES, 16));
  copy.src = dense_view(&copy.from, PIT_DEVICE, from, PIT_DIMS(COPIES, 16));
  for (int i = 0; i < COPIES; i++) {
    dst[i] = sliced(selected(copy.dst, 0, i), 0, i < 2, 16, 2);
    src[i] = sliced(selected(copy.src, 0, COPIES - 1 - i), 0, 3, 11, 1);
    expect_copy(&copy.to, &dst[i], &copy.from, &src[i]);
  }
  ASSERT_OK(pit_copy_many(dst, src, COPIES, NULL));
  end_trial(&copy);
}

/* Short rows with short gaps, which only the outermost axis keeps from being one long row. */
static const char *copy_between_gaps(pit_dtype dtype) {
  int64_t width = random_between(1, 60 / PIT_DTYPE_BYTES(dtype)), height = random_between(2, 400);
  int64_t gap = random_between(1, 30 / PIT_DTYPE_BYTES(dtype)), start = random_between(0, gap);
  trial copy;
  copy.dst = dense_view(&copy.to, PIT_DEVICE, dtype, PIT_DIMS(7, height + one_in(2), width + gap));
  copy.dst = sliced(sliced(copy.dst, 2, start, start + width, 1), 1, 0, height, 1);
  copy.src = transposed(dense_view(&copy.from, PIT_DEVICE, dtype, PIT_DIMS(width, height, 7)));
  if (one_in(2)) copy.src = flipped(copy.src, (int)random_between(0, 2));
  pit_limits.tile_bytes = 0;
  check_copy(&copy.to, copy.dst, &copy.from, copy.src);
  const char *how = note_copy(&copy.dst, &copy.src);
  end_trial(&copy);
  return how;
}

TEST(tiles_step_over_short_gaps) {
  static const pit_dtype dtypes[] = {PIT_U8, PIT_F16, PIT_OPAQUE(3), PIT_F32, PIT_F64, PIT_C128};
  for (int i = 0; i < COUNT_OF(dtypes); i++) {
    int stepped = 0;
    FOR_CASES (20) stepped += strstr(copy_between_gaps(dtypes[i]), "stepping over gaps") != NULL;
    ASSERT(stepped > 0 || cases_are_reduced());
  }
}

TEST(tiles_convert_as_they_permute) {
  int converted = 0;
  FOR_CASES (120) {
    pit_dtype to, from;
    do to = RANDOM_OF(numeric_dtypes), from = RANDOM_OF(numeric_dtypes);
    while (to == from || !naive_converts(to, from));
    const int64_t run = one_in(2) ? 1 : random_between(2, 16), start = random_between(0, 9);
    const int64_t width = random_between(260, 700) / run + 1;
    pit_dims shape = PIT_DIMS(random_between(1, 3), random_between(2, 60), width + start, run);
    trial copy;
    copy.dst = sliced(dense_view(&copy.to, PIT_DEVICE, to, shape), 2, start, start + width, 1);
    copy.src =
        dense_view(&copy.from, PIT_DEVICE, from, PIT_DIMS(width, shape.at[1], shape.at[0], run));
    ASSERT_OK(pit_permute(&copy.src, &copy.src, PIT_DIMS(2, 1, 0, 3)));
    pit_limits.tile_bytes = 0;
    check_copy(&copy.to, copy.dst, &copy.from, copy.src);
    converted += strstr(note_copy(&copy.dst, &copy.src), "converting tile") != NULL;
    end_trial(&copy);
  }
  ASSERT(converted > 90 || cases_are_reduced());
}

/* The two have the same axes, but the plain one moves four elements at once. */
TEST(a_converting_tile_is_not_taken_for_a_plain_one) {
  for (int turn = 0; turn < 2; turn++) {
    trial copy;
    copy.dst = dense_view(&copy.to, PIT_DEVICE, PIT_F32, PIT_DIMS(50, 70, 4));
    copy.src = dense_view(&copy.from, PIT_DEVICE, turn ? PIT_I32 : PIT_F32, PIT_DIMS(70, 50, 4));
    ASSERT_OK(pit_permute(&copy.src, &copy.src, PIT_DIMS(1, 0, 2)));
    pit_limits.tile_bytes = 0;
    check_copy(&copy.to, copy.dst, &copy.from, copy.src);
    end_trial(&copy);
  }
}

TEST(the_repeats_of_a_broadcast_advance_together) {
  static const pit_dtype dtypes[] = {PIT_U8, PIT_I8, PIT_F32, PIT_F64, PIT_C128};
  FOR_CASES (60) {
    const pit_dtype to = RANDOM_OF(dtypes), from = one_in(2) ? to : PIT_U8;
    const int64_t outer = random_between(1, 3), width = random_between(520, 5000);
    trial copy;
    copy.dst = dense_view(&copy.to, PIT_DEVICE, to, PIT_DIMS(outer, random_between(2, 7), width));
    copy.src = dense_view(&copy.from, PIT_DEVICE, from, PIT_DIMS(outer, 1, width));
    ASSERT_OK(pit_broadcast(&copy.src, &copy.src, copy.dst.shape));
    pit_limits.tile_bytes = 0;
    check_copy(&copy.to, copy.dst, &copy.from, copy.src);
    end_trial(&copy);
  }
}

TEST(permutes_that_differ_only_in_their_addresses_share_launches) {
  enum { COPIES = 40 };
  pit_array dst[COPIES], src[COPIES];
  FOR_CASES (12) {
    static const pit_dtype dtypes[] = {PIT_U8, PIT_F16, PIT_F32, PIT_OPAQUE(12)};
    pit_dtype dtype = RANDOM_OF(dtypes);
    int64_t height = random_between(3, 50), width = random_between(2, 150), gap = one_in(2);
    trial copy;
    copy.dst = dense_view(&copy.to, PIT_DEVICE, dtype, PIT_DIMS(COPIES, height, width + gap));
    copy.src = dense_view(&copy.from, PIT_DEVICE, dtype, PIT_DIMS(COPIES, width, height));
    for (int i = 0; i < COPIES; i++) {
      dst[i] = sliced(selected(copy.dst, 0, (i * 7 + 3) % COPIES), 1, 0, width, 1);
      src[i] = transposed(selected(copy.src, 0, (i * 11 + 5) % COPIES));
      expect_copy(&copy.to, &dst[i], &copy.from, &src[i]);
    }
    pit_limits.tile_bytes = 0;
#ifdef PIT_DOUBLE
    int64_t launches_before = double_count().launches;
#endif
    ASSERT_OK(pit_copy_many(dst, src, COPIES, NULL));
    ASSERT_OK(pit_sync(NULL));
#ifdef PIT_DOUBLE
    ASSERT(double_count().launches - launches_before <= COPIES / 2);
#endif
    end_trial(&copy);
  }
}

TEST(device_copies_reach_every_strategy_and_kernel) {
  bool reached[COUNT_OF(strategies)] = {false};
  copy_between_all_dtypes();
  copy_a_batch(PIT_F32);
  copy_a_batch(PIT_I16);
  for (int i = 0; i < 25; i++) copy_between_gaps(PIT_OPAQUE(1 << i % 5));
  FOR_CASES (900) {
    bool converts = one_in(8);
    pit_dtype dtype = converts ? RANDOM_OF(numeric_dtypes) : random_plain_dtype();
    const char *how = check_random_copy(PIT_DEVICE, one_in(20) ? PIT_HOST : PIT_DEVICE, dtype,
                                        converts ? random_source_dtype(dtype) : dtype, 150000);
    for (int i = 0; i < COUNT_OF(strategies); i++) reached[i] |= strstr(how, strategies[i]) != NULL;
  }
  if (cases_are_reduced()) return;
  for (int i = 0; i < COUNT_OF(strategies); i++)
    if (!reached[i]) FAIL("no copy was explained with \"%s\"", strategies[i]);
#ifdef PIT_DOUBLE
  static const char *const families[] = {"WORDS", "CHUNKS", "FILL", "TILE",
                                         "BATCH", "SERIES", "_TO_", "CONVERT"};
  for (int kernel = 0; kernel < PIT_KERNEL_COUNT; kernel++)
    for (int i = 0; i < COUNT_OF(families); i++)
      if (strstr(double_kernel_name(kernel), families[i]) && double_kernel_launches(kernel) == 0)
        FAIL("%s never ran", double_kernel_name(kernel));
#endif
}

TEST(wide_pinned_rows_go_to_the_copy_engine) {
  trial copy = dense_trial(PIT_DEVICE, PIT_PINNED, PIT_F64, PIT_DIMS(40, 8200));
  pit_array dst = sliced(copy.dst, 1, 0, 8192, 1), src = sliced(copy.src, 1, 8, 8200, 1);
  ASSERT(strstr(note_copy(&dst, &src), "strategy engine"));
  check_copy(&copy.to, dst, &copy.from, src);
  check_copy(&copy.from, flipped(src, 0), &copy.to, dst);
  check_copy(&copy.from, src, &copy.to, dst);
  end_trial(&copy);
}
#endif
