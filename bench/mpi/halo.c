/* Halo exchange by hand: twelve messages in flight together, with subarray datatypes on the host,
 * and on the GPU with cudaMemcpy3DAsync to and from pinned buffers. */
#include "cases.h"

#ifdef BENCH_HAVE_CUDA
#include "bench_gpu.h"
#endif

enum { FACES = 6 };

typedef struct {
  int neighbour;
  pit_mpi_block edge, ghosts; /* in the array with its halo */
  MPI_Datatype edge_type, ghost_type;
  void *sent, *received;
  int size_bytes;
} face;

typedef struct {
  pit_mpi_decomposition parts;
  pit_array block, cells;
  face faces[FACES];
  contest game;
} cube;

static face make_face(const cube *it, MPI_Comm cartesian, int axis, bool high) {
  const int64_t halo = it->block.halo[axis], extent = it->block.shape.at[axis];
  face made = {.edge = {PIT_DIMS(halo, halo, halo), it->block.shape}};
  int opposite;
  MPI_Cart_shift(cartesian, axis, high ? 1 : -1, &opposite, &made.neighbour);
  made.edge.shape.at[axis] = halo;
  made.ghosts = made.edge;
  made.edge.start.at[axis] = high ? extent : halo;
  made.ghosts.start.at[axis] = high ? extent + halo : 0;
  made.size_bytes = (int)(pit_count(&it->block) / extent * halo * PIT_DTYPE_BYTES(it->block.dtype));
  return made;
}

static void make_cube(cube *it, const char *suite, halo_case which, pit_space space) {
  PIT_CHECK(pit_mpi_decompose(&it->parts, MPI_COMM_WORLD,
                              PIT_DIMS(which.side, which.side, which.side), NULL));
  it->block = numbered_block(&it->parts, space, which.dtype, which.halo);
  PIT_CHECK(pit_with_halo(&it->cells, &it->block));
  it->game = (contest){.suite = suite, .result = &it->block};
  snprintf(it->game.name, sizeof it->game.name, "%s %s %d^3, halo %d, %d ranks",
           size_class(which.side), pit_dtype_name(which.dtype), (int)which.side, (int)which.halo,
           it->parts.size);
  const int64_t *grid = it->parts.grid.at;
  MPI_Comm cartesian;
  MPI_Cart_create(MPI_COMM_WORLD, 3, (int[]){(int)grid[0], (int)grid[1], (int)grid[2]},
                  (int[]){1, 1, 1}, 0, &cartesian);
  for (int number = 0; number < FACES; number++) {
    it->faces[number] = make_face(it, cartesian, number / 2, number % 2);
    it->game.size_bytes += it->faces[number].size_bytes;
  }
  MPI_Comm_free(&cartesian);
}

static void finish_cube(cube *it) {
  pit_mpi_plan *plan;
  pit_mpi_halo_options options = {.boundary = PIT_PERIODIC, .faces_only = 1};
  PIT_CHECK(pit_mpi_plan_halo(&plan, &it->block, 1, &it->parts, &options));
  finish_contest(&it->game, plan);
  PIT_CHECK(pit_free(&it->block));
}

static void exchange_datatypes(void *context) {
  const cube *it = context;
  MPI_Request requests[2 * FACES];
  for (int number = 0; number < FACES; number++)
    MPI_Irecv(it->cells.data, 1, it->faces[number].ghost_type, it->faces[number].neighbour,
              number ^ 1, MPI_COMM_WORLD, &requests[number]);
  for (int number = 0; number < FACES; number++)
    MPI_Isend(it->cells.data, 1, it->faces[number].edge_type, it->faces[number].neighbour, number,
              MPI_COMM_WORLD, &requests[FACES + number]);
  MPI_Waitall(2 * FACES, requests, MPI_STATUSES_IGNORE);
}

void time_host_halo(halo_case which) {
  cube it;
  make_cube(&it, "mpi-halo", which, PIT_HOST);
  for (face *side = it.faces; side < it.faces + FACES; side++) {
    side->edge_type = subarray_type(which.dtype, it.cells.shape, side->edge);
    side->ghost_type = subarray_type(which.dtype, it.cells.shape, side->ghosts);
  }
  compete(&it.game, "subarray datatypes", exchange_datatypes, &it);
  for (face *side = it.faces; side < it.faces + FACES; side++) {
    MPI_Type_free(&side->edge_type);
    MPI_Type_free(&side->ghost_type);
  }
  finish_cube(&it);
}

#ifdef BENCH_HAVE_CUDA
static void stage(const cube *it, const pit_mpi_block *box, void *buffer, bool down) {
  const size_t element_bytes = (size_t)PIT_DTYPE_BYTES(it->cells.dtype);
  const size_t pitch_bytes = (size_t)it->cells.stride_bytes[1];
  const struct cudaExtent extent = {(size_t)box->shape.at[2] * element_bytes,
                                    (size_t)box->shape.at[1], (size_t)box->shape.at[0]};
  const struct cudaPos at = {(size_t)box->start.at[2] * element_bytes, (size_t)box->start.at[1],
                             (size_t)box->start.at[0]};
  const struct cudaPitchedPtr device = {it->cells.data, pitch_bytes, pitch_bytes,
                                        (size_t)it->cells.shape.at[1]};
  const struct cudaPitchedPtr host = {buffer, extent.width, extent.width, extent.height};
  struct cudaMemcpy3DParms copy = {.srcPtr = down ? device : host,
                                   .dstPtr = down ? host : device,
                                   .extent = extent,
                                   .kind = down ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice};
  *(down ? &copy.srcPos : &copy.dstPos) = at;
  BENCH_CUDA(cudaMemcpy3DAsync(&copy, NULL));
}

static void exchange_staged(void *context) {
  const cube *it = context;
  MPI_Request requests[2 * FACES];
  for (const face *side = it->faces; side < it->faces + FACES; side++)
    stage(it, &side->edge, side->sent, true);
  BENCH_CUDA(cudaStreamSynchronize(NULL));
  for (int number = 0; number < FACES; number++) {
    const face *side = &it->faces[number];
    MPI_Irecv(side->received, side->size_bytes, MPI_BYTE, side->neighbour, number ^ 1,
              MPI_COMM_WORLD, &requests[number]);
    MPI_Isend(side->sent, side->size_bytes, MPI_BYTE, side->neighbour, number, MPI_COMM_WORLD,
              &requests[FACES + number]);
  }
  MPI_Waitall(2 * FACES, requests, MPI_STATUSES_IGNORE);
  for (const face *side = it->faces; side < it->faces + FACES; side++)
    stage(it, &side->ghosts, side->received, false);
}

void time_device_halo(halo_case which) {
  cube it;
  make_cube(&it, "mpi-device-halo", which, PIT_DEVICE);
  for (face *side = it.faces; side < it.faces + FACES; side++) {
    BENCH_CUDA(cudaMallocHost(&side->sent, (size_t)side->size_bytes));
    BENCH_CUDA(cudaMallocHost(&side->received, (size_t)side->size_bytes));
  }
  compete(&it.game, "cudaMemcpy3D staging", exchange_staged, &it);
  for (face *side = it.faces; side < it.faces + FACES; side++) {
    BENCH_CUDA(cudaFreeHost(side->sent));
    BENCH_CUDA(cudaFreeHost(side->received));
  }
  finish_cube(&it);
}
#endif
