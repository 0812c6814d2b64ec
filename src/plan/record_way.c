#include "plan/record_way.h"

#include "plan/limits.h"

enum {
  FEW_FIELDS = 16,       /* Structs with more do not go in batches, if there is another way. */
  WORD_TILE_RECORDS = 4, /* Such a tile has whole words of any column. */
  MAX_WOVEN_BYTES = 256, /* A wider stretch would leave a block too few records. */
  ONE_LAUNCH_BYTES = PIT_LAUNCH_SECTIONS * PIT_SECTION_BYTES * 3 / 4,
  /* Offsets within a tile have 32 bits. */
  MAX_SECTIONED_RECORD_BYTES = INT32_MAX / PIT_MAX_TILE_RECORDS
};

static void study_fields(pit_record_way *way, const pit_record_move *move) {
  const pit_record_type *type = move->type;
  int64_t words = 0, bits = type->size_bytes;
  for (int64_t field = 0; field < type->field_count; field++) {
    const pit_record_part part = {type->fields[field].offset_bytes,
                                  pit_field_bytes(&type->fields[field])};
    words += part.size_bytes / pit_word_bytes_of(part, type->size_bytes | part.offset_bytes);
    bits |= part.offset_bytes | part.size_bytes;
    way->widest_stretch_bytes =
        pit_max(way->widest_stretch_bytes,
                pit_stretch_start(type, field + 1) - pit_stretch_start(type, field));
  }
  const int64_t tile_records = pit_columns_of(move).tile_records;
  way->has_narrow_words = 5 * words > 2 * type->size_bytes;
  way->has_ragged_tiles =
      tile_records < PIT_ALIGNED_RECORDS && bits * tile_records % PIT_SECTOR_BYTES != 0;
}

static bool fits_weave(const pit_record_way *way) {
  return way->widest_stretch_bytes <= MAX_WOVEN_BYTES;
}

static bool fits_sections(const pit_record_type *type, const pit_record_way *way) {
  return type->size_bytes <= MAX_SECTIONED_RECORD_BYTES &&
         way->widest_stretch_bytes <= PIT_MAX_BATCHED_BYTES;
}

/* Teams cost something for each field in each block. Where the fields take several launches, a
 * block has only one record to set against that, and is worth it only for writing whole sectors. */
static bool suits_teams(const pit_record_move *move, const pit_record_way *way) {
  enum { WIDE_FIELD_BYTES = 24, MOST_WIDE_FIELDS = 128 };
  const pit_record_type *type = move->type;
  const bool has_wide_fields = type->size_bytes >= WIDE_FIELD_BYTES * type->field_count;
  if (type->field_count > PIT_LAUNCH_COLUMNS)
    return has_wide_fields && !pit_splits(move) && !fits_weave(way) && !fits_sections(type, way);
  return !fits_weave(way) || (has_wide_fields && type->field_count <= MOST_WIDE_FIELDS);
}

/* A weave writes whole sectors of ragged tiles. It joins small tiles, and many columns, faster than
 * batches and sections do; but batches fetch a few columns of the smallest tiles in wider words. */
static bool layout_suits_weave(const pit_record_move *move, const pit_record_way *way) {
  enum { VERY_FEW_FIELDS = 5 };
  if (pit_splits(move)) return way->has_ragged_tiles;
  const int64_t tile_records = move->src.tile_records, fields = move->type->field_count;
  if (tile_records == WORD_TILE_RECORDS) return fields > VERY_FEW_FIELDS;
  return tile_records < PIT_ALIGNED_RECORDS || fields > FEW_FIELDS;
}

/* Batches and sections cost something for each field, word and launch. A weave costs the same for
 * any byte. */
static bool suits_weave(const pit_record_move *move, const pit_record_way *way) {
  const pit_record_type *type = move->type;
  const bool takes_launches =
      type->field_count > PIT_LAUNCH_COLUMNS ||
      (type->field_count > FEW_FIELDS && type->size_bytes > ONE_LAUNCH_BYTES);
  return fits_weave(way) &&
         (takes_launches || way->has_narrow_words || layout_suits_weave(move, way));
}

/* Teams and weaves take longer to start, which tells in a small move. */
pit_record_way pit_choose_record_way(const pit_record_move *move) {
  const pit_record_type *type = move->type;
  const bool is_small = move->count * type->size_bytes < pit_limits.tile_bytes;
  const bool suits_batches =
      type->field_count <= FEW_FIELDS && type->size_bytes <= PIT_MAX_BATCHED_BYTES;
  pit_record_way way = {.method = PIT_BY_COLUMNS};
  if (!pit_splits_or_joins(move) ||
      (is_small && suits_batches && type->size_bytes <= MAX_WOVEN_BYTES))
    return way;
  study_fields(&way, move);
  const bool has_words = pit_columns_of(move).tile_records >= WORD_TILE_RECORDS;
  if (has_words && suits_teams(move, &way))
    way.method = PIT_BY_TEAMS;
  else if (has_words && suits_weave(move, &way))
    way.method = PIT_BY_WEAVE;
  else if (!suits_batches && fits_sections(type, &way))
    way.method = PIT_BY_SECTIONS;
  return way;
}
