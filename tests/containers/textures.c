#include "capture.h"

TEST(shapes_and_types_that_are_no_texels_are_refused) {
  pit_cuda_array array = {0};
  ASSERT_REFUSED(pit_cuda_array_alloc(&array, PIT_ARRAY_2D, PIT_F64, PIT_DIMS(2, 2)),
                 PIT_ERROR_DTYPE, "found f64");
  ASSERT_REFUSED(pit_cuda_array_alloc(&array, PIT_ARRAY_2D, PIT_U8, PIT_DIMS(2, 2, 3)),
                 PIT_ERROR_SHAPE, "channels, found 3");
  ASSERT_REFUSED(pit_cuda_array_alloc(&array, PIT_ARRAY_3D, PIT_U8, PIT_DIMS(2, 2)),
                 PIT_ERROR_SHAPE, "found rank 2");
  ASSERT_REFUSED(pit_cuda_array_alloc(&array, PIT_ARRAY_3D, PIT_U8, PIT_DIMS(0, 2, 2)),
                 PIT_ERROR_SHAPE, "empty");
  ASSERT_REFUSED(pit_cuda_array_alloc(&array, 0, PIT_U8, PIT_DIMS(2, 2)), PIT_ERROR_ARGUMENT,
                 "form");
  ASSERT_REFUSED(pit_cuda_array_alloc(&array, PIT_ARRAY_LAYERED, PIT_U8, PIT_DIMS(1 << 20, 2, 2)),
                 pit_device_count() > 0 ? PIT_ERROR_OVERFLOW : PIT_ERROR_NO_DEVICE, "GPU");
  ASSERT(!array.handle);
  ASSERT_OK(pit_cuda_array_free(&array));
}

#ifdef TEST_CUDA
/* `*texels` watches what the array should hold, dense. */
static pit_cuda_array random_cuda_array(watched *texels, pit_array *dense) {
  static const pit_dtype dtypes[] = {PIT_U8, PIT_I8, PIT_U16, PIT_I32, PIT_F16, PIT_F32};
  pit_cuda_array_form form = (pit_cuda_array_form)random_between(PIT_ARRAY_2D, PIT_ARRAY_LAYERED);
  pit_dims shape = random_shape(form == PIT_ARRAY_2D ? 2 : 3, one_in(2) ? 600 : 60);
  if (naive_count(shape) <= 60) shape.at[shape.rank - 1] = random_between(1, 300);
  if (one_in(2)) shape.at[shape.rank++] = 1 << random_between(0, 2);
  pit_cuda_array array;
  ASSERT_OK(pit_cuda_array_alloc(&array, form, RANDOM_OF(dtypes), shape));
  *texels = watch_new(PIT_HOST, naive_count(shape) * PIT_DTYPE_BYTES(array.dtype));
  ASSERT_OK(pit_wrap(dense, texels->data, PIT_HOST, array.dtype, shape, NULL));
  return array;
}

static void read_with_cuda(void *dense, const pit_cuda_array *array) {
  int y = array->form == PIT_ARRAY_2D ? 0 : 1;
  const int64_t *extents = array->shape.at;
  struct cudaExtent extent = {(size_t)extents[y + 1], (size_t)extents[y],
                              y ? (size_t)extents[0] : 1};
  size_t row_bytes = (size_t)(naive_count(array->shape) * PIT_DTYPE_BYTES(array->dtype)) /
                     extent.height / extent.depth;
  struct cudaMemcpy3DParms copy = {.srcArray = array->handle,
                                   .dstPtr = {dense, row_bytes, row_bytes, extent.height},
                                   .extent = extent,
                                   .kind = cudaMemcpyDeviceToHost};
  ASSERT_CUDA(cudaMemcpy3DAsync(&copy, NULL));
  ASSERT_CUDA(cudaDeviceSynchronize());
}

