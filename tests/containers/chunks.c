#include "plan/limits.h"
#include "support/support.h"

#ifdef PIT_DOUBLE
#include "double.h"
#endif

static pit_array rows_of(const pit_array *array, int64_t start, int64_t count) {
  pit_array rows;
  ASSERT_OK(pit_slice(&rows, array, 0, start, start + count, 1));
  return rows;
}

static pit_stream new_stream(void) {
  pit_stream stream = NULL;
#ifdef TEST_CUDA
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
#endif
  return stream;
}

static void end_stream(pit_stream stream) {
  ASSERT_OK(pit_sync(stream));
#ifdef TEST_CUDA
  ASSERT_CUDA(cudaStreamDestroy(stream));
#endif
}

/* A view, and batches so small that the ring goes round many times. */
typedef struct {
  watched memory;
  pit_array view, expected;
  int64_t chunk_rows;
  pit_chunks_options options;
} scene;

static scene random_scene(pit_space space) {
  static const pit_dtype dtypes[] = {PIT_U8, PIT_I32, PIT_F16, PIT_F32, PIT_F64};
  pit_dims shape = random_shape((int)random_between(1, 4), 40);
  shape.at[0] = random_between(1, 200);
  scene made = {.chunk_rows = random_between(1, one_in(8) ? 300 : 12),
                .options = {.batch_bytes = random_between(0, 1000)}};
  made.view = random_view(&made.memory, space, RANDOM_OF(dtypes), shape);
  made.expected = expected_view(&made.memory, &made.view);
  if (one_in(2)) pit_limits.unstaged_bytes = random_between(0, 1000);
  if (one_in(2)) made.options.dtype = RANDOM_OF(dtypes);
  return made;
}

/* Gives the chunk's size. */
static int64_t check_chunk(const scene *scene, const pit_host_chunk *chunk, int64_t start) {
  int64_t left = scene->view.shape.at[0] - start;
  ASSERT_EQ(chunk->start, start);
  ASSERT_EQ(chunk->count, left < scene->chunk_rows ? left : scene->chunk_rows);
  ASSERT_EQ(chunk->array.shape.at[0], chunk->count);
  ASSERT_EQ(chunk->array.space, PIT_HOST);
  ASSERT_EQ(chunk->array.dtype, scene->options.dtype ? scene->options.dtype : scene->view.dtype);
  return naive_count(chunk->array.shape) * PIT_DTYPE_BYTES(chunk->array.dtype);
}

TEST_SPACES(uploads_fill_any_view_pass_after_pass) {
  pit_stream stream = new_stream();
  FOR_CASES (60) {
    scene scene = random_scene(space);
    pit_chunks *upload;
    ASSERT_OK(pit_uploader_create(&upload, &scene.view, scene.chunk_rows, &scene.options, stream));
    for (int64_t passes = random_between(1, 2); passes > 0; passes--) {
      int64_t row = 0;
      for (pit_host_chunk chunk; pit_chunks_next(upload, &chunk); row += chunk.count) {
        random_bytes(chunk.array.data, check_chunk(&scene, &chunk, row));
        pit_array rows = rows_of(&scene.expected, row, chunk.count);
        naive_copy(&rows, &chunk.array);
      }
      ASSERT_EQ(row, scene.view.shape.at[0]);
      ASSERT_OK(pit_chunks_finish(upload));
    }
    ASSERT_OK(pit_sync(stream));
    ASSERT_AS_EXPECTED(&scene.memory);
    pit_chunks_destroy(upload);
    watch_end(&scene.memory);
  }
  end_stream(stream);
}

TEST_SPACES(downloads_drain_any_view_even_after_an_early_end) {
  pit_stream stream = new_stream();
  FOR_CASES (60) {
    scene scene = random_scene(space);
    pit_chunks *download;
    pit_host_chunk chunk;
    ASSERT_OK(
        pit_downloader_create(&download, &scene.view, scene.chunk_rows, &scene.options, stream));
    while (one_in(2) && pit_chunks_next(download, &chunk)) continue;
    ASSERT_OK(pit_chunks_finish(download));
    int64_t row = 0;
    for (; pit_chunks_next(download, &chunk); row += chunk.count) {
      int64_t size_bytes = check_chunk(&scene, &chunk, row);
      pit_array rows = rows_of(&scene.expected, row, chunk.count), wanted;
      ASSERT_OK(pit_wrap(&wanted, malloc((size_t)size_bytes), PIT_HOST, chunk.array.dtype,
                         rows.shape, NULL));
      naive_copy(&wanted, &rows);
      ASSERT_EQ(memcmp(chunk.array.data, wanted.data, (size_t)size_bytes), 0);
      free(wanted.data);
    }
    ASSERT_EQ(row, scene.view.shape.at[0]);
    ASSERT_OK(pit_chunks_finish(download));
    pit_chunks_destroy(download);
    ASSERT_AS_EXPECTED(&scene.memory);
    watch_end(&scene.memory);
  }
  end_stream(stream);
}

