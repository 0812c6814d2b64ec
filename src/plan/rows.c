#include "plan/rows.h"

#include "plan/limits.h"

#include <string.h>

enum { LONGEST_FILL_BYTES = 1 << 30, LONG_FILL_ROW_BYTES = 1024 };

static bool lay_out_slots(pit_launch *launch, pit_rows *rows, pit_walk_axis *axes,
                          const pit_move *move, int64_t vector_bytes, int64_t unit_bytes) {
  int64_t run_bytes = move->axes[0].extent * move->axes[0].dst_stride, stride_bits = 0;
  for (int axis = 1; axis < move->rank; axis++) stride_bits |= move->axes[axis].dst_stride;
  pit_row_parts parts = {.body_bytes = run_bytes};
  if (vector_bytes != unit_bytes) parts = pit_largest_parts(move->dst, stride_bits, run_bytes);
  /* A fill's units are aligned even where its rows are not, which may take one more. */
  bool is_skewed = parts.edge_bytes > 0 && (pit_address(move->dst) | stride_bits) % unit_bytes != 0;
  int64_t edge_slots = pit_ceil_div(parts.edge_bytes, unit_bytes) + is_skewed;
  /* No sector of a body is split between two warps. */
  if (parts.body_bytes > 0) edge_slots = pit_round_up(edge_slots, PIT_SECTOR_BYTES / vector_bytes);
  int64_t row_slots = edge_slots + parts.body_bytes / vector_bytes;
  int64_t slots = pit_move_count(move) / move->axes[0].extent * row_slots;
  if (slots > pit_limits.launch_slots && pit_move_count(move) > 1) return false;

  *rows = (pit_rows){.dst = move->dst,
                     .src = move->src,
                     .src_span = pit_readable_span(move),
                     .run_bytes = run_bytes,
                     .slots = (uint32_t)slots,
                     .row_slots = pit_radix_of(row_slots),
                     .edge_slots = (uint8_t)edge_slots,
                     .prefetches = pit_edges_need_prefetch(move, run_bytes),
                     .rank = (uint8_t)(move->rank - 1)};
  for (int axis = 1; axis < move->rank; axis++) {
    const pit_axis *from = &move->axes[axis];
    axes[axis - 1] =
        (pit_walk_axis){from->dst_stride, from->src_stride, pit_radix_of(from->extent)};
  }
  int64_t slots_per_thread = launch->kernel == PIT_KERNEL_CONVERT
                                 ? PIT_MOST_SLOTS
                                 : pit_slots_per_thread((int)vector_bytes, (int)unit_bytes);
  launch->threads = PIT_ROWS_THREADS;
  launch->blocks = (uint32_t)pit_ceil_div(slots, PIT_ROWS_THREADS * slots_per_thread);
  launch->shared_bytes = 0;
  return true;
}

/* A broadcast starts a stretch at each repeat of a source that the cache might not keep. */
static int64_t count_stretches(const pit_move *move) {
  int64_t read_bytes = move->axes[0].extent * move->axes[0].src_stride, stretches = 1;
  for (const pit_axis *axis = &move->axes[1]; axis < &move->axes[move->rank]; axis++) {
    if (stretches > 1 || (axis->src_stride == 0 && read_bytes >= 4 * pit_limits.tile_bytes))
      stretches *= axis->extent;
    else if (axis->src_stride != 0)
      read_bytes *= axis->extent;
  }
  return stretches;
}

static bool plan_rows(pit_launch *launch, pit_kernel kernel, const pit_move *move,
                      int64_t vector_bytes, int64_t unit_bytes) {
  pit_rows_arguments *arguments = &launch->arguments.rows;
  launch->kernel = kernel;
  arguments->dst_dtype = move->dst_dtype;
  arguments->src_dtype = move->src_dtype;
  if (!lay_out_slots(launch, &arguments->rows, arguments->axes, move, vector_bytes, unit_bytes))
    return false;
  const int64_t stretches = pit_min(count_stretches(move), launch->blocks);
  arguments->stretches = pit_radix_of(stretches);
  arguments->stretch_blocks = (uint32_t)pit_ceil_div(launch->blocks, stretches);
  launch->blocks = arguments->stretch_blocks * (uint32_t)stretches;
  return true;
}

