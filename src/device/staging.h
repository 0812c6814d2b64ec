/* Pinned chunks, leased to one call at a time. A device has at most 128 MiB of them. */
#ifndef PIT_DEVICE_STAGING_H
#define PIT_DEVICE_STAGING_H

#include "device/lane.h"

typedef struct {
  char *memory; /* NULL until it is first needed */
  cudaEvent_t event;
  bool leased;
  cudaStream_t stream; /* that used it last */
  uint64_t ticket;     /* rises with each return, so the lowest is the longest idle */
} pit_staging_chunk;

/* Leases a chunk of at least `size_bytes` that no GPU work uses. A caller that holds one already
 * must not be `patient`, or two could wait for each other; it may then get NULL. */
pit_status pit_staging_lease(pit_staging_chunk **chunk, pit_lane *lane, int64_t size_bytes,
                             bool patient);

/* Sees to it that such a chunk exists, so that a later lease needs no memory. */
pit_status pit_staging_reserve(pit_lane *lane, int64_t size_bytes);

/* Notes that the work now in the lane's stream uses the chunk. */
pit_status pit_staging_mark(pit_staging_chunk *chunk, const pit_lane *lane);

/* Ends the lease. The chunk is leased again only after the marked work. */
void pit_staging_return(pit_staging_chunk *chunk);

/* Frees the chunks that nobody has leased. */
pit_status pit_staging_trim(pit_lane *lane);

#endif