/* Rows that start at any byte, which one kernel moves. */
static pit_array random_rows(watched *memory, pit_space space, const pit_cuda_array *array) {
  const int x = array->form == PIT_ARRAY_2D ? 1 : 2;
  const int64_t unit_bytes = 1 << 2 * random_between(0, 2),
                offset = unit_bytes * random_between(0, 31);
  int64_t strides[PIT_MAX_RANK], span = PIT_DTYPE_BYTES(array->dtype);
  for (int axis = array->shape.rank - 1; axis >= 0; axis--) {
    strides[axis] = span + (axis < x ? unit_bytes * random_between(0, 9) : 0);
    span += (array->shape.at[axis] - 1) * strides[axis];
  }
  *memory = watch_new(space, offset + span);
  pit_array rows;
  ASSERT_OK(pit_wrap(&rows, memory->data + offset, space, array->dtype, array->shape, strides));
  return rows;
}

static pit_array random_side(watched *memory, pit_space space, const pit_cuda_array *array,
                             pit_dtype other) {
  if (one_in(2)) return random_rows(memory, space, array);
  return random_view(memory, space, one_in(2) ? other : array->dtype, array->shape);
}

TEST_SPACES(cuda_arrays_take_and_give_any_view) {
  pit_stream stream = new_stream();
  const pit_limit_table usual = pit_limits;
  FOR_CASES (150) {
    watched texels, from, to;
    pit_array dense;
    pit_cuda_array array = random_cuda_array(&texels, &dense);
    pit_limits.scratch_piece_bytes = one_in(2) ? usual.scratch_piece_bytes : 256;
    pit_array src = random_side(&from, space, &array, PIT_F64);
    pit_array dst = random_side(&to, space, &array, PIT_I16);
    ASSERT_OK(pit_copy_to_cuda_array(&array, &src, stream));
    ASSERT_OK(pit_copy_from_cuda_array(&dst, &array, stream));
    ASSERT_OK(pit_sync(stream));
    read_with_cuda(texels.data, &array);
    expect_copy(&texels, &dense, &from, &src);
    expect_copy(&to, &dst, &texels, &dense);
    ASSERT_AS_EXPECTED(&texels);
    ASSERT_AS_EXPECTED(&to);
    ASSERT_OK(pit_cuda_array_free(&array));
    watch_end(&texels);
    watch_end(&from);
    watch_end(&to);
  }
  pit_limits = usual;
  end_stream(stream);
}

TEST(a_new_cuda_array_holds_zeros) {
  FOR_CASES (30) {
    watched texels;
    pit_array dense;
    pit_cuda_array array = random_cuda_array(&texels, &dense);
    const pit_cuda_array_form form = array.form;
    ASSERT_OK(pit_copy_to_cuda_array(&array, &dense, NULL)); /* for the next to inherit */
    ASSERT_OK(pit_cuda_array_free(&array));
    ASSERT_OK(pit_cuda_array_alloc(&array, form, dense.dtype, dense.shape));
    read_with_cuda(texels.data, &array);
    int64_t others = 0;
    for (int64_t byte = 0; byte < naive_count(dense.shape) * PIT_DTYPE_BYTES(dense.dtype); byte++)
      others += texels.data[byte] != 0;
    ASSERT_EQ(others, 0);
    ASSERT_OK(pit_cuda_array_free(&array));
    watch_end(&texels);
  }
}

TEST(copies_of_cuda_arrays_are_checked_and_captured) {
  pit_stream stream = new_stream();
  pit_cuda_array array;
  pit_array host = iota(PIT_HOST, PIT_F32, PIT_DIMS(3, 5), NULL), view;
  pit_array device = iota(PIT_DEVICE, PIT_F64, host.shape, NULL);
  ASSERT_OK(pit_cuda_array_alloc(&array, PIT_ARRAY_2D, PIT_F32, host.shape));
  ASSERT_OK(pit_select(&view, &device, 0, 0));
  ASSERT_REFUSED(pit_copy_to_cuda_array(&array, &view, stream), PIT_ERROR_SHAPE, "rank");
  ASSERT_OK(pit_broadcast(&view, &view, host.shape));
  ASSERT(pit_copy_from_cuda_array(&view, &array, stream) != PIT_OK);
  begin_capture(stream);
  ASSERT_REFUSED(pit_copy_to_cuda_array(&array, &host, stream), PIT_ERROR_CAPTURE, "");
  ASSERT_OK(pit_copy_to_cuda_array(&array, &view, stream));
  replay_capture(stream, 2);
  ASSERT_OK(pit_copy_from_cuda_array(&host, &array, stream));
  ASSERT(value_at(&host, PIT_DIMS(2, 4)) == 4);
  pit_cuda_array stale = array;
  ASSERT_OK(pit_cuda_array_free(&array));
  ASSERT_REFUSED(pit_copy_to_cuda_array(&stale, &host, stream), PIT_ERROR_OWNERSHIP, "");
  ASSERT_REFUSED(pit_cuda_array_free(&stale), PIT_ERROR_OWNERSHIP, "");
  ASSERT_OK(pit_free(&host));
  ASSERT_OK(pit_free(&device));
  end_stream(stream);
}