/* Words need no edges, but their warps may split sectors. That does no harm in rows of a sector or
 * less, in whole sectors, or in a dense destination, which they write in whole lines. Whole lines
 * are also what a link needs most. */
static bool suits_words(const pit_move *move, int64_t grain, pit_link link) {
  int64_t run_bytes = move->axes[0].extent;
  if (run_bytes <= PIT_SECTOR_BYTES) return true;
  bool dense = move->rank > 1 && move->axes[1].dst_stride == run_bytes;
  bool dense_src = move->rank > 1 && move->axes[1].src_stride == run_bytes;
  if (grain >= 4 && (link == PIT_LINK_DST ? dense : link == PIT_LINK_SRC && dense_src)) return true;
  if (grain < PIT_CHUNK_BYTES) return false;
  return dense || (pit_move_address_bits(move, PIT_DST) | run_bytes) % PIT_SECTOR_BYTES == 0;
}

bool pit_plan_copy_rows(pit_launch *launch, const pit_move *move, pit_link link) {
  int64_t grain = pit_move_grain(move);
  if (suits_words(move, grain, link))
    return plan_rows(launch, pit_sized_kernel(PIT_KERNEL_WORDS_1, grain), move, grain, grain);
  return plan_rows(launch, grain >= 4 ? PIT_KERNEL_CHUNKS_4 : PIT_KERNEL_CHUNKS_1, move,
                   PIT_CHUNK_BYTES, grain >= 4 ? 4 : 1);
}

bool pit_plan_swap_rows(pit_launch *launch, const pit_move *move) {
  int64_t grain = pit_move_grain(move);
  return plan_rows(launch, pit_sized_kernel(PIT_KERNEL_SWAP_1, grain), move, grain, grain);
}

bool pit_plan_spread_rows(pit_launch *launch, const pit_move *move) {
  int64_t element_bytes = move->axes[0].extent;
  pit_move rows = *move; /* The repeats join the run. */
  rows.axes[0].extent *= move->axes[1].extent;
  rows.rank--;
  memmove(&rows.axes[1], &rows.axes[2], (size_t)(rows.rank - 1) * sizeof *rows.axes);
  return plan_rows(launch, pit_sized_kernel(PIT_KERNEL_SPREAD_1, element_bytes), &rows,
                   PIT_CHUNK_BYTES, pit_fill_unit_bytes((int)element_bytes));
}

static pit_kernel conversion_kernel(const pit_move *move) {
  enum { SIZES = 4 };
  int64_t to_bytes = PIT_DTYPE_BYTES(move->dst_dtype),
          from_bytes = PIT_DTYPE_BYTES(move->src_dtype);
  if (pit_max(to_bytes, from_bytes) > PIT_WIDEST_LANE_BYTES ||
      pit_move_address_bits(move, PIT_DST) % to_bytes != 0 ||
      pit_move_address_bits(move, PIT_SRC) % from_bytes != 0)
    return PIT_KERNEL_CONVERT;
  return pit_sized_kernel(PIT_KERNEL_CONVERT_1_TO_1 + SIZES * __builtin_ctzll((uint64_t)to_bytes),
                          from_bytes);
}

static int64_t conversion_slot_bytes(pit_kernel kernel, pit_dtype to, pit_dtype from) {
  int lanes = pit_lanes((int)PIT_DTYPE_BYTES(to), (int)PIT_DTYPE_BYTES(from));
  return PIT_DTYPE_BYTES(to) * (kernel == PIT_KERNEL_CONVERT ? 1 : lanes);
}

