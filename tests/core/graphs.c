/* Device operations are captured and replayed; others are refused and leave the capture intact. */
#include "common.h"

#include <pthread.h>

static pit_stream begin_capture(void) {
  pit_stream stream = new_stream();
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  return stream;
}

static cudaGraphExec_t end_capture(pit_stream stream) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  ASSERT_CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  ASSERT_CUDA(cudaGraphDestroy(graph));
  return executable;
}

static void replay(cudaGraphExec_t executable, pit_stream stream) {
  ASSERT_CUDA(cudaGraphLaunch(executable, stream));
  ASSERT_OK(pit_sync(stream));
}

static void end_graph(cudaGraphExec_t executable, pit_stream stream) {
  ASSERT_CUDA(cudaGraphExecDestroy(executable));
  end_stream(stream);
}

static bool on_gpu(pit_space space) { return space == PIT_DEVICE || space == PIT_MANAGED; }

static bool can_be_captured(pit_space to, pit_space from) {
  return to != PIT_HOST && from != PIT_HOST && (on_gpu(to) || on_gpu(from));
}

static void capture_copy(const trial *copy, pit_stream stream) {
  if (one_in(2)) {
    ASSERT_OK(pit_copy(&copy->dst, &copy->src, stream));
    return;
  }
  pit_plan *plan;
  ASSERT_OK(pit_plan_create(&plan, &copy->dst, &copy->src, 1));
  ASSERT_OK(pit_plan_run(plan, stream));
  pit_plan_destroy(plan);
}

static void check_replay(pit_space to, pit_space from) {
  randomise_limits();
  trial copy =
      random_trial(to, from, one_in(2) ? PIT_F32 : PIT_F64, PIT_F32, random_shape(3, 4000));
  pit_array reversed = flipped(copy.dst, 1);
  note_copy(&copy.dst, &copy.src);
  pit_stream stream = begin_capture();
  capture_copy(&copy, stream);
  if (on_gpu(to)) ASSERT_OK(pit_copy(&reversed, &copy.dst, stream));
  cudaGraphExec_t executable = end_capture(stream);
  ASSERT_OK(pit_trim());
  ASSERT_AS_EXPECTED(&copy.to);
  for (int run = 0; run < 2; run++) {
    poison(&copy.from);
    expect_trial(&copy);
    if (on_gpu(to)) expect_copy(&copy.to, &reversed, &copy.to, &copy.dst);
    replay(executable, stream);
    ASSERT_AS_EXPECTED(&copy.to);
  }
  end_graph(executable, stream);
  end_trial(&copy);
}

static void check_refusal(pit_space to, pit_space from) {
  trial fine = dense_trial(PIT_DEVICE, PIT_DEVICE, PIT_F32, PIT_DIMS(40));
  trial copy = dense_trial(to, from, PIT_F32, PIT_DIMS(40));
  pit_array dst[] = {fine.dst, copy.dst}, src[] = {fine.src, copy.src};
  pit_stream stream = begin_capture();
  ASSERT_REFUSED(pit_copy(&copy.dst, &copy.src, stream), PIT_ERROR_CAPTURE, "graph");
  ASSERT_REFUSED(pit_copy_many(dst, src, 2, stream), PIT_ERROR_CAPTURE, "graph");
  cudaGraphExec_t executable = end_capture(stream);
  replay(executable, stream);
  end_graph(executable, stream);
  end_trial(&fine);
  end_trial(&copy);
}

TEST_PAIRS(a_copy_is_replayed_or_refused) {
  if (can_be_captured(TO, FROM)) {
    FOR_CASES (6) check_replay(TO, FROM);
  } else if (TO != PIT_HOST || FROM != PIT_HOST) {
    check_refusal(TO, FROM);
  }
}

