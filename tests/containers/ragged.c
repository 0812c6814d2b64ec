#define PIT_BOUNDS_CHECK
#include "capture.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ROWS = 60 };

typedef struct {
  int64_t rows, lengths[MOST_ROWS], element_bytes;
  watched buffers[MOST_ROWS];
  void *pointers[MOST_ROWS];
  pit_ragged_options options;
  pit_ragged ragged;
} scene;

static void begin_scene(scene *made, pit_space space, pit_stream stream) {
  static const int64_t sizes[] = {1, 2, 4, 12, 16}, alignments[] = {0, 0, 4, 16, 128, 1024};
  *made = (scene){.rows = random_between(0, MOST_ROWS), .element_bytes = RANDOM_OF(sizes)};
  made->options.alignment_bytes = RANDOM_OF(alignments);
  int64_t longest = one_in(10) ? 20000 : 30;
  for (int64_t row = 0; row < made->rows; row++) {
    made->lengths[row] = one_in(3) ? 0 : random_between(1, longest);
    if (made->lengths[row] == 0) continue;
    made->buffers[row] = watch_new(PIT_HOST, made->lengths[row] * made->element_bytes);
    made->pointers[row] = made->buffers[row].data;
  }
  ASSERT_OK(pit_ragged_alloc(&made->ragged, space, PIT_OPAQUE(made->element_bytes), made->lengths,
                             made->rows, &made->options, stream));
}

/* Each row starts at the first aligned element after the one before. */
static void check_block(const scene *scene) {
  const pit_ragged *ragged = &scene->ragged;
  int64_t offsets[MOST_ROWS + 1], starts[MOST_ROWS + 1], offset = 0, start_bytes = 0;
  int64_t index_bytes = (scene->rows + 1) * (int64_t)sizeof(int64_t);
  read_bytes(offsets, ragged->offsets.data, ragged->offsets.space, index_bytes);
  read_bytes(starts, ragged->starts.data, ragged->starts.space, index_bytes);
  int64_t alignment_bytes = scene->options.alignment_bytes ? scene->options.alignment_bytes : 1;
  int64_t size_bytes = pit_count(&ragged->values) * scene->element_bytes;
  char *found = malloc((size_t)size_bytes + 1), *expected = calloc((size_t)size_bytes + 1, 1);
  for (int64_t row = 0; row < scene->rows; row++) {
    pit_array view;
    ASSERT_OK(pit_ragged_row(&view, ragged, row));
    ASSERT_EQ(view.shape.at[0], scene->lengths[row]);
    ASSERT_EQ(offsets[row], offset);
    ASSERT_EQ(starts[row] * scene->element_bytes, start_bytes);
    if (!scene->buffers[row].expected) continue;
    ASSERT_EQ((char *)view.data - (char *)ragged->values.data, start_bytes);
    ASSERT_EQ((intptr_t)view.data % alignment_bytes, 0);
    memcpy(expected + start_bytes, scene->buffers[row].expected,
           (size_t)scene->buffers[row].size_bytes);
    offset += scene->lengths[row];
    start_bytes += scene->buffers[row].size_bytes;
    while (start_bytes % alignment_bytes != 0) start_bytes += scene->element_bytes;
  }
  ASSERT_EQ(offsets[scene->rows], offset);
  ASSERT_EQ(ragged->count, offset);
  ASSERT_EQ(size_bytes, start_bytes);
  if (size_bytes > 0) read_bytes(found, ragged->values.data, ragged->values.space, size_bytes);
  ASSERT(memcmp(found, expected, (size_t)size_bytes) == 0);
  free(found);
  free(expected);
}

TEST_SPACES(buffers_go_to_their_rows_and_back) {
  pit_stream stream = new_stream();
  const pit_limit_table usual = pit_limits;
  FOR_CASES (60) {
    scene scene;
    begin_scene(&scene, space, stream);
    pit_limits.staging_piece_bytes =
        one_in(2) ? usual.staging_piece_bytes : random_between(500, 9000);
    char ones[16];
    if (one_in(6)) delay(stream);
    ASSERT_OK(pit_fill(&scene.ragged.values, scene.ragged.values.dtype,
                       memset(ones, 1, sizeof ones), stream));
    ASSERT_OK(
        pit_ragged_upload(&scene.ragged, (const void *const *)scene.pointers, scene.rows, stream));
    for (int64_t row = 0; row < scene.rows; row++)
      if (scene.pointers[row]) random_bytes(scene.pointers[row], scene.buffers[row].size_bytes);
    ASSERT_OK(pit_ragged_download(scene.pointers, scene.rows, &scene.ragged, stream));
    for (int64_t row = 0; row < scene.rows; row++)
      if (scene.pointers[row]) ASSERT_AS_EXPECTED(&scene.buffers[row]);
    ASSERT_OK(pit_sync(stream));
    check_block(&scene);
    for (int64_t row = 0; row < scene.rows; row++)
      if (scene.pointers[row]) watch_end(&scene.buffers[row]);
    ASSERT_OK(pit_ragged_free(&scene.ragged));
  }
  pit_limits = usual;
  end_stream(stream);
}

