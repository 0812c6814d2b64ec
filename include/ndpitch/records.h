/** @file
 *  Tables of the application's own structs, stored as AoS, SoA or AoSoA.
 *
 *  Records are numbered in C order, whatever the table's rank. Streams, spaces and overlap are
 *  treated as by `pit_copy`, and a refused call changes nothing. Kernels reach the fields through
 *  `ndpitch/record_view.h`. */
#ifndef NDPITCH_RECORDS_H
#define NDPITCH_RECORDS_H

#include <ndpitch/chunks.h>
#include <ndpitch/index/elements.h>
#include <ndpitch/record_view.h>

/** The most fields of a record. */
#define PIT_MAX_FIELDS 1024

/* The dtype of a member's numbers; opaque unless it is a C number or an array of them. */
#ifdef __cplusplus
template <typename Item> struct pit_item_dtype {
  static constexpr pit_dtype value = (pit_dtype)sizeof(Item) * 256 + PIT_KIND_OF(Item);
};
template <typename Item, size_t count> struct pit_item_dtype<Item[count]> : pit_item_dtype<Item> {};
#define PIT_ITEM_DTYPE(member) pit_item_dtype<__typeof__(member)>::value
#else
#define PIT_ITEM_ENTRY(type, kind)                                                                 \
  type * : (pit_dtype)sizeof(type) * 256 + (kind),                                                 \
      type(*)[] : (pit_dtype)sizeof(type) * 256 + (kind),
#define PIT_ITEM_DTYPE(member)                                                                     \
  _Generic(&(member), PIT_NUMBER_KINDS(PIT_ITEM_ENTRY) default : PIT_OPAQUE(1))
#endif

/* Narrow integers often stand for other types, and pairs of floats for complex numbers. */
#define PIT_ITEM_SUITS(item, dtype)                                                                \
  ((item) == (dtype) || PIT_DTYPE_BYTES(item) < 4 || PIT_DTYPE_KIND(item) == PIT_KIND_OPAQUE ||    \
   PIT_DTYPE_KIND(dtype) == PIT_KIND_OPAQUE ||                                                     \
   (dtype) == ((item) == PIT_F32   ? PIT_C64                                                       \
               : (item) == PIT_F64 ? PIT_C128                                                      \
                                   : 0))

/* Is 0. Fails to compile for a dtype that would misread the member. */
#define PIT_REQUIRE_DTYPE(member, dtype)                                                           \
  (0 * sizeof(char[PIT_ITEM_SUITS(PIT_ITEM_DTYPE(member), dtype) ? 1 : -1]))

PIT_BEGIN_C

/** One member of a struct. */
typedef struct {
  const char *name; /**< UTF-8; not empty, and not another field's. */
  int64_t offset_bytes;
  pit_dtype dtype;
  pit_dims shape; /**< Rank 0, unless the member is an array of `dtype`. */
} pit_field;

/** Initialises a `pit_field`. A member that holds several of `dtype`, as `float4` and `float[3]` do
 *  of `PIT_F32`, gets one axis. One that holds no whole number of them fails to compile, as do C
 * numbers of 4 bytes or more that are of another dtype. */
