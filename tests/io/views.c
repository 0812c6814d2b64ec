/* Files to and from any view in any space, against the naive reference. */
#include "files.h"

#include <unistd.h>

static const struct {
  const char *code;
  pit_dtype dtype;
} types[] = {{"u1", PIT_U8},  {"i2", PIT_I16}, {"f4", PIT_F32},
             {"f8", PIT_F64}, {"c8", PIT_C64}, {"V12", PIT_OPAQUE(12)}};

static pit_dims reversed(pit_dims dims) {
  pit_dims result = dims;
  for (int axis = 0; axis < dims.rank; axis++) result.at[axis] = dims.at[dims.rank - 1 - axis];
  return result;
}

/* Writes random elements to "in.npy", and gives them as an array whose data the caller frees. */
static pit_array random_file(int type, pit_dims shape, bool fortran) {
  char header[512];
  int length = sprintf(header, "{'descr':'=%s','fortran_order':%s,'shape':(", types[type].code,
                       fortran ? "True" : "False");
  for (int axis = 0; axis < shape.rank; axis++)
    length += sprintf(header + length, "%" PRId64 ",", shape.at[axis]);
  sprintf(header + length, ")}");
  note("%s", header);

  int64_t size_bytes = naive_count(shape) * PIT_DTYPE_BYTES(types[type].dtype);
  pit_array array;
  ASSERT_OK(pit_wrap(&array, malloc((size_t)size_bytes), PIT_HOST, types[type].dtype,
                     fortran ? reversed(shape) : shape, NULL));
  random_bytes(array.data, size_bytes);
  write_npy("in.npy", header, array.data, size_bytes);
  pit_dims axes = {shape.rank, {0, 1, 2, 3, 4, 5}};
  if (fortran) ASSERT_OK(pit_permute(&array, &array, reversed(axes)));
  return array;
}

static void check_box(pit_space space, pit_dtype dtype, const pit_array *file, pit_dims start,
                      pit_dims stop) {
  pit_array box;
  ASSERT_OK(pit_box(&box, file, start, stop));
  watched memory;
  pit_array view = random_view(&memory, space, dtype, box.shape);
  pit_array expected = expected_view(&memory, &view);
  naive_copy(&expected, &box);
  bool whole = naive_count(box.shape) == naive_count(file->shape);
  ASSERT_OK(whole ? pit_npy_read(&view, "in.npy", NULL)
                  : pit_npy_read_box(&view, "in.npy", start, NULL));
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(&memory);
  watch_end(&memory);
}

TEST_SPACES(any_box_is_read_into_any_view) {
  enter_scratch();
  FOR_CASES (150) {
    pit_dims shape = random_shape((int)random_between(0, 5), 20000), start = shape, stop = shape;
    pit_array file = random_file((int)random_between(0, COUNT_OF(types) - 1), shape, one_in(2));
    for (int axis = 0; axis < shape.rank; axis++) {
      start.at[axis] = one_in(2) ? 0 : random_between(0, shape.at[axis] - 1);
      if (one_in(2)) stop.at[axis] = random_between(start.at[axis] + 1, shape.at[axis]);
    }
    pit_dtype dtype = RANDOM_OF(numeric_dtypes);
    if (one_in(2) || !naive_converts(dtype, file.dtype)) dtype = file.dtype;
    check_box(space, dtype, &file, start, stop);
    free(file.data);
  }
  leave_scratch();
}

/* `expected` is a host array. */
static void check_saved(const pit_array *expected) {
  int64_t size_bytes;
  char *bytes = read_file("out.npy", &size_bytes);
  int64_t offset_bytes = 10 + (unsigned char)bytes[8] + 256 * bytes[9];
  int64_t data_bytes = naive_count(expected->shape) * PIT_DTYPE_BYTES(expected->dtype);
  ASSERT_EQ(offset_bytes % 64, 0);
  ASSERT_EQ(size_bytes, offset_bytes + data_bytes);
  pit_array dense;
  ASSERT_OK(pit_wrap(&dense, malloc((size_t)data_bytes), PIT_HOST, expected->dtype, expected->shape,
                     NULL));
  naive_copy(&dense, expected);
  ASSERT_EQ(memcmp(dense.data, bytes + offset_bytes, (size_t)data_bytes), 0);
  free(dense.data);
  free(bytes);
}

TEST_SPACES(any_view_is_saved_in_c_order) {
  enter_scratch();
  FOR_CASES (40) {
    watched memory;
    pit_array view = random_view(&memory, space, RANDOM_OF(types).dtype,
                                 random_shape((int)random_between(0, 5), 20000));
    ASSERT_OK(pit_npy_save("out.npy", &view, NULL));
    pit_array expected = expected_view(&memory, &view);
    check_saved(&expected);
    watch_end(&memory);
  }
  leave_scratch();
}

