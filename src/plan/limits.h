/* Sizes at which plans change. They are variables so that tests can reach every path with small
 * arrays; nothing else writes them. */
#ifndef PIT_PLAN_LIMITS_H
#define PIT_PLAN_LIMITS_H

#include <stdint.h>

typedef struct {
  int64_t launch_slots;        /* Slots or tiles in one launch: their numbers have 31 bits. */
  int64_t tile_bytes;          /* Below this, choosing a tile takes longer than it saves. */
  int64_t batch_bytes;         /* Copies up to this size share launches. */
  int64_t inverted_bytes;      /* Below this, a scatter is not worth turning into a gather. */
  int64_t bundled_records;     /* Fewer would be too few bundles to fill a GPU. */
  int64_t scratch_piece_bytes; /* Pieces of a copy that goes through scratch memory. */
  int64_t staging_piece_bytes; /* Pieces of a transfer; at most PIT_LARGE_CHUNK_BYTES. */
  int64_t unstaged_bytes;      /* Dense transfers up to this size are left to CUDA. */
  int64_t fold_vector_bytes;   /* The widest vectors in which the CPU reduces. */
} pit_limit_table;

extern pit_limit_table pit_limits;

enum { PIT_SMALL_CHUNK_BYTES = 256 << 10, PIT_LARGE_CHUNK_BYTES = 8 << 20 };

#endif
