/* Moves the blocks of a plan. A block that converts or streams is first put in the order of the
 * destination in a buffer, so that those two steps only ever see adjacent elements. */
#include "host/plan.h"

#include <stdalign.h>
#include <string.h>

enum {
  PIECE_BYTES = 4096,
  CONVERT_ROW_BYTES = 256, /* Narrower rows are packed, to give the vector loops enough to do. */
  MEMCPY_ROW_BYTES = 4096,
};

static bool is_direct(const pit_host_plan *plan) {
  return !plan->streams && !pit_move_converts(plan->move);
}

/* The partial lines at the ends of a streamed run are read before they are written. */
static void prefetch_ends(const char *dst, int64_t offset, int64_t size_bytes) {
  int64_t start = pit_address(dst) + offset;
  if (!TUNE_EDGE) return;
  if (start % PIT_LINE_BYTES != 0) pit_prefetch(dst, offset);
  if ((start + size_bytes) % PIT_LINE_BYTES != 0) pit_prefetch(dst, offset + size_bytes);
}

static void prefetch_span(const char *src, int64_t offset, int64_t size_bytes) {
  for (int64_t at = 0; at < size_bytes; at += PIT_LINE_BYTES) pit_prefetch(src, offset + at);
  pit_prefetch(src, offset + size_bytes - 1);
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
    if (TUNE_STREAMPF && count > step)
      prefetch_span(src, 2 * step * element->src_stride, step * element->src_stride);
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
  int64_t ahead = TUNE_ROWPF / rows->run_bytes + 1;
  int64_t dst_bytes = elements * plan->move->axes[0].dst_stride;
  for (int64_t row = 0; row < rows->count; row++) {
    char *dst = rows->dst + row * rows->dst_stride;
    const char *src = rows->src + row * rows->src_stride;
    if (plan->streams) {
      prefetch_ends(dst, ahead * rows->dst_stride, dst_bytes);
      if (TUNE_ROWPF)
        prefetch_span(src, ahead * rows->src_stride,
                      pit_min(rows->run_bytes, pit_max(1024, TUNE_STREAMPF)));
    }
    write_elements(plan, dst, src, elements);
  }
}

/* Packs some rows unless they are dense, converts them, and spreads them unless they stay dense. */
static void write_packed_rows(const pit_host_plan *plan, const pit_rows *rows, int64_t elements) {
  alignas(PIT_LINE_BYTES) char packed[2 * PIECE_BYTES], converted[2 * PIECE_BYTES];
  int64_t src_bytes = rows->run_bytes, dst_bytes = elements * plan->move->axes[0].dst_stride;
  int64_t batch = (int64_t)sizeof packed / pit_max(src_bytes, dst_bytes);
  for (int64_t row = 0; row < rows->count; row += batch) {
    int64_t count = pit_min(batch, rows->count - row);
    char *dst = rows->dst + row * rows->dst_stride;
    const char *src = rows->src + row * rows->src_stride;
    if (plan->streams) prefetch_ends(dst, 0, count * rows->dst_stride);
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
  } else if (plan->streams && dense_dst && run_bytes < TUNE_WIDE) {
    write_packed_rows(plan, rows, elements);
  } else if (run_bytes >= (plan->streams ? TUNE_SROW : MEMCPY_ROW_BYTES)) {
    write_each_row(plan, rows, elements);
  } else {
    plan->kernels->copy_rows(rows);
  }
}

void pit_move_rows(const pit_host_plan *plan, const pit_block *block) {
  const pit_move *move = plan->move;
  const pit_axis *along = &move->axes[move->rank > 1];
  pit_rows rows = {block->dst,
                   block->src,
                   along->dst_stride,
                   along->src_stride,
                   block->width * move->axes[0].src_stride,
                   block->height};
  write_rows(plan, &rows, block->width);
}

/* ---- Planes ---- */

void pit_move_to_records(const pit_host_plan *plan, const pit_block *block) {
  alignas(PIT_LINE_BYTES) char buffer[16384];
  const pit_axis *axes = plan->move->axes;
  bool direct = is_direct(plan);
  pit_planes planes = {direct ? block->dst : buffer, block->src,  axes[1].src_stride, block->height,
                       plan->src_run_bytes,          block->width};
  plan->kernels->interleave(&planes);
  if (!direct)
    write_elements(plan, block->dst, buffer, block->width * block->height * axes[0].extent);
}