TEST(accessors_skip_empty_rows_and_padding) {
  static const int64_t offsets[] = {0, 0, 3, 3, 8, 8}, row_of[] = {1, 1, 1, 3, 3, 3, 3, 3};
  pit_ragged ragged;
  pit_f32_ragged view;
  ASSERT_OK(pit_ragged_alloc_offsets(&ragged, PIT_HOST, PIT_F32, offsets, 5,
                                     &(pit_ragged_options){.alignment_bytes = 32}, NULL));
  ASSERT_OK(PIT_BIND_RAGGED(&view, &ragged));
  ASSERT_EQ(PIT_RAGGED_ROWS(view), 5);
  ASSERT_EQ(PIT_RAGGED_COUNT(view), 8);
  for (int row = 0; row < 5; row++)
    ASSERT_EQ(PIT_RAGGED_LENGTH(view, row), offsets[row + 1] - offsets[row]);
  for (int flat = 0; flat < 8; flat++) ASSERT_EQ(PIT_RAGGED_ROW_OF(view, flat), row_of[flat]);
  ASSERT_EQ(PIT_RAGGED_OFFSET(view, 3), 3);
  ASSERT(PIT_RAGGED_ROW(view, 3) == (float *)ragged.values.data + 8);
  ASSERT(&PIT_RAGGED_AT(view, 3, 4) == (float *)ragged.values.data + 12);
  pit_i32_ragged other;
  ASSERT_REFUSED(PIT_BIND_RAGGED(&other, &ragged), PIT_ERROR_DTYPE, "found f32");
  ASSERT_OK(pit_ragged_free(&ragged));
}

