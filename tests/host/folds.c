/* Reductions give the same bits with each instruction set. tests/grids checks the best of them
 * against the reference. */
#include "grids/reference.h"
#include "plan/limits.h"

/* Fractions whose sums depend on their order. */
static pit_array random_fractions(pit_dtype dtype, pit_dims shape) {
  pit_array array;
  ASSERT_OK(pit_alloc(&array, PIT_HOST, dtype, shape, NULL));
  FOR_INDICES (index, shape)
    naive_convert(naive_address(&array, &index), dtype,
                  &(double){(double)random_between(-100000, 100000) / 997}, PIT_F64);
  return array;
}

TEST(each_instruction_set_reduces_to_the_same_bits) {
  static const pit_dtype dtypes[] = {PIT_F32, PIT_F32, PIT_F64, PIT_F16, PIT_U8, PIT_I32, PIT_I64};
  FOR_CASES (300) {
    const int operation = (int)random_between(PIT_SUM, MAX_DIFFERENCE);
    const pit_dims shape = PIT_DIMS(random_between(1, 12), random_between(1, one_in(2) ? 40 : 900));
    const pit_dims kept = PIT_DIMS(one_in(2) ? 1 : shape.at[0], one_in(2) ? 1 : shape.at[1]);
    pit_array a = random_fractions(RANDOM_OF(dtypes), shape), b = random_fractions(a.dtype, shape);
    watched memory;
    const pit_array dst = random_view(&memory, PIT_HOST, PIT_F64, kept);
    const pit_array best = expected_view(&memory, &dst);
    restore_limits();
    ASSERT_OK(run_operation(operation, &best, &a, &b));
    for (pit_limits.fold_vector_bytes = 32; pit_limits.fold_vector_bytes >= 16;
         pit_limits.fold_vector_bytes /= 2) {
      naive_fill(&dst, PIT_F64, &(double){-7});
      ASSERT_OK(run_operation(operation, &dst, &a, &b));
      ASSERT_AS_EXPECTED(&memory);
    }
    watch_end(&memory);
    ASSERT_OK(pit_free(&a));
    ASSERT_OK(pit_free(&b));
  }
}
