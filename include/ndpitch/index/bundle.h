/** @file
 *  How a warp moves a bundle of lines to shared memory and back. The phases are plain C++ without
 *  barriers, so that the host can replay them. */
#ifndef NDPITCH_INDEX_BUNDLE_H
#define NDPITCH_INDEX_BUNDLE_H

#include <ndpitch/index/lines.h>

#ifdef __cplusplus
#ifdef __CUDA_ARCH__
#define PIT_UNROLL_MOVES _Pragma("unroll 4")
#else
#define PIT_UNROLL_MOVES
#endif

template <int bytes> struct alignas(bytes) pit_word { pit_u32 part[bytes / 4]; };

/* From sm_80 on a load does not wait, so a whole bundle is in flight at once. */
template <int bytes, bool is_load> PIT_INDEX_FUNCTION void pit_move_word(char *staged, char *home) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if (is_load) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(staged)),
                 "l"(home), "n"(bytes));
    return;
  }
#endif
  void *to = is_load ? staged : home, *from = is_load ? home : staged;
  *static_cast<pit_word<bytes> *>(to) = *static_cast<pit_word<bytes> *>(from);
}

/* One lane's part in one bundle. The warp must finish each phase before it starts the next:
 * `locate`, `move<true>`, the work on the lines, `move<false>`. */
class pit_bundle_lane {
public:
  PIT_HOST_DEVICE pit_bundle_lane(const pit_sweep *whole, char *memory, pit_u32 first, pit_u32 self)
      : sweep(whole), bundle(memory), first_line(first), lane(self) {}

  PIT_HOST_DEVICE bool has_line() const { return lane < line_count(); }

  PIT_HOST_DEVICE pit_line line(bool is_staged) const {
    return {sweep, first_line + lane, lane, is_staged, bundle};
  }

  PIT_HOST_DEVICE void locate() const {
    if (!has_line()) return;
    PIT_NO_UNROLL
    for (int slot = 0; slot < sweep->array_count; slot++) {
      const pit_sweep_array &array = sweep->arrays[slot];
      const pit_i32 before =
          array.halo + (pit_i32)(is_along_pitch(array) ? lane * array.span.value : 0);
      table(array)[lane] = pit_line_offset(&array, first_line + lane) - before * array.step_bytes;
    }
  }

  template <bool is_load> PIT_HOST_DEVICE void move() const {
    PIT_NO_UNROLL
    for (int slot = 0; slot < sweep->array_count; slot++) {
      const pit_sweep_array &array = sweep->arrays[slot];
      if (is_load && array.prefetches) prefetch_ends(array);
      if (!(array.access & (is_load ? PIT_LINES_READ : PIT_LINES_WRITTEN))) continue;
      if (array.element_bytes == 4) move_array<4, is_load>(array);
      if (array.element_bytes == 8) move_array<8, is_load>(array);
      if (array.element_bytes == 16) move_array<16, is_load>(array);
    }
  }

private:
  PIT_HOST_DEVICE pit_u32 line_count() const {
    const pit_u32 left = sweep->lines - first_line;
    return left < sweep->bundle_lines.value ? left : sweep->bundle_lines.value;
  }

  static PIT_HOST_DEVICE bool is_along_pitch(const pit_sweep_array &array) {
    return array.step_bytes == array.element_bytes || array.step_bytes == -array.element_bytes;
  }

  /* For each line, the offset from which its elements are counted. Along the pitch that count runs
   * on through the whole bundle. */
  PIT_HOST_DEVICE pit_i64 *table(const pit_sweep_array &array) const {
    return static_cast<pit_i64 *>(static_cast<void *>(bundle + array.table_bytes));
  }

  /* Either way, neighbouring lanes touch neighbouring elements of the array. */
  template <int bytes, bool is_load>
  PIT_HOST_DEVICE void move_array(const pit_sweep_array &array) const {
    if (is_along_pitch(array))
      move_along_pitch<bytes, is_load>(array);
    else
      move_across_pitch<bytes, is_load>(array);
  }

  template <int bytes, bool is_load>
  PIT_HOST_DEVICE void move_along_pitch(const pit_sweep_array &array) const {
    const pit_i64 *const offset_bytes = table(array),
                         skip_bytes = PIT_WARP_LANES * array.step_bytes;
    const pit_divisor32 span = array.span;
    const pit_u32 count = line_count() * span.value;
    const pit_u32 gap_bytes = array.tile_pitch_bytes - span.value * bytes;
    char *const tile = pit_staged_line(&array, bundle, 0);
    char *home = array.data + lane * array.step_bytes;
    PIT_UNROLL_MOVES
    for (pit_u32 element = lane; element < count; element += PIT_WARP_LANES, home += skip_bytes) {
      const pit_u32 row = pit_quotient32(element, span);
      pit_move_word<bytes, is_load>(tile + (element * bytes + row * gap_bytes),
                                    home + offset_bytes[row]);
    }
  }

  template <int bytes, bool is_load>
  PIT_HOST_DEVICE void move_across_pitch(const pit_sweep_array &array) const {
    const pit_u32 skip = sweep->lanes_per_line, span = array.span.value;
    pit_u32 first = lane;
    const pit_u32 column = pit_split32(&first, sweep->bundle_lines);
    if (column >= line_count() || first >= skip) return;
    char *home = array.data + table(array)[column] + first * array.step_bytes;
    char *staged = pit_staged_line(&array, bundle, column) + first * bytes;
    const pit_i64 skip_bytes = skip * array.step_bytes;
    PIT_UNROLL_MOVES
    for (pit_u32 i = first; i < span; i += skip, staged += skip * bytes, home += skip_bytes)
      pit_move_word<bytes, is_load>(staged, home);
  }

  /* A sector that is only partly written must be read too. Asking now keeps the store from
   * waiting. Such sectors are where the rows end. */
  PIT_HOST_DEVICE void prefetch_ends(const pit_sweep_array &array) const {
    const pit_i64 *const offset_bytes = table(array);
    const pit_u32 row_lines = array.radix[0].value;
    pit_u32 row = first_line;
    for (pit_u32 column = row_lines - 1 - pit_split32(&row, array.radix[0]); column < line_count();
         column += row_lines)
      for (pit_u32 i = lane; i < array.span.value; i += PIT_WARP_LANES)
        pit_prefetch(array.data + offset_bytes[column] + i * array.step_bytes);
  }

  const pit_sweep *sweep;
  char *bundle;
  pit_u32 first_line, lane;
};
#endif

#endif
