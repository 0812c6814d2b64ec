#include "containers/record_transfer.h"

#include "device/device.h"
#include "host/records.h"
#include "ops/run.h"
#include "plan/limits.h"
#include "plan/records.h"

#include <ndpitch/copy.h>
#include <ndpitch/views.h>

typedef struct {
  pit_record_end dst, src;
  const pit_record_type *type;
  int64_t count;
  pit_stream stream;
  const pit_index_faults *verdict;
  bool packs, unpacks;  /* whether each end needs its records as structs in scratch memory */
  pit_array scratch[2]; /* by pit_side */
} transfer;

pit_record_end pit_end_of_table(const pit_records *table, int64_t first) {
  const pit_array *memory = &table->memory;
  return (pit_record_end){
      .memory = *memory,
      .layout = table->layout,
      .side = pit_record_side_of(memory->data, memory->shape.at[0], table->layout, first)};
}

pit_record_end pit_end_of_structs(const pit_array *structs) {
  pit_record_end end = {.memory = *structs,
                        .layout = PIT_AOS,
                        .side = pit_record_side_of(structs->data, 0, PIT_AOS, 0)};
  /* One axis where the strides allow it; a refusal leaves the view as it is. */
  (void)pit_reshape(&end.memory, structs, PIT_DIMS(pit_shape_count(&structs->shape)));
  return end;
}

pit_status pit_take_row_beside(pit_array *row, const pit_array *neighbour, pit_dtype dtype,
                               int64_t count, pit_stream stream) {
  int64_t size_bytes = count * PIT_DTYPE_BYTES(dtype);
  bool on_gpu = pit_gpu_works_on(neighbour);
  char *memory = NULL;
  if (on_gpu)
    PIT_TRY(pit_named("scratch memory",
                      pit_scratch_take(&memory, size_bytes, neighbour->device, stream)));
  else if (!(memory = malloc((size_t)size_bytes)))
    return pit_fail(PIT_ERROR_MEMORY, "cannot allocate %" PRId64 " bytes of scratch memory",
                    size_bytes);
  *row = (pit_array){.data = memory,
                     .shape = PIT_DIMS(count),
                     .stride_bytes = {PIT_DTYPE_BYTES(dtype)},
                     .dtype = dtype,
                     .space = on_gpu ? PIT_DEVICE : PIT_HOST,
                     .device = neighbour->device};
  return PIT_OK;
}

pit_status pit_return_row(const pit_array *row, pit_status status, pit_stream stream) {
  if (row->space == PIT_DEVICE)
    return pit_first_failure(status, pit_scratch_return(row->data, row->device, stream));
  free(row->data);
  return status;
}

bool pit_same_worker(const pit_array *a, const pit_array *b) {
  return pit_gpu_works_on(a) == pit_gpu_works_on(b) && a->device == b->device;
}

/* Whether pit_copy can take its records as they are. */
static bool is_view(const pit_record_end *end) {
  return end->layout == PIT_AOS && !end->side.indices.at;
}

static bool is_dense(const pit_record_end *end) {
  return end->memory.shape.rank == 1 &&
         end->memory.stride_bytes[0] == PIT_DTYPE_BYTES(end->memory.dtype);
}

static bool may_overlap(const pit_record_end *dst, const pit_record_end *src, int64_t count) {
  if (dst->side.block == src->side.block && dst->layout == src->layout && is_dense(dst) &&
      is_dense(src) && !dst->side.indices.at && !src->side.indices.at)
    return pit_abs(dst->side.first - src->side.first) < count;
  int64_t dst_low, dst_high, src_low, src_high;
  pit_array_span(&dst->memory, &dst_low, &dst_high);
  pit_array_span(&src->memory, &src_low, &src_high);
  int64_t apart_bytes = pit_address(dst->memory.data) - pit_address(src->memory.data);
  return dst_low + apart_bytes < src_high && src_low < dst_high + apart_bytes;
}

static pit_record_move move_between(const transfer *work, const pit_record_end *dst,
                                    const pit_record_end *src, int64_t count) {
  return (pit_record_move){dst->side,  src->side,          count,
                           work->type, dst->keeps_padding, work->verdict};
}

