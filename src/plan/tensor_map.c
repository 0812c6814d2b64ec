#include "plan/tensor_map.h"

#include "array/array.h"

enum { ALIGNMENT_BYTES = 16, MAX_TILE_EXTENT = 256 };
#define MAX_EXTENT ((int64_t)1 << 32)
#define STRIDE_LIMIT_BYTES ((int64_t)1 << 40)

/* CUtensorMapDataType */
enum { UINT8, UINT16, UINT32, INT32, UINT64, INT64, FLOAT16, FLOAT32, FLOAT64, BFLOAT16 };

/* A type that the driver lacks moves as an unsigned integer of its size. -1 if there is none. */
static int data_type_of(pit_dtype dtype) {
  switch (dtype) {
  case PIT_I32: return INT32;
  case PIT_I64: return INT64;
  case PIT_F16: return FLOAT16;
  case PIT_BF16: return BFLOAT16;
  case PIT_F32: return FLOAT32;
  case PIT_F64: return FLOAT64;
  default: break;
  }
  switch (PIT_DTYPE_BYTES(dtype)) {
  case 1: return UINT8;
  case 2: return UINT16;
  case 4: return UINT32;
  case 8: return UINT64;
  default: return -1;
  }
}

/* The driver numbers each choice of size: none, then `least` bytes and its next two doublings. */
static pit_status size_choice(int *choice, const char *name, int32_t bytes, int32_t least) {
  for (*choice = 0; *choice < 4; ++*choice)
    if (bytes == (*choice == 0 ? 0 : least << (*choice - 1))) return PIT_OK;
  return pit_fail(PIT_ERROR_ARGUMENT, "%s: expected 0, %d, %d or %d, found %" PRId32, name, least,
                  2 * least, 4 * least, bytes);
}

static pit_status plan_elements(pit_tensor_plan *plan, pit_dtype dtype,
                                const pit_tensor_map_options *options) {
  plan->data_type = data_type_of(dtype);
  if (plan->data_type < 0)
    return pit_fail(PIT_ERROR_DTYPE,
                    "expected elements of 1, 2, 4 or 8 bytes, found %" PRId64
                    "; pit_reinterpret splits them",
                    PIT_DTYPE_BYTES(dtype));
  plan->fill = options->nan_outside != 0;
  if (plan->fill && plan->data_type < FLOAT16)
    return pit_fail(PIT_ERROR_DTYPE, "nan_outside: expected a real floating-point dtype, found %s",
                    pit_dtype_name(dtype));
  PIT_TRY(size_choice(&plan->swizzle, "swizzle_bytes", options->swizzle_bytes, 32));
  return size_choice(&plan->l2_promotion, "l2_promotion_bytes", options->l2_promotion_bytes, 64);
}

/* `inner_bytes` is what the axes after this one span. */
static pit_status check_outer_stride(int axis, int64_t stride_bytes, int64_t inner_bytes) {
  if (stride_bytes < inner_bytes || stride_bytes >= STRIDE_LIMIT_BYTES)
    return pit_fail(PIT_ERROR_LAYOUT,
                    "axis %d: expected a stride of %" PRId64
                    " bytes or more and below 2^40, found %" PRId64,
                    axis, inner_bytes, stride_bytes);
  if (stride_bytes % ALIGNMENT_BYTES == 0) return PIT_OK;
  return pit_fail(PIT_ERROR_LAYOUT,
                  "axis %d: expected a stride that is a multiple of 16 bytes, found %" PRId64
                  "; allocate with alignment_bytes = 16",
                  axis, stride_bytes);
}

static pit_status plan_axes(pit_tensor_plan *plan, const pit_array *array) {
  int last = array->shape.rank - 1;
  int64_t inner_bytes = PIT_DTYPE_BYTES(array->dtype);
  for (int axis = last; axis >= 0; axis--) {
    int64_t extent = array->shape.at[axis], stride_bytes = array->stride_bytes[axis];
    if (extent < 1 || extent > MAX_EXTENT)
      return pit_fail(PIT_ERROR_SHAPE, "axis %d: expected an extent from 1 to 2^32, found %" PRId64,
                      axis, extent);
    /* The stride of an axis with one index means nothing, so it takes one that is allowed. */
    if (extent == 1) stride_bytes = pit_round_up(inner_bytes, axis == last ? 1 : ALIGNMENT_BYTES);
    if (axis < last)
      PIT_TRY(check_outer_stride(axis, stride_bytes, inner_bytes));
    else if (stride_bytes != inner_bytes)
      return pit_fail(PIT_ERROR_LAYOUT,
                      "axis %d: expected a stride of %" PRId64 " bytes, found %" PRId64
                      "; permute the axis along the pitch to the end",
                      axis, inner_bytes, stride_bytes);
    plan->extent[last - axis] = (uint64_t)extent;
    plan->stride_bytes[last - axis] = (uint64_t)stride_bytes;
    inner_bytes = stride_bytes * extent;
  }
  int64_t alignment_bytes = pit_alignment(pit_address(array->data), ALIGNMENT_BYTES);
  if (alignment_bytes == ALIGNMENT_BYTES) return PIT_OK;
  return pit_fail(PIT_ERROR_LAYOUT,
                  "expected the first element aligned to 16 bytes, found %" PRId64
                  "; start the view, or its halo, at a multiple of 16 bytes in the row",
                  alignment_bytes);
}

static pit_status plan_tile(pit_tensor_plan *plan, const pit_dims *tile, int32_t swizzle_bytes) {
  for (int axis = 0; axis < tile->rank; axis++) {
    if (tile->at[axis] < 1 || tile->at[axis] > MAX_TILE_EXTENT)
      return pit_fail(PIT_ERROR_SHAPE,
                      "tile: axis %d: expected an extent from 1 to %d, found %" PRId64, axis,
                      MAX_TILE_EXTENT, tile->at[axis]);
    plan->tile[tile->rank - 1 - axis] = (uint32_t)tile->at[axis];
  }
  int64_t row_bytes = (int64_t)(plan->tile[0] * plan->stride_bytes[0]);
  if (row_bytes % ALIGNMENT_BYTES != 0)
    return pit_fail(PIT_ERROR_LAYOUT,
                    "tile: expected rows of a multiple of 16 bytes, found %" PRId64, row_bytes);
  if (swizzle_bytes == 0 || row_bytes <= swizzle_bytes) return PIT_OK;
  return pit_fail(PIT_ERROR_LAYOUT,
                  "tile: expected rows of at most the swizzle's %" PRId32 " bytes, found %" PRId64,
                  swizzle_bytes, row_bytes);
}

pit_status pit_plan_tensor_map(pit_tensor_plan *plan, const pit_array *array, const pit_dims *tile,
                               const pit_tensor_map_options *options) {
  int rank = array->shape.rank;
  if (rank < 1 || rank > PIT_TENSOR_MAX_RANK)
    return pit_fail(PIT_ERROR_SHAPE, "expected a rank from 1 to %d, found %d", PIT_TENSOR_MAX_RANK,
                    rank);
  PIT_TRY(pit_check_rank("tile", tile, rank));
  *plan = (pit_tensor_plan){.data = array->data, .rank = (uint32_t)rank};
  PIT_TRY(plan_elements(plan, array->dtype, options));
  PIT_TRY(plan_axes(plan, array));
  return plan_tile(plan, tile, options->swizzle_bytes);
}
