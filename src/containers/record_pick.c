/* Gathers and scatters: records picked by indices, which are checked first. */
#include "containers/record_transfer.h"
#include "device/peek.h"
#include "host/records.h"
#include "plan/limits.h"
#include "plan/records.h"

#include <ndpitch/copy.h>
#include <ndpitch/views.h>

/* Brings `count` adjacent integers of `dtype`, which lie in the memory of `row`, to the host. */
static pit_status fetch(int64_t *host, const void *integers, pit_dtype dtype, int64_t count,
                        const pit_array *row, pit_stream stream) {
  pit_array from = *row, to;
  from.data = (void *)integers;
  from.dtype = dtype;
  from.shape.at[0] = count;
  from.stride_bytes[0] = PIT_DTYPE_BYTES(dtype);
  PIT_TRY(pit_wrap(&to, host, PIT_HOST, PIT_I64, from.shape, NULL));
  return pit_copy(&to, &from, stream);
}

static pit_status report_faults(const pit_index_faults *faults, const pit_index_check *check,
                                const pit_array *room, pit_stream stream) {
  if (faults->outside_from_end != 0) {
    const pit_index_list *list = &check->indices;
    int64_t place = check->count - (int64_t)faults->outside_from_end, found = 0;
    PIT_TRY(fetch(&found, list->at + place * list->size_bytes,
                  list->size_bytes == sizeof(int32_t) ? PIT_I32 : PIT_I64, 1, room, stream));
    return pit_fail(PIT_ERROR_RANGE,
                    "index %" PRId64 ": expected a record in [0, %" PRId64 "), found %" PRId64,
                    place, list->limit, found);
  }
  if (faults->repeated_plus_one == 0) return PIT_OK;
  return pit_fail(PIT_ERROR_OVERLAP, "expected distinct indices, found %llu more than once",
                  faults->repeated_plus_one - 1);
}

typedef struct {
  pit_record_end ends[2]; /* by pit_side */
  const pit_record_type *type;
  pit_index_check check;
  pit_stream stream;
} picking;

static pit_status move_if_good_and_near(const void *context) {
  const picking *work = context;
  return pit_move_records_if(work->check.faults, &work->ends[PIT_DST], &work->ends[PIT_SRC],
                             work->type, work->check.count, work->stream);
}

/* With `moves_ahead`, the GPU goes on to the move while the CPU waits for the check. */
static pit_status check_indices(pit_index_faults *faults, const picking *work, bool moves_ahead,
                                const pit_array *room) {
  PIT_TRY(pit_fill(room, PIT_I64, &(int64_t){0}, work->stream));
  if (pit_gpu_works_on(room)) {
    pit_launch launch;
    pit_plan_index_check(&launch, &work->check);
    PIT_TRY(pit_device_launch(&launch, 1, room->device, work->stream));
  } else {
    pit_host_check_indices(&work->check);
  }
  const pit_peek peek = {faults, room->data, sizeof *faults, room->device, move_if_good_and_near,
                         work};
  PIT_TRY(moves_ahead ? pit_device_peek(&peek, work->stream)
                      : fetch((void *)faults, room->data, PIT_I64, sizeof *faults / sizeof(int64_t),
                              room, work->stream));
  return report_faults(faults, &work->check, room, work->stream);
}

/* Scattered writes into a column take up to three times as long as scattered reads. So a GPU that
 * scatters into all records of several columns can make such writes once, to invert the indices. */
static bool may_invert(const pit_records *dst, const pit_records *src) {
  enum { FEWEST_FIELDS = 3, FEWEST_RECORD_BYTES = 16 };
  const pit_record_type *type = &dst->type;
  const bool pays = dst->layout != PIT_AOS && type->field_count >= FEWEST_FIELDS &&
                    type->size_bytes >= FEWEST_RECORD_BYTES &&
                    dst->count * type->size_bytes >= pit_limits.inverted_bytes;
  return pays && dst->count == src->count && dst->count <= INT32_MAX &&
         pit_gpu_works_on(&dst->memory) && pit_same_worker(&dst->memory, &src->memory);
}

/* Turns a scatter by checked indices into a gather. */
static pit_status invert(picking *work, const pit_array *inverse) {
  pit_index_list *list = &work->ends[PIT_DST].side.indices;
  pit_launch launch;
  pit_plan_inversion(&launch, &(pit_index_inversion){*list, inverse->data});
  work->ends[PIT_SRC].side.indices =
      (pit_index_list){inverse->data, sizeof(int32_t), list->scattered, list->limit};
  *list = (pit_index_list){.at = NULL};
  return pit_device_launch(&launch, 1, inverse->device, work->stream);
}

static pit_status move(const picking *work) {
  return pit_transfer_records(&work->ends[PIT_DST], &work->ends[PIT_SRC], work->type,
                              work->check.count, work->stream);
}

/* Without memory for the inverse, it stays a scatter. */
static pit_status move_by_inverse(picking *work, const pit_array *room) {
  pit_array inverse;
  pit_status status = pit_take_row_beside(&inverse, room, PIT_I32, work->check.count, work->stream);
  if (status != PIT_OK) return status == PIT_ERROR_MEMORY ? move(work) : status;
  status = invert(work, &inverse);
  return pit_return_row(&inverse, status == PIT_OK ? move(work) : status, work->stream);
}

