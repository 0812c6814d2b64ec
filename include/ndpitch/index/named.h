/** @file
 *  What the headers of `ndpitch-gen --axes` are made of. Applications use only those. */
#ifndef NDPITCH_INDEX_NAMED_H
#define NDPITCH_INDEX_NAMED_H

#include <ndpitch/index.h>

/* `name_view` and `name_const_view`: pitched views whose axes are in memory order. `prefix` is
 * `name_`, since the name alone may be a macro, as `unix` is. */
#define PIT_DEFINE_NAMED_VIEWS(prefix, type, layout_type)                                          \
  PIT_DEFINE_NAMED_VIEWS_OF(prefix, type, PIT_KIND_OF(prefix##element), layout_type)
#define PIT_DEFINE_NAMED_VIEWS_OF(prefix, type, kind, layout_type)                                 \
  PIT_DEFINE_TRAITS(prefix, type, kind);                                                           \
  PIT_DEFINE_VIEW_PAIR(prefix, prefix##const_, layout_type, view)

/* Does not compile for the view of another array, whose axes may be in another order. */
#define PIT_REQUIRE_NAMED(view, traits_type)                                                       \
  ((void)sizeof(char[sizeof((view).traits - (const traits_type *)(view).traits)]))

#define PIT_NAMED_AT(traits_type, view, ...)                                                       \
  (*(PIT_REQUIRE_NAMED(view, traits_type), &PIT_AT(view, __VA_ARGS__)))

#define PIT_NAMED_EXTENT(traits_type, view, place)                                                 \
  (PIT_REQUIRE_NAMED(view, traits_type), PIT_EXTENT(view, place))

/* An index from 0, for the axis at `place` in memory order. A fault is told in the user's terms. */
#ifdef PIT_BOUNDS_CHECK
PIT_INDEX_FUNCTION pit_i64 pit_checked_named_index(pit_i64 index, const char *axis, pit_i64 lower,
                                                   pit_i64 extent, pit_i64 halo, const char *file,
                                                   int line) {
  if (index < lower - halo || index >= lower + extent + halo)
    PIT_STOP("%s:%d: axis %s: index %lld is outside [%lld, %lld)\n", file, line, axis,
             (long long)index, (long long)(lower - halo), (long long)(lower + extent + halo));
  return index - lower;
}
#define PIT_NAMED_INDEX(view, place, axis, lower, index)                                           \
  pit_checked_named_index(PIT_WIDEN(index), axis, lower, (view).layout.extent[place],              \
                          (view).layout.halo[place], __FILE__, __LINE__)
#else
#define PIT_NAMED_INDEX(view, place, axis, lower, index) (PIT_WIDEN(index) - (lower))
#endif

#ifndef __CUDACC_RTC__
typedef struct {
  const char *name;
  int64_t extent; /* 0 where it is chosen at run time. */
  int64_t lower, halo;
  int32_t place;      /* In memory order; the last lies along the pitch. */
  int32_t loop_place; /* The same among the axes of the loop; -1 for any other. */
} pit_named_axis;

/* One table of the TOML file. The axes are in the user's order, as are those of its arrays. */
typedef struct {
  int32_t rank;
  pit_named_axis axes[PIT_MAX_RANK];
} pit_named_axes;

PIT_BEGIN_C

/* In each, `call` is the name in a message. */

PIT_API pit_status pit_named_alloc(const char *call, const pit_named_axes *axes, pit_array *out,
                                   pit_space space, pit_dtype dtype, const int64_t *extents);

/* Checks an array against its table, and gives it with its axes in memory order. */
PIT_API pit_status pit_named_arrange(const char *call, const pit_named_axes *axes, pit_array *out,
                                     const pit_array *array);

/* The box of the loop's axes in an array, in memory order and from the lower bounds. */
PIT_API pit_status pit_named_box(const char *call, const pit_named_axes *axes, pit_dims *start,
                                 pit_dims *stop, const pit_array *array);

PIT_END_C
#endif

#endif
