/* Rows that repeat one element: a column that is broadcast, or a fill's value. */
#include "common.h"

/* Rows of `width` elements that start and end anywhere, with neighbours on both sides. */
static pit_array ragged_rows(watched *memory, pit_dtype dtype, int64_t rows, int64_t width) {
  const int64_t start = random_between(0, 33), pitch = start + width + random_between(0, 33);
  pit_array whole = dense_view(memory, PIT_DEVICE, dtype, PIT_DIMS(2, rows, pitch));
  return sliced(whole, 2, start, start + width, 1);
}

TEST(a_column_is_spread_along_rows) {
  FOR_CASES (100) {
    const pit_dtype dtype = PIT_OPAQUE(1 << case_number % 5);
    const int64_t rows = random_between(1, 9), width = random_between(64, 1500);
    trial copy;
    copy.dst = ragged_rows(&copy.to, dtype, rows, width);
    pit_array column = ragged_rows(&copy.from, dtype, rows, 1);
    if (one_in(2)) column = flipped(column, 1);
    ASSERT_OK(pit_broadcast(&copy.src, &column, copy.dst.shape));
    ASSERT(strstr(note_copy(&copy.dst, &copy.src), "strategy spread"));
    check_copy(&copy.to, copy.dst, &copy.from, copy.src);
    end_trial(&copy);
  }
}

TEST(fills_stop_at_ends_that_lie_inside_a_word) {
  FOR_CASES (300) {
    const pit_dtype dtype = PIT_OPAQUE(1 + case_number % 3);
    watched memory;
    const pit_array dst = ragged_rows(&memory, dtype, 5, 1 + case_number / 3);
    check_fill(&memory, dst, dtype);
    watch_end(&memory);
  }
}