/* Refuses indices unless they are below their limit and, for a destination, distinct. */
static pit_status check_and_move(picking *work, pit_index_list *list, const pit_array *room) {
  const pit_record_end *dst = &work->ends[PIT_DST], *src = &work->ends[PIT_SRC];
  const bool moves_ahead =
      pit_gpu_works_on(room) && pit_moves_directly(dst, src, work->check.count);
  pit_index_faults faults = {0};
  PIT_TRY(check_indices(&faults, work, moves_ahead, room));
  list->scattered = pit_found_scattered(&faults);
  if (pit_found_spread(&faults)) return move_by_inverse(work, room);
  return moves_ahead && !list->scattered ? PIT_OK : move(work);
}

/* The kernels take two types, in the memory of the indexed table. Indices that are a field of the
 * destination would change while they are used. */
static bool are_usable_in_place(const pit_array *indices, const pit_records *const tables[2],
                                pit_side indexed) {
  const pit_array *near = &tables[indexed]->memory, *dst = &tables[PIT_DST]->memory;
  pit_array row;
  int64_t size_bytes = PIT_DTYPE_BYTES(indices->dtype), count = pit_shape_count(&indices->shape);
  int64_t start = pit_address(indices->data), dst_start = pit_address(dst->data);
  int64_t dst_stop = dst_start + dst->shape.at[0] * dst->stride_bytes[0];
  return (indices->dtype == PIT_I32 || indices->dtype == PIT_I64) && start % size_bytes == 0 &&
         indices->space == near->space && indices->device == near->device &&
         near->space != PIT_PINNED && pit_reshape(&row, indices, PIT_DIMS(count)) == PIT_OK &&
         row.stride_bytes[0] == size_bytes &&
         (start + count * size_bytes <= dst_start || dst_stop <= start);
}

/* `row` has room for `copied_count` indices, which are all or none, and then for their check. */
static pit_status pick_through(const pit_array *row, int64_t copied_count,
                               const pit_records *const tables[2], const pit_array *indices,
                               pit_side indexed, pit_stream stream) {
  int64_t count = pit_shape_count(&indices->shape);
  pit_array numbers = *indices, room;
  if (copied_count > 0) {
    PIT_TRY(pit_slice(&numbers, row, 0, 0, count, 1));
    PIT_TRY(pit_reshape(&numbers, &numbers, indices->shape));
    PIT_TRY(pit_copy(&numbers, indices, stream));
  }
  PIT_TRY(pit_slice(&room, row, 0, copied_count, row->shape.at[0], 1));
  picking work = {
      .ends = {pit_end_of_table(tables[PIT_DST], 0), pit_end_of_table(tables[PIT_SRC], 0)},
      .type = &tables[PIT_DST]->type,
      .stream = stream};
  pit_index_list *list = &work.ends[indexed].side.indices;
  *list = (pit_index_list){numbers.data, (int32_t)PIT_DTYPE_BYTES(numbers.dtype), false,
                           tables[indexed]->count};
  work.check =
      (pit_index_check){*list, count, room.data, NULL,
                        indexed == PIT_DST && may_invert(tables[PIT_DST], tables[PIT_SRC])};
  if (indexed == PIT_DST) work.check.seen = (uint32_t *)(work.check.faults + 1);
  return check_and_move(&work, list, &room);
}

static pit_status pick(const pit_records *dst, const pit_records *src, const pit_array *indices,
                       pit_side indexed, pit_stream stream) {
  const pit_records *const tables[] = {dst, src};
  PIT_TRY(pit_check_table_pair(dst, src));
  PIT_TRY(pit_named("indices", pit_check_array(indices)));
  int kind = PIT_DTYPE_KIND(indices->dtype);
  if (kind != PIT_KIND_SIGNED && kind != PIT_KIND_UNSIGNED)
    return pit_fail(PIT_ERROR_DTYPE, "expected indices that are integers, found %s",
                    pit_dtype_name(indices->dtype));
  PIT_TRY(pit_named("indices",
                    pit_check_table_shape(tables[pit_other_side(indexed)], &indices->shape)));
  int64_t count = pit_shape_count(&indices->shape);
  if (count == 0) return PIT_OK;
  if (dst->memory.space != PIT_HOST || src->memory.space != PIT_HOST || indices->space != PIT_HOST)
    PIT_TRY(pit_device_refuse_capture(stream, "a check of indices, which the CPU waits for"));
  int64_t check_bytes = (int64_t)sizeof(pit_index_faults) +
                        (indexed == PIT_DST ? pit_round_up(dst->count, PIT_SQUARE_BITS) / 8 : 0);
  int64_t copied_count = are_usable_in_place(indices, tables, indexed) ? 0 : count;
  pit_array row;
  PIT_TRY(pit_take_row_beside(&row, &tables[indexed]->memory, PIT_I64,
                              copied_count + pit_ceil_div(check_bytes, sizeof(int64_t)), stream));
  return pit_return_row(&row, pick_through(&row, copied_count, tables, indices, indexed, stream),
                        stream);
}

pit_status pit_records_gather(const pit_records *dst, const pit_records *src,
                              const pit_array *indices, pit_stream stream) {
  PIT_OPERATION(pick(dst, src, indices, PIT_SRC, stream));
}

pit_status pit_records_scatter(const pit_records *dst, const pit_records *src,
                               const pit_array *indices, pit_stream stream) {
  PIT_OPERATION(pick(dst, src, indices, PIT_DST, stream));
}
