/* Tries each swizzle on the first gather of a tile's first warp. */
#include "plan/tile.h"

enum {
  WARP = 32,
  BANKS = 32,
  BANK_BYTES = 4,
  FIRST_SHIFT = 3, /* the bits that name the line */
  LAST_SHIFT = 9
};

static void find_first_gather(uint32_t offsets[WARP], const pit_tile_arguments *tile,
                              int unit_bytes) {
  int64_t entry = 0;
  for (uint32_t lane = 0; lane < WARP; lane++) {
    uint32_t row = lane, slot = pit_split32(&row, tile->to.row_slots);
    if (slot == 0) entry = pit_tile_entry(tile, &tile->to.rows, row % tile->to.rows.count);
    int64_t head_bytes = pit_split_row(tile->dst + (entry >> 16), tile->to.run_bytes).head_bytes;
    int64_t column = (head_bytes + (int64_t)slot * PIT_CHUNK_BYTES) / unit_bytes;
    if (column >= tile->columns.count) column = 0;
    offsets[lane] = (uint16_t)(entry + pit_tile_entry(tile, &tile->columns, (uint32_t)column));
  }
}

/* Shared memory serves 128 bytes' worth of lanes at a time, and one word from each bank. */
static int count_passes(const uint32_t offsets[WARP], const pit_tile_arguments *tile,
                        int unit_bytes) {
  int together = unit_bytes <= BANK_BYTES ? WARP : BANKS * BANK_BYTES / unit_bytes, passes = 0;
  for (int first = 0; first < WARP; first += together) {
    uint16_t last_word[BANKS] = {0};
    uint8_t words[BANKS] = {0}, most = 0;
    for (int lane = first; lane < first + together; lane++) {
      uint32_t word = pit_swizzle(tile, offsets[lane]) / BANK_BYTES, bank = word % BANKS;
      words[bank] += words[bank] == 0 || last_word[bank] != word;
      last_word[bank] = (uint16_t)word;
      if (words[bank] > most) most = words[bank];
    }
    passes += most;
  }
  return passes;
}

uint32_t pit_choose_swizzle(pit_tile_arguments *tile, int unit_bytes) {
  uint32_t offsets[WARP], best_shift = 0;
  find_first_gather(offsets, tile, unit_bytes);
  pit_set_swizzle(tile, 0);
  int best = count_passes(offsets, tile, unit_bytes);
  for (uint32_t shift = FIRST_SHIFT; shift <= LAST_SHIFT; shift++) {
    pit_set_swizzle(tile, shift);
    int passes = count_passes(offsets, tile, unit_bytes);
    if (passes >= best) continue;
    best = passes;
    best_shift = shift;
  }
  return best_shift;
}
