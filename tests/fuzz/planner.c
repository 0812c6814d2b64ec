/* Fuzzes descriptors and views through copies, fills, halo fills and reductions, on the CUDA test
 * double. Small cases are compared with the reference. The others are planned, but do not run. */
#include "core/common.h"
#include "descriptors.h"
#include "grids/reference.h"

enum { MEMORY_BYTES = 1 << 15, LARGEST_VALUE_BYTES = 64 };

/* The destination lies in the first memory, and sources in either. */
typedef struct {
  watched memories[2];
  const watched *to, *from;
} scene;

/* Whether no byte of a small array belongs to two cells. */
static bool is_distinct(const pit_array *array, const watched *memory) {
  static bool taken[MEMORY_BYTES];
  memset(taken, 0, sizeof taken);
  pit_array whole;
  ASSERT_OK(pit_with_halo(&whole, array));
  FOR_INDICES (index, whole.shape) {
    bool *first = taken + (naive_address(&whole, &index) - memory->data);
    if (memchr(first, true, (size_t)PIT_DTYPE_BYTES(whole.dtype))) return false;
    memset(first, true, (size_t)PIT_DTYPE_BYTES(whole.dtype));
  }
  return true;
}

/* Whether a call on small arrays ran. Only a destination that may overlap itself, or that is
 * refused for `usual_refusal`, may keep it from that. */
static bool ran(pit_status status, pit_status usual_refusal) {
  if (status != PIT_OK && status != PIT_ERROR_OVERLAP && status != usual_refusal)
    FAIL("%s", pit_last_error());
  return accepted(status);
}

/* Makes CUDA's calls fail, so that a plan for memory that does not exist is never carried out. */
static bool hold_back_gpu(const pit_array *array, const char *calls) {
  double_fail(calls, 0, INT64_MAX);
  return array->space == PIT_DEVICE;
}

static void copy(const scene *at, const pit_array *dst) {
  pit_array src = *dst;
  const int form = take_below(4);
  if (form == 0 && at->from == at->to)
    take_views(&src);
  else if (!take_array(&src, at->from, form == 3 ? take_dtype() : dst->dtype, dst->shape))
    return;
  char text[PIT_TEXT_BYTES];
  if (!accepted(pit_explain_copy(text, sizeof text, dst, &src))) return;
  note("%s", text);
  if (!is_small(dst, at->to) || !is_small(&src, at->from)) {
    if (hold_back_gpu(dst, "") && src.space == PIT_DEVICE) accepted(pit_copy(dst, &src, NULL));
  } else if (ran(pit_copy(dst, &src, NULL), PIT_OK)) {
    pit_array interior = *dst;
    memset(interior.halo, 0, sizeof interior.halo);
    ASSERT(is_distinct(&interior, at->to));
    expect_copy(at->to, dst, at->from, &src);
  }
}

/* Copies back and forth between the memories, each of which may depend on the earlier ones. */
static void copy_many(const scene *at, const pit_array *like) {
  enum { COPIES = 4 };
  pit_array dst[COPIES], src[COPIES];
  const watched *const ends[] = {at->to, at->from};
  int to[COPIES];
  for (int copy = 0; copy < COPIES; copy++) {
    to[copy] = take_below(4) == 3;
    if (!take_array(&dst[copy], ends[to[copy]], like->dtype, like->shape) ||
        !take_array(&src[copy], ends[!to[copy]], like->dtype, like->shape) ||
        !is_small(&dst[copy], ends[to[copy]]) || !is_small(&src[copy], ends[!to[copy]]))
      return;
  }
  if (!ran(pit_copy_many(dst, src, COPIES, NULL), PIT_OK)) return;
  for (int copy = 0; copy < COPIES; copy++)
    expect_copy(ends[to[copy]], &dst[copy], ends[!to[copy]], &src[copy]);
}

static void fill(const scene *at, const pit_array *dst, const char *value) {
  const pit_dtype dtype = take_below(2) ? take_dtype() : dst->dtype;
  if (PIT_DTYPE_BYTES(dtype) > LARGEST_VALUE_BYTES) return;
  if (!is_small(dst, at->to)) {
    if (hold_back_gpu(dst, "")) accepted(pit_fill(dst, dtype, value, NULL));
  } else if (ran(pit_fill(dst, dtype, value, NULL), PIT_ERROR_DTYPE)) {
    const pit_array expected = expected_view(at->to, dst);
    naive_fill(&expected, dtype, value);
  }
}