/* Records of four float4 become a structure of arrays and come back, with no wait in between. */
TEST_SPACES(bodies_go_up_and_down_a_thousand_at_a_time) {
  const int64_t count = 100003;
  pit_stream stream = new_stream();
  pit_array fields, bodies;
  ASSERT_OK(pit_alloc(&fields, space, PIT_I32, PIT_DIMS(4, count, 4), NULL));
  ASSERT_OK(pit_permute(&bodies, &fields, PIT_DIMS(1, 0, 2)));
  pit_chunks *upload, *download;
  ASSERT_OK(pit_uploader_create(&upload, &bodies, 1000, NULL, stream));
  ASSERT_OK(pit_downloader_create(&download, &bodies, 1000, NULL, stream));
  int32_t sent = 0, received = 0;
  for (pit_host_chunk chunk; pit_chunks_next(upload, &chunk);)
    for (int64_t i = 0; i < chunk.count * 16; i++) ((int32_t *)chunk.array.data)[i] = sent++;
  ASSERT_OK(pit_chunks_finish(upload));
  for (pit_host_chunk chunk; pit_chunks_next(download, &chunk);)
    for (int64_t i = 0; i < chunk.count * 16; i++)
      ASSERT_EQ(((int32_t *)chunk.array.data)[i], received++);
  ASSERT_OK(pit_chunks_finish(download));
  ASSERT_EQ(received, count * 16);
  ASSERT_EQ(value_at(&fields, PIT_DIMS(2, count - 1, 3)), (count - 1) * 16 + 11);
  pit_chunks_destroy(upload);
  pit_chunks_destroy(download);
  ASSERT_OK(pit_free(&fields));
  end_stream(stream);
}

TEST_SPACES(a_long_upload_that_ends_early_writes_what_came_back) {
  enum { ROWS = 41 };
  for (int lent = 1; lent < ROWS; lent += 3) {
    pit_array array = iota(space, PIT_U8, PIT_DIMS(ROWS), NULL);
    ASSERT_OK(pit_flip(&array, &array, 0));
    pit_chunks *upload;
    pit_host_chunk chunk;
    ASSERT_OK(
        pit_uploader_create(&upload, &array, 1, &(pit_chunks_options){.batch_bytes = 6}, NULL));
    for (int i = 0; i < lent && pit_chunks_next(upload, &chunk); i++)
      memset(chunk.array.data, 99, 1);
    ASSERT_REFUSED(pit_chunks_finish(upload), PIT_ERROR_RANGE, "ended after");
    pit_chunks_destroy(upload);
    ASSERT_OK(pit_sync(NULL));
    for (int row = 0; row < ROWS; row++)
      ASSERT_EQ(value_at(&array, PIT_DIMS(row)), row < lent - 1 ? 99 : ROWS - 1 - row);
    ASSERT_OK(pit_free(&array));
  }
}

TEST_SPACES(an_upload_that_ends_early_is_an_error) {
  pit_array array = iota(space, PIT_U8, PIT_DIMS(10), NULL);
  pit_chunks *upload;
  pit_host_chunk chunk;
  ASSERT_OK(pit_uploader_create(&upload, &array, 4, NULL, NULL));
  for (int chunk_count = 2; chunk_count <= 3; chunk_count++) {
    for (int i = 0; i < chunk_count; i++) {
      ASSERT(pit_chunks_next(upload, &chunk));
      memset(chunk.array.data, 99, (size_t)chunk.count);
    }
    if (chunk_count == 2)
      ASSERT_REFUSED(pit_chunks_finish(upload), PIT_ERROR_RANGE,
                     "expected 10 rows, but the upload ended after 4");
    else /* The last chunk needs no further pit_chunks_next. */
      ASSERT_OK(pit_chunks_finish(upload));
    ASSERT_OK(pit_sync(NULL));
    for (int row = 0; row < 10; row++)
      ASSERT_EQ(value_at(&array, PIT_DIMS(row)), row < 4 || chunk_count == 3 ? 99 : row);
  }
  pit_chunks_destroy(upload);
  ASSERT_REFUSED(pit_copy(&chunk.array, &chunk.array, NULL), PIT_ERROR_OWNERSHIP, "");
  ASSERT_OK(pit_free(&array));
}

