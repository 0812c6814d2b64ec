/* Real TMA loads through the maps of views. */
#include "kernels.h"
#include "support/support.h"

#include <cuda.h>
#include <math.h>

/* The program is skipped on a GPU that has no TMA. */
static void require_tma(void) {
  int major = 0;
  ASSERT_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  if (major < 9) exit(77);
}

static void expect_tile(char *tile, pit_dims shape, const pit_array *host, pit_dims corner) {
  const size_t element_bytes = (size_t)PIT_DTYPE_BYTES(host->dtype);
  FOR_INDICES (index, shape) {
    pit_dims at = index;
    bool inside = true;
    for (int axis = 0; axis < 3; axis++) {
      at.at[axis] += corner.at[axis];
      inside &= at.at[axis] >= 0 && at.at[axis] < host->shape.at[axis];
    }
    memset(tile, 0, element_bytes);
    if (inside) memcpy(tile, naive_address(host, &at), element_bytes);
    tile += element_bytes;
  }
}

TEST(tiles_of_boxes_arrive_with_zeros_outside) {
  require_tma();
  const pit_dtype dtypes[] = {PIT_I8,  PIT_U16, PIT_F16, PIT_BF16, PIT_I32,      PIT_F32,
                              PIT_I64, PIT_F64, PIT_C64, PIT_U32,  PIT_OPAQUE(4)};
  FOR_CASES (60) {
    const pit_dtype dtype = RANDOM_OF(dtypes);
    const int64_t unit = 16 / PIT_DTYPE_BYTES(dtype);
    pit_array parent, view;
    pit_alloc_options options = {.halo = PIT_DIMS(1, 2, unit), .alignment_bytes = 16};
    ASSERT_OK(pit_alloc(&parent, (pit_space)random_between(PIT_PINNED, PIT_MANAGED), dtype,
                        PIT_DIMS(5, 9, 67), &options));
    watched memory = watch_array(&parent);
    poison(&memory);
    ASSERT_OK(pit_box(&view, &parent, PIT_DIMS(-1, 1, unit * random_between(-1, 1)),
                      PIT_DIMS(random_between(0, 6), random_between(2, 11), 61)));
    const pit_dims tile = PIT_DIMS(random_between(1, 3), 7, unit * random_between(1, 9));
    const pit_dims corner =
        PIT_DIMS(random_between(-1, 1), random_between(-2, 3), unit * random_between(-1, 2));
    CUtensorMap map;
    ASSERT_OK(pit_tensor_map(&map, &view, tile, NULL));
    char found[4096], expected[4096];
    const int size_bytes = (int)(naive_count(tile) * PIT_DTYPE_BYTES(dtype));
    load_tile(found, size_bytes, &map, corner);
    const pit_array host = expected_view(&memory, &view);
    expect_tile(expected, tile, &host, corner);
    ASSERT(memcmp(found, expected, (size_t)size_bytes) == 0);
    watch_end(&memory);
    ASSERT_OK(pit_free(&parent));
  }
}

TEST(options_swizzle_rows_and_fill_with_nan) {
  require_tma();
  pit_array array = iota(PIT_DEVICE, PIT_F32, PIT_DIMS(2, 7, 32), NULL);
  const pit_tensor_map_options options = {
      .swizzle_bytes = 128, .l2_promotion_bytes = 128, .nan_outside = 1};
  CUtensorMap map;
  ASSERT_OK(pit_tensor_map(&map, &array, PIT_DIMS(1, 8, 32), &options));
  float tile[8][32];
  load_tile(tile, sizeof tile, &map, PIT_DIMS(1, 0, 0));
  for (int x = 0; x < 32; x++) {
    for (int y = 0; y < 7; y++) ASSERT_EQ(tile[y][x ^ (4 * y)], (7 + y) * 32 + x);
    ASSERT(isnan(tile[7][x]));
  }
  ASSERT_REFUSED(pit_tensor_map(&map, &array, PIT_DIMS(256, 256, 32), NULL), PIT_ERROR_OVERFLOW,
                 "shared memory");
  ASSERT_OK(pit_free(&array));
}
