#include "plan/records.h"

#include "plan/limits.h"

#include <string.h>

enum {
  /* The smallest batch then fits the shared memory that needs no asking. */
  MAX_BATCHED_RECORD_BYTES = 1024,
  /* Small batches overlap best, but each column must be worth starting. */
  BATCH_BYTES_PER_COLUMN = 1 << 10,
  MIN_BATCH_BYTES = 4 << 10,
  MAX_BATCH_BYTES = 16 << 10,
  BATCH_THREADS = 2 * PIT_SECTOR_BYTES, /* one for each byte of a batch's ragged ends */
  DIRECT_THREADS = 256,
  BLOCKS_WANTED = 2048,
  GROUP_WORDS = DIRECT_THREADS * PIT_WORDS_IN_FLIGHT
};

bool pit_has_padding(const pit_record_type *type) {
  int64_t covered_bytes = 0;
  for (int64_t field = 0; field < type->field_count; field++)
    covered_bytes += pit_field_bytes(&type->fields[field]);
  return covered_bytes < type->size_bytes;
}

pit_record_side pit_record_side_of(void *block, int64_t capacity, pit_record_layout layout,
                                   int64_t first) {
  bool one_tile = layout == PIT_SOA;
  return (pit_record_side){.block = block,
                           .first = first,
                           .tile_records = one_tile ? capacity : layout,
                           .tile_shift =
                               one_tile ? PIT_ONE_TILE : (uint32_t)__builtin_ctz((uint32_t)layout)};
}

static bool holds_structs(const pit_record_side *side) { return side->tile_shift == 0; }

