#include "plan/records.h"

#include "plan/limits.h"
#include "plan/record_way.h"
#include "plan/weave.h"
#include "plan/wide_records.h"

enum {
  /* Small batches overlap best, but each column must be worth starting. */
  BATCH_BYTES_PER_COLUMN = 1 << 10,
  MIN_BATCH_BYTES = 4 << 10,
  MAX_BATCH_BYTES = 16 << 10,
  BATCH_THREADS = 2 * PIT_SECTOR_BYTES, /* one for each byte of a batch's ragged ends */
  SECTION_THREADS = 256,
  /* A block of a large move holds this many records of its section, within these sizes. */
  SECTION_RECORDS = 128,
  MIN_SECTIONS_BYTES = 32 << 10,
  MAX_SECTIONS_BYTES = 47 << 10,
  /* Where its ends are written as partial sectors, a section is wider, and a block has fewer. */
  RAGGED_SECTION_BYTES = MAX_SECTIONS_BYTES / (SECTION_RECORDS * 3 / 4),
  DIRECT_THREADS = 256,
  BLOCKS_WANTED = 2048,
  GROUP_WORDS = DIRECT_THREADS * PIT_WORDS_IN_FLIGHT
};

static pit_record_side in_bundles(pit_record_side side, int64_t bundle) {
  side.first /= bundle;
  side.tile_records /= bundle;
  if (side.tile_shift != PIT_ONE_TILE)
    side.tile_shift -= (uint32_t)__builtin_ctzll((uint64_t)bundle);
  return side;
}

static int64_t bits_of_blocks(const pit_record_move *move) {
  return pit_address(move->dst.block) | pit_address(move->src.block);
}

/* Lists as many columns as a launch takes, from field `*next` on. Each of its records stands for a
 * bundle of adjacent ones. */
static void list_columns(pit_records_arguments *arguments, const pit_record_move *move,
                         int64_t *next, int64_t bundle) {
  arguments->record_bytes = (uint32_t)(move->type->size_bytes * bundle);
  /* Columns and tiles start at multiples of this, times an offset or the record's size. */
  const int64_t grain =
      pit_alignment(move->dst.tile_records | move->src.tile_records, PIT_CHUNK_BYTES);
  arguments->column_count = 0;
  while (*next < move->type->field_count && arguments->column_count < PIT_LAUNCH_COLUMNS) {
    pit_record_part part = pit_next_part(move, next);
    const int64_t bits = (part.offset_bytes | move->type->size_bytes) * grain;
    arguments->columns[arguments->column_count++] =
        pit_column_of((pit_record_part){part.offset_bytes * bundle, part.size_bytes * bundle},
                      bits | bits_of_blocks(move));
  }
}

typedef struct {
  int64_t least_bytes, most_bytes, alignment_bytes;
} section_range;

/* Sections that cannot end on sectors are few and equal, since the widest sets a block's records.
 */
static section_range choose_sections(const pit_record_move *move) {
  const int64_t size_bytes = move->type->size_bytes,
                bits = size_bytes | pit_address(move->dst.block);
  if (!pit_holds_structs(move->dst) || bits % PIT_SECTOR_BYTES == 0)
    return (section_range){PIT_SECTION_BYTES * 3 / 4, 2L * PIT_SECTION_BYTES, PIT_SECTOR_BYTES};
  const int64_t share_bytes = size_bytes / pit_ceil_div(size_bytes, RAGGED_SECTION_BYTES);
  return (section_range){share_bytes, share_bytes * 5 / 4, pit_alignment(bits, PIT_SECTOR_BYTES)};
}

/* The field after a section: the last, or else the best aligned. */
static int64_t end_section(const pit_record_type *type, int64_t first, section_range range) {
  int64_t best = first + 1, best_alignment = 0;
  for (int64_t stop = best; stop <= pit_min(type->field_count, first + PIT_LAUNCH_COLUMNS);
       stop++) {
    int64_t size_bytes = pit_field_start(type, stop) - pit_field_start(type, first);
    if (size_bytes > range.most_bytes) break;
    if (stop == type->field_count) return stop;
    int64_t alignment = pit_alignment(pit_field_start(type, stop), range.alignment_bytes);
    if (size_bytes < range.least_bytes) alignment = 0;
    if (alignment > best_alignment || best_alignment == 0) {
      best = stop;
      best_alignment = alignment;
    }
  }
  return best;
}

