#include "mpi/ballot.h"

#include "mpi/collective.h"

#include <pthread.h>

typedef struct {
  pit_mpi_cargo cargo;
  uint64_t hash; /* of the arguments */
  bool agrees;
} ballot;

/* NOLINTNEXTLINE(readability-non-const-parameter): an MPI_User_function */
static void join_ballots(void *others, void *own, int *count, MPI_Datatype *type) {
  (void)type;
  for (int number = 0; number < *count; number++) {
    ballot a, b; /* MPI's buffers are aligned for bytes. */
    memcpy(&a, (char *)own + (size_t)number * sizeof a, sizeof a);
    memcpy(&b, (char *)others + (size_t)number * sizeof b, sizeof b);
    a.agrees &= b.agrees && a.hash == b.hash;
    a.cargo.flag |= b.cargo.flag;
    for (int at = 0; at < PIT_CARGO_WORDS; at++) {
      int64_t *word = &a.cargo.words[at], other = b.cargo.words[at];
      *word = a.cargo.fold == PIT_KEEP_LARGEST
                  ? pit_max(*word, other)
                  : (int64_t)pit_fold_in(a.cargo.fold, (uint64_t)*word, (uint64_t)other);
    }
    memcpy((char *)own + (size_t)number * sizeof a, &a, sizeof a);
  }
}

/* They last until MPI_Finalize, after which MPI cannot start again. */
static MPI_Datatype ballot_type;
static MPI_Op ballot_operation;
static int registering_error;

static void register_ballots(void) {
  registering_error = MPI_Type_contiguous(sizeof(ballot), MPI_BYTE, &ballot_type);
  if (registering_error == MPI_SUCCESS) registering_error = MPI_Type_commit(&ballot_type);
  if (registering_error == MPI_SUCCESS)
    registering_error = MPI_Op_create(join_ballots, true, &ballot_operation);
}

/* FNV-1a. */
static uint64_t hash_of(const pit_text *text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char *at = text->characters; *at; at++)
    hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
  return hash;
}

pit_status pit_mpi_vote(bool *unanimous, pit_mpi_cargo *cargo, MPI_Comm comm, pit_status status,
                        const pit_text *arguments) {
  static pthread_once_t registered = PTHREAD_ONCE_INIT;
  pthread_once(&registered, register_ballots);
  PIT_TRY(pit_mpi_status(registering_error, "MPI_Op_create"));
  ballot own = {*cargo, hash_of(arguments), status == PIT_OK};
  PIT_TRY(PIT_MPI(MPI_Allreduce(MPI_IN_PLACE, &own, 1, ballot_type, ballot_operation, comm)));
  *unanimous = own.agrees;
  *cargo = own.cargo;
  return PIT_OK;
}
