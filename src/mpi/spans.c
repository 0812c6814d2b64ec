#include "mpi/spans.h"

/* Sources from the global `index`, for `count` cells before the rule turns round or wraps. */
typedef struct {
  int64_t index, step, count;
} sources;

static int64_t modulo(int64_t number, int64_t period) {
  return (number % period + period) % period;
}

static sources sources_outside(int64_t index, int64_t extent, pit_boundary boundary) {
  if (boundary == PIT_CLAMP || extent == 1)
    return (sources){index < 0 ? 0 : extent - 1, 0, INT64_MAX};
  int64_t skipped = boundary == PIT_REFLECT;
  int64_t period = boundary == PIT_PERIODIC ? extent : 2 * (extent - skipped);
  int64_t phase = modulo(index, period);
  if (phase < extent - skipped) return (sources){phase, 1, extent - phase};
  int64_t mirrored = period - phase - 1 + skipped;
  return (sources){mirrored, -1, mirrored + 1};
}

/* Ends the span where its sources leave their block. */
static void take_from(pit_span *span, const pit_halo_line *line, sources from) {
  span->src_place = pit_mpi_place_of(line->parts, line->axis, from.index);
  span->src_start = from.index - pit_mpi_cut(line->parts, line->axis, span->src_place);
  span->src_step = from.step;
  span->count = pit_min(span->count, from.count);
  int64_t stop = pit_mpi_cut(line->parts, line->axis, span->src_place + 1);
  if (from.step != 0)
    span->count = pit_min(span->count, from.step > 0 ? stop - from.index : span->src_start + 1);
}

pit_span pit_span_from(const pit_halo_line *line, int64_t place, int64_t index) {
  int64_t start = pit_mpi_cut(line->parts, line->axis, place);
  int64_t stop = pit_mpi_cut(line->parts, line->axis, place + 1);
  int64_t extent = line->parts->shape.at[line->axis];
  pit_span span = {.kind = index == start ? PIT_SPAN_INTERIOR : PIT_SPAN_COPIED,
                   .side = index >= extent,
                   .dst_place = place,
                   .dst_start = index - start,
                   .src_place = place,
                   .src_start = index - start,
                   .src_step = 1,
                   .count = (index < 0 ? 0 : stop + line->halo) - index};
  pit_boundary boundary = line->boundaries[span.side];
  if (index >= 0 && index < extent)
    take_from(&span, line, (sources){index, 1, INT64_MAX});
  else if (boundary == PIT_LEAVE || boundary == PIT_CONSTANT)
    span.kind = boundary == PIT_LEAVE ? PIT_SPAN_LEFT : PIT_SPAN_CONSTANT;
  else
    take_from(&span, line, sources_outside(index, extent, boundary));
  return span;
}
