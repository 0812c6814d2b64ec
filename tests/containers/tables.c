#include "tables.h"

enum { MOST_FIELDS = 260 };

static const pit_field padded_fields[] = {PIT_FIELD_OF(padded, mass, PIT_F64),
                                          PIT_FIELD_OF(padded, charge, PIT_F32),
                                          PIT_FIELD_OF(padded, kind, PIT_U8)};
const pit_record_type padded_type = PIT_PADDED_RECORD_TYPE(padded, padded_fields, 3);

static int64_t size_of(const pit_field *field) {
  return naive_count(field->shape) * PIT_DTYPE_BYTES(field->dtype);
}

const pit_record_type *random_type(void) {
  static const pit_dtype dtypes[] = {PIT_U8,  PIT_I16,  PIT_F32,      PIT_F32,
                                     PIT_F64, PIT_C128, PIT_OPAQUE(3)};
  static pit_field fields[MOST_FIELDS];
  static char names[MOST_FIELDS][16];
  static pit_record_type type;
  type = (pit_record_type){
      fields, one_in(12) ? random_between(17, MOST_FIELDS) : random_between(1, 6), 0, 0};
  bool packed = one_in(4), gaps = one_in(3);
  int64_t widest = 1, turn = random_between(0, MOST_FIELDS);
  for (int number = 0; number < type.field_count; number++) {
    snprintf(names[number], sizeof names[number], "f%d", number);
    pit_field field = {.name = names[number], .dtype = RANDOM_OF(dtypes)};
    if (one_in(4)) field.shape = random_shape((int)random_between(1, 2), one_in(10) ? 90 : 6);
    if (type.field_count <= 6 && one_in(12))
      field.shape = PIT_DIMS(random_between(100, 1200) / PIT_DTYPE_BYTES(field.dtype));
    int64_t size = PIT_DTYPE_BYTES(field.dtype), alignment = packed ? 1 : size & -size;
    field.offset_bytes = (type.size_bytes + alignment - 1) / alignment * alignment;
    type.size_bytes = field.offset_bytes + size_of(&field) + (gaps ? random_between(0, 9) : 0);
    type.padding_bytes -= size_of(&field);
    widest = alignment > widest ? alignment : widest;
    fields[(number + turn) % type.field_count] = field;
  }
  type.size_bytes = (type.size_bytes + widest - 1) / widest * widest;
  type.padding_bytes += type.size_bytes;
  return &type;
}

const pit_record_type *type_of(int count, int64_t lead_bytes, const int64_t *sizes,
                               const int64_t *gaps) {
  static pit_field fields[PIT_MAX_FIELDS];
  static char names[PIT_MAX_FIELDS][16];
  static pit_record_type type;
  type = (pit_record_type){fields, count, lead_bytes, lead_bytes};
  for (int i = 0; i < count; i++) {
    snprintf(names[i], sizeof names[i], "f%d", i);
    fields[i] = (pit_field){names[i], type.size_bytes, PIT_U8, PIT_DIMS(sizes[i])};
    type.size_bytes += sizes[i] + gaps[i];
    type.padding_bytes += gaps[i];
  }
  return &type;
}

pit_record_layout random_layout(void) {
  return one_in(3) ? PIT_AOSOA(1 << random_between(1, 8)) : one_in(2) ? PIT_AOS : PIT_SOA;
}

pit_space random_space(void) { return (pit_space)random_between(0, SPACE_COUNT - 1); }

static void *zeros(int64_t size_bytes) {
  void *memory = calloc((size_t)size_bytes + 1, 1);
  ASSERT(memory);
  return memory;
}

static int64_t place_of(const pit_records *table, const pit_field *field, int64_t number) {
  int64_t tile = table->layout == PIT_SOA ? table->memory.shape.at[0] : table->layout;
  return number / tile * tile * table->type.size_bytes + field->offset_bytes * tile +
         number % tile * size_of(field);
}

static int64_t block_bytes(const pit_records *table) {
  return table->memory.shape.at[0] * table->type.size_bytes;
}

#define FOR_FIELDS(field, type)                                                                    \
  for (const pit_field *field = (type).fields; field < (type).fields + (type).field_count; field++)

model new_model(pit_space space, const pit_record_type *type, pit_record_layout layout,
                pit_dims shape) {
  model made = {.structs = zeros(naive_count(shape) * type->size_bytes)};
  const pit_records *table = &made.table;
  ASSERT_OK(pit_records_alloc(&made.table, space, type, layout, shape));
  ASSERT_EQ(table->count, naive_count(shape));
  random_bytes(made.structs, table->count * type->size_bytes);
  char *block = zeros(block_bytes(table));
  FOR_FIELDS(field, *type)
  for (int64_t number = 0; number < table->count; number++)
    memcpy(block + place_of(table, field, number), struct_at(&made, number) + field->offset_bytes,
           (size_t)size_of(field));
  if (table->count > 0) write_bytes(table->memory.data, space, block, block_bytes(table));
  free(block);
  return made;
}

void end_model(model *model) {
  ASSERT_OK(pit_records_free(&model->table));
  free(model->structs);
}

char *struct_at(const model *model, int64_t number) {
  return model->structs + number * model->table.type.size_bytes;
}

char *snapshot(const model *model) {
  int64_t size_bytes = model->table.count * model->table.type.size_bytes;
  return memcpy(zeros(size_bytes), model->structs, (size_t)size_bytes);
}

void copy_fields(void *dst, const void *src, const pit_record_type *type) {
  FOR_FIELDS(field, *type)
  memcpy((char *)dst + field->offset_bytes, (const char *)src + field->offset_bytes,
         (size_t)size_of(field));
}

void assert_as_modelled(const model *model) {
  const pit_records *table = &model->table;
  char *block = zeros(block_bytes(table)), *none = zeros(table->type.size_bytes);
  if (block_bytes(table) > 0)
    read_bytes(block, table->memory.data, table->memory.space, block_bytes(table));
  FOR_FIELDS(field, table->type)
  for (int64_t number = 0; number < table->memory.shape.at[0]; number++) {
    const char *expected = number < table->count ? struct_at(model, number) : none;
    if (memcmp(block + place_of(table, field, number), expected + field->offset_bytes,
               (size_t)size_of(field)) != 0)
      FAIL("field %s of record %" PRId64 " of %" PRId64 " differs, in layout %d", field->name,
           number, table->count, table->layout);
  }
  free(block);
  free(none);
}

void check_and_end(model *first, model *second) {
  ASSERT_OK(pit_sync(NULL));
  assert_as_modelled(first);
  end_model(first);
  if (second) check_and_end(second, NULL);
}

void expect_record(const model *dst, int64_t to, const char *structs, int64_t from) {
  int64_t size_bytes = dst->table.type.size_bytes;
  memcpy(struct_at(dst, to), structs + from * size_bytes, (size_t)size_bytes);
}