void pit_move_to_planes(const pit_host_plan *plan, const pit_block *block) {
  alignas(PIT_LINE_BYTES) char buffer[16384];
  const pit_axis *axes = plan->move->axes;
  int64_t dst_stride = axes[plan->plane_axis].dst_stride;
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

static void move_tile(const pit_host_plan *plan, const pit_block *block,
                      void (*kernel)(const pit_tile *tile)) {
  const pit_axis *axes = plan->move->axes;
  int64_t run_bytes = plan->src_run_bytes, dst_step = axes[1].dst_stride;
  pit_tile tile = {block->dst,        block->src,
                   plan->dst_rows,    plan->src_rows,
                   plan->src_columns, dst_step,
                   run_bytes,         block->width,
                   block->height,     TUNE_PF == 1 ? block->src_ahead_bytes : 0};
  bool dense_dst = dst_step == plan->dst_run_bytes;
  if (!pit_move_converts(plan->move) && !(plan->streams && dense_dst)) {
    kernel(&tile);
    return;
  }
  alignas(PIT_LINE_BYTES) char buffer[PIT_TILE_BYTES];
  tile.dst = buffer;
  tile.dst_rows = plan->buffer_rows;
  tile.dst_step = run_bytes;
  kernel(&tile);
  int64_t x = 0;
  for (int64_t y = 0; y < block->height; y += plan->adjoining_rows) {
    int64_t some = pit_min(plan->adjoining_rows, block->height - y);
    int64_t runs = block->width * some;
    char *dst = block->dst + plan->dst_rows[y];
    if (plan->streams) prefetch_ends(dst, block->dst_ahead_bytes, runs * dst_step);
    if (TUNE_PF == 2)
      for (; x * block->height < (y + some) * block->width; x++)
        prefetch_span(block->src, plan->src_columns[x] + block->src_ahead_bytes,
                      block->height * run_bytes);
    pit_rows rows = {dst, buffer + plan->buffer_rows[y], dst_step, run_bytes, run_bytes, runs};
    write_rows(plan, &rows, axes[0].extent);
  }
}

void pit_move_transposed(const pit_host_plan *plan, const pit_block *block) {
  move_tile(plan, block, plan->kernels->transpose);
}

void pit_move_gathered(const pit_host_plan *plan, const pit_block *block) {
  move_tile(plan, block, plan->kernels->gather);
}

/* ---- From block to block ---- */

static int64_t side_at(const pit_host_plan *plan, const pit_block_side *side,
                       const int64_t *indices) {
  bool at_end = side->loop >= 0 && indices[side->loop] == plan->loops[side->loop].extent - 1;
  return at_end ? side->last : side->full;
}

/* Advances the indices, and notes in `block` how far that goes. */
static void look_ahead(const pit_host_plan *plan, int64_t *indices, pit_block *block) {
  for (int loop = 0; loop < plan->loop_count; loop++) {
    const pit_axis *along = &plan->loops[loop];
    int64_t step = indices[loop] + 1 < along->extent ? 1 : -indices[loop];
    indices[loop] += step;
    block->dst_ahead_bytes += step * along->dst_stride;
    block->src_ahead_bytes += step * along->src_stride;
    if (step == 1) return;
  }
}

void pit_run_blocks(const pit_host_plan *plan, int64_t first, int64_t end) {
  int64_t indices[PIT_MOVE_AXES], rest = first;
  pit_block block = {.dst = plan->move->dst, .src = plan->move->src};
  for (int loop = 0; loop < plan->loop_count; loop++) {
    const pit_axis *along = &plan->loops[loop];
    indices[loop] = rest % along->extent;
    rest /= along->extent;
    block.dst += indices[loop] * along->dst_stride;
    block.src += indices[loop] * along->src_stride;
  }
  bool converts = pit_move_converts(plan->move);
  pit_float_mode mode;
  if (converts) pit_enter_default_float_mode(&mode);
  for (int64_t number = first; number < end; number++) {
    block.width = side_at(plan, &plan->width, indices);
    block.height = side_at(plan, &plan->height, indices);
    block.dst_ahead_bytes = block.src_ahead_bytes = 0;
    if (number + 1 < end) look_ahead(plan, indices, &block);
    plan->move_block(plan, &block);
    block.dst += block.dst_ahead_bytes;
    block.src += block.src_ahead_bytes;
  }
  if (converts) pit_restore_float_mode(&mode);
}
