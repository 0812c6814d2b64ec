/* Copies within one block of memory, alone and in lists, and plans of them. */
#include "common.h"
#include "kernel.h"
#include "plan/launch.h"

/* A view of `shape` somewhere in a parent whose extents are all equal, and at least as large. */
static pit_array random_part(pit_array parent, pit_dims shape) {
  if (one_in(2)) ASSERT_OK(pit_permute(&parent, &parent, random_permutation(shape.rank)));
  for (int axis = 0; axis < shape.rank; axis++) {
    int64_t room = parent.shape.at[axis];
    int64_t step = 2 * shape.at[axis] <= room && one_in(3) ? 2 : 1;
    int64_t length = (shape.at[axis] - 1) * step + 1, start = random_between(0, room - length);
    parent = sliced(parent, axis, start, start + length, step);
    if (one_in(5)) parent = flipped(parent, axis);
  }
  return parent;
}

static pit_dims random_cube(void) {
  static const int64_t sides[] = {3000, 70, 17, 8};
  pit_dims cube = {(int)random_between(1, 4), {0}};
  int64_t side = sides[cube.rank - 1] - random_between(0, 4);
  for (int axis = 0; axis < cube.rank; axis++) cube.at[axis] = side;
  return cube;
}

static pit_dims shape_inside(pit_dims cube, bool large) {
  for (int axis = 0; axis < cube.rank; axis++)
    cube.at[axis] =
        large ? cube.at[axis] - random_between(0, 2) : random_between(1, cube.at[axis] / 2);
  return cube;
}

TEST_SPACES(overlap_is_as_if_the_source_were_read_first) {
  FOR_CASES (100) {
    randomise_limits();
    watched memory;
    pit_array parent = random_view(&memory, space, random_plain_dtype(), random_cube());
    pit_dims shape = shape_inside(parent.shape, !one_in(4));
    pit_array dst = random_part(parent, shape), src = random_part(parent, shape);
    if (one_in(8)) src.stride_bytes[0] = 0;
    check_copy(&memory, dst, &memory, src);
    watch_end(&memory);
  }
}

TEST_SPACES(a_shift_by_any_distance_keeps_every_element) {
  FOR_CASES (40) {
    pit_limits.scratch_piece_bytes = random_between(500, 50000);
    pit_dims shapes[] = {PIT_DIMS(30011), PIT_DIMS(61, 523), PIT_DIMS(13, 17, 139)};
    watched memory;
    pit_array dst = dense_view(&memory, space, PIT_I32, RANDOM_OF(shapes)), src = dst;
    for (int axis = 0; axis < dst.shape.rank; axis++) {
      int64_t extent = dst.shape.at[axis], most = one_in(2) ? 2 : extent / random_between(2, 20);
      int64_t steps = random_between(0, most), first = one_in(2) ? steps : 0;
      dst = sliced(dst, axis, first, first + extent - steps, 1);
      src = sliced(src, axis, steps - first, extent - first, 1);
    }
    check_copy(&memory, dst, &memory, src);
    watch_end(&memory);
  }
}

TEST_SPACES(any_axes_are_reversed_in_place) {
  FOR_CASES (40) {
    randomise_limits();
    watched memory;
    pit_array dst =
        random_view(&memory, space, random_plain_dtype(), random_shape(random_rank(), 3000));
    pit_array src = dst;
    for (int axis = 0; axis < dst.shape.rank; axis++)
      if (one_in(2)) src = flipped(src, axis);
    check_copy(&memory, dst, &memory, src);
    if (space == PIT_DEVICE) ASSERT(!strstr(note_copy(&dst, &src), "scratch"));
    watch_end(&memory);
  }
}

/* On the GPU, with limits that let one launch take it, no scratch memory may be used. */
static void check_in_place(const watched *memory, pit_array dst, pit_array src) {
  restore_limits();
  if (one_in(2)) pit_limits.tile_bytes = 0;
  if (dst.space == PIT_DEVICE) ASSERT(!strstr(note_copy(&dst, &src), "scratch"));
  if (one_in(8)) pit_limits.launch_slots = random_between(500, 5000);
  check_copy(memory, dst, memory, src);
}

