#include "plan/weave.h"

#include "plan/limits.h"

enum {
  /* Finding a word's bytes costs as much as six turns, so a block has many records of few bytes. */
  WHOLE_STRUCT_BYTES = 256,
  SECTION_BYTES = 128,
  MIN_BATCH_BYTES = 16 << 10,
  MAX_BATCH_BYTES = 44 << 10, /* With its table and gaps, it needs no asking. */
  MAX_SPAN_BYTES = 1 << 30,   /* of the structs of a batch, whose offsets have 32 bits */
  BLOCKS_WANTED = 256,
  THREADS = 512
};

/* The fields [first, stop) of a section. Those from `first_held` come before them, and a negative
 * number counts from the end. */
typedef struct {
  int64_t first_held, first, stop;
} field_range;

static int64_t signed_start(const pit_record_type *type, int64_t field) {
  return field < 0 ? pit_stretch_start(type, field + type->field_count) - type->size_bytes
                   : pit_stretch_start(type, field);
}

/* Sections are about equal, since the widest sets a block's records. */
static field_range next_section(const pit_record_move *move, int64_t first, int64_t most_bytes) {
  const pit_record_type *type = move->type;
  const int64_t start = pit_stretch_start(type, first), left_bytes = type->size_bytes - start;
  const int64_t share_bytes = left_bytes / pit_ceil_div(left_bytes, most_bytes);
  field_range range = {first, first, first + 1};
  while (pit_stretch_start(type, range.stop) < start + share_bytes &&
         pit_stretch_start(type, range.stop + 1) <= start + most_bytes)
    range.stop++;
  if (pit_splits(move) || range.stop - first == type->field_count) return range;
  /* The furthest before the section that a sector can start. */
  const int64_t grain = pit_alignment(type->size_bytes, PIT_SECTOR_BYTES);
  const int64_t reach_bytes =
      PIT_SECTOR_BYTES - grain + (pit_address(pit_structs_of(move)) + start) % grain;
  while (signed_start(type, range.first_held) > start - reach_bytes &&
         range.stop - range.first_held < type->field_count)
    range.first_held--;
  return range;
}

static void set_bit(uint32_t *map, int64_t bit) { map[bit / 32] |= 1u << bit % 32; }

static void map_section(pit_weave_arguments *weave, const pit_record_type *type, field_range range,
                        int64_t bit, bool skips_padding) {
  for (int64_t held = range.first_held; held < range.stop; held++) {
    const int64_t number = held < 0 ? held + type->field_count : held;
    const pit_field *field = &type->fields[number];
    for (int64_t byte = pit_stretch_start(type, number);
         byte < pit_stretch_start(type, number + 1);) {
      const bool is_field = byte == field->offset_bytes;
      const int64_t size_bytes = is_field ? pit_field_bytes(field) : 1;
      set_bit(weave->starts, bit);
      if (!is_field && skips_padding) set_bit(weave->padding, bit);
      byte += size_bytes;
      bit += size_bytes;
    }
  }
  set_bit(weave->starts, bit);
}

/* Lists as many sections as a launch takes, from field `*next` on. Returns the largest sizes. */
static pit_section list_sections(pit_weave_arguments *weave, const pit_record_move *move,
                                 const pit_record_way *way, int64_t *next) {
  const pit_record_type *type = move->type;
  const int64_t most_bytes = type->size_bytes <= WHOLE_STRUCT_BYTES
                                 ? type->size_bytes
                                 : pit_max(SECTION_BYTES, way->widest_stretch_bytes);
  /* Gaps that share sectors with fields are better moved with them. */
  const bool skips_padding = !way->has_ragged_tiles;
  pit_section largest = {.size_bytes = 1, .held_bytes = 1};
  int64_t count = 0;
  for (int64_t bit = 0; *next < type->field_count && count < PIT_WEAVE_SECTIONS; count++) {
    const field_range range = next_section(move, *next, most_bytes);
    const int64_t held_start = signed_start(type, range.first_held);
    const int64_t start = pit_stretch_start(type, range.first),
                  stop = pit_stretch_start(type, range.stop);
    if (bit + stop - held_start >= 32L * PIT_MAP_WORDS) break;
    const pit_section section = {
        .start = (uint32_t)start,
        .size_bytes = (uint16_t)(stop - start),
        .held_start = (uint32_t)(held_start < 0 ? held_start + type->size_bytes : held_start),
        .held_bytes = (uint16_t)(stop - held_start),
        .first_bit = (uint16_t)bit};
    weave->sections[count] = section;
    map_section(weave, type, range, bit, skips_padding);
    bit += section.held_bytes;
    largest.size_bytes = (uint16_t)pit_max(largest.size_bytes, section.size_bytes);
    largest.held_bytes = (uint16_t)pit_max(largest.held_bytes, section.held_bytes);
    *next = range.stop;
  }
  weave->section_count = pit_radix_of(count);
  return largest;
}

static uint32_t choose_batch_shift(const pit_record_move *move, int64_t held_bytes) {
  const int64_t spread_bytes = move->count * move->type->size_bytes / BLOCKS_WANTED;
  const int64_t batch_bytes = pit_min(pit_max(spread_bytes, MIN_BATCH_BYTES), MAX_BATCH_BYTES);
  const int64_t records =
      pit_min(batch_bytes / held_bytes, MAX_SPAN_BYTES / move->type->size_bytes);
  return pit_top_bit((uint32_t)pit_max(records, PIT_ALIGNED_RECORDS));
}

/* Sections must not share a chunk of shared memory, and a field of many structs should spread over
 * the banks. */
