/* Operations take effect in their stream's order, however late or early the stream runs. */
#include "common.h"

/* A dense copy small enough to leave to CUDA, a dense one in many pieces, and any other. */
enum { LAYOUTS = 3 };

static trial layout_trial(pit_space to, pit_space from, int layout) {
  lower_limits();
  if (layout == 2) return random_trial(to, from, PIT_F64, PIT_F32, PIT_DIMS(37, 5, 41));
  return dense_trial(to, from, PIT_F32, layout == 0 ? PIT_DIMS(50) : PIT_DIMS(9000));
}

/* The source gets its values from earlier work, and later work overwrites it. */
static void check_order(pit_space to, pit_space from, int layout, pit_stream stream) {
  trial copy = layout_trial(to, from, layout);
  watched earlier_memory, later_memory;
  pit_array earlier = dense_view(&earlier_memory, PIT_DEVICE, copy.src.dtype, copy.src.shape);
  pit_array later = dense_view(&later_memory, PIT_DEVICE, copy.dst.dtype, copy.dst.shape);
  pit_array src_twin = expected_view(&copy.from, &copy.src);
  expect_copy(&copy.from, &copy.src, &earlier_memory, &earlier);
  expect_trial(&copy);
  expect_copy(&later_memory, &later, &copy.to, &copy.dst);
  naive_fill(&src_twin, PIT_I32, &(int32_t){7});
  note_copy(&copy.dst, &copy.src);

  delay(stream);
  ASSERT_OK(pit_copy(&copy.src, &earlier, stream));
  ASSERT_OK(pit_copy(&copy.dst, &copy.src, stream));
  ASSERT_OK(pit_fill(&copy.src, PIT_I32, &(int32_t){7}, stream));
  ASSERT_OK(pit_copy(&later, &copy.dst, stream));
  ASSERT_OK(pit_sync(stream));
  ASSERT_AS_EXPECTED(&later_memory);
  end_trial(&copy);
  watch_end(&earlier_memory);
  watch_end(&later_memory);
}

TEST_PAIRS(operations_keep_their_order_in_every_kind_of_stream) {
  pit_stream streams[] = {new_stream(), NULL, cudaStreamPerThread};
  for (int layout = 0; layout < LAYOUTS; layout++)
    check_order(TO, FROM, layout, streams[(layout + pair) % COUNT_OF(streams)]);
#ifdef PIT_DOUBLE
  double_settings.eager = true;
  for (int layout = 0; layout < LAYOUTS; layout++) check_order(TO, FROM, layout, streams[0]);
#endif
  end_stream(streams[0]);
}

/* Pinned and managed memory that is called PIT_HOST has the same promises. */
static const pit_space cpu_spaces[] = {PIT_HOST, PIT_PINNED, PIT_MANAGED};

TEST_SPACES(a_host_source_may_be_overwritten_on_return) {
  pit_stream stream = new_stream();
  for (int variant = 0; variant < LAYOUTS * COUNT_OF(cpu_spaces); variant++) {
    trial copy = layout_trial(space, cpu_spaces[variant / LAYOUTS], variant % LAYOUTS);
    copy.src.space = PIT_HOST;
    expect_trial(&copy);
    delay(stream);
    ASSERT_OK(pit_copy(&copy.dst, &copy.src, stream));
    poison(&copy.from);
    ASSERT_OK(pit_sync(stream));
    end_trial(&copy);
  }
  end_stream(stream);
}

TEST_SPACES(a_host_destination_is_complete_on_return) {
  pit_stream stream = new_stream();
  for (int variant = 0; variant < LAYOUTS * COUNT_OF(cpu_spaces); variant++) {
    trial copy = layout_trial(cpu_spaces[variant / LAYOUTS], space, variant % LAYOUTS);
    copy.dst.space = PIT_HOST;
    expect_trial(&copy);
    delay(stream);
    ASSERT_OK(pit_copy(&copy.dst, &copy.src, stream));
    end_trial(&copy);
  }
  end_stream(stream);
}

TEST(streams_do_not_disturb_each_others_staging_and_scratch) {
  enum { STREAMS = 5, COPIES = 40 };
  static trial copies[COPIES];
  pit_stream streams[STREAMS];
  for (int i = 0; i < STREAMS; i++) streams[i] = new_stream();
  for (int i = 0; i < COPIES; i++) copies[i] = layout_trial(PIT_DEVICE, PIT_HOST, 2);
  for (int i = 0; i < STREAMS; i++) delay(streams[i]);
  for (int i = 0; i < COPIES; i++) {
    pit_array reversed = flipped(copies[i].dst, 0);
    expect_trial(&copies[i]);
    expect_copy(&copies[i].to, &reversed, &copies[i].to, &copies[i].dst);
    ASSERT_OK(pit_copy(&copies[i].dst, &copies[i].src, streams[i % STREAMS]));
    ASSERT_OK(pit_copy(&reversed, &copies[i].dst, streams[i % STREAMS]));
  }
  ASSERT_OK(pit_trim());
  for (int i = STREAMS - 1; i >= 0; i--) end_stream(streams[i]);
  for (int i = 0; i < COPIES; i++) end_trial(&copies[i]);
}