TEST_SPACES(empty_arrays_are_ordinary) {
  const pit_dims shapes[] = {PIT_DIMS(0, 3), PIT_DIMS(5, 0)};
  for (int i = 0; i < 2 * COUNT_OF(shapes); i++) {
    pit_array array;
    pit_chunks *chunks;
    ASSERT_OK(pit_alloc(&array, space, PIT_F32, shapes[i / 2], NULL));
    ASSERT_OK(
        (i % 2 ? pit_uploader_create : pit_downloader_create)(&chunks, &array, 2, NULL, NULL));
    int64_t rows = 0;
    for (pit_host_chunk chunk; pit_chunks_next(chunks, &chunk);) rows += chunk.count;
    ASSERT_EQ(rows, array.shape.at[0]);
    ASSERT_OK(pit_chunks_finish(chunks));
    pit_chunks_destroy(chunks);
    ASSERT_OK(pit_free(&array));
  }
}

TEST_SPACES(a_failure_ends_the_loop_and_is_kept_for_the_end) {
  pit_array array = iota(space, PIT_F32, PIT_DIMS(8), NULL);
  pit_chunks *download;
  pit_host_chunk chunk;
  ASSERT_OK(pit_downloader_create(&download, &array, INT64_MAX, NULL, NULL));
  ASSERT_OK(pit_free(&array));
  ASSERT(!pit_chunks_next(download, &chunk) && !chunk.array.data);
  ASSERT(!pit_chunks_next(download, &chunk));
  ASSERT_REFUSED(pit_chunks_finish(NULL), PIT_ERROR_ARGUMENT, "NULL");
  ASSERT_REFUSED(pit_chunks_finish(download), PIT_ERROR_OWNERSHIP, "freed");
  pit_chunks_destroy(download);
}

TEST(what_a_copy_would_refuse_is_refused_at_the_start) {
  pit_array array = iota(PIT_HOST, PIT_F32, PIT_DIMS(8), NULL), view;
  pit_chunks *chunks = NULL;
  ASSERT_REFUSED(pit_uploader_create(&chunks, &array, 0, NULL, NULL), PIT_ERROR_ARGUMENT, "1 row");
  ASSERT_REFUSED(
      pit_uploader_create(&chunks, &array, 1, &(pit_chunks_options){.dtype = PIT_C64}, NULL),
      PIT_ERROR_DTYPE, "c64");
  ASSERT_REFUSED(
      pit_downloader_create(&chunks, &array, 1, &(pit_chunks_options){.batch_bytes = -1}, NULL),
      PIT_ERROR_ARGUMENT, "batch_bytes");
  ASSERT_OK(pit_select(&view, &array, 0, 0));
  ASSERT_REFUSED(pit_downloader_create(&chunks, &view, 1, NULL, NULL), PIT_ERROR_SHAPE, "rank");
  ASSERT_OK(pit_wrap(&view, array.data, PIT_HOST, PIT_F32, array.shape, (int64_t[]){0}));
  ASSERT_REFUSED(pit_uploader_create(&chunks, &view, 1, NULL, NULL), PIT_ERROR_OVERLAP, "");
  ASSERT_OK(pit_read_only(&view, &array));
  ASSERT_REFUSED(pit_uploader_create(&chunks, &view, 1, NULL, NULL), PIT_ERROR_READ_ONLY, "");
  ASSERT(!chunks);
  ASSERT_OK(pit_free(&array));
}

TEST_SPACES(a_forgotten_finish_loses_no_row_and_no_pass_unnoticed) {
  pit_array array = iota(space, PIT_I32, PIT_DIMS(3, 100), NULL), rows;
  pit_chunks *upload;
  pit_host_chunk chunk;
  ASSERT_OK(pit_permute(&rows, &array, PIT_DIMS(1, 0)));
  ASSERT_OK(pit_uploader_create(&upload, &rows, 10, &(pit_chunks_options){.batch_bytes = 1}, NULL));
  while (pit_chunks_next(upload, &chunk))
    ASSERT_OK(pit_fill(&chunk.array, PIT_I32, &(int32_t){-1}, NULL));
  ASSERT_OK(pit_sync(NULL));
  ASSERT_EQ(value_at(&rows, PIT_DIMS(99, 2)), -1);
  ASSERT(!pit_chunks_next(upload, &chunk));
  ASSERT_REFUSED(pit_chunks_finish(upload), PIT_ERROR_RANGE, "another pass");
  ASSERT(pit_chunks_next(upload, &chunk));
  pit_chunks_destroy(upload);
  ASSERT_OK(pit_free(&array));
}

