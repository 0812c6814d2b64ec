/* What is refused, and what the driver is told. tensor_loads.c uses the maps on a GPU. */
#include "plan/tensor_map.h"
#include "support/support.h"

static _Alignas(128) char map_bytes[128], memory[1 << 14];
#define MAP ((struct CUtensorMap_st *)map_bytes)

static pit_array wrapped(pit_dtype dtype, pit_dims shape, pit_dims strides, int offset_bytes) {
  pit_array array;
  ASSERT_OK(pit_wrap(&array, memory + offset_bytes, PIT_HOST, dtype, shape, strides.at));
  return array;
}

TEST(the_driver_gets_the_axes_in_reverse) {
  pit_array array = wrapped(PIT_F32, PIT_DIMS(3, 1, 5, 7), PIT_DIMS(320, 3, 48, 4), 16);
  pit_tensor_map_options options = {.swizzle_bytes = 64, .l2_promotion_bytes = 256};
  pit_tensor_plan plan;
  ASSERT_OK(pit_plan_tensor_map(&plan, &array, &PIT_DIMS(2, 1, 3, 8), &options));
  const uint64_t extents[] = {7, 5, 1, 3}, strides[] = {4, 48, 240, 320};
  const uint32_t tile[] = {8, 3, 1, 2};
  ASSERT(memcmp(plan.extent, extents, sizeof extents) == 0);
  ASSERT(memcmp(plan.stride_bytes, strides, sizeof strides) == 0);
  ASSERT(memcmp(plan.tile, tile, sizeof tile) == 0);
  ASSERT(plan.data == memory + 16 && plan.swizzle == 2 && plan.l2_promotion == 3);
}

/* The numbers are those of CUtensorMapDataType. */
TEST(the_driver_gets_the_type_or_an_unsigned_one_of_its_size) {
  static const struct {
    pit_dtype dtype;
    int number;
  } types[] = {{PIT_I8, 0},  {PIT_I16, 1}, {PIT_U32, 2}, {PIT_I32, 3}, {PIT_C64, 4},
               {PIT_I64, 5}, {PIT_F16, 6}, {PIT_F32, 7}, {PIT_F64, 8}, {PIT_BF16, 9}};
  for (int i = 0; i < COUNT_OF(types); i++) {
    const pit_dtype dtype = types[i].dtype;
    const pit_array array = wrapped(dtype, PIT_DIMS(64), PIT_DIMS(PIT_DTYPE_BYTES(dtype)), 0);
    pit_tensor_plan plan;
    ASSERT_OK(pit_plan_tensor_map(&plan, &array, &PIT_DIMS(16), &(pit_tensor_map_options){0}));
    ASSERT_EQ(plan.data_type, types[i].number);
  }
}

TEST(a_refusal_names_what_is_missing) {
  const pit_dims shape = PIT_DIMS(5, 7), rows = PIT_DIMS(32, 4), tile = PIT_DIMS(2, 4);
  const pit_array good = wrapped(PIT_F32, shape, rows, 0);
  const struct {
    pit_array array;
    pit_dims tile;
    pit_status status;
    const char *text;
  } cases[] = {
      {wrapped(PIT_F32, shape, rows, 8), tile, PIT_ERROR_LAYOUT, "aligned to 16 bytes, found 8"},
      {wrapped(PIT_F32, shape, PIT_DIMS(28, 4), 0), tile, PIT_ERROR_LAYOUT,
       "axis 0: expected a stride that is a multiple of 16 bytes, found 28"},
      {wrapped(PIT_F32, shape, PIT_DIMS(4, 32), 0), tile, PIT_ERROR_LAYOUT, "permute"},
      {wrapped(PIT_F32, shape, PIT_DIMS(-32, 4), 256), tile, PIT_ERROR_LAYOUT, "found -32"},
      {wrapped(PIT_F32, shape, PIT_DIMS(0, 4), 0), tile, PIT_ERROR_LAYOUT, "28 bytes or more"},
      {wrapped(PIT_F32, PIT_DIMS(0, 7), rows, 0), tile, PIT_ERROR_SHAPE, "found 0"},
      {wrapped(PIT_F32, PIT_SCALAR, rows, 0), PIT_SCALAR, PIT_ERROR_SHAPE, "rank from 1 to 5"},
      {wrapped(PIT_C128, shape, PIT_DIMS(112, 16), 0), tile, PIT_ERROR_DTYPE, "found 16"},
      {good, PIT_DIMS(2, 3), PIT_ERROR_LAYOUT, "tile: expected rows of a multiple of 16"},
      {good, PIT_DIMS(257, 4), PIT_ERROR_SHAPE, "tile: axis 0"},
      {good, PIT_DIMS(4), PIT_ERROR_SHAPE, "tile"},
      {good, tile, PIT_ERROR_SPACE, "found host"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++)
    ASSERT_REFUSED(pit_tensor_map(MAP, &cases[i].array, cases[i].tile, NULL), cases[i].status,
                   cases[i].text);
  ASSERT_REFUSED(pit_tensor_map(NULL, &good, tile, NULL), PIT_ERROR_ARGUMENT, "NULL");
  ASSERT_REFUSED(pit_tensor_map(MAP, NULL, tile, NULL), PIT_ERROR_ARGUMENT, "NULL");
}

TEST(bad_options_are_refused) {
  const pit_array array = wrapped(PIT_I32, PIT_DIMS(64), PIT_DIMS(4), 0);
  const pit_dims tile = PIT_DIMS(16);
  ASSERT_REFUSED(pit_tensor_map(MAP, &array, tile, &(pit_tensor_map_options){.swizzle_bytes = 32}),
                 PIT_ERROR_LAYOUT, "swizzle's 32 bytes, found 64");
  ASSERT_REFUSED(pit_tensor_map(MAP, &array, tile, &(pit_tensor_map_options){.swizzle_bytes = 16}),
                 PIT_ERROR_ARGUMENT, "expected 0, 32, 64 or 128, found 16");
  ASSERT_REFUSED(pit_tensor_map(MAP, &array, tile, &(pit_tensor_map_options){.nan_outside = 1}),
                 PIT_ERROR_DTYPE, "found i32");
}

#ifdef PIT_DOUBLE
TEST(an_older_gpu_is_refused) {
  pit_array array = iota(PIT_DEVICE, PIT_F32, PIT_DIMS(64), NULL);
  ASSERT_REFUSED(pit_tensor_map(MAP, &array, PIT_DIMS(16), NULL), PIT_ERROR_NO_DEVICE,
                 "compute capability 9 or later, found 8");
  ASSERT_OK(pit_free(&array));
}
#endif
