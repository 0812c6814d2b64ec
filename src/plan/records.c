#include "plan/records.h"

#include "plan/limits.h"

#include <string.h>

enum {
  ONE_TILE_SHIFT = 63,
  /* So many records make whole sectors of any column. */
  ALIGNED_RECORDS = PIT_SECTOR_BYTES,
  /* Both forms of the smallest batch fit the shared memory that needs no asking. */
  MAX_BATCHED_RECORD_BYTES = (24 << 10) / ALIGNED_RECORDS,
  SWIZZLE_BYTES = 128,
  BATCH_BYTES = 8 << 10,
  BATCH_THREADS = 64,
  DIRECT_THREADS = 256,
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
                           .tile_shift = one_tile ? ONE_TILE_SHIFT
                                                  : (uint32_t)__builtin_ctz((uint32_t)layout)};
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

/* Lists as many columns as a launch takes, from field `*next` on. */
static void list_columns(pit_records_arguments *arguments, const pit_record_move *move,
                         int64_t *next) {
  int64_t shared_bits =
      move->type->size_bytes | pit_address(move->dst.block) | pit_address(move->src.block);
  arguments->column_count = 0;
  while (*next < move->type->field_count && arguments->column_count < PIT_LAUNCH_COLUMNS) {
    pit_record_part part = pit_next_part(move, next);
    int64_t word_bytes =
        pit_alignment(shared_bits | part.offset_bytes | part.size_bytes, PIT_CHUNK_BYTES);
    arguments->columns[arguments->column_count++] =
        (pit_column){(uint32_t)part.offset_bytes, (uint32_t)part.size_bytes,
                     (uint32_t)__builtin_ctzll((uint64_t)word_bytes),
                     pit_radix_of(part.size_bytes / word_bytes)};
  }
}

/* Whether every column of every tile is whole, aligned chunks. */
static bool has_chunked_columns(const pit_records_arguments *arguments,
                                const pit_record_side *side) {
  int64_t bits = arguments->record_bytes;
  for (uint32_t column = 0; column < arguments->column_count; column++)
    bits |= arguments->columns[column].offset_bytes | arguments->columns[column].size_bytes;
  return pit_alignment(bits, PIT_CHUNK_BYTES) * side->tile_records % PIT_CHUNK_BYTES == 0;
}

/* Chooses the records that go through shared memory, if any can. */
static void choose_batches(pit_records_arguments *arguments, const pit_record_move *move) {
  bool splits = holds_structs(&move->src);
  const pit_record_side *structs = splits ? &arguments->src : &arguments->dst;
  const pit_record_side *columns = splits ? &arguments->dst : &arguments->src;
  int64_t record_bytes = arguments->record_bytes, head = -columns->first & (ALIGNED_RECORDS - 1);
  bool padded = pit_has_padding(move->type);
  if (splits == holds_structs(&move->dst) || structs->indices || columns->indices ||
      move->type->field_count > PIT_LAUNCH_COLUMNS || record_bytes > MAX_BATCHED_RECORD_BYTES ||
      (padded && move->keeps_padding) || arguments->direct_records < head + ALIGNED_RECORDS ||
      (pit_address(structs->block) + (structs->first + head) * record_bytes) % PIT_CHUNK_BYTES ||
      !has_chunked_columns(arguments, columns))
    return;
  arguments->batched_start = head;
  arguments->batched_records = (arguments->direct_records - head) & -ALIGNED_RECORDS;
  arguments->direct_records -= arguments->batched_records;
  int64_t records = pit_max(BATCH_BYTES / record_bytes & -ALIGNED_RECORDS, ALIGNED_RECORDS);
  arguments->batch_records = (uint32_t)records;
  arguments->second_half = (uint32_t)pit_round_up(records * record_bytes, SWIZZLE_BYTES);
  arguments->zeroes_padding = padded;
}