#ifndef TEST_CUDA
TEST_EACH(bounds_checks_stop_at_a_bad_index, fault, 3) {
  const int64_t lengths[] = {2, 3};
  pit_ragged ragged;
  pit_f32_ragged view;
  ASSERT_OK(pit_ragged_alloc(&ragged, PIT_HOST, PIT_F32, lengths, 2, NULL, NULL));
  ASSERT_OK(PIT_BIND_RAGGED(&view, &ragged));
  int status = 0;
  pid_t child = fork();
  if (child == 0) {
    close(STDERR_FILENO);
    _exit(fault == 0   ? (int)PIT_RAGGED_AT(view, 0, 2)
          : fault == 1 ? (int)PIT_RAGGED_LENGTH(view, 2)
                       : (int)PIT_RAGGED_ROW_OF(view, 5));
  }
  ASSERT(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
  ASSERT_OK(pit_ragged_free(&ragged));
}
#endif

/* Untouched pages cost nothing. */
TEST(totals_pass_32_bits) {
  const int64_t lengths[] = {INT32_MAX, 0, 7, 2}, last = (int64_t)INT32_MAX + 8;
  pit_ragged ragged;
  pit_u8_ragged view;
  ASSERT_OK(pit_ragged_alloc(&ragged, PIT_HOST, PIT_U8, lengths, 4,
                             &(pit_ragged_options){.skip_zeroing = 1}, NULL));
  ASSERT_OK(PIT_BIND_RAGGED(&view, &ragged));
  ASSERT_EQ(PIT_RAGGED_ROW_OF(view, last), 3);
  ASSERT_EQ(&PIT_RAGGED_AT(view, 3, 1) - view.data, last);
  ASSERT_OK(pit_ragged_free(&ragged));
}

TEST(bad_rows_are_refused) {
  pit_ragged ragged = {.rows = 77};
  const int64_t falling[] = {0, 5, 4}, late[] = {1, 2}, negative[] = {2, -1};
  const int64_t huge[] = {1, INT64_MAX}, many[] = {(int64_t)1 << 44, 1};
  ASSERT_REFUSED(pit_ragged_alloc_offsets(&ragged, PIT_HOST, PIT_F32, falling, 2, NULL, NULL),
                 PIT_ERROR_RANGE,
                 "row 1: expected offsets that never fall, so an end of 5 or more, found 4");
  ASSERT_REFUSED(pit_ragged_alloc_offsets(&ragged, PIT_HOST, PIT_F32, late, 1, NULL, NULL),
                 PIT_ERROR_RANGE, "found 1");
  ASSERT_REFUSED(pit_ragged_alloc(&ragged, PIT_HOST, PIT_F32, negative, 2, NULL, NULL),
                 PIT_ERROR_RANGE, "row 1");
  ASSERT_REFUSED(pit_ragged_alloc(&ragged, PIT_HOST, PIT_F32, huge, 2, NULL, NULL),
                 PIT_ERROR_OVERFLOW, "row 1");
  ASSERT_REFUSED(pit_ragged_alloc(&ragged, PIT_HOST, PIT_F32, many, 2, NULL, NULL),
                 PIT_ERROR_OVERFLOW, "row 1");
  ASSERT_REFUSED(pit_ragged_alloc(&ragged, PIT_HOST, PIT_F32, late, -1, NULL, NULL),
                 PIT_ERROR_SHAPE, "found -1");
  ASSERT_REFUSED(pit_ragged_alloc(&ragged, PIT_HOST, PIT_F32, late, INT64_MAX, NULL, NULL),
                 PIT_ERROR_OVERFLOW, "rows");
  ASSERT_REFUSED(pit_ragged_alloc(&ragged, PIT_HOST, PIT_F32, NULL, 2, NULL, NULL),
                 PIT_ERROR_ARGUMENT, "lengths");
  ASSERT_REFUSED(pit_ragged_alloc(&ragged, PIT_HOST, 0, late, 2, NULL, NULL), PIT_ERROR_DTYPE, "");
  ASSERT(pit_ragged_alloc(&ragged, PIT_HOST, PIT_F32, late, 2,
                          &(pit_ragged_options){.alignment_bytes = 24}, NULL) != PIT_OK);
  ASSERT_EQ(ragged.rows, 77);
}

TEST_SPACES(bad_buffers_and_stale_arrays_change_nothing) {
  const int64_t lengths[] = {2, 2};
  const float ones[] = {1, 1};
  pit_ragged ragged;
  pit_array row;
  ASSERT_OK(pit_ragged_alloc(&ragged, space, PIT_F32, lengths, 2, NULL, NULL));
  const void *missing[] = {ones, NULL}, *inside[] = {ones, ragged.values.data};
  ASSERT_REFUSED(pit_ragged_upload(&ragged, missing, 2, NULL), PIT_ERROR_ARGUMENT, "row 1");
  ASSERT_REFUSED(pit_ragged_upload(&ragged, inside, 2, NULL), PIT_ERROR_OVERLAP, "row 1");
  ASSERT_REFUSED(pit_ragged_upload(&ragged, missing, 1, NULL), PIT_ERROR_SHAPE,
                 "expected 2 buffers");
  ASSERT_REFUSED(pit_ragged_row(&row, &ragged, 2), PIT_ERROR_RANGE, "[0, 2), found 2");
  ASSERT_REFUSED(pit_ragged_row(&row, &ragged, -1), PIT_ERROR_RANGE, "found -1");
  ASSERT_OK(pit_sync(NULL));
  ASSERT(value_at(&ragged.values, PIT_DIMS(0)) == 0);
  pit_ragged stale = ragged;
  ASSERT_OK(pit_ragged_free(&ragged));
  ASSERT_OK(pit_ragged_free(&ragged));
  ASSERT_REFUSED(pit_ragged_row(&row, &stale, 0), PIT_ERROR_OWNERSHIP, "");
  ASSERT_REFUSED(pit_ragged_free(&stale), PIT_ERROR_OWNERSHIP, "");
}

#ifdef TEST_CUDA
TEST(ragged_transfers_refuse_capture) {
  const int64_t length = 1;
  float value = 1;
  void *buffer = &value;
  pit_stream stream = new_stream();
  pit_ragged ragged, other;
  ASSERT_OK(pit_ragged_alloc(&ragged, PIT_DEVICE, PIT_F32, &length, 1, NULL, stream));
  begin_capture(stream);
  ASSERT_REFUSED(pit_ragged_alloc(&other, PIT_DEVICE, PIT_F32, &length, 1, NULL, stream),
                 PIT_ERROR_CAPTURE, "");
  ASSERT_REFUSED(pit_ragged_upload(&ragged, (const void *const *)&buffer, 1, stream),
                 PIT_ERROR_CAPTURE, "");
  ASSERT_REFUSED(pit_ragged_download(&buffer, 1, &ragged, stream), PIT_ERROR_CAPTURE, "");
  replay_capture(stream, 1);
  ASSERT_OK(pit_ragged_free(&ragged));
  end_stream(stream);
}
#endif

#ifdef PIT_DOUBLE
/* A chunk that stayed leased would keep its pinned memory through pit_trim. */
TEST_EACH(a_failing_call_leaks_nothing, passing_calls, 70) {
  const int64_t length = 700;
  float values[700] = {0};
  void *buffer = values;
  pit_ragged ragged = {0};
  pit_limits.staging_piece_bytes = 1000;
  double_fail("cuda", passing_calls, 1);
  if (pit_ragged_alloc(&ragged, PIT_DEVICE, PIT_F32, &length, 1, NULL, NULL) == PIT_OK &&
      pit_ragged_upload(&ragged, (const void *const *)&buffer, 1, NULL) == PIT_OK)
    pit_ragged_download(&buffer, 1, &ragged, NULL);
  double_stop_failing();
  ASSERT_OK(pit_ragged_free(&ragged));
  ASSERT_OK(pit_trim());
  ASSERT_EQ(double_count().live_bytes[DOUBLE_DEVICE], 0);
  ASSERT_EQ(double_count().live_bytes[DOUBLE_PINNED], 0);
}
#endif
