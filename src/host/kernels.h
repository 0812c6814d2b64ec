/* The inner loops of host moves, once for each instruction set. No address needs any alignment. */
#ifndef PIT_HOST_KERNELS_H
#define PIT_HOST_KERNELS_H

#include "host/prefetch.h"

#include <ndpitch/types.h>

enum {
  PIT_LANE_BYTES = 16, /* A transpose turns squares of this many bytes a side. */
  PIT_MAX_PLANES = 4,
};

/* The sizes of run that vectors shuffle. */
static inline bool pit_is_word(int64_t run_bytes) {
  return run_bytes <= 8 && (run_bytes & (run_bytes - 1)) == 0;
}

/* Where a move's bytes can be expected, going by its size. */
typedef enum { PIT_IN_FIRST_CACHE, PIT_IN_CORE_CACHE, PIT_FAR } pit_distance;

/* `count` runs of `run_bytes`, evenly spaced on each side. */
typedef struct {
  char *dst;
  const char *src;
  int64_t dst_stride, src_stride;
  int64_t run_bytes, count;
} pit_rows;

/* The run in column x of row y goes from src + src_columns[x] + src_rows[y]
 * to dst + x * dst_step + dst_rows[y]. */
typedef struct {
  char *dst;
  const char *src;
  const int64_t *dst_rows, *src_rows, *src_columns;
  int64_t dst_step, run_bytes;
  int64_t width, height;
  int64_t ahead_bytes; /* From this tile's source to the next one's, which is prefetched. */
  pit_distance distance;
  bool columns_adjoin; /* The whole source is one stretch, column after column. */
} pit_tile;

/* Between `count` records of `planes` adjacent runs, and as many planes of adjacent runs. */
typedef struct {
  char *dst;
  const char *src;
  int64_t plane_stride, planes;
  int64_t run_bytes, count;
} pit_planes;

/* An f32 on its way from f64 to 16 bits, rounded so that rounding it again does no harm. */
enum { PIT_ODD_F32 = PIT_OPAQUE(4) };

/* Converts adjacent elements. Needs the default floating-point mode. */
typedef void pit_cast(char *restrict dst, const char *restrict src, int64_t count);

typedef struct {
  const char *name;
  int vector_bytes;
  void (*copy_rows)(const pit_rows *rows);
  void (*gather)(const pit_tile *tile);
  /* For runs that are words. A tile's runs are adjacent along a row of the destination and
   * along a column of the source. There are 2 to PIT_MAX_PLANES planes. */
  void (*transpose)(const pit_tile *tile);
  void (*interleave)(const pit_planes *planes);
  void (*deinterleave)(const pit_planes *planes);
  /* Copies past the caches, where the processor can. Other threads see it after end_streams. */
  void (*stream)(char *dst, const char *src, int64_t size_bytes);
  void (*end_streams)(void);
  /* One step of a conversion, or NULL. casts.h says which exist. */
  pit_cast *(*find_cast)(pit_dtype to, pit_dtype from);
} pit_host_kernels;

extern const pit_host_kernels pit_portable_kernels;

#ifdef __x86_64__
extern const pit_host_kernels pit_avx2_kernels;
#endif

/* The fastest that this processor runs. */
const pit_host_kernels *pit_best_kernels(void);

#endif
