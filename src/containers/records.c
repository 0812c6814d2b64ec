/* The life of a record table, and its views. Records between the count and the capacity are zero.
 */
#include "containers/record_transfer.h"
#include "device/device.h"

#include <ndpitch/copy.h>
#include <ndpitch/memory.h>
#include <ndpitch/views.h>
#include <string.h>

enum {
  BLOCK_ALIGNMENT_BYTES = 256,
  /* The columns of an SoA table start on sectors, and in a large one on cache lines. */
  SMALL_GRAIN_RECORDS = PIT_ALIGNED_RECORDS,
  LARGE_GRAIN_RECORDS = 128,
  LARGE_RECORDS = 8 * LARGE_GRAIN_RECORDS
};

pit_status pit_check_table(const pit_records *table) {
  if (!table) return pit_fail(PIT_ERROR_ARGUMENT, "expected a table, found NULL");
  return pit_check_array(&table->memory);
}

pit_status pit_check_table_pair(const pit_records *dst, const pit_records *src) {
  PIT_TRY(pit_named("destination", pit_check_table(dst)));
  PIT_TRY(pit_named("source", pit_check_table(src)));
  return pit_check_same_record_type(&dst->type, &src->type);
}

pit_status pit_check_table_shape(const pit_records *table, const pit_dims *found) {
  return pit_check_same_shape(&(pit_array){.shape = table->shape}, &(pit_array){.shape = *found});
}

static pit_status check_layout(pit_record_layout layout) {
  if (layout >= 0 && layout <= PIT_MAX_TILE_RECORDS && (layout & (layout - 1)) == 0) return PIT_OK;
  return pit_fail(PIT_ERROR_LAYOUT,
                  "expected PIT_AOS, PIT_SOA or tiles of a power of two up to %d, found %" PRId32,
                  PIT_MAX_TILE_RECORDS, layout);
}

/* The block has one axis, so no pitch limits it. */
static pit_status allocate_block(pit_records *table, pit_space space, int64_t capacity) {
  int64_t soa_grain = capacity >= LARGE_RECORDS ? LARGE_GRAIN_RECORDS : SMALL_GRAIN_RECORDS;
  capacity = pit_round_up(capacity, table->layout == PIT_SOA ? soa_grain : table->layout);
  return pit_alloc(&table->memory, space, PIT_OPAQUE(table->type.size_bytes), PIT_DIMS(capacity),
                   &(pit_alloc_options){.alignment_bytes = BLOCK_ALIGNMENT_BYTES});
}

static pit_status set_shape(pit_records *table, const pit_dims *shape) {
  PIT_TRY(pit_check_shape(shape, PIT_OPAQUE(table->type.size_bytes)));
  table->shape = *shape;
  table->count = pit_shape_count(shape);
  return PIT_OK;
}

static pit_status allocate(pit_records *out, pit_space space, const pit_record_type *type,
                           pit_record_layout layout, const pit_dims *shape) {
  PIT_REQUIRE(out);
  PIT_TRY(check_layout(layout));
  pit_records table = {.layout = layout};
  PIT_TRY(pit_record_type_copy(&table.type, type));
  pit_status status = set_shape(&table, shape);
  if (status == PIT_OK) status = allocate_block(&table, space, table.count);
  if (status == PIT_OK)
    *out = table;
  else
    pit_record_type_release(&table.type);
  return status;
}

pit_status pit_records_alloc(pit_records *out, pit_space space, const pit_record_type *type,
                             pit_record_layout layout, pit_dims shape) {
  return pit_named(__func__, allocate(out, space, type, layout, &shape));
}

/* The fields live as long as the block, whose handle tells a stale copy of the table. */
static pit_status release(pit_records *table) {
  PIT_REQUIRE(table);
  pit_status status = pit_free(&table->memory);
  if (table->memory.dtype != 0) return status;
  pit_record_type_release(&table->type);
  *table = (pit_records){0};
  return status;
}

