/** @file
 *  The vocabulary of ndpitch: statuses, element types, memory spaces and the array descriptor. */
#ifndef NDPITCH_TYPES_H
#define NDPITCH_TYPES_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__GNUC__)
#define PIT_API __attribute__((visibility("default")))
#else
#define PIT_API
#endif

#ifdef __cplusplus
#define PIT_BEGIN_C extern "C" {
#define PIT_END_C }
#else
/** Opens declarations that have C linkage in C++ too. */
#define PIT_BEGIN_C
/** Closes them. */
#define PIT_END_C
#endif

/** The highest rank of a descriptor, whichever ranks were generated for kernels. */
#define PIT_MAX_RANK 16

/** The largest element that `PIT_OPAQUE` describes. */
#define PIT_MAX_ELEMENT_BYTES (1 << 22)

/** One number for each axis, outermost first: a shape, an index, halo widths or an axis order. */
typedef struct {
  int32_t rank;
  int64_t at[PIT_MAX_RANK];
} pit_dims;

#ifdef __cplusplus
template <typename... Numbers> constexpr pit_dims pit_dims_of(Numbers... numbers) {
  return pit_dims{static_cast<int32_t>(sizeof...(numbers)), {static_cast<int64_t>(numbers)...}};
}
#define PIT_DIMS(...) pit_dims_of(__VA_ARGS__)
#define PIT_SCALAR (pit_dims{0, {0}})
#else
/** `PIT_DIMS(4, 5, 6)` is a `pit_dims` of rank 3. Each argument is evaluated once. */
#define PIT_DIMS(...)                                                                              \
  ((pit_dims){(int32_t)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})
/** The shape of rank 0, which holds one element. */
#define PIT_SCALAR ((pit_dims){0, {0}})
#endif

/** The same type as `cudaStream_t`. `NULL` is the default stream of the calling file. */
typedef struct CUstream_st *pit_stream;

/** What a call returns. After a failure `pit_last_error` has the details. */
typedef enum {
  PIT_OK = 0,               /**< Success. */
  PIT_ERROR_ARGUMENT = 1,   /**< A null pointer, or a value that has no meaning here. */
  PIT_ERROR_SHAPE = 2,      /**< Ranks or extents that are invalid or do not match. */
  PIT_ERROR_RANGE = 3,      /**< An axis or index outside the array and its halo. */
  PIT_ERROR_DTYPE = 4,      /**< An unknown element type, or no conversion between two. */
  PIT_ERROR_LAYOUT = 5,     /**< Strides or alignment that this call cannot express. */
  PIT_ERROR_OVERFLOW = 6,   /**< A size past 64 bits or past a stated limit. */
  PIT_ERROR_OVERLAP = 7,    /**< A destination that overlaps itself. */
  PIT_ERROR_READ_ONLY = 8,  /**< A write to an array of `const` memory. */
  PIT_ERROR_OWNERSHIP = 9,  /**< Memory that was freed, or freeing a view. */
  PIT_ERROR_SPACE = 10,     /**< Memory that is not in the space claimed or needed. */
  PIT_ERROR_MEMORY = 11,    /**< An allocation failed. */
  PIT_ERROR_NO_DEVICE = 12, /**< No GPU, no driver, or a build without CUDA. */
  PIT_ERROR_CUDA = 13,      /**< CUDA reported a failure. */
  PIT_ERROR_CAPTURE = 14,   /**< The operation cannot be part of a CUDA graph. */
  PIT_ERROR_IO = 15,        /**< A file could not be read or written. */
  PIT_ERROR_FORMAT = 16,    /**< A file's contents are not what its format requires. */
  PIT_ERROR_MPI = 17        /**< MPI reported a failure, or another rank did during a step. */
} pit_status;

/** Where an array's memory is. */
typedef int32_t pit_space;
enum {
  PIT_HOST = 0,   /**< Ordinary, pageable memory. */
  PIT_PINNED = 1, /**< Page-locked host memory. */
  PIT_DEVICE = 2, /**< The memory of one GPU. */
  PIT_MANAGED = 3 /**< CUDA's unified memory. */
};

