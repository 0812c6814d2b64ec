/* One caller at a time owns the pool and posts a job. Workers that arrive in time take tasks from
 * it; the owner waits only for those, so a worker that the system holds back delays nobody. */
#include "host/pool.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <time.h>

enum {
  APART_BYTES = 128,     /* Processors fetch cache lines in pairs. */
  SPIN_NS = 20 * 1000,   /* A waiting thread keeps its processor this long, */
  YIELD_NS = 200 * 1000, /* offers it to others until this time, and then sleeps. */
  WAKE_FANOUT = 4,       /* Waking is a system call, so woken workers wake the rest. */
  POST_STEP = PIT_MAX_THREADS,
};

typedef struct {
  pit_task *task;
  const void *context;
  int64_t count;
  int workers;
  alignas(APART_BYTES) _Atomic int64_t next;
} job;

/* Whoever clears `asleep` for another thread owes it one post of the semaphore. */
typedef struct {
  atomic_bool asleep;
  sem_t alarm;
} sleeper;

typedef struct {
  sleeper sleeper;
  pthread_t thread;
} worker;

static struct {
  /* POST_STEP times the number of jobs so far, plus the workers that the latest one wants. */
  alignas(APART_BYTES) _Atomic uint64_t post;
  atomic_bool stopping;
  atomic_bool crowded; /* With more threads than processors, spinning only holds work back. */
  alignas(APART_BYTES) _Atomic(job *) job;
  atomic_int visitors; /* Workers that may be using `job`. */
  alignas(APART_BYTES) atomic_bool owned;
  int started, processors;
  sleeper owner;
  worker workers[PIT_MAX_THREADS - 1];
} pool;

/* ---- Waiting ---- */

typedef bool condition(const void *argument);

static int64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

static bool spin_until(condition *holds, const void *argument) {
  int64_t start_ns = now_ns();
  for (int64_t waited_ns = 0; waited_ns < YIELD_NS; waited_ns = now_ns() - start_ns) {
    for (int turn = 0; turn < 16; turn++) {
      if (holds(argument)) return true;
      relax();
    }
    if (waited_ns > SPIN_NS) sched_yield();
  }
  return false;
}

static void wait_until(condition *holds, const void *argument, sleeper *self) {
  if (!atomic_load(&pool.crowded) && spin_until(holds, argument)) return;
  while (!holds(argument)) {
    atomic_store(&self->asleep, true);
    if (holds(argument) && atomic_exchange(&self->asleep, false)) break;
    while (sem_wait(&self->alarm) != 0) continue; /* A signal interrupted it. */
  }
}

static void wake(sleeper *other) {
  if (atomic_load(&other->asleep) && atomic_exchange(&other->asleep, false))
    sem_post(&other->alarm);
}

/* The owner is number -1. */
static void wake_children(int parent, int workers) {
  int first = (parent + 1) * WAKE_FANOUT;
  for (int child = first; child < first + WAKE_FANOUT && child < workers; child++)
    wake(&pool.workers[child].sleeper);
}

/* ---- Workers ---- */

static bool run_one_task(job *work) {
  int64_t index = atomic_fetch_add_explicit(&work->next, 1, memory_order_relaxed);
  if (index < work->count) work->task(work->context, index);
  return index + 1 < work->count;
}

typedef struct {
  int number;
  uint64_t seen_post;
} worker_state;

static bool is_called(const void *argument) {
  const worker_state *state = argument;
  uint64_t post = atomic_load(&pool.post);
  return (post != state->seen_post && state->number < (int)(post % POST_STEP)) ||
         atomic_load(&pool.stopping);
}

static void visit_job(int number) {
  atomic_fetch_add(&pool.visitors, 1);
  job *work = atomic_load(&pool.job);
  if (work && number < work->workers)
    while (run_one_task(work)) continue;
  if (atomic_fetch_sub(&pool.visitors, 1) == 1) wake(&pool.owner);
}

static void *run_worker(void *argument) {
  worker *self = argument;
  worker_state state = {(int)(self - pool.workers), 0};
  pthread_setname_np(pthread_self(), "ndpitch");
  pit_use_all_processors();
  for (;;) {
    wait_until(is_called, &state, &self->sleeper);
    if (atomic_load(&pool.stopping)) return NULL;
    state.seen_post = atomic_load(&pool.post);
    wake_children(state.number, (int)(state.seen_post % POST_STEP));
    visit_job(state.number);
  }
}

/* ---- Starting and stopping ---- */

static void reset(sleeper *self) {
  atomic_store(&self->asleep, false);
  sem_init(&self->alarm, 0, 0);
}

/* A child of fork has no workers, and no other caller. */
static void forget_workers(void) {
  pool.started = 0;
  reset(&pool.owner);
  atomic_store(&pool.post, 0);
  atomic_store(&pool.job, NULL);
  atomic_store(&pool.visitors, 0);
  atomic_store(&pool.owned, false);
}

__attribute__((constructor)) static void prepare_pool(void) {
  reset(&pool.owner);
  if (pthread_atfork(NULL, NULL, forget_workers) != 0) atomic_store(&pool.owned, true);
}

static bool take_pool(void) {
  return !atomic_load(&pool.owned) && !atomic_exchange(&pool.owned, true);
}

/* Workers must not outlive their code at dlclose. The pool stays taken, so later moves run alone.
 * If it is in use, the process is exiting under a move, and that ends the workers. */
__attribute__((destructor)) static void stop_workers(void) {
  if (!take_pool()) return;
  atomic_store(&pool.stopping, true);
  for (int number = 0; number < pool.started; number++) wake(&pool.workers[number].sleeper);
  for (int number = 0; number < pool.started; number++)
    pthread_join(pool.workers[number].thread, NULL);
}

/* Workers block every signal but the faults of their own accesses, which would otherwise kill the
 * process without running its handlers. */
static void start_workers(int wanted) {
  sigset_t blocked, previous;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  for (; pool.started < wanted; pool.started++) {
    worker *next = &pool.workers[pool.started];
    reset(&next->sleeper);
    if (pthread_create(&next->thread, NULL, run_worker, next) != 0) break;
  }
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  pool.processors = pit_processor_count();
}

/* ---- The owner ---- */

static bool has_no_visitors(const void *unused) {
  (void)unused;
  return atomic_load(&pool.visitors) == 0;
}

static void run_on_pool(job *work) {
  int cancel_state; /* An owner that was cancelled would leave workers on its dead stack. */
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  if (pool.started < work->workers) start_workers(work->workers);
  work->workers = (int)pit_min(work->workers, pool.started);
  uint64_t jobs = atomic_load(&pool.post) / POST_STEP + 1;
  atomic_store_explicit(&pool.crowded, work->workers >= pool.processors, memory_order_relaxed);
  atomic_store(&pool.job, work);
  atomic_store(&pool.post, jobs * POST_STEP + (uint64_t)work->workers);
  wake_children(-1, work->workers);
  while (run_one_task(work)) continue;
  atomic_store(&pool.job, NULL);
  wait_until(has_no_visitors, NULL, &pool.owner);
  pthread_setcancelstate(cancel_state, &cancel_state);
}

void pit_parallel_for(pit_task *task, const void *context, int64_t count, int threads) {
  job work = {task, context, count, (int)pit_min(threads, count) - 1, 0};
  do {
    if (work.workers > 0 && take_pool()) {
      run_on_pool(&work);
      atomic_store(&pool.owned, false);
      return;
    }
  } while (run_one_task(&work));
}