TEST_SPACES(squares_are_transposed_in_place) {
  static const pit_dtype dtypes[] = {PIT_U8,  PIT_I16,  PIT_OPAQUE(3),  PIT_F32,
                                     PIT_F64, PIT_C128, PIT_OPAQUE(12), PIT_OPAQUE(600)};
  for (int kind = 0; kind < COUNT_OF(dtypes); kind++)
    FOR_CASES (4) {
      pit_dtype dtype = dtypes[kind];
      int64_t side = 2, outer = one_in(2) ? 1 : random_between(2, 3),
              between = random_between(1, 2);
      int64_t size_bytes = one_in(5) ? random_between(100, 20000) : random_between(20000, 300000);
      while (side * side * outer * between * PIT_DTYPE_BYTES(dtype) < size_bytes) side++;
      int64_t first = random_between(0, 2);
      watched memory;
      pit_array dst = dense_view(&memory, space, dtype, PIT_DIMS(outer, side, between, side + 2));
      dst = sliced(dst, 3, first, first + side, 1);
      pit_array src;
      ASSERT_OK(pit_permute(&src, &dst, PIT_DIMS(0, 3, 2, 1)));
      check_in_place(&memory, dst, src);
      watch_end(&memory);
    }
#ifdef PIT_DOUBLE
  for (int size = 0; size < 5 && space == PIT_DEVICE && !cases_are_reduced(); size++)
    ASSERT(double_kernel_launches(PIT_KERNEL_TWINS_1 + size) > 0);
#endif
}

TEST_SPACES(slabs_that_lie_apart_are_moved_in_place) {
  static const pit_dtype dtypes[] = {PIT_U8, PIT_I16, PIT_OPAQUE(3), PIT_F32, PIT_F64, PIT_C128};
  FOR_CASES (16) {
    int64_t side = random_between(8, 40);
    watched memory;
    pit_array dst = dense_view(&memory, space, RANDOM_OF(dtypes),
                               PIT_DIMS(random_between(1, 3), 12000 / side / side, side, side));
    pit_array src = dst;
    if (one_in(2)) ASSERT_OK(pit_permute(&src, &src, PIT_DIMS(0, 1, 3, 2)));
    for (int axis = one_in(2) ? 2 : 3; axis < 4; axis++) {
      int64_t steps = random_between(0, 3), first = one_in(2) ? steps : 0;
      dst = sliced(dst, axis, first, first + side - steps, 1);
      src = sliced(src, axis, steps - first, side - first, 1);
      if (one_in(4)) src = flipped(src, axis);
    }
    check_in_place(&memory, dst, src);
    watch_end(&memory);
  }
}

TEST_SPACES(a_short_shift_along_long_rows_holds_back_only_seams) {
  FOR_CASES (8) {
    pit_limits.scratch_piece_bytes = 40000;
    int64_t length = random_between(66000, 100000), steps = random_between(1, one_in(2) ? 8 : 400);
    int64_t first = one_in(2) ? steps : 0;
    watched memory;
    pit_array rows = dense_view(&memory, space, PIT_U8, PIT_DIMS(random_between(1, 3), length));
    pit_array dst = sliced(rows, 1, first, first + length - steps, 1);
    pit_array src = sliced(rows, 1, steps - first, length - first, 1);
    if (space == PIT_DEVICE) {
      const char *text = note_copy(&dst, &src);
      ASSERT(strstr(text, " 2 pieces take turns") || strstr(text, " 3 pieces take turns"));
    }
    check_copy(&memory, dst, &memory, src);
    watch_end(&memory);
  }
}

