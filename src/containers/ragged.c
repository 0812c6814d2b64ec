/* Making ragged arrays, and views of them. */
#include "containers/ragged.h"

#include "array/array.h"
#include "containers/owners.h"
#include "device/device.h"

#include <ndpitch/copy.h>
#include <ndpitch/views.h>

/* The caller's account of the rows. */
typedef struct {
  const int64_t *numbers;
  int64_t rows;
  bool are_offsets;
} row_list;

static pit_status check_list(const row_list *list) {
  if (list->rows < 0 || list->rows > PIT_MAX_BYTES / 32)
    return pit_fail(list->rows < 0 ? PIT_ERROR_SHAPE : PIT_ERROR_OVERFLOW,
                    "expected 0 to %" PRId64 " rows, found %" PRId64, PIT_MAX_BYTES / 32,
                    list->rows);
  if (!list->numbers && (list->are_offsets || list->rows > 0))
    return pit_fail(PIT_ERROR_ARGUMENT, "%s is NULL", list->are_offsets ? "offsets" : "lengths");
  if (list->are_offsets && list->numbers[0] != 0)
    return pit_fail(PIT_ERROR_RANGE, "expected offset 0 to be 0, found %" PRId64, list->numbers[0]);
  return PIT_OK;
}

/* The rows before `row` have passed. */
static pit_status read_length(int64_t *length, const row_list *list, int64_t row) {
  int64_t least = list->are_offsets ? list->numbers[row] : 0;
  int64_t found = list->numbers[row + list->are_offsets];
  if (found < least)
    return pit_fail(
        PIT_ERROR_RANGE, "row %" PRId64 ": expected %s of %" PRId64 " or more, found %" PRId64, row,
        list->are_offsets ? "offsets that never fall, so an end" : "a length", least, found);
  *length = found - least;
  return PIT_OK;
}

/* Rows start at multiples of `step` elements, a power of two. With a step of 1, `starts` is
 * `offsets`. */
static pit_status sum_lengths(int64_t *offsets, int64_t *starts, const row_list *list, int64_t step,
                              pit_dtype dtype) {
  int64_t most = PIT_MAX_BYTES / PIT_DTYPE_BYTES(dtype);
  for (int64_t row = 0; row < list->rows; row++) {
    int64_t length;
    PIT_TRY(read_length(&length, list, row));
    if (length > most - starts[row])
      return pit_fail(PIT_ERROR_OVERFLOW,
                      "row %" PRId64 ": with its %" PRId64
                      " elements the array passes the limit of %" PRId64 " bytes",
                      row, length, PIT_MAX_BYTES);
    offsets[row + 1] = offsets[row] + length;
    starts[row + 1] = (starts[row] + length + step - 1) & -step;
  }
  return PIT_OK;
}

static int64_t *host_starts(const pit_ragged *ragged) {
  return (int64_t *)ragged->host_index.data + ragged->host_index.shape.at[0] - (ragged->rows + 1);
}

pit_ragged_layout pit_ragged_host_layout(const pit_ragged *ragged) {
  return (pit_ragged_layout){ragged->host_index.data, host_starts(ragged), ragged->rows,
                             ragged->count};
}

/* `offsets` owns one allocation, whose last `rows + 1` entries are `starts`. */
static pit_status place_index(pit_ragged *made, pit_space space, pit_stream stream) {
  int64_t entries = made->host_index.shape.at[0];
  pit_array *index = &made->offsets;
  PIT_TRY(
      pit_alloc(index, space, PIT_I64, PIT_DIMS(entries), &(pit_alloc_options){.skip_zeroing = 1}));
  PIT_TRY(pit_copy(index, &made->host_index, stream));
  PIT_TRY(pit_read_only(index, index));
  PIT_TRY(pit_slice(&made->starts, index, 0, entries - (made->rows + 1), entries, 1));
  return pit_slice(index, index, 0, 0, made->rows + 1, 1);
}

static pit_status build(pit_ragged *made, pit_space space, pit_dtype dtype, const row_list *list,
                        const pit_alloc_options *options, pit_stream stream) {
  int64_t alignment_bytes = pit_max(options->alignment_bytes, 1);
  int64_t step = alignment_bytes / pit_alignment(PIT_DTYPE_BYTES(dtype), alignment_bytes);
  PIT_TRY(pit_alloc(&made->host_index, PIT_HOST, PIT_I64,
                    PIT_DIMS((step > 1 ? 2 : 1) * (list->rows + 1)), NULL));
  int64_t *offsets = made->host_index.data, *starts = host_starts(made);
  PIT_TRY(sum_lengths(offsets, starts, list, step, dtype));
  made->count = offsets[list->rows];
  PIT_TRY(pit_alloc(&made->values, space, dtype, PIT_DIMS(starts[list->rows]), options));
  return place_index(made, space, stream);
}

