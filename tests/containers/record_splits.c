/* Structs become columns, and columns structs, by each of the kernels for that. */
#include "kernel.h"
#include "plan/limits.h"
#include "plan/records.h"
#include "tables.h"

/* From one field to the most, with any alignment, and some much wider than the rest. */
static const pit_record_type *random_crowded_type(void) {
  static const int64_t grains[] = {1, 1, 1, 2, 4, 8}, widths[] = {1, 2, 4, 31, 256, 300, 3000};
  const int count = (int)random_between(1, one_in(8) ? PIT_MAX_FIELDS : one_in(2) ? 200 : 20);
  const int64_t grain = RANDOM_OF(grains), width = RANDOM_OF(widths);
  const bool has_gaps = one_in(2);
  int64_t sizes[PIT_MAX_FIELDS], gaps[PIT_MAX_FIELDS];
  for (int i = 0; i < count; i++) {
    sizes[i] = grain * random_between(1, one_in(10) ? (width + grain - 1) / grain : 3);
    gaps[i] = has_gaps && one_in(3) ? grain * random_between(1, 5) : 0;
  }
  return type_of(count, has_gaps ? grain * random_between(0, 5) : 0, sizes, gaps);
}

static void copy_random_range(const model *dst, const model *src, int64_t count) {
  const int64_t to = random_between(0, dst->table.count - count);
  const int64_t from = random_between(0, src->table.count - count);
  ASSERT_OK(pit_records_copy_range(&dst->table, to, &src->table, from, count, NULL));
  for (int64_t i = 0; i < count; i++) expect_record(dst, to + i, src->structs, from + i);
}

static void split_and_join(pit_space space, const pit_record_type *type, pit_record_layout layout,
                           int64_t count, int64_t spare) {
  model first = new_model(space, type, PIT_AOS, PIT_DIMS(count + spare));
  model columns = new_model(space, type, layout, PIT_DIMS(count + spare));
  model last = new_model(space, type, PIT_AOS, PIT_DIMS(count + spare));
  copy_random_range(&columns, &first, count);
  copy_random_range(&last, &columns, count);
  check_and_end(&first, &columns);
  check_and_end(&last, NULL);
}

TEST_SPACES(crowded_structs_split_and_join) {
  FOR_CASES (60) {
    const pit_record_type *type = random_crowded_type();
    const int64_t count = random_between(1, 150000 / (type->size_bytes + 1) + 70);
    if (!one_in(4)) pit_limits.tile_bytes = 0;
    if (one_in(6)) pit_limits.launch_slots = 1024;
    split_and_join(space, type, one_in(2) ? PIT_SOA : PIT_AOSOA(1 << random_between(1, 10)), count,
                   one_in(3) ? 0 : random_between(1, 300));
    restore_limits();
  }
}

/* Blocks of a large move hold more records. */
TEST_EACH(large_tables_of_narrow_fields_split_and_join, number, 4) {
  static const int counts[] = {3, 45, 171, 333};
  int64_t sizes[PIT_MAX_FIELDS], gaps[PIT_MAX_FIELDS] = {0};
  for (int i = 0; i < PIT_MAX_FIELDS; i++) sizes[i] = 1 + i % 3;
  const pit_record_type *type = type_of(counts[number], 1, sizes, gaps);
  split_and_join(SPACE_COUNT > 1 ? PIT_DEVICE : PIT_HOST, type,
                 number % 2 ? PIT_AOSOA(64) : PIT_SOA, (12 << 20) / type->size_bytes, 100);
}

/* A few fields of any alignment, of which some are long. The largest structs have many parts. */
static const pit_record_type *random_wide_type(int64_t widest_bytes) {
  static const int64_t grains[] = {1, 1, 2, 4, 4, 16};
  const int count = (int)random_between(1, one_in(10) ? 500 : one_in(4) ? 60 : 6);
  const int64_t grain = RANDOM_OF(grains), long_one = random_between(0, count - 1);
  int64_t sizes[PIT_MAX_FIELDS], gaps[PIT_MAX_FIELDS];
  for (int i = 0; i < count; i++) {
    const int64_t most_bytes = i == long_one ? widest_bytes : one_in(4) ? 400 : 16;
    sizes[i] = grain * random_between(1, most_bytes / grain);
    gaps[i] = one_in(6) ? random_between(0, 5) * grain : 0;
  }
  return type_of(count, one_in(4) ? random_between(0, 40) : 0, sizes, gaps);
}

