/* Kernels behind the tests. Each returns when its work is complete. */
#ifndef TESTS_AXES_KERNELS_H
#define TESTS_AXES_KERNELS_H

#include <ndpitch/ndpitch.h>

PIT_BEGIN_C

/* How a sweep runs. Without a GPU, a replay of its blocks stands in for the usual launch. */
typedef enum { AS_PLANNED, FEW_BLOCKS, NO_SHARED_MEMORY, ODD_BLOCK, LAUNCH_COUNT } launch_kind;

/* For each line, with `tag` the sum over axes of (axis + 1) * index, and `h` the halo of `in`:
 * out[i] = in[length - 1 - i + h] + tag, and `sums` becomes its own running sum, halo included.
 * Gives whether the lines were staged. */
bool sweep_u32(const pit_array *out, const pit_array *in, const pit_array *sums, int axis,
               launch_kind how);
bool sweep_u8(const pit_array *out, const pit_array *in, const pit_array *sums, int axis,
              launch_kind how);
bool sweep_u64(const pit_array *out, const pit_array *in, const pit_array *sums, int axis,
               launch_kind how);

/* Reverses each line of 16-byte elements in place. */
void reverse_c128(const pit_array *array, int axis, launch_kind how);

/* Loads the tile at `corner` of a map of rank 3 by TMA, and copies it from shared memory. */
void load_tile(void *host, int size_bytes, const struct CUtensorMap_st *map, pit_dims corner);

PIT_END_C

#endif
