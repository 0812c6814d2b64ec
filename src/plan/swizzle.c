/* Tries each swizzle on a few of a tile's gathers. */
#include "plan/tile.h"

enum {
  WARP = 32,
  BANKS = 32,
  BANK_BYTES = 4,
  FIRST_SHIFT = 3, /* the bits that name the line */
  LAST_SHIFT = 9,
  UNITS_PER_SAMPLE = 16 << 20, /* Planning stays a small part of the copy. */
  MOST_SAMPLES = 8
};

/* Samples differ in their warp, and in the unit that it gathers. */
static void sample_chunks(uint32_t offsets[WARP], const pit_tile_arguments *tile, uint32_t sample,
                          int unit_bytes) {
  int64_t entry = 0, unit = sample * 5 % (uint32_t)(PIT_CHUNK_BYTES / unit_bytes);
  for (uint32_t lane = 0; lane < WARP; lane++) {
    uint32_t row = sample * 3 * WARP + lane, slot = pit_split32(&row, tile->to.row_slots);
    if (slot == 0 || lane == 0) entry = pit_tile_entry(tile, &tile->to.rows, row);
    int64_t head_bytes = pit_split_row(tile->dst + (entry >> 16), tile->to.run_bytes).head_bytes;
    int64_t column = (head_bytes + (int64_t)slot * PIT_CHUNK_BYTES) / unit_bytes + unit;
    offsets[lane] = (uint16_t)(entry + pit_tile_entry(tile, &tile->columns, (uint32_t)column));
  }
}

static void sample_units(uint32_t offsets[WARP], const pit_tile_arguments *tile, uint32_t sample) {
  for (uint32_t lane = 0; lane < WARP; lane++)
    offsets[lane] = (uint16_t)pit_tile_entry(tile, &tile->columns, sample * WARP + lane);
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

uint32_t pit_choose_swizzle(pit_tile_arguments *tile, const pit_move *move,
                            const pit_tile_shape *shape) {
  const int unit_bytes = (int)shape->unit_bytes;
  const uint32_t samples =
      (uint32_t)pit_min(1 + pit_move_count(move) / unit_bytes / UNITS_PER_SAMPLE, MOST_SAMPLES);
  uint32_t offsets[MOST_SAMPLES][WARP], best_shift = 0;
  for (uint32_t sample = 0; sample < samples; sample++) {
    if (shape->has_gaps)
      sample_units(offsets[sample], tile, sample);
    else
      sample_chunks(offsets[sample], tile, sample, unit_bytes);
  }
  int best = INT32_MAX;
  for (uint32_t shift = 0; shift <= LAST_SHIFT; shift = shift == 0 ? FIRST_SHIFT : shift + 1) {
    pit_set_swizzle(tile, shift);
    int passes = 0;
    for (uint32_t sample = 0; sample < samples; sample++)
      passes += count_passes(offsets[sample], tile, unit_bytes);
    if (passes >= best) continue;
    best = passes;
    best_shift = shift;
  }
  return best_shift;
}
