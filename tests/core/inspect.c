/* What an array tells people and other libraries about its layout. */
#include "common.h"

#ifdef TEST_CUDA
#include <ndpitch/cuda.h>
#endif

static char bytes[4096];

static pit_array pitched(pit_dtype dtype, pit_dims shape, int64_t pitch_bytes) {
  pit_array array;
  ASSERT_OK(pit_wrap_pitched(&array, bytes, PIT_HOST, dtype, shape, pitch_bytes));
  return array;
}

TEST(the_pitch_is_found_along_any_axis) {
  pit_array array = pitched(PIT_F32, PIT_DIMS(2, 3, 5), 64), turned = transposed(array);
  pit_array stepped = sliced(array, 2, 0, 5, 2),
            triples = pitched(PIT_OPAQUE(12), PIT_DIMS(3, 5), 64);
  int64_t pitch;
  ASSERT_OK(pit_pitch_bytes(&pitch, &turned));
  ASSERT_EQ(pitch, 64);
  ASSERT_OK(pit_pitch_elements(&pitch, &array));
  ASSERT_EQ(pitch, 16);
  ASSERT_REFUSED(pit_pitch_bytes(&pitch, &stepped), PIT_ERROR_LAYOUT, "pit_pitch_bytes");
  ASSERT_REFUSED(pit_pitch_elements(&pitch, &triples), PIT_ERROR_LAYOUT, "found 64");
  ASSERT_EQ(pitch, 16);
}

TEST(blas_and_fft_get_their_numbers) {
  pit_array matrix = pitched(PIT_F64, PIT_DIMS(3, 5), 64), fortran = transposed(matrix);
  pit_array reversed = flipped(matrix, 0);
  int64_t lda;
  int sees_transpose;
  ASSERT_OK(pit_blas_lda(&lda, &sees_transpose, &matrix));
  ASSERT(lda == 8 && sees_transpose);
  ASSERT_OK(pit_blas_lda(&lda, &sees_transpose, &fortran));
  ASSERT(lda == 8 && !sees_transpose);
  ASSERT_REFUSED(pit_blas_lda(&lda, NULL, &reversed), PIT_ERROR_LAYOUT, "found -64");

  pit_array corner = sliced(pitched(PIT_F32, PIT_DIMS(2, 7, 5), 64), 1, 0, 4, 1);
  pit_dims embed;
  ASSERT_OK(pit_fft_embed(&embed, &corner));
  ASSERT(embed.rank == 3 && embed.at[0] == 2 && embed.at[1] == 7 && embed.at[2] == 16);
  ASSERT_REFUSED(pit_fft_embed(&embed, &fortran), PIT_ERROR_LAYOUT, "stride");
  ASSERT_REFUSED(pit_blas_lda(&lda, NULL, &corner), PIT_ERROR_SHAPE, "found 3");
}

TEST(a_description_has_shape_strides_pitch_and_padding) {
  static const char *const parts[] = {"f32", "(3, 5)", "host", "(64, 4)", "pitch 64", "padding 44"};
  pit_array array = pitched(PIT_F32, PIT_DIMS(3, 5), 64);
  char text[PIT_TEXT_BYTES];
  ASSERT_OK(pit_describe(text, sizeof text, &array));
  for (int i = 0; i < COUNT_OF(parts); i++)
    if (!strstr(text, parts[i])) FAIL("\"%s\" is not in \"%s\"", parts[i], text);
  ASSERT_OK(pit_describe(text, strlen(text) + 1, &array));
  ASSERT_REFUSED(pit_describe(text, strlen(text), &array), PIT_ERROR_ARGUMENT, "buffer");
  ASSERT_REFUSED(pit_explain_copy(text, 3, &array, &array), PIT_ERROR_ARGUMENT, "buffer");
}

TEST(names_and_counts_take_anything) {
  ck_assert_str_eq(pit_dtype_name(PIT_BF16), "bf16");
  ck_assert_str_eq(pit_dtype_name(PIT_OPAQUE(12)), "opaque");
  ck_assert_str_eq(pit_dtype_name(PIT_OPAQUE(0)), "invalid");
  ck_assert_str_eq(pit_space_name(PIT_MANAGED), "managed");
  ck_assert_str_eq(pit_space_name(-1), "invalid");
  pit_array scalar = pitched(PIT_F32, PIT_SCALAR, 4), zeroed = {0};
  ASSERT(pit_count(&scalar) == 1 && pit_count(&zeroed) == 0 && pit_count(NULL) == 0);
}

#ifdef TEST_CUDA
TEST(cuda_pitched_pointers_convert_both_ways) {
  struct cudaPitchedPtr pointer, back = {0};
  struct cudaExtent extent = {5 * sizeof(float), 7, 3}, back_extent = {0};
  pit_array array, src = iota(PIT_HOST, PIT_F32, PIT_DIMS(3, 7, 5), NULL);
  ASSERT_CUDA(cudaMalloc3D(&pointer, extent));
  ASSERT_OK(pit_wrap_cuda_pitched(&array, pointer, extent, PIT_DEVICE, PIT_F32));
  ASSERT_EQ(array.stride_bytes[0], 7 * pointer.pitch);
  ASSERT_OK(pit_copy(&array, &src, NULL));
  ASSERT_EQ(value_at(&array, PIT_DIMS(2, 6, 4)), 104);

  pit_array part = sliced(array, 1, 2, 6, 1), turned = transposed(array);
  ASSERT_OK(pit_to_cuda_pitched(&back, &back_extent, &part));
  ASSERT(back.ptr == (char *)pointer.ptr + 2 * pointer.pitch && back.pitch == pointer.pitch);
  ASSERT(back.ysize == 7 && back_extent.width == 20 && back_extent.height == 4 &&
         back_extent.depth == 3);
  ASSERT_REFUSED(pit_to_cuda_pitched(&back, &back_extent, &turned), PIT_ERROR_LAYOUT, "stride");
  ASSERT_REFUSED(pit_wrap_cuda_pitched(&array, pointer, extent, PIT_DEVICE, PIT_F64),
                 PIT_ERROR_SHAPE, "found 20");
  ASSERT_CUDA(cudaFree(pointer.ptr));
  ASSERT_OK(pit_free(&src));
}
#endif
