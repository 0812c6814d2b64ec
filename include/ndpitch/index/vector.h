/** @file
 *  Loads and stores of 16 bytes along a row of a pitched view. They are right at any index and any
 *  alignment, and one instruction wherever the address allows. */
#ifndef NDPITCH_INDEX_VECTOR_H
#define NDPITCH_INDEX_VECTOR_H

#include <ndpitch/index/view.h>

#define PIT_VECTOR_BYTES 16

/** The elements in a vector of this view, as a constant: 1 if their size does not divide 16. */
#define PIT_LANES(view) PIT_LANES_OF(sizeof *(view).data)
#define PIT_LANES_OF(element_bytes)                                                                \
  ((int)(PIT_VECTOR_BYTES % (element_bytes) ? 1 : PIT_VECTOR_BYTES / (element_bytes)))

/** The vector, such as a `pit_f32_vector`, that starts at these indices. Lanes past the end of the
 *  row and its halo are zero. */
#define PIT_LOAD(view, ...) PIT_LOAD_SPAN(view, PIT_BY_RANK(PIT_VIEW_SPAN, view, __VA_ARGS__))

/** Stores a vector at these indices. Lanes past the end of the row are dropped, so that neither the
 *  halo nor the padding after it changes. */
#define PIT_STORE(view, vector, ...)                                                               \
  PIT_STORE_SPAN(view, vector, PIT_BY_RANK(PIT_VIEW_SPAN, view, __VA_ARGS__))

/* The part of a row from some index on. */
typedef struct {
  pit_place place;
  pit_i64 writable, readable; /* In elements: to the end of the row, and of its halo. */
  bool is_vector;             /* It starts with a whole, aligned vector. */
} pit_row_span;

/* `row_bits` is the view's address ORed with its pitch. Judging all rows at once keeps the test
 * out of a kernel's inner loop. */
PIT_INDEX_FUNCTION pit_row_span pit_row_span_of(pit_place place, pit_u64 row_bits,
                                                pit_i64 element_bytes, pit_i64 extent,
                                                pit_i64 halo) {
  pit_i64 x = place.column;
  bool aligned = (row_bits | (pit_u64)(x * element_bytes)) % PIT_VECTOR_BYTES == 0;
  bool whole = extent - x >= PIT_LANES_OF(element_bytes);
  pit_row_span span = {place, extent - x, extent + halo - x, aligned && whole};
  return span;
}

#ifdef __cplusplus
template <typename Vector, typename Element>
PIT_INDEX_FUNCTION Vector pit_load_span(const Element *data, pit_row_span span) {
  const Element *first = pit_locate(data, span.place);
  if (span.is_vector) return *static_cast<const Vector *>(static_cast<const void *>(first));
  Vector vector = {};
  for (int lane = 0; lane < PIT_LANES_OF(sizeof(Element)); lane++)
    if (lane < span.readable) vector.lane[lane] = first[lane];
  return vector;
}

template <typename Vector, typename Element>
PIT_INDEX_FUNCTION void pit_store_span(Element *data, const Vector &vector, pit_row_span span) {
  Element *first = pit_locate(data, span.place);
  if (span.is_vector) {
    *static_cast<Vector *>(static_cast<void *>(first)) = vector;
    return;
  }
  for (int lane = 0; lane < PIT_LANES_OF(sizeof(Element)); lane++)
    if (lane < span.writable) first[lane] = vector.lane[lane];
}

#define PIT_LOAD_SPAN(view, span) pit_load_span<decltype((view).traits->vector)>((view).data, span)
#define PIT_STORE_SPAN(view, value, span)                                                          \
  pit_store_span<decltype((view).traits->vector)>((view).data, value, span)
#else
/* Copies the first `count` lanes of a vector, or all of them. */
PIT_INDEX_FUNCTION void *pit_copy_lanes(void *to, const void *from, pit_i64 count,
                                        size_t element_bytes) {
  pit_i64 lanes = PIT_LANES_OF(element_bytes);
  if (count >= lanes) return memcpy(to, from, (size_t)lanes * element_bytes);
  for (pit_i64 lane = 0; lane < lanes; lane++) {
    size_t at = (size_t)lane * element_bytes;
    if (lane < count) memcpy((char *)to + at, (const char *)from + at, element_bytes);
  }
  return to;
}

PIT_INDEX_FUNCTION void *pit_load_span(void *vector, const void *data, size_t element_bytes,
                                       pit_row_span span) {
  return pit_copy_lanes(vector, pit_locate_bytes(data, element_bytes, span.place), span.readable,
                        element_bytes);
}

PIT_INDEX_FUNCTION void pit_store_span(void *data, const void *vector, size_t element_bytes,
                                       pit_row_span span) {
  pit_copy_lanes(pit_locate_bytes(data, element_bytes, span.place), vector, span.writable,
                 element_bytes);
}

#define PIT_VECTOR_TYPE(view) __typeof__((void)0, (view).traits->vector)
#define PIT_LOAD_SPAN(view, span)                                                                  \
  (*(const PIT_VECTOR_TYPE(view) *)pit_load_span(&(PIT_VECTOR_TYPE(view)){0}, (view).data,         \
                                                 sizeof *(view).data, span))
/* The unevaluated assignment refuses a const view; the conditional, a vector of another type. */
#define PIT_STORE_SPAN(view, value, span)                                                          \
  ((void)sizeof(char[sizeof((view).data[0] = (view).data[1])]),                                    \
   pit_store_span((view).data, (1 ? (value) : (view).traits->vector).lane, sizeof *(view).data,    \
                  span))
#endif

#endif
