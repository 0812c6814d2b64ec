/* The reference is the single-process reduction of the global array. */
#include "ranks.h"

#include <math.h>

enum { DOT = PIT_SUM_SQUARES + 1, MAX_DIFFERENCE };

/* Integers of any size; or small whole numbers, whose sums are exact in any order. */
static pit_array random_numbers(pit_dtype dtype, pit_dims shape) {
  pit_array numbers = random_whole(dtype, shape), small = random_whole(PIT_I8, shape);
  if (PIT_DTYPE_KIND(dtype) >= PIT_KIND_FLOAT) naive_copy(&numbers, &small);
  for (int64_t at = 0; dtype == PIT_C64 && at < naive_count(shape); at++)
    ((float *)numbers.data)[2 * at + 1] = (float)random_between(-9, 9);
  ASSERT_OK(pit_free(&small));
  return numbers;
}

static pit_dims random_result_shape(pit_dims shape) {
  for (int axis = 0; axis < shape.rank; axis++)
    if (one_in(2)) shape.at[axis] = 1;
  return one_in(4) ? PIT_SCALAR : shape;
}

TEST(reductions_match_the_single_process) {
  FOR_CASES (40) {
    static const pit_dtype dtypes[] = {PIT_I8, PIT_I64, PIT_U64, PIT_F32, PIT_F64, PIT_C64};
    cut_table cuts;
    pit_dims shape = random_shape((int)random_between(0, 4), 300),
             kept = random_result_shape(shape);
    pit_mpi_decomposition parts = random_parts(shape, cuts);
    int kind = (int)random_between(PIT_SUM, MAX_DIFFERENCE);
    pit_dtype dtype =
        dtypes[random_between(0, COUNT_OF(dtypes) - 1 - (kind == PIT_MIN || kind == PIT_MAX))];
    pit_array a = random_numbers(dtype, shape), b = random_numbers(dtype, shape);
    choose_sizes(one_in(2));
    diverge();
    test_block left = random_block(&parts, random_space(), dtype);
    test_block right = random_block(&parts, random_space(), dtype), result;
    store_part(&left, &a, &parts);
    store_part(&right, &b, &parts);
    result.array = random_view(&result.memory, random_space(), dtype, kept);
    pit_array expected = expected_view(&result.memory, &result.array);
    note("reduction %d of %s", kind, pit_dtype_name(dtype));
    if (kind == DOT) {
      ASSERT_OK(pit_dot(&expected, &a, &b, NULL));
      ASSERT_OK(pit_mpi_dot(&result.array, &left.array, &right.array, &parts, NULL));
    } else if (kind == MAX_DIFFERENCE) {
      ASSERT_OK(pit_max_difference(&expected, &a, &b, NULL));
      ASSERT_OK(pit_mpi_max_difference(&result.array, &left.array, &right.array, &parts, NULL));
    } else {
      ASSERT_OK(pit_reduce(&expected, &a, kind, NULL));
      ASSERT_OK(pit_mpi_reduce(&result.array, &left.array, &parts, kind, NULL));
    }
    check_and_free(&result);
    check_and_free(&left);
    check_and_free(&right);
    ASSERT_OK(pit_free(&a));
    ASSERT_OK(pit_free(&b));
  }
}

TEST(a_nan_on_one_rank_reaches_all) {
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(rank_count));
  float value = my_rank == rank_count / 2 ? NAN : (float)my_rank, found;
  pit_array block, result;
  ASSERT_OK(pit_wrap(&block, &value, PIT_HOST, PIT_F32, PIT_DIMS(1), NULL));
  ASSERT_OK(pit_wrap(&result, &found, PIT_HOST, PIT_F32, PIT_SCALAR, NULL));
  for (pit_reduction kind = PIT_SUM; kind <= PIT_SUM_SQUARES; kind++) {
    found = 0;
    ASSERT_OK(pit_mpi_reduce(&result, &block, &parts, kind, NULL));
    ASSERT(isnan(found));
  }
}

static int allreduce_count;

int MPI_Allreduce(const void *sent, void *received, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm comm) {
  allreduce_count++;
  return PMPI_Allreduce(sent, received, count, type, operation, comm);
}

TEST(a_small_sum_is_one_trip_and_a_mismatch_changes_nothing) {
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(rank_count));
  float value = (float)my_rank, found = -1;
  pit_array block, result;
  ASSERT_OK(pit_wrap(&block, &value, PIT_HOST, PIT_F32, PIT_DIMS(1), NULL));
  ASSERT_OK(pit_wrap(&result, &found, PIT_HOST, PIT_F32, PIT_SCALAR, NULL));
  if (rank_count > 1) {
    ASSERT_REFUSED(pit_mpi_reduce(&result, &block, &parts, my_rank == 1 ? PIT_MAX : PIT_SUM, NULL),
                   PIT_ERROR_ARGUMENT, "MPI rank 1: expected what rank 0 has");
    ASSERT_REFUSED(my_rank == 1 ? pit_mpi_gather(NULL, 0, &block, &parts, NULL)
                                : pit_mpi_reduce(&result, &block, &parts, PIT_SUM, NULL),
                   PIT_ERROR_ARGUMENT, "found [gather");
  }
  ASSERT(found == -1);
  allreduce_count = 0;
  ASSERT_OK(pit_mpi_reduce(&result, &block, &parts, PIT_SUM, NULL));
  ASSERT_EQ(allreduce_count, 1);
  ASSERT_EQ((int)found, rank_count * (rank_count - 1) / 2);
}

TEST(an_empty_sum_is_zero_and_bad_reductions_are_refused) {
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(4, 0));
  double found = 7;
  bool last = my_rank == rank_count - 1;
  pit_array block, result;
  ASSERT_OK(pit_wrap(&block, NULL, PIT_HOST, PIT_F32, parts.block.shape, NULL));
  ASSERT_OK(pit_wrap(&result, &found, PIT_HOST, PIT_F64, PIT_SCALAR, NULL));
  ASSERT_REFUSED(pit_mpi_reduce(&result, &block, &parts, PIT_MIN, NULL), PIT_ERROR_SHAPE,
                 "found none");
  ASSERT_REFUSED(pit_mpi_reduce(&result, &block, &parts, last ? DOT : PIT_SUM, NULL),
                 PIT_ERROR_ARGUMENT, "expected a reduction from 0 to 4");
  if (rank_count > 1)
    ASSERT_REFUSED(pit_mpi_reduce(&result, &block, &parts, last ? PIT_MAX_ABS : PIT_SUM, NULL),
                   PIT_ERROR_ARGUMENT, "expected what rank 0 has");
  ASSERT(found == 7);
  ASSERT_OK(pit_mpi_reduce(&result, &block, &parts, PIT_SUM, NULL));
  ASSERT(found == 0);
}
