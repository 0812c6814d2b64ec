/* Bad input is refused by name, with what was found, and changes nothing. */
#include "common.h"

static pit_array out;

static void assert_refusal(const char *call, pit_status found, pit_status expected,
                           const char *text) {
  static const char untouched[sizeof out];
  assert_status(__FILE__, __LINE__, call, found, expected, text);
  note("%s: %s", call, pit_last_error());
  ASSERT(strncmp(pit_last_error(), call, strcspn(call, "(")) == 0);
  ASSERT(memcmp((const char *)&out, untouched, sizeof out) == 0);
}

#define REFUSED(call, cause, text) assert_refusal(#call, call, PIT_ERROR_##cause, text)

TEST_SPACES(bad_allocations_are_refused) {
  pit_dims fine = PIT_DIMS(3, 5);
  REFUSED(pit_alloc(NULL, space, PIT_F32, fine, NULL), ARGUMENT, "NULL");
  REFUSED(pit_alloc(&out, 4, PIT_F32, fine, NULL), SPACE, "found 4");
  REFUSED(pit_alloc(&out, space, 4, fine, NULL), DTYPE, "found 4");
  REFUSED(pit_alloc(&out, space, PIT_OPAQUE(0), fine, NULL), DTYPE, "opaque");
  REFUSED(pit_alloc(&out, space, PIT_OPAQUE(PIT_MAX_ELEMENT_BYTES + 1), fine, NULL), DTYPE,
          "opaque");
  REFUSED(pit_alloc(&out, space, PIT_F32, PIT_DIMS(3, -5), NULL), SHAPE, "axis 1");
  REFUSED(pit_alloc(&out, space, PIT_F32, (pit_dims){.rank = 17}, NULL), SHAPE, "found 17");
  REFUSED(pit_alloc(&out, space, PIT_F32, PIT_DIMS(INT64_MAX), NULL), OVERFLOW, "limit");
  REFUSED(pit_alloc(&out, space, PIT_U8, PIT_DIMS(4294967296, 4294967296), NULL), OVERFLOW,
          "limit");
  REFUSED(pit_free(NULL), ARGUMENT, "NULL");
}

TEST_SPACES(bad_options_are_refused) {
  static const pit_allocator incomplete = {0};
  static const struct {
    pit_alloc_options options;
    pit_status status;
    const char *text;
  } bad[] = {{{.pitch = 3}, PIT_ERROR_ARGUMENT, "found 3"},
             {{.alignment_bytes = 48}, PIT_ERROR_ARGUMENT, "found 48"},
             {{.min_pitch_bytes = -1}, PIT_ERROR_ARGUMENT, "found -1"},
             {{.min_pitch_bytes = (int64_t)1 << 46}, PIT_ERROR_OVERFLOW, "limit"},
             {{.pitch = PIT_PITCH_DENSE, .alignment_bytes = 64}, PIT_ERROR_ARGUMENT, "both"},
             {{.halo = {1, {1}}}, PIT_ERROR_SHAPE, "halo"},
             {{.halo = {2, {1, -1}}}, PIT_ERROR_SHAPE, "found -1"},
             {{.halo = {2, {INT32_MAX, INT32_MAX}}}, PIT_ERROR_OVERFLOW, "limit"},
             {{.order = {2, {1, 1}}}, PIT_ERROR_ARGUMENT, "twice"},
             {{.order = {2, {0, 2}}}, PIT_ERROR_RANGE, "found 2"},
             {{.allocator = &incomplete}, PIT_ERROR_ARGUMENT, "NULL"}};
  for (int i = 0; i < COUNT_OF(bad); i++)
    assert_refusal("pit_alloc", pit_alloc(&out, space, PIT_F32, PIT_DIMS(3, 5), &bad[i].options),
                   bad[i].status, bad[i].text);
}