/* The ends are dense and apart, and have the same worker. */
static pit_status move_in_one_memory(const transfer *work, const pit_record_end *dst,
                                     const pit_record_end *src, int64_t count) {
  pit_record_move move = move_between(work, dst, src, count);
  if (pit_gpu_works_on(&dst->memory))
    return pit_plan_records(
        &move, (pit_launch_sink){pit_enqueue, &(pit_queue){dst->memory.device, work->stream}});
  if (dst->memory.space == PIT_PINNED || src->memory.space == PIT_PINNED)
    PIT_TRY(pit_device_wait(work->stream));
  pit_host_move_records(&move);
  return PIT_OK;
}

/* The records in one index of axis 0: the smallest piece that is still a view. */
static int64_t row_records(const pit_record_end *end) {
  return pit_shape_count(&end->memory.shape) / end->memory.shape.at[0];
}

/* One part of `count` records of an end that is not tiled. They are whole rows. */
static pit_status view_of_part(pit_array *view, const pit_record_end *end, pit_record_part part,
                               int64_t count) {
  int64_t first = end->side.first / row_records(end), rows = count / row_records(end);
  PIT_TRY(pit_slice(view, &end->memory, 0, first, first + rows, 1));
  if (end->layout == PIT_AOS)
    return pit_member(view, view, part.offset_bytes, PIT_OPAQUE(part.size_bytes));
  view->data = pit_field_address(&end->side, PIT_DTYPE_BYTES(view->dtype), part.offset_bytes,
                                 part.size_bytes, first);
  view->dtype = PIT_OPAQUE(part.size_bytes);
  view->stride_bytes[0] = part.size_bytes;
  return PIT_OK;
}

/* `to` and `from` have room for a view of each field. */
static pit_status copy_parts(const transfer *work, const pit_record_end *dst,
                             const pit_record_end *src, int64_t count, pit_array *to,
                             pit_array *from) {
  pit_record_move move = move_between(work, dst, src, count);
  int64_t listed = 0;
  for (int64_t next = 0; next < work->type->field_count; listed++) {
    pit_record_part part = pit_next_part(&move, &next);
    pit_array *target = &to[listed], *source = &from[listed];
    PIT_TRY(view_of_part(target, dst, part, count));
    PIT_TRY(view_of_part(source, src, part, count));
    if (target->shape.rank > 1) PIT_TRY(pit_reshape(source, source, target->shape));
    if (source->shape.rank > target->shape.rank)
      PIT_TRY(pit_reshape(target, target, source->shape));
  }
  return listed == 1 ? pit_copy(to, from, work->stream)
                     : pit_copy_many(to, from, listed, work->stream);
}

/* Both ends are AoS or both are SoA, and at least one is dense. All fields go in one call, so that
 * a lack of memory cannot leave some of them shifted. */
static pit_status copy_views(const transfer *work, const pit_record_end *dst,
                             const pit_record_end *src, int64_t count) {
  enum { FEW_FIELDS = 32 };
  const int64_t fields = work->type->field_count;
  pit_array few[2 * FEW_FIELDS];
  pit_array *views = fields <= FEW_FIELDS ? few : malloc((size_t)fields * 2 * sizeof *views);
  if (!views) return pit_fail(PIT_ERROR_MEMORY, "no memory to list %" PRId64 " fields", fields);
  pit_status status = copy_parts(work, dst, src, count, views, views + fields);
  if (views != few) free(views);
  return status;
}

static pit_status relay_piece(const transfer *work, int64_t start, int64_t count) {
  pit_record_end dst = work->dst, src = work->src;
  dst.side = pit_skip_records(dst.side, start);
  src.side = pit_skip_records(src.side, start);
  if (work->packs) {
    pit_record_end packed = pit_end_of_structs(&work->scratch[PIT_SRC]);
    PIT_TRY(move_in_one_memory(work, &packed, &src, count));
    src = packed;
  }
  if (!work->unpacks) return copy_views(work, &dst, &src, count);
  if (work->scratch[PIT_DST].data) {
    pit_record_end arrived = pit_end_of_structs(&work->scratch[PIT_DST]);
    PIT_TRY(copy_views(work, &arrived, &src, count));
    src = arrived;
  }
  return move_in_one_memory(work, &dst, &src, count);
}