/* Where each column is a stream of its own, one at a time has the whole cache. Elsewhere the
 * columns of a group share sectors, and go together. */
static void choose_groups(pit_records_arguments *arguments) {
  int64_t groups = pit_ceil_div(arguments->direct_records, arguments->group_records);
  arguments->direct_blocks = (uint32_t)groups * arguments->column_count;
  arguments->column_by_column =
      arguments->dst.tile_shift == ONE_TILE_SHIFT && arguments->src.tile_shift == ONE_TILE_SHIFT;
  arguments->block_digit =
      pit_radix_of(arguments->column_by_column ? pit_max(groups, 1) : arguments->column_count);
}

static void set_arguments(pit_launch *launch, const void *arguments, size_t size_bytes) {
  _Static_assert(sizeof(pit_records_arguments) <= sizeof launch->arguments, "they fit a launch");
  memcpy(&launch->arguments, arguments, size_bytes);
}

static pit_status launch_range(pit_records_arguments *arguments, const pit_record_move *move,
                               int64_t start, int64_t count, pit_launch_sink sink) {
  arguments->dst = pit_skip_records(move->dst, start);
  arguments->src = pit_skip_records(move->src, start);
  arguments->direct_records = count;
  arguments->batched_records = 0;
  choose_batches(arguments, move);
  choose_groups(arguments);
  pit_launch launch = {
      .kernel = PIT_KERNEL_RECORDS, .blocks = arguments->direct_blocks, .threads = DIRECT_THREADS};
  if (arguments->batched_records > 0) {
    launch.kernel = holds_structs(&move->src) ? PIT_KERNEL_SPLIT_RECORDS : PIT_KERNEL_JOIN_RECORDS;
    launch.blocks += (uint32_t)pit_ceil_div(arguments->batched_records, arguments->batch_records);
    launch.threads = BATCH_THREADS;
    launch.shared_bytes = 2 * arguments->second_half;
  }
  set_arguments(&launch, arguments, sizeof *arguments);
  return sink.take(sink.context, &launch);
}

/* A group gives the threads of its narrowest column one turn each. */
static uint32_t group_records(const pit_records_arguments *arguments) {
  int64_t fewest_words = GROUP_WORDS, most_words = 1;
  for (uint32_t column = 0; column < arguments->column_count; column++) {
    fewest_words = pit_min(fewest_words, arguments->columns[column].words.extent);
    most_words = pit_max(most_words, arguments->columns[column].words.extent);
  }
  /* But the widest column must not keep a block for long. */
  int64_t records = pit_min(GROUP_WORDS / fewest_words, 16 * GROUP_WORDS / most_words);
  return (uint32_t)(records >= ALIGNED_RECORDS ? records & -ALIGNED_RECORDS : pit_max(records, 1));
}

pit_status pit_plan_records(const pit_record_move *move, pit_launch_sink sink) {
  pit_records_arguments arguments = {.record_bytes = (uint32_t)move->type->size_bytes};
  for (int64_t next = 0; next < move->type->field_count;) {
    list_columns(&arguments, move, &next);
    arguments.group_records = group_records(&arguments);
    int64_t most = pit_max(pit_limits.launch_slots / arguments.column_count, 1) *
                   pit_min(arguments.group_records, ALIGNED_RECORDS / 2);
    for (int64_t start = 0; start < move->count; start += most)
      PIT_TRY(launch_range(&arguments, move, start, pit_min(most, move->count - start), sink));
  }
  return PIT_OK;
}

void pit_plan_index_check(pit_launch *launch, const pit_index_check *check) {
  int64_t blocks = pit_min(pit_ceil_div(check->count, GROUP_WORDS), pit_limits.launch_slots);
  *launch = (pit_launch){
      .kernel = PIT_KERNEL_CHECK_INDICES, .blocks = (uint32_t)blocks, .threads = DIRECT_THREADS};
  set_arguments(launch, check, sizeof *check);
}