TEST(a_shift_holds_back_one_comb_of_rows) {
  watched memory;
  pit_array a = dense_view(&memory, PIT_HOST, PIT_F32, PIT_DIMS(257, 256));
  pit_array dst = sliced(a, 0, 1, 257, 1), src = sliced(a, 0, 0, 256, 1);
  pit_limits.scratch_piece_bytes = 65536;
  char text[PIT_TEXT_BYTES];
  ASSERT_OK(pit_explain_copy(text, sizeof text, &dst, &src));
  ASSERT(strstr(text, "8 pieces take turns, with 32768 bytes of scratch"));
  watch_end(&memory);
}

TEST_SPACES(overlapping_views_may_differ_in_dtype_and_by_part_of_an_element) {
  FOR_CASES (40) {
    randomise_limits();
    pit_dtype to = RANDOM_OF(numeric_dtypes), from = one_in(3) ? to : random_source_dtype(to);
    pit_dims shape = random_shape(2, 2000);
    watched memory = watch_new(space, 16 * naive_count(shape) + 32);
    pit_array dst, src;
    ASSERT_OK(pit_wrap(&dst, memory.data + random_between(0, 32), space, to, shape, NULL));
    ASSERT_OK(pit_wrap(&src, memory.data + random_between(0, 32), space, from, shape, NULL));
    check_copy(&memory, dst, &memory, one_in(3) ? flipped(src, 0) : src);
    watch_end(&memory);
  }
}

#ifdef TEST_CUDA
TEST_EACH(memory_wrapped_as_two_spaces_may_overlap, variant, 4) {
  lower_limits();
  watched memory;
  pit_array array =
      dense_view(&memory, variant / 2 ? PIT_PINNED : PIT_MANAGED, PIT_I32, PIT_DIMS(9000));
  pit_array alias;
  ASSERT_OK(pit_wrap(&alias, memory.data, PIT_HOST, PIT_I32, array.shape, NULL));
  check_copy(&memory, variant % 2 ? alias : array, &memory,
             flipped(variant % 2 ? array : alias, 0));
  watch_end(&memory);
}
#endif

TEST_SPACES(a_destination_is_refused_exactly_when_it_overlaps_itself) {
  trial copy = dense_trial(space, space, PIT_U8, PIT_DIMS(400));
  FOR_CASES (200) {
    int64_t strides[] = {random_between(0, 30), random_between(0, 20), random_between(0, 9)};
    pit_dims shape = PIT_DIMS(random_between(1, 4), random_between(1, 4), random_between(1, 4));
    pit_array dst, src;
    ASSERT_OK(pit_wrap(&dst, copy.to.data, space, PIT_U16, shape, strides));
    ASSERT_OK(pit_wrap(&src, copy.from.data, space, PIT_U16, shape, NULL));
    int writes[400] = {0};
    bool twice = false;
    FOR_INDICES (index, shape) {
      int64_t at = naive_address(&dst, &index) - copy.to.data;
      twice |= writes[at]++ + writes[at + 1]++ > 0;
    }
    if (twice) {
      ASSERT_REFUSED(pit_copy(&dst, &src, NULL), PIT_ERROR_OVERLAP, "itself");
      ASSERT_REFUSED(pit_fill(&dst, PIT_U8, "x", NULL), PIT_ERROR_OVERLAP, "itself");
    } else {
      check_copy(&copy.to, dst, &copy.from, src);
    }
  }
  end_trial(&copy);
}

TEST_SPACES(a_fill_may_take_its_value_from_the_destination) {
  if (space == PIT_DEVICE) return;
  pit_array array = iota(space, PIT_I32, PIT_DIMS(1000), NULL);
  ASSERT_OK(pit_fill(&array, PIT_I32, (int32_t *)array.data + 500, NULL));
  ASSERT_OK(pit_sync(NULL));
  FOR_INDICES (index, array.shape) ASSERT_EQ(value_at(&array, index), 500);
  ASSERT_OK(pit_free(&array));
}

enum { PARENTS = 3, MAX_COPIES = 90 };