pit_status pit_records_free(pit_records *table) { return pit_named(__func__, release(table)); }

/* Growing by half keeps a long run of small steps linear in time. */
static pit_status allocate_with_room(pit_records *resized, const pit_records *old) {
  pit_space space = old->memory.space;
  int64_t roomy = old->count + old->count / 2;
  if (resized->count > old->count && resized->count < roomy &&
      allocate_block(resized, space, roomy) == PIT_OK)
    return PIT_OK;
  return allocate_block(resized, space, resized->count);
}

static pit_status move_to_new_block(pit_records *table, pit_records *resized, pit_stream stream) {
  if (table->memory.space != PIT_HOST)
    PIT_TRY(pit_device_refuse_capture(stream, "moving a table to new memory"));
  PIT_TRY(allocate_with_room(resized, table));
  pit_record_end dst = pit_end_of_table(resized, 0), src = pit_end_of_table(table, 0);
  pit_status status =
      dst.memory.device == src.memory.device
          ? pit_transfer_records(&dst, &src, &table->type, pit_min(table->count, resized->count),
                                 stream)
          : pit_fail(PIT_ERROR_SPACE, "expected the table's device %d to be current, found %d",
                     src.memory.device, dst.memory.device);
  if (status == PIT_OK) status = pit_free(&table->memory);
  if (status == PIT_OK || table->memory.dtype == 0)
    *table = *resized;
  else
    pit_discard(&resized->memory);
  return status;
}

static pit_status repeat_zero_record(const pit_array *record, const pit_records *table,
                                     int64_t first, pit_stream stream) {
  pit_array bytes, repeated;
  PIT_TRY(pit_reinterpret(&bytes, record, PIT_U8));
  PIT_TRY(pit_fill(&bytes, PIT_U8, &(uint8_t){0}, stream));
  PIT_TRY(pit_broadcast(&repeated, record, PIT_DIMS(table->count - first)));
  pit_record_end dst = pit_end_of_table(table, first), src = pit_end_of_structs(&repeated);
  return pit_transfer_records(&dst, &src, &table->type, table->count - first, stream);
}

static pit_status zero_records_from(const pit_records *table, int64_t first, pit_stream stream) {
  if (table->memory.space != PIT_HOST)
    PIT_TRY(
        pit_device_refuse_capture(stream, "shrinking a table, which a replay would not repeat"));
  pit_array record;
  PIT_TRY(pit_take_row_beside(&record, &table->memory, table->memory.dtype, 1, stream));
  return pit_return_row(&record, repeat_zero_record(&record, table, first, stream), stream);
}

/* A table keeps its block until it outgrows it, or shrinks to under half of it. */
static pit_status resize(pit_records *table, int64_t extent, pit_stream stream) {
  PIT_TRY(pit_check_table(table));
  if (table->shape.rank == 0) return pit_fail(PIT_ERROR_SHAPE, "expected rank 1 or more, found 0");
  pit_records resized = *table;
  pit_dims shape = table->shape;
  shape.at[0] = extent;
  PIT_TRY(set_shape(&resized, &shape));
  int64_t capacity = table->memory.shape.at[0];
  bool shrinks = resized.count < table->count;
  if (resized.count > capacity || (shrinks && 2 * resized.count < capacity))
    return move_to_new_block(table, &resized, stream);
  if (shrinks) PIT_TRY(zero_records_from(table, resized.count, stream));
  /* An old copy or view would miss new records, or write where they must stay zero. */
  if (resized.count != table->count) pit_registry_renew(&resized.memory.allocation);
  *table = resized;
  return PIT_OK;
}

pit_status pit_records_resize(pit_records *table, int64_t extent, pit_stream stream) {
  PIT_OPERATION(resize(table, extent, stream));
}

