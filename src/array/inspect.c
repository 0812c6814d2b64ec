/* An array's pitch, in the terms of people and of other libraries. */
#include "array/array.h"
#include "array/text.h"

int64_t pit_count(const pit_array *array) {
  return array && array->dtype != 0 && pit_check_geometry(array) == PIT_OK
             ? pit_shape_count(&array->shape)
             : 0;
}

static int64_t full_bytes(const pit_array *array, int axis) {
  return pit_full_extent(array, axis) * PIT_DTYPE_BYTES(array->dtype);
}

/* An axis with one index has adjacent elements whatever its stride. */
static bool is_adjacent(const pit_array *array, int axis) {
  return pit_full_extent(array, axis) <= 1 ||
         array->stride_bytes[axis] == PIT_DTYPE_BYTES(array->dtype);
}

/* The axis along the pitch, or -1. A long axis is a better witness than one of extent 1. */
static int pitch_axis(const pit_array *array) {
  int last = array->shape.rank - 1, found = is_adjacent(array, last) ? last : -1;
  for (int axis = 0; axis <= last; axis++)
    if (array->stride_bytes[axis] == PIT_DTYPE_BYTES(array->dtype) &&
        (found < 0 || pit_full_extent(array, axis) > 1 || pit_full_extent(array, found) <= 1))
      found = axis;
  return found;
}

/* The smallest stride that steps from row to row. That of an axis with one index counts only where
 * no other says more, and only if it is plausible. */
static int64_t row_step(const pit_array *array, int along, int64_t row_bytes) {
  int64_t real = INT64_MAX, nominal = INT64_MAX;
  for (int axis = 0; axis < array->shape.rank; axis++) {
    int64_t stride = array->stride_bytes[axis];
    if (axis == along || stride == 0) continue;
    if (pit_full_extent(array, axis) > 1)
      real = pit_min(real, pit_abs(stride));
    else if (stride >= row_bytes)
      nominal = pit_min(nominal, stride);
  }
  return real != INT64_MAX ? real : nominal != INT64_MAX ? nominal : row_bytes;
}

typedef struct {
  int axis; /* -1 at rank 0 */
  int64_t row_bytes, pitch_bytes;
} row_facts;

static bool find_rows(row_facts *rows, const pit_array *array) {
  int64_t element_bytes = PIT_DTYPE_BYTES(array->dtype);
  *rows = (row_facts){-1, element_bytes, element_bytes};
  if (array->shape.rank == 0) return true;
  rows->axis = pitch_axis(array);
  if (rows->axis < 0) return false;
  rows->row_bytes = full_bytes(array, rows->axis);
  rows->pitch_bytes = row_step(array, rows->axis, rows->row_bytes);
  return true;
}

static pit_status whole_units(int64_t *out, int64_t bytes, int64_t unit_bytes) {
  if (bytes % unit_bytes != 0)
    return pit_fail(PIT_ERROR_LAYOUT,
                    "expected a pitch that is a multiple of %" PRId64 " bytes, found %" PRId64,
                    unit_bytes, bytes);
  *out = bytes / unit_bytes;
  return PIT_OK;
}

static pit_status pitch(int64_t *out, const pit_array *array, bool in_elements) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_array(array));
  row_facts rows;
  if (!find_rows(&rows, array))
    return pit_fail(PIT_ERROR_LAYOUT, "the array has no pitch: no axis has adjacent elements");
  return whole_units(out, rows.pitch_bytes, in_elements ? PIT_DTYPE_BYTES(array->dtype) : 1);
}

pit_status pit_pitch_bytes(int64_t *out, const pit_array *array) {
  return pit_named(__func__, pitch(out, array, false));
}

pit_status pit_pitch_elements(int64_t *out, const pit_array *array) {
  return pit_named(__func__, pitch(out, array, true));
}

/* The strides of a C-order array that holds `array` as a corner, where axes of extent 1 take what
 * suits. The step from row to row is a multiple of `pitch_unit_bytes`. */
static pit_status nested_strides(int64_t *strides, const pit_array *array,
                                 int64_t pitch_unit_bytes) {
  int last = array->shape.rank - 1;
  if (last < 0) return PIT_OK;
  strides[last] = PIT_DTYPE_BYTES(array->dtype);
  if (array->shape.at[last] > 1 && array->stride_bytes[last] != strides[last])
    return pit_fail(PIT_ERROR_LAYOUT,
                    "axis %d: expected a stride of %" PRId64 " bytes, found %" PRId64, last,
                    strides[last], array->stride_bytes[last]);
  for (int axis = last - 1; axis >= 0; axis--) {
    int64_t unit = axis == last - 1 ? pitch_unit_bytes : strides[axis + 1];
    int64_t least = strides[axis + 1] * pit_max(array->shape.at[axis + 1], 1);
    int64_t found = array->stride_bytes[axis];
    bool nests = found >= least && found <= PIT_MAX_BYTES && found % unit == 0;
    if (!nests && array->shape.at[axis] > 1 && pit_shape_count(&array->shape) > 0)
      return pit_fail(PIT_ERROR_LAYOUT,
                      "axis %d: expected a stride of %" PRId64
                      " bytes or more, in multiples of %" PRId64 ", found %" PRId64,
                      axis, least, unit, found);
    bool outer_agrees = axis == 0 || array->stride_bytes[axis - 1] % pit_max(found, 1) == 0;
    strides[axis] = nests && (array->shape.at[axis] > 1 || outer_agrees) ? found : least;
  }
  return PIT_OK;
}