/* Copies among a few arrays, so that later ones often depend on earlier ones. */
typedef struct {
  watched memory[PARENTS];
  int count, to[MAX_COPIES], from[MAX_COPIES];
  pit_array dst[MAX_COPIES], src[MAX_COPIES];
} copy_list;

static void draw_list(copy_list *list, pit_space first, pit_space second) {
  pit_array parents[PARENTS];
  pit_dims cube = random_cube();
  pit_dtype dtype = one_in(2) ? PIT_F32 : random_plain_dtype();
  for (int i = 0; i < PARENTS; i++) {
    if (dtype == PIT_F32 && i > 0 && one_in(3)) dtype = PIT_F64;
    parents[i] = random_view(&list->memory[i], i == 1 ? second : first, dtype, cube);
  }
  bool one_way = one_in(2);
  list->count = (int)random_between(0, one_in(4) ? MAX_COPIES : 10);
  for (int i = 0; i < list->count; i++) {
    pit_dims shape = shape_inside(cube, one_in(20));
    list->to[i] = one_way ? 2 * one_in(2) : (int)random_between(0, PARENTS - 1);
    list->from[i] = one_way ? 1 : (int)random_between(0, PARENTS - 1);
    list->dst[i] = random_part(parents[list->to[i]], shape);
    list->src[i] = random_part(parents[list->from[i]], shape);
    if (one_in(20)) list->dst[i].shape.at[0] = list->src[i].shape.at[0] = 0;
  }
}

static void expect_list(const copy_list *list) {
  for (int i = 0; i < list->count; i++)
    expect_copy(&list->memory[list->to[i]], &list->dst[i], &list->memory[list->from[i]],
                &list->src[i]);
}

static void end_list(copy_list *list) {
  for (int i = 0; i < PARENTS; i++) {
    ASSERT_AS_EXPECTED(&list->memory[i]);
    watch_end(&list->memory[i]);
  }
}

TEST_PAIRS(a_list_gives_the_result_of_its_copies_in_order) {
  static copy_list list;
  pit_stream stream = new_stream();
  FOR_CASES (12) {
    randomise_limits();
    draw_list(&list, TO, FROM);
    expect_list(&list);
    ASSERT_OK(pit_copy_many(list.dst, list.src, list.count, stream));
    ASSERT_OK(pit_sync(stream));
    end_list(&list);
  }
  end_stream(stream);
}

TEST_PAIRS(a_plan_outlives_its_descriptors_and_may_be_destroyed_in_flight) {
  static copy_list list;
  pit_stream stream = new_stream();
  FOR_CASES (6) {
    randomise_limits();
    draw_list(&list, TO, FROM);
    pit_plan *plan;
    ASSERT_OK(pit_plan_create(&plan, list.dst, list.src, list.count));
    for (int i = 0; i < PARENTS; i++) poison(&list.memory[i]);
    for (int run = 0; run < 2; run++) expect_list(&list);
    memset(list.dst, 0, sizeof list.dst);
    memset(list.src, 0, sizeof list.src);
    for (int run = 0; run < 2; run++) ASSERT_OK(pit_plan_run(plan, stream));
    pit_plan_destroy(plan);
    ASSERT_OK(pit_sync(stream));
    end_list(&list);
  }
  end_stream(stream);
}

TEST_PAIRS(independent_copies_share_launches_and_transfers) {
  enum { COPIES = 200 };
  static pit_array dst[COPIES], src[COPIES];
  trial copy = dense_trial(TO, FROM, PIT_F32, PIT_DIMS(COPIES, 6, 20));
  for (int i = 0; i < COPIES; i++) {
    dst[i] = sliced(selected(copy.dst, 0, i), 1, i % 3, i % 3 + 1 + i % 17, 1);
    src[i] = sliced(selected(copy.src, 0, i), 1, 0, 1 + i % 17, 1);
    expect_copy(&copy.to, &dst[i], &copy.from, &src[i]);
  }
  ASSERT_OK(pit_copy_many(dst, src, COPIES, NULL));
  ASSERT_OK(pit_sync(NULL));
#ifdef PIT_DOUBLE
  ASSERT(double_count().launches + double_count().transfers <= COPIES / 10);
#endif
  end_trial(&copy);
}

