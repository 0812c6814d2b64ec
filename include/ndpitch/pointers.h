/** @file
 *  Pointer tables: typed views of arrays that already exist, each with its own shape and pitch.
 *  A kernel reads `PIT_AT(views[i], y, x)`. A table borrows the memory of its arrays.
 *  Every entry gets the checks of `PIT_BIND`, and a failure changes nothing. */
#ifndef NDPITCH_POINTERS_H
#define NDPITCH_POINTERS_H

#include <ndpitch/index.h>

/** `PIT_POINTER_TABLE(&table, &views, space, arrays, count, stream)` allocates a table of any size,
 *  usable in the order of `stream`. `table` is a `pit_array` that owns it until `pit_free`, and
 *  `views`, such as a `const pit_f32_2d *`, is set to its first entry. */
#define PIT_POINTER_TABLE(table, views, space, arrays, count, stream)                              \
  pit_pointer_table(table, views, PIT_BINDER(**(views)), space, arrays, count, stream)

/** A struct type for up to `capacity` views, to pass by value or to `PIT_PUBLISH` in constant
 *  memory: `typedef PIT_SMALL_TABLE(pit_f32_2d, 16) images;`. Its entries are `at[0]` to
 *  `at[count - 1]`. */
#define PIT_SMALL_TABLE(view_type, capacity)                                                       \
  struct {                                                                                         \
    pit_i64 count;                                                                                 \
    view_type at[capacity];                                                                        \
  }

/** `PIT_BIND_TABLE(&table, arrays, count)` fills a `PIT_SMALL_TABLE`, and zeroes its spare room. */
#define PIT_BIND_TABLE(table, arrays, length)                                                      \
  pit_bind_table(&(table)->count, (table)->at,                                                     \
                 (int64_t)(sizeof((table)->at) / sizeof((table)->at[0])),                          \
                 PIT_BINDER((table)->at[0]), arrays, length)

/* `PIT_BIND` for one type of view, as a value. */
typedef pit_status pit_bind_function(void *view, pit_dtype dtype, int alignment_bytes,
                                     int is_mutable, const pit_array *array);
typedef struct {
  pit_bind_function *bind;
  pit_dtype dtype;
  int alignment_bytes, is_mutable;
  size_t view_bytes;
} pit_binder;

#define PIT_BINDER_FIELDS(view)                                                                    \
  PIT_DTYPE_OF_VIEW(view), (int)sizeof((view).traits->alignment), PIT_IS_MUTABLE((view).data),     \
      sizeof(view)
#ifdef __cplusplus
template <typename Layout>
static pit_status pit_bind_as(void *view, pit_dtype dtype, int alignment_bytes, int is_mutable,
                              const pit_array *array) {
  return pit_bind_layout(static_cast<Layout *>(nullptr), view, dtype, alignment_bytes, is_mutable,
                         array);
}
#define PIT_BINDER(view) (pit_binder{pit_bind_as<decltype((view).layout)>, PIT_BINDER_FIELDS(view)})
#else
#define PIT_BINDER(view) ((pit_binder){PIT_BIND_FUNCTION((view).layout), PIT_BINDER_FIELDS(view)})
#endif

PIT_BEGIN_C

/* Behind the macros above. `views` is the address of a pointer. */
PIT_API pit_status pit_pointer_table(pit_array *table, void *views, pit_binder binder,
                                     pit_space space, const pit_array *arrays, int64_t count,
                                     pit_stream stream);
PIT_API pit_status pit_bind_table(int64_t *length, void *views, int64_t capacity, pit_binder binder,
                                  const pit_array *arrays, int64_t count);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_pointer_table,
               (pit_array * table, void *views, pit_binder binder, pit_space space,
                const pit_array *arrays, int64_t count, pit_stream stream),
               (table, views, binder, space, arrays, count, stream))
#define pit_pointer_table pit_pointer_table_per_thread
#endif

PIT_END_C

#endif
