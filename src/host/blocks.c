/* Moves the blocks of a plan. A block that converts or streams is first put in the order of the
 * destination in a buffer, so that those two steps only ever see adjacent elements. */
#include "host/plan.h"

#include <stdalign.h>
#include <string.h>

enum {
  PIECE_BYTES = 4096,      /* Narrow rows are packed this much at a time. */
  CONVERT_ROW_BYTES = 256, /* Narrower rows are packed, to give the vector loops enough to do. */
  STREAM_ROW_BYTES = 512,  /* Narrower rows with gaps have too few whole lines to stream. */
  MEMCPY_ROW_BYTES = 4096,
};

static bool is_direct(const pit_host_plan *plan) {
  return !plan->streams && !pit_move_converts(plan->move);
}

/* The partial lines at the ends of a streamed run are read before they are written. */
PIT_PREFETCHER void prefetch_ends(const char *dst, int64_t offset, int64_t size_bytes) {
  int64_t start = pit_address(dst) + offset;
  if (start % PIT_LINE_BYTES != 0) pit_prefetch_line(dst, offset, false);
  if ((start + size_bytes) % PIT_LINE_BYTES != 0)
    pit_prefetch_line(dst, offset + size_bytes, false);
}

/* ---- Adjacent elements ---- */

static void convert_and_stream(const pit_host_plan *plan, char *dst, const char *src,
                               int64_t count) {
  enum { STEP_BYTES = 1024 };
  alignas(PIT_LINE_BYTES) char buffer[STEP_BYTES];
  const pit_axis *element = &plan->move->axes[0];
  int shift = __builtin_ctzll((uint64_t)element->dst_stride);
  while (count > 0) {
    /* Steps after the first start on a line. */
    int64_t step = pit_min(count, (STEP_BYTES - pit_address(dst) % PIT_LINE_BYTES) >> shift);
    pit_run_conversion(&plan->conversion, buffer, src, step);
    plan->kernels->stream(dst, buffer, step * element->dst_stride);
    dst += step * element->dst_stride;
    src += step * element->src_stride;
    count -= step;
  }
}

static void write_elements(const pit_host_plan *plan, char *dst, const char *src, int64_t count) {
  bool converts = pit_move_converts(plan->move);
  if (converts && plan->streams)
    convert_and_stream(plan, dst, src, count);
  else if (converts)
    pit_run_conversion(&plan->conversion, dst, src, count);
  else if (plan->streams)
    plan->kernels->stream(dst, src, count);
  else
    memcpy(dst, src, (size_t)count);
}

/* ---- Rows. In this part `run_bytes` counts the source's bytes. ---- */

static void write_each_row(const pit_host_plan *plan, const pit_rows *rows, int64_t elements) {
  int64_t ahead_rows = PIECE_BYTES / rows->run_bytes + 1;
  int64_t dst_bytes = elements * plan->move->axes[0].dst_stride;
  for (int64_t row = 0; row < rows->count; row++) {
    char *dst = rows->dst + row * rows->dst_stride;
    const char *src = rows->src + row * rows->src_stride;
    if (plan->streams) prefetch_ends(dst, ahead_rows * rows->dst_stride, dst_bytes);
    write_elements(plan, dst, src, elements);
  }
}

