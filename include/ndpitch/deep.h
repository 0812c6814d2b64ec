/** @file
 *  Deep copies of arrays of structs that have pointer members. The structs and all that they point
 *  to share one allocation. NULL stays NULL, and a refused call changes nothing. */
#ifndef NDPITCH_DEEP_H
#define NDPITCH_DEEP_H

#include <ndpitch/types.h>

/** The most pointer members in a struct. */
#define PIT_MAX_POINTER_MEMBERS 32

/** How a pointer member tells how many items it points to. */
typedef int32_t pit_pointer_kind;
enum {
  PIT_POINTS_TO_STRING = 1,  /**< Characters up to and with a NUL. */
  PIT_POINTS_TO_COUNTED = 2, /**< As many as an integer member says. */
  PIT_POINTS_TO_FIXED = 3    /**< Always `capacity`. */
};

/** One pointer member, as the macros below describe it. Items are moved as bytes. */
typedef struct {
  const char *name; /**< For messages. Borrowed for the life of every copy. */
  pit_pointer_kind kind;
  pit_dtype count_dtype;
  int64_t offset_bytes, count_offset_bytes, item_bytes;
  int64_t capacity; /**< Items of room that kernels may fill, a NUL included. 0: none to spare. */
} pit_pointer_member;

/** Initialises a `pit_pointer_member` for a string, from the struct's type and the member's name.
 */
#define PIT_STRING_MEMBER(type, member, capacity)                                                  \
  PIT_POINTER_MEMBER(PIT_POINTS_TO_STRING, type, member, 0, 0, capacity)
/** The same for a pointer to as many items as the integer member `count` says. */
#define PIT_COUNTED_MEMBER(type, member, count, capacity)                                          \
  PIT_POINTER_MEMBER(PIT_POINTS_TO_COUNTED, type, member, PIT_COUNT_DTYPE(((type *)0)->count),     \
                     offsetof(type, count), capacity)
/** The same for a pointer to `capacity` items. */
#define PIT_FIXED_MEMBER(type, member, capacity)                                                   \
  PIT_POINTER_MEMBER(PIT_POINTS_TO_FIXED, type, member, 0, 0, capacity)

/* Neither an array member nor a count that is no integer compiles. */
#define PIT_POINTER_MEMBER(kind, type, member, count_dtype, count_offset_bytes, capacity)          \
  {                                                                                                \
#member, kind, count_dtype, (int64_t)offsetof(type, member), (int64_t)(count_offset_bytes),    \
        (int64_t)sizeof *(__typeof__(((type *)0)->member))0, (int64_t)(capacity)                   \
  }
#define PIT_COUNT_DTYPE(count)                                                                     \
  ((pit_dtype)(sizeof(count) * 256 + 0 * sizeof((count) % 2)) +                                    \
   ((__typeof__(count))-1 > 0 ? PIT_KIND_UNSIGNED : PIT_KIND_SIGNED))

/** Read any field; only ndpitch's calls fill it. */
typedef struct {
  pit_array structs; /**< Dense, in C order, with pointers that are valid in its space. */
  pit_array block;   /**< The bytes of the structs, then of what they point to. */
  int32_t member_count;
  pit_pointer_member members[PIT_MAX_POINTER_MEMBERS];
} pit_deep;

PIT_BEGIN_C

/** Copies `structs`, any view that the CPU can read, and what its `members` point to into `space`,
 *  usable in the order of `stream`. Spare room is zeroed. `*out` owns the memory until
 *  `pit_deep_free`. */
PIT_API pit_status pit_deep_copy(pit_deep *out, pit_space space, const pit_array *structs,
                                 const pit_pointer_member *members, int member_count,
                                 pit_stream stream);

/** A new deep copy of what `src` holds now; into `PIT_HOST`, it is the way back. Kernels may have
 *  changed contents and counts, moved structs and set pointers to NULL. */
PIT_API pit_status pit_deep_clone(pit_deep *out, pit_space space, const pit_deep *src,
                                  pit_stream stream);

/** The way back into the caller's own `structs`, which keep their pointers. `capacities[m]` is the
 *  room, in items, behind member `m` of each. Where it is 0 or NULL, the room is what that struct
 *  holds now. Complete on return. */
PIT_API pit_status pit_deep_copy_back(const pit_array *structs, const int64_t *capacities,
                                      const pit_deep *src, pit_stream stream);

/** Frees as `pit_free` does, and zeroes `*deep`. A zeroed one is fine. */
PIT_API pit_status pit_deep_free(pit_deep *deep);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_deep_copy,
               (pit_deep * out, pit_space space, const pit_array *structs,
                const pit_pointer_member *members, int member_count, pit_stream stream),
               (out, space, structs, members, member_count, stream))
PIT_PER_THREAD(pit_deep_clone,
               (pit_deep * out, pit_space space, const pit_deep *src, pit_stream stream),
               (out, space, src, stream))
PIT_PER_THREAD(pit_deep_copy_back,
               (const pit_array *structs, const int64_t *capacities, const pit_deep *src,
                pit_stream stream),
               (structs, capacities, src, stream))
#define pit_deep_copy pit_deep_copy_per_thread
#define pit_deep_clone pit_deep_clone_per_thread
#define pit_deep_copy_back pit_deep_copy_back_per_thread
#endif

PIT_END_C

#endif
