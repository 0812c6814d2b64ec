/** @file
 *  Time levels: arrays of one shape that trade places after each step, so that no data moves. */
#ifndef NDPITCH_LEVELS_H
#define NDPITCH_LEVELS_H

#include <ndpitch/memory.h>
#include <ndpitch/pointers.h>

/** The most time levels in a `pit_levels`. */
#define PIT_MAX_LEVELS 8

/** A step writes level `PIT_NEXT` and reads the others. Each level is a step older than the last.
 */
enum { PIT_NEXT = 0, PIT_NOW = 1, PIT_BEFORE = 2 };

/** Read any field; only ndpitch's calls fill it. Its arrays are freed by `pit_levels_free`. */
typedef struct {
  int32_t count;
  pit_array level[PIT_MAX_LEVELS];
  pit_array table, turned_table; /**< Zeroed until `PIT_LEVELS_TABLE`. */
  void *data[PIT_MAX_LEVELS];    /**< What `PIT_LEVELS_TABLE` took from `level`. */
} pit_levels;

/** Enqueues one step on `stream`, which need not be the one that `pit_levels_replay` was given. */
typedef pit_status pit_step_function(void *context, const pit_levels *levels, pit_stream stream);

/** `PIT_LEVELS_TABLE(&views, &levels, stream)` sets `views`, such as a `const pit_f32_2d *`, to a
 *  table of the levels in their own space, which every swap then turns in its stream's order. So a
 *  graph may hold any number of swaps. The table belongs to `levels`, which can have one. The host
 *  cannot follow a graph's swaps, so the arrays in `level` lose their `data` and are refused from
 *  then on: use `pit_levels_find`. */
#define PIT_LEVELS_TABLE(views, levels, stream)                                                    \
  pit_levels_table(views, PIT_BINDER(**(views)), levels, stream)

PIT_BEGIN_C

/** Allocates 2 to `PIT_MAX_LEVELS` arrays as `pit_alloc` does. On failure `*out` is unchanged. */
PIT_API pit_status pit_levels_alloc(pit_levels *out, int count, pit_space space, pit_dtype dtype,
                                    pit_dims shape, const pit_alloc_options *options);

/** Frees as `pit_free` does, and zeroes `*levels`. A zeroed one is fine. */
PIT_API pit_status pit_levels_free(pit_levels *levels);

/** Ends a step: `PIT_NEXT` becomes `PIT_NOW`, and so on, and the oldest becomes `PIT_NEXT`. Without
 *  a table it enqueues nothing, so it is refused while `stream` is being captured. */
PIT_API pit_status pit_levels_swap(pit_levels *levels, pit_stream stream);

/** Takes `steps` steps, each followed by a swap. On a GPU it captures some whole cycles into a
 *  graph and replays that, so `step` is called fewer times. But if `step` changes the
 *  `context_bytes` at `context`, as by advancing a time, that change is undone and it is called for
 *  every step. It must keep no other changing state on the host. After a failure the levels are
 *  those of the steps that were enqueued.
 *  A graph of your own can capture a multiple of `count` steps, or any number with a table. */
PIT_API pit_status pit_levels_replay(pit_levels *levels, pit_step_function *step, void *context,
                                     size_t context_bytes, int64_t steps, pit_stream stream);

/** Waits for the stream, and gives a view of the level that then has this age, such as `PIT_NOW`.
 */
PIT_API pit_status pit_levels_find(pit_array *out, const pit_levels *levels, int age,
                                   pit_stream stream);

/* Behind PIT_LEVELS_TABLE. */
PIT_API pit_status pit_levels_table(void *views, pit_binder binder, pit_levels *levels,
                                    pit_stream stream);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_levels_swap, (pit_levels * levels, pit_stream stream), (levels, stream))
PIT_PER_THREAD(pit_levels_replay,
               (pit_levels * levels, pit_step_function *step, void *context, size_t context_bytes,
                int64_t steps, pit_stream stream),
               (levels, step, context, context_bytes, steps, stream))
PIT_PER_THREAD(pit_levels_find,
               (pit_array * out, const pit_levels *levels, int age, pit_stream stream),
               (out, levels, age, stream))
PIT_PER_THREAD(pit_levels_table,
               (void *views, pit_binder binder, pit_levels *levels, pit_stream stream),
               (views, binder, levels, stream))
#define pit_levels_swap pit_levels_swap_per_thread
#define pit_levels_replay pit_levels_replay_per_thread
#define pit_levels_find pit_levels_find_per_thread
#define pit_levels_table pit_levels_table_per_thread
#endif

PIT_END_C

#endif
