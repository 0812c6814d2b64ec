/* Structured .npy files, to and from record tables, one bounded block of structs at a time. */
#include "containers/record_transfer.h"
#include "device/device.h"
#include "io/npy.h"

#include <ndpitch/copy.h>
#include <ndpitch/views.h>

enum { BLOCK_BYTES = 8 << 20 };

/* The named fields of the file. The caller frees them. */
static pit_status list_fields(pit_record_type *out, const pit_npy_type *record) {
  if (!record->fields)
    return pit_fail(PIT_ERROR_DTYPE, "expected a structured dtype, found %s",
                    pit_dtype_name(pit_npy_type_decoded(record)));
  size_t room = 0;
  for (const pit_npy_type *field = record->fields; field; field = field->next) room++;
  pit_field *fields = calloc(room, sizeof *fields);
  if (!fields) return pit_fail(PIT_ERROR_MEMORY, "no memory to list %zu fields", room);
  *out = (pit_record_type){fields, 0, record->item_bytes, record->item_bytes};
  for (const pit_npy_type *field = record->fields; field; field = field->next) {
    if (pit_npy_is_padding(field)) continue;
    fields[out->field_count] =
        (pit_field){field->name, field->offset_bytes, pit_npy_type_stored(field), field->shape};
    out->padding_bytes -= pit_field_bytes(&fields[out->field_count++]);
  }
  return PIT_OK;
}

/* Whether a field of this dtype may hold a string, a nested record or a long double as it is.
 * NumPy has no bf16, so those are saved as bytes. */
static bool takes_bytes(pit_dtype dtype) {
  return dtype == PIT_U8 || dtype == PIT_I8 || dtype == PIT_BF16;
}

/* Shapes may differ in all but their size, since PIT_FIELD_OF gives a matrix one axis. An opaque
 * field takes the bits of the whole. */
static pit_status match_field(pit_field *wanted, pit_field *stored, const pit_record_type *file) {
  const pit_field *found;
  PIT_TRY(pit_find_field(&found, file, wanted->name));
  *stored = *found;
  bool as_bits = PIT_DTYPE_KIND(wanted->dtype) == PIT_KIND_OPAQUE ||
                 (PIT_DTYPE_KIND(stored->dtype) == PIT_KIND_OPAQUE && takes_bytes(wanted->dtype));
  int64_t expected = as_bits ? pit_field_bytes(wanted) : pit_shape_count(&wanted->shape);
  int64_t count = as_bits ? pit_field_bytes(stored) : pit_shape_count(&stored->shape);
  if (count != expected)
    return pit_name_field(wanted,
                          pit_fail(PIT_ERROR_SHAPE, "expected %" PRId64 " %s, found %" PRId64,
                                   expected, as_bits ? "bytes" : "values", count));
  if (as_bits) wanted->dtype = stored->dtype = PIT_U8;
  wanted->shape = stored->shape = PIT_DIMS(count);
  return pit_name_field(wanted, pit_check_conversion(wanted->dtype, stored->dtype));
}

typedef struct {
  const pit_records *table;
  const pit_npy_file *file;
  const pit_record_type *file_type;
  bool converts;
  pit_array stored, wanted; /* Rows of the file's structs, and of the table's if they differ. */
} loader;

static pit_status view_field(pit_array *view, const pit_array *row, int64_t count,
                             const pit_field *field) {
  PIT_TRY(pit_slice(view, row, 0, 0, count, 1));
  PIT_TRY(pit_member(view, view, field->offset_bytes, field->dtype));
  return pit_add_field_axes(view, field);
}

static pit_status convert_fields(const loader *load, int64_t count) {
  for (int64_t number = 0; number < load->table->type.field_count; number++) {
    pit_field wanted = load->table->type.fields[number], stored;
    pit_array to, from;
    PIT_TRY(match_field(&wanted, &stored, load->file_type));
    PIT_TRY(view_field(&to, &load->wanted, count, &wanted));
    PIT_TRY(view_field(&from, &load->stored, count, &stored));
    PIT_TRY(pit_copy(&to, &from, NULL));
  }
  return PIT_OK;
}

/* The largest box from record `first` on that holds at most `room` consecutive records. */
static void next_box(pit_dims *start, pit_dims *shape, const pit_dims *whole, int64_t first,
                     int64_t room) {
  *start = *shape = *whole;
  for (int axis = whole->rank - 1; axis >= 0; axis--) {
    start->at[axis] = first % whole->at[axis];
    first /= whole->at[axis];
    shape->at[axis] = pit_min(whole->at[axis] - start->at[axis], room);
    room = shape->at[axis] == whole->at[axis] ? room / whole->at[axis] : 1;
  }
}

