/* Offsets past 2^31 elements and 4 GiB. */
#include "kernels.h"
#include "support/support.h"

TEST(bytes_past_32_bits_are_reached) {
  const pit_dims shapes[] = {PIT_DIMS(1, 46341, 46341), PIT_DIMS(3, 40000, 40000),
                             PIT_DIMS(4500000001)};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    pit_array bytes;
    ASSERT_OK(pit_alloc(&bytes, WORK_SPACE, PIT_U8, shapes[i], NULL));
    mark_bytes(&bytes);
    for (int sample = 0; sample < 500; sample++) {
      pit_dims index = shapes[i];
      int64_t position = 0;
      for (int axis = 0; axis < index.rank; axis++) {
        int64_t extent = shapes[i].at[axis];
        index.at[axis] = sample == 0 ? extent - 1 : random_between(0, extent - 1);
        position = position * extent + index.at[axis];
      }
      ASSERT_EQ(value_at(&bytes, index), mark_of(position));
    }
    ASSERT_OK(pit_free(&bytes));
  }
}

TEST(floats_past_2_gib_are_reached) {
  pit_array field;
  ASSERT_OK(pit_alloc(&field, WORK_SPACE, PIT_F32, PIT_DIMS(1, 23200, 23200), NULL));
  number_f32(&field);
  ASSERT_EQ(value_at(&field, PIT_DIMS(0, 23199, 23199)), (float)(23200 * 23200 - 1));
  ASSERT_OK(pit_free(&field));
}
