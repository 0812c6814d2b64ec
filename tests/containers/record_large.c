#include "tables.h"

static padded record_at(int64_t number) {
  return (padded){(double)number, (float)(number % 1000), (uint8_t)number};
}

/* The first two are neighbours, so that a gather takes all for near. */
static const int64_t numbers[] = {357913940, 357913941, 0, 268435456, 400000002};

static void check_numbered(const pit_records *table) {
  pit_array indices;
  model picked = new_model(PIT_HOST, &padded_type, PIT_AOS, PIT_DIMS(COUNT_OF(numbers)));
  ASSERT_OK(pit_wrap_const(&indices, numbers, PIT_HOST, PIT_I64, picked.table.shape, NULL));
  ASSERT_OK(pit_records_gather(&picked.table, table, &indices, NULL));
  for (int i = 0; i < COUNT_OF(numbers); i++) {
    const padded record = record_at(numbers[i]);
    copy_fields(struct_at(&picked, i), &record, &padded_type);
  }
  assert_as_modelled(&picked);
  end_model(&picked);
}

/* A column passes the maximum pitch, a table 4 GiB, and a conversion one launch. */
TEST(records_past_32_bit_offsets_convert_and_gather) {
  static const pit_record_layout layouts[] = {PIT_AOS, PIT_AOSOA(8), PIT_AOS, PIT_AOSOA(64),
                                              PIT_SOA, PIT_AOS,      PIT_SOA};
  pit_records table, next;
  pit_array structs;
  padded record;
  ASSERT_OK(pit_wrap(&structs, &record, PIT_HOST, PIT_OPAQUE(sizeof record), PIT_SCALAR, NULL));
  ASSERT_OK(pit_records_alloc(&table, PIT_DEVICE, &padded_type, PIT_SOA, PIT_DIMS(400000003)));
  for (int i = 0; i < COUNT_OF(numbers); i++) {
    record = record_at(numbers[i]);
    ASSERT_OK(pit_records_write(&table, numbers[i], &structs, NULL));
  }
  for (int step = 0; step < COUNT_OF(layouts); step++) {
    ASSERT_OK(pit_records_alloc(&next, PIT_DEVICE, &padded_type, layouts[step], table.shape));
    ASSERT_OK(pit_records_copy(&next, &table, NULL));
    ASSERT_OK(pit_records_free(&table));
    table = next;
    check_numbered(&table);
  }
  ASSERT_OK(pit_records_free(&table));
}
