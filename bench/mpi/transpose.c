/* Pencil transposes by hand: one MPI_Alltoallw over the ranks of a row of the grid, with subarray
 * datatypes. To permute as well, the receiver's type lists its box in the sender's order. */
#include "cases.h"

#include <string.h>

enum { MAX_RANKS = 256 };

typedef struct {
  pit_mpi_decomposition from, to;
  pit_dims axes; /* a swap of two, or none, and so its own inverse */
  pit_array src, dst;
  MPI_Comm row;
  int peer_count, ones[MAX_RANKS], zeros[MAX_RANKS];
  MPI_Datatype sent[MAX_RANKS], received[MAX_RANKS];
} pencils;

static pit_dims swapped(const pencils *it, pit_dims dims) {
  return PIT_DIMS(dims.at[it->axes.at[0]], dims.at[it->axes.at[1]], dims.at[it->axes.at[2]]);
}

static MPI_Datatype permuting_type(const pencils *it, pit_mpi_block box) {
  MPI_Datatype type = element_type(it->dst.dtype), outer;
  MPI_Aint offset_bytes = 0;
  for (int axis = 2; axis >= 0; axis--) {
    int64_t stride_bytes = it->dst.stride_bytes[it->axes.at[axis]];
    MPI_Type_create_hvector((int)box.shape.at[axis], 1, stride_bytes, type, &outer);
    if (axis < 2) MPI_Type_free(&type);
    type = outer;
    offset_bytes += box.start.at[axis] * stride_bytes;
  }
  MPI_Type_create_hindexed_block(1, 1, &offset_bytes, type, &outer);
  MPI_Type_free(&type);
  MPI_Type_commit(&outer);
  return outer;
}

/* A peer gets a slice of the axis that was whole, and gives one of the axis that becomes so. */
static void make_types(pencils *it, transpose_case which, int place, int peer) {
  pit_mpi_block sent = {PIT_DIMS(0, 0, 0), it->src.shape}, wanted, held;
  pit_mpi_block received = {PIT_DIMS(0, 0, 0), swapped(it, it->dst.shape)};
  PIT_CHECK(pit_mpi_block_of(&wanted, &it->to, peer));
  PIT_CHECK(pit_mpi_block_of(&held, &it->from, peer));
  sent.start.at[which.from] = swapped(it, wanted.start).at[which.from];
  sent.shape.at[which.from] = swapped(it, wanted.shape).at[which.from];
  received.start.at[which.to] = held.start.at[which.to];
  received.shape.at[which.to] = held.shape.at[which.to];
  it->ones[place] = 1;
  it->sent[place] = subarray_type(which.dtype, it->src.shape, sent);
  it->received[place] = which.permutes ? permuting_type(it, received)
                                       : subarray_type(which.dtype, it->dst.shape, received);
}

static void exchange_datatypes(void *context) {
  const pencils *it = context;
  MPI_Alltoallw(it->src.data, it->ones, it->zeros, it->sent, it->dst.data, it->ones, it->zeros,
                it->received, it->row);
}

static void make_pencils(pencils *it, transpose_case which) {
  pit_dims shape = PIT_DIMS(which.side, which.side, which.side), swap = PIT_DIMS(0, 1, 2);
  pit_mpi_grid_options options = {.grid.rank = 3};
  options.grid.at[which.from] = 1;
  PIT_CHECK(pit_mpi_decompose(&it->from, MPI_COMM_WORLD, shape, &options));
  swap.at[which.from] = which.to;
  swap.at[which.to] = which.from;
  it->axes = swap;
  options.grid = which.permutes ? it->from.grid : swapped(it, it->from.grid);
  if (!which.permutes) it->axes = PIT_DIMS(0, 1, 2);
  PIT_CHECK(pit_mpi_decompose(&it->to, MPI_COMM_WORLD, shape, &options));
  it->src = numbered_block(&it->from, PIT_HOST, which.dtype, 0, false);
  it->dst = numbered_block(&it->to, PIT_HOST, which.dtype, 0, false);

  int peers[MAX_RANKS], third = 3 - which.from - which.to;
  MPI_Comm_split(MPI_COMM_WORLD, (int)it->from.block.start.at[third], 0, &it->row);
  MPI_Comm_size(it->row, &it->peer_count);
  if (it->peer_count > MAX_RANKS) bench_fail("expected at most %d ranks in a row", MAX_RANKS);
  MPI_Allgather(&it->from.rank, 1, MPI_INT, peers, 1, MPI_INT, it->row);
  for (int place = 0; place < it->peer_count; place++) make_types(it, which, place, peers[place]);
}

/* Every byte of the block is read and written once, and none leaves its rank. */
static void copy_block(void *context) {
  const pencils *it = context;
  int64_t read = pit_count(&it->src), written = pit_count(&it->dst);
  memcpy(it->dst.data, it->src.data,
         (size_t)((read < written ? read : written) * PIT_DTYPE_BYTES(it->src.dtype)));
}

static void time_contenders(const contest *game, pencils *it) {
  pit_array shared;
  pit_alloc_options options = {.pitch = PIT_PITCH_DENSE, .allocator = pit_mpi_shared_allocator()};
  PIT_CHECK(pit_alloc(&shared, PIT_HOST, it->src.dtype, it->src.shape, &options));
  PIT_CHECK(pit_copy(&shared, &it->src, NULL));
  pit_mpi_plan *plan, *pulling;
  PIT_CHECK(pit_mpi_plan_redistribute(&plan, &it->dst, &it->to, &it->src, &it->from, it->axes));
  PIT_CHECK(pit_mpi_plan_redistribute(&pulling, &it->dst, &it->to, &shared, &it->from, it->axes));
  const contender contenders[] = {{"subarray datatypes", exchange_datatypes, it, false},
                                  {BENCH_MEMCPY, copy_block, it, true},
                                  {BENCH_NDPITCH ", shared allocator", run_plan, pulling, false},
                                  {BENCH_NDPITCH, run_plan, plan, false}};
  compete(game, contenders, sizeof contenders / sizeof *contenders);
  pit_mpi_plan_destroy(plan);
  pit_mpi_plan_destroy(pulling);
  PIT_CHECK(pit_free(&shared));
}

void time_transpose(transpose_case which) {
  pencils it = {0};
  make_pencils(&it, which);
  contest game = {.suite = "mpi-transpose",
                  .result = &it.dst,
                  .size_bytes = pit_count(&it.dst) * PIT_DTYPE_BYTES(which.dtype)};
  snprintf(game.name, sizeof game.name, "%s %s %d^3, pencils %d to %d, %s, %d ranks",
           size_class(which.side), pit_dtype_name(which.dtype), (int)which.side, which.from,
           which.to, which.permutes ? "permuted" : "same order", it.from.size);
  time_contenders(&game, &it);
  for (int place = 0; place < it.peer_count; place++) {
    MPI_Type_free(&it.sent[place]);
    MPI_Type_free(&it.received[place]);
  }
  MPI_Comm_free(&it.row);
  PIT_CHECK(pit_free(&it.src));
  PIT_CHECK(pit_free(&it.dst));
}
