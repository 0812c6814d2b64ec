#include "io/npy.h"

#include "device/device.h"
#include "io/blocks.h"
#include "plan/whole_dst.h"

#include <ndpitch/memory.h>
#include <ndpitch/npy.h>
#include <ndpitch/views.h>
#include <string.h>

static void decode(const void *type, char *elements, int64_t count) {
  pit_npy_decode(type, elements, count);
}

/* A file in Fortran order is the C-order file of the transpose. */
pit_status pit_npy_read_open(const pit_array *dst, const pit_npy_file *file, const pit_dims *start,
                             pit_stream stream) {
  pit_source source = {file->descriptor, file->start, PIT_NPY_START_BYTES, decode, &file->type};
  pit_stored stored = {.offset_bytes = file->data_offset_bytes,
                       .shape = file->shape,
                       .item_bytes = file->type.item_bytes,
                       .dtype = pit_npy_type_decoded(&file->type)};
  if (!file->fortran_order) return pit_blocks_read(dst, &source, &stored, start, stream);
  pit_dims axes = file->shape, stored_start = file->shape;
  for (int axis = 0; axis < axes.rank; axis++) {
    int from = axes.rank - 1 - axis;
    axes.at[axis] = from;
    stored.shape.at[axis] = file->shape.at[from];
    stored_start.at[axis] = start->at[from];
  }
  pit_array view;
  PIT_TRY(pit_permute(&view, dst, axes));
  return pit_blocks_read(&view, &source, &stored, &stored_start, stream);
}

static pit_status load(pit_array *out, const pit_npy_file *file, pit_space space) {
  PIT_REQUIRE(out);
  pit_array array;
  PIT_TRY(pit_begin_load(&array, space, pit_npy_type_decoded(&file->type), &file->shape));
  const pit_dims start = {.rank = file->shape.rank};
  return pit_end_load(out, &array, pit_npy_read_open(&array, file, &start, NULL));
}

static pit_status load_path(pit_array *out, const char *path, pit_space space) {
  pit_npy_file file;
  pit_status status = pit_npy_open(&file, path);
  if (status == PIT_OK) status = load(out, &file, space);
  pit_npy_close(&file);
  return pit_name_path(path, status);
}

pit_status pit_npy_load(pit_array *out, const char *path, pit_space space) {
  PIT_OPERATION(load_path(out, path, space));
}

/* Reads the box at `start`, or all of the file if that is NULL. */
static pit_status read_checked(const pit_array *dst, pit_npy_file *file, const pit_dims *start,
                               pit_stream stream) {
  PIT_TRY(pit_named("dst", pit_check_whole_dst(dst)));
  PIT_TRY(pit_npy_type_read_as(&file->type, dst->dtype));
  PIT_TRY(pit_check_file_box("dst", dst, &file->shape, start));
  return pit_npy_read_open(dst, file, start ? start : &(pit_dims){.rank = file->shape.rank},
                           stream);
}

static pit_status read_path(const pit_array *dst, const char *path, const pit_dims *start,
                            pit_stream stream) {
  pit_npy_file file;
  pit_status status = pit_npy_open(&file, path);
  if (status == PIT_OK) status = read_checked(dst, &file, start, stream);
  pit_npy_close(&file);
  return pit_name_path(path, status);
}

pit_status pit_npy_read(const pit_array *dst, const char *path, pit_stream stream) {
  PIT_OPERATION(read_path(dst, path, NULL, stream));
}

pit_status pit_npy_read_box(const pit_array *dst, const char *path, pit_dims start,
                            pit_stream stream) {
  PIT_OPERATION(read_path(dst, path, &start, stream));
}

static pit_status save(const char *path, const pit_array *array, pit_stream stream) {
  PIT_REQUIRE(path);
  PIT_TRY(pit_named("array", pit_check_array(array)));
  if (array->space != PIT_HOST)
    PIT_TRY(pit_device_refuse_capture(stream, "saving a file waits for the stream"));
  pit_dtype dtype = pit_npy_saved_dtype(array->dtype);
  pit_stored stored = {.shape = array->shape, .item_bytes = PIT_DTYPE_BYTES(dtype), .dtype = dtype};
  pit_output output;
  PIT_TRY(pit_npy_create(&output, &stored.offset_bytes, path, dtype, NULL, &array->shape));
  return pit_output_close(&output, pit_blocks_write(&output, &stored, array, stream));
}

pit_status pit_npy_save(const char *path, const pit_array *array, pit_stream stream) {
  PIT_OPERATION(pit_name_path(path, save(path, array, stream)));
}

/* The first field from this one on that is not padding. */
static const pit_npy_type *named(const pit_npy_type *field) {
  while (field && pit_npy_is_padding(field)) field = field->next;
  return field;
}

static int64_t count_fields(const pit_npy_type *record) {
  int64_t count = 0;
  for (const pit_npy_type *field = named(record->fields); field; field = named(field->next))
    count++;
  return count;
}

static pit_status describe(pit_npy_header *out, const pit_npy_file *file) {
  PIT_REQUIRE(out);
  *out = (pit_npy_header){.shape = file->shape,
                          .dtype = pit_npy_type_decoded(&file->type),
                          .fortran_order = file->fortran_order,
                          .field_count = count_fields(&file->type)};
  return PIT_OK;
}

pit_status pit_npy_info(pit_npy_header *out, const char *path) {
  pit_npy_file file;
  pit_status status = pit_npy_open(&file, path);
  if (status == PIT_OK) status = describe(out, &file);
  pit_npy_close(&file);
  return pit_named(__func__, pit_name_path(path, status));
}

static pit_status list_fields(pit_npy_field *out, int64_t capacity, const pit_npy_type *record) {
  if (count_fields(record) > capacity)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected room for %" PRId64 " fields, found %" PRId64,
                    count_fields(record), capacity);
  const pit_npy_type *first = named(record->fields);
  if (first) PIT_REQUIRE(out);
  for (const pit_npy_type *field = first; field; field = named(field->next))
    if (strlen(field->name) >= PIT_NPY_NAME_BYTES)
      return pit_fail(PIT_ERROR_OVERFLOW, "expected names of less than %d bytes, found one of %zu",
                      PIT_NPY_NAME_BYTES, strlen(field->name));
  for (const pit_npy_type *field = first; field; field = named(field->next), out++) {
    *out = (pit_npy_field){.offset_bytes = field->offset_bytes,
                           .dtype = pit_npy_type_stored(field),
                           .shape = field->shape};
    memcpy(out->name, field->name, strlen(field->name));
  }
  return PIT_OK;
}

pit_status pit_npy_fields(pit_npy_field *out, int64_t capacity, const char *path) {
  pit_npy_file file;
  pit_status status = pit_npy_open(&file, path);
  if (status == PIT_OK) status = list_fields(out, capacity, &file.type);
  pit_npy_close(&file);
  return pit_named(__func__, pit_name_path(path, status));
}
