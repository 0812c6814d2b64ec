/** @file
 *  Filling or draining a large array a few rows at a time, with no host copy of the whole.
 *  Here a row is one index of axis 0.
 *
 *      pit_chunks *upload;
 *      PIT_CHECK(pit_uploader_create(&upload, &bodies, 1000, NULL, stream));
 *      for (pit_host_chunk chunk; pit_chunks_next(upload, &chunk);)
 *        make_bodies(chunk.array.data, chunk.start, chunk.count);
 *      PIT_CHECK(pit_chunks_finish(upload));
 *      pit_chunks_destroy(upload);
 */
#ifndef NDPITCH_CHUNKS_H
#define NDPITCH_CHUNKS_H

#include <ndpitch/types.h>

PIT_BEGIN_C

/** An uploader or a downloader, with its ring of host memory. For one thread at a time. */
typedef struct pit_chunks pit_chunks;

/** Rows that are lent to the caller until the next call on their `pit_chunks`. */
typedef struct {
  pit_array array; /**< `PIT_HOST`, dense, in C order. For an upload it holds stale values. */
  int64_t start;   /**< The first row's index in the large array. */
  int64_t count;   /**< The rows. Only the last chunk may have fewer than were asked for. */
} pit_host_chunk;

/** Zero in any field selects its default. */
typedef struct {
  pit_dtype dtype;     /**< Of the chunks; converted as by `pit_copy`. Default: the array's. */
  int64_t batch_bytes; /**< Chunks travel together up to this size. Default: 1 MiB. */
  uint64_t reserved[4];
} pit_chunks_options;

/** Prepares to write `dst`, any view in any space, in the order of `stream`. `*out` borrows its
 *  memory, not its descriptor. `options` may be NULL. */
PIT_API pit_status pit_uploader_create(pit_chunks **out, const pit_array *dst, int64_t chunk_rows,
                                       const pit_chunks_options *options, pit_stream stream);

/** The same for reading `src`. It reads ahead, so `src` must not change during a pass. */
PIT_API pit_status pit_downloader_create(pit_chunks **out, const pit_array *src, int64_t chunk_rows,
                                         const pit_chunks_options *options, pit_stream stream);

/** Takes back the previous chunk and lends the next one, to be filled or read. Gives 0, with
 *  `*chunk` zeroed, after the last chunk or a failure; `pit_chunks_finish` tells which. */
PIT_API int pit_chunks_next(pit_chunks *chunks, pit_host_chunk *chunk);

/** Ends a pass, reports its first failure, and starts again at row 0. An upload is then queued on
 *  the stream in full. A download may end early. An upload that ends before its last chunk was lent
 *  is an error: only the chunks that `pit_chunks_next` took back are written. */
PIT_API __attribute__((warn_unused_result)) pit_status pit_chunks_finish(pit_chunks *chunks);

/** Frees the ring, after waiting for the GPU. Abandons an unfinished pass. NULL is fine. */
PIT_API void pit_chunks_destroy(pit_chunks *chunks);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_uploader_create,
               (pit_chunks * *out, const pit_array *dst, int64_t chunk_rows,
                const pit_chunks_options *options, pit_stream stream),
               (out, dst, chunk_rows, options, stream))
PIT_PER_THREAD(pit_downloader_create,
               (pit_chunks * *out, const pit_array *src, int64_t chunk_rows,
                const pit_chunks_options *options, pit_stream stream),
               (out, src, chunk_rows, options, stream))
#define pit_uploader_create pit_uploader_create_per_thread
#define pit_downloader_create pit_downloader_create_per_thread
#endif

PIT_END_C

#endif
