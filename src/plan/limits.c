#include "plan/limits.h"

#include "array/numbers.h"

pit_limit_table pit_limits = {
    .launch_slots = 1 << 30,
    .tile_bytes = PIT_MIB,
    .batch_bytes = 4 * PIT_MIB,
    .inverted_bytes = 32 * PIT_MIB,
    .bundled_records = 2048,
    .scratch_piece_bytes = 64 * PIT_MIB,
    .staging_piece_bytes = PIT_LARGE_CHUNK_BYTES,
    .unstaged_bytes = 64 * PIT_KIB,
    .fold_vector_bytes = 64,
};
