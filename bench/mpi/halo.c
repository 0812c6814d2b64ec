/* Halo exchange by hand: twelve messages in flight together, with subarray datatypes on the host,
 * and on the GPU with cudaMemcpy3DAsync to and from pinned buffers. */
#include "cases.h"

#include <string.h>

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
  pit_dims whole = it->cells.shape;
  whole.at[2] = it->cells.stride_bytes[1] / it->cells.stride_bytes[2];
  made.edge_type = subarray_type(it->block.dtype, whole, made.edge);
  made.ghost_type = subarray_type(it->block.dtype, whole, made.ghosts);
  made.size_bytes = (int)(pit_count(&it->block) / extent * halo * PIT_DTYPE_BYTES(it->block.dtype));
  return made;
}

static void make_cube(cube *it, const char *suite, halo_case which, pit_space space) {
  PIT_CHECK(pit_mpi_decompose(&it->parts, MPI_COMM_WORLD,
                              PIT_DIMS(which.side, which.side, which.side), NULL));
  it->block = numbered_block(&it->parts, space, which.dtype, which.halo, which.padded);
  PIT_CHECK(pit_with_halo(&it->cells, &it->block));
  it->game = (contest){.suite = suite, .result = &it->block};
  snprintf(it->game.name, sizeof it->game.name, "%s %s %d^3, halo %d%s, %d ranks",
           size_class(which.side), pit_dtype_name(which.dtype), (int)which.side, (int)which.halo,
           which.padded ? ", padded" : "", it->parts.size);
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

/* Times ndpitch against a peer and a limit, and frees the cube. */
static void finish_cube(cube *it, contender peer, contender limit) {
  pit_mpi_plan *plan;
  pit_mpi_halo_options options = {.boundary = PIT_PERIODIC, .faces_only = 1};
  PIT_CHECK(pit_mpi_plan_halo(&plan, &it->block, 1, &it->parts, &options));
  compete(&it->game, (contender[]){peer, limit, {BENCH_NDPITCH, run_plan, plan, false}}, 3);
  pit_mpi_plan_destroy(plan);
  for (face *side = it->faces; side < it->faces + FACES; side++) {
    MPI_Type_free(&side->edge_type);
    MPI_Type_free(&side->ghost_type);
  }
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

static inline void wrap_row_ends(char *row, int64_t pitch_bytes, int64_t rows, size_t row_bytes,
                                 size_t halo_bytes) {
  for (int64_t y = 0; y < rows; y++, row += pitch_bytes) {
    memcpy(row - halo_bytes, row + row_bytes - halo_bytes, halo_bytes);
    memcpy(row + row_bytes, row, halo_bytes);
  }
}

static void wrap_rows(char *row, int64_t stride_bytes, int64_t extent, int64_t halo,
                      size_t row_bytes) {
  for (int64_t ghost = 0; ghost < halo; ghost++) {
    memcpy(row + (ghost - halo) * stride_bytes, row + (extent + ghost - halo) * stride_bytes,
           row_bytes);
    memcpy(row + (extent + ghost) * stride_bytes, row + ghost * stride_bytes, row_bytes);
  }
}

/* Each rank fills its ghosts from its own edges: the same cells are read and written, in one pass
 * and with no messages. */
static void wrap_block(void *context) {
  const pit_array *block = context;
  const int64_t *extent = block->shape.at, *stride = block->stride_bytes, halo = block->halo[0];
  const size_t row_bytes = (size_t)(extent[2] * stride[2]), bytes = (size_t)(halo * stride[2]);
  char *first = block->data;
  for (char *plane = first; plane < first + extent[0] * stride[0]; plane += stride[0]) {
    switch (bytes) { /* A constant size makes each copy one instruction. */
    case 4: wrap_row_ends(plane, stride[1], extent[1], row_bytes, 4); break;
    case 8: wrap_row_ends(plane, stride[1], extent[1], row_bytes, 8); break;
    case 16: wrap_row_ends(plane, stride[1], extent[1], row_bytes, 16); break;
    default: wrap_row_ends(plane, stride[1], extent[1], row_bytes, bytes);
    }
    wrap_rows(plane, stride[1], extent[1], halo, row_bytes);
  }
  for (int64_t y = 0; y < extent[1]; y++)
    wrap_rows(first + y * stride[1], stride[0], extent[0], halo, row_bytes);
}

void time_host_halo(halo_case which) {
  cube it;
  make_cube(&it, "mpi-halo", which, PIT_HOST);
  finish_cube(&it, (contender){"subarray datatypes", exchange_datatypes, &it, false},
              (contender){BENCH_MEMCPY, wrap_block, &it.block, true});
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
    int count = side->size_bytes / (int)PIT_DTYPE_BYTES(it->cells.dtype);
    MPI_Datatype type = element_type(it->cells.dtype);
    MPI_Irecv(side->received, count, type, side->neighbour, number ^ 1, MPI_COMM_WORLD,
              &requests[number]);
    MPI_Isend(side->sent, count, type, side->neighbour, number, MPI_COMM_WORLD,
              &requests[FACES + number]);
  }
  MPI_Waitall(2 * FACES, requests, MPI_STATUSES_IGNORE);
  for (const face *side = it->faces; side < it->faces + FACES; side++)
    stage(it, &side->ghosts, side->received, false);
}

static void launch_least_kernel(void *cell) {
  PIT_CHECK(pit_fill(cell, PIT_F32, &(float){1.5F}, NULL));
}

/* The least that an exchange with a kernel does. */
static void launch_and_meet(void *context) {
  pit_array *cell = context;
  if (cell->space == PIT_DEVICE) {
    launch_least_kernel(cell);
    BENCH_CUDA(cudaStreamSynchronize(NULL));
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

static void time_staged(const char *suite, halo_case which, pit_space space, bench_call after) {
  cube it;
  make_cube(&it, suite, which, space);
  pit_array cell;
  PIT_CHECK(pit_alloc(&cell, space, PIT_F32, PIT_SCALAR, NULL));
  it.game.after = after;
  it.game.after_context = &cell;
  for (face *side = it.faces; side < it.faces + FACES; side++) {
    BENCH_CUDA(cudaMallocHost(&side->sent, (size_t)side->size_bytes));
    BENCH_CUDA(cudaMallocHost(&side->received, (size_t)side->size_bytes));
  }
  bench_call by_hand = space == PIT_HOST ? exchange_datatypes : exchange_staged;
  finish_cube(&it, (contender){"cudaMemcpy3D staging", by_hand, &it, false},
              (contender){"one kernel", launch_and_meet, &cell, true});
  for (face *side = it.faces; side < it.faces + FACES; side++) {
    BENCH_CUDA(cudaFreeHost(side->sent));
    BENCH_CUDA(cudaFreeHost(side->received));
  }
  PIT_CHECK(pit_free(&cell));
}

void time_device_halo(halo_case which) { time_staged("mpi-device-halo", which, PIT_DEVICE, NULL); }

void time_device_step(halo_case which) {
  time_staged("mpi-device-step", which, PIT_DEVICE, launch_least_kernel);
}

void time_device_alone(halo_case which) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  time_staged("mpi-device-alone", which, rank == 0 ? PIT_DEVICE : PIT_HOST, NULL);
}
#endif
