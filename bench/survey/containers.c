/* Ragged arrays, deep copies, CUDA arrays and chunks. */
#include "survey.h"

#include <string.h>

enum { MEAN_ROW_FLOATS = 60, CHUNK_ROWS = 999 };

/* Rows of many lengths, which lie end to end in `*host`. */
typedef struct {
  int64_t count, *lengths;
  void **buffers;
} rows;

static rows make_rows(pit_array *host, const setting *at, role side) {
  int64_t count = at->size_bytes / (MEAN_ROW_FLOATS * (int64_t)sizeof(float)), total = 0;
  rows made = {count, list_of(count, sizeof(int64_t)), list_of(count, sizeof(void *))};
  for (int64_t row = 0; row < count; row++)
    total += made.lengths[row] = 1 + row * 37 % (2 * MEAN_ROW_FLOATS - 1);
  *host = dense_operand(at, side, PIT_F32, PIT_DIMS(total));
  for (int64_t row = 0, start = 0; row < count; start += made.lengths[row++])
    made.buffers[row] = (float *)host->data + start;
  return made;
}

static void free_rows(rows *made) {
  free(made->lengths);
  free(made->buffers);
}

static void move_ragged(setting *at, const void *details) {
  bool uploads = *(const bool *)details;
  pit_array host;
  rows made = make_rows(&host, at, uploads ? SOURCE : TARGET);
  pit_ragged ragged;
  PIT_CHECK(pit_ragged_alloc(&ragged, uploads ? at->to : at->from, PIT_F32, made.lengths,
                             made.count, NULL, NULL));
  int64_t size_bytes = ragged.count * (int64_t)sizeof(float);
  pit_array pattern = arena_of(at->from, SOURCE, size_bytes);
  if (!uploads) raw_copy(&ragged.values, &pattern, size_bytes, NULL);
  expect_copy(uploads ? &ragged.values : &host, uploads ? &host : &ragged.values);
  TIME (at, traffic_of(at, size_bytes, size_bytes))
    PIT_CHECK(uploads ? pit_ragged_upload(&ragged, (const void *const *)made.buffers, made.count,
                                          at->stream)
                      : pit_ragged_download(made.buffers, made.count, &ragged, at->stream));
  at->name = "ragged, allocate";
  if (uploads)
    TIME (at, 0) {
      PIT_CHECK(pit_ragged_free(&ragged));
      PIT_CHECK(
          pit_ragged_alloc(&ragged, at->to, PIT_F32, made.lengths, made.count, NULL, at->stream));
    }
  PIT_CHECK(pit_ragged_free(&ragged));
  free_rows(&made);
}

typedef struct {
  float *values;
  int64_t count;
} series;

static void copy_deep(setting *at, const void *details) {
  (void)details;
  static const pit_pointer_member member = PIT_COUNTED_MEMBER(series, values, count, 0);
  setting on_host = *at;
  on_host.to = PIT_HOST;
  pit_array values, returned, structs;
  rows made = make_rows(&values, at, SOURCE), back = make_rows(&returned, &on_host, TARGET);
  series *list = list_of(made.count, sizeof *list);
  for (int64_t i = 0; i < made.count; i++) list[i] = (series){made.buffers[i], made.lengths[i]};
  PIT_CHECK(
      pit_wrap(&structs, list, PIT_HOST, PIT_OPAQUE(sizeof *list), PIT_DIMS(made.count), NULL));
  int64_t size_bytes = 4 * pit_count(&values) + made.count * (int64_t)sizeof *list;
  int64_t traffic_bytes = traffic_of(at, size_bytes, size_bytes);
  pit_deep deep = {0}, clone = {0};
  TIME (at, traffic_bytes) {
    PIT_CHECK(pit_deep_free(&deep));
    PIT_CHECK(pit_deep_copy(&deep, at->to, &structs, &member, 1, at->stream));
  }
  at->name = "deep, clone to the host";
  TIME (at, traffic_bytes) {
    PIT_CHECK(pit_deep_free(&clone));
    PIT_CHECK(pit_deep_clone(&clone, PIT_HOST, &deep, at->stream));
  }
  at->name = "deep, copy back";
  for (int64_t i = 0; i < made.count; i++) list[i].values = back.buffers[i];
  expect_copy(&returned, &values);
  TIME (at, traffic_bytes) PIT_CHECK(pit_deep_copy_back(&structs, NULL, &deep, at->stream));
  PIT_CHECK(pit_deep_free(&deep));
  PIT_CHECK(pit_deep_free(&clone));
  free(list);
  free_rows(&made);
  free_rows(&back);
}