TEST(bad_views_are_refused) {
  pit_array a =
      allocated(PIT_HOST, PIT_F32, PIT_DIMS(4, 6), &(pit_alloc_options){.halo = PIT_DIMS(1, 0)});
  REFUSED(pit_select(&out, &a, 0, -2), RANGE, "found -2");
  REFUSED(pit_select(&out, &a, 0, 5), RANGE, "found 5");
  REFUSED(pit_select(&out, &a, 1, -1), RANGE, "axis 1");
  REFUSED(pit_select(&out, &a, -1, 0), RANGE, "found -1");
  REFUSED(pit_slice(&out, &a, 1, 0, 7, 1), RANGE, "stop 7");
  REFUSED(pit_slice(&out, &a, 1, 3, 2, 1), RANGE, "start 3");
  REFUSED(pit_slice(&out, &a, 1, 6, 0, -1), RANGE, "start 6");
  REFUSED(pit_slice(&out, &a, 1, 5, -2, -1), RANGE, "stop -2");
  REFUSED(pit_slice(&out, &a, 1, INT64_MIN, INT64_MAX, 1), RANGE, "axis 1");
  REFUSED(pit_slice(&out, &a, 1, 0, 6, 0), ARGUMENT, "step");
  REFUSED(pit_box(&out, &a, PIT_DIMS(0), PIT_DIMS(1, 1)), SHAPE, "start");
  REFUSED(pit_box(&out, &a, PIT_DIMS(1, 0), PIT_DIMS(2, 7)), RANGE, "axis 1");
  REFUSED(pit_permute(&out, &a, PIT_DIMS(0, 0)), ARGUMENT, "twice");
  REFUSED(pit_flip(&out, &a, 2), RANGE, "found 2");
  REFUSED(pit_flip(&out, NULL, 0), ARGUMENT, "NULL");
  REFUSED(pit_flip(NULL, &a, 0), ARGUMENT, "NULL");
  REFUSED(pit_with_halo(&out, &out), ARGUMENT, "zeroed");
  REFUSED(pit_reshape(&out, &a, PIT_DIMS(5, 5)), SHAPE, "found 25");
  REFUSED(pit_broadcast(&out, &a, PIT_DIMS(4, 12)), SHAPE, "axis 1");
  REFUSED(pit_broadcast(&out, &a, PIT_DIMS(6)), SHAPE, "rank");
  REFUSED(pit_interior(&out, &a, PIT_DIMS(3, 0)), RANGE, "found 3");
  REFUSED(pit_member(&out, &a, 3, PIT_U16), RANGE, "offset 3");
  REFUSED(pit_reinterpret(&out, &a, PIT_C64), SHAPE, "found 6");
  REFUSED(pit_reinterpret(&out, &a, PIT_OPAQUE(3)), DTYPE, "divide");
  REFUSED(pit_wrap(&out, a.data, PIT_HOST, PIT_U8, PIT_DIMS(3), &(int64_t){INT64_MIN}), OVERFLOW,
          "limit");
  ASSERT_EQ(sliced(a, 1, 2, 6, INT64_MAX).shape.at[1], 1);
  ASSERT_EQ(sliced(a, 1, 5, -1, INT64_MIN).shape.at[1], 1);
  ASSERT_OK(pit_free(&a));
}

TEST_PAIRS(bad_copies_write_nothing) {
  trial copy = dense_trial(TO, FROM, PIT_F32, PIT_DIMS(4, 6));
  pit_array shorter = sliced(copy.src, 1, 0, 5, 1), opaque;
  pit_array dst[] = {copy.dst, copy.dst}, src[] = {copy.src, shorter};
  pit_plan *plan = NULL;
  ASSERT_OK(pit_reinterpret(&opaque, &copy.src, PIT_OPAQUE(4)));
  REFUSED(pit_copy(&copy.dst, &shorter, NULL), SHAPE, "axis 1: expected extent 6, found 5");
  REFUSED(pit_copy(&copy.dst, &opaque, NULL), DTYPE, "opaque");
  REFUSED(pit_copy(&copy.dst, NULL, NULL), ARGUMENT, "source");
  REFUSED(pit_copy(&out, &copy.src, NULL), ARGUMENT, "destination");
  REFUSED(pit_copy_many(dst, src, 2, NULL), SHAPE, "copy 1");
  REFUSED(pit_copy_many(dst, src, -1, NULL), ARGUMENT, "found -1");
  REFUSED(pit_copy_many(NULL, src, 1, NULL), ARGUMENT, "NULL");
  REFUSED(pit_plan_create(&plan, dst, src, 2), SHAPE, "copy 1");
  REFUSED(pit_plan_run(plan, NULL), ARGUMENT, "NULL");
  REFUSED(pit_fill(&copy.dst, PIT_C64, (float[]){1, 2}, NULL), DTYPE, "complex");
  REFUSED(pit_fill(&copy.dst, PIT_F32, NULL, NULL), ARGUMENT, "NULL");
  REFUSED(pit_set_threads(-1), ARGUMENT, "found -1");
  pit_plan_destroy(plan);
  ASSERT_OK(pit_copy_many(NULL, NULL, 0, NULL));
  ASSERT_OK(pit_sync(NULL));
  end_trial(&copy);
}
