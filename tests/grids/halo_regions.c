#include "support/support.h"

static pit_array lattice(pit_space space) {
  return iota(space, PIT_I32, PIT_DIMS(19, 4, 5, 6),
              &(pit_alloc_options){.halo = PIT_DIMS(0, 1, 2, 3)});
}

static void assert_is_box(const pit_array *found, const pit_array *array, pit_dims start,
                          pit_dims stop) {
  pit_array box;
  ASSERT_OK(pit_box(&box, array, start, stop));
  ASSERT(found->data == box.data && found->flags == box.flags);
  ASSERT(memcmp(found->shape.at, box.shape.at, sizeof box.shape.at) == 0);
  ASSERT(memcmp(found->halo, box.halo, sizeof box.halo) == 0);
}

TEST(ghost_and_edge_views) {
  pit_array array = lattice(PIT_HOST), view;
  ASSERT_OK(pit_halo_ghosts(&view, &array, PIT_DIMS(0, PIT_SIDE_WHOLE, -1, 1)));
  assert_is_box(&view, &array, PIT_DIMS(0, -1, -2, 6), PIT_DIMS(19, 5, 0, 9));
  ASSERT_OK(pit_halo_edges(&view, &array, PIT_DIMS(0, PIT_SIDE_WHOLE, -1, 1)));
  assert_is_box(&view, &array, PIT_DIMS(0, -1, 0, 3), PIT_DIMS(19, 5, 2, 6));
  ASSERT_OK(pit_halo_ghosts(&view, &array, PIT_DIMS(1, 0, 0, 0)));
  ASSERT_EQ(view.shape.at[0], 0);
  ASSERT_REFUSED(pit_halo_ghosts(&view, &array, PIT_DIMS(0, 1)), PIT_ERROR_SHAPE, "found 2");
  ASSERT_REFUSED(pit_halo_edges(&view, &array, PIT_DIMS(0, 0, 3, 0)), PIT_ERROR_ARGUMENT, "axis 2");
  ASSERT_OK(pit_interior(&view, &array, PIT_DIMS(0, 0, 2, 0)));
  ASSERT_REFUSED(pit_halo_edges(&view, &view, PIT_DIMS(0, 0, 1, 0)), PIT_ERROR_RANGE, "found 1");
  ASSERT_OK(pit_free(&array));
}

static const int64_t five[] = {13, 1, 7, 9, 11};

TEST_EACH(five_of_19_components_cross_a_face, spaces, SPACE_COUNT *SPACE_COUNT) {
  pit_array array = lattice(spaces % SPACE_COUNT), buffer;
  const pit_halo_region sent[] = {{PIT_DIMS(0, 0, 0, 1), 0, 5, five},
                                  {.direction = PIT_DIMS(0, -1, 1, 0)}};
  const pit_halo_region received[] = {{PIT_DIMS(0, 0, 0, -1), 0, 5, five},
                                      {.direction = PIT_DIMS(0, 1, -1, 0)}};
  int64_t count = 0;
  ASSERT_OK(pit_halo_packed_count(&count, &array, sent, 2));
  ASSERT_EQ(count, 5 * 4 * 5 * 3 + 19 * 1 * 2 * 6);
  ASSERT_OK(pit_alloc(&buffer, spaces / SPACE_COUNT, PIT_F64, PIT_DIMS(count + 1), NULL));
  watched memory = watch_array(&array);
  const pit_array expected = expected_view(&memory, &array);
  ASSERT_OK(pit_halo_pack(&buffer, &array, sent, 2, NULL));
  ASSERT_OK(pit_halo_unpack(&array, &buffer, received, 2, NULL));
  ASSERT_OK(pit_sync(NULL));

  int64_t place = 0;
  const pit_dims face = PIT_DIMS(5, 4, 5, 3), edge = PIT_DIMS(19, 1, 2, 6);
  FOR_INDICES (index, face) {
    const int64_t q = five[index.at[0]], z = index.at[1], y = index.at[2], x = index.at[3];
    const int32_t value = (int32_t)(((q * 4 + z) * 5 + y) * 6 + x + 3);
    ASSERT_EQ(value_at(&buffer, PIT_DIMS(place++)), value);
    memcpy(naive_address(&expected, &PIT_DIMS(q, z, y, x - 3)), &value, sizeof value);
  }
  FOR_INDICES (index, edge) {
    const int64_t q = index.at[0], y = index.at[2], x = index.at[3];
    const int32_t value = (int32_t)((q * 4 * 5 + y + 3) * 6 + x);
    ASSERT_EQ(value_at(&buffer, PIT_DIMS(place++)), value);
    memcpy(naive_address(&expected, &PIT_DIMS(q, 4, y - 2, x)), &value, sizeof value);
  }
  ASSERT_EQ(value_at(&buffer, PIT_DIMS(place)), 0);
  ASSERT_AS_EXPECTED(&memory);
  watch_end(&memory);
  ASSERT_OK(pit_free(&buffer));
  ASSERT_OK(pit_free(&array));
}

TEST(bad_regions_and_buffers_are_refused) {
  pit_array array = lattice(PIT_HOST), buffer = iota(PIT_HOST, PIT_I32, PIT_DIMS(299), NULL);
  pit_halo_region region = {PIT_DIMS(0, 0, 0, 1), 0, 5, five};
  ASSERT_REFUSED(pit_halo_pack(&buffer, &array, &region, 1, NULL), PIT_ERROR_SHAPE,
                 "at least 300 elements, found 299");
  ASSERT_REFUSED(pit_halo_pack(&array, &array, &region, 1, NULL), PIT_ERROR_SHAPE, "rank 1");
  ASSERT_REFUSED(pit_halo_pack(NULL, &array, &region, 1, NULL), PIT_ERROR_ARGUMENT, "buffer");
  ASSERT_REFUSED(pit_halo_pack(&buffer, &array, NULL, 1, NULL), PIT_ERROR_ARGUMENT, "regions");
  ASSERT_REFUSED(pit_halo_pack(&buffer, &array, &region, -1, NULL), PIT_ERROR_ARGUMENT, "-1");
  ASSERT_OK(pit_halo_pack(&buffer, &array, NULL, 0, NULL));
  region.component_axis = 1;
  ASSERT_REFUSED(pit_halo_unpack(&array, &buffer, &region, 1, NULL), PIT_ERROR_RANGE,
                 "region 0: expected a component in [0, 4), found 13");
  region.component_axis = 3;
  ASSERT_REFUSED(pit_halo_unpack(&array, &buffer, &region, 1, NULL), PIT_ERROR_ARGUMENT, "side 0");
  region.component_axis = 4;
  ASSERT_REFUSED(pit_halo_unpack(&array, &buffer, &region, 1, NULL), PIT_ERROR_RANGE, "found 4");
  ASSERT_OK(pit_free(&buffer));
  ASSERT_OK(pit_free(&array));
}