/* Packs some rows unless they are dense, converts them, and spreads them unless they stay dense. */
static void write_packed_rows(const pit_host_plan *plan, const pit_rows *rows, int64_t elements) {
  alignas(PIT_LINE_BYTES) char packed[PIECE_BYTES], converted[PIECE_BYTES];
  int64_t src_bytes = rows->run_bytes, dst_bytes = elements * plan->move->axes[0].dst_stride;
  int64_t batch = PIECE_BYTES / pit_max(src_bytes, dst_bytes);
  for (int64_t row = 0; row < rows->count; row += batch) {
    int64_t count = pit_min(batch, rows->count - row);
    char *dst = rows->dst + row * rows->dst_stride;
    const char *src = rows->src + row * rows->src_stride;
    if (plan->streams) prefetch_ends(dst, count * rows->dst_stride, count * rows->dst_stride);
    if (rows->src_stride != src_bytes) {
      if (row == 0 || rows->src_stride != 0)
        plan->kernels->copy_rows(
            &(pit_rows){packed, src, src_bytes, rows->src_stride, src_bytes, count});
      src = packed;
    }
    if (rows->dst_stride == dst_bytes) {
      write_elements(plan, dst, src, count * elements);
    } else {
      pit_run_conversion(&plan->conversion, converted, src, count * elements);
      plan->kernels->copy_rows(
          &(pit_rows){dst, converted, rows->dst_stride, dst_bytes, dst_bytes, count});
    }
  }
}

static void write_rows(const pit_host_plan *plan, const pit_rows *rows, int64_t elements) {
  int64_t run_bytes = rows->run_bytes, dst_bytes = elements * plan->move->axes[0].dst_stride;
  bool dense_dst = rows->dst_stride == dst_bytes;
  if (rows->count == 1 || (dense_dst && rows->src_stride == run_bytes)) {
    write_elements(plan, rows->dst, rows->src, rows->count * elements);
  } else if (pit_move_converts(plan->move)) {
    (run_bytes >= CONVERT_ROW_BYTES ? write_each_row : write_packed_rows)(plan, rows, elements);
  } else if (plan->streams && dense_dst && run_bytes < PIT_WIDE_RUN_BYTES) {
    write_packed_rows(plan, rows, elements);
  } else if (run_bytes >= (plan->streams ? STREAM_ROW_BYTES : MEMCPY_ROW_BYTES)) {
    write_each_row(plan, rows, elements);
  } else {
    plan->kernels->copy_rows(rows);
  }
}

void pit_move_rows(const pit_host_plan *plan, const pit_block *block) {
  const pit_move *move = plan->move;
  const pit_axis *along = &move->axes[plan->height_axis];
  pit_rows rows = {block->dst,
                   block->src,
                   along->dst_stride,
                   along->src_stride,
                   block->width * move->axes[0].src_stride,
                   block->height};
  write_rows(plan, &rows, block->width);
}

void pit_move_layers(const pit_host_plan *plan, const pit_block *block) {
  const pit_axis *along = &plan->move->axes[1], *across = &plan->move->axes[2];
  pit_rows rows = {block->dst,        block->src,   along->dst_stride,
                   along->src_stride, block->width, along->extent};
  for (int64_t done = 0; done < block->height; done += along->extent) {
    plan->kernels->copy_rows(&rows);
    rows.dst += across->dst_stride;
    rows.src += across->src_stride;
  }
}

/* ---- Planes ---- */

void pit_move_to_records(const pit_host_plan *plan, const pit_block *block) {
  char *buffer = block->buffer;
  const pit_axis *axes = plan->move->axes;
  bool direct = is_direct(plan);
  pit_planes planes = {direct ? block->dst : buffer, block->src,  axes[1].src_stride, block->height,
                       plan->src_run_bytes,          block->width};
  plan->kernels->interleave(&planes);
  if (!direct)
    write_elements(plan, block->dst, buffer, block->width * block->height * axes[0].extent);
}

void pit_move_to_planes(const pit_host_plan *plan, const pit_block *block) {
  char *buffer = block->buffer;
  const pit_axis *axes = plan->move->axes;
  int64_t dst_stride = axes[plan->height_axis].dst_stride;
  int64_t plane_bytes = block->width * plan->src_run_bytes;
  bool direct = is_direct(plan);
  pit_planes planes = {
      direct ? block->dst : buffer, block->src,  direct ? dst_stride : plane_bytes, block->height,
      plan->src_run_bytes,          block->width};
  plan->kernels->deinterleave(&planes);
  for (int64_t plane = 0; plane < block->height && !direct; plane++)
    write_elements(plan, block->dst + plane * dst_stride, buffer + plane * plane_bytes,
                   block->width * axes[0].extent);
}

