/* Ownership, wrapping, and the application's own allocator. */
#include "common.h"

TEST_SPACES(only_a_live_owner_can_be_freed) {
  pit_array array = allocated(space, PIT_F32, PIT_DIMS(4, 5), NULL), stale = array, out;
  pit_array view = flipped(array, 0);
  pit_plan *plan;
  ASSERT_OK(pit_plan_create(&plan, &array, &view, 1));
  ASSERT_REFUSED(pit_free(&view), PIT_ERROR_OWNERSHIP, "view");
  ASSERT_OK(pit_free(&array));
  ASSERT(!array.data && array.dtype == 0 && array.shape.rank == 0 && array.allocation == 0);
  ASSERT_OK(pit_free(&array));

  pit_array successor = iota(space, PIT_F32, stale.shape, NULL); /* likely at the same address */
  ASSERT_REFUSED(pit_free(&stale), PIT_ERROR_OWNERSHIP, "freed");
  ASSERT_REFUSED(pit_free_async(&stale, NULL), PIT_ERROR_OWNERSHIP, "freed");
  ASSERT_REFUSED(pit_flip(&out, &view, 0), PIT_ERROR_OWNERSHIP, "freed");
  ASSERT_REFUSED(pit_copy(&successor, &view, NULL), PIT_ERROR_OWNERSHIP, "source");
  ASSERT_REFUSED(pit_copy(&view, &successor, NULL), PIT_ERROR_OWNERSHIP, "destination");
  ASSERT_REFUSED(pit_fill(&view, PIT_U8, "x", NULL), PIT_ERROR_OWNERSHIP, "freed");
  ASSERT_REFUSED(pit_plan_run(plan, NULL), PIT_ERROR_OWNERSHIP, "freed");
  ASSERT_EQ(value_at(&successor, PIT_DIMS(3, 4)), 19);
  pit_plan_destroy(plan);
  ASSERT_OK(pit_free(&successor));
}

TEST_SPACES(an_owner_that_is_viewed_in_place_stays_the_owner) {
  pit_array array = iota(space, PIT_I32, PIT_DIMS(4, 5), NULL);
  ASSERT_OK(pit_select(&array, &array, 0, 2));
  ASSERT_OK(pit_flip(&array, &array, 0));
  ASSERT_EQ(value_at(&array, PIT_DIMS(0)), 14);
  ASSERT_OK(pit_free(&array));
}

TEST(many_arrays_live_at_once) {
  enum { COUNT = 5000 };
  static pit_array arrays[COUNT];
  for (int i = 0; i < COUNT; i++) arrays[i] = allocated(PIT_HOST, PIT_U8, PIT_SCALAR, NULL);
  for (int i = 0; i < COUNT; i++) {
    pit_array *array = &arrays[i * 7 % COUNT], stale = *array;
    ASSERT_OK(pit_free(array));
    ASSERT_REFUSED(pit_free(&stale), PIT_ERROR_OWNERSHIP, "freed");
  }
}

TEST_PAIRS(a_claimed_space_is_verified) {
  watched memory = watch_new(FROM, 600);
  pit_array array;
  bool accepted = TO == FROM || TO == PIT_HOST;
  ASSERT_REFUSED(pit_wrap(&array, memory.data, TO, PIT_F32, PIT_DIMS(3, 50), NULL),
                 accepted ? PIT_OK : PIT_ERROR_SPACE, accepted ? "" : pit_space_name(FROM));
  watch_end(&memory);
}

TEST_SPACES(wrapping_sets_the_strides) {
  watched memory = watch_new(space, 1200);
  pit_array array;
  ASSERT_OK(pit_wrap(&array, memory.data, space, PIT_F32, PIT_DIMS(2, 3, 5), NULL));
  ASSERT(array.stride_bytes[0] == 60 && array.stride_bytes[1] == 20 && array.stride_bytes[2] == 4);
  ASSERT_OK(pit_wrap_pitched(&array, memory.data, space, PIT_F32, PIT_DIMS(2, 3, 5), 200));
  ASSERT(array.stride_bytes[0] == 600 && array.stride_bytes[1] == 200 &&
         array.stride_bytes[2] == 4);
  ASSERT(array.data == memory.data && array.flags == 0 && array.allocation == 0);
  ASSERT_REFUSED(pit_wrap_pitched(&array, memory.data, space, PIT_F32, PIT_DIMS(3, 5), 5),
                 PIT_ERROR_LAYOUT, "found 5");
  ASSERT_OK(pit_wrap(&array, NULL, space, PIT_F32, PIT_DIMS(3, 0), NULL));
  ASSERT_REFUSED(pit_wrap(&array, NULL, space, PIT_F32, PIT_DIMS(3), NULL), PIT_ERROR_ARGUMENT,
                 "NULL");
  watch_end(&memory);
}

