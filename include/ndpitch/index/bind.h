/** @file
 *  The checked way from a `pit_array` to typed views and loops. Host code; needs the library. */
#ifndef NDPITCH_INDEX_BIND_H
#define NDPITCH_INDEX_BIND_H

#include <ndpitch/index/base.h>

#ifndef __CUDACC_RTC__
/** `PIT_BIND(&view, &array)` points a typed view at an array, after checking rank, dtype,
 *  alignment, range and the right to write. It gives a `pit_status`; on failure the view is
 *  unchanged. The view borrows the array's memory. */
#define PIT_BIND(view, array)                                                                      \
  PIT_BIND_LAYOUT(view, PIT_DTYPE_OF_VIEW(*(view)), (int)sizeof((view)->traits->alignment),        \
                  PIT_IS_MUTABLE((view)->data), array)

/** The dtype that a view binds to, as a constant. */
#define PIT_DTYPE_OF_VIEW(view)                                                                    \
  (PIT_OPAQUE(sizeof *(view).data) - PIT_KIND_OPAQUE + (pit_dtype)sizeof((view).traits->kind))

/* What the type of a view demands of an array. */
typedef struct {
  int32_t rank;
  pit_dtype dtype;
  int32_t alignment_bytes;
  int32_t is_mutable;
} pit_view_type;

PIT_BEGIN_C

/* The checks behind the generated functions. They only test `view` for NULL. */

PIT_API pit_status pit_check_strided_view(void *view, pit_view_type type, const pit_array *array);

/* Sets the pitch, and in `rows[axis]` the rows that a step along each outer axis covers. */
PIT_API pit_status pit_check_pitched_view(void *view, pit_view_type type, const pit_array *array,
                                          int32_t *pitch_bytes, int32_t *rows);

/* Says why a loop could not be made. `call` is the name in the message. */
PIT_API pit_status pit_refuse_loop(const char *call, int has_out, int rank, const pit_dims *start,
                                   const pit_dims *stop);

/* The shape of `array`, with the last axis counted in vectors. */
PIT_API pit_status pit_vector_shape(const char *call, pit_dims *out, const pit_array *array);

PIT_END_C

/* Shows compilers and analysers that a path which leaves its output unset is a failure. */
static inline pit_status pit_refusal(pit_status status) {
  return status != PIT_OK ? status : PIT_ERROR_ARGUMENT;
}

#ifdef __cplusplus
template <typename Element> char (&pit_mutability(Element *))[2];
template <typename Element> char (&pit_mutability(const Element *))[1];
#define PIT_IS_MUTABLE(pointer) (sizeof(pit_mutability(pointer)) == 2)

template <typename View>
static inline pit_status pit_bind_view(View *view, pit_dtype dtype, int alignment_bytes,
                                       int is_mutable, const pit_array *array) {
  return pit_bind_layout(static_cast<decltype(view->layout) *>(nullptr), view, dtype,
                         alignment_bytes, is_mutable, array);
}
#define PIT_BIND_LAYOUT(view, ...) pit_bind_view(view, __VA_ARGS__)
#else
#define PIT_IS_MUTABLE(pointer) _Generic((pointer), const __typeof__(*(pointer)) * : 0, default : 1)
#define PIT_BIND_LAYOUT(view, ...) PIT_BIND_FUNCTION((view)->layout)(view, __VA_ARGS__)
#endif
#endif

#endif
