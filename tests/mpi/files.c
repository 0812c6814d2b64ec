/* The single-process reader and writer, which are tested against NumPy, are the reference. */
#include "ranks.h"

#include <limits.h>
#include <unistd.h>

static char folder[64], path[PATH_MAX];
static int writes_to_pass = -1;

/* MPI's profiling interface lets a test fail one rank's writes. */
int MPI_File_write_at(MPI_File file, MPI_Offset offset, const void *data, int count,
                      MPI_Datatype type, MPI_Status *status) {
  if (writes_to_pass == 0) return MPI_ERR_NO_SPACE;
  if (writes_to_pass > 0) writes_to_pass--;
  return PMPI_File_write_at(file, offset, data, count, type, status);
}

/* The name is long and has a colon, which MPI-IO would mistake for a file system's prefix. */
static void make_folder(void) {
  snprintf(folder, sizeof folder, "/tmp/ndpitch-mpi-XXXXXX");
  if (my_rank == 0) ASSERT(mkdtemp(folder));
  MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, MPI_COMM_WORLD);
  snprintf(path, sizeof path, "%s/12:00-%0240d.npy", folder, 0);
}

/* Fails if anything but the file is left. */
static void remove_folder(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (my_rank == 0) ASSERT(unlink(path) == 0 && rmdir(folder) == 0);
}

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
  make_folder();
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
  remove_folder();
}

TEST(big_endian_files_in_fortran_order_are_read) {
  make_folder();
  choose_sizes(true);
  pit_array whole = random_whole(PIT_U16, PIT_DIMS(31, 47));
  if (my_rank == 0) {
    FILE *file = fopen(path, "wb");
    ASSERT(file);
    fprintf(file, "\x93NUMPY%c%c%c%c%-117s\n", 1, 0, 118, 0,
            "{'descr': '>u2', 'fortran_order': True, 'shape': (31, 47)}");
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
  remove_folder();
}

TEST(a_failed_save_leaves_the_old_file) {
  make_folder();
  choose_sizes(true);
  pit_array old = random_whole(PIT_I32, PIT_DIMS(5, 3));
  if (my_rank == 0) ASSERT_OK(pit_npy_save(path, &old, NULL));
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(32, 100));
  test_block block = random_block(&parts, PIT_HOST, PIT_F32);
  if (my_rank == rank_count - 1) writes_to_pass = 1;
  ASSERT_REFUSED(pit_mpi_npy_save(path, &block.array, &parts, NULL), PIT_ERROR_IO,
                 "MPI_File_write_at");
  writes_to_pass = -1;
  assert_file_holds(&old);
  check_and_free(&block);
  ASSERT_OK(pit_free(&old));
  remove_folder();
}

TEST(bad_files_are_refused_on_every_rank) {
  make_folder();
  pit_mpi_decomposition parts = chosen_parts(PIT_DIMS(16, 5)),
                        other = chosen_parts(PIT_DIMS(16, 4));
  test_block block = random_block(&parts, PIT_HOST, PIT_F32);
  test_block narrow = random_block(&other, PIT_HOST, PIT_F32);
  bool last = my_rank == rank_count - 1;
  ASSERT_REFUSED(pit_mpi_npy_read(&block.array, &parts, path, NULL), PIT_ERROR_IO, "No such file");
  ASSERT_REFUSED(pit_mpi_npy_save(folder, &block.array, &parts, NULL), PIT_ERROR_IO, "a directory");
  ASSERT_REFUSED(pit_mpi_npy_save(last ? NULL : path, &block.array, &parts, NULL),
                 PIT_ERROR_ARGUMENT, "path is NULL");
  if (rank_count > 1)
    ASSERT_REFUSED(pit_mpi_npy_save(last ? folder : path, &block.array, &parts, NULL),
                   PIT_ERROR_ARGUMENT, "expected what rank 0 has");
  ASSERT_OK(pit_mpi_npy_save(path, &block.array, &parts, NULL));
  ASSERT_REFUSED(pit_mpi_npy_read(&narrow.array, &other, path, NULL), PIT_ERROR_SHAPE,
                 "axis 1: expected extent 5, found 4");
  if (my_rank == 0) ASSERT(truncate(path, 200) == 0);
  ASSERT_REFUSED(pit_mpi_npy_read(&block.array, &parts, path, NULL), PIT_ERROR_FORMAT, "truncated");
  check_and_free(&block);
  check_and_free(&narrow);
  remove_folder();
}
