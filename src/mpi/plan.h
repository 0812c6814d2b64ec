/* A planned exchange. A step is a number of rounds, each of which packs, sends every peer one
 * message, and unpacks.
 *
 * A peer on this node reads straight from the outbox, and its message is then an empty signal. No
 * acknowledgement is needed: the outbox has two slots, used in turn, and a rank sends message n
 * only after it has unpacked message n - 1. So message n also says that the slot of n - 1 is free.
 *
 * Two CPUs that send both ways trade places instead: each packs message n where it has just read
 * message n - 1. Those lines are in its cache, so they change cores once a message and not twice.
 */
#ifndef PIT_MPI_PLAN_H
#define PIT_MPI_PLAN_H

#include "device/device.h"
#include "mpi/segment.h"
#include "mpi/traffic.h"
#include "ops/fused.h"

enum { PIT_SLOTS = 2 };

/* Another rank that this one sends to, receives from, or both. */
typedef struct {
  int peer;
  const pit_piece *pieces[PIT_DIRECTIONS];
  int64_t piece_count[PIT_DIRECTIONS];
  int64_t first_bytes[PIT_DIRECTIONS];  /* of round 0; no other round is larger */
  int64_t offset_bytes[PIT_DIRECTIONS]; /* of its part of each buffer */
  bool shared[PIT_DIRECTIONS];          /* Messages are signals. */
  bool failed;                          /* One end has said so in this step. */
  pit_segment peer_memory;              /* its outbox, or when pulling its source */
  int64_t peer_offset_bytes;            /* of this rank's part of a slot there */
  pit_array pulled;                     /* the source of its one incoming piece */
} pit_mpi_link;

/* The buffers of one direction. */
typedef struct {
  bool on_gpu; /* Some piece is. */
  bool direct; /* MPI takes `device` itself. */
  int64_t size_bytes;
  pit_array device, host; /* zeroed if not needed */
} pit_mpi_side;

/* The copies of a round. A rank copies the pieces that it keeps while its messages travel; but a
 * halo's go with the unpacking, in the same launch or the same pass over a row's ends. */
typedef enum { PIT_PACK, PIT_KEEP, PIT_UNPACK, PIT_PHASES } pit_mpi_phase;

/* One phase, with its staging. If `fused` is there, `rest` is only the staging. */
typedef struct {
  pit_fused *fused;
  pit_plan *rest;
} pit_mpi_copies;

struct pit_mpi_plan {
  MPI_Comm comm;       /* its own, so that plans in flight together cannot mix their messages */
  pit_traffic traffic; /* but for its models, which are only for planning */
  bool may_share;
  bool may_trade; /* No rank has a GPU, which might pack while it is still unpacking. */
  bool pulls;     /* Two rounds of signals say "you may read my array" and "I have read yours". */
  pit_mpi_link *links;
  int link_count;
  pit_mpi_link self; /* copies within this rank */
  pit_dims order;    /* of the axes in a message, from the slowest */
  pit_mpi_side sides[PIT_DIRECTIONS];
  pit_segment outbox; /* takes the place of the outgoing `host` */
  pit_stores stores;  /* of unpacking on the CPU */
  bool uses_stream;
  int64_t round_count, kept_round_count;
  pit_mpi_copies (*copies)[PIT_PHASES][PIT_SLOTS]; /* of each kept round */
  pit_array *views; /* room to list the copies of a round: `view_count` for each of their sides */
  int64_t view_count;

  MPI_Request *requests;
  MPI_Status *statuses;
  int request_count, send_count; /* of the round in flight; sends come first */
  int slot;
  bool begun;
  pit_stream begun_on;
  pit_fence unpacked;
};

/* Some bytes of a buffer. */
typedef struct {
  char *data;
  pit_space space;
} pit_mpi_place;

/* Sorts the pieces into links. */
pit_status pit_mpi_make_links(pit_mpi_plan *plan);

/* Collective: sets the order, the tiles, the rounds and the sizes of the buffers. */
pit_status pit_mpi_schedule(pit_mpi_plan *plan);

/* The part of a piece that goes in a round, and the room that it takes in a message; 0 for none. */
int64_t pit_mpi_round_part(pit_mpi_block *box, const pit_mpi_plan *plan, const pit_piece *piece,
                           int64_t round);

int64_t pit_mpi_link_bytes(const pit_mpi_plan *plan, const pit_mpi_link *link,
                           pit_direction direction, int64_t round);

/* Reads what MPI and the environment allow. */
pit_status pit_mpi_choose_paths(pit_mpi_plan *plan);

/* Sends each peer the item at `sent` and receives the one at `received`, of a list with one entry
 * of `stride_bytes` for each link. */
pit_status pit_mpi_swap_with_peers(pit_mpi_plan *plan, const void *sent, void *received,
                                   int item_bytes, int64_t stride_bytes);

/* Collective: sets `pulls` on all ranks or on none. */
pit_status pit_mpi_try_pulling(pit_mpi_plan *plan);

/* Collective: makes the buffers, and finds the peers that can share them. */
pit_status pit_mpi_connect(pit_mpi_plan *plan);
void pit_mpi_disconnect(pit_mpi_plan *plan);

/* Where a link's bytes pass between the ranks, and where they are packed or unpacked. These differ
 * when a GPU's data is staged. */
pit_mpi_place pit_mpi_mailbox(const pit_mpi_plan *plan, const pit_mpi_link *link,
                              pit_direction direction, int slot);
pit_mpi_place pit_mpi_packed(const pit_mpi_plan *plan, const pit_mpi_link *link,
                             pit_direction direction, int slot);

/* Packing and unpacking. */
pit_status pit_mpi_plan_copies(pit_mpi_plan *plan);
pit_status pit_mpi_run_copies(const pit_mpi_plan *plan, int64_t round, pit_mpi_phase phase,
                              int slot, pit_stream stream);
void pit_mpi_destroy_copies(pit_mpi_plan *plan);

/* A step that gives all ranks one status. After a failure, `status`, it only keeps them in step. */
pit_status pit_mpi_agreed_step(pit_mpi_plan *plan, pit_status status, pit_stream stream);

/* The rest of a step that was begun. After a failure, `status`, it only keeps the peers in step. */
pit_status pit_mpi_finish(pit_mpi_plan *plan, pit_status status, pit_stream stream);

#endif
