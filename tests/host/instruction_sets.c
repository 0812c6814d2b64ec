#include "instruction_sets.h"

#include "host/plan.h"
#include "support/support.h"

const pit_host_kernels *kernels_of(int instruction_set) {
  return instruction_set == 0 ? &pit_portable_kernels : pit_best_kernels();
}

const char *copy_with(const pit_host_kernels *kernels, bool streams, const pit_array *dst,
                      const pit_array *src) {
  pit_move move;
  ASSERT(pit_move_between(&move, dst, src));
  pit_host_plan plan;
  pit_plan_host_move(&plan, &move, kernels, streams ? PIT_STORES_STREAMED : PIT_STORES_CACHED);
  int64_t middle = random_between(0, plan.block_count - 1);
  pit_run_blocks(&plan, middle, plan.block_count);
  pit_run_blocks(&plan, 0, middle);
  kernels->end_streams();
  return plan.strategy;
}

TEST(the_best_kernels_follow_the_processor) {
  const char *expected = "portable";
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) expected = "AVX2";
#endif
  ck_assert_str_eq(pit_best_kernels()->name, expected);
}
