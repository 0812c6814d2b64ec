#include "plan/limits.h"
#include "reference.h"

static pit_halo_rules same_rule(pit_boundary boundary) {
  pit_halo_rules rules = {0};
  for (int axis = 0; axis < PIT_MAX_RANK; axis++)
    rules.low[axis].boundary = rules.high[axis].boundary = boundary;
  return rules;
}

static void expect_fill(const watched *memory, const pit_array *array,
                        const pit_halo_rules *rules) {
  pit_array expected = expected_view(memory, array);
  naive_halo_fill(&expected, rules);
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(memory);
}

enum { LARGEST_ELEMENT_BYTES = 300 };

static pit_halo_rule random_rule(const pit_array *array, int axis, const char *bytes) {
  pit_halo_rule rule = {.boundary = (pit_boundary)random_between(PIT_LEAVE, PIT_CONSTANT)};
  if (array->shape.at[axis] == 0) rule.boundary = one_in(3) ? PIT_LEAVE : PIT_CONSTANT;
  if (!one_in(4)) rule.value = bytes + random_between(0, LARGEST_ELEMENT_BYTES);
  if (one_in(3) && naive_converts(array->dtype, PIT_I16)) rule.value_dtype = PIT_I16;
  return rule;
}

static pit_array random_grid(watched *memory, pit_space space) {
  static const pit_dtype dtypes[] = {
      PIT_U8,  PIT_F16,  PIT_F32,       PIT_F32,        PIT_F64,
      PIT_C64, PIT_C128, PIT_OPAQUE(3), PIT_OPAQUE(12), PIT_OPAQUE(LARGEST_ELEMENT_BYTES)};
  const int rank = (int)(one_in(12) ? random_between(5, 11) : random_between(0, 4));
  const int64_t grain = rank <= 3 && one_in(2) ? 1 << random_between(1, 2) : 1;
  pit_dims shape = {rank, {0}}, halo = {rank, {0}};
  for (int axis = 0; axis < rank; axis++) {
    const int64_t unit = axis == rank - 1 ? grain : 1, most = rank > 4 ? 2 : 24 / rank / 2;
    halo.at[axis] = unit * (rank > 4 ? one_in(5) : random_between(0, rank == 1 ? 40 : 3));
    shape.at[axis] = unit * (one_in(30) ? 0 : random_between(1, most)) + 2 * halo.at[axis];
  }
  pit_array array = random_view(memory, space, RANDOM_OF(dtypes), shape);
  ASSERT_OK(pit_interior(&array, &array, halo));
  return array;
}

static void check_random_fills(pit_space space, int count) {
  FOR_CASES (count) {
    watched memory;
    pit_array array = random_grid(&memory, space);
    char bytes[2 * LARGEST_ELEMENT_BYTES];
    random_bytes(bytes, sizeof bytes);
    pit_halo_rules rules = {0};
    for (int axis = 0; axis < array.shape.rank; axis++) {
      rules.low[axis] = random_rule(&array, axis, bytes);
      rules.high[axis] = one_in(2) ? rules.low[axis] : random_rule(&array, axis, bytes);
    }
    ASSERT_OK(pit_halo_fill_sides(&array, &rules, NULL));
    expect_fill(&memory, &array, &rules);
    watch_end(&memory);
  }
}

TEST_SPACES(any_rules_on_any_view) { check_random_fills(space, space == PIT_DEVICE ? 600 : 150); }

TEST(fills_too_large_for_one_launch) {
  const pit_limit_table usual = pit_limits;
  pit_limits.launch_slots = 64;
  check_random_fills(PIT_DEVICE, 60);
  pit_limits = usual;
}

TEST_SPACES(all_26_regions_by_each_rule) {
  for (pit_boundary boundary = PIT_LEAVE; boundary <= PIT_CONSTANT; boundary++) {
    pit_array array =
        iota(space, PIT_I32, PIT_DIMS(9, 14, 37), &(pit_alloc_options){.halo = PIT_DIMS(1, 2, 3)});
    watched memory = watch_array(&array);
    poison(&memory);
    const pit_halo_rules rules = same_rule(boundary);
    ASSERT_OK(pit_halo_fill(&array, boundary, NULL));
    expect_fill(&memory, &array, &rules);
    watch_end(&memory);
    ASSERT_OK(pit_free(&array));
  }
}

