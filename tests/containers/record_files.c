#include "io/files.h"
#include "tables.h"

TEST_SPACES(a_saved_table_is_its_structs_and_loads_in_any_layout) {
  enter_scratch();
  FOR_CASES (12) {
    const pit_record_type *type = random_type();
    pit_dims shape = one_in(6) ? PIT_DIMS(0) : random_shape((int)random_between(0, 3), 300);
    model records = new_model(space, type, random_layout(), shape);
    ASSERT_OK(pit_records_save("table.npy", &records.table, NULL));
    int64_t file_bytes, data_bytes = records.table.count * type->size_bytes;
    char *file = read_file("table.npy", &file_bytes), *expected = snapshot(&records);
    memset(expected, 0, (size_t)data_bytes);
    for (int64_t i = 0; i < records.table.count; i++)
      copy_fields(expected + i * type->size_bytes, struct_at(&records, i), type);
    ASSERT(!memcmp(file + file_bytes - data_bytes, expected, (size_t)data_bytes));
    free(file);
    free(expected);

    ASSERT_OK(pit_records_free(&records.table));
    ASSERT_OK(pit_records_load(&records.table, "table.npy", space, one_in(2) ? type : NULL,
                               random_layout()));
    ASSERT_EQ(records.table.count, naive_count(shape));
    ASSERT_EQ(records.table.type.field_count, type->field_count);
    assert_as_modelled(&records);
    end_model(&records);
  }
  leave_scratch();
}

TEST(fields_are_found_by_name_and_converted) {
  static const unsigned char data[] = {7, 0, 0, 1, 2, 9, 0xfe, 8, 0, 0, 0, 3, 9, 0xfd};
  padded found[2];
  pit_records table;
  pit_array structs;
  enter_scratch();
  write_npy("in.npy",
            "{'descr': [('kind', '<i2'), ('', '|V1'), ('mass', '>u2'), ('extra', '|u1'),"
            " ('charge', '|i1')], 'fortran_order': False, 'shape': (2,)}",
            data, sizeof data);
  ASSERT_OK(pit_records_load(&table, "in.npy", PIT_HOST, &padded_type, PIT_SOA));
  ASSERT_OK(pit_wrap(&structs, found, PIT_HOST, PIT_OPAQUE(sizeof *found), PIT_DIMS(2), NULL));
  ASSERT_OK(pit_records_read(&structs, &table, 0, NULL));
  ASSERT(found[0].kind == 7 && found[0].mass == 258 && found[0].charge == -2);
  ASSERT(found[1].kind == 8 && found[1].mass == 3 && found[1].charge == -3);
  ASSERT_OK(pit_records_free(&table));
  leave_scratch();
}

TEST(only_names_in_utf8_are_saved) {
  static const pit_field utf8[] = {{"\xc3\xa9t\xc3\xa9", 0, PIT_F32, {0}}},
                         latin1[] = {{"\xe9t\xe9", 0, PIT_F32, {0}}};
  static const pit_record_type good = PIT_RECORD_TYPE(float, utf8),
                               bad = PIT_RECORD_TYPE(float, latin1);
  pit_records table;
  enter_scratch();
  ASSERT_OK(pit_records_alloc(&table, PIT_HOST, &good, PIT_SOA, PIT_DIMS(3)));
  ASSERT_OK(pit_records_save("out.npy", &table, NULL));
  ASSERT_OK(pit_records_free(&table));
  ASSERT_OK(pit_records_alloc(&table, PIT_HOST, &bad, PIT_SOA, PIT_DIMS(5)));
  ASSERT_REFUSED(pit_records_save("out.npy", &table, NULL), PIT_ERROR_ARGUMENT,
                 "UTF-8, found the byte 0xe9");
  ASSERT_OK(pit_records_free(&table));
  ASSERT_OK(pit_records_load(&table, "out.npy", PIT_HOST, &good, PIT_SOA));
  ASSERT_EQ(table.count, 3);
  ASSERT_OK(pit_records_free(&table));
  leave_scratch();
}

TEST(a_file_that_does_not_fit_the_struct_is_refused) {
  static const struct {
    const char *descr;
    pit_status status;
    const char *text;
  } cases[] = {
      {"'<f8'", PIT_ERROR_DTYPE, "expected a structured dtype, found f64"},
      {"[('mass', '<f8'), ('x', '<f4')]", PIT_ERROR_ARGUMENT, "'charge', found only 'mass', 'x'"},
      {"[('mass', '<f8', (3,))]", PIT_ERROR_SHAPE, "'mass': expected 1 values, found 3"},
      {"[('mass', '|S5')]", PIT_ERROR_DTYPE, "'mass'"},
      {"[('mass', [('count', '<i8')])]", PIT_ERROR_DTYPE, "'mass'"},
      {"[('mass', '<c8')]", PIT_ERROR_DTYPE, "'mass'"}};
  pit_records table = {0};
  enter_scratch();
  for (int number = 0; number < COUNT_OF(cases); number++) {
    char header[200];
    snprintf(header, sizeof header, "{'descr': %s, 'fortran_order': False, 'shape': (0,)}",
             cases[number].descr);
    write_npy("in.npy", header, "", 0);
    ASSERT_REFUSED(pit_records_load(&table, "in.npy", PIT_HOST, &padded_type, PIT_SOA),
                   cases[number].status, cases[number].text);
  }
  ASSERT(!table.type.fields);
  leave_scratch();
}
