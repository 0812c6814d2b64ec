#include "array/layout.h"

#include "array/array.h"

#include <ndpitch/index/gpu.h>

enum {
  DRIVER_ALIGNMENT = 512,
  HOST_ALIGNMENT = 64,
  WIDE_ROW_BYTES = 128, /* Rows from here up start on a sector, whatever that costs. */
  MAX_ALIGNMENT = 1 << 30
};

static pit_status check_options(const pit_alloc_options *options) {
  int64_t alignment = options->alignment_bytes;
  if (options->pitch < PIT_PITCH_AUTO || options->pitch > PIT_PITCH_DENSE)
    return pit_fail(PIT_ERROR_ARGUMENT, "pitch: expected a PIT_PITCH_ constant, found %" PRId32,
                    options->pitch);
  if (alignment < 0 || alignment > MAX_ALIGNMENT || (alignment & (alignment - 1)) != 0)
    return pit_fail(PIT_ERROR_ARGUMENT,
                    "alignment_bytes: expected a power of two up to %d, found %" PRId64,
                    MAX_ALIGNMENT, alignment);
  if (options->min_pitch_bytes < 0 || options->min_pitch_bytes > PIT_MAX_BYTES)
    return pit_fail(PIT_ERROR_ARGUMENT,
                    "min_pitch_bytes: expected 0 to %" PRId64 ", found %" PRId64, PIT_MAX_BYTES,
                    options->min_pitch_bytes);
  if (options->pitch != PIT_PITCH_AUTO && alignment != 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a pitch rule or alignment_bytes, found both");
  if (options->pitch == PIT_PITCH_DENSE && options->min_pitch_bytes != 0)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected dense rows or min_pitch_bytes, found both");
  return PIT_OK;
}

static pit_status read_axes(pit_row_plan *rows, const pit_alloc_options *options) {
  pit_array *array = &rows->layout.array;
  int rank = array->shape.rank;
  if (options->halo.rank != 0) {
    PIT_TRY(pit_set_halo(array, &options->halo));
    PIT_TRY(pit_check_geometry(array));
  }
  rows->order = options->order;
  if (options->order.rank != 0) return pit_check_permutation("order", &options->order, rank);
  rows->order.rank = rank;
  for (int axis = 0; axis < rank; axis++) rows->order.at[axis] = axis;
  return PIT_OK;
}

/* The full extent of the axis `place` steps out from the pitch axis; 1 past the rank. */
static int64_t extent_at(const pit_row_plan *rows, int place) {
  int from_outside = rows->order.rank - 1 - place;
  if (from_outside < 0) return 1;
  return pit_full_extent(&rows->layout.array, (int)rows->order.at[from_outside]);
}

static int64_t left_halo_bytes(const pit_row_plan *rows) {
  const pit_array *array = &rows->layout.array;
  if (rows->order.rank == 0) return 0;
  return array->halo[rows->order.at[rows->order.rank - 1]] * PIT_DTYPE_BYTES(array->dtype);
}

static bool is_for_cpu(pit_space space) { return space == PIT_HOST || space == PIT_PINNED; }

static int64_t thrifty_alignment(int64_t row_bytes, int64_t widest) {
  int64_t least = row_bytes >= WIDE_ROW_BYTES ? PIT_SECTOR_BYTES : 1;
  int64_t alignment = widest;
  while (alignment > least && pit_round_up(row_bytes, alignment) - row_bytes > row_bytes / 8)
    alignment /= 2;
  return alignment;
}

static int64_t row_alignment(const pit_row_plan *rows, const pit_alloc_options *options,
                             int64_t widest) {
  int64_t element_bytes = PIT_DTYPE_BYTES(rows->layout.array.dtype);
  if (options->pitch == PIT_PITCH_DRIVER) return widest;
  if (options->pitch == PIT_PITCH_DENSE) return pit_alignment(rows->row_bytes, widest);
  /* A halo is filled much sooner where each row's end lies next to the following row's start. */
  if (left_halo_bytes(rows) > 0)
    widest = pit_alignment(pit_round_up(rows->row_bytes, PIT_SECTOR_BYTES), widest);
  int64_t wanted = options->alignment_bytes != 0 ? options->alignment_bytes
                                                 : thrifty_alignment(rows->row_bytes, widest);
  return pit_max(wanted, pit_alignment(element_bytes, widest));
}

static bool leaves_padding_to_us(const pit_alloc_options *options) {
  return options->pitch == PIT_PITCH_AUTO && options->alignment_bytes == 0 &&
         options->min_pitch_bytes == 0 && !options->poison_padding;
}

pit_status pit_choose_rows(pit_row_plan *rows, pit_space space, pit_dtype dtype,
                           const pit_dims *shape, const pit_alloc_options *options) {
  PIT_TRY(check_options(options));
  *rows =
      (pit_row_plan){.layout.array = {.shape = *shape, .dtype = dtype, .space = space}, .rows = 1};
  pit_array *array = &rows->layout.array;
  PIT_TRY(pit_check_geometry(array));
  PIT_TRY(read_axes(rows, options));

  rows->row_bytes = pit_max(extent_at(rows, 0) * PIT_DTYPE_BYTES(dtype), options->min_pitch_bytes);
  rows->plane_rows = extent_at(rows, 1);
  for (int place = 1; place < shape->rank; place++) rows->rows *= extent_at(rows, place);
  if (extent_at(rows, 0) == 0) rows->rows = 0;

  int64_t widest = is_for_cpu(space) ? HOST_ALIGNMENT : DRIVER_ALIGNMENT;
  int64_t alignment = row_alignment(rows, options, widest);
  rows->layout.alignment_bytes = alignment;
  rows->driver_pitch = space == PIT_DEVICE && alignment == DRIVER_ALIGNMENT &&
                       options->pitch != PIT_PITCH_DENSE && options->alignment_bytes == 0;
  /* A row's left halo lies in the padding of the row before it. */
  int64_t left_bytes = left_halo_bytes(rows);
  rows->lead_bytes = pit_round_up(left_bytes, alignment) - left_bytes;
  if (left_bytes == 0 && leaves_padding_to_us(options))
    rows->spare_bytes = -rows->row_bytes & (pit_min(alignment, PIT_SECTOR_BYTES) - 1);
  return pit_set_pitch(rows, pit_round_up(rows->row_bytes, alignment));
}

pit_status pit_set_pitch(pit_row_plan *rows, int64_t pitch_bytes) {
  pit_layout *layout = &rows->layout;
  pit_array ordered = layout->array;
  for (int place = 0; place < rows->order.rank; place++) {
    ordered.shape.at[place] = layout->array.shape.at[rows->order.at[place]];
    ordered.halo[place] = layout->array.halo[rows->order.at[place]];
  }
  PIT_TRY(pit_set_c_strides(&ordered, pitch_bytes));
  layout->pitch_bytes = pitch_bytes;
  layout->size_bytes = rows->rows == 0 ? 0 : rows->lead_bytes + rows->rows * pitch_bytes;
  layout->offset_bytes = rows->lead_bytes;
  for (int place = 0; place < rows->order.rank; place++) {
    layout->array.stride_bytes[rows->order.at[place]] = ordered.stride_bytes[place];
    layout->offset_bytes += ordered.halo[place] * ordered.stride_bytes[place];
  }
  if (layout->size_bytes == 0) layout->offset_bytes = 0;
  return PIT_OK;
}

static pit_status layout_of(pit_layout *out, pit_space space, pit_dtype dtype,
                            const pit_dims *shape, const pit_alloc_options *options) {
  PIT_REQUIRE(out);
  pit_row_plan rows;
  PIT_TRY(pit_choose_rows(&rows, space, dtype, shape, options));
  *out = rows.layout;
  return PIT_OK;
}

pit_status pit_layout_of(pit_layout *out, pit_space space, pit_dtype dtype, pit_dims shape,
                         const pit_alloc_options *options) {
  return pit_named("pit_layout_of", layout_of(out, space, dtype, &shape, pit_options(options)));
}