/* numpy.pad(numpy.arange(2), 3, mode) in NumPy 2. */
TEST_SPACES(halo_wider_than_the_interior) {
  static const int padded[][8] = {[PIT_PERIODIC] = {1, 0, 1, 0, 1, 0, 1, 0},
                                  [PIT_MIRROR] = {1, 1, 0, 0, 1, 1, 0, 0},
                                  [PIT_REFLECT] = {1, 0, 1, 0, 1, 0, 1, 0},
                                  [PIT_CLAMP] = {0, 0, 0, 0, 1, 1, 1, 1}};
  pit_array array = iota(space, PIT_F64, PIT_DIMS(2), &(pit_alloc_options){.halo = PIT_DIMS(3)});
  for (pit_boundary boundary = PIT_PERIODIC; boundary <= PIT_CLAMP; boundary++) {
    ASSERT_OK(pit_halo_fill(&array, boundary, NULL));
    ASSERT_OK(pit_sync(NULL));
    for (int x = -3; x < 5; x++) ASSERT_EQ(value_at(&array, PIT_DIMS(x)), padded[boundary][x + 3]);
  }
  ASSERT_OK(pit_free(&array));
}

TEST(a_captured_fill_sees_later_data) {
  pit_array array =
      iota(PIT_DEVICE, PIT_F32, PIT_DIMS(5, 6, 8), &(pit_alloc_options){.halo = PIT_DIMS(2, 2, 2)});
  watched memory = watch_array(&array);
  pit_halo_rules rules = same_rule(PIT_PERIODIC);
  rules.high[1] = (pit_halo_rule){PIT_CONSTANT, PIT_F64, &(double){2.5}};
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ASSERT_OK(pit_halo_fill_sides(&array, &rules, stream));
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  ASSERT_CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  poison(&memory);
  ASSERT_CUDA(cudaGraphLaunch(runnable, stream));
  expect_fill(&memory, &array, &rules);
#ifdef PIT_DOUBLE
  ASSERT_EQ(double_count().launches, 1);
#endif
  ASSERT_CUDA(cudaGraphExecDestroy(runnable));
  ASSERT_CUDA(cudaGraphDestroy(graph));
  ASSERT_CUDA(cudaStreamDestroy(stream));
  watch_end(&memory);
  ASSERT_OK(pit_free(&array));
}

TEST_SPACES(refused_fills_change_nothing) {
  pit_array array =
      iota(space, PIT_F32, PIT_DIMS(3, 4), &(pit_alloc_options){.halo = PIT_DIMS(1, 2)});
  watched memory = watch_array(&array);
  pit_array view;
  pit_halo_rules rules = same_rule(PIT_CLAMP);
  ASSERT_REFUSED(pit_halo_fill(NULL, PIT_CLAMP, NULL), PIT_ERROR_ARGUMENT, "pit_halo_fill");
  ASSERT_REFUSED(pit_halo_fill(&array, 6, NULL), PIT_ERROR_ARGUMENT, "found 6");
  ASSERT_REFUSED(pit_halo_fill_sides(&array, NULL, NULL), PIT_ERROR_ARGUMENT, "rules");
  rules.high[1].boundary = -1;
  ASSERT_REFUSED(pit_halo_fill_sides(&array, &rules, NULL), PIT_ERROR_ARGUMENT, "axis 1, high");
  rules.high[1] = (pit_halo_rule){PIT_CONSTANT, PIT_C64, (float[]){1, 2}};
  ASSERT_REFUSED(pit_halo_fill_sides(&array, &rules, NULL), PIT_ERROR_DTYPE, "c64");
  ASSERT_OK(pit_read_only(&view, &array));
  ASSERT_REFUSED(pit_halo_fill(&view, PIT_CLAMP, NULL), PIT_ERROR_READ_ONLY, "read-only");
  ASSERT_OK(pit_interior(&view, &array, PIT_DIMS(1, 2)));
  ASSERT_REFUSED(pit_halo_fill(&view, PIT_MIRROR, NULL), PIT_ERROR_SHAPE, "found extent 0");
  ASSERT_OK(pit_broadcast(&view, &array, PIT_DIMS(5, 3, 4)));
  ASSERT_OK(pit_interior(&view, &view, PIT_DIMS(1, 0, 0)));
  ASSERT(pit_halo_fill(&view, PIT_PERIODIC, NULL) != PIT_OK);
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(&memory);
  watch_end(&memory);
  ASSERT_OK(pit_free(&array));
}
