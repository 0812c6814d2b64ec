/* Threads that each have their own stream, uploader and downloader share one array. */
#include "support/support.h"

#include <pthread.h>

enum { THREAD_COUNT = 16, ROW_COUNT = 2003 };

typedef struct {
  pit_array part;
  int32_t first;
  int64_t rows_right;
} share;

static void *upload_then_download(void *context) {
  share *mine = context;
  const pit_chunks_options options = {.batch_bytes = 400};
  cudaStream_t stream;
  pit_chunks *upload, *download;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  ASSERT_OK(pit_uploader_create(&upload, &mine->part, 30, &options, stream));
  ASSERT_OK(pit_downloader_create(&download, &mine->part, 70, &options, stream));
  int32_t sent = mine->first, received = mine->first;
  for (pit_host_chunk chunk; pit_chunks_next(upload, &chunk);)
    for (int64_t i = 0; i < chunk.count; i++) ((int32_t *)chunk.array.data)[i] = sent++;
  ASSERT_OK(pit_chunks_finish(upload));
  for (pit_host_chunk chunk; pit_chunks_next(download, &chunk);)
    for (int64_t i = 0; i < chunk.count; i++)
      mine->rows_right += ((int32_t *)chunk.array.data)[i] == received++;
  ASSERT_OK(pit_chunks_finish(download));
  pit_chunks_destroy(upload);
  pit_chunks_destroy(download);
  ASSERT_CUDA(cudaStreamDestroy(stream));
  return NULL;
}

TEST(each_thread_gets_its_own_column_back) {
  pit_array array;
  ASSERT_OK(pit_alloc(&array, PIT_DEVICE, PIT_I32, PIT_DIMS(ROW_COUNT, THREAD_COUNT), NULL));
  pthread_t threads[THREAD_COUNT];
  share shares[THREAD_COUNT];
  for (int i = 0; i < THREAD_COUNT; i++) {
    shares[i] = (share){.first = i * ROW_COUNT};
    ASSERT_OK(pit_select(&shares[i].part, &array, 1, i));
    ASSERT_EQ(pthread_create(&threads[i], NULL, upload_then_download, &shares[i]), 0);
  }
  for (int i = 0; i < THREAD_COUNT; i++) {
    ASSERT_EQ(pthread_join(threads[i], NULL), 0);
    ASSERT_EQ(shares[i].rows_right, ROW_COUNT);
  }
  ASSERT_OK(pit_free(&array));
}