static pit_status blas_lda(int64_t *lda, int *transposed, const pit_array *matrix) {
  PIT_REQUIRE(lda);
  PIT_TRY(pit_check_array(matrix));
  PIT_TRY(pit_check_rank("shape", &matrix->shape, 2));
  pit_array rows = *matrix;
  bool c_order = pitch_axis(matrix) != 0;
  for (int axis = 0; axis < 2 && !c_order; axis++) {
    rows.shape.at[axis] = matrix->shape.at[1 - axis];
    rows.stride_bytes[axis] = matrix->stride_bytes[1 - axis];
  }
  int64_t strides[2] = {0}, element_bytes = PIT_DTYPE_BYTES(matrix->dtype);
  PIT_TRY(nested_strides(strides, &rows, element_bytes));
  *lda = strides[0] / element_bytes;
  if (transposed) *transposed = c_order;
  return PIT_OK;
}

pit_status pit_blas_lda(int64_t *lda, int *transposed, const pit_array *matrix) {
  return pit_named(__func__, blas_lda(lda, transposed, matrix));
}

static pit_status fft_embed(pit_dims *out, const pit_array *array) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_array(array));
  int64_t strides[PIT_MAX_RANK] = {0};
  PIT_TRY(nested_strides(strides, array, PIT_DTYPE_BYTES(array->dtype)));
  *out = array->shape;
  for (int axis = 1; axis < out->rank; axis++)
    out->at[axis] = strides[axis - 1] / pit_max(strides[axis], 1);
  return PIT_OK;
}

pit_status pit_fft_embed(pit_dims *out, const pit_array *array) {
  return pit_named(__func__, fft_embed(out, array));
}

static pit_status to_pitched(pit_pitched_geometry *out, const pit_array *array) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_array(array));
  int rank = array->shape.rank;
  if (rank > 3) return pit_fail(PIT_ERROR_SHAPE, "expected a rank of 3 or less, found %d", rank);
  int64_t strides[3];
  PIT_TRY(nested_strides(strides, array, 1));
  out->width_bytes = (rank >= 1 ? array->shape.at[rank - 1] : 1) * PIT_DTYPE_BYTES(array->dtype);
  out->height = rank >= 2 ? array->shape.at[rank - 2] : 1;
  out->depth = rank == 3 ? array->shape.at[0] : 1;
  out->pitch_bytes = rank >= 2 ? strides[rank - 2] : out->width_bytes;
  out->rows_per_plane = rank == 3 ? strides[0] / strides[1] : out->height;
  return PIT_OK;
}

pit_status pit_to_pitched(pit_pitched_geometry *out, const pit_array *array) {
  return pit_named(__func__, to_pitched(out, array));
}

static void describe_halo(pit_text *text, const pit_array *array) {
  int64_t widths[PIT_MAX_RANK], any = 0;
  for (int axis = 0; axis < array->shape.rank; axis++) any |= widths[axis] = array->halo[axis];
  if (any == 0) return;
  pit_append(text, ", halo ");
  pit_append_tuple(text, widths, array->shape.rank);
}

static void describe_rows(pit_text *text, const pit_array *array) {
  row_facts rows;
  if (!find_rows(&rows, array) || rows.axis < 0) {
    pit_append(text, ", no pitch");
    return;
  }
  int64_t padding_bytes = pit_max(rows.pitch_bytes - rows.row_bytes, 0);
  pit_append(text, ", pitch %" PRId64 " bytes along axis %d, padding %" PRId64 " bytes a row",
             rows.pitch_bytes, rows.axis, padding_bytes);
}

static pit_status describe(char *buffer, size_t size_bytes, const pit_array *array) {
  PIT_TRY(pit_check_array(array));
  pit_text text = {""};
  pit_append(&text, "%s", pit_dtype_name(array->dtype));
  if (PIT_DTYPE_KIND(array->dtype) == PIT_KIND_OPAQUE)
    pit_append(&text, "[%" PRId64 "]", PIT_DTYPE_BYTES(array->dtype));
  pit_append(&text, " ");
  pit_append_tuple(&text, array->shape.at, array->shape.rank);
  pit_append(&text, " in %s memory", pit_space_name(array->space));
  if (array->space == PIT_DEVICE) pit_append(&text, " of GPU %" PRId32, array->device);
  describe_halo(&text, array);
  pit_append(&text, ", strides ");
  pit_append_tuple(&text, array->stride_bytes, array->shape.rank);
  pit_append(&text, " bytes");
  describe_rows(&text, array);
  if (array->flags & PIT_READ_ONLY) pit_append(&text, ", read-only");
  return pit_deliver(buffer, size_bytes, &text);
}

pit_status pit_describe(char *text, size_t size_bytes, const pit_array *array) {
  return pit_named(__func__, describe(text, size_bytes, array));
}