/* As list_columns, in whole sections. */
static void list_sections(pit_records_arguments *arguments, const pit_record_move *move,
                          int64_t *next) {
  const pit_record_type *type = move->type;
  const section_range range = choose_sections(move);
  arguments->record_bytes = (uint32_t)type->size_bytes;
  arguments->column_count = arguments->section_count = 0;
  while (*next < type->field_count && arguments->section_count < PIT_LAUNCH_SECTIONS) {
    int64_t stop = end_section(type, *next, range), start_bytes = pit_field_start(type, *next);
    if (arguments->column_count + stop - *next > PIT_LAUNCH_COLUMNS) break;
    pit_column *section = &arguments->sections[arguments->section_count++];
    *section =
        pit_column_of((pit_record_part){start_bytes, pit_field_start(type, stop) - start_bytes},
                      start_bytes | type->size_bytes | bits_of_blocks(move));
    while (*next < stop) {
      const pit_record_part part = pit_next_part(move, next);
      arguments->columns[arguments->column_count++] =
          pit_column_of(part, part.offset_bytes | 1 << section->word_shift);
    }
    arguments->first_columns[arguments->section_count] = (uint8_t)arguments->column_count;
  }
}

/* A bundle that is a whole tile is a struct too. Going directly is better for those, unless some
 * sectors would be written in parts. */
static bool goes_in_batches(const pit_record_move *move, int64_t bundle) {
  const pit_record_type *type = move->type;
  pit_record_move bundled = *move;
  bundled.dst = in_bundles(move->dst, bundle);
  bundled.src = in_bundles(move->src, bundle);
  if (!pit_splits_or_joins(&bundled) || type->field_count > PIT_LAUNCH_COLUMNS ||
      type->size_bytes * bundle > PIT_MAX_BATCHED_BYTES)
    return false;
  int64_t size_bits = 0;
  for (int64_t field = 0; field < type->field_count; field++)
    size_bits |= pit_field_bytes(&type->fields[field]) * bundle;
  return bundle == 1 || size_bits % PIT_SECTOR_BYTES != 0;
}

/* A block holds `held_bytes` of each of its records. */
static void size_batches(pit_launch *launch, pit_records_arguments *arguments, int64_t batch_bytes,
                         int64_t held_bytes) {
  int64_t records = pit_max(batch_bytes / held_bytes & -PIT_ALIGNED_RECORDS, PIT_ALIGNED_RECORDS);
  int64_t lead =
      pit_batch_lead(pit_holds_structs(arguments->src) ? &arguments->dst : &arguments->src);
  arguments->block_records = (uint32_t)records;
  launch->blocks = (uint32_t)pit_ceil_div(lead + arguments->count, records);
  launch->threads = BATCH_THREADS;
  launch->shared_bytes =
      (uint32_t)pit_round_up(records * held_bytes + PIT_CHUNK_BYTES, PIT_SWIZZLE_BYTES);
}

static void shape_batches(pit_launch *launch, pit_records_arguments *arguments) {
  int64_t batch_bytes = (int64_t)arguments->column_count * BATCH_BYTES_PER_COLUMN;
  size_batches(launch, arguments, pit_min(pit_max(batch_bytes, MIN_BATCH_BYTES), MAX_BATCH_BYTES),
               arguments->record_bytes);
  launch->kernel =
      pit_holds_structs(arguments->src) ? PIT_KERNEL_SPLIT_RECORDS : PIT_KERNEL_JOIN_RECORDS;
}

static void shape_sections(pit_launch *launch, pit_records_arguments *arguments) {
  int64_t widest_bytes = PIT_SECTION_BYTES / 2;
  for (int section = 0; section < arguments->section_count; section++)
    widest_bytes = pit_max(widest_bytes, arguments->sections[section].size_bytes);
  int64_t batch_bytes =
      pit_min(pit_max(SECTION_RECORDS * widest_bytes, MIN_SECTIONS_BYTES), MAX_SECTIONS_BYTES);
  int64_t spread_bytes = arguments->count * arguments->record_bytes / BLOCKS_WANTED;
  size_batches(launch, arguments, pit_min(batch_bytes, pit_max(spread_bytes, MAX_BATCH_BYTES)),
               widest_bytes);
  launch->threads = SECTION_THREADS;
  arguments->block_digit = pit_radix_of(arguments->section_count);
  launch->blocks *= arguments->section_count;
  launch->kernel =
      pit_holds_structs(arguments->src) ? PIT_KERNEL_SPLIT_SECTIONS : PIT_KERNEL_JOIN_SECTIONS;
}