static pit_status release(pit_ragged *ragged) {
  PIT_REQUIRE(ragged);
  pit_array *const arrays[] = {&ragged->values, &ragged->offsets, &ragged->host_index};
  pit_status status = pit_free_together(arrays, PIT_COUNT_OF(arrays));
  if (ragged->host_index.dtype == 0) *ragged = (pit_ragged){0};
  return status;
}

static pit_status allocate(pit_ragged *out, pit_space space, pit_dtype dtype, row_list list,
                           const pit_ragged_options *options, pit_stream stream) {
  PIT_REQUIRE(out);
  PIT_TRY(check_list(&list));
  pit_alloc_options of_values = {.alignment_bytes = options ? options->alignment_bytes : 0,
                                 .skip_zeroing = options && options->skip_zeroing};
  pit_layout layout; /* Only to have the space, the dtype and the alignment checked. */
  PIT_TRY(pit_layout_of(&layout, space, dtype, PIT_SCALAR, &of_values));
  if (space != PIT_HOST) PIT_TRY(pit_device_refuse_capture(stream, "making a ragged array"));
  pit_ragged made = {.rows = list.rows};
  pit_status status = build(&made, space, dtype, &list, &of_values, stream);
  if (status == PIT_OK) {
    *out = made;
  } else {
    pit_discard(&made.values);
    pit_discard(&made.offsets);
    pit_discard(&made.host_index);
  }
  return status;
}

pit_status pit_ragged_alloc(pit_ragged *out, pit_space space, pit_dtype dtype,
                            const int64_t *lengths, int64_t rows, const pit_ragged_options *options,
                            pit_stream stream) {
  PIT_OPERATION(allocate(out, space, dtype, (row_list){lengths, rows, false}, options, stream));
}

pit_status pit_ragged_alloc_offsets(pit_ragged *out, pit_space space, pit_dtype dtype,
                                    const int64_t *offsets, int64_t rows,
                                    const pit_ragged_options *options, pit_stream stream) {
  PIT_OPERATION(allocate(out, space, dtype, (row_list){offsets, rows, true}, options, stream));
}

pit_status pit_ragged_free(pit_ragged *ragged) { return pit_named(__func__, release(ragged)); }

pit_status pit_check_ragged(const pit_ragged *ragged) {
  PIT_REQUIRE(ragged);
  PIT_TRY(pit_check_array(&ragged->values));
  PIT_TRY(pit_check_array(&ragged->offsets));
  return pit_check_array(&ragged->host_index);
}

static pit_status row_of(pit_array *out, const pit_ragged *ragged, int64_t row) {
  PIT_TRY(pit_check_ragged(ragged));
  if (row < 0 || row >= ragged->rows)
    return pit_fail(PIT_ERROR_RANGE, "expected a row in [0, %" PRId64 "), found %" PRId64,
                    ragged->rows, row);
  pit_ragged_layout layout = pit_ragged_host_layout(ragged);
  int64_t start = layout.starts[row];
  return pit_slice(out, &ragged->values, 0, start, start + pit_ragged_length(layout, row), 1);
}

pit_status pit_ragged_row(pit_array *out, const pit_ragged *ragged, int64_t row) {
  return pit_named(__func__, row_of(out, ragged, row));
}

static pit_status bind(void *view, pit_view_type type, const pit_ragged *ragged) {
  PIT_TRY(pit_check_ragged(ragged));
  PIT_TRY(pit_check_strided_view(view, type, &ragged->values));
  pit_u8_ragged bound = {
      .data = ragged->values.data,
      .layout = {ragged->offsets.data, ragged->starts.data, ragged->rows, ragged->count}};
  memcpy(view, &bound, sizeof bound);
  return PIT_OK;
}

pit_status pit_ragged_bind(void *view, pit_dtype dtype, int alignment_bytes, int is_mutable,
                           const pit_ragged *ragged) {
  return pit_named("PIT_BIND_RAGGED",
                   bind(view, (pit_view_type){1, dtype, alignment_bytes, is_mutable}, ragged));
}
