#include "support/support.h"

#include <math.h>

/* More elements than 2^31 and more bytes than 2^33, in rows that all hold the same values. */
TEST(billions_of_f32_sum_within_1e_6) {
  enum { ROWS = 2201, COLUMNS = 1000003 };
  pit_array row, rows, array, dst;
  ASSERT_OK(pit_alloc(&row, PIT_PINNED, PIT_F32, PIT_DIMS(1, COLUMNS), NULL));
  long double exact = 0;
  for (int x = 0; x < COLUMNS; x++)
    exact += ROWS * (long double)(((float *)row.data)[x] = (float)random_between(1, 999999) / 7);
  ASSERT_OK(pit_alloc(&array, PIT_DEVICE, PIT_F32, PIT_DIMS(ROWS, COLUMNS),
                      &(pit_alloc_options){.halo = PIT_DIMS(1, 1)}));
  ASSERT_OK(pit_broadcast(&rows, &row, array.shape));
  ASSERT_OK(pit_copy(&array, &rows, NULL));
  ASSERT_OK(pit_halo_fill(&array, PIT_PERIODIC, NULL));
  float sums[2];
  for (int side = 0; side < 2; side++) {
    ASSERT_OK(pit_wrap(&dst, &sums[side], PIT_HOST, PIT_F32, PIT_SCALAR, NULL));
    ASSERT_OK(pit_reduce(&dst, side == 0 ? &array : &rows, PIT_SUM, NULL));
    ASSERT(fabsl(sums[side] - exact) < 1e-6 * exact);
  }
  ASSERT(value_at(&array, PIT_DIMS(ROWS, COLUMNS)) == *(float *)row.data);
  ASSERT_OK(pit_free(&array));
  ASSERT_OK(pit_free(&row));
}
