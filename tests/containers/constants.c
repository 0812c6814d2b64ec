/* Arrays over variables that may be __constant__: right, and written by CUDA's copies alone. */
#include "capture.h"
#include "grids/reference.h"
#include "tables.h"

typedef struct {
  watched variable, source;
  pit_array dst, src;
} scene;

static pit_array as_symbol(const watched *memory, pit_array view) {
  pit_array wrapped;
  const pit_symbol symbol = {memory->data, (size_t)memory->size_bytes, PIT_DEVICE, NULL};
  ASSERT_OK(pit_wrap_symbol(&wrapped, symbol, PIT_U8, PIT_DIMS(1)));
  view.flags = wrapped.flags;
  return view;
}

enum { COPY, COPY_TWICE, PLAN, REVERSE, FILL, HALO_FILL, REDUCE, WRITES };

static const int16_t value = -7;

static pit_halo_rules rules_for(pit_array *array) {
  pit_dims halo = {.rank = array->shape.rank};
  pit_halo_rules rules = {0};
  for (int axis = 0; axis < halo.rank; axis++) {
    halo.at[axis] = array->shape.at[axis] / 3;
    rules.low[axis].boundary = PIT_MIRROR;
    rules.high[axis] = (pit_halo_rule){axis % 2 ? PIT_LEAVE : PIT_CONSTANT, PIT_I16, &value};
  }
  ASSERT_OK(pit_interior(array, array, halo));
  return rules;
}

static pit_status run_plan(const scene *at) {
  pit_plan *plan;
  ASSERT_OK(pit_plan_create(&plan, &at->dst, &at->src, 1));
  const pit_status status = pit_plan_run(plan, NULL);
  pit_plan_destroy(plan);
  return status;
}

static pit_status write_by(int way, scene at) {
  const pit_array halves[][2] = {
      {sliced(at.dst, 0, 0, 1, 1), sliced(at.dst, 0, 1, at.dst.shape.at[0], 1)},
      {sliced(at.src, 0, 0, 1, 1), sliced(at.src, 0, 1, at.dst.shape.at[0], 1)}};
  const pit_array reversed = flipped(at.dst, 0);
  switch (way) {
  case COPY: return pit_copy(&at.dst, &at.src, NULL);
  case COPY_TWICE: return pit_copy_many(halves[0], halves[1], 2, NULL);
  case PLAN: return run_plan(&at);
  case REVERSE: return pit_copy(&at.dst, &reversed, NULL);
  case FILL: return pit_fill(&at.dst, PIT_I16, &value, NULL);
  case REDUCE: return pit_reduce(&at.dst, &at.src, PIT_MAX, NULL);
  default: break;
  }
  const pit_halo_rules rules = rules_for(&at.dst);
  return pit_halo_fill_sides(&at.dst, &rules, NULL);
}

static void expect_write(int way, const scene *at) {
  pit_array expected = expected_view(&at->variable, &at->dst);
  if (way == FILL) {
    naive_fill(&expected, PIT_I16, &value);
  } else if (way == HALO_FILL) {
    const pit_halo_rules rules = rules_for(&expected);
    naive_halo_fill(&expected, &rules);
  } else if (way == REVERSE) {
    const pit_array reversed = flipped(expected, 0);
    naive_copy(&expected, &reversed);
  } else {
    expect_copy(&at->variable, &at->dst, &at->source, &at->src);
  }
}

TEST_EACH(every_write_is_right_and_made_by_copies, way, WRITES) {
  FOR_CASES (40) {
    scene at;
    const pit_dims shape = random_shape((int)random_between(1, 4), 300);
    at.dst = random_view(&at.variable, PIT_DEVICE, one_in(2) ? PIT_I32 : PIT_F64, shape);
    at.dst = as_symbol(&at.variable, at.dst);
    at.src = random_view(&at.source, (pit_space)random_between(0, SPACE_COUNT - 1), PIT_I32, shape);
#ifdef PIT_DOUBLE
    double_fail("cudaMemcpy", 0, INT64_MAX);
    write_by(way, at);
    double_stop_failing();
    ASSERT_OK(pit_sync(NULL));
    ASSERT_AS_EXPECTED(&at.variable);
#endif
    ASSERT_OK(write_by(way, at));
    ASSERT_OK(pit_sync(NULL));
    expect_write(way, &at);
    ASSERT_AS_EXPECTED(&at.variable);
    watch_end(&at.variable);
    watch_end(&at.source);
  }
}

#ifdef PIT_DOUBLE
TEST(records_reach_a_variable_by_copies) {
  pit_records table;
  watched variable;
  ASSERT_OK(pit_records_alloc(&table, PIT_DEVICE, &padded_type, PIT_SOA, PIT_DIMS(5)));
  pit_array structs = dense_view(&variable, PIT_DEVICE, table.memory.dtype, table.shape);
  structs = as_symbol(&variable, structs);
  double_fail("cudaMemcpy", 0, INT64_MAX);
  ASSERT_REFUSED(pit_records_read(&structs, &table, 0, NULL), PIT_ERROR_CUDA, "cudaMemcpy");
  double_stop_failing();
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(&variable);

  ASSERT_OK(pit_records_read(&structs, &table, 0, NULL));
  ASSERT_OK(pit_sync(NULL));
  for (int64_t at = 0; at < variable.size_bytes; at += padded_type.size_bytes)
    copy_fields(variable.expected + at, (char[sizeof(padded)]){0}, &padded_type);
  ASSERT_AS_EXPECTED(&variable);
  watch_end(&variable);
  ASSERT_OK(pit_records_free(&table));
}
#endif
