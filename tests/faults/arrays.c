/* Tours of allocation, views, and questions about an array. */
#include "tour.h"

#include <ndpitch/index/named.h>

static void take_views(const pit_array *array) {
  pit_array view = {0};
  MAKE(view, pit_with_halo(&view, array));
  MAKE(view, pit_interior(&view, &view, PIT_DIMS(1, 1)));
  MAKE(view, pit_box(&view, &view, PIT_DIMS(1, 0), PIT_DIMS(4, 40)));
  MAKE(view, pit_slice(&view, &view, 1, 2, 40, 2));
  MAKE(view, pit_permute(&view, &view, PIT_DIMS(1, 0)));
  MAKE(view, pit_flip(&view, &view, 1));
  MAKE(view, pit_select(&view, &view, 0, 5));
  MAKE(view, pit_reshape(&view, &view, PIT_DIMS(3, 1)));
  MAKE(view, pit_broadcast(&view, &view, PIT_DIMS(3, 2)));
  MAKE(view, pit_reinterpret(&view, &view, PIT_I32));
  MAKE(view, pit_member(&view, &view, 0, PIT_F32));
  MAKE(view, pit_read_only(&view, &view));
  ASSERT(view.data == naive_address(array, &PIT_DIMS(3, 12)));
}

static void wrap_again(const pit_array *array, const pit_alloc_options *options) {
  pit_array view = {0};
  pit_layout layout = {0};
  pit_pitched_geometry geometry = {0};
  int64_t pitch_bytes = 0;
  char *data = array->data;
  MAKE(view, pit_wrap(&view, data, array->space, PIT_F32, array->shape, array->stride_bytes));
  MAKE(view, pit_wrap_const(&view, data, array->space, PIT_F32, PIT_DIMS(9), NULL));
  MAKE(pitch_bytes, pit_pitch_bytes(&pitch_bytes, array));
  MAKE(view, pit_wrap_pitched(&view, data, array->space, PIT_F32, array->shape, pitch_bytes));
  MAKE(geometry, pit_to_pitched(&geometry, &view));
  MAKE(view, pit_from_pitched(&view, data, array->space, PIT_F32, &geometry));
  MAKE(layout, pit_layout_of(&layout, array->space, PIT_F32, array->shape, options));
  MAKE(view, pit_wrap_layout(&view, data - layout.offset_bytes, &layout));
  ASSERT(view.data == data && view.stride_bytes[0] == pitch_bytes);
}

static void ask_about(const pit_array *array) {
  char text[PIT_TEXT_BYTES];
  int64_t number = 0;
  pit_dims extents = {0};
  pit_allocation allocation = {0};
  MAKE(number, pit_pitch_elements(&number, array));
  MAKE(number, pit_blas_lda(&number, NULL, array));
  MAKE(extents, pit_fft_embed(&extents, array));
  ASSERT(extents.at[1] == number && pit_count(array) == 200);
  CALL(pit_describe(text, sizeof text, array));
  ASSERT(strstr(text, pit_dtype_name(PIT_F32)) && strstr(text, pit_space_name(array->space)));
  CALL(pit_set_label(array, "density"));
  MAKE(allocation, pit_allocation_of(&allocation, array));
  ASSERT(pit_padding_bytes(&allocation.layout) > 0 && pit_live_arrays(NULL, 0) > 0);
  CALL(pit_describe_offset(text, sizeof text, &allocation.layout, 0));
  CALL(pit_describe_address(text, sizeof text, array->data));
  ASSERT(strstr(text, "density"));
  FILE *nowhere = fopen("/dev/null", "w");
  ASSERT(nowhere);
  CALL(pit_report_arrays(nowhere));
  fclose(nowhere);
}

static void bind_views(const pit_array *array) {
  pit_f32_2d view = {0};
  pit_f32_strided_2d strided = {0};
  pit_f32_lines lines = {0};
  pit_loop2 cells = {0};
  pit_sweep sweep = {0};
  pit_dims vectors = {0};
  MAKE(view, PIT_BIND(&view, array));
  MAKE(strided, PIT_BIND(&strided, array));
  MAKE(vectors, pit_vector_shape("pit_vector_shape", &vectors, array));
  ASSERT_REFUSED(pit_loop2_over(&cells, PIT_DIMS(1)), PIT_ERROR_SHAPE, "rank");
  CALL(pit_loop2_over(&cells, array->shape));
  PIT_FOR2 (cells, y, x)
    ASSERT((char *)&PIT_AT(view, y, x) == naive_address(array, &PIT_DIMS(y, x)));
  MAKE(sweep, pit_sweep_along(&sweep, array, 0));
  MAKE(sweep, PIT_BIND_LINES(&lines, &sweep, array));
}

TOUR(arrays, ORDINARY) {
  const pit_alloc_options options = {
      .halo = PIT_DIMS(1, 1), .alignment_bytes = 64, .poison_padding = 1};
  pit_array array = {0};
  MAKE(array, pit_alloc(&array, at->space, PIT_F32, PIT_DIMS(5, 40), &options));
  ASSERT(value_at(&array, PIT_DIMS(5, 40)) == 0);
  take_views(&array);
  wrap_again(&array, &options);
  ask_about(&array);
  bind_views(&array);
  CALL(pit_check_padding(&array, at->stream));
  RELEASE(pit_free(&array));
}

TOUR(named_axes, ORDINARY) {
  static const pit_named_axes axes = {2, {{"x", 0, 1, 0, 1, 1}, {"y", 0, 0, 0, 0, 0}}};
  pit_array array = {0}, view = {0};
  pit_dims start, stop;
  MAKE(array,
       pit_named_alloc("pit_named_alloc", &axes, &array, at->space, PIT_F32, (int64_t[]){128, 3}));
  MAKE(view, pit_named_arrange("pit_named_arrange", &axes, &view, &array));
  CALL(pit_named_box("pit_named_box", &axes, &start, &stop, &array));
  ASSERT(view.shape.at[1] == 128 && stop.at[1] == 129);
  ASSERT(value_at(&array, PIT_DIMS(127, 2)) == 0);
  RELEASE(pit_free(&array));
  pit_discard(&array);
}

TOUR(pooled_arrays, NEEDS_GPU) {
  sample result = new_sample(at->space, PIT_F32, PIT_DIMS(4, 30), NULL);
  pit_array pooled = {0};
  MAKE(pooled, pit_alloc_async(&pooled, PIT_F32, result.array.shape, NULL, at->stream));
  WRITE(&result.array, pit_copy(&result.array, &pooled, at->stream));
  CALL(pit_trim());
  CALL(pit_sync(at->stream));
  pit_array twin = expected_view(&result.memory, &result.array);
  naive_fill(&twin, PIT_I32, &(int32_t){0});
  ASSERT_AS_EXPECTED(&result.memory);
  RELEASE(pit_free_async(&pooled, at->stream));
  release_sample(&result);
}

TOUR(tensor_maps, NEEDS_GPU) {
  _Alignas(128) char map[128] = {0};
  int major;
  ASSERT_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  if (major < 9 || CUDART_VERSION < 12050 || at->space != PIT_DEVICE) return;
  pit_array array = allocated(PIT_DEVICE, PIT_F32, PIT_DIMS(8, 128), NULL);
  MAKE(map, pit_tensor_map((struct CUtensorMap_st *)map, &array, PIT_DIMS(4, 16), NULL));
  ASSERT(memcmp(map, (char[sizeof map]){0}, sizeof map) != 0);
  RELEASE(pit_free(&array));
}
