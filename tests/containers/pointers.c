#include "capture.h"

enum { ARRAYS = 3 };
typedef PIT_SMALL_TABLE(pit_const_f32_2d, ARRAYS + 1) small_table;

static void make_arrays(pit_array *arrays, pit_space space) {
  for (int i = 0; i < ARRAYS; i++)
    arrays[i] = iota(space, PIT_F32, PIT_DIMS(2 + i, 5 + 120 * i), NULL);
}

static void check_and_free(const pit_const_f32_2d *views, pit_array *arrays) {
  for (int i = 0; i < ARRAYS; i++) {
    ASSERT_EQ(PIT_EXTENT(views[i], 0), 2 + i);
    ASSERT_EQ(PIT_EXTENT(views[i], 1), 5 + 120 * i);
    ASSERT((const char *)&PIT_AT(views[i], 1, 4) == naive_address(&arrays[i], &PIT_DIMS(1, 4)));
    ASSERT_OK(pit_free(&arrays[i]));
  }
}

TEST_SPACES(a_table_holds_each_shape_and_pitch) {
  pit_stream stream = new_stream();
  pit_array arrays[ARRAYS], table;
  const pit_const_f32_2d *views;
  pit_const_f32_2d found[ARRAYS];
  make_arrays(arrays, space);
  ASSERT_OK(PIT_POINTER_TABLE(&table, &views, space, arrays, ARRAYS, stream));
  end_stream(stream);
  read_bytes(found, views, space, sizeof found);
  check_and_free(found, arrays);
  ASSERT_OK(pit_free(&table));
  ASSERT_OK(PIT_POINTER_TABLE(&table, &views, space, NULL, 0, NULL));
  ASSERT_OK(pit_free(&table));
}

TEST(a_small_table_is_bound_and_published) {
  static small_table symbol;
  small_table table;
  pit_array arrays[ARRAYS];
  make_arrays(arrays, PIT_HOST);
  memset(&table, 1, sizeof table);
  ASSERT_OK(PIT_BIND_TABLE(&table, arrays, ARRAYS));
  ASSERT_OK(PIT_PUBLISH(symbol, &table, NULL));
  ASSERT_EQ(symbol.count, ARRAYS);
  ASSERT(!symbol.at[ARRAYS].data);
  check_and_free(symbol.at, arrays);
}

TEST(bad_entries_leave_tables_alone) {
  pit_array arrays[] = {iota(PIT_HOST, PIT_F32, PIT_DIMS(2, 3), NULL),
                        iota(PIT_HOST, PIT_F64, PIT_DIMS(2, 3), NULL)};
  pit_array table = {0};
  small_table small = {0};
  const pit_f32_2d *views = NULL;
  ASSERT_REFUSED(PIT_BIND_TABLE(&small, arrays, 2), PIT_ERROR_DTYPE, "array 1");
  ASSERT_REFUSED(PIT_BIND_TABLE(&small, arrays, 5), PIT_ERROR_OVERFLOW, "4 arrays, found 5");
  ASSERT_REFUSED(PIT_BIND_TABLE(&small, arrays, -1), PIT_ERROR_ARGUMENT, "found -1");
  ASSERT_REFUSED(PIT_POINTER_TABLE(&table, &views, PIT_HOST, arrays, 2, NULL), PIT_ERROR_DTYPE,
                 "array 1");
  ASSERT_REFUSED(PIT_POINTER_TABLE(&table, &views, PIT_HOST, arrays, INT64_MAX, NULL),
                 PIT_ERROR_OVERFLOW, "");
  ASSERT_REFUSED(PIT_POINTER_TABLE(&table, &views, PIT_DEVICE, arrays, 1, NULL), PIT_ERROR_SPACE,
                 "array 0");
  ASSERT(!views && !table.data && small.count == 0 && !small.at[0].data);
  for (int i = 0; i < 2; i++) ASSERT_OK(pit_free(&arrays[i]));
}

TEST(a_symbol_is_wrapped_within_its_size) {
  static float symbol[2][3] = {{0, 1, 2}, {3, 4, 5}};
  pit_array array;
  ASSERT_REFUSED(PIT_WRAP_SYMBOL(&array, symbol, PIT_F32, PIT_DIMS(7)), PIT_ERROR_SHAPE,
                 "24 bytes, found 28");
  ASSERT_OK(PIT_WRAP_SYMBOL(&array, symbol, PIT_F32, PIT_DIMS(2, 3)));
  ASSERT(value_at(&array, PIT_DIMS(1, 1)) == 4);
}

#ifdef TEST_CUDA
TEST(a_graph_keeps_the_value_that_was_published) {
  pit_stream stream = new_stream();
  watched variable = watch_new(PIT_DEVICE, 600);
  char value[600];
  random_bytes(value, sizeof value);
  memcpy(variable.expected, value, sizeof value);
  begin_capture(stream);
  ASSERT_OK(
      pit_publish((pit_symbol){variable.data, sizeof value, PIT_DEVICE, NULL}, value, stream));
  random_bytes(value, sizeof value);
  replay_capture(stream, 2);
  end_stream(stream);
  ASSERT_AS_EXPECTED(&variable);
  watch_end(&variable);
}
#endif
