/** @file
 *  Making arrays: allocating them, or wrapping memory that already exists. */
#ifndef NDPITCH_MEMORY_H
#define NDPITCH_MEMORY_H

#include <ndpitch/types.h>

PIT_BEGIN_C

/** How rows are padded. */
typedef int32_t pit_pitch_rule;
enum {
  PIT_PITCH_AUTO = 0, /**< Aligned rows, padded by about an eighth at most. */
  PIT_PITCH_DRIVER =
      1,              /**< What `cudaMallocPitch` gives, whatever it wastes; 64 bytes on a host. */
  PIT_PITCH_DENSE = 2 /**< No padding. */
};

/** The application's own allocator. The struct is copied; `context` must outlive its arrays. */
typedef struct {
  /** Returns `size_bytes` in `space`, aligned to `alignment_bytes` and usable on `stream`, or NULL.
   *  The array's device is current. */
  void *(*allocate)(void *context, pit_space space, int64_t size_bytes, int64_t alignment_bytes,
                    pit_stream stream);
  /** Takes back what `allocate` gave. Work queued on `stream` may still use it. */
  void (*release)(void *context, pit_space space, void *memory, int64_t size_bytes,
                  pit_stream stream);
  void *context;
} pit_allocator;

/** Options of an allocation. Zero in any field selects its default. */
typedef struct {
  pit_dims halo;        /**< Ghost cells on each side of each axis. Default: none. */
  pit_dims order;       /**< Axes from slowest in memory to the one along the pitch. Default: C. */
  pit_pitch_rule pitch; /**< Default: `PIT_PITCH_AUTO`. */
  int32_t skip_zeroing; /**< Leave the memory as found. Default: zeroed, padding too. */
  int64_t alignment_bytes; /**< A power of two for the start of every row. Default: by `pitch`. */
  int64_t min_pitch_bytes; /**< Default: the length of a row with its halo. */
  const pit_allocator *allocator; /**< Default: the C library's or CUDA's. */
  const char *label;      /**< A name for reports, which is copied; see `ndpitch/debug.h`. */
  int32_t poison_padding; /**< Poison the padding, and have `pit_free` report a write to it. */
  uint32_t reserved[9];   /**< Zero. */
} pit_alloc_options;

/** Where the elements of an array would lie in a block of memory. */
typedef struct {
  pit_array array;         /**< Complete but for `data`. */
  int64_t size_bytes;      /**< Of the block. */
  int64_t alignment_bytes; /**< Of the block, and of element 0 of every row. */
  int64_t offset_bytes;    /**< From the start of the block to element (0, ..., 0). */
  int64_t pitch_bytes;
} pit_layout;

/** Allocates an array; device memory comes from the current device. `options` may be NULL.
 *  `*out` owns the memory until `pit_free`. On failure `*out` is unchanged. */
PIT_API pit_status pit_alloc(pit_array *out, pit_space space, pit_dtype dtype, pit_dims shape,
                             const pit_alloc_options *options);

/** Waits for the GPU's work, frees the memory and zeroes `*array`. A zeroed array is fine.
 *  A view, or a copy of a descriptor that was already freed, is an error. If poisoned padding was
 *  written (`PIT_ERROR_RANGE`) or the GPU's work failed (`PIT_ERROR_CUDA`), the array is freed and
 *  that is the result. It is refused while a graph is being captured, which may use the array. */
PIT_API pit_status pit_free(pit_array *array);

/** `pit_free` for a destructor, which cannot report; `pit_last_error` stays as it is. An array that
 *  a capture keeps from being freed is freed by the next `pit_trim`, `pit_free` or `pit_discard`
 *  that waits for the GPU. */
PIT_API void pit_discard(pit_array *array);

/** As `pit_alloc` in `PIT_DEVICE`, but from a pool and in the order of `stream`, without waiting.
 */
PIT_API pit_status pit_alloc_async(pit_array *out, pit_dtype dtype, pit_dims shape,
                                   const pit_alloc_options *options, pit_stream stream);

/** Frees an array from `pit_alloc_async` once `stream` gets here, without waiting.
 *  Any other array is freed as by `pit_free`. */
PIT_API pit_status pit_free_async(pit_array *array, pit_stream stream);

/** Gives back the staging memory and the unused part of the pools, on every device. */
PIT_API pit_status pit_trim(void);

/** The layout that `pit_alloc` would choose, without allocating and without a GPU. */
PIT_API pit_status pit_layout_of(pit_layout *out, pit_space space, pit_dtype dtype, pit_dims shape,
                                 const pit_alloc_options *options);

/** `*out` borrows `block`, which has the size and alignment that `layout` states. */
PIT_API pit_status pit_wrap_layout(pit_array *out, void *block, const pit_layout *layout);

/** `*out` borrows `data`. NULL strides mean dense, C order. Any space but `PIT_HOST` is verified.
 */
PIT_API pit_status pit_wrap(pit_array *out, void *data, pit_space space, pit_dtype dtype,
                            pit_dims shape, const int64_t *stride_bytes);

/** As `pit_wrap`, but writes through `*out` and its views are refused. */
PIT_API pit_status pit_wrap_const(pit_array *out, const void *data, pit_space space,
                                  pit_dtype dtype, pit_dims shape, const int64_t *stride_bytes);

/** As `pit_wrap`, for rows `pitch_bytes` apart, with all outer axes folded into rows. */
PIT_API pit_status pit_wrap_pitched(pit_array *out, void *data, pit_space space, pit_dtype dtype,
                                    pit_dims shape, int64_t pitch_bytes);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_alloc_async,
               (pit_array * out, pit_dtype dtype, pit_dims shape, const pit_alloc_options *options,
                pit_stream stream),
               (out, dtype, shape, options, stream))
PIT_PER_THREAD(pit_free_async, (pit_array * array, pit_stream stream), (array, stream))
#define pit_alloc_async pit_alloc_async_per_thread
#define pit_free_async pit_free_async_per_thread
#endif

PIT_END_C

#endif