/* ---- Tiles ---- */

typedef void tile_mover(const pit_host_plan *plan, const pit_tile *tile);

static void transpose(const pit_host_plan *plan, const pit_tile *tile) {
  plan->kernels->transpose(tile);
}

static void prefetch_columns(const pit_tile *tile, int64_t first, int64_t end, int64_t offset) {
  int64_t column_bytes = tile->height * tile->run_bytes;
  for (int64_t x = first; x < end; x++) {
    int64_t start = tile->src_columns[x] + tile->src_rows[0] + offset;
    for (int64_t at = 0; at < column_bytes + PIT_LINE_BYTES; at += PIT_LINE_BYTES)
      pit_prefetch_line(tile->src, start + pit_min(at, column_bytes - 1), false);
  }
}

/* The kernel does not prefetch tiny runs. Where they form long, dense columns far away, this takes
 * a strip of columns at a time and prefetches the next. */
static void gather(const pit_host_plan *plan, const pit_tile *tile) {
  enum { STRIP = 32 };
  int64_t last_row_bytes = (tile->height - 1) * tile->run_bytes;
  if (tile->distance != PIT_FAR || tile->run_bytes >= PIT_LANE_BYTES ||
      last_row_bytes < PIT_LINE_BYTES ||
      tile->src_rows[tile->height - 1] - tile->src_rows[0] != last_row_bytes) {
    plan->kernels->gather(tile);
    return;
  }
  pit_tile strip = *tile;
  for (int64_t left = 0; left < tile->width; left += STRIP) {
    int64_t next = left + STRIP < tile->width ? left + STRIP : 0;
    prefetch_columns(tile, next, pit_min(next + STRIP, tile->width),
                     next == 0 ? tile->ahead_bytes : 0);
    strip.dst = tile->dst + left * tile->dst_step;
    strip.src_columns = tile->src_columns + left;
    strip.width = pit_min(STRIP, tile->width - left);
    plan->kernels->gather(&strip);
  }
}

/* Writes rows [top, bottom) of a tile from the buffer. */
static void empty_buffer(const pit_host_plan *plan, const pit_block *block, int64_t top,
                         int64_t bottom) {
  const pit_axis *axes = plan->move->axes;
  int64_t run_bytes = plan->src_run_bytes, dst_step = axes[1].dst_stride;
  int64_t adjoining = plan->adjoining_rows, end = top - top % adjoining + adjoining;
  for (int64_t y = top; y < bottom; y = end, end += adjoining) {
    int64_t runs = block->width * (pit_min(end, bottom) - y);
    char *dst = block->dst + plan->dst_rows[y];
    if (plan->streams) prefetch_ends(dst, block->dst_ahead_bytes, runs * dst_step);
    const char *src = block->buffer + plan->buffer_rows[y - top];
    write_rows(plan, &(pit_rows){dst, src, dst_step, run_bytes, run_bytes, runs}, axes[0].extent);
  }
}

static void move_tile(const pit_host_plan *plan, const pit_block *block, tile_mover *mover) {
  pit_tile tile = {.dst = block->dst,
                   .src = block->src,
                   .dst_rows = plan->dst_rows,
                   .src_rows = plan->src_rows,
                   .src_columns = plan->src_columns,
                   .dst_step = plan->move->axes[1].dst_stride,
                   .run_bytes = plan->src_run_bytes,
                   .width = block->width,
                   .height = block->height,
                   .ahead_bytes = plan->distance == PIT_FAR ? block->src_ahead_bytes : 0,
                   .distance = plan->distance,
                   .columns_adjoin = plan->columns_adjoin};
  if (plan->buffer_bytes == 0) {
    mover(plan, &tile);
    return;
  }
  tile.dst = block->buffer;
  tile.dst_rows = plan->buffer_rows;
  tile.dst_step = tile.run_bytes;
  /* All rows at once, unless there was no memory for that. Then the next rows' source may start
   * anywhere, which only `gather` allows. */
  int64_t slice = block->buffer_bytes / (plan->width.full * tile.run_bytes);
  for (int64_t top = 0; top < block->height; top += slice) {
    tile.height = pit_min(slice, block->height - top);
    tile.src_rows = plan->src_rows + top;
    (top == 0 ? mover : gather)(plan, &tile);
    empty_buffer(plan, block, top, top + tile.height);
  }
}

