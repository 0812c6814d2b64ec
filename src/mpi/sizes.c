#include "mpi/sizes.h"

#include "array/numbers.h"

pit_mpi_size_table pit_mpi_sizes = {
    .host_round_bytes = 512 * PIT_KIB,
    .gpu_round_bytes = 32 * PIT_MIB,
    .near_part_bytes = 8 * PIT_KIB,
    .far_part_bytes = 256 * PIT_KIB,
    .streamed_bytes = 4 * PIT_MIB,
    .unstaged_bytes = 256 * PIT_KIB,
    .shared_once_bytes = 2 * PIT_MIB,
    .lasting_bytes = 64 * PIT_MIB,
    .kept_copies = 4096,
    .message_bytes = 1024 * PIT_MIB,
    .file_bytes = 16 * PIT_MIB,
};
