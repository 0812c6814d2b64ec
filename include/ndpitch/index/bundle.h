/** @file
 *  How a block moves a bundle of lines to shared memory and back. The phases are plain C++ without
 *  barriers, so that the host can replay them. */
#ifndef NDPITCH_INDEX_BUNDLE_H
#define NDPITCH_INDEX_BUNDLE_H

#include <ndpitch/index/lines.h>

#ifdef __cplusplus
#ifdef __CUDA_ARCH__
#define PIT_UNROLL_MOVES _Pragma("unroll 4")
#define PIT_UNROLL_SLOTS _Pragma("unroll")
#else
#define PIT_UNROLL_MOVES
#define PIT_UNROLL_SLOTS
#endif

template <int bytes> struct alignas(bytes) pit_word { pit_u32 part[bytes / 4]; };

/* From sm_80 on a load does not wait, so a whole bundle is in flight at once. The rest of its cache
 * line is fetched too, which a neighbouring block will want. */
template <int bytes, bool is_load> PIT_INDEX_FUNCTION void pit_move_word(char *staged, char *home) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if (is_load) {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(staged)),
                 "l"(home), "n"(bytes));
    return;
  }
#endif
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(home));
#endif
  void *to = is_load ? staged : home, *from = is_load ? home : staged;
  *static_cast<pit_word<bytes> *>(to) = *static_cast<pit_word<bytes> *>(from);
}

PIT_INDEX_FUNCTION pit_u32 pit_high_product(pit_u32 a, pit_u32 b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);
#else
  return (pit_u32)((pit_u64)a * b >> 32);
#endif
}

/* One thread's part in one bundle. The block must finish each phase before it starts the next:
 * `locate`, `move<true>`, the work on the lines, `move<false>`.
 *
 * Short lines of 4-byte elements are limited by the number of instructions. So the loops that move
 * them count up from 0, which lets the compiler unroll them without a test for each element. */
class pit_bundle_lane {
public:
  PIT_HOST_DEVICE pit_bundle_lane(const pit_sweep *whole, char *memory, pit_u32 first,
                                  pit_u32 most_lines, pit_u32 self)
      : sweep(whole), bundle(memory), first_line(first),
        line_count(whole->lines - first < most_lines ? whole->lines - first : most_lines),
        lane(self) {}

  PIT_HOST_DEVICE bool has_line() const { return lane < line_count; }

  PIT_HOST_DEVICE pit_line line(bool is_staged) const {
    return {sweep, first_line + lane, lane, is_staged, bundle};
  }

  PIT_HOST_DEVICE void locate() const {
    PIT_UNROLL_SLOTS
    for (int slot = 0; slot < PIT_SWEEP_MAX_ARRAYS; slot++) {
      if (slot >= sweep->array_count) return;
      const pit_sweep_array &array = sweep->arrays[slot];
      const pit_u32 before = (pit_u32)array.halo + (array.is_along_pitch ? lane * array.span : 0);
      const pit_i64 offset_bytes =
          pit_line_offset(&array, first_line + lane) - before * array.step_bytes;
      if (has_line()) table(array)[lane] = offset_bytes;
      if (array.padding > 0) clear_tile(array);
    }
  }

  template <bool is_load> PIT_HOST_DEVICE void move() const {
    PIT_NO_UNROLL
    for (int slot = 0; slot < sweep->array_count; slot++) {
      const pit_sweep_array &array = sweep->arrays[slot];
      if (!(array.access & (is_load ? PIT_LINES_READ : PIT_LINES_WRITTEN))) {
        if (is_load && array.prefetches) prefetch_ends(array);
      } else if (array.element_bytes == 4) {
        move_array<4, is_load>(array);
      } else if (array.element_bytes == 8) {
        move_array<8, is_load>(array);
      } else {
        move_array<16, is_load>(array);
      }
    }
  }

private:
  /* For each line, the offset from which its elements are counted. Along the pitch that count runs
   * on through the whole bundle. */
  PIT_HOST_DEVICE pit_i64 *table(const pit_sweep_array &array) const {
    return static_cast<pit_i64 *>(static_cast<void *>(bundle + array.table_bytes));
  }

