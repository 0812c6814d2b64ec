#include "team.h"

#include "bench.h"

#include <ndpitch/copy.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* Below this, waking the threads costs more than they save. */
enum { THREADED_BYTES = 2 << 20 };

static struct {
  int size;
  pthread_barrier_t barrier;
  team_job job;
  const void *context;
  int64_t count;
  _Atomic int64_t sum;
  atomic_int started;
} team;

static void take_part(int member) {
  pthread_barrier_wait(&team.barrier);
  team.sum += team.job(team.context, team.count * member / team.size,
                       team.count * (member + 1) / team.size);
  pthread_barrier_wait(&team.barrier);
}

static void *serve(void *unused) {
  for (int member = ++team.started;;) take_part(member);
  return unused;
}

static void start_team(void) {
  team.size = pit_get_threads();
  if (pthread_barrier_init(&team.barrier, NULL, (unsigned)team.size) != 0)
    bench_fail("cannot make a barrier for %d threads", team.size);
  for (int member = 1; member < team.size; member++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve, NULL) != 0)
      bench_fail("cannot start thread %d of %d", member + 1, team.size);
  }
}

int64_t team_sum(team_job job, const void *context, int64_t count) {
  if (team.size == 0) start_team();
  team.job = job;
  team.context = context;
  team.count = count;
  team.sum = 0;
  take_part(0);
  return team.sum;
}

void team_share_bytes(team_job job, const void *context, int64_t size_bytes) {
  if (size_bytes < THREADED_BYTES)
    job(context, 0, size_bytes);
  else
    team_sum(job, context, size_bytes);
}

typedef struct {
  char *dst;
  const char *src;
} copy_ends;

static int64_t copy_share(const void *context, int64_t start, int64_t stop) {
  const copy_ends *ends = context;
  memcpy(ends->dst + start, ends->src + start, (size_t)(stop - start));
  return 0;
}

void team_memcpy(void *dst, const void *src, int64_t size_bytes) {
  team_share_bytes(copy_share, &(copy_ends){dst, src}, size_bytes);
}