bool pit_plan_convert_rows(pit_launch *launch, const pit_move *move) {
  pit_kernel kernel = conversion_kernel(move);
  return plan_rows(launch, kernel, move,
                   conversion_slot_bytes(kernel, move->dst_dtype, move->src_dtype),
                   PIT_DTYPE_BYTES(move->dst_dtype));
}

bool pit_plan_for_batch(pit_launch *rows, const pit_move *move, pit_link link) {
  if (!pit_move_converts(move)) return pit_plan_copy_rows(rows, move, link);
  int64_t element_bytes = PIT_DTYPE_BYTES(move->dst_dtype);
  return plan_rows(rows, PIT_KERNEL_CONVERT, move, element_bytes, element_bytes);
}

static int64_t shortest_period(const char *pattern, int64_t bytes) {
  for (int64_t period = 1; period < bytes; period++)
    if (bytes % period == 0 && memcmp(pattern, pattern + period, (size_t)(bytes - period)) == 0)
      return period;
  return bytes;
}

bool pit_plan_fill_rows(pit_launch *launch, const pit_move *move) {
  pit_fill_arguments *arguments = &launch->arguments.fill;
  int64_t period = shortest_period(move->src, move->axes[0].extent);
  char *pattern = (char *)arguments->pattern;
  for (int64_t byte = 0; byte < period + PIT_CHUNK_BYTES + 4; byte++)
    pattern[byte] = move->src[byte % period];
  arguments->period = pit_radix_of(period);

  pit_move rows = *move; /* With the source out of the way, adjacent elements join one run. */
  for (int axis = 1; axis < rows.rank; axis++)
    rows.axes[axis].src_stride = rows.axes[axis].dst_stride;
  pit_move_canonicalise(&rows);
  int64_t bits = pit_move_address_bits(&rows, PIT_DST) | rows.axes[0].extent;
  bool same_chunks = PIT_CHUNK_BYTES % period == 0 && bits % pit_max(period, 4) == 0;
  if (!same_chunks && rows.axes[0].extent > LONGEST_FILL_BYTES) return false;
  launch->kernel = same_chunks ? PIT_KERNEL_FILL_4 : PIT_KERNEL_FILL_1;
  return lay_out_slots(launch, &arguments->rows, arguments->axes, &rows, PIT_CHUNK_BYTES,
                       PIT_FILL_UNIT_BYTES);
}

static void keep_columns(pit_launch *launch, uint32_t edge_slots, uint32_t row_slots) {
  pit_rows *rows = &launch->arguments.fill.rows;
  rows->slots = rows->slots / rows->row_slots.value * row_slots;
  rows->row_slots = pit_radix_of(row_slots);
  rows->edge_slots = (uint8_t)edge_slots;
  int64_t slots_per_thread = pit_slots_per_thread(PIT_CHUNK_BYTES, PIT_FILL_UNIT_BYTES);
  launch->blocks = (uint32_t)pit_ceil_div(rows->slots, PIT_ROWS_THREADS * slots_per_thread);
}

/* Edges make the memory read, and a stream of writes is slowed by each turn to reading. */
bool pit_split_fill(pit_launch *bodies, pit_launch *launch) {
  const pit_rows *rows = &launch->arguments.fill.rows;
  uint32_t edge_slots = rows->edge_slots, body_slots = rows->row_slots.value - edge_slots;
  if (edge_slots == 0 || rows->run_bytes < LONG_FILL_ROW_BYTES ||
      (int64_t)rows->slots * PIT_CHUNK_BYTES < pit_limits.tile_bytes * 64)
    return false;
  *bodies = *launch;
  keep_columns(bodies, 0, body_slots);
  keep_columns(launch, edge_slots, edge_slots);
  return true;
}

