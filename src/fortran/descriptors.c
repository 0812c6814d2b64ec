/* The module's side in C: Fortran's array descriptors, and its way of counting. Dimension d of a
 * Fortran array is axis d - 1, so both languages list an array's extents in one order. */
#include "array/view.h"

#include <ISO_Fortran_binding.h>
#include <ndpitch/ndpitch.h>

/* Any other type, such as a default logical or a derived one, is moved as bytes. */
static pit_dtype dtype_of(const CFI_cdesc_t *x) {
  switch (x->type) {
  case CFI_type_Bool: return PIT_BOOL;
  case CFI_type_int8_t: return PIT_I8;
  case CFI_type_int16_t: return PIT_I16;
  case CFI_type_int32_t: return PIT_I32;
  case CFI_type_int64_t: return PIT_I64;
  case CFI_type_float: return PIT_F32;
  case CFI_type_double: return PIT_F64;
  case CFI_type_float_Complex: return PIT_C64;
  case CFI_type_double_Complex: return PIT_C128;
  default: return PIT_OPAQUE(x->elem_len);
  }
}

/* `space` is NULL when absent. */
PIT_API pit_status pit_fortran_wrap(pit_array *out, const CFI_cdesc_t *x, const pit_space *space) {
  pit_dims shape = {.rank = x->rank};
  int64_t stride_bytes[PIT_MAX_RANK];
  for (int axis = 0; axis < x->rank; axis++) {
    /* gfortran gives an empty section a negative extent, so a(5:3) looks like a(*). */
    if (axis == x->rank - 1 && x->dim[axis].extent == -1)
      return pit_fail(
          PIT_ERROR_SHAPE,
          "pit_wrap: expected a last extent, found -1: an assumed size, or a section (n:n-2)");
    shape.at[axis] = pit_max(x->dim[axis].extent, 0);
    stride_bytes[axis] = x->dim[axis].sm;
  }
  return pit_wrap(out, x->base_addr, space ? *space : PIT_HOST, dtype_of(x), shape, stride_bytes);
}

PIT_API pit_status pit_fortran_wrap_const(pit_array *out, const CFI_cdesc_t *x,
                                          const pit_space *space) {
  PIT_TRY(pit_fortran_wrap(out, x, space));
  return pit_read_only(out, out);
}

PIT_API pit_status pit_fortran_fill(const pit_array *dst, const CFI_cdesc_t *value,
                                    const pit_stream *stream) {
  if (value->rank != 0)
    return pit_fail(PIT_ERROR_SHAPE, "pit_fill: expected a scalar, found rank %d", value->rank);
  return pit_fill(dst, dtype_of(value), value->base_addr, stream ? *stream : NULL);
}

PIT_API pit_status pit_fortran_reduce_into(const CFI_cdesc_t *x, const pit_array *src,
                                           pit_reduction reduction, const pit_stream *stream) {
  pit_array dst;
  PIT_TRY(pit_fortran_wrap(&dst, x, NULL));
  return pit_reduce(&dst, src, reduction, stream ? *stream : NULL);
}

static pit_status check_index(const pit_array *array, int axis, int64_t index) {
  int64_t low = 1 - (int64_t)array->halo[axis], high = array->shape.at[axis] + array->halo[axis];
  if (index >= low && index <= high) return PIT_OK;
  return pit_fail(PIT_ERROR_RANGE,
                  "dimension %d: expected an index from %" PRId64 " to %" PRId64 ", found %" PRId64,
                  axis + 1, low, high, index);
}

/* As in Fortran, only the indices that are taken must lie within the bounds. The three numbers come
 * from default integers, so nothing here overflows. */
static pit_status take_triplet(pit_array *view, int axis, int64_t lower, int64_t upper,
                               int64_t step) {
  if (step == 0) return pit_fail(PIT_ERROR_ARGUMENT, "dimension %d: the step is 0", axis + 1);
  int64_t count = (upper - lower + step) / step, last = lower + (count - 1) * step;
  if (count <= 0) return pit_slice(view, view, axis, 0, 0, 1);
  PIT_TRY(check_index(view, axis, lower));
  PIT_TRY(check_index(view, axis, last));
  return pit_slice(view, view, axis, lower - 1, step > 0 ? last : last - 2, step);
}