TEST_PAIRS(copies_that_differ_only_in_their_addresses_form_series) {
  enum { COPIES = 600 };
  static pit_array dst[COPIES], src[COPIES];
  FOR_CASES (3) {
    pit_dtype dtype = RANDOM_OF(numeric_dtypes);
    watched to, from;
    pit_array targets = dense_view(&to, TO, dtype, PIT_DIMS(COPIES, 4, 32));
    pit_array sources = dense_view(&from, FROM, one_in(3) ? random_source_dtype(dtype) : dtype,
                                   PIT_DIMS(COPIES, 4, random_between(32, 35)));
    int64_t first = random_between(0, 5), length = random_between(1, 24);
    int odd_one = (int)random_between(0, COPIES);
    for (int i = 0; i < COPIES; i++) {
      int64_t start = first + (i == odd_one);
      dst[i] = sliced(selected(targets, 0, COPIES - 1 - i), 1, start, start + length, 1);
      src[i] = sliced(selected(sources, 0, i * 67 % COPIES), 1, 0, length, 1);
      expect_copy(&to, &dst[i], &from, &src[i]);
    }
#ifdef PIT_DOUBLE
    int64_t launches = double_count().launches;
#endif
    ASSERT_OK(pit_copy_many(dst, src, COPIES, NULL));
    ASSERT_OK(pit_sync(NULL));
#ifdef PIT_DOUBLE
    if (TO == PIT_DEVICE && FROM == PIT_DEVICE) ASSERT(double_count().launches - launches <= 6);
#endif
    ASSERT_AS_EXPECTED(&to);
    ASSERT_AS_EXPECTED(&from);
    watch_end(&to);
    watch_end(&from);
  }
}

static pit_status add_up_distances(void *sums, const pit_launch *launch) {
  const pit_series_arguments *series = &launch->arguments.series;
  const pit_batch_arguments *batch = &launch->arguments.batch;
  pit_offsets *sum = sums;
  for (int copy = 0; launch->kernel == PIT_KERNEL_BATCH && copy < batch->entry_count; copy++) {
    sum->dst += pit_address(batch->entries[copy].rows.dst);
    sum->src += pit_address(batch->entries[copy].rows.src);
  }
  for (uint32_t copy = 0; launch->kernel == PIT_KERNEL_SERIES && copy < launch->blocks; copy++) {
    sum->dst += pit_address(series->first.rows.dst) + 32 * (int64_t)series->copies[copy].dst;
    sum->src += pit_address(series->first.rows.src) +
                series->src_unit_bytes * (int64_t)series->copies[copy].src;
  }
  return PIT_OK;
}

/* Only planned, since no test has memory that wide. Each copy takes one block. */
TEST(a_series_ends_where_its_steps_would_overflow) {
  enum { COPIES = 200 };
  static pit_move moves[COPIES];
  FOR_CASES (40) {
    const int64_t middle = (int64_t)1 << 46, run_bytes = (int64_t)1 << random_between(0, 5);
    const int64_t dst_step = (one_in(2) ? 1 : -1) * ((int64_t)1 << random_between(5, 32)),
                  src_step = (one_in(2) ? 1 : -1) * ((int64_t)1 << random_between(5, 32));
    pit_offsets expected = {0}, found = {0};
    for (int copy = 0; copy < COPIES; copy++) {
      moves[copy] = (pit_move){(char *)(middle + copy * dst_step),
                               (char *)(2 * middle + copy * src_step),
                               PIT_U8,
                               PIT_U8,
                               1,
                               {{run_bytes, 1, 1}}};
      expected.dst += pit_address(moves[copy].dst);
      expected.src += pit_address(moves[copy].src);
    }
    ASSERT_OK(pit_plan_launches(moves, COPIES, PIT_LINK_NONE, false,
                                (pit_launch_sink){add_up_distances, &found}));
    ASSERT_EQ(found.dst, expected.dst);
    ASSERT_EQ(found.src, expected.src);
  }
}

