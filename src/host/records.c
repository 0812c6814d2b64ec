#include "host/records.h"

#include "host/pool.h"
#include "host/prefetch.h"

#include <ndpitch/copy.h>
#include <string.h>

enum {
  /* A group stays in the first-level cache while its fields take turns. */
  GROUP_BYTES = 16 << 10,
  FEWEST_RECORDS = 128, /* of a group, so that a column of large records is still whole lines */
  /* Less work than this does not pay for waking a thread. */
  TASK_BYTES = 256 << 10,
  TASK_GROUPS = 8,
  SMALL_TILE_RECORDS = 8,
  FEWEST_TASKS = 64,
  TASK_INDICES = TASK_BYTES / sizeof(int64_t)
};

static int64_t records_in(int64_t size_bytes, const pit_record_move *move) {
  return pit_max(size_bytes / move->type->size_bytes,
                 pit_min(move->type->field_count, FEWEST_RECORDS));
}

static inline int64_t number_at(const pit_record_side *side, int64_t place) {
  return side->indices.at ? pit_load_index(&side->indices, place) : side->first + place;
}

/* Where one field is in AoS or SoA, or in one tile. */
typedef struct {
  char *base;
  int64_t stride_bytes;
} column;

static bool is_tiled(const pit_record_side *side) {
  return side->tile_shift != 0 && side->tile_shift != PIT_ONE_TILE;
}

/* From record `first` on, as far as `*count`, which is cut short where that record's tile ends. */
static inline column column_from(const pit_record_side *side, int64_t first, int64_t *count,
                                 int64_t record_bytes, pit_record_part part) {
  if (is_tiled(side))
    *count = pit_min(*count, side->tile_records - (first & (side->tile_records - 1)));
  return (column){pit_field_address(side, record_bytes, part.offset_bytes, part.size_bytes, first),
                  side->tile_shift == 0 ? record_bytes : part.size_bytes};
}

/* The same of every `period`-th record, a multiple of the side's tile. */
static inline column lane_from(const pit_record_side *side, int64_t first, int64_t period,
                               int64_t record_bytes, pit_record_part part) {
  return (column){pit_field_address(side, record_bytes, part.offset_bytes, part.size_bytes, first),
                  period * (side->tile_shift == PIT_ONE_TILE ? part.size_bytes : record_bytes)};
}

static int64_t period_of(const pit_record_side *side) {
  return is_tiled(side) ? side->tile_records : 1;
}

/* These two are inlined, so that a constant size becomes one load and one store. */
static inline __attribute__((always_inline)) void move_strided(column to, column from,
                                                               int64_t count, int64_t size_bytes) {
#pragma GCC unroll 4
  for (int64_t place = 0; place < count; place++)
    memcpy(to.base + place * to.stride_bytes, from.base + place * from.stride_bytes,
           (size_t)size_bytes);
}

/* The sides come by value, where the stores cannot change them. */
static inline __attribute__((always_inline)) void
move_sized(pit_record_side dst, pit_record_side src, int64_t count, int64_t record_bytes,
           int64_t offset_bytes, int64_t size_bytes) {
  if (dst.indices.at || src.indices.at) {
    for (int64_t place = 0; place < count; place++)
      memcpy(
          pit_field_address(&dst, record_bytes, offset_bytes, size_bytes, number_at(&dst, place)),
          pit_field_address(&src, record_bytes, offset_bytes, size_bytes, number_at(&src, place)),
          (size_t)size_bytes);
    return;
  }
  pit_record_part part = {offset_bytes, size_bytes};
  /* Small tiles make longer loops across them than within them. */
  const int64_t period = pit_max(period_of(&dst), period_of(&src));
  if (period > 1 && period <= SMALL_TILE_RECORDS && period * period < count) {
    for (int64_t lane = 0; lane < period; lane++)
      move_strided(lane_from(&dst, dst.first + lane, period, record_bytes, part),
                   lane_from(&src, src.first + lane, period, record_bytes, part),
                   pit_ceil_div(count - lane, period), size_bytes);
    return;
  }
  for (int64_t done = 0, stretch; (stretch = count - done) > 0; done += stretch) {
    column to = column_from(&dst, dst.first + done, &stretch, record_bytes, part);
    column from = column_from(&src, src.first + done, &stretch, record_bytes, part);
    if (to.stride_bytes == size_bytes && from.stride_bytes == size_bytes)
      memcpy(to.base, from.base, (size_t)(stretch * size_bytes));
    else
      move_strided(to, from, stretch, size_bytes);
  }
}

