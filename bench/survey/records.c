/* Record tables: layouts, ranges, indices and growth. */
#include "survey.h"

#include <string.h>

enum { MOST_FIELDS = 240, FIELD_NAME_BYTES = 8 };

typedef enum { WHOLE, RANGE, WRITE, READ, GATHER, SCATTER } verb;

typedef struct {
  verb verb;
  pit_record_layout to, from;
  int field_count;
  int64_t reach; /* How far an index may lie from its place. */
  bool narrow;
  int64_t extra_bytes; /* of a last field, if it has one */
} record_details;

/* Fields of 8, 12, 2, 1 and 1 bytes in turn, or narrow ones of 1, 3, 2, 1 and 1, so with no
 * padding. Valid until the next call. */
static pit_record_type make_type(int field_count, bool narrow, int64_t extra_bytes) {
  const pit_dtype dtypes[] = {narrow ? PIT_U8 : PIT_F64, narrow ? PIT_U8 : PIT_F32, PIT_I16, PIT_U8,
                              PIT_U8};
  static pit_field fields[MOST_FIELDS];
  static char names[MOST_FIELDS][FIELD_NAME_BYTES];
  int64_t size_bytes = 0;
  for (int i = 0; i < field_count; i++) {
    snprintf(names[i], sizeof names[i], "f%d", i % 1000);
    fields[i] = (pit_field){names[i], size_bytes, dtypes[i % 5], {i % 5 == 1, {3}}};
    size_bytes += PIT_DTYPE_BYTES(dtypes[i % 5]) * (i % 5 == 1 ? 3 : 1);
  }
  if (extra_bytes > 0)
    fields[field_count++] = (pit_field){"extra", size_bytes, PIT_U8, PIT_DIMS(extra_bytes)};
  return (pit_record_type){fields, field_count, size_bytes + extra_bytes, 0};
}

static pit_records table_of(const setting *at, pit_array *structs, pit_record_layout layout,
                            pit_record_type type) {
  pit_dims shape = odd_shape(1, at->size_bytes / type.size_bytes + 2);
  *structs = dense_operand(at, SOURCE, PIT_OPAQUE(type.size_bytes), shape);
  pit_records table;
  PIT_CHECK(pit_records_alloc(&table, at->from, &type, layout, shape));
  PIT_CHECK(pit_records_write(&table, 0, structs, NULL));
  return table;
}

pit_records patterned_table(const setting *at, pit_array *structs, pit_record_layout layout,
                            int field_count) {
  return table_of(at, structs, layout, make_type(field_count, false, 0));
}

void verify_record(const setting *at, const pit_records *table, int64_t number,
                   const pit_array *structs, int64_t index) {
  pit_array found, wanted;
  PIT_CHECK(pit_alloc(&found, PIT_HOST, structs->dtype, PIT_DIMS(1), NULL));
  PIT_CHECK(pit_records_read(&found, table, number, at->stream));
  PIT_CHECK(pit_slice(&wanted, structs, 0, index, index + 1, 1));
  const pit_dtype word = table->type.size_bytes % 8 == 0 ? PIT_U64 : PIT_U8;
  PIT_CHECK(pit_reinterpret(&found, &found, word));
  PIT_CHECK(pit_reinterpret(&wanted, &wanted, word));
  verify_equal(at, &found, &wanted);
  PIT_CHECK(pit_free(&found));
}

static pit_status act(verb what, const pit_records *dst, const pit_records *src,
                      const pit_array *array, pit_stream stream) {
  switch (what) {
  case WHOLE: return pit_records_copy(dst, src, stream);
  case RANGE: return pit_records_copy_range(dst, 1, src, 0, src->count - 1, stream);
  case WRITE: return pit_records_write(dst, 0, array, stream);
  case READ: return pit_records_read(array, src, 0, stream);
  case GATHER: return pit_records_gather(dst, src, array, stream);
  default: return pit_records_scatter(dst, src, array, stream);
  }
}

