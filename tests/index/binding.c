/* What PIT_BIND and the loop makers take and refuse, and the arithmetic behind them. */
#include "array/numbers.h"
#include "kernels.h"
#include "support/support.h"

PIT_DEFINE_VIEWS(real, double);

static _Alignas(16) char storage[4096];

/* Binding reads no element, so the array may claim more than `storage` holds. */
static pit_array wrapped(pit_dtype dtype, pit_dims shape, const int64_t *stride_bytes) {
  pit_array array;
  ASSERT_OK(pit_wrap(&array, storage, PIT_HOST, dtype, shape, stride_bytes));
  return array;
}

#define DTYPE(name) PIT_DTYPE_OF_VIEW(*(pit_##name##_1d *)0)
TEST(each_view_has_its_dtype) {
  const pit_dtype found[] = {DTYPE(bool), DTYPE(i8),  DTYPE(i16), DTYPE(i32), DTYPE(i64),
                             DTYPE(u8),   DTYPE(u16), DTYPE(u32), DTYPE(u64), DTYPE(f16),
                             DTYPE(bf16), DTYPE(f32), DTYPE(f64), DTYPE(c64), DTYPE(c128)};
  for (int i = 0; i < COUNT_OF(found); i++) ASSERT_EQ(found[i], numeric_dtypes[i]);
  ASSERT_EQ(DTYPE(real), PIT_F64);
  ASSERT_EQ(DTYPE(point), PIT_OPAQUE(12));
}

TEST(sub_boxes_use_the_parents_extents) {
  pit_array cube = iota(PIT_HOST, PIT_I32, PIT_DIMS(8, 8, 8), NULL), box;
  ASSERT_OK(pit_box(&box, &cube, PIT_DIMS(2, 1, 3), PIT_DIMS(5, 4, 7)));
  pit_const_i32_3d three;
  ASSERT_OK(PIT_BIND(&three, &box));
  int z = 0, y = 0, x = 0;
  ASSERT_EQ(PIT_AT(three, z++, y++, x++), 139);
  ASSERT_EQ(PIT_AT(three, z + 1, y + 1, x + 2), 286);
  ASSERT_OK(pit_free(&cube));

  pit_array whole = iota(PIT_HOST, PIT_I32, PIT_DIMS(3, 4, 5, 6), NULL);
  ASSERT_OK(pit_box(&box, &whole, PIT_DIMS(1, 1, 1, 2), PIT_DIMS(3, 3, 4, 5)));
  pit_const_i32_4d four;
  pit_loop4 cells;
  ASSERT_OK(PIT_BIND(&four, &box));
  PIT_CHECK(pit_loop4_over(&cells, box.shape));
  int sum = 0;
  PIT_FOR4 (cells, a, b, c, d) sum += PIT_AT(four, a, b, c, d);
  ASSERT_EQ(sum, 8640);
  ASSERT_OK(pit_free(&whole));
}

TEST(axes_of_length_one_take_any_stride) {
  pit_f32_3d view;
  pit_array array = wrapped(PIT_F32, PIT_DIMS(5, 1, 3), (int64_t[]){20, 7, 4});
  ASSERT_OK(PIT_BIND(&view, &array));
  ASSERT_EQ((char *)&PIT_AT(view, 4, 0, 2) - storage, 88);
  array = wrapped(PIT_F32, PIT_DIMS(1, 6, 1), (int64_t[]){3, 12, -5});
  ASSERT_OK(PIT_BIND(&view, &array));
  ASSERT_EQ((char *)&PIT_AT(view, 0, 5, 0) - storage, 60);
}

TEST(refusals_name_the_cause_and_keep_the_view) {
  pit_f32_3d view = {0};
  pit_array array = wrapped(PIT_F32, PIT_DIMS(2, 3), NULL);
  ASSERT_REFUSED(PIT_BIND(&view, &array), PIT_ERROR_SHAPE, "rank 3, found rank 2");
  array = wrapped(PIT_I32, PIT_DIMS(2, 3, 4), NULL);
  ASSERT_REFUSED(PIT_BIND(&view, &array), PIT_ERROR_DTYPE, "found i32");
  array = wrapped(PIT_F32, PIT_DIMS(2, 3, 4), (int64_t[]){4, 8, 24});
  ASSERT_REFUSED(PIT_BIND(&view, &array), PIT_ERROR_LAYOUT, "strided_3d");
  array = wrapped(PIT_F32, PIT_DIMS(2, 3, 4), (int64_t[]){52, 16, 4});
  ASSERT_REFUSED(PIT_BIND(&view, &array), PIT_ERROR_LAYOUT, "multiple of the pitch");
  array = wrapped(PIT_F32, PIT_DIMS(65536, 65536, 1), NULL);
  ASSERT_REFUSED(PIT_BIND(&view, &array), PIT_ERROR_OVERFLOW, "2^31 rows");
  array = wrapped(PIT_F32, PIT_DIMS(1, 2, 1 << 30), NULL);
  ASSERT_REFUSED(PIT_BIND(&view, &array), PIT_ERROR_OVERFLOW, "pitch below");
  ASSERT_REFUSED(PIT_BIND(&view, NULL), PIT_ERROR_ARGUMENT, "NULL");
  ASSERT_REFUSED(PIT_BIND((pit_f32_3d *)NULL, &array), PIT_ERROR_ARGUMENT, "NULL");
  ASSERT_OK(pit_wrap_const(&array, storage, PIT_HOST, PIT_F32, PIT_DIMS(2, 3, 4), NULL));
  ASSERT_REFUSED(PIT_BIND(&view, &array), PIT_ERROR_READ_ONLY, "PIT_BIND");
  ASSERT(view.data == NULL);
  pit_const_f32_3d reader;
  ASSERT_OK(PIT_BIND(&reader, &array));
}