/* Long enough for several threads. Most copies are like the one before, and some are empty. */
TEST(each_copy_of_a_long_list_is_checked_for_itself) {
  enum { COPIES = 2500, ROW = 6, BAD = 2222 };
  static pit_array dst[COPIES], src[COPIES];
  trial copy = dense_trial(PIT_HOST, PIT_HOST, PIT_F32, PIT_DIMS(COPIES, ROW));
  for (int i = 0; i < COPIES; i++) {
    int64_t length = one_in(50) ? random_between(0, ROW) : ROW - 1;
    bool onto_itself = one_in(50);
    dst[i] = flipped(sliced(selected(copy.dst, 0, i), 0, 0, length, 1), 0);
    src[i] = sliced(selected(onto_itself ? copy.dst : copy.src, 0, i), 0, ROW - length, ROW, 1);
    if (one_in(50)) src[i] = flipped(src[i], 0);
  }
  pit_array freed = iota(PIT_HOST, PIT_F32, PIT_DIMS(1), NULL), stale = freed;
  ASSERT_OK(pit_free(&freed));
  dst[BAD - 1] = selected(copy.dst, 0, BAD - 1);
  src[BAD - 1] = src[BAD] = selected(copy.src, 0, BAD);
  static const char *const causes[] = {"NULL", "read-only", "freed", "halo", "space", "dtype"};
  for (int cause = 0; cause < COUNT_OF(causes); cause++) {
    pit_array *bad = &dst[BAD];
    *bad = selected(copy.dst, 0, BAD);
    if (cause == 0) bad->data = NULL;
    if (cause == 1) bad->flags |= PIT_READ_ONLY;
    if (cause == 2) bad->allocation = stale.allocation;
    if (cause == 3) bad->halo[0] = -1;
    if (cause == 4) bad->space = 77;
    if (cause == 5) bad->dtype = 77;
    ASSERT(pit_copy_many(dst, src, COPIES, NULL) != PIT_OK);
    ASSERT(strstr(pit_last_error(), "copy 2222") && strstr(pit_last_error(), causes[cause]));
  }
  ASSERT_AS_EXPECTED(&copy.to);
  dst[BAD] = selected(copy.dst, 0, BAD);
  for (int i = 0; i < COPIES; i++) {
    bool onto_itself = (size_t)((char *)src[i].data - copy.to.data) <= (size_t)copy.to.size_bytes;
    expect_copy(&copy.to, &dst[i], onto_itself ? &copy.to : &copy.from, &src[i]);
  }
  ASSERT_OK(pit_copy_many(dst, src, COPIES, NULL));
  end_trial(&copy);
}

TEST_PAIRS(a_long_list_in_any_order_of_addresses_keeps_its_dependences) {
  enum { COPIES = 150, ROW = 9 };
  static pit_array dst[COPIES], src[COPIES];
  FOR_CASES (6) {
    trial copy = dense_trial(TO, FROM, PIT_F32, PIT_DIMS(COPIES, ROW));
    int clash = (int)random_between(COPIES / 2, 2 * COPIES); /* There is often none. */
    for (int i = 0; i < COPIES; i++) {
      dst[i] = selected(copy.dst, 0, i * 67 % COPIES);
      src[i] = selected(copy.src, 0, i);
      bool reads_result = i == clash && one_in(2);
      if (i == clash) *(reads_result ? &src[i] : &dst[i]) = dst[random_between(0, i - 1)];
      expect_copy(&copy.to, &dst[i], reads_result ? &copy.to : &copy.from, &src[i]);
    }
    ASSERT_OK(pit_copy_many(dst, src, COPIES, NULL));
    ASSERT_OK(pit_sync(NULL));
    end_trial(&copy);
  }
}