/* Larger than a block, and cut along different axes. */
TEST_SPACES(files_of_several_blocks_load_and_save) {
  const pit_dims shapes[] = {PIT_DIMS(131, 67, 133), PIT_DIMS(3, 400009), PIT_DIMS(400009, 3)};
  const int f64 = 3;
  enter_scratch();
  for (int i = 0; i < 2 * COUNT_OF(shapes); i++) {
    if (space != PIT_HOST && i != 1) continue;
    pit_array file = random_file(f64, shapes[i / 2], i % 2), loaded;
    ASSERT_OK(pit_npy_load(&loaded, "in.npy", space));
    ASSERT_EQ(loaded.space, space);
    ASSERT_EQ(loaded.stride_bytes[loaded.shape.rank - 1], sizeof(double));
    ASSERT_OK(pit_npy_save("out.npy", &loaded, NULL));
    check_saved(&file);

    pit_dims axes = reversed((pit_dims){file.shape.rank, {0, 1, 2}});
    ASSERT_OK(pit_permute(&loaded, &loaded, axes));
    ASSERT_OK(pit_permute(&file, &file, axes));
    ASSERT_OK(pit_npy_save("out.npy", &loaded, NULL));
    check_saved(&file);
    ASSERT_OK(pit_free(&loaded));
    free(file.data);
  }
  leave_scratch();
}

/* Reading all of this sparse file would outlast the test. */
TEST(a_box_of_a_terabyte_is_read_alone) {
  enter_scratch();
  const int64_t side = 1 << 20;
  int64_t offset_bytes =
      write_npy("in.npy", "{'descr':'|u1','fortran_order':False,'shape':(1048576,1048576)}", "", 0);
  FILE *file = fopen("in.npy", "r+b");
  ASSERT_EQ(fseeko(file, offset_bytes + side * side - 1, SEEK_SET), 0);
  fputc(42, file);
  ASSERT_EQ(fclose(file), 0);
  pit_array corner = iota(PIT_HOST, PIT_F32, PIT_DIMS(2, 3), NULL);
  ASSERT_OK(pit_npy_read_box(&corner, "in.npy", PIT_DIMS(side - 2, side - 3), NULL));
  ASSERT_EQ(value_at(&corner, PIT_DIMS(1, 2)), 42);
  ASSERT_EQ(value_at(&corner, PIT_DIMS(0, 2)), 0);
  ASSERT_OK(pit_free(&corner));
  leave_scratch();
}

TEST_SPACES(the_halo_is_neither_saved_nor_read) {
  enter_scratch();
  pit_array array =
      iota(space, PIT_BF16, PIT_DIMS(3, 5), &(pit_alloc_options){.halo = {2, {1, 2}}});
  ASSERT_OK(pit_npy_save("out.npy", &array, NULL));
  pit_array widened = iota(PIT_HOST, PIT_F32, PIT_DIMS(3, 5), NULL);
  check_saved(&widened);
  watched memory = watch_array(&array);
  poison(&memory);
  pit_array expected = expected_view(&memory, &array);
  naive_copy(&expected, &widened);
  ASSERT_OK(pit_npy_read(&array, "out.npy", NULL));
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(&memory);
  watch_end(&memory);
  ASSERT_OK(pit_free(&array));
  ASSERT_OK(pit_free(&widened));
  leave_scratch();
}

TEST(a_refused_read_writes_nothing) {
  enter_scratch();
  const int c64 = 4;
  pit_array file = random_file(c64, PIT_DIMS(4, 6), false), view;
  pit_array array = iota(PIT_HOST, PIT_C64, PIT_DIMS(4, 6), NULL);
  watched memory = watch_array(&array);
  ASSERT_REFUSED(
      pit_npy_read_box(&array, "in.npy", PIT_DIMS(0, 1), NULL), PIT_ERROR_RANGE,
      "axis 1: expected a box within the file's extent 6, found 6 elements from index 1");
  ASSERT_REFUSED(pit_npy_read_box(&array, "in.npy", PIT_DIMS(-1, 0), NULL), PIT_ERROR_RANGE, "-1");
  ASSERT_REFUSED(pit_npy_read_box(&array, "in.npy", PIT_DIMS(0), NULL), PIT_ERROR_SHAPE, "start");
  ASSERT_OK(pit_slice(&view, &array, 1, 0, 5, 1));
  ASSERT_REFUSED(pit_npy_read(&view, "in.npy", NULL), PIT_ERROR_SHAPE, "extent 6, found 5");
  ASSERT_OK(pit_member(&view, &array, 0, PIT_F32));
  ASSERT_REFUSED(pit_npy_read(&view, "in.npy", NULL), PIT_ERROR_DTYPE, "c64");
  ASSERT_OK(pit_read_only(&view, &array));
  ASSERT_REFUSED(pit_npy_read(&view, "in.npy", NULL), PIT_ERROR_READ_ONLY, "pit_npy_read: in.npy");
  ASSERT_OK(pit_wrap(&view, array.data, PIT_HOST, PIT_C64, array.shape, (int64_t[]){8, 8}));
  ASSERT_REFUSED(pit_npy_read(&view, "in.npy", NULL), PIT_ERROR_OVERLAP, "");
  ASSERT_AS_EXPECTED(&memory);
  watch_end(&memory);
  ASSERT_OK(pit_free(&array));
  free(file.data);
  leave_scratch();
}