static void fill_halo(const scene *at, const pit_array *array, const char *value) {
  if (PIT_DTYPE_BYTES(array->dtype) > LARGEST_VALUE_BYTES) return;
  pit_halo_rules rules = {0};
  for (int axis = 0; axis < array->shape.rank; axis++) {
    rules.low[axis] = (pit_halo_rule){take_below(PIT_CONSTANT + 1), 0, value};
    rules.high[axis] = (pit_halo_rule){take_below(PIT_CONSTANT + 1), 0, NULL};
  }
  if (!is_small(array, at->to)) {
    if (hold_back_gpu(array, "")) accepted(pit_halo_fill_sides(array, &rules, NULL));
  } else if (ran(pit_halo_fill_sides(array, &rules, NULL), PIT_ERROR_SHAPE)) {
    const pit_array expected = expected_view(at->to, array);
    naive_halo_fill(&expected, &rules);
  }
}

/* Gives a small array whole numbers. False if its elements overlap in part, and spoil them. */
static bool store_numbers(const watched *memory, const pit_array *array) {
  const pit_array expected = expected_view(memory, array);
  if (!naive_converts(array->dtype, PIT_U8)) return false;
  FOR_INDICES (index, array->shape)
    naive_convert(naive_address(&expected, &index), array->dtype,
                  &(uint8_t){(uint8_t)random_between(1, 120)}, PIT_U8);
  store_expected(memory);
  FOR_INDICES (index, array->shape) {
    double parts[2];
    naive_convert(parts, PIT_C128, naive_address(&expected, &index), array->dtype);
    if (!(parts[0] >= 1 && parts[0] <= 120) || parts[0] != (int)parts[0] || parts[1] != 0)
      return false;
  }
  return true;
}

static bool is_aligned(const pit_array *array) {
  int64_t bits = (int64_t)(intptr_t)array->data;
  for (int axis = 0; axis < array->shape.rank; axis++) bits |= array->stride_bytes[axis];
  return bits % PIT_DTYPE_BYTES(array->dtype) == 0;
}

/* The array is the source here. The result lies in either memory. */
static void reduce(const scene *at, const pit_array *src) {
  const int operation = take_below(OPERATIONS);
  pit_dims shape = take_below(8) == 7 ? PIT_SCALAR : src->shape;
  for (int axis = 0; axis < shape.rank; axis++)
    if (take_below(2)) shape.at[axis] = 1;
  pit_array dst;
  if (!take_array(&dst, at->from, take_dtype(), shape)) return;
  if (!is_small(src, at->to) || !is_small(&dst, at->from)) {
    /* Only launches fail, so leave out what CUDA would fill or copy by itself. */
    if (naive_count(src->shape) > 0 && hold_back_gpu(src, "cudaLaunch") &&
        dst.space == PIT_DEVICE && is_aligned(src))
      accepted(run_operation(operation, &dst, src, src));
    return;
  }
  if (!store_numbers(at->to, src) || !accepted(run_operation(operation, &dst, src, src))) return;
  static char before[MEMORY_BYTES];
  watched unchanged = *at->to;
  unchanged.expected = memcpy(before, at->to->expected, sizeof before);
  const pit_array result = expected_view(at->from, &dst), numbers = expected_view(&unchanged, src);
  naive_reduce(operation, &result, &numbers, &numbers);
}

static void run_case(const scene *at) {
  const int operation = take_below(5);
  const pit_dtype dtype = take_dtype();
  pit_array array;
  if (!take_array(&array, at->to, dtype, take_shape())) return;
  take_views(&array);
  char text[PIT_TEXT_BYTES], value[LARGEST_VALUE_BYTES];
  ASSERT_OK(pit_describe(text, sizeof text, &array));
  note("operation %d on %s", operation, text);
  random_bytes(value, sizeof value);
  if (operation == 0) copy(at, &array);
  if (operation == 1) fill(at, &array, value);
  if (operation == 2) fill_halo(at, &array, value);
  if (operation == 3) reduce(at, &array);
  if (operation == 4) copy_many(at, &array);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes) {
  double_settings.capacity_bytes = 32 << 20;
  begin_input(bytes, size_bytes);
  random_seed((uint64_t)take_below(256));
  randomise_limits();
  scene at;
  for (int side = 0; side < 2; side++)
    at.memories[side] =
        watch_new(take_below(2) ? PIT_DEVICE : take_below(SPACE_COUNT), MEMORY_BYTES);
  at.to = &at.memories[0];
  at.from = &at.memories[take_below(2)];
  run_case(&at);
  double_stop_failing();
  ASSERT_OK(pit_sync(NULL));
  if (double_count().pool_idle_bytes > double_settings.capacity_bytes / 2) ASSERT_OK(pit_trim());
  for (int side = 0; side < 2; side++) {
    ASSERT_AS_EXPECTED(&at.memories[side]);
    watch_end(&at.memories[side]);
  }
  return 0;
}
