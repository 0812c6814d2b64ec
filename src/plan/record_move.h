/* A move of records within one memory, and the parts of its records. */
#ifndef PIT_PLAN_RECORD_MOVE_H
#define PIT_PLAN_RECORD_MOVE_H

#include "array/array.h"
#include "array/numbers.h"
#include "kernel.h"

#include <ndpitch/records.h>

/* The sides do not overlap, and no record of the destination is named twice. */
typedef struct {
  pit_record_side dst, src;
  int64_t count;
  const pit_record_type *type;     /* a table's */
  bool keeps_padding;              /* of the destination's structs */
  const pit_index_faults *verdict; /* as in pit_records_arguments */
} pit_record_move;

static inline int64_t pit_field_bytes(const pit_field *field) {
  return pit_shape_count(&field->shape) * PIT_DTYPE_BYTES(field->dtype);
}

/* Where a field begins, or after the last one, where the struct ends. */
static inline int64_t pit_field_start(const pit_record_type *type, int64_t field) {
  return field < type->field_count ? type->fields[field].offset_bytes : type->size_bytes;
}

/* A stretch is a field with the padding after it. The first also has that before it. */
static inline int64_t pit_stretch_start(const pit_record_type *type, int64_t field) {
  return field == 0 ? 0 : pit_field_start(type, field);
}

static inline bool pit_holds_structs(pit_record_side side) { return side.tile_shift == 0; }

static inline bool pit_splits_or_joins(const pit_record_move *move) {
  return pit_holds_structs(move->src) != pit_holds_structs(move->dst) && !move->src.indices.at &&
         !move->dst.indices.at && !(move->keeps_padding && move->type->padding_bytes > 0);
}

/* These three take a move that does. */
static inline bool pit_splits(const pit_record_move *move) { return pit_holds_structs(move->src); }

static inline pit_record_side pit_columns_of(const pit_record_move *move) {
  return pit_splits(move) ? move->dst : move->src;
}

static inline char *pit_structs_of(const pit_record_move *move) {
  const pit_record_side *side = pit_splits(move) ? &move->src : &move->dst;
  return side->block + side->first * move->type->size_bytes;
}

/* The side whose records are `first` and on, in a block of `capacity` records. */
pit_record_side pit_record_side_of(void *block, int64_t capacity, pit_record_layout layout,
                                   int64_t first);

/* The same side without its first `count` records. */
static inline pit_record_side pit_skip_records(pit_record_side side, int64_t count) {
  if (side.indices.at) side.indices.at += count * side.indices.size_bytes;
  side.first += count;
  return side;
}

/* Bytes of a record that move together. */
typedef struct {
  int64_t offset_bytes, size_bytes;
} pit_record_part;

/* The part that begins with field `*next`, which is advanced past it. Between two arrays of structs
 * that is several fields; else it is one. */
pit_record_part pit_next_part(const pit_record_move *move, int64_t *next);

/* The widest word that fits a part, if `address_bits` is the OR of all its addresses. */
static inline int64_t pit_word_bytes_of(pit_record_part part, int64_t address_bits) {
  return pit_alignment(address_bits | part.size_bytes, PIT_CHUNK_BYTES);
}

/* A part as a column of such words. */
pit_column pit_column_of(pit_record_part part, int64_t address_bits);

/* Sets a column's divisor, once its other members are. */
void pit_count_slots(pit_column *column);

#endif
