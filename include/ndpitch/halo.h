/** @file
 *  Ghost cells: filling them by a boundary rule, viewing them, and packing them for an exchange.
 *  Streams and spaces work as in copy.h. A refused call changes nothing. */
#ifndef NDPITCH_HALO_H
#define NDPITCH_HALO_H

#include <ndpitch/types.h>

PIT_BEGIN_C

/** What goes into ghost cells, shown for a halo of 2 before the interior `a b c d`. */
typedef int32_t pit_boundary;
enum {
  PIT_LEAVE = 0,    /**< They stay as they are. */
  PIT_PERIODIC = 1, /**< `c d | a b c d`, the "wrap" of `numpy.pad`. */
  PIT_MIRROR = 2,   /**< `b a | a b c d`, its "symmetric". */
  PIT_REFLECT = 3,  /**< `c b | a b c d`, its "reflect". */
  PIT_CLAMP = 4,    /**< `a a | a b c d`, its "edge". */
  PIT_CONSTANT = 5  /**< `v v | a b c d`, its "constant". */
};

/** The rule for one side of one axis. */
typedef struct {
  pit_boundary boundary;
  pit_dtype value_dtype; /**< Of `*value`. Default: the array's. */
  const void *value;     /**< For `PIT_CONSTANT`: in host memory, read at once. Default: zero. */
} pit_halo_rule;

/** A rule for each axis and side. Zeroed, it leaves every ghost cell alone. */
typedef struct {
  pit_halo_rule low[PIT_MAX_RANK];  /**< Before index 0. */
  pit_halo_rule high[PIT_MAX_RANK]; /**< After the last index. */
} pit_halo_rules;

/** Fills the whole halo, edges and corners too, as `numpy.pad` would. `PIT_CONSTANT` gives zeros.
 */
PIT_API pit_status pit_halo_fill(const pit_array *array, pit_boundary boundary, pit_stream stream);

/** Fills the halo as if axis by axis, from axis 0. To the other axes, the ghost cells of a side
 * that is left alone are data, so their own edges and corners get filled from them. */
PIT_API pit_status pit_halo_fill_sides(const pit_array *array, const pit_halo_rules *rules,
                                       pit_stream stream);

/** A direction has one of these for each axis: `PIT_DIMS(0, 0, 1)` is a face, `PIT_DIMS(-1, 1, 1)`
 *  a corner. */
enum {
  PIT_SIDE_LOW = -1, /**< As many cells as the halo is wide, at the start of the axis. */
  PIT_SIDE_NONE = 0, /**< The interior of the axis. */
  PIT_SIDE_HIGH = 1, /**< As many cells as the halo is wide, at its end. */
  PIT_SIDE_WHOLE = 2 /**< The interior and both halos. */
};

/** The ghost cells in a direction. Like any view, `*out` borrows the memory; it has no halo. */
PIT_API pit_status pit_halo_ghosts(pit_array *out, const pit_array *array, pit_dims direction);

/** The interior cells next to those ghost cells, which the neighbour in that direction needs.
 *  Refused where the halo is wider than the interior. */
PIT_API pit_status pit_halo_edges(pit_array *out, const pit_array *array, pit_dims direction);

/** The cells in a direction, or some of their components. */
typedef struct {
  pit_dims direction;
  int32_t component_axis;    /**< Its side is `PIT_SIDE_NONE`. */
  int32_t component_count;   /**< Default: all components. */
  const int64_t *components; /**< Indices along `component_axis`, in the order to pack them. */
} pit_halo_region;

/** The number of elements that packing these regions takes. */
PIT_API pit_status pit_halo_packed_count(int64_t *count, const pit_array *array,
                                         const pit_halo_region *regions, int64_t region_count);

/** Copies the edge cells of each region to the start of `buffer`, which has rank 1 and any space
 *  and dtype. Regions follow each other, and so do chosen components; each is in C order. */
PIT_API pit_status pit_halo_pack(const pit_array *buffer, const pit_array *array,
                                 const pit_halo_region *regions, int64_t region_count,
                                 pit_stream stream);

/** Copies such a buffer to the ghost cells of each region. */
PIT_API pit_status pit_halo_unpack(const pit_array *array, const pit_array *buffer,
                                   const pit_halo_region *regions, int64_t region_count,
                                   pit_stream stream);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_halo_fill, (const pit_array *array, pit_boundary boundary, pit_stream stream),
               (array, boundary, stream))
PIT_PER_THREAD(pit_halo_fill_sides,
               (const pit_array *array, const pit_halo_rules *rules, pit_stream stream),
               (array, rules, stream))
PIT_PER_THREAD(pit_halo_pack,
               (const pit_array *buffer, const pit_array *array, const pit_halo_region *regions,
                int64_t region_count, pit_stream stream),
               (buffer, array, regions, region_count, stream))
PIT_PER_THREAD(pit_halo_unpack,
               (const pit_array *array, const pit_array *buffer, const pit_halo_region *regions,
                int64_t region_count, pit_stream stream),
               (array, buffer, regions, region_count, stream))
#define pit_halo_fill pit_halo_fill_per_thread
#define pit_halo_fill_sides pit_halo_fill_sides_per_thread
#define pit_halo_pack pit_halo_pack_per_thread
#define pit_halo_unpack pit_halo_unpack_per_thread
#endif

PIT_END_C

#endif
