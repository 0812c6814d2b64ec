/* Every kernel of the library, as X(name, Arguments, body, variant). */
#ifndef PIT_KERNELS_KERNEL_LIST_H
#define PIT_KERNELS_KERNEL_LIST_H

#include "batch.h"
#include "batch_table.h"
#include "convert_rows.h"
#include "copy_rows.h"
#include "few_elements.h"
#include "fill.h"
#include "halo.h"
#include "indices.h"
#include "inversion.h"
#include "record_batches.h"
#include "record_lists.h"
#include "record_rows.h"
#include "reduce.h"
#include "short_rows.h"
#include "surfaces.h"
#include "tile_chunks.h"
#include "tile_gaps.h"
#include "tile_twins.h"
#include "weave_join.h"
#include "weave_split.h"
#include "wide_records.h"

/* One kernel for each of 1, 2, 4, 8 and 16 bytes, in that order. */
#define PIT_KERNELS_BY_SIZE(X, name, Arguments, body)                                              \
  X(name##_1, Arguments, body, 1)                                                                  \
  X(name##_2, Arguments, body, 2)                                                                  \
  X(name##_4, Arguments, body, 4)                                                                  \
  X(name##_8, Arguments, body, 8)                                                                  \
  X(name##_16, Arguments, body, 16)

#define PIT_CONVERT_KERNEL(X, to, from)                                                            \
  X(CONVERT_##from##_TO_##to, pit_rows_arguments, pit_convert_sizes_body, PIT_PAIR(to, from))
#define PIT_CONVERT_WIDER_KERNELS(X, to)                                                           \
  PIT_CONVERT_KERNEL(X, to, 2) PIT_CONVERT_KERNEL(X, to, 4) PIT_CONVERT_KERNEL(X, to, 8)
#define PIT_CONVERT_KERNELS_TO(X, to) PIT_CONVERT_KERNEL(X, to, 1) PIT_CONVERT_WIDER_KERNELS(X, to)

/* One for each pair of element sizes from 1 to 8 bytes, in the order of the destination's. */
#define PIT_CONVERT_KERNELS(X)                                                                     \
  X(CONVERT_1_TO_1, pit_rows_arguments, pit_convert_bytes_body, 0)                                 \
  PIT_CONVERT_WIDER_KERNELS(X, 1)                                                                  \
  PIT_CONVERT_KERNELS_TO(X, 2) PIT_CONVERT_KERNELS_TO(X, 4) PIT_CONVERT_KERNELS_TO(X, 8)

#define PIT_PAIR_TILE_KERNEL(X, to, from)                                                          \
  X(TILE_##from##_TO_##to, pit_tile_arguments, pit_tile_body, PIT_PAIR(PIT_##to, PIT_##from))

#define PIT_SIZES_TILE_KERNEL(X, to, from)                                                         \
  X(TILE_##from##_TO_##to, pit_tile_arguments, pit_tile_body,                                      \
    PIT_PAIR(PIT_OPAQUE(to), PIT_OPAQUE(from)))
#define PIT_SIZES_TILE_KERNELS(X, wide, narrow)                                                    \
  PIT_SIZES_TILE_KERNEL(X, wide, narrow) PIT_SIZES_TILE_KERNEL(X, narrow, wide)

/* The conversions that a tile makes as it permutes: any between these sizes. Where they differ
 * more, a second pass adds little. Those that halve f32 gain from kernels of their own. */
/* clang-format off */
#define PIT_PAIR_TILE_KERNELS(X) \
  PIT_SIZES_TILE_KERNEL(X, 2, 2) PIT_SIZES_TILE_KERNEL(X, 4, 4) PIT_SIZES_TILE_KERNEL(X, 8, 8) \
  PIT_SIZES_TILE_KERNELS(X, 2, 1) PIT_SIZES_TILE_KERNELS(X, 4, 1) PIT_SIZES_TILE_KERNELS(X, 4, 2) \
  PIT_SIZES_TILE_KERNELS(X, 8, 2) PIT_SIZES_TILE_KERNELS(X, 8, 4) \
  PIT_SIZES_TILE_KERNELS(X, 16, 8) PIT_SIZES_TILE_KERNEL(X, 16, 4) \
  PIT_PAIR_TILE_KERNEL(X, F16, F32) PIT_PAIR_TILE_KERNEL(X, BF16, F32)
/* clang-format on */

#define PIT_MOVE_KERNELS(X)                                                                        \
  PIT_KERNELS_BY_SIZE(X, WORDS, pit_rows_arguments, pit_words_body)                                \
  PIT_KERNELS_BY_SIZE(X, SWAP, pit_rows_arguments, pit_swap_body)                                  \
  X(CHUNKS_1, pit_rows_arguments, pit_chunks_body, 1)                                              \
  X(CHUNKS_4, pit_rows_arguments, pit_chunks_body, 4)                                              \
  X(FILL_1, pit_fill_arguments, pit_fill_body, 1)                                                  \
  X(FILL_4, pit_fill_arguments, pit_fill_body, 4)                                                  \
  PIT_KERNELS_BY_SIZE(X, SPREAD, pit_rows_arguments, pit_spread_body)                              \
  PIT_KERNELS_BY_SIZE(X, TILE, pit_tile_arguments, pit_tile_body)                                  \
  PIT_KERNELS_BY_SIZE(X, GAP_TILE, pit_tile_arguments, pit_gap_tile_body)                          \
  PIT_KERNELS_BY_SIZE(X, TWINS, pit_tile_arguments, pit_twin_tiles_body)                           \
  X(TABLE, pit_table_arguments, pit_table_body, 0)                                                 \
  X(BATCH, pit_batch_arguments, pit_batch_body, false)                                             \
  X(CONVERTING_BATCH, pit_batch_arguments, pit_batch_body, true)                                   \
  X(SERIES, pit_series_arguments, pit_series_body, false)                                          \
  X(CONVERTING_SERIES, pit_series_arguments, pit_series_body, true)                                \
  PIT_KERNELS_BY_SIZE(X, HALO, pit_halo_arguments, pit_halo_body)                                  \
  X(SHORT_ROWS_F32, pit_reduce_arguments, pit_short_rows_body, PIT_F32)                            \
  X(SHORT_ROWS_F64, pit_reduce_arguments, pit_short_rows_body, PIT_F64)                            \
  X(FEW_ELEMENTS, pit_reduce_arguments, pit_few_elements_body, 0)                                  \
  X(RECORDS, pit_records_arguments, pit_records_body, 0)                                           \
  X(RECORD_ROWS, pit_records_arguments, pit_record_rows_body, 0)                                   \
  X(GATHER_RECORDS, pit_records_arguments, pit_record_list_body, false)                            \
  X(SCATTER_RECORDS, pit_records_arguments, pit_record_list_body, true)                            \
  X(SPLIT_RECORDS, pit_records_arguments, pit_record_batch_body, true)                             \
  X(JOIN_RECORDS, pit_records_arguments, pit_record_batch_body, false)                             \
  X(SPLIT_SECTIONS, pit_records_arguments, pit_record_section_body, true)                          \
  X(JOIN_SECTIONS, pit_records_arguments, pit_record_section_body, false)                          \
  X(SPLIT_WIDE_RECORDS, pit_wide_arguments, pit_wide_records_body, true)                           \
  X(JOIN_WIDE_RECORDS, pit_wide_arguments, pit_wide_records_body, false)                           \
  X(WEAVE_SPLIT, pit_weave_arguments, pit_weave_split_body, 0)                                     \
  X(WEAVE_JOIN, pit_weave_arguments, pit_weave_join_body, 0)                                       \
  X(CHECK_INDICES, pit_index_check, pit_indices_body, 0)                                           \
  X(INVERT_INDICES, pit_index_inversion, pit_inversion_body, 0)                                    \
  X(TO_SURFACE_1, pit_surface_arguments, pit_to_surface_body, 1)                                   \
  X(TO_SURFACE_4, pit_surface_arguments, pit_to_surface_body, 4)                                   \
  X(FROM_SURFACE_1, pit_surface_arguments, pit_from_surface_body, 1)                               \
  X(FROM_SURFACE_4, pit_surface_arguments, pit_from_surface_body, 4)                               \
  PIT_PAIR_TILE_KERNELS(X)                                                                         \
  PIT_CONVERT_KERNELS(X)                                                                           \
  X(CONVERT, pit_rows_arguments, pit_convert_any_body, 0)

#define PIT_FIXED_KERNEL(X, dtype, term)                                                           \
  X(term##_OF_##dtype, pit_reduce_arguments, pit_reduce_body,                                      \
    PIT_FIXED_VARIANT(PIT_##dtype, PIT_TERM_##term))

#define PIT_PACKED_KERNELS(X, bytes)                                                               \
  X(REDUCE_PACKS_##bytes, pit_reduce_arguments, pit_reduce_body, PIT_PACKED_VARIANT(bytes, 1))     \
  X(REDUCE_PACK_PAIRS_##bytes, pit_reduce_arguments, pit_reduce_body, PIT_PACKED_VARIANT(bytes, 2))

/* The kernels for any recipe keep up with memory only on elements of 8 bytes. */
#define PIT_REDUCE_KERNELS(X)                                                                      \
  PIT_FIXED_KERNEL(X, F64, REAL)                                                                   \
  PIT_FIXED_KERNEL(X, F32, REAL)                                                                   \
  PIT_FIXED_KERNEL(X, F16, REAL)                                                                   \
  PIT_FIXED_KERNEL(X, BF16, REAL)                                                                  \
  PIT_FIXED_KERNEL(X, F32, SQUARE)                                                                 \
  PIT_FIXED_KERNEL(X, F32, HIGH)                                                                   \
  PIT_FIXED_KERNEL(X, F32, LOW)                                                                    \
  PIT_FIXED_KERNEL(X, F32, MAGNITUDE)                                                              \
  PIT_FIXED_KERNEL(X, F32, PRODUCT)                                                                \
  PIT_FIXED_KERNEL(X, F32, DISTANCE)                                                               \
  PIT_FIXED_KERNEL(X, F32, MODULUS)                                                                \
  PIT_FIXED_KERNEL(X, F32, CROSS_PRODUCT)                                                          \
  PIT_FIXED_KERNEL(X, F32, COMPLEX_DISTANCE)                                                       \
  PIT_PACKED_KERNELS(X, 1)                                                                         \
  PIT_PACKED_KERNELS(X, 2)                                                                         \
  PIT_PACKED_KERNELS(X, 4)                                                                         \
  X(REDUCE_1, pit_reduce_arguments, pit_reduce_body, 1)                                            \
  X(REDUCE_2, pit_reduce_arguments, pit_reduce_body, 2)                                            \
  X(REDUCE_4, pit_reduce_arguments, pit_reduce_body, 4)

#define PIT_KERNELS(X) PIT_MOVE_KERNELS(X) PIT_REDUCE_KERNELS(X)

#endif
