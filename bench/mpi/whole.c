/* Calls on a whole global array by hand: a loop and MPI_Allreduce, messages to and from rank 0 with
 * subarray datatypes, and collective MPI-IO through a subarray view. */
#include "cases.h"

#include <stdlib.h>
#include <unistd.h>

enum { HEADER_BYTES = 128, PATH_BYTES = 64 }; /* A cube's .npy header has this size. */

typedef struct {
  pit_mpi_decomposition parts;
  pit_array block, received, sum;
  pit_array whole;     /* a scalar, except on rank 0 */
  MPI_Datatype *boxes; /* of each rank */
  MPI_Request *requests;
  int count; /* of the block's cells */
  char header[HEADER_BYTES];
  char folder[PATH_BYTES / 2], by_hand[PATH_BYTES], unfinished[PATH_BYTES], by_ndpitch[PATH_BYTES];
} field;

/* The values are whole numbers, so the sum is exact in any order. */
static void sum_by_hand(void *context) {
  enum { LANES = 8 };
  const field *it = context;
  const float *cells = it->block.data;
  double lanes[LANES] = {0}, sum = 0;
  int at = 0;
  for (; at + LANES <= it->count; at += LANES)
    for (int lane = 0; lane < LANES; lane++) lanes[lane] += cells[at + lane];
  for (; at < it->count; at++) sum += cells[at];
  for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
  MPI_Allreduce(&sum, it->sum.data, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void sum(void *context) {
  const field *it = context;
  PIT_CHECK(pit_mpi_reduce(&it->sum, &it->block, &it->parts, PIT_SUM, NULL));
}

static void gather_by_hand(void *context) {
  const field *it = context;
  int served = it->parts.rank == 0 ? it->parts.size : 0;
  for (int rank = 0; rank < served; rank++)
    MPI_Irecv(it->whole.data, 1, it->boxes[rank], rank, 0, MPI_COMM_WORLD, &it->requests[rank]);
  MPI_Send(it->block.data, it->count, MPI_FLOAT, 0, 0, MPI_COMM_WORLD);
  MPI_Waitall(served, it->requests, MPI_STATUSES_IGNORE);
}

static void gather(void *context) {
  const field *it = context;
  PIT_CHECK(pit_mpi_gather(&it->whole, 0, &it->block, &it->parts, NULL));
}

static void scatter_by_hand(void *context) {
  const field *it = context;
  int served = it->parts.rank == 0 ? it->parts.size : 0;
  for (int rank = 0; rank < served; rank++)
    MPI_Isend(it->whole.data, 1, it->boxes[rank], rank, 0, MPI_COMM_WORLD, &it->requests[rank]);
  MPI_Recv(it->received.data, it->count, MPI_FLOAT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Waitall(served, it->requests, MPI_STATUSES_IGNORE);
}

static void scatter(void *context) {
  const field *it = context;
  PIT_CHECK(pit_mpi_scatter(&it->received, &it->parts, &it->whole, 0, NULL));
}

static MPI_File open_view(const field *it, const char *path, int mode) {
  MPI_File file;
  if (MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file) != MPI_SUCCESS)
    bench_fail("cannot open %s", path);
  if (mode & MPI_MODE_CREATE && it->parts.rank == 0)
    MPI_File_write(file, it->header, HEADER_BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_set_view(file, HEADER_BYTES, MPI_FLOAT, it->boxes[it->parts.rank], "native",
                    MPI_INFO_NULL);
  return file;
}

/* It too keeps the old file until the new one is on the disk. */
static void save_by_hand(void *context) {
  const field *it = context;
  MPI_File file = open_view(it, it->unfinished, MPI_MODE_WRONLY | MPI_MODE_CREATE);
  MPI_File_write_all(file, it->block.data, it->count, MPI_FLOAT, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_File_close(&file);
  MPI_Barrier(MPI_COMM_WORLD);
  if (it->parts.rank == 0 && rename(it->unfinished, it->by_hand) != 0)
    bench_fail("cannot rename %s", it->unfinished);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void save(void *context) {
  const field *it = context;
  PIT_CHECK(pit_mpi_npy_save(it->by_ndpitch, &it->block, &it->parts, NULL));
}

/* Each contender reads what the other saved, which checks both files. */
static void read_by_hand(void *context) {
  const field *it = context;
  MPI_File file = open_view(it, it->by_ndpitch, MPI_MODE_RDONLY);
  MPI_File_read_all(file, it->received.data, it->count, MPI_FLOAT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

static void read_file(void *context) {
  const field *it = context;
  PIT_CHECK(pit_mpi_npy_read(&it->received, &it->parts, it->by_hand, NULL));
}

static void make_field(field *it, int64_t side) {
  const pit_dims shape = PIT_DIMS(side, side, side);
  PIT_CHECK(pit_mpi_decompose(&it->parts, MPI_COMM_WORLD, shape, NULL));
  it->block = numbered_block(&it->parts, PIT_HOST, PIT_F32, 0, false);
  it->received = numbered_block(&it->parts, PIT_HOST, PIT_F32, 0, false);
  it->count = (int)pit_count(&it->block);
  PIT_CHECK(pit_alloc(&it->sum, PIT_HOST, PIT_F64, PIT_SCALAR, NULL));
  PIT_CHECK(pit_alloc(&it->whole, PIT_HOST, PIT_F32, it->parts.rank == 0 ? shape : PIT_SCALAR,
                      &(pit_alloc_options){.pitch = PIT_PITCH_DENSE}));
  it->boxes = calloc((size_t)it->parts.size, sizeof(MPI_Datatype));
  it->requests = calloc((size_t)it->parts.size, sizeof(MPI_Request));
  if (!it->boxes || !it->requests) bench_fail("out of memory");
  for (int rank = 0; rank < it->parts.size; rank++) {
    pit_mpi_block box;
    PIT_CHECK(pit_mpi_block_of(&box, &it->parts, rank));
    it->boxes[rank] = subarray_type(PIT_F32, shape, box);
  }
}

static void free_field(field *it) {
  for (int rank = 0; rank < it->parts.size; rank++) MPI_Type_free(&it->boxes[rank]);
  free(it->boxes);
  free(it->requests);
  PIT_CHECK(pit_free(&it->block));
  PIT_CHECK(pit_free(&it->received));
  PIT_CHECK(pit_free(&it->sum));
  PIT_CHECK(pit_free(&it->whole));
}

static void time_call(field *it, const char *name, const pit_array *result, bench_call by_hand,
                      bench_call call) {
  const int64_t side = it->parts.shape.at[0];
  contest game = {
      .suite = "mpi-whole", .result = result, .size_bytes = it->count * (int64_t)sizeof(float)};
  snprintf(game.name, sizeof game.name, "%s f32 %d^3, %s, %d ranks", size_class(side), (int)side,
           name, it->parts.size);
  compete(&game,
          (contender[]){{"MPI by hand", by_hand, it, false}, {BENCH_NDPITCH, call, it, false}}, 2);
}

void time_collectives(int64_t side) {
  field it;
  make_field(&it, side);
  time_call(&it, "sum", &it.sum, sum_by_hand, sum);
  time_call(&it, "gather", &it.whole, gather_by_hand, gather);
  time_call(&it, "scatter", &it.received, scatter_by_hand, scatter);
  free_field(&it);
}

void time_files(int64_t side) {
  field it = {.folder = "/tmp/ndpitch-bench-XXXXXX"};
  make_field(&it, side);
  if (it.parts.rank == 0 && !mkdtemp(it.folder)) bench_fail("cannot make %s", it.folder);
  MPI_Bcast(it.folder, sizeof it.folder, MPI_CHAR, 0, MPI_COMM_WORLD);
  snprintf(it.by_hand, PATH_BYTES, "%s/hand.npy", it.folder);
  snprintf(it.unfinished, PATH_BYTES, "%s/hand.tmp", it.folder);
  snprintf(it.by_ndpitch, PATH_BYTES, "%s/ndpitch.npy", it.folder);
  save(&it);
  FILE *saved = fopen(it.by_ndpitch, "rb");
  if (!saved || fread(it.header, HEADER_BYTES, 1, saved) != 1 || fclose(saved) != 0)
    bench_fail("cannot read %s", it.by_ndpitch);
  time_call(&it, "save", &it.sum, save_by_hand, save);
  time_call(&it, "read", &it.received, read_by_hand, read_file);
  if (it.parts.rank == 0 && (unlink(it.by_hand) || unlink(it.by_ndpitch) || rmdir(it.folder)))
    bench_fail("cannot remove %s", it.folder);
  free_field(&it);
}
