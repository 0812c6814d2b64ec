/** @file
 *  Ragged arrays: rows of any lengths in one block. `ndpitch/ragged_view.h` indexes them. */
#ifndef NDPITCH_RAGGED_H
#define NDPITCH_RAGGED_H

#include <ndpitch/ragged_view.h>

PIT_BEGIN_C

/** Read any field; only ndpitch's calls fill it. Its arrays are freed by `pit_ragged_free`. */
typedef struct {
  int64_t rows;
  int64_t count;        /**< The elements of all rows, without padding. */
  pit_array values;     /**< Rank 1: every row, with the padding that aligns the next. */
  pit_array offsets;    /**< `rows + 1` of `PIT_I64`: the elements before each row. Read-only. */
  pit_array starts;     /**< The same with padding, so each row's index in `values`. Read-only. */
  pit_array host_index; /**< `offsets`, then `starts` if they differ, in `PIT_HOST`. */
} pit_ragged;

/** Zero in any field selects its default. */
typedef struct {
  int64_t alignment_bytes; /**< A power of two for the start of every row. Default: no padding. */
  int32_t skip_zeroing;    /**< Leave the values as found. Default: zeroed. */
  uint64_t reserved[4];
} pit_ragged_options;

/** Allocates rows of these lengths, which may be 0, usable in the order of `stream`. `options` may
 *  be NULL. `*out` owns the memory until `pit_ragged_free`. On failure `*out` is unchanged. */
PIT_API pit_status pit_ragged_alloc(pit_ragged *out, pit_space space, pit_dtype dtype,
                                    const int64_t *lengths, int64_t rows,
                                    const pit_ragged_options *options, pit_stream stream);

/** The same from `rows + 1` offsets that start at 0 and never fall, as in a CSR matrix. */
PIT_API pit_status pit_ragged_alloc_offsets(pit_ragged *out, pit_space space, pit_dtype dtype,
                                            const int64_t *offsets, int64_t rows,
                                            const pit_ragged_options *options, pit_stream stream);

/** Frees as `pit_free` does, and zeroes `*ragged`. A zeroed one is fine. */
PIT_API pit_status pit_ragged_free(pit_ragged *ragged);

/** `*out` borrows one row, as an array of rank 1. */
PIT_API pit_status pit_ragged_row(pit_array *out, const pit_ragged *ragged, int64_t row);

/** Fills every row from its own host buffer, and the padding with zeros. `count` is the number of
 *  buffers; an empty row's may be NULL. The buffers may be reused on return. */
PIT_API pit_status pit_ragged_upload(const pit_ragged *dst, const void *const *buffers,
                                     int64_t count, pit_stream stream);

/** The way back, into buffers that do not overlap each other. They are complete on return. */
PIT_API pit_status pit_ragged_download(void *const *buffers, int64_t count, const pit_ragged *src,
                                       pit_stream stream);

/** `PIT_BIND_RAGGED(&view, &ragged)` points a typed view, such as a `pit_f32_ragged`, at a ragged
 *  array, with the checks of `PIT_BIND`. */
#define PIT_BIND_RAGGED(view, ragged)                                                              \
  pit_ragged_bind(((void)sizeof((view)->layout.starts), view), PIT_DTYPE_OF_VIEW(*(view)),         \
                  (int)sizeof((view)->traits->alignment), PIT_IS_MUTABLE((view)->data), ragged)
PIT_API pit_status pit_ragged_bind(void *view, pit_dtype dtype, int alignment_bytes, int is_mutable,
                                   const pit_ragged *ragged);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_ragged_alloc,
               (pit_ragged * out, pit_space space, pit_dtype dtype, const int64_t *lengths,
                int64_t rows, const pit_ragged_options *options, pit_stream stream),
               (out, space, dtype, lengths, rows, options, stream))
PIT_PER_THREAD(pit_ragged_alloc_offsets,
               (pit_ragged * out, pit_space space, pit_dtype dtype, const int64_t *offsets,
                int64_t rows, const pit_ragged_options *options, pit_stream stream),
               (out, space, dtype, offsets, rows, options, stream))
PIT_PER_THREAD(pit_ragged_upload,
               (const pit_ragged *dst, const void *const *buffers, int64_t count,
                pit_stream stream),
               (dst, buffers, count, stream))
PIT_PER_THREAD(pit_ragged_download,
               (void *const *buffers, int64_t count, const pit_ragged *src, pit_stream stream),
               (buffers, count, src, stream))
#define pit_ragged_alloc pit_ragged_alloc_per_thread
#define pit_ragged_alloc_offsets pit_ragged_alloc_offsets_per_thread
#define pit_ragged_upload pit_ragged_upload_per_thread
#define pit_ragged_download pit_ragged_download_per_thread
#endif

PIT_END_C

#endif
