/* Moves records directly, as records.h does, where some fields are long but have narrow words. Each
 * such field is then a row, and goes as in copy_rows.h. */
#ifndef PIT_KERNELS_RECORD_ROWS_H
#define PIT_KERNELS_RECORD_ROWS_H

#include "copy_rows.h"
#include "records.h"

/* As many as the ends of any row have, if it has words of `grain` bytes, 1 or 4. */
PIT_INLINE uint32_t pit_most_edge_slots(int grain) {
  return 2 * PIT_SECTOR_BYTES / (uint32_t)grain;
}

PIT_INLINE pit_span pit_source_span(const pit_records_arguments *move) {
  const int64_t stop = pit_records_reached(&move->src, move->count);
  const int64_t tiles = ((stop - 1) >> move->src.tile_shift) + 1;
  const uintptr_t low = (uintptr_t)move->src.block;
  const pit_span span = {low,
                         low + (uintptr_t)(tiles * move->src.tile_records * move->record_bytes)};
  return span;
}

PIT_INLINE void pit_move_group_rows(const pit_records_arguments *move,
                                    const pit_record_group *group, pit_thread at, int grain) {
  enum { COUNT = 2 };
  const pit_column *column = group->column;
  const uint32_t all_slots = group->records * pit_column_slots(column).value;
  PIT_NO_UNROLL
  for (uint32_t first = at.thread; first < all_slots; first += COUNT * at.threads) {
    pit_slot slots[PIT_MOST_SLOTS];
    uint32_t places[PIT_WORDS_IN_FLIGHT], in_row[COUNT];
    int64_t to[PIT_WORDS_IN_FLIGHT], from[PIT_WORDS_IN_FLIGHT];
    PIT_UNROLL
    for (uint32_t mine = 0; mine < COUNT; mine++) {
      slots[mine].live = first + mine * at.threads < all_slots;
      places[mine] = slots[mine].live ? first + mine * at.threads : first;
      in_row[mine] = pit_split32(&places[mine], pit_column_slots(column));
    }
    pit_record_numbers(from, &move->src, group->start, places, COUNT);
    pit_record_numbers(to, &move->dst, group->start, places, COUNT);
    PIT_UNROLL
    for (uint32_t mine = 0; mine < COUNT; mine++) {
      char *row = pit_column_address(move, &move->dst, column, to[mine]);
      pit_place_slot(&slots[mine], row, column->size_bytes, pit_most_edge_slots(grain),
                     in_row[mine], PIT_CHUNK_BYTES, grain);
      slots[mine].dst = row + slots[mine].start;
      slots[mine].src_row = pit_column_address(move, &move->src, column, from[mine]);
    }
    pit_copy_slots(slots, COUNT, pit_source_span(move), grain, false);
  }
}

PIT_INLINE bool pit_record_rows_body(const pit_records_arguments *move, pit_thread at,
                                     uint32_t phase, int variant) {
  const pit_record_group group = pit_find_group(move, at);
  if (group.column->edge_slots == 0) return pit_records_body(move, at, phase, variant);
  if (pit_is_called_off(move)) return false;
  if (group.column->edge_slots == pit_most_edge_slots(4))
    pit_move_group_rows(move, &group, at, 4);
  else
    pit_move_group_rows(move, &group, at, 1);
  return false;
}

#endif