#define OFFSET_OF(element) (pit_address(&(element)) - pit_address(storage))

TEST(addresses_are_exact_past_4_gib) {
  const int64_t pitch_bytes = 1 << 20, plane_bytes = 5000 * pitch_bytes;
  const int64_t expected_bytes = 2 * plane_bytes + 4999 * pitch_bytes + 28;
  const pit_array array =
      wrapped(PIT_F32, PIT_DIMS(3, 5000, 8), PIT_DIMS(plane_bytes, pitch_bytes, 4).at);
  pit_f32_3d pitched, raw;
  pit_f32_strided_3d strided;
  ASSERT_OK(PIT_BIND(&pitched, &array));
  ASSERT_OK(PIT_BIND(&strided, &array));
  PIT_BIND_RAW(&raw, (float *)array.data, pitch_bytes, 3, 5000, 8);
  ASSERT_EQ(OFFSET_OF(PIT_AT(pitched, 2, 4999, 7)), expected_bytes);
  ASSERT_EQ(OFFSET_OF(PIT_AT(strided, 2, 4999, 7)), expected_bytes);
  ASSERT_EQ(OFFSET_OF(PIT_AT(raw, 2, 4999, 7)), expected_bytes);
  ASSERT_EQ(OFFSET_OF(PIT_ELEMENT3((float *)array.data, 1 << 20, 5000, 2, 4999, 7)),
            expected_bytes);
}

TEST(bad_loops_are_refused) {
  pit_loop3 cells;
  ASSERT_REFUSED(pit_loop3_over(&cells, PIT_DIMS(2, 3)), PIT_ERROR_SHAPE, "pit_loop3_over");
  ASSERT_REFUSED(pit_loop3_over(&cells, PIT_DIMS(2, -3, 4)), PIT_ERROR_RANGE, "axis 1");
  ASSERT_REFUSED(pit_loop3_over(&cells, PIT_DIMS(1, 1, 1LL << 31)), PIT_ERROR_OVERFLOW, "axis 2");
  ASSERT_REFUSED(pit_loop3_over(&cells, PIT_DIMS(1 << 30, 1 << 30, 1 << 30)), PIT_ERROR_OVERFLOW,
                 "split");
  ASSERT_REFUSED(pit_loop3_over_box(&cells, PIT_DIMS(1, 1), PIT_DIMS(2, 3, 4)), PIT_ERROR_SHAPE,
                 "found rank 2");
  ASSERT_REFUSED(pit_loop3_over(NULL, PIT_DIMS(1, 2, 3)), PIT_ERROR_ARGUMENT, "NULL");
}

TEST(loads_see_the_halo_and_zeros_beyond) {
  pit_array row = wrapped(PIT_F32, PIT_DIMS(8), NULL);
  for (int i = 0; i < 8; i++) ((float *)row.data)[i] = (float)i;
  ASSERT_OK(pit_box(&row, &row, PIT_DIMS(0), PIT_DIMS(7)));
  ASSERT_OK(pit_interior(&row, &row, PIT_DIMS(1)));
  pit_f32_1d view;
  ASSERT_OK(PIT_BIND(&view, &row));
  pit_f32_vector tail = PIT_LOAD(view, 4);
  ASSERT(tail.lane[0] == 5 && tail.lane[1] == 6 && tail.lane[2] == 0);
  PIT_STORE(view, PIT_LOAD(view, -1), 4);
  ASSERT(PIT_AT(view, 4) == 0 && PIT_AT(view, 5) == 6);
}

TEST(divisors_equal_division) {
  FOR_CASES (20000) {
    int64_t value = 1 + (int64_t)(random_bits() >> random_between(2, 63));
    int64_t top = INT64_MAX / value * value;
    int64_t dividends[] = {INT64_MAX, top, top - 1, value - 1, (int64_t)(random_bits() >> 1)};
    for (int i = 0; i < COUNT_OF(dividends); i++) {
      ASSERT_EQ(pit_quotient64((uint64_t)dividends[i], pit_divisor64_of(value)),
                dividends[i] / value);
      if (value > INT32_MAX) continue;
      uint32_t small =
          (uint32_t)(i == 1 ? INT32_MAX / value * value - 1 : dividends[i] & INT32_MAX);
      ASSERT_EQ(pit_quotient32(small, pit_divisor32_of((int32_t)value)), small / value);
    }
  }
}