static pit_status section(pit_array *out, const pit_array *array, const pit_dims *lower,
                          const pit_dims *upper, const pit_dims *step) {
  pit_array view;
  PIT_TRY(pit_view_begin(&view, out, array));
  PIT_TRY(pit_check_rank("lower", lower, array->shape.rank));
  PIT_TRY(pit_check_rank("upper", upper, array->shape.rank));
  PIT_TRY(pit_check_rank("step", step, array->shape.rank));
  for (int axis = 0; axis < array->shape.rank; axis++)
    PIT_TRY(take_triplet(&view, axis, lower->at[axis], upper->at[axis], step->at[axis]));
  *out = view;
  return PIT_OK;
}

PIT_API pit_status pit_fortran_section(pit_array *out, const pit_array *array, pit_dims lower,
                                       pit_dims upper, pit_dims step) {
  return pit_named("pit_section", section(out, array, &lower, &upper, &step));
}

static pit_status transpose(pit_array *view) {
  pit_dims axes = {.rank = view->shape.rank};
  for (int axis = 0; axis < axes.rank; axis++) axes.at[axis] = axes.rank - 1 - axis;
  return pit_permute(view, view, axes);
}

/* Fortran's order is C's order of the transpose, whose shape this is given. */
PIT_API pit_status pit_fortran_reshape(pit_array *out, const pit_array *array,
                                       pit_dims reversed_shape) {
  pit_array view;
  PIT_TRY(pit_named("pit_reshape", pit_view_begin(&view, out, array)));
  PIT_TRY(transpose(&view));
  PIT_TRY(pit_reshape(&view, &view, reversed_shape));
  PIT_TRY(transpose(&view));
  *out = view;
  return PIT_OK;
}

static pit_status select_index(pit_array *out, const pit_array *array, int dimension, int index) {
  PIT_TRY(pit_check_array(array));
  if (dimension < 1 || dimension > array->shape.rank)
    return pit_fail(PIT_ERROR_RANGE, "expected a dimension from 1 to %d, found %d",
                    array->shape.rank, dimension);
  PIT_TRY(check_index(array, dimension - 1, index));
  return pit_select(out, array, dimension - 1, (int64_t)index - 1);
}

PIT_API pit_status pit_fortran_select(pit_array *out, const pit_array *array, int dimension,
                                      int index) {
  return pit_named("pit_select", select_index(out, array, dimension, index));
}

static pit_status associate(CFI_cdesc_t *pointer, const pit_array *array) {
  pit_dtype dtype = dtype_of(pointer);
  int64_t element_bytes = (int64_t)pointer->elem_len;
  int parts = PIT_DTYPE_KIND(dtype) == PIT_KIND_COMPLEX ? 2 : 1;
  pit_view_type type = {pointer->rank, dtype, (int32_t)(element_bytes / parts), true};
  pit_array whole;
  PIT_TRY(pit_check_strided_view(pointer, type, array));
  PIT_TRY(pit_with_halo(&whole, array));
  if (array->space == PIT_DEVICE)
    return pit_fail(PIT_ERROR_SPACE, "expected memory that the CPU can reach, found device memory");
  for (int axis = 0; axis < pointer->rank; axis++)
    if (whole.shape.at[axis] > 1 && whole.stride_bytes[axis] % element_bytes != 0)
      return pit_fail(PIT_ERROR_LAYOUT,
                      "dimension %d: expected a stride that is a multiple of %" PRId64
                      " bytes, found %" PRId64,
                      axis + 1, element_bytes, whole.stride_bytes[axis]);
  /* The standard's CFI_establish describes only dense memory. An empty array may have no address,
   * but its pointer must count as associated. */
  static max_align_t nothing;
  pointer->base_addr = whole.data ? whole.data : &nothing;
  for (int axis = 0; axis < pointer->rank; axis++)
    pointer->dim[axis] =
        (CFI_dim_t){.lower_bound = 1 - (CFI_index_t)array->halo[axis],
                    .extent = whole.shape.at[axis],
                    .sm = whole.shape.at[axis] > 1 ? whole.stride_bytes[axis] : element_bytes};
  return PIT_OK;
}

/* Fortran wants a name for each interface, and an interface for each type of pointer. */
#define DEFINE_POINTER(name)                                                                       \
  PIT_API pit_status pit_fortran_pointer_##name(CFI_cdesc_t *pointer, const pit_array *array) {    \
    return pit_named("pit_pointer", associate(pointer, array));                                    \
  }
DEFINE_POINTER(bool)
DEFINE_POINTER(i8)
DEFINE_POINTER(i16)
DEFINE_POINTER(i32)
DEFINE_POINTER(i64)
DEFINE_POINTER(f32)
DEFINE_POINTER(f64)
DEFINE_POINTER(c64)
DEFINE_POINTER(c128)