static void move_records(setting *at, const void *details) {
  const record_details *how = details;
  pit_array structs, listed;
  pit_records dst, src = table_of(at, &structs, how->from,
                                  make_type(how->field_count, how->narrow, how->extra_bytes));
  PIT_CHECK(pit_records_alloc(&dst, at->to, &src.type, how->to, src.shape));
  int64_t size_bytes = src.count * src.type.size_bytes, from = src.count / 2;
  int64_t traffic_bytes = traffic_of(at, size_bytes, size_bytes), to = from + (how->verb == RANGE);
  pit_array array =
      how->verb == READ ? dense_operand(at, TARGET, structs.dtype, src.shape) : structs;
  if (how->reach > 0) {
    int64_t *order = shuffled(src.count, how->reach);
    array = dense_operand(at, TARGET, PIT_I32, src.shape);
    PIT_CHECK(pit_wrap(&listed, order, PIT_HOST, PIT_I64, src.shape, NULL));
    PIT_CHECK(pit_copy(&array, &listed, NULL));
    *(how->verb == GATHER ? &from : &to) = order[to];
    traffic_bytes += src.count * (int64_t)sizeof(int32_t);
    free(order);
  }
  if (how->verb == READ) expect_copy(&array, &structs);
  TIME (at, traffic_bytes) PIT_CHECK(act(how->verb, &dst, &src, &array, at->stream));
  if (how->verb != READ) verify_record(at, &dst, to, &structs, from);
  PIT_CHECK(pit_records_free(&dst));
  PIT_CHECK(pit_records_free(&src));
}

/* From one record to the full size, in steps of a thousand. */
static void grow(setting *at, const void *details) {
  (void)details;
  pit_array structs;
  pit_records table = patterned_table(at, &structs, PIT_SOA, 5);
  TIME (at, 0) {
    PIT_CHECK(pit_records_free(&table));
    pit_record_type type = make_type(5, false, 0);
    pit_array first;
    PIT_CHECK(pit_slice(&first, &structs, 0, 0, 1, 1));
    PIT_CHECK(pit_records_alloc(&table, at->to, &type, PIT_SOA, first.shape));
    PIT_CHECK(pit_records_write(&table, 0, &first, at->stream));
    while (table.count < structs.shape.at[0])
      PIT_CHECK(pit_records_resize(&table, table.count + 1000, at->stream));
  }
  verify_record(at, &table, 0, &structs, 0);
  PIT_CHECK(pit_records_free(&table));
}

#define HOW(verb, to, from, fields, reach)                                                         \
  &(const record_details) { verb, to, from, fields, reach, false, 0 }
#define JOIN_NARROW(from, fields)                                                                  \
  (&(const record_details){WHOLE, PIT_AOS, from, fields, 0, true, 0})
#define WIDE(verb, to, from, fields, reach, extra_bytes)                                           \
  &(const record_details) { verb, to, from, fields, reach, false, extra_bytes }

