/** @file
 *  The fields of a record table, for kernels and plain C. The layout is part of a view's type, so
 *  one source serves every layout at no cost. Compiles as C11, as C++17, with nvcc and with NVRTC.
 */
#ifndef NDPITCH_RECORD_VIEW_H
#define NDPITCH_RECORD_VIEW_H

#include <ndpitch/index/bounds.h>

/** How a table is stored. Records form tiles, and a tile holds each field of its records together.
 */
typedef pit_i32 pit_record_layout;
#define PIT_SOA 0 /**< One tile: an array for each field. */
#define PIT_AOS 1 /**< Tiles of one record: an array of structs. */
/** Tiles of `tile_records`, a power of two up to `PIT_MAX_TILE_RECORDS`. */
#define PIT_AOSOA(tile_records) (tile_records)
/** The most records in a tile. */
#define PIT_MAX_TILE_RECORDS 65536

/** Defines the view `name` of tables of `type`, which may be const, in a constant `layout`. Kernels
 *  take it by value. Its `count` is the number of records; leave the rest to `PIT_FIELD`. */
#define PIT_DEFINE_RECORD_VIEW(name, type, layout)                                                 \
  typedef struct name##_traits {                                                                   \
    char layout_plus_one[(layout) + 1];                                                            \
  } name##_traits;                                                                                 \
  typedef struct name {                                                                            \
    type *block;                                                                                   \
    pit_i64 count, capacity;                                                                       \
    const name##_traits *traits;                                                                   \
  } name

/** The layout that a view binds to, as a constant. */
#define PIT_LAYOUT_OF(view) ((pit_record_layout)sizeof((view).traits->layout_plus_one) - 1)

/** A member of record `number`, as an lvalue. `number` is evaluated once, the view repeatedly.
 *  Parts of a member go after the macro: `PIT_FIELD(bodies, position, i).x`. */
#define PIT_FIELD(view, member, number)                                                            \
  (*PIT_ADVANCE(&(view).block->member,                                                             \
                pit_field_shift(                                                                   \
                    PIT_RECORD_NUMBER(view, number), PIT_LAYOUT_OF(view), (view).capacity,         \
                    (pit_i64)sizeof *(view).block,                                                 \
                    (const char *)&(view).block->member - (const char *)(view).block,              \
                    (pit_i64)(sizeof((view).block->member) + PIT_REQUIRE_PLAIN_MEMBER(member)))))

/* Is 0. Fails to compile for `position.x` or `axes[1]`, which have no place of their own. */
#define PIT_REQUIRE_PLAIN_MEMBER(member) (0 * sizeof(void (*)(char pit_##member##_is_a_name)))

#ifdef PIT_BOUNDS_CHECK
#define PIT_RECORD_NUMBER(view, number)                                                            \
  pit_checked_index(PIT_WIDEN(number), 0, (view).count, 0, __FILE__, __LINE__)
#else
#define PIT_RECORD_NUMBER(view, number) PIT_WIDEN(number)
#endif

/* From where a field would be in a struct at the start of the block, to where it is. */
PIT_INDEX_FUNCTION pit_i64 pit_field_shift(pit_i64 number, pit_record_layout layout,
                                           pit_i64 capacity, pit_i64 record_bytes,
                                           pit_i64 offset_bytes, pit_i64 field_bytes) {
  if (layout == PIT_SOA) return offset_bytes * (capacity - 1) + number * field_bytes;
  pit_i64 in_tile = number & (layout - 1);
  return (number - in_tile) * record_bytes + offset_bytes * (layout - 1) + in_tile * field_bytes;
}

#ifndef __CUDACC_RTC__
/** Points a view at a `pit_records`, after checking the layout and the size of a record. Gives a
 *  `pit_status`; on failure the view is unchanged. The view borrows the table's memory. */
#define PIT_BIND_RECORDS(view, table)                                                              \
  pit_records_bind(view, PIT_LAYOUT_OF(*(view)), (int64_t)sizeof *(view)->block, table)

PIT_BEGIN_C
struct pit_records;
PIT_API pit_status pit_records_bind(void *view, pit_record_layout layout, int64_t record_bytes,
                                    const struct pit_records *table);
PIT_END_C
#endif

#endif