static pit_status relay_pieces(transfer *work, int64_t piece_records) {
  pit_dtype dtype = work->dst.memory.dtype;
  if (work->packs)
    PIT_TRY(pit_take_row_beside(&work->scratch[PIT_SRC], &work->src.memory, dtype, piece_records,
                                work->stream));
  /* The padding travels on with the fields, and must not be whatever the memory last held. */
  if (work->packs && work->type->padding_bytes > 0 && !work->dst.keeps_padding) {
    pit_array bytes;
    PIT_TRY(pit_reinterpret(&bytes, &work->scratch[PIT_SRC], PIT_U8));
    PIT_TRY(pit_fill(&bytes, PIT_U8, &(uint8_t){0}, work->stream));
  }
  if (work->unpacks && !(work->packs && pit_same_worker(&work->dst.memory, &work->src.memory)))
    PIT_TRY(pit_take_row_beside(&work->scratch[PIT_DST], &work->dst.memory, dtype, piece_records,
                                work->stream));
  for (int64_t start = 0; start < work->count; start += piece_records)
    PIT_TRY(relay_piece(work, start, pit_min(piece_records, work->count - start)));
  return PIT_OK;
}

/* Through bounded scratch memory; but ends that overlap are read whole before they are written. */
static pit_status relay(transfer *work, bool overlaps) {
  work->packs = !is_view(&work->src) || (overlaps && work->dst.keeps_padding);
  work->unpacks = !is_view(&work->dst);
  int64_t piece_records = work->count;
  if (!overlaps && (work->packs || work->unpacks)) {
    int64_t row = pit_max(row_records(&work->dst), row_records(&work->src));
    /* malloc maps larger blocks afresh each time, and their page faults cost more than the copy. */
    bool on_host = (work->packs && !pit_gpu_works_on(&work->src.memory)) ||
                   (work->unpacks && !pit_gpu_works_on(&work->dst.memory));
    int64_t piece_bytes = pit_limits.scratch_piece_bytes / (on_host ? 4 : 1);
    int64_t rows = pit_max(piece_bytes / (row * work->type->size_bytes), 1);
    piece_records = pit_min(rows * row, work->count);
  }
  pit_status status = relay_pieces(work, piece_records);
  status = pit_return_row(&work->scratch[PIT_DST], status, work->stream);
  return pit_return_row(&work->scratch[PIT_SRC], status, work->stream);
}

static bool needs_cpu(const pit_record_end *end) {
  return end->memory.space == PIT_HOST || (end->memory.space == PIT_PINNED && !is_view(end));
}

static pit_status refuse_capture(const transfer *work) {
  const pit_array *dst = &work->dst.memory, *src = &work->src.memory;
  if (dst->space == PIT_HOST && src->space == PIT_HOST) return PIT_OK;
  bool one_gpu = pit_gpu_works_on(dst) != pit_gpu_works_on(src) ||
                 (pit_gpu_works_on(dst) && dst->device == src->device);
  if (one_gpu && !needs_cpu(&work->dst) && !needs_cpu(&work->src)) return PIT_OK;
  return pit_device_refuse_capture(work->stream, "records that the CPU or several GPUs move");
}

bool pit_moves_directly(const pit_record_end *dst, const pit_record_end *src, int64_t count) {
  return pit_same_worker(&dst->memory, &src->memory) && is_dense(dst) && is_dense(src) &&
         !(is_view(dst) && is_view(src)) && !(dst->memory.flags & PIT_MAY_BE_CONSTANT) &&
         !may_overlap(dst, src, count);
}

pit_status pit_move_records_if(const pit_index_faults *verdict, const pit_record_end *dst,
                               const pit_record_end *src, const pit_record_type *type,
                               int64_t count, pit_stream stream) {
  return move_in_one_memory(&(transfer){.type = type, .stream = stream, .verdict = verdict}, dst,
                            src, count);
}

pit_status pit_transfer_records(const pit_record_end *dst, const pit_record_end *src,
                                const pit_record_type *type, int64_t count, pit_stream stream) {
  if (count == 0) return PIT_OK;
  transfer work = {.dst = *dst, .src = *src, .type = type, .count = count, .stream = stream};
  if (dst->layout == PIT_SOA && src->layout == PIT_SOA && !dst->side.indices.at &&
      !src->side.indices.at)
    return copy_views(&work, dst, src, count);
  PIT_TRY(refuse_capture(&work));
  if (pit_moves_directly(dst, src, count)) return move_in_one_memory(&work, dst, src, count);
  return relay(&work, may_overlap(dst, src, count));
}
