/* Cases on the CPU alone, from the first-level cache to far past the last. */
#include "cases.h"

#include <math.h>

static void add_size(case_list *list, const char *label, pit_dtype dtype, int64_t size_bytes) {
  int64_t count = size_bytes / PIT_DTYPE_BYTES(dtype);
  int64_t width = lround(sqrt((double)count)) | 1;
  pit_dims matrix = PIT_DIMS(count / width, width), swapped = PIT_DIMS(1, 0);
  operand dense = {.space = PIT_HOST, .dtype = dtype}, interior = dense;
  interior.parent = PIT_DIMS(matrix.at[0] + 2, width + 2);
  interior.start = PIT_DIMS(1, 1);
  add_case(list, &(recipe){label, COPY, matrix, swapped, dense, dense});
  add_case(list, &(recipe){label, COPY, PIT_DIMS(count / 3, 3), swapped, dense, dense});
  add_case(list, &(recipe){label, COPY, matrix, PIT_SCALAR, dense, interior});
}

void define_host_sizes(case_list *list) {
  const char *const labels[] = {"1 KiB", "16 KiB", "256 KiB", "4 MiB", "64 MiB", "1 GiB"};
  const pit_dtype dtypes[] = {PIT_U8, PIT_U16, PIT_F32, PIT_F64};
  for (size_t size = 0; size < LENGTH_OF(labels); size++)
    for (size_t i = 0; i < LENGTH_OF(dtypes); i++)
      add_size(list, labels[size], dtypes[i], INT64_C(1024) << 4 * size);
}