TEST(a_texture_over_a_cuda_array_has_its_options_checked) {
  pit_cuda_array array;
  pit_texture texture;
  ASSERT_OK(pit_cuda_array_alloc(&array, PIT_ARRAY_3D, PIT_I32, PIT_DIMS(3, 5, 7)));
  ASSERT_REFUSED(
      pit_texture_over_cuda_array(&texture, &array, &(pit_texture_options){.unit_values = 1}),
      PIT_ERROR_DTYPE, "8 or 16 bits, found i32");
  ASSERT_REFUSED(pit_texture_over_cuda_array(&texture, &array, &(pit_texture_options){.edge = 4}),
                 PIT_ERROR_ARGUMENT, "found 4");
  ASSERT_OK(pit_texture_over_cuda_array(&texture, &array, NULL));
  ASSERT(texture.object != 0);
  ASSERT_OK(pit_texture_free(&texture));
  ASSERT_OK(pit_cuda_array_free(&array));
  ASSERT_REFUSED(pit_texture_over_cuda_array(&texture, &array, NULL), PIT_ERROR_ARGUMENT, "zeroed");
}

TEST_SPACES(views_that_no_texture_reads_are_refused_with_the_fix) {
  pit_array image, view;
  pit_texture texture = {0};
  ASSERT_OK(pit_alloc(&image, space, PIT_U8, PIT_DIMS(6, 100),
                      &(pit_alloc_options){.alignment_bytes = 512}));
  if (space == PIT_HOST) {
    ASSERT_REFUSED(pit_texture_over(&texture, &image, NULL), PIT_ERROR_SPACE, "found host");
    ASSERT_OK(pit_free(&image));
    return;
  }
  ASSERT_OK(pit_slice(&view, &image, 1, 4, 100, 1));
  ASSERT_REFUSED(pit_texture_over(&texture, &view, NULL), PIT_ERROR_LAYOUT,
                 "found 4; copy it to an array from pit_alloc with .alignment_bytes = 512");
  ASSERT_OK(pit_wrap(&view, image.data, space, PIT_U8, image.shape, NULL));
  ASSERT_REFUSED(pit_texture_over(&texture, &view, NULL), PIT_ERROR_LAYOUT,
                 "multiple of 32 bytes, found 100");
  ASSERT_OK(pit_permute(&view, &image, PIT_DIMS(1, 0)));
  ASSERT_REFUSED(pit_texture_over(&texture, &view, NULL), PIT_ERROR_LAYOUT, "copy the view");
  ASSERT_REFUSED(pit_texture_over(&texture, &image, &(pit_texture_options){.interpolate = 1}),
                 PIT_ERROR_DTYPE, "unit_values");
  ASSERT_REFUSED(
      pit_texture_over(&texture, &image, &(pit_texture_options){.edge = PIT_EDGE_REPEAT}),
      PIT_ERROR_ARGUMENT, "unit_coordinates");
  ASSERT_EQ(texture.allocation, 0);
  ASSERT_OK(pit_texture_over(&texture, &image, NULL));
  pit_texture stale = texture;
  ASSERT_OK(pit_texture_free(&texture));
  ASSERT_REFUSED(pit_texture_free(&stale), PIT_ERROR_OWNERSHIP, "");
  ASSERT_OK(pit_free(&image));
}
#endif
