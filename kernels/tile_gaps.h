/* Writes a tile whose destination has gaps of less than a sector between short runs. A row takes in
 * the gaps. Lanes follow its units in address order and idle on the gaps, so each sector gets one
 * store, however many runs share it. */
#ifndef PIT_KERNELS_TILE_GAPS_H
#define PIT_KERNELS_TILE_GAPS_H

#include "tile.h"

enum {
  PIT_GAP = 0xffff, /* in the column table */
  PIT_GAP_LANES = 32,
  PIT_GAP_UNITS_IN_FLIGHT = 4
};

PIT_INLINE uint16_t *pit_gap_table(const pit_tile_arguments *tile, pit_thread at) {
  return (uint16_t *)(void *)(at.shared + tile->columns.table);
}

PIT_INLINE void pit_enter_columns(const pit_tile_arguments *tile, pit_thread at, int unit_bytes) {
  PIT_NO_UNROLL
  for (uint32_t column = at.thread; column < tile->period_columns; column += at.threads) {
    int64_t entry = pit_tile_entry(tile, &tile->columns, column);
    pit_gap_table(tile, at)[(uint32_t)(entry >> 16) / (uint32_t)unit_bytes] = (uint16_t)entry;
  }
}

/* One period of a row. */
typedef struct {
  char *dst;
  uint32_t offset, units;
} pit_period;

PIT_INLINE pit_period pit_find_period(const pit_tile_arguments *tile, pit_tile_origin origin,
                                      pit_thread at, uint32_t number, int unit_bytes) {
  uint32_t periods = pit_split32(&number, tile->to.row_slots), start = periods * tile->period.value;
  uint32_t rest = (uint32_t)tile->to.run_bytes / (uint32_t)unit_bytes - start;
  pit_tile_row row = pit_find_row(tile, origin, at.shared, number);
  pit_period period = {row.dst + (int64_t)start * unit_bytes,
                       row.offset + periods * (uint32_t)tile->period_stride,
                       rest < tile->period.value ? rest : tile->period.value};
  return period;
}

/* This lane's units from `first` on, which may lie before the period. */
PIT_INLINE void pit_store_units(const pit_tile_arguments *tile, pit_period period, int first,
                                pit_thread at, int unit_bytes) {
  uint32_t entries[PIT_GAP_UNITS_IN_FLIGHT];
  pit_chunk values[PIT_GAP_UNITS_IN_FLIGHT];
  PIT_UNROLL
  for (int mine = 0; mine < PIT_GAP_UNITS_IN_FLIGHT; mine++) {
    int unit = first + mine * PIT_GAP_LANES;
    entries[mine] =
        (uint32_t)unit < period.units ? pit_gap_table(tile, at)[unit] : (uint32_t)PIT_GAP;
  }
  PIT_UNROLL
  for (int mine = 0; mine < PIT_GAP_UNITS_IN_FLIGHT; mine++)
    values[mine] =
        entries[mine] == PIT_GAP
            ? pit_one_word(0)
            : pit_read(at.shared + pit_swizzle(tile, period.offset + entries[mine]), unit_bytes);
  PIT_UNROLL
  for (int mine = 0; mine < PIT_GAP_UNITS_IN_FLIGHT; mine++)
    if (entries[mine] != PIT_GAP)
      pit_store(period.dst + (int64_t)(first + mine * PIT_GAP_LANES) * unit_bytes, values[mine],
                unit_bytes);
}

/* A warp takes a period at a time, from the start of its first sector. */
PIT_INLINE void pit_pass_periods(const pit_tile_arguments *tile, pit_tile_origin origin,
                                 pit_thread at, int unit_bytes, bool stores) {
  const int lane = (int)(at.thread % PIT_GAP_LANES);
  PIT_NO_UNROLL
  for (uint32_t number = at.thread / PIT_GAP_LANES; number < tile->body_count;
       number += at.threads / PIT_GAP_LANES) {
    const pit_period period = pit_find_period(tile, origin, at, number, unit_bytes);
    const int lead = (int)pit_low_bits(period.dst, PIT_SECTOR_BYTES - 1) / unit_bytes;
    const int step = stores ? 1 : PIT_SECTOR_BYTES / unit_bytes;
    PIT_NO_UNROLL
    for (int unit = lane * step - lead; unit < (int)period.units;
         unit += PIT_GAP_LANES * (stores ? PIT_GAP_UNITS_IN_FLIGHT : step)) {
      if (stores)
        pit_store_units(tile, period, unit, at, unit_bytes);
      else
        pit_prefetch(period.dst + (int64_t)(unit > 0 ? unit : 0) * unit_bytes);
    }
  }
}

PIT_INLINE bool pit_gap_tile_body(const pit_tile_arguments *tile, pit_thread at, uint32_t phase,
                                  int unit_bytes) {
  if (phase == 0) {
    pit_begin_tile(tile, at);
    pit_make_row_table(tile, &tile->to.rows, at);
    PIT_NO_UNROLL
    for (uint32_t unit = at.thread; unit < tile->period.value; unit += at.threads)
      pit_gap_table(tile, at)[unit] = PIT_GAP;
    return true;
  }
  const pit_tile_origin origin = *pit_shared_origin(tile, at);
  if (phase == 1) {
    pit_load_tile(tile, origin, at);
    pit_pass_periods(tile, origin, at, unit_bytes, false);
    pit_enter_columns(tile, at, unit_bytes);
    pit_await_fetches();
    return true;
  }
  pit_pass_periods(tile, origin, at, unit_bytes, true);
  return false;
}

#endif