TEST_SPACES(an_array_may_be_freed_with_work_in_flight) {
  pit_stream stream = new_stream();
  watched to;
  pit_array src = iota(space, PIT_I32, PIT_DIMS(30, 50), NULL);
  pit_array dst = dense_view(&to, PIT_DEVICE, PIT_I32, src.shape);
  watched from = watch_array(&src);
  expect_copy(&to, &dst, &from, &src);
  delay(stream);
  ASSERT_OK(pit_copy(&dst, &src, stream));
  ASSERT_OK(pit_free(&src));
  end_stream(stream);
  ASSERT_AS_EXPECTED(&to);
  watch_end(&to);
  watch_end(&from);
}

TEST_SPACES(new_memory_is_zero_for_every_stream_at_once) {
  pit_stream stream = new_stream();
  watched to;
  pit_array dst = dense_view(&to, PIT_HOST, PIT_I32, PIT_DIMS(30, 50)), src;
  memset(to.expected, 0, (size_t)to.size_bytes);
  delay(NULL);
  ASSERT_OK(pit_alloc(&src, space, PIT_I32, dst.shape, NULL));
  ASSERT_OK(pit_copy(&dst, &src, stream));
  ASSERT_AS_EXPECTED(&to);
  end_stream(stream);
  ASSERT_OK(pit_free(&src));
  watch_end(&to);
}

TEST(pooled_arrays_live_in_their_streams_order) {
  pit_stream stream = new_stream();
  FOR_CASES (10) {
    trial copy = layout_trial(PIT_DEVICE, PIT_DEVICE, 2);
    pit_alloc_options options = {.halo = PIT_DIMS(1, 0, 2), .order = random_permutation(3)};
    pit_array pooled, ghosts, dst_face = selected(copy.dst, 0, 0);
    pit_array face_twin = expected_view(&copy.to, &dst_face);
    expect_trial(&copy);
    naive_fill(&face_twin, PIT_F32, &(float){0});
    delay(stream);
    ASSERT_OK(pit_alloc_async(&pooled, PIT_F32, copy.src.shape, &options, stream));
    ASSERT_OK(pit_copy(&pooled, &copy.src, stream));
    ASSERT_OK(pit_copy(&copy.dst, &pooled, stream));
    ghosts = selected(pooled, 0, -1);
    ASSERT_OK(pit_copy(&dst_face, &ghosts, stream));
    ASSERT_OK(one_in(3) ? pit_free(&pooled) : pit_free_async(&pooled, stream));
    ASSERT_REFUSED(pit_copy(&dst_face, &ghosts, stream), PIT_ERROR_OWNERSHIP, "freed");
    ASSERT_OK(pit_sync(stream));
    end_trial(&copy);
  }
  end_stream(stream);
}

TEST(the_callers_cuda_error_is_left_as_found) {
  pit_array huge;
  ASSERT_REFUSED(pit_alloc(&huge, PIT_DEVICE, PIT_U8, PIT_DIMS((int64_t)1 << 44), NULL),
                 PIT_ERROR_MEMORY, "pit_alloc");
  ASSERT_CUDA(cudaPeekAtLastError());

  trial copy = layout_trial(PIT_DEVICE, PIT_HOST, 2);
  ASSERT_EQ(cudaSetDevice(999), cudaErrorInvalidDevice);
  check_copy(&copy.to, copy.dst, &copy.from, copy.src);
  check_copy(&copy.from, copy.src, &copy.to, copy.dst);
  ASSERT_OK(pit_trim());
  ASSERT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  end_trial(&copy);
}

TEST(the_library_works_after_a_device_reset) {
  for (int life = 0; life < 2; life++) {
    pit_array pooled, lost = iota(PIT_DEVICE, PIT_F32, PIT_DIMS(5), NULL);
    check_order(PIT_DEVICE, PIT_HOST, 2, NULL);
    ASSERT_OK(pit_alloc_async(&pooled, PIT_F32, PIT_DIMS(100), NULL, NULL));
    ASSERT_OK(pit_free_async(&pooled, NULL));
    if (life == 0) ASSERT_CUDA(cudaDeviceReset());
    ASSERT_OK(pit_free(&lost));
  }
  ASSERT_OK(pit_trim());
}
