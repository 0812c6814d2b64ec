#include "device/staging.h"

#include "device/context.h"
#include "plan/limits.h"

#include <pthread.h>

enum {
  BUDGET_BYTES = 128 << 20,
  SMALL_CHUNKS = 64,
  LARGE_CHUNKS = (BUDGET_BYTES - SMALL_CHUNKS * PIT_SMALL_CHUNK_BYTES) / PIT_LARGE_CHUNK_BYTES,
  CHUNKS = SMALL_CHUNKS + LARGE_CHUNKS
};

typedef struct {
  int first, count;
  int stream_share; /* With this many in flight, a stream waits for its own instead of growing. */
  int64_t size_bytes;
} size_class;

static const size_class small = {0, SMALL_CHUNKS, 32, PIT_SMALL_CHUNK_BYTES};
static const size_class large = {SMALL_CHUNKS, LARGE_CHUNKS, 4, PIT_LARGE_CHUNK_BYTES};

typedef struct {
  uint64_t context;
  pit_staging_chunk chunks[CHUNKS];
} shelf;

/* The lock covers leasing and returning; nothing waits for the GPU under it. */
static shelf shelves[PIT_MAX_DEVICES];
static uint64_t tickets;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;

static pit_status lock_shelf(shelf **found, pit_lane *lane) {
  uint64_t context;
  PIT_TRY(pit_context_id(&context, lane));
  pthread_mutex_lock(&lock);
  *found = &shelves[lane->device];
  if ((*found)->context != context) **found = (shelf){.context = context};
  return PIT_OK;
}

static pit_staging_chunk *older(pit_staging_chunk *known, pit_staging_chunk *chunk) {
  return known && known->ticket < chunk->ticket ? known : chunk;
}

/* An idle chunk if there is one, else a new one, else the one that should be idle soonest. */
static pit_staging_chunk *choose(shelf *from, const size_class *sizes, cudaStream_t stream,
                                 bool may_grow) {
  pit_staging_chunk *unmade = NULL, *own = NULL, *others = NULL;
  int own_count = 0;
  for (int place = 0; place < sizes->count; place++) {
    pit_staging_chunk *chunk = &from->chunks[sizes->first + place];
    if (chunk->leased) continue;
    if (!chunk->memory) {
      unmade = may_grow ? chunk : NULL;
    } else if (chunk->stream == stream) {
      own = older(own, chunk);
      own_count++;
    } else {
      others = older(others, chunk);
    }
  }
  if (own && cudaEventQuery(own->event) == cudaSuccess) return own;
  if (others && cudaEventQuery(others->event) == cudaSuccess) return others;
  if (unmade && own_count < sizes->stream_share) return unmade;
  return own ? own : others;
}

static bool any_leased(const shelf *from, const size_class *sizes) {
  for (int place = 0; place < sizes->count; place++)
    if (from->chunks[sizes->first + place].leased) return true;
  return false;
}

static pit_status take(pit_staging_chunk **chunk, pit_lane *lane, const size_class *sizes,
                       bool patient, bool may_grow) {
  shelf *from;
  PIT_TRY(lock_shelf(&from, lane));
  while (!(*chunk = choose(from, sizes, lane->stream, may_grow)) && patient &&
         any_leased(from, sizes))
    pthread_cond_wait(&returned, &lock);
  if (*chunk) (*chunk)->leased = true;
  pthread_mutex_unlock(&lock);
  return PIT_OK;
}

static pit_status make(pit_staging_chunk *chunk, int64_t size_bytes) {
  cudaEvent_t event;
  void *memory;
  PIT_TRY(PIT_CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming)));
  pit_status status = PIT_CUDA(
      cudaHostAlloc(&memory, (size_t)size_bytes, cudaHostAllocPortable | cudaHostAllocMapped));
  if (status != PIT_OK) {
    cudaEventDestroy(event);
    return pit_named("staging memory", status);
  }
  chunk->memory = memory;
  chunk->event = event;
  return PIT_OK;
}

static pit_status lease(pit_staging_chunk **chunk, pit_lane *lane, const size_class *sizes,
                        bool patient, bool may_grow) {
  PIT_TRY(take(chunk, lane, sizes, patient, may_grow));
  if (!*chunk) return PIT_OK;
  pit_status status = (*chunk)->memory ? PIT_CUDA(cudaEventSynchronize((*chunk)->event))
                                       : make(*chunk, sizes->size_bytes);
  if (status == PIT_OK) return PIT_OK;
  pit_staging_return(*chunk);
  *chunk = NULL;
  return status;
}

static const size_class *class_for(int64_t size_bytes) {
  return size_bytes <= small.size_bytes ? &small : &large;
}

pit_status pit_staging_lease(pit_staging_chunk **chunk, pit_lane *lane, int64_t size_bytes,
                             bool patient) {
  const size_class *sizes = class_for(size_bytes);
  pit_status status = lease(chunk, lane, sizes, patient, true);
  if (status != PIT_ERROR_MEMORY) return status;
  PIT_TRY(lease(chunk, lane, sizes, patient, false)); /* Make do with those that exist. */
  return *chunk || !patient ? PIT_OK : status;
}

pit_status pit_staging_reserve(pit_lane *lane, int64_t size_bytes) {
  const size_class *sizes = class_for(size_bytes);
  shelf *from;
  bool exists = false;
  PIT_TRY(lock_shelf(&from, lane));
  for (int place = 0; place < sizes->count; place++) {
    const pit_staging_chunk *chunk = &from->chunks[sizes->first + place];
    exists = exists || (!chunk->leased && chunk->memory);
  }
  pthread_mutex_unlock(&lock);
  if (exists) return PIT_OK;
  pit_staging_chunk *chunk;
  PIT_TRY(pit_staging_lease(&chunk, lane, size_bytes, true));
  if (chunk) pit_staging_return(chunk);
  return PIT_OK;
}

pit_status pit_staging_mark(pit_staging_chunk *chunk, const pit_lane *lane) {
  chunk->stream = lane->stream;
  pit_status status = PIT_CUDA(cudaEventRecord(chunk->event, lane->stream));
  if (status != PIT_OK) cudaStreamSynchronize(lane->stream); /* No event guards the chunk. */
  return status;
}

void pit_staging_return(pit_staging_chunk *chunk) {
  pthread_mutex_lock(&lock);
  chunk->leased = false;
  chunk->ticket = ++tickets;
  pthread_cond_broadcast(&returned);
  pthread_mutex_unlock(&lock);
}

static pit_status unmake(pit_staging_chunk *chunk) {
  PIT_TRY(PIT_CUDA(cudaEventSynchronize(chunk->event)));
  /* Either call may report earlier work's failure, after doing its own job. */
  pit_status freed = PIT_CUDA(cudaFreeHost(chunk->memory));
  pit_status destroyed = PIT_CUDA(cudaEventDestroy(chunk->event));
  chunk->memory = NULL;
  return freed != PIT_OK ? freed : destroyed;
}

pit_status pit_staging_trim(pit_lane *lane) {
  for (int place = 0; place < CHUNKS; place++) {
    shelf *from;
    PIT_TRY(lock_shelf(&from, lane));
    pit_staging_chunk *chunk = &from->chunks[place];
    bool idle = !chunk->leased && chunk->memory;
    if (idle) chunk->leased = true;
    pthread_mutex_unlock(&lock);
    if (!idle) continue;
    pit_status status = unmake(chunk);
    pit_staging_return(chunk);
    PIT_TRY(status);
  }
  return PIT_OK;
}
