#include "dlpack/tensor.h"

#include <ndpitch/memory.h>

static const DLDeviceType device_types[] = {[PIT_HOST] = kDLCPU,
                                            [PIT_PINNED] = kDLCUDAHost,
                                            [PIT_DEVICE] = kDLCUDA,
                                            [PIT_MANAGED] = kDLCUDAManaged};

static const uint8_t type_codes[] = {
    [PIT_KIND_BOOL] = kDLBool,   [PIT_KIND_SIGNED] = kDLInt,    [PIT_KIND_UNSIGNED] = kDLUInt,
    [PIT_KIND_FLOAT] = kDLFloat, [PIT_KIND_BFLOAT] = kDLBfloat, [PIT_KIND_COMPLEX] = kDLComplex};

static pit_status find_space(pit_space *space, DLDeviceType device_type) {
  for (*space = PIT_HOST; *space <= PIT_MANAGED; ++*space)
    if (device_types[*space] == device_type) return PIT_OK;
  return pit_fail(PIT_ERROR_SPACE, "expected memory of the CPU or of CUDA, found device type %d",
                  (int)device_type);
}

static pit_status find_dtype(pit_dtype *dtype, DLDataType type) {
  for (int kind = PIT_KIND_BOOL; kind <= PIT_KIND_COMPLEX; kind++) {
    *dtype = type.bits / 8 * 256 + kind;
    if (type_codes[kind] == type.code && type.bits % 8 == 0 && type.lanes > 0 &&
        pit_check_dtype(*dtype) == PIT_OK)
      return PIT_OK;
  }
  return pit_fail(PIT_ERROR_DTYPE,
                  "expected one of ndpitch's number types, found type code %d with %d bits and "
                  "%d lanes",
                  type.code, type.bits, type.lanes);
}

/* CuPy divides a negative stride in bytes as an unsigned number, which only an unsigned product
 * undoes. Taken as signed, such a stride would pass any address space. */
static bool stride_to_bytes(int64_t *stride_bytes, int64_t stride, int64_t element_bytes) {
  if (stride < 0) return pit_mul(stride_bytes, stride, element_bytes);
  *stride_bytes = (int64_t)((uint64_t)stride * (uint64_t)element_bytes);
  return (uint64_t)stride <= UINT64_MAX / (uint64_t)element_bytes;
}

static pit_status read_axes(pit_array *array, const DLTensor *tensor) {
  int lanes = tensor->dtype.lanes, max_rank = PIT_MAX_RANK - (lanes > 1);
  if (tensor->ndim < 0 || tensor->ndim > max_rank)
    return pit_fail(PIT_ERROR_SHAPE, "expected a rank from 0 to %d, found %d", max_rank,
                    tensor->ndim);
  if (tensor->ndim > 0) PIT_REQUIRE(tensor->shape);
  for (int axis = 0; axis < tensor->ndim; axis++) array->shape.at[axis] = tensor->shape[axis];
  array->shape.rank = tensor->ndim;
  if (lanes > 1) array->shape.at[array->shape.rank++] = lanes;
  PIT_TRY(pit_check_shape(&array->shape, array->dtype));
  PIT_TRY(pit_set_c_strides(array, 0));
  int64_t element_bytes = lanes * PIT_DTYPE_BYTES(array->dtype);
  /* The stride of an axis with one index means nothing, and producers put anything there. */
  for (int axis = 0; tensor->strides && axis < tensor->ndim; axis++)
    if (tensor->shape[axis] > 1 &&
        !stride_to_bytes(&array->stride_bytes[axis], tensor->strides[axis], element_bytes))
      return pit_fail(PIT_ERROR_OVERFLOW,
                      "axis %d: a stride of %" PRId64 " elements passes 64 bits in bytes", axis,
                      tensor->strides[axis]);
  return PIT_OK;
}

pit_status pit_tensor_to_array(pit_array *out, const DLTensor *tensor) {
  PIT_REQUIRE(tensor);
  pit_array array = {0};
  PIT_TRY(find_space(&array.space, tensor->device.device_type));
  PIT_TRY(find_dtype(&array.dtype, tensor->dtype));
  PIT_TRY(read_axes(&array, tensor));
  if (tensor->byte_offset > (uint64_t)PIT_MAX_BYTES)
    return pit_fail(PIT_ERROR_OVERFLOW,
                    "expected a byte_offset of at most %" PRId64 ", found %" PRIu64, PIT_MAX_BYTES,
                    tensor->byte_offset);
  void *data = tensor->data ? pit_offset(tensor->data, (int64_t)tensor->byte_offset) : NULL;
  return pit_wrap(out, data, array.space, array.dtype, array.shape, array.stride_bytes);
}

pit_status pit_wrap_dltensor(pit_array *out, const DLTensor *tensor) {
  return pit_named(__func__, pit_tensor_to_array(out, tensor));
}

pit_status pit_tensor_from_array(DLTensor *tensor, const pit_array *array) {
  PIT_TRY(pit_check_array(array));
  int64_t element_bytes = PIT_DTYPE_BYTES(array->dtype);
  if (PIT_DTYPE_KIND(array->dtype) == PIT_KIND_OPAQUE)
    return pit_fail(PIT_ERROR_DTYPE,
                    "expected numbers, found opaque elements of %" PRId64
                    " bytes; export a view from pit_member or pit_reinterpret",
                    element_bytes);
  bool empty = pit_shape_count(&array->shape) == 0;
  for (int axis = 0; axis < array->shape.rank; axis++) {
    if (!empty && array->shape.at[axis] > 1 && array->stride_bytes[axis] % element_bytes != 0)
      return pit_fail(PIT_ERROR_LAYOUT,
                      "axis %d: DLPack counts strides in elements: expected a multiple of %" PRId64
                      " bytes, found %" PRId64,
                      axis, element_bytes, array->stride_bytes[axis]);
    tensor->shape[axis] = array->shape.at[axis];
    tensor->strides[axis] = array->stride_bytes[axis] / element_bytes;
  }
  /* As the frameworks do, since not every consumer honours byte_offset. */
  tensor->data = empty ? NULL : array->data;
  tensor->byte_offset = 0;
  tensor->ndim = array->shape.rank;
  tensor->device =
      (DLDevice){device_types[array->space], array->space == PIT_DEVICE ? array->device : 0};
  tensor->dtype =
      (DLDataType){type_codes[PIT_DTYPE_KIND(array->dtype)], (uint8_t)(8 * element_bytes), 1};
  return PIT_OK;
}
