#include "ops/poison.h"

#include "array/report.h"
#include "device/device.h"

#include <ndpitch/copy.h>
#include <ndpitch/views.h>

/* Padding comes to the host in pieces of this size. */
#define PIECE_BYTES (4 * PIT_MIB)

/* The bytes before the first row, and those after each row. */
enum { GAP_COUNT = 2 };

/* All ones are a NaN, so a read shows too; among integers they are -1, which programs write. */
static uint8_t poison_of(pit_dtype dtype) {
  int kind = PIT_DTYPE_KIND(dtype);
  bool has_nan = kind == PIT_KIND_FLOAT || kind == PIT_KIND_BFLOAT || kind == PIT_KIND_COMPLEX;
  return has_nan ? 0xff : 0xa5;
}

/* Wrapping verifies the memory, which a reset of the device may have taken away. */
static pit_status find_gaps(pit_array gaps[GAP_COUNT], const pit_layout *layout) {
  int64_t lead_bytes = pit_lead_bytes(layout), pitch_bytes = layout->pitch_bytes;
  int64_t rows = (layout->size_bytes - lead_bytes) / pitch_bytes;
  int64_t gap_bytes = (pit_padding_bytes(layout) - lead_bytes) / rows;
  char *start = pit_block_start(layout);
  pit_space space = layout->array.space;
  PIT_TRY(pit_wrap(&gaps[0], start, space, PIT_U8, PIT_DIMS(1, lead_bytes), NULL));
  return pit_wrap_pitched(&gaps[1], start + lead_bytes + pitch_bytes - gap_bytes, space, PIT_U8,
                          PIT_DIMS(rows, gap_bytes), pitch_bytes);
}

pit_status pit_poison_padding(const pit_layout *layout, const pit_stream *stream) {
  if (pit_padding_bytes(layout) == 0) return PIT_OK;
  pit_array gaps[GAP_COUNT];
  PIT_TRY(find_gaps(gaps, layout));
  uint8_t poison = poison_of(layout->array.dtype);
  pit_status status = PIT_OK;
  for (int gap = 0; gap < GAP_COUNT && status == PIT_OK; gap++)
    status = pit_fill(&gaps[gap], PIT_U8, &poison, stream ? *stream : NULL);
  if (stream || layout->array.space == PIT_HOST) return status;
  if (status == PIT_OK) status = pit_device_wait(NULL);
  if (status != PIT_OK)
    pit_device_drain(layout->array.device); /* The memory is about to be freed. */
  return status;
}

typedef struct {
  uint8_t poison;
  uint8_t *buffer; /* of PIECE_BYTES */
  pit_stream stream;
  int64_t written_bytes;
  const char *first_written;
} inspection;

static pit_status inspect_piece(inspection *state, const pit_array *piece) {
  pit_array copy;
  PIT_TRY(pit_wrap(&copy, state->buffer, PIT_HOST, PIT_U8, piece->shape, NULL));
  PIT_TRY(pit_copy(&copy, piece, state->stream));
  int64_t width = piece->shape.at[1];
  for (int64_t byte = 0; byte < piece->shape.at[0] * width; byte++)
    if (state->buffer[byte] != state->poison && state->written_bytes++ == 0)
      state->first_written =
          pit_offset(piece->data, byte / width * piece->stride_bytes[0] + byte % width);
  return PIT_OK;
}

static pit_status inspect_gap(inspection *state, const pit_array *gap) {
  int64_t rows = gap->shape.at[0], width = gap->shape.at[1];
  int64_t piece_rows = pit_max(PIECE_BYTES / pit_max(width, 1), 1);
  for (int64_t y = 0; y < rows; y += piece_rows)
    for (int64_t x = 0; x < width; x += PIECE_BYTES) {
      pit_array piece;
      pit_dims stop = PIT_DIMS(pit_min(y + piece_rows, rows), pit_min(x + PIECE_BYTES, width));
      PIT_TRY(pit_box(&piece, gap, PIT_DIMS(y, x), stop));
      PIT_TRY(inspect_piece(state, &piece));
    }
  return PIT_OK;
}

pit_status pit_inspect_padding(uint64_t handle, pit_stream stream) {
  pit_allocation allocation;
  PIT_TRY(pit_registry_read(&allocation, handle));
  const pit_layout *layout = &allocation.layout;
  if (pit_padding_bytes(layout) == 0) return PIT_OK;
  pit_array gaps[GAP_COUNT];
  PIT_TRY(find_gaps(gaps, layout));

  inspection state = {
      .poison = poison_of(layout->array.dtype), .buffer = malloc(PIECE_BYTES), .stream = stream};
  if (!state.buffer) return pit_fail(PIT_ERROR_MEMORY, "no memory to check the padding");
  pit_status status = PIT_OK;
  for (int gap = 0; gap < GAP_COUNT && status == PIT_OK; gap++)
    status = inspect_gap(&state, &gaps[gap]);
  free(state.buffer);
  if (status != PIT_OK || state.written_bytes == 0) return status;

  pit_text place = {""};
  pit_append_place(&place, &allocation, state.first_written - pit_block_start(layout));
  return pit_fail(PIT_ERROR_RANGE, "%" PRId64 " bytes were overwritten, the first in %s",
                  state.written_bytes, place.characters);
}

static pit_status check_padding(const pit_array *array, pit_stream stream) {
  pit_allocation allocation;
  pit_block block;
  PIT_TRY(pit_allocation_of(&allocation, array));
  PIT_TRY(pit_registry_find(&block, array->allocation));
  if (!block.poisoned)
    return pit_fail(PIT_ERROR_ARGUMENT,
                    "expected an array allocated with poison_padding, found one without");
  return pit_inspect_padding(array->allocation, stream);
}

pit_status pit_check_padding(const pit_array *array, pit_stream stream) {
  PIT_OPERATION(check_padding(array, stream));
}