TEST_SPACES(wide_structs_split_and_join) {
  static const int64_t widths[] = {300, 1000, 3000, 20000, 100000};
  FOR_CASES (60) {
    const pit_record_type *type = random_wide_type(RANDOM_OF(widths));
    pit_limits.tile_bytes = 0;
    if (one_in(6)) pit_limits.launch_slots = 16;
    split_and_join(space, type, one_in(2) ? PIT_SOA : PIT_AOSOA(1 << random_between(1, 7)),
                   random_between(1, 100000 / type->size_bytes + 3), random_between(0, 70));
    restore_limits();
  }
}

TEST_EACH(large_tables_of_wide_fields_split_and_join, number, 4) {
  static const int counts[] = {2, 3, 40, 1};
  static const int64_t widths[] = {301, 3072, 1001, PIT_MAX_ELEMENT_BYTES - 1};
  int64_t sizes[PIT_MAX_FIELDS] = {widths[number]}, gaps[PIT_MAX_FIELDS] = {0};
  for (int i = 1; i < PIT_MAX_FIELDS; i++) sizes[i] = number == 1 ? 4 : 1 + i % 3;
  const pit_record_type *type = type_of(counts[number], 0, sizes, gaps);
  split_and_join(SPACE_COUNT > 1 ? PIT_DEVICE : PIT_HOST, type, number % 2 ? PIT_AOSOA(4) : PIT_SOA,
                 (12 << 20) / type->size_bytes, 1);
}

/* At one shift the long field is aligned, and the parts of its struct start inside its words. */
TEST_SPACES(wide_structs_are_written_from_any_address) {
  const pit_record_type *type = type_of(3, 0, (int64_t[]){1, 20000, 3}, (int64_t[3]){0});
  for (int shift_bytes = 0; shift_bytes < 4; shift_bytes++) {
    model from = new_model(space, type, PIT_AOS, PIT_DIMS(4));
    model to = new_model(space, type, PIT_SOA, PIT_DIMS(3));
    pit_array structs;
    ASSERT_OK(pit_wrap(&structs, (char *)from.table.memory.data + shift_bytes, space,
                       from.table.memory.dtype, to.table.shape, NULL));
    ASSERT_OK(pit_records_write(&to.table, 0, &structs, NULL));
    for (int i = 0; i < 3; i++) expect_record(&to, i, from.structs + shift_bytes, i);
    check_and_end(&to, &from);
  }
}

#ifdef PIT_DOUBLE
TEST(parts_that_are_rounded_up_may_be_fewer) {
  split_and_join(PIT_DEVICE, type_of(1, 0, (int64_t[]){256L * 4097}, (int64_t[]){0}), PIT_SOA, 1,
                 0);
}

static pit_status check_weave_offsets(void *launches, const pit_launch *launch) {
  const pit_weave_arguments *weave = &launch->arguments.weave;
  ASSERT_EQ(launch->kernel, PIT_KERNEL_WEAVE_JOIN);
  ASSERT((int64_t)weave->record_bytes.value << weave->batch_shift <= INT32_MAX);
  *(int *)launches += weave->pitch_bytes.value == 1;
  return PIT_OK;
}

/* Only planned. A last byte that starts a sector may have a launch to itself. */
TEST(a_narrow_section_of_wide_structs_keeps_32_bit_offsets) {
  int launches_of_one_byte = 0;
  for (int count = 900; count < 1000; count++) {
    int64_t sizes[PIT_MAX_FIELDS], gaps[PIT_MAX_FIELDS] = {0};
    for (int i = 0; i < count; i++) sizes[i] = i == 0 ? 159 : 160;
    sizes[count - 1] = 1;
    static _Alignas(PIT_SECTOR_BYTES) char sector[PIT_SECTOR_BYTES];
    const pit_record_move move = {.dst = pit_record_side_of(sector + 1, 0, PIT_AOS, 0),
                                  .src = pit_record_side_of(NULL, 1 << 16, PIT_SOA, 0),
                                  .count = 1 << 16,
                                  .type = type_of(count, 0, sizes, gaps)};
    ASSERT_OK(
        pit_plan_records(&move, (pit_launch_sink){check_weave_offsets, &launches_of_one_byte}));
  }
  ASSERT(launches_of_one_byte > 0);
}

