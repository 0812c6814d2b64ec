#include "plan/wide_records.h"

#include "plan/limits.h"

enum {
  /* Each block starts every column, so many fields call for a large one. */
  MANY_FIELDS = 32,
  SMALL_BATCH_BYTES = 16 << 10,
  LARGE_BATCH_BYTES = 44 << 10,
  SMALL_THREADS = 128,
  LARGE_THREADS = 256,
  MIN_BATCH_BYTES = 4 << 10,
  BLOCKS_WANTED = 256,
  SECTOR_THREADS = PIT_SECTOR_BYTES / 4
};

/* A team takes the columns that have this much in each block. */
static int team_size_of(const pit_launch *launch, const pit_field *field) {
  const int64_t words = pit_field_bytes(field) * launch->arguments.wide.block_records / 4;
  return words >= 4L * launch->threads ? 0 : words >= 3L * SECTOR_THREADS ? 1 : 2;
}

static void list_teams(pit_launch *launch, const pit_field *first, const pit_field *stop) {
  pit_wide_arguments *wide = &launch->arguments.wide;
  const uint32_t threads[PIT_TEAM_SIZES] = {launch->threads, PIT_WARP_THREADS, SECTOR_THREADS};
  uint16_t count = 0;
  for (int size = 0; size < PIT_TEAM_SIZES; size++) {
    for (const pit_field *field = first; field < stop; field++)
      if (team_size_of(launch, field) == size)
        wide->fields[count++] =
            pit_column_of((pit_record_part){field->offset_bytes, pit_field_bytes(field)}, 1);
    wide->teams[size].shift = (uint16_t)pit_top_bit(threads[size]);
    wide->teams[size].stop_field = count;
  }
}

/* Where there is a choice, a block has whole sectors of each column, or else whole words. */
static int64_t round_records(int64_t records) {
  if (records >= PIT_ALIGNED_RECORDS) return records & -PIT_ALIGNED_RECORDS;
  return records >= 4 ? records & -4 : pit_max(records, 1);
}

static void shape_blocks(pit_launch *launch, const pit_record_move *move) {
  pit_wide_arguments *wide = &launch->arguments.wide;
  const bool is_large = move->type->field_count > MANY_FIELDS;
  const int64_t size_bytes = wide->stop - wide->start;
  const int64_t spread_bytes = pit_max(move->count * size_bytes / BLOCKS_WANTED, MIN_BATCH_BYTES);
  const int64_t batch_bytes =
      pit_min(is_large ? LARGE_BATCH_BYTES : SMALL_BATCH_BYTES, spread_bytes);
  const int64_t records =
      size_bytes == wide->record_bytes ? round_records(batch_bytes / size_bytes) : 1;
  const int64_t part_bytes = pit_ceil_div(size_bytes, pit_ceil_div(size_bytes, batch_bytes));
  wide->block_records = (uint32_t)records;
  wide->part_bytes = (uint32_t)pit_round_up(part_bytes, PIT_SECTOR_BYTES);
  wide->part_count = pit_radix_of(pit_ceil_div(size_bytes, wide->part_bytes));
  launch->threads = is_large ? LARGE_THREADS : SMALL_THREADS;
  launch->shared_bytes =
      (uint32_t)(records * pit_min(size_bytes, wide->part_bytes) + PIT_CHUNK_BYTES);
}

pit_status pit_plan_wide_records(const pit_record_move *move, pit_launch_sink sink) {
  const pit_record_type *type = move->type;
  pit_launch launch;
  launch.kernel = pit_splits(move) ? PIT_KERNEL_SPLIT_WIDE_RECORDS : PIT_KERNEL_JOIN_WIDE_RECORDS;
  pit_wide_arguments *wide = &launch.arguments.wide;
  for (int64_t next = 0; next < type->field_count; next += PIT_LAUNCH_COLUMNS) {
    const int64_t stop = pit_min(next + PIT_LAUNCH_COLUMNS, type->field_count);
    *wide = (pit_wide_arguments){.record_bytes = (uint32_t)type->size_bytes,
                                 .start = (uint32_t)pit_stretch_start(type, next),
                                 .stop = (uint32_t)pit_stretch_start(type, stop)};
    shape_blocks(&launch, move);
    list_teams(&launch, type->fields + next, type->fields + stop);
    const int64_t most = pit_max(pit_limits.launch_slots / wide->part_count.value, 1);
    for (int64_t first = 0; first < move->count; first += most) {
      wide->columns = pit_skip_records(pit_columns_of(move), first);
      wide->structs = pit_structs_of(move) + first * type->size_bytes;
      wide->count = pit_min(most, move->count - first);
      launch.blocks =
          (uint32_t)pit_ceil_div(wide->count, wide->block_records) * wide->part_count.value;
      PIT_TRY(sink.take(sink.context, &launch));
    }
  }
  return PIT_OK;
}
