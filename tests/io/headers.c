/* Headers that are odd but valid, and files that are refused. */
#include "files.h"

#include <fenv.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape ", }\n"

static void check_refused(const char *path, pit_status status, const char *text) {
  pit_array array = {.dtype = 7};
  ASSERT_REFUSED(pit_npy_load(&array, path, PIT_HOST), status, text);
  ASSERT_EQ(array.dtype, 7);
  ASSERT(!array.data);
}

static const struct {
  const char *header;
  pit_status status;
  const char *text;
} bad_headers[] = {
    {HEADER("'<f8'", "(9,)"), PIT_ERROR_FORMAT, "truncated: expected 72 bytes of data"},
    {HEADER("'<f8'", "(1000000, 1000000)"), PIT_ERROR_FORMAT, "expected 8000000000000 bytes"},
    {HEADER("'<f8'", "(4294967296, 4294967296)"), PIT_ERROR_OVERFLOW, ""},
    {HEADER("'<f8'", "(99999999999999999999,)"), PIT_ERROR_OVERFLOW, "64 bits"},
    {HEADER("'<f8'", "(-1,)"), PIT_ERROR_FORMAT, "an extent of 0 or more, found -1"},
    {HEADER("'<f8'", "(1.5,)"), PIT_ERROR_FORMAT, "found .5"},
    {HEADER("'<f8'", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)"), PIT_ERROR_SHAPE, "at most 16 axes"},
    {HEADER("'|O'", "(1,)"), PIT_ERROR_DTYPE, "object dtype"},
    {HEADER("[('a', '<f4'), ('b', '|O')]", "(1,)"), PIT_ERROR_DTYPE, "field 'b': expected numbers"},
    {HEADER("'<U3'", "(1,)"), PIT_ERROR_DTYPE, "strings"},
    {HEADER("'<i3'", "(1,)"), PIT_ERROR_DTYPE, "'<i3'"},
    {HEADER("'<f8x'", "(1,)"), PIT_ERROR_DTYPE, "'<f8x'"},
    {HEADER("'<i0'", "(1,)"), PIT_ERROR_DTYPE, "'<i0'"},
    {HEADER("''", "(1,)"), PIT_ERROR_DTYPE, "found ''"},
    {HEADER("[]", "(1,)"), PIT_ERROR_DTYPE, "empty"},
    {HEADER("'|V4194305'", "(0,)"), PIT_ERROR_OVERFLOW, "4194304"},
    {HEADER("[('a', '<f8', (1000, 1000))]", "(0,)"), PIT_ERROR_OVERFLOW, "4194304"},
    {HEADER("[('\\U99999999', '<f8')]", "(0,)"), PIT_ERROR_FORMAT, "a character's number"},
    {HEADER("[('a\\x00b', '<f8')]", "(0,)"), PIT_ERROR_FORMAT, "other than NUL"},
    {HEADER("[('a', '<f8'), ('b', '<f8'), ('a', '<i4')]", "(0,)"), PIT_ERROR_FORMAT, "'a' again"},
    {"{'descr': '<f8', 'shape': (1,)}", PIT_ERROR_FORMAT, "no 'fortran_order'"},
    {"{'descr': '<f8', 'descr': '<f4'}", PIT_ERROR_FORMAT, "once"},
    {"{'descr': '<f8', 'fortran_order': 0}", PIT_ERROR_FORMAT, "True or False"},
    {"{'descr': '<f8", PIT_ERROR_FORMAT, "a closing quote, found its end"},
    {HEADER("'<f8'", "(1,)") "x", PIT_ERROR_FORMAT, "after the dictionary"},
};

TEST_EACH(a_bad_header_names_its_fault, i, COUNT_OF(bad_headers)) {
  enter_scratch();
  write_npy("a.npy", bad_headers[i].header, (char[64]){0}, 64);
  check_refused("a.npy", bad_headers[i].status, bad_headers[i].text);
  leave_scratch();
}

static const struct {
  const char *contents, *text;
} other_files[] = {
    {"", "an empty file"},
    {"PK\x03\x04\x14", ".npz"},
    {"1.0 2.0\n3.0 4.0\n", "a text file"},
    {"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"},
    {"\x01\x02\x03\x04", "binary data"},
    {"\x93NUM", "truncated"},
    {"\x93NUMPY\x04\x01", "found 4.1"},
};

TEST_EACH(another_kind_of_file_is_named, i, COUNT_OF(other_files)) {
  enter_scratch();
  write_file("a.npy", other_files[i].contents, (int64_t)strlen(other_files[i].contents));
  check_refused("a.npy", PIT_ERROR_FORMAT, other_files[i].text);
  leave_scratch();
}

TEST(only_regular_files_are_read) {
  enter_scratch();
  check_refused(NULL, PIT_ERROR_ARGUMENT, "path is NULL");
  check_refused("%s.npy", PIT_ERROR_IO, "pit_npy_load: %s.npy: cannot open the file: No such file");
  check_refused(".", PIT_ERROR_IO, "a directory");
  ASSERT_EQ(mkfifo("pipe", 0600), 0);
  check_refused("pipe", PIT_ERROR_IO, "a pipe");
  leave_scratch();
}

TEST(headers_past_the_limits_are_refused) {
  enter_scratch();
  char *header = calloc(PIT_NPY_MAX_HEADER_BYTES + 2, 1);
  ASSERT(header);
  int length = sprintf(header, "{'descr': ");
  while (length < 100000) length += sprintf(header + length, "[('a', ");
  write_npy("a.npy", header, "", 0);
  check_refused("a.npy", PIT_ERROR_OVERFLOW, "nested at most 32 deep");
  length = sprintf(header, "{'descr': [");
  for (int field = 0; field <= PIT_NPY_MAX_FIELDS; field++)
    length += sprintf(header + length, "('','V1'),");
  write_npy("a.npy", header, "", 0);
  check_refused("a.npy", PIT_ERROR_OVERFLOW, "at most 65536 fields");
  memset(header, ' ', PIT_NPY_MAX_HEADER_BYTES + 1);
  write_npy("a.npy", header, "", 0);
  check_refused("a.npy", PIT_ERROR_OVERFLOW, "a header of at most 1048576 bytes");
  free(header);
  leave_scratch();
}

/* Visiting each field of each item would take hours. */
TEST(empty_fields_add_no_work) {
  enum { ITEMS = 1 << 21 };
  enter_scratch();
  char *header = malloc(PIT_NPY_MAX_HEADER_BYTES);
  uint16_t *items = calloc(ITEMS, sizeof *items);
  ASSERT(header && items);
  int length = sprintf(header, "{'fortran_order': False, 'shape': (), 'descr': [('a', [");
  for (int field = 0; field < 40000; field++)
    length += sprintf(header + length, "('%d','>i2',(0,)),", field);
  sprintf(header + length, "('b', '>u2')], (%d,))]}", ITEMS);
  items[ITEMS - 1] = 0x0102;
  write_npy("a.npy", header, items, ITEMS * sizeof *items);
  pit_array array;
  ASSERT_OK(pit_npy_load(&array, "a.npy", PIT_HOST));
  ASSERT_EQ(((uint16_t *)array.data)[ITEMS - 1], 0x0201);
  ASSERT_OK(pit_free(&array));
  free(items);
  free(header);
  leave_scratch();
}

static const char record_header[] =
    HEADER("[(('title', u'a\\'\xe9\\u6570'), '>i2', (2L, 3)), ('', '|V4'), "
           "(\"b\", [('c', '>f4'), ('d', '|S4')])]",
           "(2,)");

TEST(fields_are_listed_without_padding) {
  enter_scratch();
  write_npy("a.npy", record_header, (char[48]){0}, 48);
  pit_npy_header header;
  ASSERT_OK(pit_npy_info(&header, "a.npy"));
  ASSERT_EQ(header.dtype, PIT_OPAQUE(24));
  ASSERT_EQ(header.field_count, 2);
  pit_npy_field fields[2];
  ASSERT_REFUSED(pit_npy_fields(fields, 1, "a.npy"), PIT_ERROR_ARGUMENT, "2 fields, found 1");
  ASSERT_OK(pit_npy_fields(fields, 2, "a.npy"));
  ck_assert_str_eq(fields[0].name, "a'é数");
  ASSERT_EQ(fields[0].dtype, PIT_I16);
  ASSERT_EQ(naive_count(fields[0].shape), 6);
  ck_assert_str_eq(fields[1].name, "b");
  ASSERT_EQ(fields[1].offset_bytes, 16);
  ASSERT_EQ(fields[1].dtype, PIT_OPAQUE(8));
  leave_scratch();
}

TEST(a_damaged_file_is_loaded_or_refused) {
  static const char letters[] = "()[]{}',:\\ 0123456789LuxUV<>\x80";
  enter_scratch();
  write_npy("a.npy", record_header, (char[48]){0}, 48);
  int64_t size_bytes;
  char *good = read_file("a.npy", &size_bytes), damaged[512];
  for (int64_t kept = 1; kept < size_bytes; kept++) {
    write_file("a.npy", good, kept);
    check_refused("a.npy", PIT_ERROR_FORMAT, "truncated");
  }
  FOR_CASES (3000) {
    memcpy(damaged, good, (size_t)size_bytes);
    do damaged[random_between(6, size_bytes - 49)] = RANDOM_OF(letters);
    while (one_in(2));
    write_file("a.npy", damaged, size_bytes);
    pit_array array = {0};
    if (pit_npy_load(&array, "a.npy", PIT_HOST) == PIT_OK)
      ASSERT(naive_count(array.shape) * PIT_DTYPE_BYTES(array.dtype) <= size_bytes);
    else
      ASSERT(strstr(pit_last_error(), "pit_npy_load: a.npy: "));
    ASSERT_OK(pit_free(&array));
  }
  free(good);
  leave_scratch();
}

TEST(long_doubles_are_rounded_only_on_request_and_to_nearest) {
  enter_scratch();
  static const long double values[] = {1 + 0x1p-60L, 1 - 0x1p-60L};
  char header[128];
  sprintf(header, HEADER("'=f%zu'", "(2,)"), sizeof values[0]);
  write_npy("a.npy", header, values, sizeof values);
  pit_array array;
  ASSERT_OK(pit_npy_load(&array, "a.npy", PIT_HOST));
  ASSERT(array.dtype == PIT_OPAQUE(sizeof values[0]) && *(long double *)array.data == values[0]);
  ASSERT_OK(pit_free(&array));
  ASSERT_OK(pit_wrap(&array, (float[2]){0}, PIT_HOST, PIT_F32, PIT_DIMS(2), NULL));
  ASSERT_REFUSED(pit_npy_read(&array, "a.npy", NULL), PIT_ERROR_DTYPE, "f64 or c128");
  ASSERT_OK(pit_alloc(&array, PIT_HOST, PIT_F64, PIT_DIMS(2), NULL));
  fesetround(FE_UPWARD);
  ASSERT_OK(pit_npy_read(&array, "a.npy", NULL));
  ASSERT_EQ(fegetround(), FE_UPWARD);
  fesetround(FE_TONEAREST);
  ASSERT(value_at(&array, PIT_DIMS(0)) == 1 && value_at(&array, PIT_DIMS(1)) == 1);
  ASSERT_OK(pit_free(&array));
  leave_scratch();
}
