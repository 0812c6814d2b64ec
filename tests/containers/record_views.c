#define PIT_BOUNDS_CHECK
#include "tables.h"

typedef struct {
  uint8_t kind;
  float axes[2][3];
  double mass;
} mixed;

static const pit_field mixed_fields[] = {PIT_FIELD_OF(mixed, mass, PIT_F64),
                                         PIT_FIELD_OF(mixed, kind, PIT_U8),
                                         PIT_FIELD_OF(mixed, axes, PIT_F32)};
static const pit_record_type mixed_type = PIT_PADDED_RECORD_TYPE(mixed, mixed_fields, 7);

#define TEST_ACCESSORS(name, layout)                                                               \
  PIT_DEFINE_RECORD_VIEW(name##_view, mixed, layout);                                              \
  PIT_DEFINE_RECORD_VIEW(name##_const_view, const mixed, layout);                                  \
  TEST(accessors_reach_##name) {                                                                   \
    model records = new_model(PIT_HOST, &mixed_type, layout, PIT_DIMS(5, 7));                      \
    name##_view view;                                                                              \
    name##_const_view reader;                                                                      \
    ASSERT_OK(PIT_BIND_RECORDS(&view, &records.table));                                            \
    ASSERT_OK(PIT_BIND_RECORDS(&reader, &records.table));                                          \
    ASSERT_EQ(view.count, 35);                                                                     \
    for (int i = 0; i < 35;) {                                                                     \
      mixed *expected = (void *)struct_at(&records, i);                                            \
      ASSERT_EQ(PIT_FIELD(reader, kind, i), expected->kind);                                       \
      PIT_FIELD(view, axes, i)[1][2] = expected->axes[1][2] = (float)i;                            \
      PIT_FIELD(view, mass, i++) = expected->mass = 0.5;                                           \
    }                                                                                              \
    assert_as_modelled(&records);                                                                  \
    end_model(&records);                                                                           \
  }
TEST_ACCESSORS(aos, PIT_AOS)
TEST_ACCESSORS(soa, PIT_SOA)
TEST_ACCESSORS(aosoa, PIT_AOSOA(8))

/* Reads a view of the records from `first` on, and gives the number after its last. */
static int64_t check_field(const pit_array *view, const model *records, const pit_field *field,
                           int64_t first) {
  int64_t item_bytes = PIT_DTYPE_BYTES(field->dtype), items = naive_count(field->shape), item = 0;
  ASSERT_EQ(view->dtype, field->dtype);
  pit_array host;
  ASSERT_OK(pit_alloc(&host, PIT_HOST, view->dtype, view->shape, NULL));
  ASSERT_OK(pit_copy(&host, view, NULL));
  FOR_INDICES (index, host.shape) {
    const char *expected = struct_at(records, first + item / items) + field->offset_bytes;
    ASSERT(!memcmp(naive_address(&host, &index), expected + item++ % items * item_bytes,
                   (size_t)item_bytes));
  }
  ASSERT_OK(pit_free(&host));
  return first + item / items;
}

TEST_SPACES(every_field_is_one_view_or_two) {
  FOR_CASES (60) {
    const pit_record_type *type = random_type();
    const pit_field *field = &type->fields[random_between(0, type->field_count - 1)];
    pit_dims shape = one_in(10) ? PIT_DIMS(0, 3) : random_shape((int)random_between(0, 4), 200);
    model records = new_model(space, type, random_layout(), shape);
    pit_array view, rest;
    if (records.table.layout == PIT_AOS || records.table.layout == PIT_SOA) {
      ASSERT_OK(pit_records_field(&view, &records.table, field->name));
      ASSERT_EQ(view.shape.rank, shape.rank + field->shape.rank);
      ASSERT_EQ(check_field(&view, &records, field, 0), records.table.count);
    } else {
      ASSERT_OK(pit_records_tiled_field(&view, &rest, &records.table, field->name));
      ASSERT_EQ(check_field(&rest, &records, field, check_field(&view, &records, field, 0)),
                records.table.count);
    }
    ASSERT_REFUSED(pit_free(&view), PIT_ERROR_OWNERSHIP, "view");
    end_model(&records);
  }
}

TEST(bad_types_are_refused) {
  static const struct {
    pit_field second;
    pit_status status;
    const char *text;
  } cases[] = {
      {{"b", 4, PIT_F32, {0, {0}}}, PIT_ERROR_OVERLAP, "'a' and 'b' overlap"},
      {{"b", 13, PIT_F32, {0, {0}}}, PIT_ERROR_RANGE, "16 bytes, found 4 bytes at offset 13"},
      {{"b", 8, PIT_F32, {1, {3}}}, PIT_ERROR_RANGE, "found 12 bytes"},
      {{"b", INT64_MIN, PIT_F32, {0, {0}}}, PIT_ERROR_RANGE, "field 'b'"},
      {{"b", INT64_MAX, PIT_F32, {0, {0}}}, PIT_ERROR_RANGE, "field 'b'"},
      {{"b", 8, PIT_F32, {2, {INT64_MAX, 4}}}, PIT_ERROR_OVERFLOW, "field 'b'"},
      {{"b", 8, PIT_F32, {1, {0}}}, PIT_ERROR_SHAPE, "1 byte or more"},
      {{"b", 8, 0, {0, {0}}}, PIT_ERROR_DTYPE, "field 'b'"},
      {{"a", 8, PIT_F32, {0, {0}}}, PIT_ERROR_ARGUMENT, "'a' twice"},
      {{NULL, 8, PIT_F32, {0, {0}}}, PIT_ERROR_ARGUMENT, "expected a name"}};
  pit_records table = {0};
  for (int number = 0; number < COUNT_OF(cases); number++) {
    pit_field fields[] = {{.name = "a", .dtype = PIT_F64}, cases[number].second};
    pit_record_type type = PIT_RECORD_TYPE(padded, fields);
    ASSERT_REFUSED(pit_records_alloc(&table, PIT_HOST, &type, PIT_SOA, PIT_DIMS(3)),
                   cases[number].status, cases[number].text);
  }
  pit_record_type type = padded_type;
  ASSERT_REFUSED(pit_records_alloc(&table, PIT_HOST, &type, PIT_AOSOA(24), PIT_DIMS(3)),
                 PIT_ERROR_LAYOUT, "found 24");
  ASSERT_REFUSED(pit_records_alloc(&table, PIT_HOST, &type, PIT_SOA, PIT_DIMS(INT64_MAX, 2)),
                 PIT_ERROR_OVERFLOW, "");
  type.field_count = PIT_MAX_FIELDS + 1;
  ASSERT_REFUSED(pit_records_alloc(&table, PIT_HOST, &type, PIT_SOA, PIT_DIMS(3)),
                 PIT_ERROR_OVERFLOW, "fields");
  ASSERT(!table.type.fields);
  ASSERT_OK(pit_records_free(&table));
}

TEST(a_member_that_is_not_listed_is_noticed) {
  pit_records table;
  const pit_field fields[] = {PIT_FIELD_OF(padded, kind, PIT_U8),
                              PIT_FIELD_OF(padded, mass, PIT_F64)};
  pit_record_type type = PIT_RECORD_TYPE(padded, fields);
  ASSERT_REFUSED(pit_records_alloc(&table, PIT_HOST, &type, PIT_SOA, PIT_DIMS(3)),
                 PIT_ERROR_ARGUMENT,
                 "expected 0 bytes that no field covers, found 7, the first at offset 8");
  type = padded_type;
  type.field_count--;
  ASSERT_REFUSED(pit_records_alloc(&table, PIT_HOST, &type, PIT_SOA, PIT_DIMS(3)),
                 PIT_ERROR_ARGUMENT,
                 "expected 3 bytes that no field covers, found 4, the first at offset 12");
}

TEST(bad_calls_are_refused) {
  model first = new_model(PIT_HOST, &padded_type, PIT_AOSOA(8), PIT_DIMS(2, 5));
  model second = new_model(PIT_HOST, &mixed_type, PIT_SOA, PIT_DIMS(10));
  pit_records *tiled = &first.table, *other = &second.table, flat;
  pit_array view = {0};
  soa_view columns;
  aosoa_view tiles;
  ASSERT_REFUSED(PIT_BIND_RECORDS(&columns, tiled), PIT_ERROR_LAYOUT, "SOA, found PIT_AOSOA(8)");
  ASSERT_REFUSED(PIT_BIND_RECORDS(&tiles, tiled), PIT_ERROR_DTYPE, "40 bytes, found 16");
  ASSERT_REFUSED(pit_records_field(&view, tiled, "mass"), PIT_ERROR_LAYOUT, "tiled_field");
  ASSERT_REFUSED(pit_records_field(&view, other, "Mass"), PIT_ERROR_ARGUMENT, "'axes', 'mass'");
  ASSERT_REFUSED(pit_records_copy(tiled, other, NULL), PIT_ERROR_DTYPE, "16 bytes");
  ASSERT_REFUSED(pit_records_copy_range(tiled, 8, tiled, 0, 3, NULL), PIT_ERROR_RANGE, "within 10");
  ASSERT_REFUSED(pit_records_copy_range(tiled, 0, tiled, -1, 3, NULL), PIT_ERROR_RANGE, "source");
  ASSERT_REFUSED(pit_records_copy_range(tiled, 1, tiled, 0, INT64_MIN, NULL), PIT_ERROR_RANGE, "");
  ASSERT_REFUSED(pit_records_write(tiled, 0, &other->memory, NULL), PIT_ERROR_DTYPE, "(16)");
  ASSERT_REFUSED(pit_records_resize(tiled, -1, NULL), PIT_ERROR_SHAPE, "-1");
  ASSERT_REFUSED(pit_records_resize(tiled, INT64_MAX, NULL), PIT_ERROR_OVERFLOW, "");

  ASSERT_OK(pit_records_alloc(&flat, PIT_HOST, &padded_type, PIT_AOS, PIT_DIMS(10)));
  ASSERT_REFUSED(pit_records_copy(tiled, &flat, NULL), PIT_ERROR_SHAPE, "rank");
  ASSERT_REFUSED(pit_records_write(tiled, 1, &flat.memory, NULL), PIT_ERROR_RANGE, "number 1");
  ASSERT_OK(pit_read_only(&view, &flat.memory));
  ASSERT_REFUSED(pit_records_read(&view, tiled, 0, NULL), PIT_ERROR_READ_ONLY, "");
  pit_records stale = flat;
  ASSERT_OK(pit_records_free(&flat));
  ASSERT_REFUSED(pit_records_copy_range(tiled, 0, &stale, 0, 1, NULL), PIT_ERROR_OWNERSHIP, "");
  ASSERT_REFUSED(pit_records_free(&stale), PIT_ERROR_OWNERSHIP, "");
  assert_as_modelled(&first);
  end_model(&first);
  end_model(&second);
}

TEST(tables_whose_fields_differ_in_any_way_are_refused) {
  static const pit_field own = {"a", 0, PIT_F32, {1, {2}}};
  static const pit_field others[] = {{"b", 0, PIT_F32, {1, {2}}},
                                     {"a", 4, PIT_F32, {1, {2}}},
                                     {"a", 0, PIT_I32, {1, {2}}},
                                     {"a", 0, PIT_F32, {1, {3}}},
                                     {"a", 0, PIT_F32, {2, {2, 1}}}};
  pit_records dst, src;
  ASSERT_OK(
      pit_records_alloc(&dst, PIT_HOST, &(pit_record_type){&own, 1, 12, 4}, PIT_SOA, PIT_DIMS(3)));
  for (const pit_field *other = others; other < others + COUNT_OF(others); other++) {
    const pit_record_type type = {other, 1, 12, 12 - 4 * naive_count(other->shape)};
    ASSERT_OK(pit_records_alloc(&src, PIT_HOST, &type, PIT_SOA, dst.shape));
    ASSERT_REFUSED(pit_records_copy(&dst, &src, NULL), PIT_ERROR_DTYPE,
                   "expected the field 'a', f32(2) of 8 bytes at offset 0; found '");
    ASSERT_OK(pit_records_free(&src));
  }
  ASSERT_OK(pit_records_free(&dst));
}

TEST(many_small_steps_up_and_down_move_the_table_seldom) {
  enum { MOST = 10000 };
  pit_records table;
  int moves = 0;
  ASSERT_OK(pit_records_alloc(&table, PIT_HOST, &padded_type, PIT_AOS, PIT_DIMS(0)));
  for (int step = 1; step <= 2 * MOST; step++) {
    const uintptr_t block = (uintptr_t)table.memory.data;
    ASSERT_OK(pit_records_resize(&table, step <= MOST ? step : 2 * MOST - step, NULL));
    moves += (uintptr_t)table.memory.data != block;
    ASSERT(table.memory.shape.at[0] <= 2 * table.count);
  }
  ASSERT(moves < 50);
  ASSERT_OK(pit_records_free(&table));
}
