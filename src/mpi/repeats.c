/* A communicator's history is one of its attributes. It changes only after an agreement, so it is
 * the same on every rank. */
#include "mpi/repeats.h"

#include "mpi/plan.h"
#include "mpi/sizes.h"

#include <pthread.h>
#include <string.h>

enum { REMEMBERED_CALLS = 4 };

typedef struct {
  pit_text key;
  pit_mpi_plan *plan; /* NULL until the second call */
  int64_t last_use;
} call;

typedef struct {
  call calls[REMEMBERED_CALLS];
  int64_t uses;
} history;

static int history_attribute, registering_error;

static int forget(MPI_Comm comm, int attribute, void *value, void *unused) {
  (void)comm, (void)attribute, (void)unused;
  history *past = value;
  for (int number = 0; number < REMEMBERED_CALLS; number++)
    pit_mpi_plan_destroy(past->calls[number].plan);
  free(past);
  return MPI_SUCCESS;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, and need delete no others. */
static int forget_world(MPI_Comm comm, int attribute, void *value, void *unused) {
  (void)comm, (void)attribute, (void)unused;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, history_attribute, &value, &found);
  return found ? MPI_Comm_delete_attr(MPI_COMM_WORLD, history_attribute) : MPI_SUCCESS;
}

static void register_attributes(void) {
  int last_words;
  int error = MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &history_attribute, NULL);
  if (error == MPI_SUCCESS)
    error = MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_world, &last_words, NULL);
  registering_error =
      error == MPI_SUCCESS ? MPI_Comm_set_attr(MPI_COMM_SELF, last_words, NULL) : error;
}

/* Collective. */
static pit_status find_history(history **past, MPI_Comm comm) {
  static pthread_once_t registered = PTHREAD_ONCE_INIT;
  pthread_once(&registered, register_attributes);
  PIT_TRY(pit_mpi_status(registering_error, "MPI_Comm_create_keyval"));
  int found;
  PIT_TRY(PIT_MPI(MPI_Comm_get_attr(comm, history_attribute, (void *)past, &found)));
  if (found) return PIT_OK;
  history *made = calloc(1, sizeof *made);
  pit_status status = pit_mpi_all(comm, made ? PIT_OK : pit_mpi_no_memory());
  if (status == PIT_OK) status = PIT_MPI(MPI_Comm_set_attr(comm, history_attribute, made));
  if (status == PIT_OK)
    *past = made;
  else
    free(made);
  return status;
}

/* NULL for a new call, which takes the place of the one that was made longest ago. */
static call *recall(history *past, const pit_text *key) {
  call *oldest = past->calls;
  for (call *known = past->calls; known < past->calls + REMEMBERED_CALLS; known++) {
    if (strcmp(known->key.characters, key->characters) == 0) {
      known->last_use = ++past->uses;
      return known;
    }
    if (known->last_use < oldest->last_use) oldest = known;
  }
  pit_mpi_plan_destroy(oldest->plan);
  *oldest = (call){*key, NULL, ++past->uses};
  return NULL;
}

static pit_status plan_and_run(call *known, MPI_Comm comm, pit_traffic *traffic,
                               pit_status status) {
  pit_mpi_plan *plan;
  traffic->life = PIT_CHANGES_ARRAYS;
  PIT_TRY(pit_traffic_plan(&plan, comm, traffic, status));
  int64_t size_bytes = PIT_SLOTS * plan->sides[PIT_OUT].size_bytes + plan->sides[PIT_IN].size_bytes;
  status = PIT_MPI(MPI_Allreduce(MPI_IN_PLACE, &size_bytes, 1, MPI_INT64_T, MPI_MAX, comm));
  if (status == PIT_OK) status = pit_mpi_agreed_step(plan, PIT_OK, NULL);
  if (status == PIT_OK && size_bytes <= pit_mpi_sizes.lasting_bytes)
    known->plan = plan;
  else
    pit_mpi_plan_destroy(plan);
  return status;
}

/* A key has only a hash of the cuts, so the shapes are compared. */
static pit_status take_views(pit_traffic *kept, const pit_traffic *traffic) {
  for (int direction = 0; direction < PIT_DIRECTIONS; direction++) {
    const pit_piece *from = traffic->pieces[direction];
    pit_piece *to = kept->pieces[direction];
    bool fits = kept->count[direction] == traffic->count[direction];
    for (int64_t left = kept->count[direction]; fits && left > 0; left--, to++, from++) {
      fits = to->peer == from->peer && pit_check_same_shape(&to->view, &from->view) == PIT_OK;
      if (fits) to->view = from->view;
    }
    if (!fits)
      return pit_fail(PIT_ERROR_ARGUMENT, "expected a decomposition as pit_mpi_decompose made it");
  }
  return PIT_OK;
}

pit_status pit_traffic_repeat(MPI_Comm comm, const pit_text *key, pit_traffic *traffic,
                              pit_status status) {
  history *past;
  const pit_status found = find_history(&past, comm);
  call *known = found == PIT_OK ? recall(past, key) : NULL;
  if (known && !known->plan) return plan_and_run(known, comm, traffic, status);
  if (found == PIT_OK && !known) return pit_traffic_run(comm, traffic, status, NULL);
  if (known && status == PIT_OK) status = take_views(&known->plan->traffic, traffic);
  pit_traffic_free(traffic);
  return known ? pit_mpi_agreed_step(known->plan, status, NULL) : found;
}