void pit_move_transposed(const pit_host_plan *plan, const pit_block *block) {
  move_tile(plan, block, transpose);
}

void pit_move_gathered(const pit_host_plan *plan, const pit_block *block) {
  move_tile(plan, block, gather);
}

/* ---- From block to block ---- */

static int64_t side_at(const pit_host_plan *plan, const pit_block_side *side,
                       const int64_t *indices) {
  bool at_end = side->loop >= 0 && indices[side->loop] == plan->loops[side->loop].extent - 1;
  return at_end ? side->last : side->full;
}

/* Advances the indices, and notes in `block` how far that goes. */
static void look_ahead(const pit_axis *loops, int loop_count, int64_t *indices, pit_block *block) {
  for (int loop = 0; loop < loop_count; loop++) {
    const pit_axis *along = &loops[loop];
    int64_t step = indices[loop] + 1 < along->extent ? 1 : -indices[loop];
    indices[loop] += step;
    block->dst_ahead_bytes += step * along->dst_stride;
    block->src_ahead_bytes += step * along->src_stride;
    if (step == 1) return;
  }
}

static void run_blocks(const pit_host_plan *plan, int64_t first, int64_t end, pit_block block) {
  int64_t indices[PIT_MOVE_AXES], rest = first;
  int loop_count = plan->loop_count;
  for (int loop = 0; loop < loop_count; loop++) {
    const pit_axis *along = &plan->loops[loop];
    indices[loop] = rest % along->extent;
    rest /= along->extent;
    block.dst += indices[loop] * along->dst_stride;
    block.src += indices[loop] * along->src_stride;
  }
  for (int64_t number = first; number < end; number++) {
    block.width = side_at(plan, &plan->width, indices);
    block.height = side_at(plan, &plan->height, indices);
    block.dst_ahead_bytes = block.src_ahead_bytes = 0;
    if (number + 1 < end) look_ahead(plan->loops, loop_count, indices, &block);
    plan->move_block(plan, &block);
    block.dst += block.dst_ahead_bytes;
    block.src += block.src_ahead_bytes;
  }
}

void pit_run_blocks(const pit_host_plan *plan, int64_t first, int64_t end) {
  alignas(PIT_LINE_BYTES) char on_stack[PIT_STACK_BUFFER_BYTES];
  pit_block block = {.dst = plan->move->dst,
                     .src = plan->move->src,
                     .buffer = on_stack,
                     .buffer_bytes = sizeof on_stack};
  /* Not aligned_alloc: glibc does not reuse its blocks for the same request. */
  char *on_heap = plan->buffer_bytes > block.buffer_bytes
                      ? malloc((size_t)plan->buffer_bytes + PIT_LINE_BYTES)
                      : NULL;
  if (on_heap) {
    block.buffer = on_heap + (-pit_address(on_heap) & (PIT_LINE_BYTES - 1));
    block.buffer_bytes = plan->buffer_bytes;
  }
  bool converts = pit_move_converts(plan->move);
  pit_float_mode mode;
  if (converts) pit_enter_default_float_mode(&mode);
  run_blocks(plan, first, end, block);
  if (converts) pit_restore_float_mode(&mode);
  free(on_heap);
}
