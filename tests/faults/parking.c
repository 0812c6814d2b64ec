#include "parking.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

struct parked_tour {
  const tour *chosen;
  setting at;
  char name[32];
  int64_t calls;
  bool (*judge)(const attempt *, pit_status); /* NULL until it is resumed */
  bool ended;
  pthread_t thread;
  sem_t stopped, resumed;
};

static _Thread_local parked_tour *own;

static void wait_for(sem_t *signal) {
  while (sem_wait(signal) != 0) continue;
}

static void stop_at_place(const attempt *next) {
  bool there = own->calls == BEFORE_RELEASES ? next->releases : attempts_made > own->calls;
  if (own->judge || !there) return;
  sem_post(&own->stopped);
  wait_for(&own->resumed);
}

static void judge_call(const attempt *made, pit_status status) {
  if (!own->judge) assert_status(__FILE__, __LINE__, made->code, status, PIT_OK, "");
  if (!own->judge || own->judge(made, status)) return;
  sem_post(&own->stopped);
  for (;;) pause(); /* What the tour holds stays reachable, and so is no leak. */
}

static void *run(void *context) {
  static const trouble parking = {stop_at_place, judge_call};
  own = context;
  random_seed((uint64_t)own->calls);
  note("tour %s after %" PRId64 " calls", own->chosen->name, own->calls);
  current_trouble = &parking;
  own->chosen->run(&own->at);
  own->ended = true;
  sem_post(&own->stopped);
  return NULL;
}

static parked_tour *wait_for_stop(parked_tour *parked) {
  wait_for(&parked->stopped);
  if (!parked->ended) return parked;
  ASSERT_EQ(pthread_join(parked->thread, NULL), 0);
  free(parked);
  return NULL;
}

parked_tour *park(const tour *chosen, setting at, int64_t calls) {
  static int serial;
  parked_tour *parked = malloc(sizeof *parked);
  ASSERT(parked);
  *parked = (parked_tour){.chosen = chosen, .at = at, .calls = calls};
  snprintf(parked->name, sizeof parked->name, "parked-%d", serial++);
  parked->at.name = parked->name;
  sem_init(&parked->stopped, 0, 0);
  sem_init(&parked->resumed, 0, 0);
  ASSERT_EQ(pthread_create(&parked->thread, NULL, run, parked), 0);
  return wait_for_stop(parked);
}

void resume(parked_tour *parked, bool (*judge)(const attempt *, pit_status)) {
  parked->judge = judge;
  sem_post(&parked->resumed);
  wait_for_stop(parked);
}
