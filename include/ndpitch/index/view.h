/** @file
 *  Typed views: small structs that kernels take by value. A view is `data`, which points to element
 *  (0, ..., 0), and a `layout`. The macros here may evaluate the view more than once. */
#ifndef NDPITCH_INDEX_VIEW_H
#define NDPITCH_INDEX_VIEW_H

#include <ndpitch/index/bounds.h>

/** The element at one index for each axis, as an lvalue. Each index is evaluated once. */
#define PIT_AT(view, ...) (*PIT_BY_RANK(PIT_VIEW_ADDRESS, view, __VA_ARGS__))

/** The number of axes, as a constant. */
#define PIT_RANK(view) ((int)(sizeof((view).layout.extent) / sizeof((view).layout.extent[0])))

/** The extent of an axis, without its halo. */
#define PIT_EXTENT(view, axis) ((view).layout.extent[axis])

/* Tells the loops that follow whether a view was restricted. Unlike a variable, a typedef can be
 * declared again in one block. */
#ifdef __CUDA_ARCH__
typedef char pit_restrict_note[1];
#define PIT_NOTE_RESTRICT [[maybe_unused]] typedef char pit_restrict_note[2];
#define PIT_IS_RESTRICTED (sizeof(pit_restrict_note) == 2)
#else
#define PIT_NOTE_RESTRICT
#endif

/** Promises that, until the end of the block, whatever is written and also reached through `view`
 *  is reached only through it. Kernels then load ahead and keep neighbours in registers. */
#define PIT_RESTRICT(view) PIT_RESTRICT_AS(view, PIT_JOIN(pit_restricted_, PIT_SERIAL))
#define PIT_RESTRICT_AS(view, pointer)                                                             \
  PIT_NOTE_RESTRICT PIT_TYPE_OF((view).data) __restrict__ pointer = (view).data;                   \
  (view).data = pointer

/** `PIT_BIND_RAW(&view, pointer, pitch_bytes, extents...)` makes a pitched view of rows that are
 *  `pitch_bytes` apart. It needs no library. It stops the kernel or the program unless the pitch,
 *  each extent and the number of rows are below 2^31; at rank 1 there is no limit. */
#define PIT_BIND_RAW(view, pointer, pitch_bytes, ...)                                              \
  ((void)((view)->data = (pointer), (view)->traits = 0,                                            \
          (view)->layout = PIT_JOIN(pit_pitched_layout,                                            \
                                    PIT_ARGUMENT_COUNT(__VA_ARGS__))(pitch_bytes, __VA_ARGS__)))

/* `sizes` is the OR of a raw view's extents and of its numbers of rows. */
PIT_INDEX_FUNCTION void pit_check_raw_view(pit_i64 pitch_bytes, pit_u64 sizes) {
  if (pitch_bytes != (pit_i32)pitch_bytes || sizes > PIT_INT32_MAX)
    PIT_FAIL_ASSERTION("a pitch, extents and rows below 2^31 in PIT_BIND_RAW", __FILE__, __LINE__);
}

/* An element's offset, as elements and then bytes to add to the pointer. Neighbouring rows share
 * the first sum and the second is one multiply-add; nvcc would reorder two sums of bytes. */
typedef struct {
  pit_i64 column, row_bytes;
} pit_place;

PIT_INDEX_FUNCTION pit_place pit_place_of(pit_i64 column, pit_i64 row_bytes) {
  pit_place place = {column, row_bytes};
  return place;
}

PIT_INDEX_FUNCTION void *pit_locate_bytes(const void *data, size_t element_bytes, pit_place place) {
  return pit_advance_bytes(data, place.row_bytes + place.column * (pit_i64)element_bytes);
}

/* Spelled out for the GPU: nvcc otherwise widens the pitch ahead of a loop, and then multiplies in
 * 64 bits, which takes five instructions in place of one. */
PIT_INDEX_FUNCTION pit_i64 pit_row_offset(pit_i32 row, pit_i32 pitch_bytes) {
#ifdef __CUDA_ARCH__
  long long offset_bytes;
  asm("mul.wide.s32 %0, %1, %2;" : "=l"(offset_bytes) : "r"(row), "r"(pitch_bytes));
  return offset_bytes;
#else
  return (pit_i64)row * pitch_bytes;
#endif
}

/* Expands `<macro>N(view, indices...)` for N indices, once N is known to be the view's rank. */
#define PIT_BY_RANK(macro, view, ...)                                                              \
  (PIT_REQUIRE_RANK(PIT_RANK(view) == PIT_ARGUMENT_COUNT(__VA_ARGS__)),                            \
   PIT_JOIN(macro, PIT_ARGUMENT_COUNT(__VA_ARGS__))(view, __VA_ARGS__))

#define PIT_RANK_MESSAGE "the number of indices is not the rank of the view"
#ifdef __cplusplus
template <bool matches> struct pit_rank_check { static_assert(matches, PIT_RANK_MESSAGE); };
template <typename Element> PIT_INDEX_FUNCTION Element *pit_locate(Element *data, pit_place place) {
  return pit_advance(data + place.column, place.row_bytes);
}
#define PIT_LOCATE(data, place) pit_locate(data, place)
#define PIT_REQUIRE_RANK(matches) ((void)sizeof(pit_rank_check<(matches)>))
#define PIT_PLACE_FUNCTION(view, rank) pit_layout_place
#define PIT_CONVERTS_TO(const_view)                                                                \
  PIT_HOST_DEVICE operator const_view() const { return {data, layout, traits}; }
#else
#define PIT_REQUIRE_RANK(matches)                                                                  \
  ((void)sizeof(struct {                                                                           \
    _Static_assert(matches, PIT_RANK_MESSAGE);                                                     \
    char unused;                                                                                   \
  }))
#define PIT_PLACE_FUNCTION(view, rank)                                                             \
  _Generic((view).layout, pit_pitched##rank                                                        \
           : pit_pitched##rank##_place, pit_strided##rank                                          \
           : pit_strided##rank##_place)
#define PIT_LOCATE(data, place) ((__typeof__(data))pit_locate_bytes(data, sizeof *(data), place))
#define PIT_CONVERTS_TO(const_view)
#endif

/* A view and its const twin. `traits` is always NULL: its type tells macros about the elements. */
#define PIT_DEFINE_VIEW_PAIR(name, const_name, layout_type, suffix)                                \
  typedef struct const_name##suffix {                                                              \
    const name##element *data;                                                                     \
    layout_type layout;                                                                            \
    const name##traits *traits;                                                                    \
  } const_name##suffix;                                                                            \
  typedef struct name##suffix {                                                                    \
    name##element *data;                                                                           \
    layout_type layout;                                                                            \
    const name##traits *traits;                                                                    \
    PIT_CONVERTS_TO(const_name##suffix)                                                            \
  } name##suffix

#endif
