#include "common.h"

#include <time.h>

void randomise_limits(void) {
  restore_limits();
  if (one_in(8)) return;
  if (!one_in(4)) pit_limits.tile_bytes = 0;
  if (one_in(6)) pit_limits.launch_slots = random_between(500, 5000);
  if (one_in(3)) pit_limits.batch_bytes = random_between(0, 4000);
  if (one_in(2)) pit_limits.scratch_piece_bytes = random_between(1000, 30000);
  if (one_in(2)) pit_limits.staging_piece_bytes = random_between(2000, 60000);
  if (one_in(2)) pit_limits.unstaged_bytes = 0;
}

pit_dtype random_plain_dtype(void) {
  static const pit_dtype dtypes[] = {PIT_U8,         PIT_BOOL,      PIT_F16, PIT_OPAQUE(3),
                                     PIT_F32,        PIT_I32,       PIT_F64, PIT_OPAQUE(12),
                                     PIT_OPAQUE(48), PIT_OPAQUE(6), PIT_C128};
  return one_in(20) ? PIT_OPAQUE(1) + 256 * (pit_dtype)random_between(0, 1500) : RANDOM_OF(dtypes);
}

pit_dtype random_source_dtype(pit_dtype to) {
  if (PIT_DTYPE_KIND(to) == PIT_KIND_OPAQUE) return to;
  for (;;) {
    pit_dtype from = one_in(3) ? PIT_F32 : RANDOM_OF(numeric_dtypes);
    if (naive_converts(to, from)) return from;
  }
}

int random_rank(void) {
  return (int)(one_in(4) ? random_between(0, PIT_MAX_RANK) : random_between(1, 4));
}

pit_stream new_stream(void) {
  pit_stream stream = NULL;
#ifdef TEST_CUDA
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
#endif
  return stream;
}

void end_stream(pit_stream stream) {
  ASSERT_OK(pit_sync(stream));
#ifdef TEST_CUDA
  ASSERT_CUDA(cudaStreamDestroy(stream));
#endif
}

#ifdef TEST_GPU
static void pause_briefly(void *unused) {
  (void)unused;
  nanosleep(&(struct timespec){.tv_nsec = 4000000}, NULL);
}

void delay(pit_stream stream) { ASSERT_CUDA(cudaLaunchHostFunc(stream, pause_briefly, NULL)); }
#else
/* The double's streams are always late. */
void delay(pit_stream stream) { (void)stream; }
#endif

pit_array dense_view(watched *memory, pit_space space, pit_dtype dtype, pit_dims shape) {
  pit_array view;
  *memory = watch_new(space, naive_count(shape) * PIT_DTYPE_BYTES(dtype));
  ASSERT_OK(pit_wrap(&view, memory->data, space, dtype, shape, NULL));
  return view;
}

pit_array allocated(pit_space space, pit_dtype dtype, pit_dims shape,
                    const pit_alloc_options *options) {
  pit_array array;
  ASSERT_OK(pit_alloc(&array, space, dtype, shape, options));
  return array;
}

pit_array sliced(pit_array array, int axis, int64_t start, int64_t stop, int64_t step) {
  pit_array view;
  ASSERT_OK(pit_slice(&view, &array, axis, start, stop, step));
  return view;
}

pit_array selected(pit_array array, int axis, int64_t index) {
  pit_array view;
  ASSERT_OK(pit_select(&view, &array, axis, index));
  return view;
}

pit_array flipped(pit_array array, int axis) {
  pit_array view;
  ASSERT_OK(pit_flip(&view, &array, axis));
  return view;
}

pit_array transposed(pit_array array) {
  pit_array view;
  pit_dims axes = {array.shape.rank, {0}};
  for (int axis = 0; axis < axes.rank; axis++) axes.at[axis] = axes.rank - 1 - axis;
  ASSERT_OK(pit_permute(&view, &array, axes));
  return view;
}

trial dense_trial(pit_space to, pit_space from, pit_dtype dtype, pit_dims shape) {
  trial copy;
  copy.dst = dense_view(&copy.to, to, dtype, shape);
  copy.src = dense_view(&copy.from, from, dtype, shape);
  return copy;
}

trial random_trial(pit_space to, pit_space from, pit_dtype to_dtype, pit_dtype from_dtype,
                   pit_dims shape) {
  trial copy;
  copy.dst = random_view(&copy.to, to, to_dtype, shape);
  copy.src = random_view(&copy.from, from, from_dtype, shape);
  return copy;
}

void expect_trial(const trial *copy) {
  expect_copy(&copy->to, &copy->dst, &copy->from, &copy->src);
}

void end_trial(trial *copy) {
  ASSERT_AS_EXPECTED(&copy->to);
  ASSERT_AS_EXPECTED(&copy->from);
  watch_end(&copy->to);
  watch_end(&copy->from);
}

const char *note_copy(const pit_array *dst, const pit_array *src) {
  static _Thread_local char how[PIT_TEXT_BYTES];
  char to[PIT_TEXT_BYTES], from[PIT_TEXT_BYTES];
  ASSERT_OK(pit_describe(to, sizeof to, dst));
  ASSERT_OK(pit_describe(from, sizeof from, src));
  note("\n  to %p %s\n  from %p %s", dst->data, to, src->data, from);
  ASSERT_OK(pit_explain_copy(how, sizeof how, dst, src));
  note("\n  to %p %s\n  from %p %s\n  %s", dst->data, to, src->data, from, how);
  return how;
}

void check_copy(const watched *to, pit_array dst, const watched *from, pit_array src) {
  note_copy(&dst, &src);
  expect_copy(to, &dst, from, &src);
  ASSERT_OK(pit_copy(&dst, &src, NULL));
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(to);
}

void check_array_copy(const pit_array *dst, pit_array src) {
  watched to = watch_array(dst), from = watch_array(&src);
  poison(&to);
  check_copy(&to, *dst, &from, src);
  watch_end(&to);
  watch_end(&from);
}

void check_fill(const watched *memory, pit_array dst, pit_dtype value_dtype) {
  char text[PIT_TEXT_BYTES];
  ASSERT_OK(pit_describe(text, sizeof text, &dst));
  note("\n  fill %p %s with %s", dst.data, text, pit_dtype_name(value_dtype));
  watched value = watch_new(PIT_HOST, PIT_DTYPE_BYTES(value_dtype));
  if (one_in(5)) memset(value.data, one_in(2) ? 0 : value.data[0], (size_t)value.size_bytes);
  pit_array twin = expected_view(memory, &dst);
  naive_fill(&twin, value_dtype, value.data);
  ASSERT_OK(pit_fill(&dst, value_dtype, value.data, NULL));
  poison(&value);
  ASSERT_OK(pit_sync(NULL));
  ASSERT_AS_EXPECTED(memory);
  watch_end(&value);
}
