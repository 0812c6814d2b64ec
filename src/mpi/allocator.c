/* Host arrays that the other ranks of the node can read. */
#include "mpi/collective.h"
#include "mpi/segment.h"

#include <pthread.h>

typedef struct entry {
  pit_segment segment;
  struct entry *next;
} entry;

static entry *entries;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool holds(const pit_segment *segment, const void *address) {
  return (uintptr_t)address - (uintptr_t)segment->memory < (uintptr_t)segment->name.size_bytes;
}

/* With the lock held. */
static entry **find(const void *address) {
  entry **link = &entries;
  while (*link && !holds(&(*link)->segment, address)) link = &(*link)->next;
  return link;
}

pit_segment pit_segment_holding(const void *address) {
  pthread_mutex_lock(&lock);
  const entry *found = *find(address);
  pit_segment segment = found ? found->segment : (pit_segment){0};
  pthread_mutex_unlock(&lock);
  return segment;
}

static void *allocate(void *context, pit_space space, int64_t size_bytes, int64_t alignment_bytes,
                      pit_stream stream) {
  (void)context, (void)stream;
  entry *added = space == PIT_HOST ? calloc(1, sizeof *added) : NULL;
  if (added) pit_segment_create(&added->segment, size_bytes + alignment_bytes);
  if (!added || !added->segment.memory) {
    free(added);
    return NULL;
  }
  pthread_mutex_lock(&lock);
  added->next = entries;
  entries = added;
  pthread_mutex_unlock(&lock);
  return pit_offset(NULL, pit_round_up(pit_address(added->segment.memory), alignment_bytes));
}

static void release(void *context, pit_space space, void *memory, int64_t size_bytes,
                    pit_stream stream) {
  (void)context, (void)space, (void)size_bytes, (void)stream;
  pthread_mutex_lock(&lock);
  entry **link = find(memory), *removed = *link;
  if (removed) *link = removed->next;
  pthread_mutex_unlock(&lock);
  if (removed) pit_segment_close(&removed->segment);
  free(removed);
}

const pit_allocator *pit_mpi_shared_allocator(void) {
  static const pit_allocator allocator = {allocate, release, NULL};
  return &allocator;
}