/** An element type: 256 times its size in bytes, plus its kind. */
typedef int32_t pit_dtype;
enum {
  PIT_KIND_OPAQUE = 1,   /**< Bytes that are never converted. */
  PIT_KIND_BOOL = 2,     /**< False or true. */
  PIT_KIND_SIGNED = 3,   /**< Signed integers. */
  PIT_KIND_UNSIGNED = 4, /**< Unsigned integers. */
  PIT_KIND_FLOAT = 5,    /**< IEEE floating point. */
  PIT_KIND_BFLOAT = 6,   /**< bfloat16. */
  PIT_KIND_COMPLEX = 7   /**< Pairs of IEEE numbers. */
};
enum {
  PIT_BOOL = 1 * 256 + PIT_KIND_BOOL,    /**< One byte, 0 or 1. */
  PIT_I8 = 1 * 256 + PIT_KIND_SIGNED,    /**< `int8_t`. */
  PIT_I16 = 2 * 256 + PIT_KIND_SIGNED,   /**< `int16_t`. */
  PIT_I32 = 4 * 256 + PIT_KIND_SIGNED,   /**< `int32_t`. */
  PIT_I64 = 8 * 256 + PIT_KIND_SIGNED,   /**< `int64_t`. */
  PIT_U8 = 1 * 256 + PIT_KIND_UNSIGNED,  /**< `uint8_t`. */
  PIT_U16 = 2 * 256 + PIT_KIND_UNSIGNED, /**< `uint16_t`. */
  PIT_U32 = 4 * 256 + PIT_KIND_UNSIGNED, /**< `uint32_t`. */
  PIT_U64 = 8 * 256 + PIT_KIND_UNSIGNED, /**< `uint64_t`. */
  PIT_F16 = 2 * 256 + PIT_KIND_FLOAT,    /**< IEEE half precision. */
  PIT_BF16 = 2 * 256 + PIT_KIND_BFLOAT,  /**< bfloat16: the upper half of a `float`. */
  PIT_F32 = 4 * 256 + PIT_KIND_FLOAT,    /**< `float`. */
  PIT_F64 = 8 * 256 + PIT_KIND_FLOAT,    /**< `double`. */
  PIT_C64 = 8 * 256 + PIT_KIND_COMPLEX,  /**< Two `float`s: real, then imaginary. */
  PIT_C128 = 16 * 256 + PIT_KIND_COMPLEX /**< Two `double`s. */
};

/** The type of `float3` or any struct: bytes that are moved and never converted. A size outside
 *  1 to `PIT_MAX_ELEMENT_BYTES` gives a type that every call refuses. */
#define PIT_OPAQUE(size_bytes)                                                                     \
  ((pit_dtype)((uint64_t)(size_bytes) <= PIT_MAX_ELEMENT_BYTES) * (pit_dtype)(size_bytes)*256 +    \
   PIT_KIND_OPAQUE)
/** The size of one element. */
#define PIT_DTYPE_BYTES(dtype) ((int64_t)((dtype) >> 8))
/** One of the `PIT_KIND_` constants. */
#define PIT_DTYPE_KIND(dtype) ((dtype)&255)

/** The bits of `pit_array.flags`. */
enum {
  PIT_OWNER = 1,           /**< `pit_free` takes this descriptor. */
  PIT_READ_ONLY = 2,       /**< Writes through this descriptor are refused. */
  PIT_MAY_BE_CONSTANT = 4, /**< May be `__constant__`: ndpitch writes it by CUDA's copies alone. */
  PIT_IN_TABLE = 8         /**< A time level without its `data`: see `PIT_LEVELS_TABLE`. */
};

/** An array, or a view of one. Copy it freely and read any field; only ndpitch's calls fill it. */
typedef struct {
  void *data;                         /**< Element (0, ..., 0). */
  pit_dims shape;                     /**< Without the halo. Rank 0 and extent 0 are ordinary. */
  int64_t stride_bytes[PIT_MAX_RANK]; /**< Of any sign. */
  pit_dtype dtype;
  pit_space space;
  int32_t halo[PIT_MAX_RANK]; /**< Ghost cells on each side of each axis. */
  int32_t device;             /**< The GPU that holds device or managed memory; else 0. */
  uint32_t flags;
  uint64_t allocation; /**< Names the allocation behind it; 0 for wrapped memory. */
  uint64_t reserved[4];
} pit_array;

PIT_BEGIN_C

/** The message of this thread's latest failure. Valid until its next failure. */
PIT_API const char *pit_last_error(void);

/** "f32", "opaque" and so on; "invalid" for anything that is no dtype. */
PIT_API const char *pit_dtype_name(pit_dtype dtype);

/** "host", "pinned", "device" or "managed"; else "invalid". */
PIT_API const char *pit_space_name(pit_space space);

/** The number of usable GPUs: 0 with no driver, or when built without CUDA. */
PIT_API int pit_device_count(void);

PIT_END_C

/** For applications: if `call` fails, prints file, line and message, then exits. */
#define PIT_CHECK(call)                                                                            \
  do {                                                                                             \
    if ((call) != PIT_OK) {                                                                        \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, pit_last_error());                        \
      exit(EXIT_FAILURE);                                                                          \
    }                                                                                              \
  } while (0)

/* Each file chooses what stream NULL means. In one that chose per-thread streams, every call that
 * takes a stream is renamed to a wrapper that spells NULL as cudaStreamPerThread. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define PIT_PER_THREAD(call, parameters, arguments)                                                \
  static inline pit_status call##_per_thread parameters {                                          \
    stream = stream ? stream : (pit_stream)2;                                                      \
    return call arguments;                                                                         \
  }
#endif

#endif
