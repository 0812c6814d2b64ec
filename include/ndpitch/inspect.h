/** @file
 *  Questions about an array's layout, and the numbers that other libraries ask for. */
#ifndef NDPITCH_INSPECT_H
#define NDPITCH_INSPECT_H

#include <ndpitch/types.h>

/** A buffer of this size holds any text that ndpitch writes. */
#define PIT_TEXT_BYTES 2048

PIT_BEGIN_C

/** The number of elements, without the halo; 0 for a zeroed or invalid descriptor. */
PIT_API int64_t pit_count(const pit_array *array);

/** The distance between rows, whichever axis lies along the pitch; with one row, its length.
 *  Refused when no axis has adjacent elements. */
PIT_API pit_status pit_pitch_bytes(int64_t *out, const pit_array *array);

/** The same in elements. Refused when the element's size does not divide the pitch. */
PIT_API pit_status pit_pitch_elements(int64_t *out, const pit_array *array);

/** How cuBLAS, which is column-major, sees a matrix: its `lda`, and in `*transposed` whether it
 *  sees the transpose, as it does for C order. `transposed` may be NULL. */
PIT_API pit_status pit_blas_lda(int64_t *lda, int *transposed, const pit_array *matrix);

/** The extents of the dense C-order array that `array` is a corner of: cuFFT's `inembed`. */
PIT_API pit_status pit_fft_embed(pit_dims *out, const pit_array *array);

/** Writes shape, strides, pitch and padding as one line of text. Refused if it does not fit. */
PIT_API pit_status pit_describe(char *text, size_t size_bytes, const pit_array *array);

/** The members of a `cudaPitchedPtr` and a `cudaExtent`; see `ndpitch/cuda.h`. */
typedef struct {
  int64_t pitch_bytes, rows_per_plane, width_bytes, height, depth;
} pit_pitched_geometry;

/** Describes an array of rank 3 or less as CUDA's 3D calls do. */
PIT_API pit_status pit_to_pitched(pit_pitched_geometry *out, const pit_array *array);

/** `*out` borrows `data` as an array of shape (depth, height, width). */
PIT_API pit_status pit_from_pitched(pit_array *out, void *data, pit_space space, pit_dtype dtype,
                                    const pit_pitched_geometry *geometry);

PIT_END_C

#endif