/* Enough to give the threads of the narrowest column one turn each, unless the widest would then
 * keep a block for long, or too few blocks would be left to fill a GPU. */
static int64_t group_records(const pit_records_arguments *arguments) {
  enum { MOST_TURNS = 16 };
  int64_t narrowest_turn = 1, widest_turns = INT32_MAX; /* both in records */
  for (uint32_t column = 0; column < arguments->column_count; column++) {
    const pit_divisor32 words = pit_column_slots(&arguments->columns[column]);
    narrowest_turn = pit_max(narrowest_turn, pit_quotient32(GROUP_WORDS, words));
    widest_turns = pit_min(widest_turns, pit_quotient32(MOST_TURNS * GROUP_WORDS, words));
  }
  const int64_t spread_records = arguments->count * arguments->column_count / BLOCKS_WANTED;
  const int64_t records = pit_min(pit_min(narrowest_turn, widest_turns),
                                  pit_max(spread_records, widest_turns / MOST_TURNS));
  return records >= PIT_ALIGNED_RECORDS ? records & -PIT_ALIGNED_RECORDS : pit_max(records, 1);
}

/* A field becomes a row if that halves its slots. Returns whether any is one. */
static bool make_rows(pit_records_arguments *arguments) {
  bool has_rows = false;
  for (pit_column *column = arguments->columns;
       column < arguments->columns + arguments->column_count; column++) {
    pit_column row = *column;
    row.edge_slots = (uint8_t)pit_most_edge_slots(1 << column->word_shift >= 4 ? 4 : 1);
    row.word_shift = (uint8_t)__builtin_ctz(PIT_CHUNK_BYTES);
    if (column->edge_slots == 0 &&
        2 * pit_column_slots(&row).value <= pit_column_slots(column).value) {
      pit_count_slots(&row);
      *column = row;
    }
    has_rows |= column->edge_slots > 0;
  }
  return has_rows;
}

/* Where scattered records are taken from columns, or put there, one column at a time has the whole
 * cache. Elsewhere the columns of a group of records share sectors or indices, and go together. */
static void shape_groups(pit_launch *launch, pit_records_arguments *arguments) {
  launch->kernel = make_rows(arguments) ? PIT_KERNEL_RECORD_ROWS : PIT_KERNEL_RECORDS;
  arguments->block_records = (uint32_t)group_records(arguments);
  int64_t groups = pit_ceil_div(arguments->count, arguments->block_records);
  arguments->column_by_column =
      arguments->dst.tile_shift == PIT_ONE_TILE && arguments->src.tile_shift == PIT_ONE_TILE &&
      (arguments->dst.indices.scattered || arguments->src.indices.scattered);
  arguments->block_digit =
      pit_radix_of(arguments->column_by_column ? groups : arguments->column_count);
  launch->blocks = (uint32_t)groups * arguments->column_count;
  launch->threads = DIRECT_THREADS;
}

/* Whether a side's record numbers have 31 bits, and the places of a column's words 32. */
static bool fits_lists(const pit_records_arguments *arguments, const pit_record_side *side,
                       const pit_column *column) {
  const int64_t stop = pit_records_reached(side, arguments->count);
  const int64_t span_bytes = side->tile_shift == PIT_ONE_TILE
                                 ? stop * column->size_bytes
                                 : pit_round_up(stop, side->tile_records) * arguments->record_bytes;
  return stop <= INT32_MAX && span_bytes >> column->word_shift <= (int64_t)1 << 32;
}

static bool suits_lists(const pit_records_arguments *arguments) {
  enum { MOST_WORDS = 3 };
  const pit_index_list *list =
      arguments->dst.indices.at ? &arguments->dst.indices : &arguments->src.indices;
  bool suits = list->at && !list->scattered && arguments->column_count > 1;
  for (uint32_t number = 0; suits && number < arguments->column_count; number++) {
    const pit_column *column = &arguments->columns[number];
    suits = pit_column_words(column).value <= MOST_WORDS &&
            fits_lists(arguments, &arguments->dst, column) &&
            fits_lists(arguments, &arguments->src, column);
  }
  return suits;
}

