/* Linking with -ffast-math makes every thread treat subnormal numbers as zero. The library's
 * results keep them. Values are given as bits, since this file cannot compute with them. */
#include "core/common.h"

#ifndef __FAST_MATH__
#error "This file is meant to be built with -ffast-math."
#endif

enum { COUNT = 300000, LEAST = 1 };

static uint64_t bits_of(const pit_array *array, pit_dims index) {
  uint64_t bits = 0;
  ASSERT_OK(pit_sync(NULL));
  read_bytes(&bits, naive_address(array, &index), array->space, PIT_DTYPE_BYTES(array->dtype));
  return bits;
}

TEST_EACH(subnormal_numbers_survive_a_caller_that_flushes_them, on_device, 2) {
  volatile float least = 0x1p-149F;
  ASSERT(least * 2 == 0);
  const uint64_t widened = (uint64_t)(1023 - 149) << 52;
  pit_space space = on_device ? PIT_DEVICE : PIT_HOST;
  pit_array narrow =
      allocated(space, PIT_F32, PIT_DIMS(COUNT), &(pit_alloc_options){.halo = {1, {1}}});
  pit_array wide = allocated(space, PIT_F64, narrow.shape, NULL);
  pit_array result = allocated(space, PIT_F32, PIT_SCALAR, NULL);
  ASSERT_OK(pit_set_threads(3));

  ASSERT_OK(pit_fill(&narrow, PIT_F64, &widened, NULL));
  ASSERT_OK(pit_copy(&wide, &narrow, NULL));
  for (int64_t index = 0; index < COUNT; index += COUNT / 7)
    ASSERT_EQ(bits_of(&wide, PIT_DIMS(index)), widened);
  pit_halo_rules rules = {.low = {{PIT_CONSTANT, PIT_F64, &widened}}};
  ASSERT_OK(pit_halo_fill_sides(&narrow, &rules, NULL));
  ASSERT_EQ(bits_of(&narrow, PIT_DIMS(-1)), LEAST);
  for (pit_reduction reduction = PIT_SUM; reduction <= PIT_MAX_ABS; reduction++) {
    ASSERT_OK(pit_reduce(&result, &narrow, reduction, NULL));
    ASSERT_EQ(bits_of(&result, PIT_SCALAR), reduction == PIT_SUM ? COUNT * LEAST : LEAST);
  }
  ASSERT(least * 2 == 0);
  ASSERT_OK(pit_free(&narrow));
  ASSERT_OK(pit_free(&wide));
  ASSERT_OK(pit_free(&result));
}