TEST(a_graph_keeps_the_value_of_a_fill) {
  static const int sizes[] = {1, 4, 12, 300, 5000};
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    watched memory, value = watch_new(PIT_HOST, sizes[i]);
    pit_array dst = random_view(&memory, PIT_DEVICE, PIT_OPAQUE(sizes[i]), PIT_DIMS(5, 9));
    pit_array twin = expected_view(&memory, &dst);
    naive_fill(&twin, dst.dtype, value.data);
    pit_stream stream = begin_capture();
    ASSERT_OK(pit_fill(&dst, dst.dtype, value.data, stream));
    cudaGraphExec_t executable = end_capture(stream);
    poison(&value);
    replay(executable, stream);
    ASSERT_AS_EXPECTED(&memory);
    end_graph(executable, stream);
    watch_end(&value);
    watch_end(&memory);
  }
}

TEST(a_graph_may_allocate_and_free) {
  trial copy = random_trial(PIT_DEVICE, PIT_DEVICE, PIT_F32, PIT_F32, PIT_DIMS(20, 130));
  pit_array pooled;
  pit_stream stream = begin_capture();
  ASSERT_OK(pit_alloc_async(&pooled, PIT_F32, copy.src.shape, NULL, stream));
  ASSERT_OK(pit_copy(&pooled, &copy.src, stream));
  ASSERT_OK(pit_copy(&copy.dst, &pooled, stream));
  ASSERT_OK(pit_free_async(&pooled, stream));
  cudaGraphExec_t executable = end_capture(stream);
  for (int run = 0; run < 2; run++) {
    poison(&copy.from);
    expect_trial(&copy);
    replay(executable, stream);
  }
  end_graph(executable, stream);
  end_trial(&copy);
}

/* CUDA cannot put the release of memory from outside a graph into the graph. */
TEST_EACH(a_release_that_cannot_be_captured_keeps_the_array, pooled, 2) {
  pit_array array;
  ASSERT_OK(pooled ? pit_alloc_async(&array, PIT_F32, PIT_DIMS(9), NULL, NULL)
                   : pit_alloc(&array, PIT_DEVICE, PIT_F32, PIT_DIMS(9), NULL));
  pit_stream stream = begin_capture();
  pit_status status = pit_free_async(&array, stream);
  end_graph(end_capture(stream), stream);
  ASSERT(status != PIT_OK);
  ASSERT_EQ(pit_count(&array), 9);
  ASSERT_OK(pit_free(&array));
}

TEST_EACH(freeing_spares_the_capture_of_a_blocking_stream, kind, 3) {
  pit_array array = allocated(PIT_PINNED + kind, PIT_F32, PIT_DIMS(9), NULL),
            view = flipped(array, 0);
  pit_array later = allocated(PIT_DEVICE, PIT_F32, PIT_DIMS(9), NULL);
  pit_stream stream;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ASSERT_REFUSED(pit_free(&array), PIT_ERROR_CAPTURE, "being captured");
  ASSERT_REFUSED(pit_trim(), PIT_ERROR_CAPTURE, "being captured");
  pit_discard(&array);
  ASSERT_CUDA(cudaPeekAtLastError());
  end_graph(end_capture(stream), stream);
  ASSERT(!array.data);
  ASSERT_OK(pit_flip(&view, &view, 0));
  pit_discard(&later);
  ASSERT_REFUSED(pit_flip(&view, &view, 0), PIT_ERROR_OWNERSHIP, "freed");
}

typedef struct {
  trial copy;
  pit_stream stream;
  pit_status status;
} bystander;

static void *upload_and_wait(void *argument) {
  bystander *job = argument;
  job->status = pit_copy(&job->copy.dst, &job->copy.src, job->stream);
  if (job->status == PIT_OK) job->status = pit_sync(job->stream);
  return NULL;
}

TEST(a_transfer_does_not_spoil_another_threads_capture) {
  lower_limits();
  ASSERT_OK(pit_trim());
  bystander job = {random_trial(PIT_DEVICE, PIT_HOST, PIT_F64, PIT_F32, PIT_DIMS(90, 130)),
                   new_stream(), PIT_OK};
  expect_trial(&job.copy);
  pit_stream stream = begin_capture();
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, NULL, upload_and_wait, &job), 0);
  ASSERT_EQ(pthread_join(thread, NULL), 0);
  end_graph(end_capture(stream), stream);
  ASSERT_EQ(job.status, PIT_OK);
  end_stream(job.stream);
  end_trial(&job.copy);
}
