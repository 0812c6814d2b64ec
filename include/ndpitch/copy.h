/** @file
 *  Moving elements between any two layouts, in any two spaces.
 *
 *  Operations take effect in the order of their stream. On return a `PIT_HOST` source may be reused
 *  and a `PIT_HOST` destination is complete. Work on `PIT_HOST` memory alone ignores the stream.
 *  A refused call changes nothing. */
#ifndef NDPITCH_COPY_H
#define NDPITCH_COPY_H

#include <ndpitch/types.h>

PIT_BEGIN_C

/** Copies between arrays of equal shape, converting if their dtypes differ. Overlap is treated as
 *  if `src` were read first. Nothing but the elements of `dst` is written: no halo, no padding. */
PIT_API pit_status pit_copy(const pit_array *dst, const pit_array *src, pit_stream stream);

/** The result of `count` copies in order. Independent ones share launches and transfers. */
PIT_API pit_status pit_copy_many(const pit_array *dst, const pit_array *src, int64_t count,
                                 pit_stream stream);

/** Sets every element to `*value`, a `value_dtype` in host memory that is read before returning. */
PIT_API pit_status pit_fill(const pit_array *dst, pit_dtype value_dtype, const void *value,
                            pit_stream stream);

/** Waits for the stream. Succeeds at once when there is no GPU. */
PIT_API pit_status pit_sync(pit_stream stream);

/** Says in words how `pit_copy` would run, and what holds it back. `PIT_TEXT_BYTES` are enough. */
PIT_API pit_status pit_explain_copy(char *text, size_t size_bytes, const pit_array *dst,
                                    const pit_array *src);

/** Copies that were checked and planned once, to be run many times. */
typedef struct pit_plan pit_plan;

/** Plans what `pit_copy_many` would do. `*out` borrows the arrays' memory, not their descriptors.
 */
PIT_API pit_status pit_plan_create(pit_plan **out, const pit_array *dst, const pit_array *src,
                                   int64_t count);

/** Runs a plan; several threads may at once. Refused if one of its arrays was freed. */
PIT_API pit_status pit_plan_run(const pit_plan *plan, pit_stream stream);

/** Frees a plan, even while its copies are in flight. NULL is fine. */
PIT_API void pit_plan_destroy(pit_plan *plan);

/** Sets how many threads host work may use, the caller included. 0 restores the default: the
 *  variable `NDPITCH_THREADS`, or else the processors that this process may run on. */
PIT_API pit_status pit_set_threads(int count);

/** How many threads host work may use. */
PIT_API int pit_get_threads(void);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_copy, (const pit_array *dst, const pit_array *src, pit_stream stream),
               (dst, src, stream))
PIT_PER_THREAD(pit_copy_many,
               (const pit_array *dst, const pit_array *src, int64_t count, pit_stream stream),
               (dst, src, count, stream))
PIT_PER_THREAD(pit_fill,
               (const pit_array *dst, pit_dtype value_dtype, const void *value, pit_stream stream),
               (dst, value_dtype, value, stream))
PIT_PER_THREAD(pit_sync, (pit_stream stream), (stream))
PIT_PER_THREAD(pit_plan_run, (const pit_plan *plan, pit_stream stream), (plan, stream))
#define pit_copy pit_copy_per_thread
#define pit_copy_many pit_copy_many_per_thread
#define pit_fill pit_fill_per_thread
#define pit_sync pit_sync_per_thread
#define pit_plan_run pit_plan_run_per_thread
#endif

PIT_END_C

#endif