#ifdef TEST_CUDA
TEST(capture_is_refused_and_left_valid) {
  pit_stream stream = new_stream();
  pit_array array = iota(PIT_DEVICE, PIT_F32, PIT_DIMS(8), NULL);
  pit_chunks *download, *refused;
  pit_host_chunk chunk;
  cudaGraph_t graph;
  ASSERT_OK(pit_downloader_create(&download, &array, 2, NULL, stream));
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ASSERT_REFUSED(pit_uploader_create(&refused, &array, 2, NULL, stream), PIT_ERROR_CAPTURE, "");
  ASSERT(!pit_chunks_next(download, &chunk));
  ASSERT_REFUSED(pit_chunks_finish(download), PIT_ERROR_CAPTURE, "");
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  ASSERT_CUDA(cudaGraphDestroy(graph));
  pit_chunks_destroy(download);
  ASSERT_OK(pit_free(&array));
  end_stream(stream);
}
#endif

#ifdef PIT_DOUBLE
/* Sets each row to its index. */
static pit_status upload_indices(const pit_array *array, int64_t batch_bytes) {
  pit_chunks *upload;
  pit_status status = pit_uploader_create(&upload, array, 10,
                                          &(pit_chunks_options){.batch_bytes = batch_bytes}, NULL);
  if (status != PIT_OK) return status;
  for (pit_host_chunk chunk; pit_chunks_next(upload, &chunk);)
    for (int64_t i = 0; i < chunk.count; i++)
      ((int32_t *)chunk.array.data)[i] = (int32_t)(chunk.start + i);
  status = pit_chunks_finish(upload);
  pit_chunks_destroy(upload);
  return status;
}

static void check_indices(const pit_array *array) {
  ASSERT_OK(pit_sync(NULL));
  for (int64_t row = 0; row < array->shape.at[0]; row++)
    ASSERT_EQ(value_at(array, PIT_DIMS(row)), row);
}

TEST(chunks_share_transfers_and_a_bounded_ring) {
  pit_array array;
  ASSERT_OK(pit_alloc(&array, PIT_DEVICE, PIT_I32, PIT_DIMS(10005), NULL));
  double_counters before = double_count();
  ASSERT_OK(upload_indices(&array, 4000));
  double_counters after = double_count();
  ASSERT_EQ(after.launches + after.transfers - before.launches - before.transfers, 11);
  ASSERT(after.peak_bytes[DOUBLE_PINNED] < 4 * 4000);
  ASSERT_EQ(after.live_bytes[DOUBLE_PINNED] + after.live_events, 0);
  check_indices(&array);
  ASSERT_OK(pit_free(&array));
}

TEST(batches_that_change_their_layout_share_launches) {
  pit_array array, reversed;
  ASSERT_OK(pit_alloc(&array, PIT_DEVICE, PIT_I32, PIT_DIMS(10005), NULL));
  ASSERT_OK(pit_flip(&reversed, &array, 0));
  double_counters before = double_count();
  ASSERT_OK(upload_indices(&reversed, 4000));
  ASSERT_EQ(double_count().launches - before.launches, 2);
  ASSERT_EQ(double_count().live_bytes[DOUBLE_DEVICE], before.live_bytes[DOUBLE_DEVICE]);
  check_indices(&reversed);
  ASSERT_OK(pit_free(&array));
}

TEST(a_ring_that_a_reset_freed_is_not_lent) {
  pit_array array;
  pit_chunks *upload;
  pit_host_chunk chunk;
  ASSERT_OK(pit_alloc(&array, PIT_DEVICE, PIT_I32, PIT_DIMS(100000), NULL));
  ASSERT_OK(pit_uploader_create(&upload, &array, 10, NULL, NULL));
  ASSERT_CUDA(cudaDeviceReset());
  pit_free(&array);
  ASSERT(!pit_chunks_next(upload, &chunk));
  ASSERT_REFUSED(pit_chunks_finish(upload), PIT_ERROR_OWNERSHIP, "cudaDeviceReset");
  pit_chunks_destroy(upload);
}

TEST_EACH(a_failing_cuda_call_gives_an_error_or_the_right_values, reverses, 2) {
  int errors = 0, recoveries = 0;
  for (int64_t skip = 0;; skip++) {
    pit_array array;
    ASSERT_OK(pit_alloc(&array, PIT_DEVICE, PIT_I32, PIT_DIMS(55), NULL));
    if (reverses) ASSERT_OK(pit_flip(&array, &array, 0));
    int64_t failures = double_count().failures;
    note("call %" PRId64, skip);
    double_fail("cuda", skip, 1);
    pit_status status = upload_indices(&array, 40);
    double_stop_failing();
    if (status == PIT_OK) check_indices(&array);
    ASSERT_OK(pit_free(&array));
    if (double_count().failures == failures) break;
    errors += status != PIT_OK;
    recoveries += status == PIT_OK;
  }
  ASSERT(errors > 0 && recoveries > 0);
}
#endif