/* A field of the records from `first` on, in C order over `shape`, as if they were in one tile. */
static pit_status view_field(pit_array *view, const pit_records *table, const char *name,
                             int64_t first, pit_dims shape) {
  const pit_field *field;
  PIT_TRY(pit_find_field(&field, &table->type, name));
  pit_record_side side = pit_end_of_table(table, 0).side;
  int64_t size_bytes = pit_field_bytes(field);
  *view = table->memory;
  view->flags &= ~(uint32_t)PIT_OWNER;
  if (first < table->count)
    view->data =
        pit_field_address(&side, table->type.size_bytes, field->offset_bytes, size_bytes, first);
  view->shape = shape;
  view->dtype = table->layout == PIT_AOS ? table->memory.dtype : PIT_OPAQUE(size_bytes);
  PIT_TRY(pit_set_c_strides(view, 0));
  view->dtype = field->dtype;
  return pit_add_field_axes(view, field);
}

static void append_layout(pit_text *text, pit_record_layout layout) {
  if (layout > PIT_AOS)
    pit_append(text, "PIT_AOSOA(%" PRId32 ")", layout);
  else
    pit_append(text, "%s", layout == PIT_AOS ? "PIT_AOS" : "PIT_SOA");
}

static pit_status refuse_layout(const char *expected, const pit_records *table, const char *hint) {
  pit_text found = {""};
  append_layout(&found, table->layout);
  return pit_fail(PIT_ERROR_LAYOUT, "expected %s, found %s%s", expected, found.characters, hint);
}

static pit_status field(pit_array *out, const pit_records *table, const char *name) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_table(table));
  if (table->layout > PIT_AOS)
    return refuse_layout("PIT_AOS or PIT_SOA", table, "; use pit_records_tiled_field");
  pit_array view;
  PIT_TRY(view_field(&view, table, name, 0, table->shape));
  *out = view;
  return PIT_OK;
}

pit_status pit_records_field(pit_array *out, const pit_records *table, const char *name) {
  return pit_named(__func__, field(out, table, name));
}

static pit_status tiled_field(pit_array *tiles, pit_array *rest, const pit_records *table,
                              const char *name) {
  PIT_REQUIRE(tiles);
  PIT_REQUIRE(rest);
  PIT_TRY(pit_check_table(table));
  if (table->layout <= PIT_AOS) return refuse_layout("PIT_AOSOA", table, "; use pit_records_field");
  int64_t whole = table->count / table->layout, left = table->count % table->layout;
  pit_array view;
  PIT_TRY(view_field(&view, table, name, 0, PIT_DIMS(whole, table->layout)));
  view.stride_bytes[0] = table->layout * table->type.size_bytes;
  *tiles = view;
  return view_field(rest, table, name, table->count - left, PIT_DIMS(left));
}

pit_status pit_records_tiled_field(pit_array *tiles, pit_array *rest, const pit_records *table,
                                   const char *name) {
  return pit_named(__func__, tiled_field(tiles, rest, table, name));
}

/* All views have these members. */
PIT_DEFINE_RECORD_VIEW(any_view, void, PIT_SOA);

static pit_status bind(void *view, pit_record_layout layout, int64_t record_bytes,
                       const pit_records *table) {
  PIT_REQUIRE(view);
  PIT_TRY(pit_check_table(table));
  if (table->layout != layout) {
    pit_text expected = {"the view's "};
    append_layout(&expected, layout);
    return refuse_layout(expected.characters, table, "");
  }
  if (table->type.size_bytes != record_bytes)
    return pit_fail(PIT_ERROR_DTYPE, "expected records of %" PRId64 " bytes, found %" PRId64,
                    record_bytes, table->type.size_bytes);
  any_view bound = {table->memory.data, table->count, table->memory.shape.at[0], NULL};
  memcpy(view, &bound, sizeof bound);
  return PIT_OK;
}

pit_status pit_records_bind(void *view, pit_record_layout layout, int64_t record_bytes,
                            const pit_records *table) {
  return pit_named("PIT_BIND_RECORDS", bind(view, layout, record_bytes, table));
}