void pit_begin_batch(pit_launch *batch, bool converts) {
  batch->kernel = converts ? PIT_KERNEL_CONVERTING_BATCH : PIT_KERNEL_BATCH;
  batch->threads = PIT_ROWS_THREADS;
  batch->blocks = batch->shared_bytes = 0;
  pit_batch_arguments *arguments = &batch->arguments.batch;
  arguments->entry_count = arguments->axis_count = 0;
  memset(arguments->first_block, 0xff, sizeof arguments->first_block);
}

static bool copies_words(pit_kernel kernel) {
  return kernel >= PIT_KERNEL_WORDS_1 && kernel <= PIT_KERNEL_WORDS_16;
}

static pit_batch_entry entry_of(const pit_launch *launch, int first_axis) {
  const pit_rows_arguments *rows = &launch->arguments.rows;
  bool words = copies_words(launch->kernel);
  int64_t grain = words ? pit_slot_bytes(launch) : launch->kernel == PIT_KERNEL_CHUNKS_4 ? 4 : 1;
  return (pit_batch_entry){rows->rows,     (uint8_t)first_axis,       !words,
                           (uint8_t)grain, (uint16_t)rows->dst_dtype, (uint16_t)rows->src_dtype};
}

bool pit_add_to_batch(pit_launch *batch, const pit_launch *rows) {
  pit_batch_arguments *arguments = &batch->arguments.batch;
  const pit_rows_arguments *added = &rows->arguments.rows;
  if (arguments->entry_count == PIT_BATCH_COPIES ||
      arguments->axis_count + added->rows.rank > PIT_BATCH_AXES)
    return false;
  arguments->first_block[arguments->entry_count] = batch->blocks;
  arguments->entries[arguments->entry_count++] = entry_of(rows, arguments->axis_count);
  memcpy(&arguments->axes[arguments->axis_count], added->axes,
         (size_t)added->rows.rank * sizeof added->axes[0]);
  arguments->axis_count += added->rows.rank;
  batch->blocks += rows->blocks;
  return true;
}

bool pit_is_series_step(const pit_move *first, const pit_move *move) {
  const pit_offsets distance = pit_distance_from(first, move);
  return distance.dst % PIT_SECTOR_BYTES == 0 &&
         pit_abs(distance.dst) / PIT_SECTOR_BYTES <= INT32_MAX &&
         (pit_abs(distance.src) <= INT32_MAX ||
          pit_abs(distance.src) <= INT32_MAX * pit_move_grain(first));
}

void pit_plan_series(pit_launch *series, const pit_launch *rows, const pit_move *moves,
                     int64_t count) {
  pit_series_arguments *arguments = &series->arguments.series;
  series->kernel = pit_move_converts(moves) ? PIT_KERNEL_CONVERTING_SERIES : PIT_KERNEL_SERIES;
  series->blocks = rows->blocks * (uint32_t)count;
  series->threads = PIT_ROWS_THREADS;
  series->shared_bytes = 0;
  arguments->first = entry_of(rows, 0);
  arguments->copy_blocks = pit_radix_of(rows->blocks);
  memcpy(arguments->axes, rows->arguments.rows.axes, sizeof arguments->axes);
  const int grain_shift = __builtin_ctzll((uint64_t)pit_move_grain(moves));
  arguments->src_unit_bytes = 1 << grain_shift;
  for (int64_t copy = 0; copy < count; copy++) {
    const pit_offsets distance = pit_distance_from(moves, &moves[copy]);
    arguments->copies[copy] = (pit_series_step){(int32_t)(distance.dst / PIT_SECTOR_BYTES),
                                                (int32_t)(distance.src >> grain_shift)};
  }
}

int64_t pit_slot_bytes(const pit_launch *launch) {
  const pit_rows_arguments *arguments = &launch->arguments.rows;
  if (arguments->dst_dtype != arguments->src_dtype)
    return conversion_slot_bytes(launch->kernel, arguments->dst_dtype, arguments->src_dtype);
  return copies_words(launch->kernel) ? 1 << (launch->kernel - PIT_KERNEL_WORDS_1)
                                      : PIT_CHUNK_BYTES;
}
