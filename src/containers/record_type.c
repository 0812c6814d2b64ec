#include "containers/record_type.h"

#include "array/text.h"

#include <string.h>

static pit_status check_field(const pit_field *field, int64_t record_bytes) {
  PIT_TRY(pit_check_dtype(field->dtype));
  PIT_TRY(pit_check_shape(&field->shape, field->dtype));
  int64_t size_bytes = pit_field_bytes(field);
  if (size_bytes == 0) return pit_fail(PIT_ERROR_SHAPE, "expected 1 byte or more, found none");
  if (field->offset_bytes < 0 || field->offset_bytes > record_bytes - size_bytes)
    return pit_fail(PIT_ERROR_RANGE,
                    "expected it within the record's %" PRId64 " bytes, found %" PRId64
                    " bytes at offset %" PRId64,
                    record_bytes, size_bytes, field->offset_bytes);
  return PIT_OK;
}

static pit_status check_type(const pit_record_type *type) {
  PIT_REQUIRE(type);
  if (type->size_bytes < 1 || type->size_bytes > PIT_MAX_ELEMENT_BYTES)
    return pit_fail(type->size_bytes < 1 ? PIT_ERROR_ARGUMENT : PIT_ERROR_OVERFLOW,
                    "expected records of 1 to %d bytes, found %" PRId64, PIT_MAX_ELEMENT_BYTES,
                    type->size_bytes);
  if (type->field_count < 1 || type->field_count > PIT_MAX_FIELDS)
    return pit_fail(type->field_count < 1 ? PIT_ERROR_ARGUMENT : PIT_ERROR_OVERFLOW,
                    "expected 1 to %d fields, found %" PRId64, PIT_MAX_FIELDS, type->field_count);
  PIT_REQUIRE(type->fields);
  for (const pit_field *field = type->fields; field < type->fields + type->field_count; field++) {
    if (!field->name || !field->name[0])
      return pit_fail(PIT_ERROR_ARGUMENT, "field %td: expected a name, found none",
                      field - type->fields);
    PIT_TRY(pit_name_field(field, check_field(field, type->size_bytes)));
  }
  return PIT_OK;
}

static int compare_names(const void *first, const void *second) {
  return strcmp(((const pit_field *)first)->name, ((const pit_field *)second)->name);
}

/* Sorts them by name. */
static pit_status check_distinct(pit_field *fields, size_t count) {
  qsort(fields, count, sizeof *fields, compare_names);
  for (const pit_field *field = fields; field + 1 < fields + count; field++)
    if (compare_names(field, field + 1) == 0)
      return pit_fail(PIT_ERROR_ARGUMENT, "expected distinct names, found '%.64s' twice",
                      field->name);
  return PIT_OK;
}

static int compare_offsets(const void *first, const void *second) {
  return (int)(((const pit_field *)first)->offset_bytes -
               ((const pit_field *)second)->offset_bytes);
}

static pit_status check_apart(const pit_field *sorted, int64_t count) {
  for (const pit_field *field = sorted; field + 1 < sorted + count; field++) {
    int64_t end_bytes = field->offset_bytes + pit_field_bytes(field);
    if (field[1].offset_bytes < end_bytes)
      return pit_fail(PIT_ERROR_OVERLAP,
                      "fields '%.64s' and '%.64s' overlap: expected an offset of %" PRId64
                      " or more, found %" PRId64,
                      field->name, field[1].name, end_bytes, field[1].offset_bytes);
  }
  return PIT_OK;
}

/* Only the application can tell padding from a member that it forgot, whose values would be lost.
 */
static pit_status check_padding(const pit_field *sorted, const pit_record_type *type) {
  int64_t found_bytes = type->size_bytes, first_gap = 0;
  for (const pit_field *field = sorted; field < sorted + type->field_count; field++) {
    found_bytes -= pit_field_bytes(field);
    if (field->offset_bytes == first_gap) first_gap += pit_field_bytes(field);
  }
  if (found_bytes == type->padding_bytes) return PIT_OK;
  pit_text hint = {""};
  if (found_bytes > 0)
    pit_append(&hint,
               ", the first at offset %" PRId64
               "; list every member, and give the size of true padding to PIT_PADDED_RECORD_TYPE",
               first_gap);
  return pit_fail(PIT_ERROR_ARGUMENT,
                  "expected %" PRId64 " bytes that no field covers, found %" PRId64 "%s",
                  type->padding_bytes, found_bytes, hint.characters);
}