static void copy_cuda_array(setting *at, const void *details) {
  int rank = *(const int *)details;
  pit_dims shape = odd_shape(rank, at->size_bytes / (int64_t)sizeof(float));
  setting back = {"CUDA array, read", at->route, at->from, at->to, at->size_bytes, at->stream};
  if (rank == 3) back.name = "CUDA array of rank 3, read";
  pit_array src = dense_operand(at, SOURCE, PIT_F32, shape);
  pit_array dst = dense_operand(&back, TARGET, PIT_F32, shape);
  pit_cuda_array texels;
  PIT_CHECK(pit_cuda_array_alloc(&texels, rank == 2 ? PIT_ARRAY_2D : PIT_ARRAY_3D, PIT_F32, shape));
  int64_t traffic_bytes = traffic_of(at, 4 * pit_count(&src), 4 * pit_count(&src));
  TIME (at, traffic_bytes) PIT_CHECK(pit_copy_to_cuda_array(&texels, &src, at->stream));
  expect_copy(&dst, &src);
  TIME (&back, traffic_bytes) PIT_CHECK(pit_copy_from_cuda_array(&dst, &texels, at->stream));
  PIT_CHECK(pit_cuda_array_free(&texels));
}

static void copy_each_chunk(pit_array dst, pit_array src, int64_t size_bytes, int64_t chunk_bytes) {
  pit_array chunk = {.data = list_of(chunk_bytes, 1), .space = PIT_HOST};
  for (; size_bytes > 0; size_bytes -= chunk_bytes) {
    if (size_bytes < chunk_bytes) chunk_bytes = size_bytes;
    raw_copy(&chunk, &src, chunk_bytes, NULL);
    raw_copy(&dst, &chunk, chunk_bytes, NULL);
    src.data = (char *)src.data + chunk_bytes;
    dst.data = (char *)dst.data + chunk_bytes;
  }
  free(chunk.data);
}

/* The caller's own work is one `memcpy` for each chunk. */
static void stream_chunks(setting *at, const void *details) {
  bool uploads = *(const bool *)details;
  const int64_t row_bytes = 11 * sizeof(float);
  pit_dims shape = PIT_DIMS(at->size_bytes / row_bytes, 11);
  pit_array src = dense_operand(at, SOURCE, PIT_F32, shape);
  pit_array dst = dense_operand(at, TARGET, PIT_F32, shape);
  pit_chunks *chunks;
  PIT_CHECK(uploads ? pit_uploader_create(&chunks, &dst, CHUNK_ROWS, NULL, at->stream)
                    : pit_downloader_create(&chunks, &src, CHUNK_ROWS, NULL, at->stream));
  expect_copy(&dst, &src);
  TIME (at, traffic_of(at, shape.at[0] * row_bytes, shape.at[0] * row_bytes)) {
    for (pit_host_chunk chunk; pit_chunks_next(chunks, &chunk);) {
      char *own = (char *)(uploads ? src.data : dst.data) + chunk.start * row_bytes;
      memcpy(uploads ? chunk.array.data : own, uploads ? own : chunk.array.data,
             (size_t)(chunk.count * row_bytes));
    }
    PIT_CHECK(pit_chunks_finish(chunks));
  }
  pit_chunks_destroy(chunks);
  if (at->size_bytes < 100 * MB)
    TIME_PEER (at, "cudaMemcpy each")
      copy_each_chunk(dst, src, shape.at[0] * row_bytes, CHUNK_ROWS * row_bytes);
}

/* clang-format off */
const entry container_entries[] = {
  {"ragged, upload", move_ragged, ON_HOST | UP | MANAGED_UP, GB, &(const bool){true}},
  {"ragged, download", move_ragged, ON_HOST | DOWN, GB, &(const bool){false}},
  {"deep, copy", copy_deep, ON_HOST | UP, GB, NULL},
  {"CUDA array, write", copy_cuda_array, ON_DEVICE | UP | PINNED_UP, GB, &(const int){2}},
  {"CUDA array of rank 3, write", copy_cuda_array, ON_DEVICE | UP, GB, &(const int){3}},
  {"chunks, upload", stream_chunks, UP, GB, &(const bool){true}},
  {"chunks, download", stream_chunks, DOWN, GB, &(const bool){false}},
  {0},
};
/* clang-format on */