#define PIT_FIELD_OF(type, member, dtype)                                                          \
  {                                                                                                \
    (#member),                                                                                     \
        (int64_t)(offsetof(type, member) + PIT_REQUIRE_PLAIN_MEMBER(member) +                      \
                  PIT_REQUIRE_DTYPE(((type *)0)->member, dtype)),                                  \
        dtype, PIT_FIELD_SHAPE(sizeof(((type *)0)->member), (size_t)PIT_DTYPE_BYTES(dtype))        \
  }
#define PIT_FIELD_SHAPE(member_bytes, item_bytes)                                                  \
  {                                                                                                \
    (member_bytes) != (item_bytes), {                                                              \
      (int64_t)sizeof(                                                                             \
          char[(member_bytes) % (item_bytes) ? -1 : (int)((member_bytes) / (item_bytes))])         \
    }                                                                                              \
  }

/** A struct. Its bytes that no field covers are padding, which a table need not keep. */
typedef struct {
  const pit_field *fields;
  int64_t field_count;
  int64_t size_bytes;
  int64_t padding_bytes; /**< In all. It is checked, so that no member is left out by mistake. */
} pit_record_type;

/** Initialises a `pit_record_type` from a struct and an array of fields that cover all of it. */
#define PIT_RECORD_TYPE(type, fields) PIT_PADDED_RECORD_TYPE(type, fields, 0)

/** The same for a struct with this much padding. */
#define PIT_PADDED_RECORD_TYPE(type, fields, padding_bytes)                                        \
  { fields, (int64_t)(sizeof(fields) / sizeof((fields)[0])), (int64_t)sizeof(type), padding_bytes }

/** A table. Copy it freely and read any member; only ndpitch's calls fill it. */
typedef struct pit_records {
  pit_dims shape;
  int64_t count; /**< Of records. */
  pit_record_layout layout;
  pit_record_type type; /**< The table's own copy, with the fields in the order of their offsets. */
  pit_array memory;     /**< One block, with the size of `memory.shape.at[0]` records. */
  uint64_t reserved[4];
} pit_records;

/** Allocates a table of zeroed records; device memory comes from the current device. `type` is
 *  copied. `*out` owns the table until `pit_records_free`. */
PIT_API pit_status pit_records_alloc(pit_records *out, pit_space space, const pit_record_type *type,
                                     pit_record_layout layout, pit_dims shape);

/** As `pit_free`. */
PIT_API pit_status pit_records_free(pit_records *table);

/** Sets the extent of axis 0. Records keep their values and new ones are zero. It ends the table's
 *  views and the other copies of `*table`. If the table has to move, it waits for the GPU. */
PIT_API pit_status pit_records_resize(pit_records *table, int64_t extent, pit_stream stream);

/** A field as a view, with the table's axes and then its own. Refused if the table is tiled. */
PIT_API pit_status pit_records_field(pit_array *out, const pit_records *table, const char *name);

/** A field of a tiled table as two views: the whole tiles, of shape (tiles, records in a tile), and
 *  the records after them, which may be none. The field's own axes follow in each. */
PIT_API pit_status pit_records_tiled_field(pit_array *tiles, pit_array *rest,
                                           const pit_records *table, const char *name);

/** Copies between tables of one type and shape, in any two layouts and spaces. */
PIT_API pit_status pit_records_copy(const pit_records *dst, const pit_records *src,
                                    pit_stream stream);

/** The same for `count` records, whatever the tables' shapes. */
PIT_API pit_status pit_records_copy_range(const pit_records *dst, int64_t dst_start,
                                          const pit_records *src, int64_t src_start, int64_t count,
                                          pit_stream stream);

/** Sets the records from `start` on to the elements of `structs`: any view, in any space, of
 *  `PIT_OPAQUE(size of a record)`. */
PIT_API pit_status pit_records_write(const pit_records *dst, int64_t start,
                                     const pit_array *structs, pit_stream stream);

/** The way back. Only the fields of `structs` are written, never the bytes between them. */
PIT_API pit_status pit_records_read(const pit_array *structs, const pit_records *src, int64_t start,
                                    pit_stream stream);

/** `dst[i] = src[indices[i]]`. `indices` is any view of integers with the shape of `dst`, which may
 *  be `src`. They are checked first, so this waits for the stream and cannot be captured. */
PIT_API pit_status pit_records_gather(const pit_records *dst, const pit_records *src,
                                      const pit_array *indices, pit_stream stream);

/** `dst[indices[i]] = src[i]`, likewise, with the shape of `src`. A repeated index is refused. */
PIT_API pit_status pit_records_scatter(const pit_records *dst, const pit_records *src,
                                       const pit_array *indices, pit_stream stream);

/** As `pit_uploader_create`, for a table in any layout. A chunk is a plain array of structs. */
PIT_API pit_status pit_records_uploader_create(pit_chunks **out, const pit_records *dst,
                                               int64_t chunk_rows,
                                               const pit_chunks_options *options,
                                               pit_stream stream);

/** As `pit_downloader_create`, likewise. The structs' padding holds stale values. */
PIT_API pit_status pit_records_downloader_create(pit_chunks **out, const pit_records *src,
                                                 int64_t chunk_rows,
                                                 const pit_chunks_options *options,
                                                 pit_stream stream);

/** As `pit_npy_load`, for a structured file. Each field of `type` is taken from the file's field of
 *  its name, converted as by `pit_copy`. If `type` is NULL, the table gets the file's own. */
PIT_API pit_status pit_records_load(pit_records *out, const char *path, pit_space space,
                                    const pit_record_type *type, pit_record_layout layout);

/** As `pit_npy_save`. The file's dtype has the struct's names, offsets and size. */
PIT_API pit_status pit_records_save(const char *path, const pit_records *table, pit_stream stream);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_records_resize, (pit_records * table, int64_t extent, pit_stream stream),
               (table, extent, stream))
PIT_PER_THREAD(pit_records_copy,
               (const pit_records *dst, const pit_records *src, pit_stream stream),
               (dst, src, stream))
PIT_PER_THREAD(pit_records_copy_range,
               (const pit_records *dst, int64_t dst_start, const pit_records *src,
                int64_t src_start, int64_t count, pit_stream stream),
               (dst, dst_start, src, src_start, count, stream))
PIT_PER_THREAD(pit_records_write,
               (const pit_records *dst, int64_t start, const pit_array *structs, pit_stream stream),
               (dst, start, structs, stream))
PIT_PER_THREAD(pit_records_read,
               (const pit_array *structs, const pit_records *src, int64_t start, pit_stream stream),
               (structs, src, start, stream))
PIT_PER_THREAD(pit_records_gather,
               (const pit_records *dst, const pit_records *src, const pit_array *indices,
                pit_stream stream),
               (dst, src, indices, stream))
PIT_PER_THREAD(pit_records_scatter,
               (const pit_records *dst, const pit_records *src, const pit_array *indices,
                pit_stream stream),
               (dst, src, indices, stream))
PIT_PER_THREAD(pit_records_uploader_create,
               (pit_chunks * *out, const pit_records *dst, int64_t chunk_rows,
                const pit_chunks_options *options, pit_stream stream),
               (out, dst, chunk_rows, options, stream))
PIT_PER_THREAD(pit_records_downloader_create,
               (pit_chunks * *out, const pit_records *src, int64_t chunk_rows,
                const pit_chunks_options *options, pit_stream stream),
               (out, src, chunk_rows, options, stream))
PIT_PER_THREAD(pit_records_save, (const char *path, const pit_records *table, pit_stream stream),
               (path, table, stream))
#define pit_records_resize pit_records_resize_per_thread
#define pit_records_copy pit_records_copy_per_thread
#define pit_records_copy_range pit_records_copy_range_per_thread
#define pit_records_write pit_records_write_per_thread
#define pit_records_read pit_records_read_per_thread
#define pit_records_gather pit_records_gather_per_thread
#define pit_records_scatter pit_records_scatter_per_thread
#define pit_records_uploader_create pit_records_uploader_create_per_thread
#define pit_records_downloader_create pit_records_downloader_create_per_thread
#define pit_records_save pit_records_save_per_thread
#endif

PIT_END_C

#endif
