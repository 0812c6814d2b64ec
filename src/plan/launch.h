/* From moves to kernel launches. All of it is arithmetic on descriptors, and calls no CUDA. */
#ifndef PIT_PLAN_LAUNCH_H
#define PIT_PLAN_LAUNCH_H

#include "array/text.h"
#include "kernel.h"
#include "plan/move.h"

/* Rows that CUDA's own copy takes. */
typedef struct {
  char *dst;
  const char *src;
  int64_t row_bytes, rows, dst_pitch_bytes, src_pitch_bytes;
} pit_cuda_copy;

/* Stands in `pit_launch.kernel` for CUDA's own copy. */
#define PIT_NO_KERNEL PIT_KERNEL_COUNT

typedef struct {
  pit_kernel kernel;
  uint32_t blocks, threads, shared_bytes;
  union {
    pit_cuda_copy copy;
    pit_rows_arguments rows;
    pit_fill_arguments fill;
    pit_tile_arguments tile;
    pit_table_arguments table;
    pit_batch_arguments batch;
    pit_series_arguments series;
    pit_halo_arguments halo;
    pit_reduce_arguments reduce;
    pit_records_arguments records;
    pit_wide_arguments wide;
    pit_weave_arguments weave;
    pit_index_check check;
    pit_index_inversion inversion;
  } arguments;
} pit_launch;

/* Takes each launch as it is planned, to run it or to keep it. */
typedef struct {
  pit_status (*take)(void *context, const pit_launch *launch);
  void *context;
} pit_launch_sink;

/* Which side of a move the GPU reaches over a link: pinned memory, or another GPU's. */
typedef enum { PIT_LINK_NONE, PIT_LINK_DST, PIT_LINK_SRC } pit_link;

/* Launches for moves that may run in any order, and whose sides do not overlap. For a caller that
 * joins batches into a table, every move that one launch can hold goes into a batch. */
pit_status pit_plan_launches(const pit_move *moves, int64_t count, pit_link link, bool for_table,
                             pit_launch_sink sink);

/* Whether a move is one run, or rows that CUDA's 2D copy takes; and that copy. */
bool pit_cuda_can_copy(const pit_move *move);
void pit_plan_cuda_copy(pit_launch *launch, const pit_move *move);

/* Whether a fill sets a few adjacent bytes to one value, which CUDA does without a launch. */
bool pit_is_brief_memset(const pit_move *move);

/* Launches for a fill. Its source is on the host, and is copied into the launches. */
pit_status pit_plan_fill(const pit_move *move, pit_launch_sink sink);

/* Whether a move only reverses some axes of its own destination; and launches for such a move, in
 * which elements trade places with no scratch memory. */
bool pit_is_reversal(const pit_move *move);
pit_status pit_plan_reversal(const pit_move *move, pit_launch_sink sink);

/* Whether a move is better done in two passes: one that permutes, and one that converts or crosses
 * the link. */
bool pit_wants_two_passes(const pit_move *move, pit_link link);

void pit_explain_launch(pit_text *text, const pit_move *move, pit_link link);

/* The kernel for `bytes` in a family that was listed with PIT_KERNELS_BY_SIZE. */
static inline pit_kernel pit_sized_kernel(pit_kernel first, int64_t bytes) {
  return (pit_kernel)((int)first + __builtin_ctzll((uint64_t)bytes));
}

/* The widest word, up to a chunk, that divides a plain move's run, addresses and strides. */
static inline int64_t pit_move_grain(const pit_move *move) {
  return pit_alignment(move->axes[0].extent | pit_move_address_bits(move, PIT_DST) |
                           pit_move_address_bits(move, PIT_SRC),
                       PIT_CHUNK_BYTES);
}

/* Whether rows of `row_bytes` mostly end at real gaps, not at elements that a neighbour will soon
 * write. Rows within one sector gain nothing. */
static inline bool pit_edges_need_prefetch(const pit_move *move, int64_t row_bytes) {
  return row_bytes > PIT_SECTOR_BYTES && pit_move_contiguous_bytes(move, PIT_DST) <= 2 * row_bytes;
}

static inline pit_offsets pit_distance_from(const pit_move *first, const pit_move *move) {
  return (pit_offsets){.dst = pit_address(move->dst) - pit_address(first->dst),
                       .src = pit_address(move->src) - pit_address(first->src)};
}

static inline pit_span pit_readable_span(const pit_move *move) {
  int64_t low, high;
  pit_move_span(move, PIT_SRC, &low, &high);
  return (pit_span){(uintptr_t)low, (uintptr_t)high};
}

#endif
