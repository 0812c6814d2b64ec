/** @file
 *  NumPy's `.npy` files, to and from any view in any space, in bounded memory. */
#ifndef NDPITCH_NPY_H
#define NDPITCH_NPY_H

#include <ndpitch/types.h>

/** The longest header that is read. */
#define PIT_NPY_MAX_HEADER_BYTES (1 << 20)

/** The most fields in a header, with those of nested records and the gaps between them. */
#define PIT_NPY_MAX_FIELDS 65536

/** The deepest nesting of records. */
#define PIT_NPY_MAX_NESTING 32

/** The room for a field's name, with its terminating zero. */
#define PIT_NPY_NAME_BYTES 256

PIT_BEGIN_C

/** What a file holds. */
typedef struct {
  pit_dims shape;
  pit_dtype dtype;       /**< As loaded: long doubles and records are opaque. */
  int32_t fortran_order; /**< Whether the first axis is the fastest in the file. */
  int64_t field_count;   /**< The named fields of a record; else 0. */
} pit_npy_header;

/** One field of a record, in the terms that `pit_member` takes. */
typedef struct {
  char name[PIT_NPY_NAME_BYTES]; /**< UTF-8. */
  int64_t offset_bytes;
  pit_dtype dtype; /**< Opaque for a string, a long double or a nested record. */
  pit_dims shape;  /**< Rank 0, unless the field is an array of `dtype`. */
} pit_npy_field;

/** Allocates an array of the file's shape and dtype, with its last axis along the pitch whatever
 *  the file's order, and fills it. It is complete on return, and `*out` owns it until `pit_free`.
 *  On failure `*out` is unchanged. */
PIT_API pit_status pit_npy_load(pit_array *out, const char *path, pit_space space);

/** Writes the elements of `array`, without its halo, after the work queued on `stream`. bf16 is
 *  widened to f32. On return the file is on the disk; on failure the old file is as it was. */
PIT_API pit_status pit_npy_save(const char *path, const pit_array *array, pit_stream stream);

/** Reads a file into a view of the same shape, converting as `pit_copy` does and in the order of
 *  `stream`. Long doubles are rounded into f64 or c128. Only a fault of the disk or the GPU can
 *  leave `dst` partly written. */
PIT_API pit_status pit_npy_read(const pit_array *dst, const char *path, pit_stream stream);

/** As `pit_npy_read`, for the box of the shape of `dst` whose first index is `start`. The rest of
 *  the file is not read. */
PIT_API pit_status pit_npy_read_box(const pit_array *dst, const char *path, pit_dims start,
                                    pit_stream stream);

/** Reads and checks the header, and that the file is long enough for it. */
PIT_API pit_status pit_npy_info(pit_npy_header *out, const char *path);

/** Lists the `field_count` fields of a file of records. Refused if they exceed `capacity`. */
PIT_API pit_status pit_npy_fields(pit_npy_field *out, int64_t capacity, const char *path);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_npy_save, (const char *path, const pit_array *array, pit_stream stream),
               (path, array, stream))
PIT_PER_THREAD(pit_npy_read, (const pit_array *dst, const char *path, pit_stream stream),
               (dst, path, stream))
PIT_PER_THREAD(pit_npy_read_box,
               (const pit_array *dst, const char *path, pit_dims start, pit_stream stream),
               (dst, path, start, stream))
#define pit_npy_save pit_npy_save_per_thread
#define pit_npy_read pit_npy_read_per_thread
#define pit_npy_read_box pit_npy_read_box_per_thread
#endif

PIT_END_C

#endif
