#include "plan/record_move.h"

pit_record_side pit_record_side_of(void *block, int64_t capacity, pit_record_layout layout,
                                   int64_t first) {
  bool one_tile = layout == PIT_SOA;
  return (pit_record_side){.block = block,
                           .first = first,
                           .tile_records = one_tile ? capacity : layout,
                           .tile_shift =
                               one_tile ? PIT_ONE_TILE : (uint32_t)__builtin_ctz((uint32_t)layout)};
}

pit_record_part pit_next_part(const pit_record_move *move, int64_t *next) {
  const pit_record_type *type = move->type;
  bool joins = pit_holds_structs(move->dst) && pit_holds_structs(move->src);
  if (joins && !move->keeps_padding) {
    *next = type->field_count;
    return (pit_record_part){0, type->size_bytes};
  }
  pit_record_part part = {type->fields[*next].offset_bytes, 0};
  do {
    part.size_bytes += pit_field_bytes(&type->fields[(*next)++]);
  } while (joins && *next < type->field_count &&
           type->fields[*next].offset_bytes == part.offset_bytes + part.size_bytes);
  return part;
}

void pit_count_slots(pit_column *column) {
  const pit_divisor32 slots = pit_radix_of(pit_column_slots(column).value);
  column->multiplier = slots.multiplier;
  column->shift = (uint16_t)slots.shift;
}

pit_column pit_column_of(pit_record_part part, int64_t address_bits) {
  const int64_t word_bytes = pit_word_bytes_of(part, address_bits);
  pit_column column = {.offset_bytes = (uint32_t)part.offset_bytes,
                       .size_bytes = (uint32_t)part.size_bytes,
                       .word_shift = (uint8_t)__builtin_ctzll((uint64_t)word_bytes)};
  pit_count_slots(&column);
  return column;
}