/* The names follow the fields in one allocation. */
pit_status pit_record_type_copy(pit_record_type *out, const pit_record_type *type) {
  PIT_TRY(check_type(type));
  size_t count = (size_t)type->field_count, size_bytes = count * sizeof(pit_field);
  for (size_t field = 0; field < count; field++) size_bytes += strlen(type->fields[field].name) + 1;
  pit_field *fields = malloc(size_bytes);
  if (!fields) return pit_fail(PIT_ERROR_MEMORY, "no memory to list %zu fields", count);
  char *names = (char *)(fields + count);
  for (size_t field = 0; field < count; field++) {
    fields[field] = type->fields[field];
    fields[field].name = names;
    names = stpcpy(names, type->fields[field].name) + 1;
  }
  pit_status status = check_distinct(fields, count);
  qsort(fields, count, sizeof *fields, compare_offsets);
  if (status == PIT_OK) status = check_apart(fields, type->field_count);
  if (status == PIT_OK) status = check_padding(fields, type);
  if (status == PIT_OK)
    *out = (pit_record_type){fields, type->field_count, type->size_bytes, type->padding_bytes};
  else
    free(fields);
  return status;
}

void pit_record_type_release(const pit_record_type *copy) { free((void *)copy->fields); }

static void describe_field(pit_text *text, const pit_field *field) {
  pit_append(text, "'%.64s', %s", field->name, pit_dtype_name(field->dtype));
  if (field->shape.rank > 0) pit_append_tuple(text, field->shape.at, field->shape.rank);
  pit_append(text, " of %" PRId64 " bytes at offset %" PRId64, pit_field_bytes(field),
             field->offset_bytes);
}

static bool same_field(const pit_field *a, const pit_field *b) {
  return a->offset_bytes == b->offset_bytes && a->dtype == b->dtype &&
         a->shape.rank == b->shape.rank && strcmp(a->name, b->name) == 0 &&
         memcmp(a->shape.at, b->shape.at, (size_t)a->shape.rank * sizeof *a->shape.at) == 0;
}

pit_status pit_check_same_record_type(const pit_record_type *expected,
                                      const pit_record_type *found) {
  if (found->size_bytes != expected->size_bytes || found->field_count != expected->field_count)
    return pit_fail(PIT_ERROR_DTYPE,
                    "expected records of %" PRId64 " fields in %" PRId64 " bytes, found %" PRId64
                    " in %" PRId64,
                    expected->field_count, expected->size_bytes, found->field_count,
                    found->size_bytes);
  for (int64_t field = 0; field < expected->field_count; field++) {
    if (same_field(&expected->fields[field], &found->fields[field])) continue;
    pit_text text = {"expected the field "};
    describe_field(&text, &expected->fields[field]);
    pit_append(&text, "; found ");
    describe_field(&text, &found->fields[field]);
    return pit_fail(PIT_ERROR_DTYPE, "%s", text.characters);
  }
  return PIT_OK;
}

pit_status pit_find_field(const pit_field **out, const pit_record_type *type, const char *name) {
  PIT_REQUIRE(name);
  for (*out = type->fields; *out < type->fields + type->field_count; ++*out)
    if (strcmp((*out)->name, name) == 0) return PIT_OK;
  pit_text names = {""};
  for (int64_t field = 0; field < type->field_count; field++)
    pit_append(&names, "%s'%s'", field > 0 ? ", " : "", type->fields[field].name);
  return pit_fail(PIT_ERROR_ARGUMENT, "expected a field '%.64s', found only %.200s", name,
                  names.characters);
}

pit_status pit_add_field_axes(pit_array *view, const pit_field *field) {
  if (view->shape.rank + field->shape.rank > PIT_MAX_RANK)
    return pit_fail(PIT_ERROR_SHAPE, "expected at most %d axes with the field's own, found %d",
                    PIT_MAX_RANK, view->shape.rank + field->shape.rank);
  int64_t stride_bytes = pit_field_bytes(field);
  for (int axis = 0; axis < field->shape.rank; axis++) {
    stride_bytes /= field->shape.at[axis];
    view->stride_bytes[view->shape.rank] = stride_bytes;
    view->shape.at[view->shape.rank++] = field->shape.at[axis];
  }
  return PIT_OK;
}