#ifdef TEST_CUDA
TEST(saving_follows_its_stream_and_refuses_capture) {
  enter_scratch();
  cudaStream_t stream;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  pit_array values = iota(PIT_DEVICE, PIT_I32, PIT_DIMS(70, 90), NULL), copy;
  pit_array expected = iota(PIT_HOST, PIT_I32, values.shape, NULL);
  ASSERT_OK(pit_alloc(&copy, PIT_DEVICE, PIT_I32, values.shape, NULL));
  ASSERT_OK(pit_copy(&copy, &values, stream));
  ASSERT_OK(pit_npy_save("out.npy", &copy, stream));
  check_saved(&expected);

  cudaGraph_t graph;
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ASSERT_REFUSED(pit_npy_save("out.npy", &copy, stream), PIT_ERROR_CAPTURE, "");
  ASSERT_REFUSED(pit_npy_read(&copy, "out.npy", stream), PIT_ERROR_CAPTURE, "");
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  check_saved(&expected);
  ASSERT_CUDA(cudaGraphDestroy(graph));
  ASSERT_OK(pit_free(&values));
  ASSERT_OK(pit_free(&copy));
  ASSERT_OK(pit_free(&expected));
  ASSERT_CUDA(cudaStreamDestroy(stream));
  leave_scratch();
}

#ifdef PIT_DOUBLE
/* Only a few saves at a time have pinned memory, and so one wait for each block. */
TEST_EACH(saves_return_their_pinned_memory, eager, 2) {
  enter_scratch();
  double_settings.eager = eager;
  pit_array values = iota(PIT_DEVICE, PIT_I32, PIT_DIMS(1250, 1024), NULL);
  for (int turn = 0; turn < 5; turn++) {
    const int64_t marks = double_calls("cudaEventRecord");
    double_fail("cudaStreamSynchronize", 1, 1);
    ASSERT_REFUSED(pit_npy_save("out.npy", &values, NULL), PIT_ERROR_CUDA, "");
    ASSERT_EQ(double_calls("cudaEventRecord") - marks, 1); /* The next user waits for that. */
    const int64_t waits = double_calls("cudaStreamSynchronize");
    ASSERT_OK(pit_npy_save("out.npy", &values, NULL));
    ASSERT_EQ(double_calls("cudaStreamSynchronize") - waits, 3);
  }
  pit_array expected = iota(PIT_HOST, PIT_I32, values.shape, NULL);
  check_saved(&expected);
  ASSERT_OK(pit_free(&values));
  ASSERT_OK(pit_free(&expected));
  leave_scratch();
}
#endif

/* A load works on the default stream, which the capture of a blocking stream takes in. */
TEST(a_load_that_a_capture_stops_loses_no_memory) {
  enter_scratch();
  static const pit_field field = {.name = "x", .dtype = PIT_I32};
  pit_records table, loaded_table;
  pit_array later = iota(PIT_DEVICE, PIT_I32, PIT_DIMS(5), NULL), loaded;
  ASSERT_OK(pit_records_alloc(&table, PIT_HOST, &(pit_record_type){&field, 1, 4, 0}, PIT_SOA,
                              PIT_DIMS(5)));
  ASSERT_OK(pit_records_save("out.npy", &table, NULL));
  ASSERT_OK(pit_records_free(&table));
  const int64_t live = pit_live_arrays(NULL, 0);
  cudaStream_t stream;
  cudaGraph_t graph;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ASSERT_REFUSED(pit_npy_load(&loaded, "out.npy", PIT_DEVICE), PIT_ERROR_CAPTURE, "pit_copy");
  ASSERT_REFUSED(pit_records_load(&loaded_table, "out.npy", PIT_DEVICE, NULL, PIT_SOA),
                 PIT_ERROR_CAPTURE, "pit_records_write");
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  ASSERT_OK(pit_free(&later));
  ASSERT_EQ(pit_live_arrays(NULL, 0), live - 1);
  ASSERT_CUDA(cudaGraphDestroy(graph));
  ASSERT_CUDA(cudaStreamDestroy(stream));
  leave_scratch();
}
#endif
