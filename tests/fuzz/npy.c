/* Fuzzes the .npy reader. The input is a whole file, or a header that gets a frame and data. */
#include "fuzz.h"

#include "io/npy_header.h"

#include <sys/mman.h>
#include <unistd.h>

enum { DATA_BYTES = 1 << 13, LISTED_FIELDS = 8 };

typedef struct {
  int descriptor;
  char path[32];
} memory_file;

static memory_file new_file(void) {
  memory_file file = {.descriptor = memfd_create("fuzz", 0)};
  ASSERT(file.descriptor >= 0);
  snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
  return file;
}

static void append(const memory_file *file, const void *bytes, size_t size_bytes) {
  ASSERT_EQ(write(file->descriptor, bytes, size_bytes), size_bytes);
}

static void write_input(const memory_file *file, const uint8_t *bytes, size_t size_bytes) {
  if (size_bytes == 0 || bytes[0] != '{') {
    append(file, bytes, size_bytes);
    return;
  }
  char data[DATA_BYTES];
  random_bytes(data, sizeof data);
  append(file, size_bytes % 2 ? "\x93NUMPY\2" : "\x93NUMPY\3", 8);
  append(file, &(uint32_t){(uint32_t)size_bytes}, sizeof(uint32_t));
  append(file, bytes, size_bytes);
  append(file, data, sizeof data);
}

/* Each element has the bytes of its place in the file, in some order. */
static void check_elements(const pit_array *array, const memory_file *input) {
  pit_npy_file file;
  ASSERT_OK(pit_npy_open(&file, input->path));
  const int64_t item_bytes = PIT_DTYPE_BYTES(array->dtype);
  const size_t file_bytes = (size_t)lseek(input->descriptor, 0, SEEK_END);
  uint8_t *contents = mmap(NULL, file_bytes, PROT_READ, MAP_SHARED, input->descriptor, 0);
  FOR_INDICES (index, array->shape) {
    int64_t place = 0, difference = 0;
    for (int step = 0; step < index.rank; step++) {
      const int axis = file.fortran_order ? index.rank - 1 - step : step;
      place = place * array->shape.at[axis] + index.at[axis];
    }
    const uint8_t *stored = contents + file.data_offset_bytes + place * item_bytes;
    const uint8_t *loaded = (const uint8_t *)naive_address(array, &index);
    for (int64_t at = 0; at < item_bytes; at++) difference += stored[at] - loaded[at];
    ASSERT_EQ(difference, 0);
  }
  munmap(contents, file_bytes);
  pit_npy_close(&file);
}

/* The far corner of the file, converted, equals that of the loaded array. */
static void check_box(const pit_array *array, const char *path) {
  pit_dims start = array->shape;
  for (int axis = 0; axis < start.rank; axis++) start.at[axis] /= 2;
  pit_array box;
  watched memory;
  ASSERT_OK(pit_box(&box, array, start, array->shape));
  if (naive_count(box.shape) == 0) return;
  const pit_array dst = random_view(&memory, PIT_HOST, PIT_C128, box.shape);
  const bool was_read = accepted(pit_npy_read_box(&dst, path, start, NULL));
  if (naive_converts(dst.dtype, box.dtype)) {
    const pit_array expected = expected_view(&memory, &dst);
    naive_copy(&expected, &box);
    ASSERT(was_read);
    ASSERT_AS_EXPECTED(&memory);
  }
  watch_end(&memory);
}

static void check_fields(const pit_npy_header *header, const char *path) {
  pit_npy_field fields[LISTED_FIELDS];
  if (!accepted(pit_npy_fields(fields, LISTED_FIELDS, path))) return;
  for (const pit_npy_field *field = fields; field < fields + header->field_count; field++)
    ASSERT(field->offset_bytes + naive_count(field->shape) * PIT_DTYPE_BYTES(field->dtype) <=
           PIT_DTYPE_BYTES(header->dtype));
}

static void assert_same_fields(const pit_records *table, const pit_array *array) {
  const size_t record_bytes = (size_t)table->type.size_bytes;
  char *structs = malloc((size_t)table->count * record_bytes + 1), *next = structs;
  pit_array view;
  ASSERT_OK(pit_wrap(&view, structs, PIT_HOST, array->dtype, array->shape, NULL));
  ASSERT_OK(pit_records_read(&view, table, 0, NULL));
  FOR_INDICES (index, array->shape) {
    for (int64_t number = 0; number < table->type.field_count; number++) {
      const pit_field *field = &table->type.fields[number];
      ASSERT(!memcmp(next + field->offset_bytes, naive_address(array, &index) + field->offset_bytes,
                     (size_t)(naive_count(field->shape) * PIT_DTYPE_BYTES(field->dtype))));
    }
    next += record_bytes;
  }
  free(structs);
}

/* A table has the fields of the plain array, also after it was saved and loaded by its type. */
static void check_table(const pit_array *array, const char *path) {
  static const pit_record_layout layouts[] = {PIT_SOA, PIT_AOS, PIT_AOSOA(4)};
  pit_records table, again = {0};
  if (!accepted(pit_records_load(&table, path, PIT_HOST, NULL, RANDOM_OF(layouts)))) return;
  assert_same_fields(&table, array);
  const memory_file saved = new_file();
  if (pit_records_save(saved.path, &table, NULL) == PIT_OK) {
    ASSERT_OK(pit_records_load(&again, saved.path, PIT_HOST, &table.type, RANDOM_OF(layouts)));
    assert_same_fields(&again, array);
  } else {
    ASSERT(strstr(pit_last_error(), "names in UTF-8")); /* A damaged name loads, but no more. */
  }
  close(saved.descriptor);
  ASSERT_OK(pit_records_free(&table));
  ASSERT_OK(pit_records_free(&again));
}

static void load_as_struct(const char *path) {
  typedef struct {
    float a;
    uint8_t b[6];
  } record;
  static const pit_field fields[] = {PIT_FIELD_OF(record, a, PIT_F32),
                                     PIT_FIELD_OF(record, b, PIT_U8)};
  static const pit_record_type type = PIT_PADDED_RECORD_TYPE(record, fields, 2);
  pit_records table;
  if (accepted(pit_records_load(&table, path, PIT_HOST, &type, PIT_SOA)))
    ASSERT_OK(pit_records_free(&table));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes) {
  random_seed(size_bytes);
  const memory_file input = new_file();
  write_input(&input, bytes, size_bytes);
  pit_npy_header header;
  pit_array array;
  if (accepted(pit_npy_info(&header, input.path)) &&
      accepted(pit_npy_load(&array, input.path, PIT_HOST))) {
    ASSERT_EQ(array.dtype, header.dtype);
    check_elements(&array, &input);
    check_box(&array, input.path);
    check_fields(&header, input.path);
    check_table(&array, input.path);
    load_as_struct(input.path);
    ASSERT_OK(pit_free(&array));
  }
  close(input.descriptor);
  return 0;
}
