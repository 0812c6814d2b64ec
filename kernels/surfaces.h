/* Copies rows to and from a cudaArray, through its surface object.
 *
 * Such an array keeps a few bytes of neighbouring rows together, so threads work in bricks that
 * span several rows. A row is cut into slots as in rows.h, on the side of the destination. */
#ifndef PIT_KERNELS_SURFACES_H
#define PIT_KERNELS_SURFACES_H

#include "copy_rows.h"

#include <ndpitch/texture.h>

enum { PIT_BRICK_SLOTS = 8, PIT_BRICK_ROWS = 8, PIT_BRICK_THREADS = 64 };

typedef struct {
  unsigned long long object;
  pit_cuda_array_form form;
} pit_surface;

typedef struct {
  pit_rows rows; /* `dst` is the memory, or NULL for zeros; `slots` and `row_slots` count bricks */
  int64_t row_stride, plane_stride;
  pit_surface surface;
  uint32_t first_row, first_plane; /* in the surface */
  uint32_t height;
  pit_divisor32 bands; /* of PIT_BRICK_ROWS rows, in a plane */
} pit_surface_arguments;

typedef struct {
  int32_t byte, row, plane;
} pit_texel_place;

#ifdef __CUDA_ARCH__
template <typename Word>
static __device__ __forceinline__ Word pit_read_texels(pit_surface surface, pit_texel_place at) {
  if (surface.form == PIT_ARRAY_2D) return surf2Dread<Word>(surface.object, at.byte, at.row);
  if (surface.form == PIT_ARRAY_3D)
    return surf3Dread<Word>(surface.object, at.byte, at.row, at.plane);
  return surf2DLayeredread<Word>(surface.object, at.byte, at.row, at.plane);
}

template <typename Word>
static __device__ __forceinline__ void pit_write_texels(pit_surface surface, pit_texel_place at,
                                                        Word value) {
  if (surface.form == PIT_ARRAY_2D)
    surf2Dwrite(value, surface.object, at.byte, at.row);
  else if (surface.form == PIT_ARRAY_3D)
    surf3Dwrite(value, surface.object, at.byte, at.row, at.plane);
  else
    surf2DLayeredwrite(value, surface.object, at.byte, at.row, at.plane);
}
#else
/* The test double has this. */
char *pit_double_texels(pit_surface surface, pit_texel_place at, int bytes);
#endif

/* `bytes` is 1, 4 or 16, whatever the size of a texel, and divides `at.byte`. */
PIT_INLINE pit_chunk pit_surface_load(pit_surface surface, pit_texel_place at, int bytes) {
#ifdef __CUDA_ARCH__
  if (bytes == 1) return pit_one_word(pit_read_texels<uint8_t>(surface, at));
  if (bytes == 4) return pit_one_word(pit_read_texels<uint32_t>(surface, at));
  const uint4 quad = pit_read_texels<uint4>(surface, at);
  return {{quad.x, quad.y, quad.z, quad.w}};
#else
  return pit_load(pit_double_texels(surface, at, bytes), bytes);
#endif
}

PIT_INLINE void pit_surface_store(pit_surface surface, pit_texel_place at, pit_chunk value,
                                  int bytes) {
#ifdef __CUDA_ARCH__
  if (bytes == 1) pit_write_texels(surface, at, (uint8_t)value.word[0]);
  if (bytes == 4) pit_write_texels(surface, at, value.word[0]);
  if (bytes == 16)
    pit_write_texels(surface, at,
                     make_uint4(value.word[0], value.word[1], value.word[2], value.word[3]));
#else
  pit_store(pit_double_texels(surface, at, bytes), value, bytes);
#endif
}