static pit_status load_blocks(const loader *load) {
  for (int64_t first = 0, count; first < load->table->count; first += count) {
    pit_dims start, shape;
    pit_array block;
    next_box(&start, &shape, &load->file->shape, first, load->stored.shape.at[0]);
    count = pit_shape_count(&shape);
    PIT_TRY(pit_wrap(&block, load->stored.data, PIT_HOST, load->stored.dtype, shape, NULL));
    PIT_TRY(pit_npy_read_open(&block, load->file, &start, NULL));
    if (load->converts) {
      PIT_TRY(convert_fields(load, count));
      PIT_TRY(pit_slice(&block, &load->wanted, 0, 0, count, 1));
    }
    PIT_TRY(pit_records_write(load->table, first, &block, NULL));
  }
  return load->table->memory.space == PIT_HOST ? PIT_OK : pit_sync(NULL);
}

/* A zeroed row for one block of structs, when the largest ones in use have `largest_bytes`. */
static pit_status allocate_row(pit_array *row, const pit_records *table, int64_t record_bytes,
                               int64_t largest_bytes) {
  int64_t count = pit_min(pit_max(BLOCK_BYTES / largest_bytes, 1), table->count);
  return pit_alloc(row, PIT_HOST, PIT_OPAQUE(record_bytes), PIT_DIMS(count), NULL);
}

static pit_status fill_table(loader *load) {
  int64_t stored_bytes = load->file_type->size_bytes, wanted_bytes = load->table->type.size_bytes;
  int64_t largest_bytes = pit_max(stored_bytes, wanted_bytes);
  PIT_TRY(allocate_row(&load->stored, load->table, stored_bytes, largest_bytes));
  if (load->converts) {
    PIT_TRY(allocate_row(&load->wanted, load->table, wanted_bytes, largest_bytes));
    PIT_TRY(convert_fields(load, 0)); /* An empty file must have the fields too. */
  }
  return load_blocks(load);
}

static pit_status load_table(pit_records *out, const pit_npy_file *file,
                             const pit_record_type *file_type, pit_space space,
                             const pit_record_type *type, pit_record_layout layout) {
  PIT_REQUIRE(out);
  pit_records table;
  PIT_TRY(pit_records_alloc(&table, space, type ? type : file_type, layout, file->shape));
  loader load = {.table = &table, .file = file, .file_type = file_type, .converts = type != NULL};
  pit_status status = fill_table(&load);
  pit_free(&load.stored);
  pit_free(&load.wanted);
  if (status == PIT_OK) {
    *out = table;
  } else {
    pit_discard(&table.memory);
    pit_records_free(&table);
  }
  return status;
}

static pit_status load_path(pit_records *out, const char *path, pit_space space,
                            const pit_record_type *type, pit_record_layout layout) {
  pit_npy_file file;
  pit_record_type file_type = {0};
  pit_status status = pit_npy_open(&file, path);
  if (status == PIT_OK) status = list_fields(&file_type, &file.type);
  if (status == PIT_OK) status = load_table(out, &file, &file_type, space, type, layout);
  free((void *)file_type.fields);
  pit_npy_close(&file);
  return pit_name_path(path, status);
}

pit_status pit_records_load(pit_records *out, const char *path, pit_space space,
                            const pit_record_type *type, pit_record_layout layout) {
  PIT_OPERATION(load_path(out, path, space, type, layout));
}

/* Only fields are read into the zeroed row, so the file's padding is zeros. */
static pit_status save_through(const pit_array *row, const pit_output *output, int64_t offset_bytes,
                               const pit_records *table, pit_stream stream) {
  const int64_t record_bytes = table->type.size_bytes;
  for (int64_t first = 0; first < table->count; first += row->shape.at[0]) {
    pit_array block;
    PIT_TRY(pit_slice(&block, row, 0, 0, pit_min(row->shape.at[0], table->count - first), 1));
    PIT_TRY(pit_records_read(&block, table, first, stream));
    PIT_TRY(pit_output_write(output, block.data, block.shape.at[0] * record_bytes,
                             offset_bytes + first * record_bytes));
  }
  return PIT_OK;
}

static pit_status save(const char *path, const pit_records *table, pit_stream stream) {
  PIT_REQUIRE(path);
  PIT_TRY(pit_check_table(table));
  if (table->memory.space != PIT_HOST)
    PIT_TRY(pit_device_refuse_capture(stream, "saving a file waits for the stream"));
  pit_output output;
  int64_t offset_bytes;
  PIT_TRY(pit_npy_create(&output, &offset_bytes, path, table->memory.dtype, &table->type,
                         &table->shape));
  pit_array row = {0};
  pit_status status = allocate_row(&row, table, table->type.size_bytes, table->type.size_bytes);
  if (status == PIT_OK) status = save_through(&row, &output, offset_bytes, table, stream);
  pit_free(&row);
  return pit_output_close(&output, status);
}

pit_status pit_records_save(const char *path, const pit_records *table, pit_stream stream) {
  PIT_OPERATION(pit_name_path(path, save(path, table, stream)));
}
