#include "support/support.h"

typedef struct {
  float x, y, z;
} point;

#include "arrays.h"

TEST(accessors_take_the_users_order_and_lower_bounds) {
  pit_array array;
  wind_view wind = {0};
  wind_loop cells = {0};
  ASSERT_OK(wind_alloc(&array, PIT_HOST, 5, 7));
  ASSERT_OK(wind_bind(&wind, &array));
  ASSERT_OK(wind_loop_over(&cells, &array));
  enum { LEVELS = WIND_EXTENT(wind, level), SOUTH = WIND_LOWER(lat) };
  ASSERT_EQ(LEVELS, 3);
  ASSERT_EQ(SOUTH, -2);
  ASSERT(WIND_EXTENT(wind, lat) == 5 && WIND_EXTENT(wind, lon) == 7);
  ASSERT_EQ(array.stride_bytes[WIND_AXIS(lat)], 4);
  ASSERT(array.stride_bytes[WIND_AXIS(lon)] > array.stride_bytes[WIND_AXIS(level)]);
  const int32_t *previous = NULL;
  WIND_FOR(cells, level, lat, lon) {
    WIND(wind, level, lat, lon) += 100 * level + 10 * lat + lon;
    ASSERT(!previous || &WIND(wind, level, lat, lon) > previous);
    previous = &WIND(wind, level, lat, lon);
  }
  FOR_INDICES (i, array.shape)
    ASSERT_EQ(value_at(&array, i), 100 * (i.at[0] + 1) + 10 * (i.at[1] - 2) + i.at[2]);
  ASSERT_OK(pit_halo_fill(&array, PIT_PERIODIC, NULL));
  ASSERT_EQ(WIND(wind, 3, 2, -1), 326);
  ASSERT_OK(pit_free(&array));
}

TEST(elements_may_be_structs_and_loops_may_leave_out_axes) {
  pit_array array;
  marker_view markers = {0};
  marker_loop cells = {0};
  ASSERT_OK(marker_alloc(&array, PIT_HOST, 2, 5));
  ASSERT_EQ(array.dtype, PIT_OPAQUE(sizeof(point)));
  ASSERT_OK(marker_bind(&markers, &array));
  ASSERT_OK(marker_loop_over(&cells, &array));
  MARKER_FOR(cells, i) MARKER(markers, 1, i).y += (float)i;
  ASSERT_EQ(((const point *)naive_address(&array, &PIT_DIMS(1, 4)))->y, 4);
  ASSERT_OK(pit_free(&array));
}

static void assert_unbound(pit_dtype dtype, pit_dims shape, pit_alloc_options options,
                           pit_status status, const char *text) {
  pit_array array;
  wind_const_view wind = {0};
  ASSERT_OK(pit_alloc(&array, PIT_HOST, dtype, shape, &options));
  ASSERT_REFUSED(wind_const_bind(&wind, &array), status, text);
  ASSERT_OK(pit_free(&array));
}

TEST(an_array_that_differs_from_its_table_is_refused_by_name) {
  const pit_dims shape = PIT_DIMS(3, 5, 7), halo = PIT_DIMS(0, 0, 1), order = PIT_DIMS(2, 0, 1);
  const pit_alloc_options right = {.halo = halo, .order = order};
  assert_unbound(PIT_I32, PIT_DIMS(4, 5, 7), right, PIT_ERROR_SHAPE,
                 "wind_const_bind: axis level: expected extent 3, found 4");
  assert_unbound(PIT_I32, shape, (pit_alloc_options){.halo = halo}, PIT_ERROR_LAYOUT,
                 "axis lat: expected it along the pitch");
  assert_unbound(PIT_I32, shape, (pit_alloc_options){.order = order}, PIT_ERROR_SHAPE,
                 "axis lon: expected a halo of at least 1, found 0");
  assert_unbound(PIT_F32, shape, right, PIT_ERROR_DTYPE, "found f32");
  assert_unbound(PIT_I32, PIT_DIMS(3, 5), (pit_alloc_options){0}, PIT_ERROR_SHAPE, "rank");
  pit_array array;
  ASSERT_REFUSED(wind_alloc(&array, PIT_HOST, -1, 7), PIT_ERROR_SHAPE, "wind_alloc: axis lat");
  ASSERT_REFUSED(wind_alloc(&array, PIT_HOST, 1, INT32_MAX), PIT_ERROR_OVERFLOW, "axis lon");
}