  /* Padding is written from the ends of the lines, or across the pitch from one more line. */
  PIT_HOST_DEVICE void clear_tile(const pit_sweep_array &array) const {
    const pit_u32 size_bytes = (sweep->bundle_lines + 1) * array.tile_pitch_bytes;
    void *const tile = pit_staged_line(&array, bundle, 0);
    PIT_NO_UNROLL
    for (pit_u32 word = lane; 16 * word < size_bytes; word += PIT_SWEEP_THREADS)
      static_cast<pit_word<16> *>(tile)[word] = {};
  }

  /* Either way, neighbouring lanes touch neighbouring elements of the array. */
  template <int bytes, bool is_load>
  PIT_HOST_DEVICE void move_array(const pit_sweep_array &array) const {
    if (array.is_along_pitch)
      move_along_pitch<bytes, is_load>(array);
    else
      move_across_pitch<bytes, is_load>(array);
  }

  template <int bytes, bool is_load>
  PIT_HOST_DEVICE void move_along_pitch(const pit_sweep_array &array) const {
    const pit_i64 *const offset_bytes = table(array);
    const pit_u32 reciprocal = array.span_reciprocal;
    const pit_u32 gap_bytes = array.tile_pitch_bytes - array.span * bytes;
    const int step_bytes = (int)array.step_bytes;
    const int turns =
        (int)((line_count * array.span + PIT_SWEEP_THREADS - 1 - lane) / PIT_SWEEP_THREADS);
    char *const tile = pit_staged_line(&array, bundle, 0), *const home = array.data;
    PIT_UNROLL_MOVES
    for (int turn = 0; turn < turns; turn++) {
      const pit_u32 element = lane + (pit_u32)turn * PIT_SWEEP_THREADS;
      const pit_u32 row = pit_high_product(element, reciprocal);
      pit_move_word<bytes, is_load>(tile + (element * bytes + row * gap_bytes),
                                    home +
                                        (offset_bytes[row] + (pit_i64)(int)element * step_bytes));
    }
  }

  template <int bytes, bool is_load>
  PIT_HOST_DEVICE void move_across_pitch(const pit_sweep_array &array) const {
    pit_u32 team = lane, column = pit_split32(&team, array.columns), beyond = 0;
    if (!is_load && array.padding > 0) {
      const pit_u32 row_lines = array.radix[0].value, x = pit_split32(&column, array.row_columns);
      beyond = x < row_lines ? 0 : x + 1 - row_lines;
      column = column * row_lines + x - beyond;
    }
    const pit_u32 first = team * array.share, left = array.span - first;
    if (column >= line_count || first >= array.span) return;
    const int count = (int)(left < array.share ? left : array.share);
    const pit_i64 step_bytes = array.step_bytes;
    char *home = array.data + (table(array)[column] + first * step_bytes) + beyond * bytes;
    char *staged =
        pit_staged_line(&array, bundle, beyond > 0 ? sweep->bundle_lines : column) + first * bytes;
    PIT_UNROLL_MOVES
    for (int i = 0; i < count; i++, staged += bytes, home += step_bytes)
      pit_move_word<bytes, is_load>(staged, home);
  }

  /* Asking now keeps the stores from waiting. */
  PIT_HOST_DEVICE void prefetch_ends(const pit_sweep_array &array) const {
    const pit_u32 row_lines = array.radix[0].value;
    pit_u32 row = first_line;
    const pit_u32 first_end = row_lines - 1 - pit_split32(&row, array.radix[0]);
    for (pit_u32 end = lane;; end += PIT_SWEEP_THREADS) {
      const pit_u32 rows = pit_high_product(end, array.span_reciprocal);
      const pit_u64 column = first_end + (pit_u64)rows * row_lines;
      if (column >= line_count) return;
      pit_prefetch(array.data + table(array)[column] +
                   (end - rows * array.span) * array.step_bytes);
    }
  }

  const pit_sweep *sweep;
  char *bundle;
  pit_u32 first_line, line_count, lane;
};
#endif

#endif
