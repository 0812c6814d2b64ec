/* Copies of whole tables and of ranges. */
#include "containers/record_transfer.h"
#include "device/device.h"
#include "plan/whole_dst.h"

#include <ndpitch/copy.h>

static pit_status check_range(const pit_records *table, int64_t start, int64_t count) {
  if (start >= 0 && count >= 0 && start <= table->count - count) return PIT_OK;
  return pit_fail(PIT_ERROR_RANGE,
                  "expected a range within %" PRId64 " records, found %" PRId64
                  " from number %" PRId64,
                  table->count, count, start);
}

static pit_status copy_range(const pit_records *dst, int64_t dst_start, const pit_records *src,
                             int64_t src_start, int64_t count, pit_stream stream) {
  PIT_TRY(pit_check_table_pair(dst, src));
  PIT_TRY(pit_named("destination", check_range(dst, dst_start, count)));
  PIT_TRY(pit_named("source", check_range(src, src_start, count)));
  /* Equal blocks, down to the zeros after the last record. */
  if (dst->layout == src->layout && count == dst->count && count == src->count &&
      dst->memory.shape.at[0] == src->memory.shape.at[0])
    return pit_copy(&dst->memory, &src->memory, stream);
  pit_record_end to = pit_end_of_table(dst, dst_start), from = pit_end_of_table(src, src_start);
  return pit_transfer_records(&to, &from, &dst->type, count, stream);
}

pit_status pit_records_copy_range(const pit_records *dst, int64_t dst_start, const pit_records *src,
                                  int64_t src_start, int64_t count, pit_stream stream) {
  PIT_OPERATION(copy_range(dst, dst_start, src, src_start, count, stream));
}

static pit_status copy(const pit_records *dst, const pit_records *src, pit_stream stream) {
  PIT_TRY(pit_check_table_pair(dst, src));
  PIT_TRY(pit_check_table_shape(dst, &src->shape));
  return copy_range(dst, 0, src, 0, dst->count, stream);
}

pit_status pit_records_copy(const pit_records *dst, const pit_records *src, pit_stream stream) {
  PIT_OPERATION(copy(dst, src, stream));
}

static pit_status exchange(const pit_records *table, int64_t start, const pit_array *structs,
                           pit_side structs_side, pit_stream stream) {
  PIT_TRY(pit_named("table", pit_check_table(table)));
  PIT_TRY(pit_named("structs", structs_side == PIT_DST ? pit_check_whole_dst(structs)
                                                       : pit_check_array(structs)));
  if (structs->dtype != table->memory.dtype)
    return pit_fail(PIT_ERROR_DTYPE,
                    "expected structs of PIT_OPAQUE(%" PRId64 "), found %s of %" PRId64 " bytes",
                    table->type.size_bytes, pit_dtype_name(structs->dtype),
                    PIT_DTYPE_BYTES(structs->dtype));
  int64_t count = pit_shape_count(&structs->shape);
  PIT_TRY(check_range(table, start, count));
  pit_record_end ends[2];
  ends[structs_side] = pit_end_of_structs(structs);
  ends[pit_other_side(structs_side)] = pit_end_of_table(table, start);
  ends[PIT_DST].keeps_padding = structs_side == PIT_DST;
  return pit_transfer_records(&ends[PIT_DST], &ends[PIT_SRC], &table->type, count, stream);
}

pit_status pit_records_write(const pit_records *dst, int64_t start, const pit_array *structs,
                             pit_stream stream) {
  PIT_OPERATION(exchange(dst, start, structs, PIT_SRC, stream));
}

pit_status pit_records_read(const pit_array *structs, const pit_records *src, int64_t start,
                            pit_stream stream) {
  PIT_OPERATION(exchange(src, start, structs, PIT_DST, stream));
}