pit_record_part pit_next_part(const pit_record_move *move, int64_t *next) {
  const pit_record_type *type = move->type;
  bool joins = holds_structs(&move->dst) && holds_structs(&move->src);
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

/* Lists as many columns as a launch takes, from field `*next` on. Each of its records stands for a
 * bundle of adjacent ones. */
static void list_columns(pit_records_arguments *arguments, const pit_record_move *move,
                         int64_t *next, int64_t bundle) {
  arguments->record_bytes = (uint32_t)(move->type->size_bytes * bundle);
  int64_t shared_bits =
      arguments->record_bytes | pit_address(move->dst.block) | pit_address(move->src.block);
  arguments->column_count = 0;
  while (*next < move->type->field_count && arguments->column_count < PIT_LAUNCH_COLUMNS) {
    pit_record_part part = pit_next_part(move, next);
    int64_t offset_bytes = part.offset_bytes * bundle, size_bytes = part.size_bytes * bundle;
    int64_t word_bytes = pit_alignment(shared_bits | offset_bytes | size_bytes, PIT_CHUNK_BYTES);
    arguments->columns[arguments->column_count++] = (pit_column){
        (uint32_t)offset_bytes, (uint32_t)size_bytes,
        (uint32_t)__builtin_ctzll((uint64_t)word_bytes), pit_radix_of(size_bytes / word_bytes)};
  }
}

static bool goes_in_batches(const pit_record_move *move) {
  return holds_structs(&move->src) != holds_structs(&move->dst) && !move->src.indices.at &&
         !move->dst.indices.at && move->type->field_count <= PIT_LAUNCH_COLUMNS &&
         move->type->size_bytes <= MAX_BATCHED_RECORD_BYTES &&
         !(move->keeps_padding && pit_has_padding(move->type));
}

static void shape_batches(pit_launch *launch, pit_records_arguments *arguments) {
  bool splits = holds_structs(&arguments->src);
  int64_t batch_bytes =
      pit_min(pit_max((int64_t)arguments->column_count * BATCH_BYTES_PER_COLUMN, MIN_BATCH_BYTES),
              MAX_BATCH_BYTES);
  int64_t records =
      pit_max(batch_bytes / arguments->record_bytes & -PIT_ALIGNED_RECORDS, PIT_ALIGNED_RECORDS);
  int64_t lead = pit_batch_lead(splits ? &arguments->dst : &arguments->src);
  arguments->block_records = (uint32_t)records;
  launch->kernel = splits ? PIT_KERNEL_SPLIT_RECORDS : PIT_KERNEL_JOIN_RECORDS;
  launch->blocks = (uint32_t)pit_ceil_div(lead + arguments->count, records);
  launch->threads = BATCH_THREADS;
  launch->shared_bytes = (uint32_t)pit_round_up(records * arguments->record_bytes + PIT_CHUNK_BYTES,
                                                PIT_SWIZZLE_BYTES);
}

/* Enough to give the threads of the narrowest column one turn each, unless the widest would then
 * keep a block for long, or too few blocks would be left to fill a GPU. */
static int64_t group_records(const pit_records_arguments *arguments) {
  int64_t fewest_words = GROUP_WORDS, most_words = 1;
  for (uint32_t column = 0; column < arguments->column_count; column++) {
    fewest_words = pit_min(fewest_words, arguments->columns[column].words.value);
    most_words = pit_max(most_words, arguments->columns[column].words.value);
  }
  int64_t records = pit_min(GROUP_WORDS / fewest_words, 16L * GROUP_WORDS / most_words);
  int64_t spread_records = arguments->count * arguments->column_count / BLOCKS_WANTED;
  records = pit_min(records, pit_max(spread_records, GROUP_WORDS / most_words));
  return records >= PIT_ALIGNED_RECORDS ? records & -PIT_ALIGNED_RECORDS : pit_max(records, 1);
}

/* Where scattered records are taken from columns, or put there, one column at a time has the whole
 * cache. Elsewhere the columns of a group of records share sectors or indices, and go together. */
static void shape_groups(pit_launch *launch, pit_records_arguments *arguments) {
  arguments->block_records = (uint32_t)group_records(arguments);
  int64_t groups = pit_ceil_div(arguments->count, arguments->block_records);
  arguments->column_by_column =
      arguments->dst.tile_shift == PIT_ONE_TILE && arguments->src.tile_shift == PIT_ONE_TILE &&
      (arguments->dst.indices.scattered || arguments->src.indices.scattered);
  arguments->block_digit =
      pit_radix_of(arguments->column_by_column ? groups : arguments->column_count);
  launch->kernel = PIT_KERNEL_RECORDS;
  launch->blocks = (uint32_t)groups * arguments->column_count;
  launch->threads = DIRECT_THREADS;
}

static bool suits_whole_records(const pit_records_arguments *arguments) {
  enum { MOST_WORDS = 3 };
  const pit_index_list *list =
      arguments->dst.indices.at ? &arguments->dst.indices : &arguments->src.indices;
  bool suits = list->at && !list->scattered && arguments->column_count > 1;
  for (uint32_t column = 0; column < arguments->column_count; column++)
    suits &= arguments->columns[column].words.value <= MOST_WORDS;
  return suits;
}

static void shape_whole_records(pit_launch *launch, pit_records_arguments *arguments) {
  arguments->block_records = GROUP_WORDS;
  launch->kernel = PIT_KERNEL_WHOLE_RECORDS;
  launch->blocks = (uint32_t)pit_ceil_div(arguments->count, GROUP_WORDS);
  launch->threads = DIRECT_THREADS;
}

static void set_arguments(pit_launch *launch, const void *arguments, size_t size_bytes) {
  _Static_assert(sizeof(pit_records_arguments) <= sizeof launch->arguments, "they fit a launch");
  memcpy(&launch->arguments, arguments, size_bytes);
}

static pit_record_side in_bundles(pit_record_side side, int64_t bundle) {
  side.first /= bundle;
  side.tile_records /= bundle;
  if (side.tile_shift != PIT_ONE_TILE)
    side.tile_shift -= (uint32_t)__builtin_ctzll((uint64_t)bundle);
  return side;
}

/* Launches for the records in [start, stop), both multiples of `bundle`. */
static pit_status plan_range(const pit_record_move *move, int64_t start, int64_t stop,
                             int64_t bundle, pit_launch_sink sink) {
  pit_records_arguments arguments = {.count = 0};
  for (int64_t next = 0; next < move->type->field_count;) {
    list_columns(&arguments, move, &next, bundle);
    int64_t most = pit_max(pit_limits.launch_slots / arguments.column_count, 1) * bundle;
    for (int64_t first = start; first < stop; first += most) {
      arguments.dst = in_bundles(pit_skip_records(move->dst, first), bundle);
      arguments.src = in_bundles(pit_skip_records(move->src, first), bundle);
      arguments.count = pit_min(most, stop - first) / bundle;
      pit_launch launch = {.blocks = 0};
      if (goes_in_batches(move))
        shape_batches(&launch, &arguments);
      else
        (suits_whole_records(&arguments) ? shape_whole_records : shape_groups)(&launch, &arguments);
      set_arguments(&launch, &arguments, sizeof arguments);
      PIT_TRY(sink.take(sink.context, &launch));
    }
  }
  return PIT_OK;
}

/* Records that are adjacent in every column of both sides move as one, in wider words. In a large
 * move that pays for a second launch, for the few that are left over. */
static int64_t choose_bundle(const pit_record_move *move) {
  const pit_record_side *dst = &move->dst, *src = &move->src;
  if (dst->indices.at || src->indices.at ||
      move->count * move->type->size_bytes < pit_limits.tile_bytes)
    return 1;
  return pit_alignment(dst->first | src->first | dst->tile_records | src->tile_records,
                       PIT_CHUNK_BYTES);
}

pit_status pit_plan_records(const pit_record_move *move, pit_launch_sink sink) {
  int64_t bundle = choose_bundle(move), bundled = move->count / bundle * bundle;
  PIT_TRY(plan_range(move, 0, bundled, bundle, sink));
  return bundled < move->count ? plan_range(move, bundled, move->count, 1, sink) : PIT_OK;
}

void pit_plan_index_check(pit_launch *launch, const pit_index_check *check) {
  int64_t blocks = pit_min(pit_ceil_div(check->count, GROUP_WORDS), pit_limits.launch_slots);
  *launch = (pit_launch){
      .kernel = PIT_KERNEL_CHECK_INDICES, .blocks = (uint32_t)blocks, .threads = DIRECT_THREADS};
  set_arguments(launch, check, sizeof *check);
}
