/** @file
 *  Ragged arrays in kernels and plain C. Header-only, and compiles with NVRTC too.
 *  The macros may evaluate the view more than once, and evaluate each index once. */
#ifndef NDPITCH_RAGGED_VIEW_H
#define NDPITCH_RAGGED_VIEW_H

#include <ndpitch/index.h>

/** The layout of `pit_f32_ragged` and the like; see `pit_ragged`. */
typedef struct {
  const pit_i64 *offsets, *starts;
  pit_i64 rows, count;
} pit_ragged_layout;

/** The number of rows. */
#define PIT_RAGGED_ROWS(view) ((view).layout.rows)

/** The number of elements in all rows. Flat indices run below it and skip any padding. */
#define PIT_RAGGED_COUNT(view) ((view).layout.count)

/** The number of elements in a row. */
#define PIT_RAGGED_LENGTH(view, row)                                                               \
  pit_ragged_length((view).layout, PIT_RAGGED_ROW_INDEX(view, row))

/** The flat index of a row's first element. */
#define PIT_RAGGED_OFFSET(view, row) ((view).layout.offsets[PIT_RAGGED_ROW_INDEX(view, row)])

/** A pointer to a row's first element. */
#define PIT_RAGGED_ROW(view, row)                                                                  \
  ((view).data + (view).layout.starts[PIT_RAGGED_ROW_INDEX(view, row)])

/** An element of a row, as an lvalue. */
#define PIT_RAGGED_AT(view, row, index)                                                            \
  ((view).data[pit_ragged_place((view).layout, PIT_RAGGED_ROW_INDEX(view, row), PIT_WIDEN(index),  \
                                __FILE__, __LINE__)])

/** The row that holds a flat index, by bisection. Never an empty row. */
#define PIT_RAGGED_ROW_OF(view, flat)                                                              \
  pit_ragged_search((view).layout.offsets, (view).layout.rows,                                     \
                    pit_ragged_index(PIT_WIDEN(flat), 0, (view).layout.count, __FILE__, __LINE__))

/** After `PIT_DEFINE_VIEWS(name, type);`, defines `pit_name_ragged` and `pit_const_name_ragged`. */
#define PIT_DEFINE_RAGGED(name)                                                                    \
  PIT_DEFINE_VIEW_PAIR(pit_##name##_, pit_const_##name##_, pit_ragged_layout, ragged)

#define PIT_RAGGED_ROW_INDEX(view, row)                                                            \
  pit_ragged_index(PIT_WIDEN(row), 0, (view).layout.rows, __FILE__, __LINE__)

PIT_INDEX_FUNCTION pit_i64 pit_ragged_index(pit_i64 index, int axis, pit_i64 extent,
                                            const char *file, int line) {
#ifdef PIT_BOUNDS_CHECK
  return pit_checked_index(index, axis, extent, 0, file, line);
#else
  (void)axis, (void)extent, (void)file, (void)line;
  return index;
#endif
}

PIT_INDEX_FUNCTION pit_i64 pit_ragged_length(pit_ragged_layout layout, pit_i64 row) {
  return layout.offsets[row + 1] - layout.offsets[row];
}

PIT_INDEX_FUNCTION pit_i64 pit_ragged_place(pit_ragged_layout layout, pit_i64 row, pit_i64 index,
                                            const char *file, int line) {
  return layout.starts[row] +
         pit_ragged_index(index, 1, pit_ragged_length(layout, row), file, line);
}

/* The last of `rows` rising offsets that is at most `flat`. All threads take equally many steps. */
PIT_INDEX_FUNCTION pit_i64 pit_ragged_search(const pit_i64 *offsets, pit_i64 rows, pit_i64 flat) {
  pit_i64 row = 0;
  for (pit_i64 left = rows; left > 1; left -= left >> 1)
    if (offsets[row + (left >> 1)] <= flat) row += left >> 1;
  return row;
}

PIT_DEFINE_RAGGED(bool);
PIT_DEFINE_RAGGED(i8);
PIT_DEFINE_RAGGED(i16);
PIT_DEFINE_RAGGED(i32);
PIT_DEFINE_RAGGED(i64);
PIT_DEFINE_RAGGED(u8);
PIT_DEFINE_RAGGED(u16);
PIT_DEFINE_RAGGED(u32);
PIT_DEFINE_RAGGED(u64);
PIT_DEFINE_RAGGED(f16);
PIT_DEFINE_RAGGED(bf16);
PIT_DEFINE_RAGGED(f32);
PIT_DEFINE_RAGGED(f64);
PIT_DEFINE_RAGGED(c64);
PIT_DEFINE_RAGGED(c128);

#endif