static int64_t choose_pitch(int64_t size_bytes, int64_t section_bytes) {
  const int64_t spare_bytes = section_bytes == size_bytes ? 0 : PIT_CHUNK_BYTES - 1;
  const int64_t least_bytes = section_bytes + spare_bytes;
  const int64_t pitch_bytes = least_bytes + ((size_bytes - least_bytes) & (PIT_CHUNK_BYTES - 1));
  return pitch_bytes % (2L * PIT_CHUNK_BYTES) == 0 ? pitch_bytes + PIT_CHUNK_BYTES : pitch_bytes;
}

/* A turn writes whole sectors of each column, and has a word for every thread. */
static void shape_split(pit_launch *launch, const pit_record_move *move, pit_section largest) {
  pit_weave_arguments *weave = &launch->arguments.weave;
  const int64_t pitch_bytes = choose_pitch(move->type->size_bytes, largest.size_bytes);
  weave->batch_shift = choose_batch_shift(move, pitch_bytes);
  const int64_t records = (int64_t)1 << weave->batch_shift;
  const bool is_tiled = weave->columns.tile_shift < weave->batch_shift;
  int64_t turn = is_tiled ? weave->columns.tile_records : PIT_ALIGNED_RECORDS;
  weave->run_shift = pit_top_bit((uint32_t)turn);
  while (turn < records && turn * largest.size_bytes < 4L * THREADS) turn *= 2;
  weave->turn_records = (uint32_t)turn;
  weave->row_bytes = pit_radix_of(largest.size_bytes);
  weave->pitch_bytes = pit_radix_of(pitch_bytes);
  launch->kernel = PIT_KERNEL_WEAVE_SPLIT;
  launch->threads = THREADS;
  launch->shared_bytes = (uint32_t)(records * pitch_bytes + PIT_CHUNK_BYTES);
}

/* As many runs as give each thread a word. */
static uint32_t choose_fetch_records(const pit_launch *launch, int64_t held_bytes) {
  const pit_weave_arguments *weave = &launch->arguments.weave;
  const int64_t run_records = (int64_t)1 << weave->run_shift;
  const int64_t run_words = held_bytes * pit_ceil_div(run_records, PIT_CHUNK_BYTES);
  const int64_t records = pit_max(launch->threads / run_words, 1) * run_records;
  return (uint32_t)pit_min(records, (int64_t)1 << weave->batch_shift);
}

/* A turn is whole sectors of the structs, and has a word for most threads. */
static void shape_join(pit_launch *launch, const pit_record_move *move, pit_section largest) {
  pit_weave_arguments *weave = &launch->arguments.weave;
  const int64_t size_bytes = move->type->size_bytes;
  const int64_t row_bytes = largest.size_bytes == size_bytes
                                ? size_bytes
                                : pit_round_up(largest.size_bytes, PIT_SECTOR_BYTES);
  const int64_t period = PIT_SECTOR_BYTES / pit_alignment(size_bytes, PIT_SECTOR_BYTES / 4);
  launch->threads = largest.size_bytes == size_bytes ? THREADS : THREADS / 2;
  weave->batch_shift = choose_batch_shift(move, largest.held_bytes);
  weave->turn_records = (uint32_t)(pit_max(4L * launch->threads / row_bytes / period, 1) * period);
  weave->run_shift = (uint32_t)pit_min(weave->columns.tile_shift, weave->batch_shift);
  weave->fetch_records = choose_fetch_records(launch, largest.held_bytes);
  weave->row_bytes = pit_radix_of(row_bytes);
  weave->pitch_bytes = pit_radix_of(largest.held_bytes);
  launch->kernel = PIT_KERNEL_WEAVE_JOIN;
  launch->shared_bytes = pit_held_column(weave, largest.held_bytes);
}

static void aim(pit_launch *launch, const pit_record_move *move, int64_t first, int64_t count) {
  pit_weave_arguments *weave = &launch->arguments.weave;
  const int64_t size_bytes = move->type->size_bytes, records = (int64_t)1 << weave->batch_shift;
  char *structs = pit_structs_of(move) + first * size_bytes;
  first += pit_columns_of(move).first;
  const int64_t from = first % records, batches = pit_ceil_div(from + count, records);
  weave->columns.first = first - from;
  weave->structs = structs - from * size_bytes;
  weave->span = (pit_span){(uintptr_t)structs, (uintptr_t)(structs + count * size_bytes)};
  weave->from = (uint32_t)from;
  weave->to = (uint32_t)(from + count - (batches - 1) * records);
  weave->last_batch = (uint32_t)batches - 1;
  launch->blocks = (uint32_t)batches * weave->section_count.value;
}

pit_status pit_plan_weave(const pit_record_move *move, const pit_record_way *way,
                          pit_launch_sink sink) {
  const pit_record_side columns = pit_columns_of(move);
  pit_launch launch;
  pit_weave_arguments *weave = &launch.arguments.weave;
  for (int64_t next = 0; next < move->type->field_count;) {
    *weave = (pit_weave_arguments){.columns = columns,
                                   .tile_mask = INT64_MAX >> (PIT_ONE_TILE - columns.tile_shift),
                                   .record_bytes = pit_radix_of(move->type->size_bytes)};
    const pit_section largest = list_sections(weave, move, way, &next);
    (pit_splits(move) ? shape_split : shape_join)(&launch, move, largest);
    weave->table_bytes =
        (uint32_t)pit_round_up(pit_table_bytes_before(largest.held_bytes), PIT_SWIZZLE_BYTES);
    launch.shared_bytes += weave->table_bytes;
    const int64_t most = pit_max(pit_limits.launch_slots / weave->section_count.value, 1);
    for (int64_t first = 0; first < move->count; first += most) {
      aim(&launch, move, first, pit_min(most, move->count - first));
      PIT_TRY(sink.take(sink.context, &launch));
    }
  }
  return PIT_OK;
}
