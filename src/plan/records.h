/* Moves of records within one memory, and their launches. */
#ifndef PIT_PLAN_RECORDS_H
#define PIT_PLAN_RECORDS_H

#include "array/array.h"
#include "plan/launch.h"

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

static inline bool pit_holds_structs(pit_record_side side) { return side.tile_shift == 0; }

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

/* The move has records. */
pit_status pit_plan_records(const pit_record_move *move, pit_launch_sink sink);

/* There are indices. */
void pit_plan_index_check(pit_launch *launch, const pit_index_check *check);
void pit_plan_inversion(pit_launch *launch, const pit_index_inversion *inversion);

#endif
