/* The work of the tests, written once for the CPU and the GPU. run.c starts it on either. */
#ifndef TESTS_INDEX_KERNELS_H
#define TESTS_INDEX_KERNELS_H

#include <ndpitch/ndpitch.h>

typedef struct {
  float x, y, z;
} point;
PIT_DEFINE_VIEWS(point, point);

/* A launch; zero blocks mean PIT_GRID and PIT_BLOCK. The CPU ignores it. */
typedef struct {
  unsigned grid[3], block[3];
} launch;

#ifdef TEST_GPU
#define WORK_SPACE PIT_DEVICE
#else
#define WORK_SPACE PIT_HOST
#endif

PIT_BEGIN_C

/* Adds 1 to each cell of a box of an i32 array of rank 1 to 6. */
void count_visits(const pit_array *counts, pit_dims start, pit_dims stop, launch how);

/* These write n to element n in C order, wrapped to the type. */
void number_f32(const pit_array *rank3);
void number_strided_f32(const pit_array *rank3);
void number_raw_points(const pit_array *rank2);

/* Writes a sum over a nested 2 x 3 loop that `break` cuts short in each cell: 21 + x. */
void sum_nested(const pit_array *i32_rank2);

/* Copies u8 or f32 rows by vectors. */
void copy_vectors(const pit_array *dst, const pit_array *src);

/* Writes a hash of the position to each element of a u8 array of rank 1 or 3. */
void mark_bytes(const pit_array *bytes);

PIT_END_C

static inline PIT_HOST_DEVICE uint8_t mark_of(int64_t position) {
  return (uint8_t)(1 + position % 251);
}

#endif