TEST(a_change_of_layout_is_one_launch) {
  model columns = new_model(PIT_DEVICE, &padded_type, PIT_SOA, PIT_DIMS(5003));
  model structs = new_model(PIT_DEVICE, &padded_type, PIT_AOS, PIT_DIMS(5003));
  ASSERT_OK(pit_records_copy_range(&columns.table, 7, &structs.table, 1, 4990, NULL));
  ASSERT_OK(pit_records_copy(&structs.table, &columns.table, NULL));
  ASSERT_EQ(double_kernel_launches(PIT_KERNEL_SPLIT_RECORDS), 1);
  ASSERT_EQ(double_kernel_launches(PIT_KERNEL_JOIN_RECORDS), 1);
  ASSERT_EQ(double_count().launches, 2);
  end_model(&columns);
  end_model(&structs);
}

TEST(sections_fall_in_every_way_on_chunks) {
  int64_t sizes[PIT_MAX_FIELDS], gaps[PIT_MAX_FIELDS] = {0};
  for (int i = 0; i < PIT_MAX_FIELDS; i++) sizes[i] = 1;
  for (int count = 257; count < 257 + 48; count++)
    split_and_join(PIT_DEVICE, type_of(count, 0, sizes, gaps), PIT_SOA, 40, 3);
}

#define BATCHES PIT_KERNEL_SPLIT_RECORDS, PIT_KERNEL_JOIN_RECORDS
#define SECTIONS PIT_KERNEL_SPLIT_SECTIONS, PIT_KERNEL_JOIN_SECTIONS
#define TEAMS PIT_KERNEL_SPLIT_WIDE_RECORDS, PIT_KERNEL_JOIN_WIDE_RECORDS
#define WEAVES PIT_KERNEL_WEAVE_SPLIT, PIT_KERNEL_WEAVE_JOIN

static const struct {
  int field_count;
  int64_t field_bytes, gap_bytes;
  pit_record_layout layout;
  pit_kernel split, join;
  int launches; /* of each */
} choices[] = {
    {5, 4, 0, PIT_SOA, BATCHES, 1},
    {5, 2, 0, PIT_SOA, WEAVES, 1},
    {5, 2, 0, PIT_AOSOA(2), BATCHES, 1},
    {5, 8, 4, PIT_AOSOA(4), PIT_KERNEL_WEAVE_SPLIT, PIT_KERNEL_JOIN_RECORDS, 1},
    {40, 8, 0, PIT_SOA, PIT_KERNEL_SPLIT_SECTIONS, PIT_KERNEL_WEAVE_JOIN, 1},
    {6, 8, 0, PIT_AOSOA(4), PIT_KERNEL_SPLIT_RECORDS, PIT_KERNEL_WEAVE_JOIN, 1},
    {40, 8, 0, PIT_AOSOA(2), SECTIONS, 1},
    {5, 4, 0, PIT_AOSOA(16), PIT_KERNEL_SPLIT_RECORDS, PIT_KERNEL_WEAVE_JOIN, 1},
    {5, 24, 0, PIT_SOA, TEAMS, 1},
    {150, 24, 0, PIT_SOA, WEAVES, 1},
    {228, 257, 0, PIT_AOSOA(4), TEAMS, 1},
    {4, 512, 0, PIT_AOSOA(2), SECTIONS, 1},
    {229, 257, 0, PIT_SOA, PIT_KERNEL_RECORD_ROWS, PIT_KERNEL_JOIN_WIDE_RECORDS, 2},
    {2, 1025, 0, PIT_AOSOA(2), PIT_KERNEL_RECORD_ROWS, PIT_KERNEL_RECORD_ROWS, 1},
    {2, 1040, 0, PIT_AOSOA(2), PIT_KERNEL_RECORDS, PIT_KERNEL_RECORDS, 1},
    {1000, 4, 0, PIT_SOA, WEAVES, 1},
    {1000, 12, 4, PIT_SOA, WEAVES, 2},
    {1000, 128, 0, PIT_SOA, WEAVES, 16},
};

TEST_EACH(each_kind_of_struct_has_its_kernels, number, COUNT_OF(choices)) {
  int64_t sizes[PIT_MAX_FIELDS], gaps[PIT_MAX_FIELDS];
  for (int i = 0; i < PIT_MAX_FIELDS; i++) {
    sizes[i] = choices[number].field_bytes;
    gaps[i] = choices[number].gap_bytes;
  }
  pit_limits.tile_bytes = 0;
  split_and_join(PIT_DEVICE, type_of(choices[number].field_count, 0, sizes, gaps),
                 choices[number].layout, 32, 0);
  const int launches =
      choices[number].launches * (choices[number].split == choices[number].join ? 2 : 1);
  ASSERT_EQ(double_kernel_launches(choices[number].split), launches);
  ASSERT_EQ(double_kernel_launches(choices[number].join), launches);
  ASSERT_EQ(double_count().launches, 2 * choices[number].launches);
}
#endif