/* clang-format off */
const entry record_entries[] = {
  {"records, AoS to SoA", move_records, WITHIN | ON_MANAGED | UP, GB, HOW(WHOLE, PIT_SOA, PIT_AOS, 5, 0)},
  {"records, SoA to AoS", move_records, WITHIN | DOWN, GB, HOW(WHOLE, PIT_AOS, PIT_SOA, 5, 0)},
  {"records, SoA to AoSoA", move_records, WITHIN | UP, GB, HOW(WHOLE, PIT_AOSOA(16), PIT_SOA, 5, 0)},
  {"records, 240 fields to SoA", move_records, WITHIN, GB, HOW(WHOLE, PIT_SOA, PIT_AOS, 240, 0)},
  {"records, 240 fields to AoS", move_records, WITHIN, GB, HOW(WHOLE, PIT_AOS, PIT_SOA, 240, 0)},
  {"records, 70 fields to AoS", move_records, WITHIN, GB, HOW(WHOLE, PIT_AOS, PIT_SOA, 70, 0)},
  {"records, 40 fields to SoA", move_records, WITHIN, GB, HOW(WHOLE, PIT_SOA, PIT_AOS, 40, 0)},
  {"records, 205 fields to AoS", move_records, WITHIN, GB, HOW(WHOLE, PIT_AOS, PIT_SOA, 205, 0)},
  {"records, 115 fields to AoS", move_records, WITHIN, GB, HOW(WHOLE, PIT_AOS, PIT_SOA, 115, 0)},
  {"records, 15 small fields to AoS", move_records, WITHIN, GB, JOIN_NARROW(PIT_SOA, 15)},
  {"records, 230 small fields to AoS", move_records, WITHIN, GB, JOIN_NARROW(PIT_SOA, 230)},
  {"records, 15 small fields from tiles of 4", move_records, WITHIN, GB, JOIN_NARROW(PIT_AOSOA(4), 15)},
  {"records, 3073-byte field to SoA", move_records, WITHIN, GB, WIDE(WHOLE, PIT_SOA, PIT_AOS, 1, 0, 3073)},
  {"records, 3073-byte field to AoS", move_records, WITHIN, GB, WIDE(WHOLE, PIT_AOS, PIT_SOA, 1, 0, 3073)},
  {"records, 400-byte field and 25 to AoS", move_records, WITHIN, GB, WIDE(WHOLE, PIT_AOS, PIT_SOA, 25, 0, 400)},
  {"records, 50 KB field and 60 to AoS", move_records, WITHIN, GB, WIDE(WHOLE, PIT_AOS, PIT_SOA, 60, 0, 50000)},
  {"records, AoSoA to SoA", move_records, WITHIN, GB, HOW(WHOLE, PIT_SOA, PIT_AOSOA(16), 5, 0)},
  {"records, range of SoA", move_records, WITHIN | UP, GB, HOW(RANGE, PIT_SOA, PIT_SOA, 5, 0)},
  {"records, range of 240 fields", move_records, WITHIN | DOWN, GB, HOW(RANGE, PIT_SOA, PIT_SOA, 240, 0)},
  {"records, write", move_records, UP | PINNED_UP, GB, HOW(WRITE, PIT_SOA, PIT_AOS, 5, 0)},
  {"records, read", move_records, DOWN | PINNED_DOWN, GB, HOW(READ, PIT_AOS, PIT_SOA, 5, 0)},
  {"records, gather nearby SoA", move_records, WITHIN, GB, HOW(GATHER, PIT_SOA, PIT_SOA, 5, 100)},
  {"records, gather random SoA", move_records, WITHIN, GB, HOW(GATHER, PIT_SOA, PIT_SOA, 5, GB)},
  {"records, gather random AoS", move_records, WITHIN, GB, HOW(GATHER, PIT_AOS, PIT_AOS, 20, GB)},
  {"records, gather random 3073-byte field", move_records, WITHIN, GB, WIDE(GATHER, PIT_SOA, PIT_SOA, 1, GB, 3073)},
  {"records, scatter nearby SoA", move_records, WITHIN, GB, HOW(SCATTER, PIT_SOA, PIT_SOA, 5, 100)},
  {"records, scatter nearby, 40 fields", move_records, WITHIN, GB, HOW(SCATTER, PIT_SOA, PIT_SOA, 40, 300)},
  {"records, scatter random within 3000", move_records, WITHIN, GB, HOW(SCATTER, PIT_SOA, PIT_SOA, 20, 3000)},
  {"records, scatter random SoA", move_records, WITHIN, GB, HOW(SCATTER, PIT_SOA, PIT_SOA, 5, GB)},
  {"records, scatter random AoS", move_records, WITHIN, GB, HOW(SCATTER, PIT_AOS, PIT_AOS, 20, GB)},
  {"records, grow by 1000", grow, WITHIN, GB, NULL},
  {0},
};
/* clang-format on */