static void shape_lists(pit_launch *launch, pit_records_arguments *arguments) {
  const bool scatters = arguments->dst.indices.at;
  launch->kernel = scatters ? PIT_KERNEL_SCATTER_RECORDS : PIT_KERNEL_GATHER_RECORDS;
  const int64_t lists = pit_ceil_div(arguments->count, PIT_LIST_RECORDS);
  arguments->block_digit = pit_radix_of(lists);
  launch->blocks = (uint32_t)(lists * pit_ceil_div(arguments->column_count, PIT_LIST_COLUMNS));
  launch->threads = PIT_LIST_THREADS;
  launch->shared_bytes =
      scatters ? sizeof(pit_record_list) : offsetof(pit_record_list, entries[PIT_LIST_RECORDS]);
}

/* Launches for the records in [start, stop), both multiples of `bundle`. */
static pit_status plan_range(const pit_record_move *move, int64_t start, int64_t stop,
                             int64_t bundle, bool by_sections, pit_launch_sink sink) {
  pit_records_arguments arguments = {.verdict = move->verdict};
  for (int64_t next = 0; next < move->type->field_count;) {
    if (by_sections)
      list_sections(&arguments, move, &next);
    else
      list_columns(&arguments, move, &next, bundle);
    const int64_t columns = pit_max(arguments.column_count, 1);
    const int64_t most = pit_max(pit_limits.launch_slots / columns, 1) * bundle;
    for (int64_t first = start; first < stop; first += most) {
      arguments.dst = in_bundles(pit_skip_records(move->dst, first), bundle);
      arguments.src = in_bundles(pit_skip_records(move->src, first), bundle);
      arguments.count = pit_min(most, stop - first) / bundle;
      pit_launch launch = {.blocks = 0};
      if (by_sections)
        shape_sections(&launch, &arguments);
      else if (goes_in_batches(move, bundle))
        shape_batches(&launch, &arguments);
      else
        (suits_lists(&arguments) ? shape_lists : shape_groups)(&launch, &arguments);
      launch.arguments.records = arguments;
      PIT_TRY(sink.take(sink.context, &launch));
    }
  }
  return PIT_OK;
}

/* Records that are adjacent in every column of both sides move as one, in wider words. In a large
 * move that pays for a second launch, for the few that are left over. */
static int64_t choose_bundle(const pit_record_move *move) {
  const pit_record_side *dst = &move->dst, *src = &move->src;
  if (dst->indices.at || src->indices.at || move->count < pit_limits.bundled_records ||
      move->count * move->type->size_bytes < pit_limits.tile_bytes)
    return 1;
  return pit_alignment(dst->first | src->first | dst->tile_records | src->tile_records,
                       PIT_CHUNK_BYTES);
}

pit_status pit_plan_records(const pit_record_move *move, pit_launch_sink sink) {
  const pit_record_way way = pit_choose_record_way(move);
  if (way.method == PIT_BY_WEAVE) return pit_plan_weave(move, &way, sink);
  if (way.method == PIT_BY_TEAMS) return pit_plan_wide_records(move, sink);
  const bool by_sections = way.method == PIT_BY_SECTIONS;
  int64_t bundle = choose_bundle(move), bundled = move->count / bundle * bundle;
  PIT_TRY(plan_range(move, 0, bundled, bundle, by_sections, sink));
  return bundled < move->count ? plan_range(move, bundled, move->count, 1, by_sections, sink)
                               : PIT_OK;
}

void pit_plan_index_check(pit_launch *launch, const pit_index_check *check) {
  *launch = (pit_launch){.kernel = PIT_KERNEL_CHECK_INDICES,
                         .blocks = (uint32_t)pit_ceil_div(check->count, PIT_CHECKED_INDICES),
                         .threads = PIT_CHECK_THREADS,
                         .shared_bytes = check->seen ? sizeof(pit_seen_window) : 0};
  launch->arguments.check = *check;
}

void pit_plan_inversion(pit_launch *launch, const pit_index_inversion *inversion) {
  *launch = (pit_launch){
      .kernel = PIT_KERNEL_INVERT_INDICES,
      .blocks = (uint32_t)pit_ceil_div(inversion->indices.limit, PIT_INVERSION_THREADS),
      .threads = PIT_INVERSION_THREADS};
  launch->arguments.inversion = *inversion;
}
