/* The benchmarks' checker accepts a right result and notices every kind of wrong one. */
#include "../../bench/copy/arenas.h"
#include "support/support.h"

static const pit_dtype pairs[][2] = {{PIT_U8, PIT_U8},
                                     {PIT_OPAQUE(12), PIT_OPAQUE(12)},
                                     {PIT_F16, PIT_F32},
                                     {PIT_F64, PIT_F32},
                                     {PIT_F32, PIT_F64}};

TEST_EACH(faults_are_counted, pair, COUNT_OF(pairs)) {
  case_list list = {0};
  operand box = {PIT_HOST, pairs[pair][0], 0, PIT_DIMS(9, 4, 8), PIT_DIMS(1, 0, 2)};
  const copy_case *item = add_case(&list, &(recipe){.shape = PIT_DIMS(3, 5, 7),
                                                    .axes = PIT_DIMS(2, 0, 1),
                                                    .dst = box,
                                                    .src = {.dtype = pairs[pair][1]}});
  arenas memory = create_arenas(&list);
  pit_array dst = view_of(&memory, &item->dst, &item->shape);
  pit_array src = view_of(&memory, &item->src, &item->shape);

  naive_copy(&dst, &src);
  ASSERT_EQ(count_faults(&memory, item), 0);

  /* The check wiped that result, so doing nothing is wrong, but for chance matches of a byte. */
  ASSERT(count_faults(&memory, item) > naive_count(dst.shape) * 9 / 10);

  char *last = naive_address(&dst, &PIT_DIMS(6, 2, 4));
  char *between_rows = naive_address(&dst, &PIT_DIMS(3, 1, 5));
  char *damaged[] = {last, between_rows, (char *)dst.data - 1, last + 1000};
  for (int i = 0; i < COUNT_OF(damaged); i++) {
    naive_copy(&dst, &src);
    *damaged[i] ^= 1;
    ASSERT_EQ(count_faults(&memory, item), 1);
  }
  destroy_arenas(&memory);
  free(list.cases);
}