/* `slot->src_row` is the row in memory, whichever way it is copied. */
PIT_INLINE pit_texel_place pit_find_texels(pit_slot *slot, const pit_surface_arguments *copy,
                                           pit_thread at, int grain, bool writes_surface) {
  uint32_t plane =
      at.block * (PIT_ROWS_THREADS / PIT_BRICK_THREADS) + at.thread / PIT_BRICK_THREADS;
  slot->live = plane < copy->rows.slots;
  const uint32_t column =
      pit_split32(&plane, copy->rows.row_slots) * PIT_BRICK_SLOTS + at.thread % PIT_BRICK_SLOTS;
  const uint32_t row = pit_split32(&plane, copy->bands) * PIT_BRICK_ROWS +
                       at.thread / PIT_BRICK_SLOTS % PIT_BRICK_ROWS;
  slot->live = slot->live && row < copy->height;
  char *memory = copy->rows.dst;
  if (memory && slot->live) memory += plane * copy->plane_stride + row * copy->row_stride;
  pit_place_slot(slot, writes_surface ? NULL : memory, copy->rows.run_bytes, copy->rows.edge_slots,
                 column, PIT_CHUNK_BYTES, grain);
  slot->src_row = memory;
  if (!writes_surface && slot->live) slot->dst = memory + slot->start;
  const pit_texel_place place = {(int32_t)slot->start, (int32_t)(copy->first_row + row),
                                 (int32_t)(copy->first_plane + plane)};
  return place;
}

/* The memory's rows, their addresses and their strides are multiples of `grain`, 1 or 4. */
PIT_INLINE bool pit_to_surface_body(const pit_surface_arguments *copy, pit_thread at,
                                    uint32_t phase, int grain) {
  (void)phase;
  pit_slot slot;
  pit_texel_place place = pit_find_texels(&slot, copy, at, grain, true);
  pit_window window = {{0}, 0, slot.live};
  if (slot.src_row) window = pit_load_window(&slot, copy->rows.src_span, grain);
  if (window.loaded && !slot.edge) {
    pit_surface_store(copy->surface, place, pit_window_chunk(&window), PIT_CHUNK_BYTES);
  } else if (window.loaded) {
    pit_surface_store(copy->surface, place, pit_window_chunk(&window), grain);
  } else if (slot.live) {
    PIT_NO_UNROLL
    for (int byte = 0; byte < (slot.edge ? 1 : PIT_CHUNK_BYTES); byte++, place.byte++)
      pit_surface_store(copy->surface, place, pit_load(slot.src_row + place.byte, 1), 1);
  }
  return false;
}

/* The chunk that starts `skew` bytes into `low` and goes on in `high`. */
PIT_INLINE pit_chunk pit_straddle_chunks(pit_chunk low, pit_chunk high, uint32_t skew) {
  uint32_t words[8];
  PIT_UNROLL
  for (int word = 0; word < 4; word++) {
    words[word] = low.word[word];
    words[word + 4] = high.word[word];
  }
  pit_window window = {{0}, skew % 4, true};
  PIT_UNROLL
  for (int word = 0; word < 6; word++) words[word] = skew & 8 ? words[word + 2] : words[word];
  PIT_UNROLL
  for (int word = 0; word < 5; word++) window.word[word] = skew & 4 ? words[word + 1] : words[word];
  return pit_window_chunk(&window);
}

/* From the one or two aligned chunks under it, unless those would pass the row's end. */
PIT_INLINE pit_chunk pit_load_texel_chunk(const pit_surface_arguments *copy, pit_texel_place place,
                                          int grain) {
  const int32_t skew = place.byte & (PIT_CHUNK_BYTES - grain);
  pit_chunk value = pit_one_word(0);
  if (skew != 0 && place.byte - skew + 2 * PIT_CHUNK_BYTES > copy->rows.run_bytes) {
    PIT_UNROLL
    for (int unit = 0; unit < PIT_CHUNK_BYTES / grain; unit++, place.byte += grain)
      pit_insert(&value, unit, grain, pit_surface_load(copy->surface, place, grain));
    return value;
  }
  place.byte -= skew;
  const pit_chunk low = pit_surface_load(copy->surface, place, PIT_CHUNK_BYTES);
  place.byte += PIT_CHUNK_BYTES;
  if (skew != 0) value = pit_surface_load(copy->surface, place, PIT_CHUNK_BYTES);
  return pit_straddle_chunks(low, value, (uint32_t)skew);
}

PIT_INLINE bool pit_from_surface_body(const pit_surface_arguments *copy, pit_thread at,
                                      uint32_t phase, int grain) {
  (void)phase;
  pit_slot slot;
  const pit_texel_place place = pit_find_texels(&slot, copy, at, grain, false);
  if (slot.live)
    pit_store_slot(&slot,
                   slot.edge ? pit_surface_load(copy->surface, place, grain)
                             : pit_load_texel_chunk(copy, place, grain),
                   PIT_CHUNK_BYTES, grain);
  return false;
}

#endif
