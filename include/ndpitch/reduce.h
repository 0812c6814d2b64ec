/** @file
 *  Reductions over any axes of any view. They read no halo and no padding.
 *
 *  `dst` has rank 0, or the source's shape with extent 1 on each reduced axis. The result is
 *  converted to its dtype. Any array may be in any space; streams work as in copy.h, so a result
 *  in device memory needs no wait. The same call gives the same bits in every run, and a NaN
 *  gives NaN. Sums accumulate in f64; if all the arrays hold integers, they are exact before that
 *  conversion. */
#ifndef NDPITCH_REDUCE_H
#define NDPITCH_REDUCE_H

#include <ndpitch/types.h>

PIT_BEGIN_C

/** What `pit_reduce` computes. */
typedef int32_t pit_reduction;
enum {
  PIT_SUM = 0,        /**< 0 of no elements. */
  PIT_MIN = 1,        /**< Refused for no elements, and for complex ones. */
  PIT_MAX = 2,        /**< Likewise. */
  PIT_MAX_ABS = 3,    /**< The largest |x|; 0 of no elements. */
  PIT_SUM_SQUARES = 4 /**< The sum of |x|^2. */
};

/** Reduces `src` into `dst`, whose shape chooses the axes. */
PIT_API pit_status pit_reduce(const pit_array *dst, const pit_array *src, pit_reduction reduction,
                              pit_stream stream);

/** The sum of `a * b`, with a complex `a` conjugated. They have one shape, and are both real or
 *  both complex. */
PIT_API pit_status pit_dot(const pit_array *dst, const pit_array *a, const pit_array *b,
                           pit_stream stream);

/** The largest |a - b|, for arrays as in `pit_dot`; 0 of no elements. */
PIT_API pit_status pit_max_difference(const pit_array *dst, const pit_array *a, const pit_array *b,
                                      pit_stream stream);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_reduce,
               (const pit_array *dst, const pit_array *src, pit_reduction reduction,
                pit_stream stream),
               (dst, src, reduction, stream))
PIT_PER_THREAD(pit_dot,
               (const pit_array *dst, const pit_array *a, const pit_array *b, pit_stream stream),
               (dst, a, b, stream))
PIT_PER_THREAD(pit_max_difference,
               (const pit_array *dst, const pit_array *a, const pit_array *b, pit_stream stream),
               (dst, a, b, stream))
#define pit_reduce pit_reduce_per_thread
#define pit_dot pit_dot_per_thread
#define pit_max_difference pit_max_difference_per_thread
#endif

PIT_END_C

#endif