TEST_SPACES(const_memory_is_read_but_never_written) {
  trial copy = dense_trial(space, space, PIT_F32, PIT_DIMS(3, 5));
  pit_array constants[2];
  ASSERT_OK(pit_wrap_const(&constants[0], copy.src.data, space, PIT_F32, copy.src.shape, NULL));
  ASSERT_OK(pit_read_only(&constants[1], &copy.src));
  for (int i = 0; i < 2; i++) {
    pit_array view = flipped(constants[i], 1);
    ASSERT_REFUSED(pit_copy(&view, &copy.dst, NULL), PIT_ERROR_READ_ONLY, "read-only");
    ASSERT_REFUSED(pit_fill(&view, PIT_U8, "x", NULL), PIT_ERROR_READ_ONLY, "read-only");
    check_copy(&copy.to, copy.dst, &copy.from, view);
  }
  end_trial(&copy);
}

/* Hands out one block of random bytes. */
typedef struct {
  watched memory;
  bool exhausted;
  int64_t misalignment_bytes;
  int live;
  pit_stream stream;
} arena;

static void *take(void *context, pit_space space, int64_t size_bytes, int64_t alignment_bytes,
                  pit_stream stream) {
  arena *from = context;
  if (from->exhausted) return NULL;
  ASSERT(alignment_bytes <= 64);
  from->memory = watch_new(space, size_bytes + from->misalignment_bytes);
  from->stream = stream;
  from->live++;
  return from->memory.data + from->misalignment_bytes;
}

static void give_back(void *context, pit_space space, void *memory, int64_t size_bytes,
                      pit_stream stream) {
  arena *to = context;
  ASSERT(space == to->memory.space && memory == to->memory.data + to->misalignment_bytes);
  ASSERT_EQ(size_bytes + to->misalignment_bytes, to->memory.size_bytes);
  ASSERT_OK(pit_sync(stream));
  watch_end(&to->memory);
  to->stream = stream;
  to->live--;
}

TEST_SPACES(an_applications_allocator_is_used_and_checked) {
  arena source = {0};
  pit_allocator allocator = {take, give_back, &source};
  pit_alloc_options options = {.allocator = &allocator, .alignment_bytes = 32};
  for (options.skip_zeroing = 0; options.skip_zeroing < 2; options.skip_zeroing++) {
    pit_allocator passing = allocator;
    options.allocator = &passing;
    pit_array array = allocated(space, PIT_F32, PIT_DIMS(6, 7), &options);
    passing = (pit_allocator){0};
    ASSERT(array.data == source.memory.data && source.live == 1);
    if (!options.skip_zeroing) memset(source.memory.expected, 0, (size_t)source.memory.size_bytes);
    ASSERT_AS_EXPECTED(&source.memory);
    ASSERT_OK(pit_free(&array));
  }
  pit_array array;
  options.allocator = &allocator;
  source.misalignment_bytes = 4;
  ASSERT_REFUSED(pit_alloc(&array, space, PIT_F32, PIT_DIMS(6, 7), &options), PIT_ERROR_LAYOUT,
                 "allocator");
  source.exhausted = true;
  ASSERT_REFUSED(pit_alloc(&array, space, PIT_F32, PIT_DIMS(6, 7), &options), PIT_ERROR_MEMORY,
                 "allocator");
  ASSERT_EQ(source.live, 0);
}

#ifdef TEST_CUDA
TEST(an_applications_allocator_is_told_the_streams) {
  arena source = {0};
  pit_alloc_options options = {.allocator = &(pit_allocator){take, give_back, &source},
                               .alignment_bytes = 32};
  pit_stream first = new_stream(), second = new_stream();
  pit_array array;
  ASSERT_OK(pit_alloc_async(&array, PIT_F32, PIT_DIMS(6, 7), &options, first));
  ASSERT(source.stream == first);
  end_stream(first);
  ASSERT(value_at(&array, PIT_DIMS(5, 6)) == 0);
  ASSERT_OK(pit_free_async(&array, second));
  ASSERT(source.stream == second && source.live == 0);
  end_stream(second);
}
#endif
