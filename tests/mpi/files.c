/* The single-process reader and writer, which are tested against NumPy, are the reference. */
#include "ranks.h"

#include <unistd.h>

static test_folder folder;
static const char *const path = folder.path;

static void assert_file_holds(const pit_array *whole) {
  test_block found;
  found.array = random_view(&found.memory, PIT_HOST, whole->dtype, whole->shape);
  pit_array expected = expected_view(&found.memory, &found.array);
  naive_copy(&expected, whole);
  ASSERT_OK(pit_npy_read(&found.array, path, NULL));
  check_and_free(&found);
}

static void assert_read_gives(const pit_array *whole, const pit_mpi_decomposition *parts,
                              pit_dtype dtype) {
  test_block block = random_block(parts, random_space(), dtype);
  expect_part(&block, whole, parts);
  ASSERT_OK(pit_mpi_npy_read(&block.array, parts, path, NULL));
  check_and_free(&block);
}

TEST(a_saved_file_restarts_on_another_decomposition) {
  folder = make_folder();
  FOR_CASES (8) {
    static const pit_dtype dtypes[] = {PIT_U8, PIT_F32, PIT_C128, PIT_OPAQUE(12)};
    cut_table cuts[2];
    pit_dims shape = random_shape((int)random_between(0, 5), 1000);
    if (shape.rank > 0 && one_in(8)) shape.at[0] = 0;
    pit_array whole = random_whole(RANDOM_OF(dtypes), shape);
    pit_mpi_decomposition saved = random_parts(shape, cuts[0]), read = random_parts(shape, cuts[1]);
    choose_sizes(!one_in(3));
    diverge();
    choose_random_paths();
    test_block block = random_block(&saved, random_space(), whole.dtype);
    store_part(&block, &whole, &saved);
    ASSERT_OK(pit_mpi_npy_save(path, &block.array, &saved, NULL));
    check_and_free(&block);
    assert_file_holds(&whole);
    pit_npy_header header;
    ASSERT_OK(pit_mpi_npy_info(&header, path, MPI_COMM_WORLD));
    ASSERT(header.dtype == whole.dtype && naive_count(header.shape) == naive_count(shape));
    assert_read_gives(&whole, &read, whole.dtype == PIT_U8 ? PIT_F64 : whole.dtype);
    ASSERT_OK(pit_free(&whole));
  }
  remove_folder(&folder);
}

static FILE *start_file(const char *dictionary) {
  FILE *file = fopen(path, "wb");
  ASSERT(file);
  fprintf(file, "\x93NUMPY%c%c%c%c%-117s\n", 1, 0, 118, 0, dictionary);
  return file;
}

TEST(big_endian_files_in_fortran_order_are_read) {
  folder = make_folder();
  choose_sizes(true);
  pit_array whole = random_whole(PIT_U16, PIT_DIMS(31, 47));
  if (my_rank == 0) {
    FILE *file = start_file("{'descr': '>u2', 'fortran_order': True, 'shape': (31, 47)}");
    for (int x = 0; x < 47; x++)
      for (int y = 0; y < 31; y++) {
        int value = (int)value_at(&whole, PIT_DIMS(y, x));
        fprintf(file, "%c%c", value >> 8, value & 255);
      }
    ASSERT(fclose(file) == 0);
  }
  pit_mpi_decomposition parts = chosen_parts(whole.shape);
  assert_read_gives(&whole, &parts, PIT_F32);
  ASSERT_OK(pit_free(&whole));
  remove_folder(&folder);
}

#ifdef __x86_64__
TEST(long_doubles_are_read_as_f64) {
  folder = make_folder();
  choose_sizes(true);
  pit_array whole = iota(PIT_HOST, PIT_F64, PIT_DIMS(200), NULL);
  if (my_rank == 0) {
    FILE *file = start_file("{'descr': '<f16', 'fortran_order': False, 'shape': (200,)}");
    for (int x = 0; x < 200; x++) fwrite(&(long double){x}, sizeof(long double), 1, file);
    ASSERT(fclose(file) == 0);
  }
  pit_mpi_decomposition parts = chosen_parts(whole.shape);
  assert_read_gives(&whole, &parts, PIT_F64);
  ASSERT_OK(pit_free(&whole));
  remove_folder(&folder);
}
#endif

TEST(bad_files_are_refused_on_every_rank) {
  folder = make_folder();
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(16, 5)),
                        other = chosen_parts(PIT_DIMS(16, 4));
  test_block block = random_block(&parts, PIT_HOST, PIT_F32);
  test_block narrow = random_block(&other, PIT_HOST, PIT_F32);
  bool last = my_rank == rank_count - 1;
  ASSERT_REFUSED(pit_mpi_npy_read(&block.array, &parts, path, NULL), PIT_ERROR_IO, "No such file");
  ASSERT_REFUSED(pit_mpi_npy_save(folder.name, &block.array, &parts, NULL), PIT_ERROR_IO,
                 "a directory");
  ASSERT_REFUSED(pit_mpi_npy_save(last ? NULL : path, &block.array, &parts, NULL),
                 PIT_ERROR_ARGUMENT, "path is NULL");
  if (rank_count > 1)
    ASSERT_REFUSED(pit_mpi_npy_save(last ? folder.name : path, &block.array, &parts, NULL),
                   PIT_ERROR_ARGUMENT, "expected what rank 0 has");
  ASSERT_OK(pit_mpi_npy_save(path, &block.array, &parts, NULL));
  ASSERT_REFUSED(pit_mpi_npy_read(&narrow.array, &other, path, NULL), PIT_ERROR_SHAPE,
                 "axis 1: expected extent 5, found 4");
  if (my_rank == 0) ASSERT(truncate(path, 200) == 0);
  ASSERT_REFUSED(pit_mpi_npy_read(&block.array, &parts, path, NULL), PIT_ERROR_FORMAT, "truncated");
  check_and_free(&block);
  check_and_free(&narrow);
  remove_folder(&folder);
}
