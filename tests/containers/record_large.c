/* Tables past 4 GiB. Only a few records are set, and followed through each layout. */
#include "tables.h"

enum { FOLLOWED = 5 };

static void check_followed(const pit_records *table, const int64_t *numbers, const model *wanted) {
  pit_array indices;
  model picked = new_model(PIT_HOST, &table->type, PIT_AOS, PIT_DIMS(FOLLOWED));
  ASSERT_OK(pit_wrap_const(&indices, numbers, PIT_HOST, PIT_I64, picked.table.shape, NULL));
  ASSERT_OK(pit_records_gather(&picked.table, table, &indices, NULL));
  for (int i = 0; i < FOLLOWED; i++) expect_record(&picked, i, wanted->structs, i);
  check_and_end(&picked, NULL);
}

/* The last number is the table's last record. */
static void follow(const pit_record_type *type, const int64_t numbers[FOLLOWED],
                   pit_record_layout large_tiles) {
  const pit_record_layout layouts[] = {PIT_AOS, PIT_AOSOA(8), PIT_AOS,     large_tiles,
                                       PIT_AOS, PIT_SOA,      large_tiles, PIT_SOA};
  model wanted = new_model(PIT_HOST, type, PIT_AOS, PIT_DIMS(FOLLOWED));
  pit_records table, next;
  ASSERT_OK(
      pit_records_alloc(&table, PIT_DEVICE, type, PIT_SOA, PIT_DIMS(numbers[FOLLOWED - 1] + 1)));
  for (int i = 0; i < FOLLOWED; i++)
    ASSERT_OK(pit_records_copy_range(&table, numbers[i], &wanted.table, i, 1, NULL));
  for (int step = 0; step < COUNT_OF(layouts); step++) {
    ASSERT_OK(pit_records_alloc(&next, PIT_DEVICE, type, layouts[step], table.shape));
    ASSERT_OK(pit_records_copy(&next, &table, NULL));
    ASSERT_OK(pit_records_free(&table));
    table = next;
    check_followed(&table, numbers, &wanted);
  }
  ASSERT_OK(pit_records_free(&table));
  end_model(&wanted);
}

/* A column passes the maximum pitch, and a conversion one launch. The first two numbers are
 * neighbours, so that a gather takes all for near. */
TEST(records_past_32_bit_offsets_convert_and_gather) {
  static const int64_t numbers[FOLLOWED] = {357913940, 357913941, 0, 268435456, 400000002};
  follow(&padded_type, numbers, PIT_AOSOA(64));
}

/* One tile passes 4 GiB, with two long fields or with many short ones. */
TEST_EACH(wide_records_past_32_bit_offsets_convert_and_gather, number, 2) {
  static const int64_t numbers[FOLLOWED] = {61356, 61357, 0, 65535, 65600};
  const int count = number == 0 ? 2 : PIT_MAX_FIELDS;
  int64_t sizes[PIT_MAX_FIELDS], gaps[PIT_MAX_FIELDS] = {0};
  for (int i = 0; i < count; i++) sizes[i] = 70000 / count + i % 2;
  follow(type_of(count, 0, sizes, gaps), numbers, PIT_AOSOA(PIT_MAX_TILE_RECORDS));
}