static void move_part(const pit_record_move *move, pit_record_part part, int64_t start,
                      int64_t count) {
  pit_record_side dst = pit_skip_records(move->dst, start),
                  src = pit_skip_records(move->src, start);
  int64_t record_bytes = move->type->size_bytes;
  switch (part.size_bytes) {
  case 1: move_sized(dst, src, count, record_bytes, part.offset_bytes, 1); break;
  case 2: move_sized(dst, src, count, record_bytes, part.offset_bytes, 2); break;
  case 3: move_sized(dst, src, count, record_bytes, part.offset_bytes, 3); break;
  case 4: move_sized(dst, src, count, record_bytes, part.offset_bytes, 4); break;
  case 8: move_sized(dst, src, count, record_bytes, part.offset_bytes, 8); break;
  case 12: move_sized(dst, src, count, record_bytes, part.offset_bytes, 12); break;
  case 16: move_sized(dst, src, count, record_bytes, part.offset_bytes, 16); break;
  default: move_sized(dst, src, count, record_bytes, part.offset_bytes, part.size_bytes);
  }
}

/* The processor follows a few streams by itself, but not one for each of many fields. Of structs,
 * each part asks for its share of the bytes. */
PIT_PREFETCHER void prefetch_part(const pit_record_side *side, int64_t record_bytes,
                                  pit_record_part part, int64_t start, int64_t count) {
  if (side->indices.at || is_tiled(side)) return;
  const char *base = pit_field_address(side, record_bytes, part.offset_bytes, part.size_bytes,
                                       side->first + start);
  if (side->tile_shift == 0) base += part.offset_bytes * (count - 1);
  pit_prefetch_bytes(base, count * part.size_bytes);
}

/* A task's first group is not prefetched, so tasks have several if there are enough to share. */
static int64_t records_in_task(const pit_record_move *move) {
  return pit_max(records_in(TASK_BYTES, move),
                 pit_min(TASK_GROUPS * records_in(GROUP_BYTES, move), move->count / FEWEST_TASKS));
}

static void move_task(const void *context, int64_t task) {
  const pit_record_move *move = context;
  int64_t task_records = records_in_task(move), step = records_in(GROUP_BYTES, move);
  int64_t stop = pit_min((task + 1) * task_records, move->count);
  for (int64_t start = task * task_records; start < stop; start += step)
    for (int64_t next = 0; next < move->type->field_count;) {
      const pit_record_part part = pit_next_part(move, &next);
      const int64_t ahead = pit_min(step, stop - start - step);
      if (ahead > 0) {
        prefetch_part(&move->src, move->type->size_bytes, part, start + step, ahead);
        prefetch_part(&move->dst, move->type->size_bytes, part, start + step, ahead);
      }
      move_part(move, part, start, pit_min(step, stop - start));
    }
}

void pit_host_move_records(const pit_record_move *move) {
  pit_parallel_for(move_task, move, pit_ceil_div(move->count, records_in_task(move)),
                   pit_get_threads());
}

static void check_task(const void *context, int64_t task) {
  const pit_index_check *check = context;
  int64_t stop = pit_min((task + 1) * TASK_INDICES, check->count);
  for (int64_t place = task * TASK_INDICES; place < stop; place++)
    pit_check_index(check, place, pit_load_index(&check->indices, place));
}

void pit_host_check_indices(const pit_index_check *check) {
  pit_parallel_for(check_task, check, pit_ceil_div(check->count, TASK_INDICES), pit_get_threads());
}
